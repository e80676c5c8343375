"""The commands and their options."""

import argparse
import math
import re
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from obligato import __version__
from obligato.core.project import Options
from obligato.core.tasks import MOST_JOBS
from obligato.languages.registry import LANGUAGES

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


def positive(text: str) -> int:
    if (value := int(text)) <= 0:
        raise argparse.ArgumentTypeError("expected a number above 0")
    return value


def address(text: str) -> str:
    if not (match := re.fullmatch(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})", text)):
        raise argparse.ArgumentTypeError("expected HOST:PORT, or that after tcp:// or tls://")
    if not 0 < int(match[1]) < 1 << 16:
        raise argparse.ArgumentTypeError("expected a port from 1 to 65535")
    return text


def file(text: str) -> str:
    """An unset variable in a script must not switch an option off."""
    if not text:
        raise argparse.ArgumentTypeError("expected the name of a file")
    return text


def add_ci_options(check: argparse.ArgumentParser) -> None:
    baseline = check.add_mutually_exclusive_group()
    baseline.add_argument("--baseline", type=file, metavar="FILE", help="excuse the open checks that it records")
    baseline.add_argument("--write-baseline", type=file, metavar="FILE", help="record all open checks in it")
    baseline.add_argument("--prune-baseline", type=file, metavar="FILE", help="use it, and drop what is not needed")
    check.add_argument("--report", type=file, metavar="FILE", help="also write the results as one HTML page")
    check.add_argument("--requirements", type=file, metavar="FILE", help="with --report: show their coverage")
    check.add_argument("--scheduler", type=address, metavar="ADDRESS", help="run the checks on this Dask cluster")
    waiting = "how long the cluster may be silent, or have no worker (20)"
    check.add_argument("--scheduler-wait", type=seconds, default=20.0, metavar="S", help=waiting)


def llm_options() -> argparse.ArgumentParser:
    llm = argparse.ArgumentParser(add_help=False)
    llm.add_argument("--llm-calls", type=positive, metavar="N", help="the most calls of the LLM (100)")
    llm.add_argument("--llm-tokens", type=positive, metavar="N", help="the most tokens (1000000)")
    llm.add_argument("--llm-seconds", type=seconds, metavar="S", help="the most time for the LLM and its checks (1800)")
    llm.add_argument("--transcript", metavar="FILE", help="append each request and reply to this file")
    return llm


def add_writing_commands(commands: Any, work: argparse.ArgumentParser) -> None:
    common = argparse.ArgumentParser(add_help=False, parents=[work, llm_options()])
    common.add_argument("--format", choices=("text", "json"), default="text")
    common.set_defaults(static=False)
    refine = commands.add_parser("refine", parents=[common], help="print a refinement of an Event-B machine")
    refine.add_argument("paths", nargs=1, metavar="FILE")
    refine.add_argument("--language", choices=sorted(LANGUAGES), help="for a file whose extension does not say")
    refine.add_argument("--machine", metavar="NAME", help="the machine to refine (the file's last)")
    refine.add_argument("--name", help="of the new machine")
    choice = refine.add_mutually_exclusive_group()
    choice.add_argument("--list", action="store_true", help="list the refinements that apply, each with its proofs")
    choice.add_argument("--pick", metavar="KEY", help="one of those that --list shows (extend)")
    choice.add_argument("--llm", action="store_true", help="have the LLM write it")
    refine.add_argument("--instruction", metavar="TEXT", help="what it should add (the last '// refine:' comment)")
    refine.add_argument("--requirements", metavar="FILE", help="it should add those that are not yet covered")
    refine.add_argument("--write", action="store_true", help="add it to the file, or to a new one beside it")
    synthesize = commands.add_parser("synthesize", parents=[common], help="requirements to a checked model, by LLM")
    synthesize.add_argument("requirements", metavar="REQUIREMENTS", help="plain text, Markdown or JSON")
    synthesize.add_argument("--language", choices=sorted(LANGUAGES), required=True)
    synthesize.add_argument("-o", "--output", metavar="FOLDER", required=True)
    synthesize.add_argument("--assume", action="store_true", help="ask no questions, and write the assumptions down")


def add_rodin_commands(commands: Any) -> None:
    inward = commands.add_parser("import", help="a Rodin project to Event-B text")
    inward.add_argument("project", metavar="PROJECT", help="a folder or a zip")
    outward = commands.add_parser("export", help="Event-B text to a Rodin project")
    outward.add_argument("paths", nargs="+", metavar="PATH", help="a model, or a folder of models")
    for command in (inward, outward):
        command.add_argument("-o", "--output", metavar="FOLDER", required=True)
        command.add_argument("--force", action="store_true", help="where both sides have changed, this one wins")


def parser() -> argparse.ArgumentParser:
    work = argparse.ArgumentParser(add_help=False)
    work.add_argument("--timeout", type=seconds, metavar="S", help="limit for one check (10)")
    work.add_argument("--jobs", type=jobs, metavar="N", help="worker processes")
    work.add_argument("--hex", action="store_true", help="show bit-vectors in hexadecimal")
    work.add_argument("--fairness", choices=("none", "weak", "strong"), help="CSP#: for LTL")
    work.add_argument("--memory", type=megabytes, metavar="MB", help="for one search; a worker may take twice that")
    work.add_argument("--no-cache", action="store_true", help="neither read nor write verdicts on disk")
    files = argparse.ArgumentParser(add_help=False, parents=[work])
    files.add_argument("paths", nargs="+", metavar="PATH", help="a model, or a folder of models")
    files.add_argument("--format", choices=("text", "json", "sarif"), default="text")
    files.add_argument("--static", action="store_true", help="parse, type-check and list the checks; run no solver")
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
    add_ci_options(check)
    fix = commands.add_parser("fix", parents=[files, llm_options()], help="print proved fixes as diffs")
    fix.add_argument("--write", action="store_true", help="apply the best fixes")
    fix.add_argument("--llm", action="store_true", help="ask the LLM where the search finds no fix")
    invariants = commands.add_parser("invariants", parents=[files], help="discover invariants")
    invariants.add_argument("--bad", action="append", default=[], metavar="PREDICATE", help="these states are bad")
    invariants.add_argument("--write", action="store_true", help="add those that are proved")
    coverage = commands.add_parser("coverage", parents=[files], help="how far models fulfil their requirements")
    coverage.add_argument("--requirements", metavar="FILE", required=True, help="plain text, Markdown or JSON")
    add_rodin_commands(commands)
    add_writing_commands(commands, work)
    fmt = commands.add_parser("fmt", help="format models in place")
    fmt.add_argument("paths", nargs="+", metavar="PATH", help="a model, or a folder of models")
    fmt.add_argument("--check", action="store_true", help="change nothing, and fail if a file would change")
    fmt.add_argument("--symbols", choices=("unicode", "ascii"), help="Event-B: also respell the operators")
    fmt.add_argument("--language", choices=sorted(LANGUAGES), help="for files whose extension does not say")
    commands.add_parser("doctor", help="show versions, solvers and settings, and what is wrong with them")
    lsp = commands.add_parser("lsp", parents=[work], help="run the language server on standard input and output")
    lsp.add_argument("--stdio", action="store_true", help="the default; some editors pass it")
    return root


def options_of(arguments: argparse.Namespace) -> Options:
    given = {field.name: value for field in fields(Options) if (value := getattr(arguments, field.name, None))}
    return Options(**given, insisted=frozenset(given))


def parse_arguments(arguments: Sequence[str] | None) -> argparse.Namespace:
    options = (root := parser()).parse_args(arguments)
    if options.command == "check" and options.smt and not options.explain:
        root.error("--smt needs --explain")
    if options.command == "check":
        writes = options.write_baseline or options.prune_baseline
        if options.requirements and (options.static or not options.report):
            root.error("--requirements needs --report, and no --static")
        if writes and options.static:
            root.error("--static decides no check, so it cannot change a baseline")
        if options.explain and (writes or options.report):
            root.error("--explain is about one check, so it writes neither a baseline nor a report")
    if options.command in ("invariants", "coverage") and (options.static or options.format == "sarif"):
        root.error(f"{options.command} takes neither --static nor --format sarif")
    if options.command == "refine" and (options.instruction or options.requirements) and not options.llm:
        root.error("--instruction and --requirements need --llm")
    if options.command == "refine" and options.list and options.write:
        root.error("--list writes nothing: choose one with --pick")
    return options
