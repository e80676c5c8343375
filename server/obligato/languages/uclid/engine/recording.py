"""Keeps the checks and branches of a run as terms, each under the assumptions before it, to ask one solver about."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from obligato.core.tasks import Budget
from obligato.languages.uclid.checks.plan import traces_for, verified_by
from obligato.languages.uclid.engine.events import EventKind
from obligato.languages.uclid.engine.execution import Execution
from obligato.languages.uclid.engine.replay import Replay, Undecided
from obligato.languages.uclid.engine.solving import Solving
from obligato.languages.uclid.engine.terms import Term
from obligato.languages.uclid.engine.unrolling import Unrolling
from obligato.languages.uclid.semantics.program import Command, Program
from obligato.languages.uclid.semantics.types import BOOLEAN, INTEGER, Bits, Enum, Record
from obligato.smt.solvers import Answer

SiteAndStep = tuple[int, int]
Value = tuple[str, Any]
Key = TypeVar("Key")
_MOST_QUESTIONS, _MOST_WATCHED, _MOST_VALUES = 8, 12, 8


class Recording:
    def __init__(self, system: Solving, notes_changes: bool = False, despite_failures: bool = True) -> None:
        self.system, self.terms, self.despite_failures = system, system.terms, despite_failures
        system.run.notes_changes = notes_changes
        self.completes = self.harmless = self.terms.true
        self.failures: dict[int, Term] = {}
        self.safe: dict[int, Term] = {}
        self.reaches: dict[SiteAndStep, Term] = {}
        """These say where a run reaches each site.

        Unless `despite_failures`, it must break nothing up to the end of that step.
        """

    def take(self) -> None:
        """Take in the events of the latest step."""
        terms, run, reached = self.terms, self.system.run, dict[int, Term]()
        for kind, site, term in run.log.take():
            if kind is EventKind.ASSUME:
                self.completes = terms.all_of(self.completes, term)
                continue
            by_site = self.failures if kind is EventKind.CHECK else reached
            by_site[site] = terms.any_of(by_site.get(site, terms.false), terms.all_of(self.completes, term))
            if kind is EventKind.CHECK and not term.obstacle and not self.despite_failures:
                self.harmless = terms.all_of(self.harmless, terms.negation(term))
        safe = self.safe[run.step] = terms.all_of(self.completes, self.harmless)
        self.reaches |= {(site, run.step): terms.all_of(term, safe) for site, term in reached.items()}

    def is_possible(self, *conditions: Term) -> bool | None:
        return self.system.is_possible(*conditions)

    def _met(self, goals: Mapping[Key, Term], condition: Term | None) -> set[Key]:
        """Return the goals that some run meets. The run is replayed, where it can be."""
        system, met = self.system, set[Key]()
        pending = {key: term for key, term in goals.items() if not term.obstacle}
        for term in pending.values():
            system.writer.name(term)
        while pending and not system.budget.spent:
            goal = self.terms.all_of(condition or self.terms.true, self.terms.any_of(*pending.values()))
            with system.supposing(goal, brief=True) as answer:
                replay = Replay(system.session, system.writer)
                new = {key for key in pending if answer is Answer.SAT and is_true(replay, pending[key])}
            if not new:
                break
            pending = {key: term for key, term in pending.items() if key not in new}
            met |= new
        return met

    def reached(self, condition: Term | None = None) -> set[SiteAndStep]:
        return self._met(self.reaches, condition)

    def _taking(self, name: str, test: Callable[[Term], Term]) -> Term:
        """Return the term that says that at some step, with nothing broken, the variable passes the test."""
        terms, states = self.terms, ((scalars(self.system.run, step), safe) for step, safe in self.safe.items())
        return terms.any_of(*(terms.all_of(safe, test(state[name])) for state, safe in states if name in state))

    def having(self, values: Collection[Value], condition: Term | None = None) -> set[Value]:
        """Return those of the values that their variables take in some run."""

        def goal(name: str, value: Any) -> Term:
            return self._taking(name, lambda term: self.terms.equal(term, self.terms.literal(term.type, value)))

        return self._met({pair: goal(*pair) for pair in values}, condition)

    def values(self, condition: Term | None = None) -> set[Value]:
        """Return some of the values that the variables take, as many of each as a few questions find."""
        system, terms, taken = self.system, self.terms, set[Value]()
        states = {step: scalars(system.run, step) for step in self.safe}
        names = [".".join(place) for place in system.run.variables if ".".join(place) in states[max(states)]]

        def is_new(name: str, term: Term) -> Term:
            return terms.all_of(
                *(terms.negation(terms.equal(term, terms.literal(term.type, v))) for n, v in taken if n == name)
            )

        for _ in range(_MOST_QUESTIONS):
            wanted = [name for name in names[:_MOST_WATCHED] if sum(other == name for other, _ in taken) < _MOST_VALUES]
            goal = terms.all_of(
                condition or terms.true, terms.any_of(*(self._taking(n, partial(is_new, n)) for n in wanted))
            )
            for term in (*self.safe.values(), *(state[name] for state in states.values() for name in wanted)):
                system.writer.name(term)
            with system.supposing(terms.false if goal.obstacle else goal, brief=True) as answer, suppress(Undecided):
                if answer is not Answer.SAT:
                    break
                replay = Replay(system.session, system.writer)
                steps = [step for step, safe in self.safe.items() if is_true(replay, safe)]
                taken |= {(name, replay.value(states[step][name])) for step in steps for name in wanted}
        return taken


def is_true(replay: Replay, term: Term) -> bool:
    """Return whether the term is true in the run.

    Under a quantifier, the solver's word counts: the encoding is exact.
    """
    truth = replay.holds(term)
    return replay.session.value(term.name) != "false" if truth is None else truth


def run_from_start(
    model: Program, command: Command, depth: int, budget: Budget, notes_changes: bool, despite_failures: bool = False
) -> Recording:
    """Record a call of the command's procedure, or else a run of that depth from `init`. It may raise OutOfTime."""
    if command.kind == "verify":
        recording = Recording(
            Solving(model, command, budget, traces_for(model, command)), notes_changes, despite_failures
        )
        recording.system.run.verify(verified_by(model, command))
        recording.take()
        return recording
    system = Unrolling(model, command, budget, initialised=True)
    recording = Recording(system, notes_changes, despite_failures)
    for _ in range(depth + 1):
        system.extend()
        system.require([stated for stated in command.checked if not (notes_changes and stated.temporal)])
        recording.take()
    return recording


def run_from_anywhere(model: Program, command: Command, budget: Budget, notes_changes: bool) -> Recording:
    """Record the step of an induction, or raise OutOfTime."""
    command = command if command.kind == "induction" else replace(command, depth=1)
    system = Unrolling(model, command, budget, initialised=False)
    recording = Recording(system, notes_changes)
    for step in range(command.depth + 1):
        system.extend()
        if step == command.depth:
            system.require([stated for stated in command.checked if not stated.temporal])
        else:
            system.suppose(command.assumed)
        recording.take()
    return recording


def scalars(run: Execution, step: int) -> dict[str, Term]:
    """Return the variables, constants and fields of records that hold one value, as the main module spells them."""

    def leaves(name: str, term: Term) -> Iterator[tuple[str, Term]]:
        if isinstance(term.type, Record):
            for field, inner in zip(term.type.names, term.args, strict=True):
                yield from leaves(f"{name}.{field}", inner)
        elif term.type in (BOOLEAN, INTEGER) or isinstance(term.type, Bits | Enum):
            yield name, term

    named = {".".join(place): run.states[step][0][place] for place in run.variables}
    named |= {".".join(filter(None, (module, *path))): term for (module, path), term in run.constants.items()}
    return {name: leaf for whole, term in named.items() for name, leaf in leaves(whole, term)}
