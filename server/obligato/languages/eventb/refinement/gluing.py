"""Finds the gluing invariants of a machine, and searches for a run that breaks one."""

from collections.abc import Sequence
from functools import partial

from obligato.core.digests import digest_of_parts
from obligato.core.tasks import Budget, Task
from obligato.languages.eventb.engine.explore.runs import shortest_run_to
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.semantics.typed import Clause, Machine
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula


def gluing_invariants(machine: Machine) -> list[Clause]:
    """Return the invariants that mention a variable which disappears, or both an abstract variable and a new one."""
    above = machine.abstract.variables.keys() if machine.abstract else set[str]()
    gone, new = above - machine.variables.keys(), machine.variables.keys() - above

    def glues(names: set[str]) -> bool:
        return bool(names & gone or (names & above and names & new))

    return [fact for fact in machine.facts if not fact.theorem and glues(set(fact.formula.free))]


def _breach(system: System, invariants: Sequence[Formula], budget: Budget) -> str:
    for invariant in invariants:
        target = [well_definedness(invariant), make.negation(invariant)]
        if run := shortest_run_to(system, target, budget.share(0.5)).run:
            state = ", ".join(f"{k} = {v}" for k, v in run.model.listing(invariant.free.values()).items())
            return (
                f"the gluing invariant {show(invariant)} is false after {' → '.join(map(str, run.steps))}, with {state}"
            )
    return ""


def model_checking(system: System, invariants: Sequence[Clause]) -> Task[str]:
    """Return a task whose result describes a run that breaks one of the invariants, and is empty if none is found."""
    formulas = [invariant.formula for invariant in invariants]
    return Task(digest_of_parts(["gluing", system.key, *(f.key for f in formulas)]), partial(_breach, system, formulas))
