"""Warns of events that are named and match nothing, and of those that look shared and are not."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from obligato.core.codes import Code
from obligato.core.messages import counted, listing
from obligato.core.problems import Note, Problem, Severity
from obligato.core.source import Location
from obligato.languages.csp.engine.moves import TERMINATE
from obligato.languages.csp.semantics.process_trees import Combination, Combinator, Hide, Indexed
from obligato.languages.csp.semantics.program import Assertion, Channel, Refines
from obligato.languages.csp.semantics.scope import Scope
from obligato.languages.csp.semantics.trees import ModelError, walk
from obligato.languages.csp.semantics.written_events import Event, Form, Instance, WrittenEvents
from obligato.languages.csp.syntax import ast

_LABEL = re.compile(r"(?P<name>\w+)(?P<indices>(?:\[-?\d+\])*)(?:(?P<sign>[.!?])(?P<parts>-?\d+(?:\.-?\d+)*)?)?")
_ENDS = {Form.OUTPUT, Form.INPUT}
_INSTANCES_COMPARED = 4
"""So many instances of one `||` are compared. The others have the same text, and would make typing wait."""


def event_warnings(assertions: Sequence[tuple[ast.Assertion, Assertion]], scope: Scope) -> list[Problem]:
    """Return the warnings about the processes that some assertion is about. The model must have no errors."""
    if not _names_events(scope):
        return []
    written = WrittenEvents(scope.program)
    try:
        processes = {node: written.of(assertion.process) for node, assertion in assertions}
        specifications = [written.of(claim.specification) for _, claim in assertions if isinstance(claim, Refines)]
    except ModelError:
        # A fold is too long to be written out, which the search reports.
        return []
    warner = _Warner(scope, Instance(Instance(inner=[*processes.values(), *specifications]).all_events()))
    problems = [problem for node, process in processes.items() for problem in warner.about_atoms(node, process)]
    problems += warner.about_hidings(written.hidings)
    problems += warner.about_alphabets(written.alphabets)
    problems += warner.about_partners(written.parallels.values())
    if written.alphabets and not written.parallels:
        first_entry = next(iter(written.alphabets))
        message = "only '||' uses an #alphabet, and no asserted process has one"
        problems.append(_warning(Code.NO_EFFECT, scope.sites[first_entry.site], message))
    return list(dict.fromkeys(problems))


def _names_events(scope: Scope) -> bool:
    """Return whether the model has anything that matches events by name."""
    definitions = scope.program.definitions.values()
    if any(scope.atoms.values()) or any(definition.alphabet for definition in definitions):
        return True
    return any(
        isinstance(part, Hide) or (isinstance(part, Combination | Indexed) and part.combinator is Combinator.PARALLEL)
        for part in walk(*(definition.body for definition in definitions))
    )


class _Warner:
    def __init__(self, scope: Scope, model: Instance) -> None:
        """Prepare the warnings. `model` has all the events of the model as its own."""
        self.scope = scope
        self.channels = scope.program.channels
        self.model = model
        self.names = dict.fromkeys(name for events in scope.events.values() for name, _ in events)

    def about_atoms(self, assertion: ast.Assertion, process: Instance) -> Iterator[Problem]:
        for label, atom in self.scope.atoms.get(assertion, ()):
            if label != TERMINATE and (reason := self._why_no_label(label, process, assertion.process.name.text)):
                yield _warning(Code.UNKNOWN_EVENT, atom.location, f"'{label}' never holds: {reason}")

    def about_hidings(self, hidings: Iterable[tuple[Sequence[Event], Instance]]) -> Iterator[Problem]:
        """Warn of each entry that hides nothing, whatever the values of its indices and parameters are."""
        uses: dict[int, list[tuple[Event, Instance]]] = defaultdict(list)
        for entries, operand in hidings:
            for entry in entries:
                uses[entry.site].append((entry, operand))
        for site, pairs in uses.items():
            if not any(self._can_hide(entry, operand) for entry, operand in pairs):
                reason = self._why_not_hidden(*pairs[0])
                yield _warning(Code.UNKNOWN_EVENT, self.scope.sites[site], f"this hides nothing: {reason}")

    def about_alphabets(self, entries: Iterable[Event]) -> Iterator[Problem]:
        """Warn of each entry that no process can share.

        An alphabet may have an event that its own process never does, to keep the others from doing it.
        """
        by_site: dict[int, list[Event]] = defaultdict(list)
        for entry in entries:
            by_site[entry.site].append(entry)
        for site, copies in by_site.items():
            if any(event.form is Form.PLAIN for entry in copies for event in self.model.events_like(entry)):
                continue
            if forms := {event.form for entry in copies for event in self.model.events_like(entry)}:
                kind = "an event with a block" if Form.WITH_BLOCK in forms else "a channel's event"
                reason = f"{kind} is never shared"
            else:
                reason = self._why_absent(copies[0], self.model, "the model")
            yield _warning(Code.UNKNOWN_EVENT, self.scope.sites[site], f"this entry has no effect: {reason}")

    def about_partners(self, parallels: Iterable[Sequence[Sequence[Instance]]]) -> Iterator[Problem]:
        names = [name for name, events in self.model.events.items() if _may_lose_a_partner(events)]
        if not names:
            return
        reported = set[int]()
        for components in (instance for instances in parallels for instance in instances[:_INSTANCES_COMPARED]):
            events = {component: component.all_events() for component in components}
            for name in names:
                namesakes = [(component, event) for component in events for event in events[component].get(name, ())]
                for component, event in namesakes:
                    if event.site not in reported and (partner := _lost_partner(component, event, namesakes)):
                        reported.add(event.site)
                        yield self._not_synchronised(event, partner)

    def _not_synchronised(self, event: Event, partner: Event) -> Problem:
        if event.form is Form.WITH_BLOCK:
            cause, advice = "a block", "to share it, move the block to an event of its own"
        else:
            cause, advice = counted(len(event.parts), "part"), f"that one has {len(partner.parts)}"
        message = f"'{event.name}' has {cause} here, so it does not synchronise with the '{event.name}' across '||': "
        message += advice
        note = Note(self.scope.sites[partner.site], "the other one")
        return _warning(Code.NOT_SYNCHRONISED, self.scope.sites[event.site], message, note)

    def _why_no_label(self, label: str, process: Instance, title: str) -> str | None:
        """Say why no step of the process can have the label, if none can. `title` is the name of the process."""
        if not (parsed := _LABEL.fullmatch(label)):
            return "the values of an event are joined with '.'"
        name, sign = parsed["name"], parsed["sign"] or "."
        indices = [int(number) for number in re.findall(r"-?\d+", parsed["indices"])]
        wanted = Event(name, tuple(map(int, parsed["parts"].split("."))) if parsed["parts"] else ())
        if sign == "." and not indices and _has_event(process, wanted):
            return None
        channel = self.channels.get(name)
        if not channel:
            if name in self.names and (sign != "." or indices):
                return f"{name} is no channel, so its values follow a '.'"
            return self._why_absent(wanted, process, title)
        if channel.capacity and sign == ".":
            return f"{name} has a buffer, so its events are written like {name}!1 and {name}?1"
        if not channel.capacity and sign != ".":
            return f"{name} is synchronous, so its events are written like {name}.1"
        index = _channel_index(channel, indices)
        if index is None:
            return "no channel has these indices"
        wanted = wanted._replace(subscript=index)
        # Only what is written like `c.1` can be hidden.
        forms = {event.form for event in process.events_like(wanted, even_hidden=sign != "." or bool(indices))}
        needed = {Form.OUTPUT} if sign == "!" else _ENDS
        if forms >= needed:
            return None
        if forms:
            return f"{title} has no {'input' if Form.OUTPUT in forms else 'output'} of that message"
        return self._why_absent(wanted, process, title)

    def _can_hide(self, entry: Event, operand: Instance) -> bool:
        if not any(self.model.events_like(entry)):
            return False
        channel = self.channels.get(entry.name)
        if channel and not channel.capacity and not channel.dimensions:
            return {event.form for event in operand.events_like(entry)} >= _ENDS or _has_event(operand, entry)
        return _has_event(operand, entry)

    def _why_not_hidden(self, entry: Event, operand: Instance) -> str:
        channel = self.channels.get(entry.name)
        if channel and (channel.capacity or channel.dimensions):
            return "the events of a channel with a buffer, or in an array, cannot be hidden"
        if entry.name in self.names and any(operand.events_like(entry)):
            return "a message is hidden only where both its output and its input are"
        return self._why_absent(entry, operand, "this process")

    def _why_absent(self, wanted: Event, process: Instance, title: str) -> str:
        name = wanted.name
        if name not in self.names:
            if symbol := self.scope.symbols.get(name):
                return f"{name} is a {symbol.kind}, and the model has no event of that name"
            similar = self.scope.suggestions.similar(name, chain(self.names, self.scope.symbols), 1, 0.75)
            advice = f": did you mean '{similar[0]}'?" if similar else ""
            return f"the model has no event of that name{advice}"
        if any(process.events_like(wanted, even_hidden=True)):
            return f"it is hidden in {title}"
        lengths = sorted({len(event.parts) for inner in process.within() for event in inner.events.get(name, ())})
        if not lengths:
            owners = [owner for owner, events in self.scope.events.items() if name in dict(events)]
            return f"it is an event of {listing(owners, limit=3)}, which {title} does not run"
        if len(wanted.parts) not in lengths:
            has = listing([*map(str, lengths[:-1]), counted(lengths[-1], "part")], "or")
            return f"{name} has {has} after its name, and an event is matched as a whole"
        return f"{name} never has these values in {title}"


def _warning(code: Code, location: Location, message: str, *notes: Note) -> Problem:
    return Problem(code, location, message, Severity.WARNING, notes)


def _has_event(process: Instance, wanted: Event) -> bool:
    return any(event.form not in _ENDS for event in process.events_like(wanted))


def _may_lose_a_partner(namesakes: Sequence[Event]) -> bool:
    if len({len(event.parts) for event in namesakes if event.form is Form.PLAIN}) > 1:
        return True
    return len({event.site for event in namesakes}) > 1 and any(event.form is Form.WITH_BLOCK for event in namesakes)


def _lost_partner(component: Instance, event: Event, namesakes: Sequence[tuple[Instance, Event]]) -> Event | None:
    """Return an event of another component that this one would be shared with, but for a block or a missing part."""
    if event.form is Form.PLAIN:
        others = [partner for other, partner in namesakes if other is not component and partner.form is Form.PLAIN]
        return others[0] if others and all(len(partner.parts) > len(event.parts) for partner in others) else None
    if event.form is not Form.WITH_BLOCK:
        return None
    for other, partner in namesakes:
        is_candidate = other is not component and partner.site != event.site and partner.form not in _ENDS
        if is_candidate and event.may_be(partner) and _has_event(component, event) and _has_event(other, partner):
            return partner
    return None


def _channel_index(channel: Channel, indices: Sequence[int]) -> int | None:
    if len(indices) != len(channel.dimensions):
        return None
    flat = 0
    for index, size in zip(indices, channel.dimensions, strict=True):
        if not 0 <= index < size:
            return None
        flat = flat * size + index
    return flat
