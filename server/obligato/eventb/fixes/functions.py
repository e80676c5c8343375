"""The atomic functions of Event-B."""

from collections.abc import Sequence
from typing import Literal

from obligato.core.edits import Edit
from obligato.eventb.fixes.layout import Layout, next_label
from obligato.eventb.formula.parser import parse
from obligato.eventb.model.typed import Event, Machine
from obligato.eventb.syntax import Element
from obligato.repair.functions import AtomicFunction


def labelled(elements: Sequence[Element], label: str | None) -> Element | None:
    return next((element for element in elements if element.label and element.label.text == label), None)


class StrengthenGuard(AtomicFunction):
    function: Literal["strengthenGuard"] = "strengthenGuard"
    machine: str
    event: str
    predicate: str
    before: str | None = None
    """The label of a guard that needs the new one."""

    def edit(self, layout: Layout, machine: Machine, machines: Sequence[Machine]) -> Edit:
        """`machines` are searched for events that inherit this one's labels."""
        event = next(event for event in machine.events if event.name == self.event)
        assert event.syntax
        heirs = [other for level in machines for other in level.events if extends(other, event)]
        taken = {clause.label for heir in (event, *heirs) for clause in (*heir.guards, *heir.actions, *heir.witnesses)}
        label, before = next_label(event.syntax.guards, "grd", taken), labelled(event.syntax.guards, self.before)
        return layout.add("guard", label, parse(self.predicate, "predicate"), event.syntax, before)


def extends(event: Event, ancestor: Event) -> bool:
    while event is not ancestor and event.syntax and event.syntax.extended and event.abstract:
        event = event.abstract[0]
    return event is ancestor


class AddInvariant(AtomicFunction):
    function: Literal["addInvariant"] = "addInvariant"
    machine: str
    predicates: tuple[str, ...]
    before: str | None = None
    """The label of an invariant or theorem that needs the new ones."""

    def edits(self, layout: Layout, machine: Machine) -> list[Edit]:
        syntax, edits = machine.syntax, []
        taken = {part.label for part in (*machine.facts, *machine.variants)} | {event.name for event in machine.events}
        for predicate in self.predicates:
            taken.add(label := next_label(syntax.facts, "inv", taken))
            formula, before = parse(predicate, "predicate"), labelled(syntax.facts, self.before)
            edits.append(layout.add("invariant", label, formula, syntax, before))
        return edits
