"""The `obligato` command."""

import argparse
import io
import os
import sys
import traceback
from collections.abc import Sequence

from obligato.cli.arguments import parse_arguments
from obligato.cli.exit_codes import ExitCode
from obligato.workspace.performing import raise_limits


def run(options: argparse.Namespace) -> int:
    if options.command == "lsp":
        from obligato.lsp.server import serve

        flags = {name: getattr(options, name) for name in ("jobs", "timeout", "hex", "fairness", "memory")}
        return serve({name: value for name, value in flags.items() if value} | {"cache": not options.no_cache})
    if options.command == "fmt":
        from obligato.cli.formatting import fmt

        return fmt(options)
    if options.command == "doctor":
        from obligato.cli.doctor import doctor

        return doctor()
    if options.command in ("import", "export"):
        from obligato.cli.rodin import exchange

        return exchange(options)
    from obligato.cli.commands import execute

    return execute(options)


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
