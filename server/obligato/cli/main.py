"""Starts the `obligato` command, and turns whatever ends it into an exit code.

Start-up time counts, so each command's modules are imported only when that command is chosen.
"""

import argparse
import io
import os
import sys
import traceback
from collections.abc import Sequence
from typing import TYPE_CHECKING

from obligato.cli.arguments import parse_arguments
from obligato.cli.exit_codes import ExitCode
from obligato.core.lazy import lazy_module
from obligato.core.user_folders import distrust_cache_in
from obligato.executor.runtime import WorkerProcess, head_start, loading, raise_limits
from obligato.languages.api import Preloader
from obligato.languages.registry import LANGUAGE_SETTINGS, LANGUAGES, language_of

if TYPE_CHECKING:
    from obligato.cli import dispatch
    from obligato.cli.commands import doctor as doctor_command
    from obligato.cli.commands import fmt as fmt_command
    from obligato.cli.commands import rodin as rodin_command
    from obligato.lsp import server as lsp_server
else:
    doctor_command = lazy_module("obligato.cli.commands.doctor")
    fmt_command = lazy_module("obligato.cli.commands.fmt")
    rodin_command = lazy_module("obligato.cli.commands.rodin")
    dispatch = lazy_module("obligato.cli.dispatch")
    lsp_server = lazy_module("obligato.lsp.server")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command in `arguments`, or else the one in `sys.argv`, and return its exit code."""
    raise_limits()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    options = parse_arguments(arguments)
    try:
        exit_code = _run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return ExitCode.INTERRUPTED
    except BrokenPipeError:
        # Without this, the flush at exit would fail in the same way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitCode.BROKEN_PIPE
    except Exception:
        traceback.print_exc()
        print("obligato: this is a fault in Obligato, not in your model", file=sys.stderr)
        return ExitCode.FAULT
    return exit_code


def _run(options: argparse.Namespace) -> int:
    match options.command:
        case "lsp":
            return lsp_server.serve(_server_settings(options))
        case "fmt":
            return fmt_command.fmt(options)
        case "doctor":
            return doctor_command.doctor()
        case "import" | "export":
            return rodin_command.import_or_export(options)
        case _:
            return _run_with_workers(options)


def _server_settings(options: argparse.Namespace) -> dict[str, object]:
    """Return the settings that the flags of `obligato lsp` give."""
    names = ["jobs", "timeout", "memory", *(option.name for option in LANGUAGE_SETTINGS)]
    flags = {name: getattr(options, name) for name in names}
    given = {name: value for name, value in flags.items() if value}
    return given | {"cache": not options.no_cache}


def _run_with_workers(options: argparse.Namespace) -> int:
    # This must come before any worker starts, since a worker reads from the cache too.
    distrust_cache_in(options.paths if "paths" in options else [options.requirements, options.output])
    with loading():
        first_worker = _start_first_worker(options)
        # This imports most of Obligato, while the worker loads its solver.
        execute = dispatch.execute
    return execute(options, first_worker)


def _start_first_worker(options: argparse.Namespace) -> WorkerProcess | None:
    """Give a worker a head start, if the command is a local check and its language is known."""
    if options.command != "check" or options.static or options.scheduler:
        return None
    language = language_of(options.paths[0]) or LANGUAGES.get(options.language)
    if not isinstance(language, Preloader):
        return None
    return head_start(language.engine)
