"""Keeps the typed events of a machine across edits, so that one which has only moved is not checked again."""

from collections.abc import Hashable

from obligato.languages.eventb.semantics.events import EventChecker
from obligato.languages.eventb.semantics.scope import Scope
from obligato.languages.eventb.semantics.typed import Clause, Event, Machine
from obligato.languages.eventb.syntax.components import EventSyntax


class KeptEvents:
    """Checks the events of one version of a machine, with the help of those of the version before.

    It keeps the events that have no problem, not even a warning. Such an event depends only on its wording, on the
    events that it refines, and on its surroundings: the visible names, and whether there is a variant.
    """

    def __init__(self, earlier: "KeptEvents | None" = None) -> None:
        self._surroundings: Hashable = earlier._surroundings if earlier else None
        self._by_wording: dict[Hashable, Event] = earlier._by_wording if earlier else {}

    def check(
        self, written: list[EventSyntax], abstract: Machine | None, has_variant: bool, scope: Scope
    ) -> list[Event]:
        """Return the typed events, and add their problems to the scope. What was kept never changes the result."""
        abstract_events = abstract.events_by_name if abstract else {}
        names = tuple([(name, symbol.role, symbol.type) for name, symbol in scope.symbols.items()])
        surroundings = (names, tuple(abstract_events), has_variant, scope.file.is_xml)
        reusable = self._by_wording if surroundings == self._surroundings else {}
        self._surroundings, self._by_wording = surroundings, {}
        events = []
        for syntax in written:
            problem_count, event = len(scope.problems), None
            if (old := reusable.get(syntax.wording)) and not scope.file.has_gap(syntax.extent.span):
                event = _moved(old, syntax, tuple([abstract_events[other.name] for other in old.abstract]))
            if not event:
                event = EventChecker(syntax, abstract, has_variant, scope.nested()).check()
            # A problem can be left unreported because of one elsewhere, but it then leaves one of these traces.
            is_whole = event.complete and event.intact and all(event.parameters.values())
            if is_whole and len(scope.problems) == problem_count:
                self._by_wording[syntax.wording] = event
            events.append(event)
        return events


def _moved(old: Event, syntax: EventSyntax, abstract: tuple[Event, ...]) -> Event | None:
    """Return the event at its new place, or None if an event that it refines has changed its meaning."""
    if old.syntax is syntax and old.abstract == abstract:
        return old
    if not old.syntax or any(a.meaning is not b.meaning for a, b in zip(old.abstract, abstract, strict=True)):
        return None
    inherited: dict[Clause, Clause] = {}
    if syntax.extended and abstract:
        before, after = old.abstract[0], abstract[0]
        inherited.update(zip(before.guards + before.actions, after.guards + after.actions, strict=True))
    elements = dict(zip(map(id, old.syntax.elements), syntax.elements, strict=True))

    def moved(clause: Clause) -> Clause:
        # The checker supplies a clause only with a warning, so each is either inherited or written here.
        if clause in inherited:
            return inherited[clause]
        element = elements[id(clause.element)]
        return Clause(clause.label, clause.formula, element.location, element)

    return Event(
        name=old.name,
        location=syntax.name.location,
        syntax=syntax,
        convergence=old.convergence,
        abstract=abstract,
        parameters=old.parameters,
        guards=tuple(map(moved, old.guards)),
        witnesses=tuple(map(moved, old.witnesses)),
        actions=tuple(map(moved, old.actions)),
        complete=old.complete,
        intact=old.intact,
        meaning=old.meaning,
    )
