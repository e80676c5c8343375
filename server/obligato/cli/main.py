"""The `obligato` command."""

import argparse
import io
import math
import os
import sys
import traceback
from collections.abc import Sequence

from obligato import __version__
from obligato.cli.exit_codes import ExitCode
from obligato.core.project import Options
from obligato.core.tasks import DEFAULT_SECONDS
from obligato.registry import LANGUAGES
from obligato.workspace.workers import raise_limits, usual_jobs

# Windows can wait for no more processes at once.
MOST_JOBS = 61
MOST_SECONDS = MOST_MEGABYTES = 1_000_000


def seconds(text: str) -> float:
    if not (math.isfinite(value := float(text)) and 0 < value <= MOST_SECONDS):
        raise argparse.ArgumentTypeError(f"expected a number of seconds above 0, and up to {MOST_SECONDS}")
    return value


def jobs(text: str) -> int:
    if not 0 < (value := int(text)) <= MOST_JOBS:
        raise argparse.ArgumentTypeError(f"expected a number from 1 to {MOST_JOBS}")
    return value


def megabytes(text: str) -> int:
    if not 0 < (value := int(text)) <= MOST_MEGABYTES:
        raise argparse.ArgumentTypeError(f"expected a number of megabytes from 1 to {MOST_MEGABYTES}")
    return value


def parser() -> argparse.ArgumentParser:
    work = argparse.ArgumentParser(add_help=False)
    work.add_argument("--timeout", type=seconds, default=DEFAULT_SECONDS, metavar="S", help="limit for one check (10)")
    work.add_argument("--jobs", type=jobs, default=min(usual_jobs(), MOST_JOBS), metavar="N", help="worker processes")
    work.add_argument("--hex", action="store_true", help="show bit-vectors in hexadecimal")
    work.add_argument("--fairness", choices=("none", "weak", "strong"), default="none", help="CSP#: for LTL")
    work.add_argument("--memory", type=megabytes, default=Options.memory, metavar="MB", help="CSP#: for one search")
    files = argparse.ArgumentParser(add_help=False, parents=[work])
    files.add_argument("paths", nargs="+", metavar="PATH", help="a model, or a folder of models")
    files.add_argument("--format", choices=("text", "json", "sarif"), default="text")
    files.add_argument("--static", action="store_true", help="parse, type-check and list the checks; run no solver")
    files.add_argument("--no-cache", action="store_true", help="neither read nor write verdicts on disk")
    files.add_argument("--language", choices=sorted(LANGUAGES), help="for files whose extension does not say")
    files.add_argument("--together", action="store_true", help="UCLID5: the files form one model, in this order")
    files.add_argument("--main", default="", metavar="NAME", help="UCLID5: the main module")
    files.add_argument("--infer-modifies", action="store_true", help="UCLID5: infer 'modifies' clauses")
    files.add_argument("--smoke", action="store_true", help="UCLID5 and CSP#: report code that no run reaches")
    root = argparse.ArgumentParser(prog="obligato", description="Verifies Event-B, UCLID5 and CSP# models.")
    root.add_argument("--version", action="version", version=f"obligato {__version__}")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")
    check = commands.add_parser("check", parents=[files], help="verify models")
    check.add_argument("--explain", metavar="NAME", help="tell all about one obligation, or what needs EVENT/GUARD")
    check.add_argument("--smt", action="store_true", help="with --explain: also print the SMT-LIB text")
    fix = commands.add_parser("fix", parents=[files], help="print proved fixes as diffs")
    fix.add_argument("--write", action="store_true", help="apply the best fixes")
    invariants = commands.add_parser("invariants", parents=[files], help="discover invariants")
    invariants.add_argument("--bad", action="append", default=[], metavar="PREDICATE", help="these states are bad")
    invariants.add_argument("--write", action="store_true", help="add those that are proved")
    lsp = commands.add_parser("lsp", parents=[work], help="run the language server on standard input and output")
    lsp.add_argument("--stdio", action="store_true", help="the default; some editors pass it")
    return root


def run(options: argparse.Namespace) -> int:
    if options.command == "lsp":
        from obligato.lsp.server import serve

        return serve(
            options.jobs,
            options.timeout,
            Options(hex=options.hex, smoke=True, fairness=options.fairness, memory=options.memory),
        )
    from obligato.cli.commands import execute

    return execute(options)


def main(arguments: Sequence[str] | None = None) -> int:
    raise_limits()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    root = parser()
    options = root.parse_args(arguments)
    if options.command == "check" and options.smt and not options.explain:
        root.error("--smt needs --explain")
    if options.command == "invariants" and (options.static or options.format == "sarif"):
        root.error("invariants takes neither --static nor --format sarif")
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
