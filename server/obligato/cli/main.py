"""The `obligato` command."""

import argparse
import io
import os
import sys
import traceback
from collections.abc import Sequence

from obligato.cli.arguments import parse_arguments
from obligato.cli.exit_codes import ExitCode
from obligato.core.resources import distrust_cache_in
from obligato.executor.process import WorkerProcess
from obligato.executor.worker import loading, raise_limits
from obligato.languages.api import Preloader
from obligato.languages.registry import LANGUAGES, language_of


def head_start(options: argparse.Namespace) -> WorkerProcess | None:
    """A worker that loads its solver while this process loads the rest: together, that is most of a small check."""
    if options.command != "check" or options.static or options.scheduler:
        return None
    language = language_of(options.paths[0]) or LANGUAGES.get(options.language)
    return WorkerProcess(language.engine, may_fork=True) if isinstance(language, Preloader) else None


def run(options: argparse.Namespace) -> int:
    if options.command == "lsp":
        from obligato.lsp.server import serve

        flags = {name: getattr(options, name) for name in ("jobs", "timeout", "hex", "fairness", "memory")}
        return serve({name: value for name, value in flags.items() if value} | {"cache": not options.no_cache})
    if options.command == "fmt":
        from obligato.cli.commands.fmt import fmt

        return fmt(options)
    if options.command == "doctor":
        from obligato.cli.commands.doctor import doctor

        return doctor()
    if options.command in ("import", "export"):
        from obligato.cli.commands.rodin import exchange

        return exchange(options)
    # Before any worker starts, since it reads from the cache too.
    distrust_cache_in(options.paths if "paths" in options else [options.requirements, options.output])
    with loading():
        first = head_start(options)
        from obligato.cli.dispatch import execute

    return execute(options, first)


def main(arguments: Sequence[str] | None = None) -> int:
    raise_limits()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    options = parse_arguments(arguments)
    try:
        code = run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return ExitCode.INTERRUPTED
    except BrokenPipeError:
        # Or the flush at exit would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitCode.BROKEN_PIPE
    except Exception:
        traceback.print_exc()
        print("obligato: this is a fault in Obligato, not in your model", file=sys.stderr)
        return ExitCode.FAULT
    return code
