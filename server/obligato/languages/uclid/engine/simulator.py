"""Lets the user step through a model, from its initial states or from a state of a trace. It decides no check.

The solver finds a run that has the values seen so far, and then a few different steps that can follow it.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from obligato.core.messages import listing, shortened
from obligato.core.simulation import LOST, Option, SimulationState
from obligato.core.tasks import Budget
from obligato.core.verdicts import Counterexample, bindings, changed_values
from obligato.languages.uclid.engine.commands import unpacked
from obligato.languages.uclid.engine.execution import OutOfTime
from obligato.languages.uclid.engine.recording import Recording, scalars
from obligato.languages.uclid.engine.replay import Replay, Undecided
from obligato.languages.uclid.engine.terms import Term
from obligato.languages.uclid.engine.unrolling import Unrolling
from obligato.languages.uclid.semantics.types import BOOLEAN, INTEGER, Bits, Enum, Type
from obligato.smt.solvers import Answer

_MOST_SUCCESSORS = 8
_WIDEST_LABEL = 100
_UNREADABLE = ""
_NUMBER = re.compile(r"(-?[0-9]+|0x[0-9A-F]+)(?:bv[0-9]+)?")


def play(
    packed: bytes, initialised: bool, trace: Counterexample | None, keep: int, choices: Sequence[str], budget: Budget
) -> SimulationState:
    """Replay the first `keep` steps of a trace and then the user's choices, and offer the steps that can follow.

    `packed` is the pickled model and command. Unless `initialised` is set, the run starts as an induction step does,
    in any state that meets the command's assumptions. A choice is a step's values in JSON, from an earlier `Option`.
    """
    model, command = unpacked(packed)
    simulation = _Simulation(Unrolling(model, command, budget, initialised))
    try:
        return simulation.state_after([step.values for step in trace.trace[:keep]] if trace else [], choices)
    except OutOfTime:
        return SimulationState(note="Time ran out while the run was replayed.")


def _value_of(text: object, type_: Type) -> Any:
    """Return the value that the text shows, or None unless it is shown in full."""
    if type_ == BOOLEAN:
        return {"true": True, "false": False}.get(str(text))
    if isinstance(type_, Enum):
        return text if text in type_.members else None
    number = _NUMBER.fullmatch(str(text)) if type_ == INTEGER or isinstance(type_, Bits) else None
    return int(number[1], 16 if "x" in number[1] else 10) if number else None


def _values_in(choice: str) -> Mapping[str, object]:
    """Return the values that a choice holds. If it cannot be read, the only name is `_UNREADABLE`."""
    with suppress(ValueError):
        if isinstance(values := json.loads(choice), dict):
            return values
    return {_UNREADABLE: ""}


class _Simulation:
    """A run in which the values that the user has seen or chosen are pinned."""

    def __init__(self, system: Unrolling) -> None:
        self.system, self.terms, self.recording = system, system.terms, Recording(system)
        self.pinned = self.terms.true

    def _extend(self) -> dict[str, Term]:
        """Take one more step, and return the terms that tell one next state from another."""
        system, run = self.system, self.system.run
        system.extend()
        if not system.initialised and not run.step:
            system.suppose(system.command.assumed)
        self.recording.take()
        inputs = {".".join(place): run.states[run.step][0][place] for place in run.inputs}
        plain = {n: t for n, t in inputs.items() if t.type in (BOOLEAN, INTEGER) or isinstance(t.type, Bits | Enum)}
        return plain | scalars(run, run.step)

    def _having(self, values: Mapping[str, object], named: Mapping[str, Term]) -> Term:
        """Return the term that says that the named terms have these values."""
        known = ((term, _value_of(values.get(name), term.type)) for name, term in named.items())
        return self.terms.all_of(
            *(self.terms.equal(term, self.terms.literal(term.type, v)) for term, v in known if v is not None)
        )

    def state_after(self, kept: Sequence[Mapping[str, str]], choices: Sequence[str]) -> SimulationState:
        named: dict[str, Term] = {}
        for values in (*kept, *map(_values_in, choices)):
            named = self._extend()
            self.pinned = self.terms.all_of(self.pinned, self._having(values, named | self.system.rows()[-1]))
            if _UNREADABLE in values:
                return SimulationState(note=LOST)
        state, before = SimulationState(), dict[str, str]()
        if kept or choices:
            state, before = self._so_far(named)
            if not state.steps:
                return state
        enabled = self._successors(before)
        if not enabled and not state.note:
            state = state._replace(note="No next step was found.")
        return state._replace(enabled=enabled)

    def _so_far(self, named: Mapping[str, Term]) -> tuple[SimulationState, dict[str, str]]:
        """Return a run with the pinned values, and the values of its last state."""
        system, run = self.system, self.system.run
        plain = [stated for stated in system.model.main.properties if not (stated.temporal or stated.claim.copies)]
        claims = {stated.name: run.value(stated.claim.condition, run.view(run.step)) for stated in plain}
        claims = {name: term for name, term in claims.items() if not term.obstacle}
        rows, condition = system.rows(), self.terms.all_of(self.pinned, self.recording.completes)
        if condition.obstacle:
            return SimulationState(note=f"This cannot be run: {condition.obstacle}."), {}
        for term in (*claims.values(), *named.values()):
            system.writer.name(term)
        with system.supposing(condition) as answer:
            if answer is not Answer.SAT:
                return SimulationState(note=LOST), {}
            replay = Replay(system.session, system.writer)
            broken = [name for name, term in claims.items() if replay.holds(term) is False]
            steps = system.trace(replay, self.terms.true, rows).trace
            note = f"This state breaks {listing(broken)}." if broken else ""
            return SimulationState(steps, note=note), _shown(replay, named)

    def _successors(self, before: Mapping[str, str]) -> tuple[Option, ...]:
        """Return a few different steps that can come next."""
        system, named, options = self.system, self._extend(), list[Option]()
        wanted = self.terms.all_of(self.pinned, self.recording.completes)
        for term in named.values():
            system.writer.name(term)
        while len(options) < _MOST_SUCCESSORS and not wanted.obstacle:
            with system.supposing(wanted, brief=True) as answer:
                if answer is not Answer.SAT:
                    break
                values = _shown(Replay(system.session, system.writer), named)
            changes = bindings(changed_values(before, values))
            label = f"{'next' if system.run.step else 'init'}: {shortened(changes, _WIDEST_LABEL) or 'no change'}"
            options.append(Option(label, json.dumps(values)))
            wanted = self.terms.all_of(wanted, self.terms.negation(self._having(values, named)))
        return tuple(sorted(options))


def _shown(replay: Replay, named: Mapping[str, Term]) -> dict[str, str]:
    values = {}
    for name, term in named.items():
        with suppress(Undecided):
            values[name] = replay.show(replay.value(term), term.type, {})
    return values
