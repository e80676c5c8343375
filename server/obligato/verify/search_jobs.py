"""Defines the functions that worker processes run to search for fixes and invariants.

Each imports the search only when it is called, so that the process that asks for one need not load it.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from obligato.core.checks import CheckId
from obligato.core.lazy import lazy_module
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.repair.gate.check_runner import Known
from obligato.repair.protocol import Discoveries, Repairs
from obligato.repair.repairer import Repairer

if TYPE_CHECKING:
    from obligato.repair.proposers import search
else:
    search = lazy_module("obligato.repair.proposers.search")


def find_fixes(
    repairer: Repairer,
    project: Project,
    known: Known,
    original: Project | None,
    target: CheckId,
    verdict: Verdict,
    alternatives: bool,
    budget: Budget,
) -> Repairs:
    return search.find_fixes(repairer, project, known, original, target, verdict, alternatives, budget)


def find_static_fixes(repairer: Repairer, project: Project, known: Known, problem: Problem, budget: Budget) -> Repairs:
    return search.find_static_fixes(repairer, project, known, problem, budget)


def find_invariants(
    repairer: Repairer, project: Project, known: Known, path: str, bad: Sequence[str], budget: Budget
) -> Discoveries:
    return search.find_invariants(repairer, project, known, path, bad, budget)
