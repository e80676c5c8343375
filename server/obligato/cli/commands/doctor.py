"""`doctor`."""

import asyncio
import os
import platform
from collections.abc import Iterator
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from urllib.parse import urlsplit

from obligato import __version__
from obligato.cli.exit_codes import ExitCode
from obligato.core.messages import printable
from obligato.core.resources import cache_file
from obligato.core.tasks import DEFAULT_SECONDS, Budget, Task
from obligato.executor.pool import usual_jobs
from obligato.executor.scheduler import Scheduler
from obligato.llm.settings import NO_KEY, NotSetUp, load_settings, settings_path
from obligato.smt.solvers import CVC5, Z3, Answer, Solver

PACKAGES = ("z3-solver", "cvc5", "llvmlite", "lark", "pygls", "openai")
Line = tuple[str, str, bool]
"""A subject, what was found, and whether that is sound."""


def works(solver: Solver, budget: Budget) -> bool:
    query = "(declare-const x Int)(assert (< 0 x))(assert (< x {}))"
    return [solver.solve(query.format(n), 1_000, budget.deadline).answer for n in (1, 2)] == [Answer.UNSAT, Answer.SAT]


async def solvers(workers: Scheduler) -> list[Line]:
    outcomes = {s.name: await workers.run(Task(s.name, partial(works, s))) for s in (Z3, CVC5)}
    return [
        (name, o.failure or ("solves" if o.value else "answers wrongly"), bool(o.value)) for name, o in outcomes.items()
    ]


def packages() -> Iterator[Line]:
    for name in PACKAGES:
        try:
            yield f"package {name}", version(name), True
        except PackageNotFoundError:
            yield f"package {name}", "not installed: install Obligato again", False


def llm() -> Line:
    """Nothing is sent."""
    try:
        settings = load_settings()
    except NotSetUp as error:
        return "LLM", str(error), str(error) == NO_KEY
    host = urlsplit(settings.base_url).netloc.rpartition("@")[2]
    return "LLM", f"{settings.model} at {host}, with {'a' if settings.api_key else 'no'} key", True


def doctor() -> ExitCode:
    workers, cache = Scheduler(1, DEFAULT_SECONDS), cache_file("")
    try:
        solving = asyncio.run(solvers(workers))
    finally:
        workers.close()
    lines: list[Line] = [
        ("obligato", f"{__version__}, on Python {platform.python_version()}, with {usual_jobs()} workers", True),
        *packages(),
        *solving,
        ("cache", cache or "none can be written, so every check runs afresh", True),
        ("settings", f"{settings_path()}{' (absent)' * (not os.path.exists(settings_path()))}", True),
        llm(),
    ]
    for subject, text, is_sound in lines:
        print(printable(f"{'ok' if is_sound else 'WRONG':7}{subject}: {text}"))
    return ExitCode.SUCCESS if all(is_sound for *_, is_sound in lines) else ExitCode.NOT_VERIFIED
