"""Implements `obligato doctor`, which tests the installation. It runs each solver, and does not contact the LLM."""

import asyncio
import os
import platform
from functools import partial
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from typing import NamedTuple
from urllib.parse import urlsplit

from obligato import __version__
from obligato.cli.exit_codes import ExitCode
from obligato.core.messages import printable
from obligato.core.tasks import DEFAULT_SECONDS, Budget, Task
from obligato.core.user_folders import cache_file
from obligato.executor.pool import default_jobs
from obligato.executor.scheduler import Scheduler
from obligato.llm.settings import NO_KEY, NotSetUp, load_settings, settings_path
from obligato.smt.solvers import CVC5, Z3, Answer, Solver

_PACKAGES = ("z3-solver", "lark", "pygls", "openai")


class _Optional(NamedTuple):
    """A package that has no wheel for some platforms, and that Obligato runs without."""

    name: str
    module: str
    cost: str


_CVC5 = _Optional("cvc5", "cvc5", "Event-B is proved by Z3 alone, so a few hard obligations may stay unknown")
_LLVMLITE = _Optional(
    "llvmlite", "llvmlite.binding", "CSP# is searched in Python alone, so a large model needs far more time and memory"
)


class _Finding(NamedTuple):
    subject: str
    text: str
    is_ok: bool = True
    is_absent: bool = False

    @property
    def label(self) -> str:
        if not self.is_ok:
            return "WRONG"
        return "absent" if self.is_absent else "ok"


def doctor() -> ExitCode:
    """Print a line about each part of the installation, and fail if one of them is wrong."""
    scheduler = Scheduler(1, DEFAULT_SECONDS)
    cache_folder = cache_file("")
    try:
        solver_findings = asyncio.run(_test_solvers(scheduler))
    finally:
        scheduler.close()
    findings = [
        _Finding("obligato", f"{__version__}, on Python {platform.python_version()}, with {default_jobs()} workers"),
        *map(_describe_package, _PACKAGES),
        *solver_findings,
        _Finding("cache", cache_folder or "none can be written, so every check runs afresh"),
        _describe_settings(),
        _describe_llm(),
    ]
    for finding in findings:
        print(printable(f"{finding.label:7}{finding.subject}: {finding.text}"))
    return ExitCode.SUCCESS if all(finding.is_ok for finding in findings) else ExitCode.NOT_VERIFIED


async def _test_solvers(scheduler: Scheduler) -> list[_Finding]:
    cvc5 = await _test_optional(_CVC5, scheduler)
    findings = [cvc5, await _test_optional(_LLVMLITE, scheduler)]
    for solver in (Z3,) if cvc5.is_absent else (Z3, CVC5):
        result = await scheduler.run(Task(solver.name, partial(_answers_correctly, solver)))
        text = "solves" if result.value else "answers wrongly"
        findings.append(_Finding(solver.name, result.failure or text, bool(result.value)))
    return findings


async def _test_optional(package: _Optional, scheduler: Scheduler) -> _Finding:
    subject = f"package {package.name}"
    result = await scheduler.run(Task(subject, partial(_why_not_loaded, package.module)))
    if result.failure:
        return _Finding(subject, result.failure, is_ok=False)
    if result.value:
        advice = f"If this platform has a wheel, 'pip install {package.name}' adds it."
        return _Finding(subject, f"{result.value}. {package.cost}. {advice}", is_absent=True)
    return _describe_package(package.name)


def _why_not_loaded(module: str, budget: Budget) -> str:
    """Import the module, and return an empty string or the reason why that fails."""
    try:
        import_module(module)
    except ModuleNotFoundError:
        return "not installed"
    except (ImportError, OSError) as error:
        return f"cannot be loaded ({error})"
    return ""


def _answers_correctly(solver: Solver, budget: Budget) -> bool:
    """Return whether the solver finds no integer between 0 and 1, and finds one between 0 and 2."""
    query = "(declare-const x Int)(assert (< 0 x))(assert (< x {}))"
    answers = [solver.solve(query.format(bound), 1_000, budget.deadline).answer for bound in (1, 2)]
    return answers == [Answer.UNSAT, Answer.SAT]


def _describe_package(name: str) -> _Finding:
    try:
        return _Finding(f"package {name}", version(name))
    except PackageNotFoundError:
        return _Finding(f"package {name}", "not installed: install Obligato again", is_ok=False)


def _describe_settings() -> _Finding:
    if not (path := settings_path()):
        return _Finding("settings", "none, since there is no home folder")
    return _Finding("settings", str(path) if os.path.exists(path) else f"{path} (absent)")


def _describe_llm() -> _Finding:
    try:
        settings = load_settings()
    except NotSetUp as error:
        # The LLM is optional, so having no key is not a fault.
        return _Finding("LLM", str(error), is_ok=str(error) == NO_KEY)
    # A user name and password in the URL are not shown.
    host = urlsplit(settings.base_url).netloc.rpartition("@")[2]
    key = "a key" if settings.api_key else "no key"
    return _Finding("LLM", f"{settings.model} at {host}, with {key}")
