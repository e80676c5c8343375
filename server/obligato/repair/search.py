"""Finds the fixes for one failing check."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from obligato.core.checks import CheckId
from obligato.core.project import Project
from obligato.core.tasks import Budget
from obligato.core.verdicts import Status, Verdict
from obligato.repair.gate import Gate, Rejected
from obligato.repair.protocol import Fix, Repairable

MOST_FIXES = 3


@dataclass(frozen=True)
class Repairs:
    fixes: tuple[Fix, ...] = ()
    """Best first."""
    rejections: tuple[str, ...] = ()


def find_fixes(
    analyse: Callable[[Project], Repairable],
    project: Project,
    target: CheckId,
    verdict: Verdict,
    known: Mapping[str, Status],
    budget: Budget,
) -> Repairs:
    gate = Gate(analyse, project, known, budget)
    fixes: list[Fix] = []
    rejections = []
    for proposal in gate.before.proposals(gate.checks[target], verdict, budget):
        try:
            fixes.append(gate.admit(proposal, target))
        except Rejected as reason:
            rejections.append(f"{proposal.title}: {reason}")
        if len(fixes) == MOST_FIXES or budget.spent:
            break
    return Repairs(tuple(fixes), tuple(rejections))
