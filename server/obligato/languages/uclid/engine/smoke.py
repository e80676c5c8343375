"""Finds the branches, and the statements after an assumption, that no run reaches."""

from collections.abc import Sequence
from enum import Enum, auto

from obligato.core.messages import counted
from obligato.core.sanity_checks import Clear, Finding, SanityResult, Undecided
from obligato.core.tasks import Budget
from obligato.languages.uclid.checks.plan import statements_of, verified_by
from obligato.languages.uclid.engine.commands import unpacked
from obligato.languages.uclid.engine.events import EventKind
from obligato.languages.uclid.engine.execution import OutOfTime
from obligato.languages.uclid.engine.recording import is_true
from obligato.languages.uclid.engine.replay import Replay
from obligato.languages.uclid.engine.solving import Solving
from obligato.languages.uclid.engine.strengthening import Induction
from obligato.languages.uclid.engine.unbounded import candidate_invariants
from obligato.languages.uclid.engine.unrolling import Unrolling
from obligato.languages.uclid.semantics.program import Assume, Block, Command, Program
from obligato.smt.solvers import Answer

PROVED = "no run reaches this: that is proved"


class _Reach(Enum):
    """What one command tells of a site. Among several commands, the earliest of these counts."""

    REACHED = auto()
    UNDECIDED = auto()
    NOT_WITHIN_DEPTH = auto()
    NEVER = auto()


def unreached(jobs: Sequence[bytes], budget: Budget) -> SanityResult:
    """Look for code that no run reaches. The commands are those of one model, and the details are by site."""
    known: dict[int, _Reach] = {}
    depth = 0
    for model, command in map(unpacked, jobs):
        reaches = dict.fromkeys(_sites_in(model, command), _Reach.NEVER)
        try:
            if command.kind == "verify":
                _search_procedure(model, command, reaches, budget)
            else:
                depth = command.depth
                _search_runs(model, command, reaches, budget)
        except OutOfTime:
            reaches = {site: reach if reach is _Reach.REACHED else _Reach.UNDECIDED for site, reach in reaches.items()}
        for site, reach in reaches.items():
            known[site] = min(reach, known.get(site, reach), key=lambda one: one.value)
    texts = {_Reach.NEVER: PROVED, _Reach.NOT_WITHIN_DEPTH: f"no run of up to {depth} steps reaches this"}
    if details := {str(site): texts[reach] for site, reach in known.items() if reach in texts}:
        return Finding("some code is never reached", details=details)
    if count := list(known.values()).count(_Reach.UNDECIDED):
        return Undecided(f"the solver did not tell for {counted(count, 'place')}")
    return Clear()


def _sites_in(model: Program, command: Command) -> set[int]:
    statements = statements_of(model, command)
    sites = {statement.claim.site for statement, _ in statements if isinstance(statement, Assume)}
    return sites | {s.site for s, _ in statements if isinstance(s, Block) and s.site is not None}


def _note_reached(system: Solving, reaches: dict[int, _Reach]) -> None:
    """Take in the events of the latest step."""
    for kind, events in system.events():
        if kind is not EventKind.REACH:
            continue
        while pending := [event for event in events if reaches.get(event.site, _Reach.REACHED) is not _Reach.REACHED]:
            goal, answer, reached = system.terms.any_of(*(event.term for event in pending)), Answer.UNKNOWN, []
            if not (goal.obstacle or system.obstacle):
                with system.supposing(goal, brief=True) as answer:
                    replay = Replay(system.session, system.writer)
                    reached = [event for event in pending if answer is Answer.SAT and is_true(replay, event.term)]
            reaches |= {event.site: _Reach.REACHED for event in reached}
            if not reached:
                if answer is not Answer.UNSAT:
                    reaches |= {event.site: _Reach.UNDECIDED for event in pending}
                break


def _search_procedure(model: Program, command: Command, reaches: dict[int, _Reach], budget: Budget) -> None:
    system = Solving(model, command, budget)
    system.run.verify(verified_by(model, command))
    _note_reached(system, reaches)


def _search_runs(model: Program, command: Command, reaches: dict[int, _Reach], budget: Budget) -> None:
    system = Unrolling(model, command, budget, initialised=True)
    for _ in range(command.depth + 1):
        system.extend()
        _note_reached(system, reaches)
        if _Reach.NEVER not in reaches.values():
            return
    induction = Induction(model, command, budget)
    invariants, never = induction.invariants_among(candidate_invariants(model, command)), induction.step.terms.false
    for site, reach in reaches.items():
        if reach is _Reach.NEVER and not induction.excludes(invariants, induction.reached.get(site, never)):
            reaches[site] = _Reach.NOT_WITHIN_DEPTH
