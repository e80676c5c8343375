"""Provides what every pattern of refinement starts from: fresh names and labels, and drafts of unchanged events."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from obligato.core.source import Location
from obligato.languages.eventb.refinement.drafts import Action, EventDraft, Fact, MachineDraft, Step
from obligato.languages.eventb.semantics.typed import Clause, Event, Machine
from obligato.languages.eventb.syntax.components import Convergence
from obligato.languages.eventb.syntax.formula.make import conjunction, fresh_name, predicate, type_expression, type_of
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula, Op


class Pattern(NamedTuple):
    title: str
    place: Location
    step: Callable[[], Step]


def _unchanged(formula: Formula) -> Formula:
    return formula


def plain_label(label: str) -> str:
    """Return the label in the characters that the text format allows. Rodin allows any text as a label."""
    return re.sub(r"[^\w.'-]+", "_", label)


def _free_label(stem: str, clauses: Iterable[Clause]) -> str:
    taken = {plain_label(clause.label) for clause in clauses}
    candidates = (f"{stem}{number}" for number in range(1, len(taken) + 2))
    return next(label for label in candidates if label not in taken)


def added_guard(event: Event, text: str) -> Fact:
    return Fact(label=_free_label("grd", (*event.guards, *event.actions)), predicate=text)


def added_action(event: Event, assignment: str) -> Action:
    return Action(label=_free_label("act", (*event.guards, *event.actions)), assignment=assignment)


def copied_guards(event: Event, rewrite: Callable[[Formula], Formula] = _unchanged) -> tuple[Fact, ...]:
    """Return the event's guards as drafts.

    A theorem would have to be proved again, and restricts nothing. Only the types that it gives are kept.
    """
    guards, untyped = [], set(event.parameters)
    for guard in event.guards:
        first = [use for name, use in guard.formula.free.items() if name in untyped]
        untyped -= guard.formula.free.keys()
        typing = conjunction(predicate(Op.IN, use, type_expression(type_of(use))) for use in first)
        if first or not guard.theorem:
            guards.append(
                Fact(
                    label=plain_label(guard.label), predicate=show(typing if guard.theorem else rewrite(guard.formula))
                )
            )
    return tuple(guards)


def refining_event(event: Event, **parts: Any) -> EventDraft:
    """Return a draft that extends the event, with the given fields changed.

    An anticipated event still owes its proof of convergence, and a convergent one has given it.
    """
    status = "anticipated" if event.convergence is Convergence.ANTICIPATED else "ordinary"
    return EventDraft.model_validate(
        {"name": event.name, "status": status, "refines": (event.name,), "extends": True} | parts
    )


class Basis:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.initialisation = next(event for event in machine.events if event.is_initialisation)
        self.live = [
            event
            for event in machine.events
            if not event.is_initialisation and all(guard.formula.op is not Op.FALSITY for guard in event.guards)
        ]

    @cached_property
    def identifiers(self) -> set[str]:
        chain = self.machine.chain()
        taken = {name for context in self.machine.contexts for name in context.types}
        taken.update(name for level in chain for name in level.variables)
        return taken.union(name for event in self.machine.events for name in (event.name, *event.parameters))

    def fresh(self, wanted: str) -> str:
        return fresh_name(re.sub(r"\W+", "_", wanted), self.identifiers)

    def place_of(self, variable: str) -> Location:
        return next(name.location for name in self.machine.syntax.identifiers if name.text == variable)

    def draft(self, changed: Mapping[Event, Sequence[EventDraft]], **parts: Any) -> MachineDraft:
        """Return a machine in which the `changed` events are replaced, and the others are extended."""
        events = tuple(new for event in self.machine.events for new in changed.get(event) or [refining_event(event)])
        return MachineDraft.model_validate({"variables": tuple(self.machine.variables), "events": events} | parts)
