"""Looks for a loop that can be entered and never left. The rule for `while` drops each run that enters it."""

from collections.abc import Iterator, Mapping, Sequence

from obligato.core.tasks import Budget
from obligato.languages.uclid.checks.plan import loops_run_by, verified_by
from obligato.languages.uclid.engine.commands import EXTRA_SHARE, unpacked
from obligato.languages.uclid.engine.events import EventKind
from obligato.languages.uclid.engine.execution import OutOfTime
from obligato.languages.uclid.engine.solving import Solving
from obligato.languages.uclid.engine.unrolling import Unrolling
from obligato.languages.uclid.engine.vacuity import Vacuity
from obligato.languages.uclid.semantics.program import Command, Program, While


def endless_loops(packed: bytes, budget: Budget) -> dict[int, Vacuity]:
    """Return a result for the `exit_site` of each loop that the command runs."""
    model, command = unpacked(packed)
    loops = loops_run_by(model, command)
    # None stands for a question that the solver has not answered.
    answers: dict[int, set[bool | None]] = {site: set() for one in loops for site in (one.round_site, one.exit_site)}
    try:
        for system in _executions(model, command, budget.within(budget.seconds * EXTRA_SHARE)):
            _ask(system, loops, answers)
    except OutOfTime:
        for some in answers.values():
            some.add(None)
    return {loop.exit_site: _result_for(answers[loop.round_site], answers[loop.exit_site]) for loop in loops}


def _executions(model: Program, command: Command, budget: Budget) -> Iterator[Solving]:
    """Yield a call of the procedure, or else `init` and a step from any state."""
    if command.kind == "verify":
        system = Solving(model, command, budget)
        system.run.notes_loops = True
        system.run.verify(verified_by(model, command))
        yield system
        return
    for initialised in (True, False):
        system = Unrolling(model, command, budget, initialised)
        system.run.notes_loops = True
        system.extend()
        if not initialised:
            system.extend()
        yield system


def _ask(system: Solving, loops: Sequence[While], answers: Mapping[int, set[bool | None]]) -> None:
    """Take in the events of the latest step, and ask whether the end of each round and each loop can be reached."""
    exit_of = {site: loop.exit_site for loop in loops for site in (loop.round_site, loop.exit_site)}
    for kind, events in system.events():
        for _, site, term in events:
            if kind is EventKind.REACH and site in exit_of and True not in answers[exit_of[site]] | answers[site]:
                answers[site].add(None if system.obstacle else system.is_possible(term))


def _result_for(rounds: set[bool | None], exits: set[bool | None]) -> Vacuity:
    if True in exits or rounds <= {False}:
        return Vacuity.ABSENT
    return Vacuity.FOUND if True in rounds and None not in exits else Vacuity.UNDECIDED
