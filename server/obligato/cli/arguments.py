"""Declares the commands, their options and their `--help` texts, and rejects options that do not go together."""

import argparse
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, TypeAlias

from obligato import __version__
from obligato.cli import option_types
from obligato.core.project import LanguageOption, Options
from obligato.languages.registry import LANGUAGE_OPTIONS, LANGUAGE_SETTINGS, LANGUAGES, updated_options

_Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
_REQUIREMENTS_HELP = "requirements document, in plain text, Markdown or JSON"


def parse_arguments(arguments: Sequence[str] | None) -> argparse.Namespace:
    """Parse the command line. After a usage error, print it and exit with code 2."""
    parser = _build_parser()
    options = parser.parse_args(arguments)
    if conflict := _find_conflict(options):
        parser.error(conflict)
    return options


def project_options(arguments: argparse.Namespace) -> Options:
    """Return the options for loading a project. Those that the user gave override the project's settings."""
    names = [*(field.name for field in fields(Options)), *LANGUAGE_OPTIONS]
    given = {name: value for name in names if (value := getattr(arguments, name, None))}
    return updated_options(Options(set_by_flags=frozenset(given)), given)


def _find_conflict(options: argparse.Namespace) -> str | None:
    """Return an error message if the options cannot be used together."""
    match options.command:
        case "check":
            changes_baseline = options.write_baseline or options.prune_baseline
            if options.smt and not options.explain:
                return "--smt needs --explain"
            if options.requirements and (options.static or not options.report):
                return "--requirements needs --report, and cannot be used with --static"
            if changes_baseline and options.static:
                return "--static decides no check, so it cannot change a baseline"
            if options.explain and (changes_baseline or options.report):
                return "--explain is about one check, so it writes neither a baseline nor a report"
        case "invariants" | "coverage":
            if options.static or options.format == "sarif":
                return f"{options.command} takes neither --static nor --format sarif"
        case "refine":
            if (options.instruction or options.requirements) and not options.llm:
                return "--instruction and --requirements need --llm"
            if options.list and options.write:
                return "--list writes nothing: choose one with --pick"
    return None


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="obligato",
        description="Verifies Event-B, UCLID5 and CSP# models.",
        epilog="Run 'obligato COMMAND --help' to see the options of a command.",
    )
    parser.add_argument("--version", action="version", version=f"obligato {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_check(commands)
    _add_fix(commands)
    _add_invariants(commands)
    _add_coverage(commands)
    _add_import(commands)
    _add_export(commands)
    _add_refine(commands)
    _add_synthesize(commands)
    _add_fmt(commands)
    _add_command(commands, "doctor", "show the versions, solvers and settings, and say what is wrong with them")
    _add_lsp(commands)
    return parser


def _add_command(commands: _Commands, name: str, summary: str) -> argparse.ArgumentParser:
    return commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")


def _add_check(commands: _Commands) -> None:
    command = _add_command(commands, "check", "verify models")
    _add_model_options(command)
    command.add_argument(
        "--explain",
        metavar="NAME",
        help="show the hypotheses, goal and result of the obligation NAME; "
        "for EVENT/GUARD, show which obligations need that guard",
    )
    command.add_argument("--smt", action="store_true", help="with --explain: also print the query as SMT-LIB text")
    baseline = command.add_mutually_exclusive_group()
    baseline.add_argument(
        "--baseline",
        type=option_types.file,
        metavar="FILE",
        help="do not fail the run for the failing or undecided checks that FILE records",
    )
    baseline.add_argument(
        "--write-baseline",
        type=option_types.file,
        metavar="FILE",
        help="record all failing or undecided checks in FILE, for later use with --baseline",
    )
    baseline.add_argument(
        "--prune-baseline",
        type=option_types.file,
        metavar="FILE",
        help="work like --baseline, and remove the entries of FILE that are not needed",
    )
    command.add_argument(
        "--report", type=option_types.file, metavar="FILE", help="also write the results to FILE as one HTML page"
    )
    command.add_argument(
        "--requirements",
        type=option_types.file,
        metavar="FILE",
        help="with --report: also show how far the models fulfil the requirements in FILE",
    )
    command.add_argument(
        "--scheduler",
        type=option_types.address,
        metavar="ADDRESS",
        help="run the checks on the Dask cluster whose scheduler is at ADDRESS, such as tcp://HOST:8786",
    )
    command.add_argument(
        "--scheduler-wait",
        type=option_types.seconds,
        default=20.0,
        metavar="S",
        help="give up if the cluster does not answer, or has no worker, for S seconds (default: 20)",
    )


def _add_fix(commands: _Commands) -> None:
    command = _add_command(commands, "fix", "find verified fixes for failing checks, and print them as diffs")
    _add_model_options(command)
    _add_llm_options(command)
    command.add_argument(
        "--write",
        action="store_true",
        help="apply the best fixes to the files; a fix with a cost, such as a weaker requirement, is only printed",
    )
    command.add_argument("--llm", action="store_true", help="ask the LLM when the built-in search finds no fix")


def _add_invariants(commands: _Commands) -> None:
    command = _add_command(commands, "invariants", "discover invariants of a model, and try to prove them")
    _add_model_options(command)
    command.add_argument(
        "--bad",
        action="append",
        default=[],
        metavar="PREDICATE",
        help="look for invariants that rule out the states in which PREDICATE holds; may be repeated",
    )
    command.add_argument("--write", action="store_true", help="add the proved invariants to the model")


def _add_coverage(commands: _Commands) -> None:
    command = _add_command(commands, "coverage", "show how far models fulfil their requirements")
    _add_model_options(command)
    command.add_argument("--requirements", metavar="FILE", required=True, help=_REQUIREMENTS_HELP)


def _add_import(commands: _Commands) -> None:
    command = _add_command(commands, "import", "convert a Rodin project to Event-B text")
    command.add_argument("project", metavar="PROJECT", help="Rodin project, as a folder or a zip file")
    command.add_argument("-o", "--output", metavar="FOLDER", required=True, help="folder to write the text files to")
    command.add_argument(
        "--force", action="store_true", help="where both Rodin's version and the text have changed, keep Rodin's"
    )


def _add_export(commands: _Commands) -> None:
    command = _add_command(commands, "export", "convert Event-B text to a Rodin project")
    _add_paths(command)
    command.add_argument("-o", "--output", metavar="FOLDER", required=True, help="folder to write the Rodin project to")
    command.add_argument(
        "--force", action="store_true", help="where both Rodin's version and the text have changed, keep the text's"
    )


def _add_refine(commands: _Commands) -> None:
    command = _add_command(commands, "refine", "print a refinement of an Event-B machine")
    _add_generator_options(command)
    command.add_argument("paths", nargs=1, metavar="FILE", help="file that holds the machine")
    _add_language(command)
    command.add_argument("--machine", metavar="NAME", help="machine to refine (default: the last one in the file)")
    command.add_argument("--name", help="name of the new machine")
    choice = command.add_mutually_exclusive_group()
    choice.add_argument(
        "--list",
        action="store_true",
        help="list the possible refinements, each with its key and how many of its obligations are proved",
    )
    choice.add_argument("--pick", metavar="KEY", help="use the refinement with this key from --list (default: extend)")
    choice.add_argument("--llm", action="store_true", help="ask the LLM to write the refinement")
    command.add_argument(
        "--instruction",
        metavar="TEXT",
        help="with --llm: say what the refinement should add (default: the last '// refine:' comment)",
    )
    command.add_argument(
        "--requirements",
        metavar="FILE",
        help="with --llm: add the requirements in FILE that the model does not cover yet",
    )
    command.add_argument(
        "--write", action="store_true", help="add the new machine to the file, or to a new file beside it"
    )


def _add_synthesize(commands: _Commands) -> None:
    command = _add_command(commands, "synthesize", "ask the LLM to write a model from requirements, and check it")
    _add_generator_options(command)
    command.add_argument("requirements", metavar="REQUIREMENTS", help=_REQUIREMENTS_HELP)
    command.add_argument(
        "--language", choices=sorted(LANGUAGES), required=True, help="language to write the model in ('pat' is CSP#)"
    )
    command.add_argument("-o", "--output", metavar="FOLDER", required=True, help="folder to write the model to")
    command.add_argument(
        "--assume",
        action="store_true",
        help="do not ask about unclear requirements; make assumptions, and write them to a file",
    )


def _add_fmt(commands: _Commands) -> None:
    command = _add_command(commands, "fmt", "format models in place")
    _add_paths(command)
    command.add_argument("--check", action="store_true", help="change nothing, and fail if a file would change")
    command.add_argument(
        "--symbols", choices=("unicode", "ascii"), help="Event-B: also convert the operators to Unicode or to ASCII"
    )
    _add_language(command)


def _add_lsp(commands: _Commands) -> None:
    command = _add_command(commands, "lsp", "run the language server on standard input and output")
    _add_solver_options(command)
    command.add_argument("--stdio", action="store_true", help="has no effect; accepted because some editors pass it")


def _add_paths(command: argparse.ArgumentParser) -> None:
    command.add_argument("paths", nargs="+", metavar="PATH", help="model file, or folder of models")


def _add_language(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--language", choices=sorted(LANGUAGES), help="language of any file with an unknown extension ('pat' is CSP#)"
    )


def _add_language_option(command: argparse.ArgumentParser, option: LanguageOption[Any]) -> None:
    flag = f"--{option.name.replace('_', '-')}"
    if isinstance(option.default, bool):
        command.add_argument(flag, action="store_true", help=option.description)
    elif option.choices:
        command.add_argument(flag, choices=option.choices, help=f"{option.description} (default: {option.default})")
    else:
        command.add_argument(flag, metavar="NAME", help=option.description)


def _add_format(command: argparse.ArgumentParser, *formats: str) -> None:
    command.add_argument("--format", choices=formats, default="text", help="format of the output (default: text)")


def _add_solver_options(command: argparse.ArgumentParser) -> None:
    """Add the options of every command that runs checks."""
    command.add_argument(
        "--timeout", type=option_types.seconds, metavar="S", help="time limit for one check, in seconds (default: 10)"
    )
    command.add_argument(
        "--jobs", type=option_types.jobs, metavar="N", help="number of worker processes (default: up to one per core)"
    )
    for option in LANGUAGE_SETTINGS:
        _add_language_option(command, option)
    command.add_argument(
        "--memory",
        type=option_types.megabytes,
        metavar="MB",
        help="memory limit for one search, in megabytes; a worker process may use twice as much (default: 2048)",
    )
    command.add_argument("--no-cache", action="store_true", help="do not read or write the cache of verdicts on disk")


def _add_model_options(command: argparse.ArgumentParser) -> None:
    """Add the options of the commands that load and check existing models."""
    _add_solver_options(command)
    _add_paths(command)
    _add_format(command, "text", "json", "sarif")
    command.add_argument(
        "--static", action="store_true", help="only parse, type-check and list the checks; run no solver"
    )
    _add_language(command)
    command.add_argument(
        "--together", action="store_true", help="UCLID5: read the files as one model, in the order given"
    )
    for option in LANGUAGE_OPTIONS.values():
        if not option.is_setting:
            _add_language_option(command, option)
    command.add_argument("--smoke", action="store_true", help="UCLID5 and CSP#: report code that no run reaches")


def _add_generator_options(command: argparse.ArgumentParser) -> None:
    """Add the options of the commands that write a new model."""
    _add_solver_options(command)
    _add_llm_options(command)
    _add_format(command, "text", "json")
    command.set_defaults(static=False)


def _add_llm_options(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--llm-calls", type=option_types.positive, metavar="N", help="call the LLM at most N times (default: 100)"
    )
    command.add_argument(
        "--llm-tokens", type=option_types.positive, metavar="N", help="use at most N LLM tokens (default: 1000000)"
    )
    command.add_argument(
        "--llm-seconds",
        type=option_types.seconds,
        metavar="S",
        help="spend at most S seconds on the LLM and on checking its replies (default: 1800)",
    )
    command.add_argument("--transcript", metavar="FILE", help="append each LLM request and reply to FILE")
