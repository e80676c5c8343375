"""Collects the events that the text of a process has, whether or not a run reaches them.

Every branch counts, and a part that is not known in advance stands for any value. So an event that is not found here
cannot happen.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, assert_never

from obligato.languages.csp.semantics.folding import Bindings, constant, index_choices, substitute
from obligato.languages.csp.semantics.process_trees import (
    Assert,
    Atomic,
    Binder,
    Call,
    Case,
    Combination,
    Combinator,
    Copies,
    Guarded,
    Hide,
    Indexed,
    Interrupt,
    ListedEvent,
    Prefix,
    Process,
    Receive,
    Send,
    Sequential,
    Skip,
    Stop,
)
from obligato.languages.csp.semantics.program import Program
from obligato.languages.csp.semantics.trees import ModelError
from obligato.languages.csp.semantics.value_trees import Index, Number, Value

_MOST_INSTANCES = 200
"""A definition or an indexed operator is read so many times. After that, its parameters stand for any value."""
_MOST_STEPS = 30_000
"""After so many operators, all parameters and indices stand for any value."""


class Form(Enum):
    PLAIN = auto()
    WITH_BLOCK = auto()
    OUTPUT = auto()
    INPUT = auto()


class Event(NamedTuple):
    name: str
    parts: tuple[int | None, ...]
    """None stands for any value."""
    form: Form = Form.PLAIN
    subscript: int | None = 0
    """This says which channel of an array the event is on."""
    site: int = -1

    @property
    def is_exact(self) -> bool:
        return None not in self.parts and self.subscript is not None

    def may_be(self, other: "Event") -> bool:
        """Return whether the two may have the same name and values."""
        if self.name != other.name or len(self.parts) != len(other.parts):
            return False
        pairs = zip((self.subscript, *self.parts), (other.subscript, *other.parts), strict=True)
        return all(one is None or two is None or one == two for one, two in pairs)


@dataclass(eq=False)
class Instance:
    """An instance is the text of a process, with values for the names that are bound around it."""

    events: dict[str, list[Event]] = field(default_factory=lambda: defaultdict(list))
    """These are its own events, by name."""
    inner: list["Instance"] = field(default_factory=list)
    hidden: Sequence[Event] = ()

    def events_like(self, wanted: Event, even_hidden: bool = False) -> Iterator[Event]:
        """Yield the events, its own or of what it runs, that may be the wanted one."""
        heeds_hiding = wanted.is_exact and not even_hidden
        for instance in self.within(unless_hiding=wanted if heeds_hiding else None):
            yield from filter(wanted.may_be, instance.events.get(wanted.name, ()))

    def all_events(self) -> dict[str, list[Event]]:
        """Return by name its own events and those of all that it runs, hidden or not."""
        by_name: dict[str, list[Event]] = defaultdict(list)
        for event in dict.fromkeys(event for inner in self.within() for own in inner.events.values() for event in own):
            by_name[event.name].append(event)
        return by_name

    def within(self, unless_hiding: Event | None = None) -> Iterator["Instance"]:
        """Yield itself and all that it runs, but for what is inside a hiding of the given event."""
        seen = {self}
        queue = [self]
        for instance in queue:
            if unless_hiding and any(entry.is_exact and entry.may_be(unless_hiding) for entry in instance.hidden):
                continue
            yield instance
            new = [inner for inner in dict.fromkeys(instance.inner) if inner not in seen]
            seen.update(new)
            queue += new


class WrittenEvents:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.hidings: list[tuple[Sequence[Event], Instance]] = []
        """These are the entries of each hiding that was met, and the process that they are hidden in."""
        self.parallels: dict[int, list[Sequence[Instance]]] = defaultdict(list)
        """This maps the site of each `||` to its components in each instance."""
        self.alphabets: dict[Event, None] = {}
        """These are the entries of each `#alphabet`."""
        self._calls: dict[tuple[str, tuple[Value | None, ...]], Instance] = {}
        self._instances = Counter[str]()
        self._steps = 0
        self._pending: list[tuple[Process, Bindings, Instance]] = []

    def of(self, process: Process) -> Instance:
        """Read the process and all that it calls. Raise ModelError if a fold is too long to be written out."""
        whole = self._new_instance(process, {})
        while self._pending:
            self._steps += 1
            self._read(*self._pending.pop())
        return whole

    def _read(self, process: Process, bindings: Bindings, into: Instance) -> None:
        """Add the events of the top operator to the instance, and put its operands on the pending list."""
        operands: Sequence[Process] = ()
        match process:
            case Prefix():
                if process.event:
                    form = Form.WITH_BLOCK if process.block else Form.PLAIN
                    event = Event(process.event, _numbers(process.parts, bindings), form, 0, int(process.site))
                    into.events[event.name].append(event)
                operands = [process.then]
            case Send() | Receive():
                into.events[process.channel].append(_channel_event(process, bindings))
                operands = [process.then]
            case Call():
                arguments = [substitute(argument, bindings) for argument in process.arguments]
                into.inner.append(self._call(process.name, arguments))
            case Hide():
                operand = self._new_instance(process.process, bindings)
                hidden = self._entries(process.events, bindings)
                self.hidings.append((hidden, operand))
                into.inner.append(Instance(inner=[operand], hidden=hidden))
            case Combination():
                if process.combinator is Combinator.PARALLEL:
                    components = [self._new_instance(component, bindings) for component in process.operands]
                    self._side_by_side(components, process.site, into)
                else:
                    operands = process.operands
            case Indexed():
                choices = self._choices(process.indices, bindings)
                if process.combinator is Combinator.PARALLEL:
                    components = [self._new_instance(process.process, choice) for choice in choices]
                    self._side_by_side(components, process.site, into)
                else:
                    self._pending += [(process.process, choice, into) for choice in choices]
            case Case():
                operands = [arm.process for arm in process.arms]
            case Guarded() | Copies() | Atomic():
                operands = [process.process]
            case Sequential() | Interrupt():
                operands = [process.first, process.second]
            case Stop() | Skip() | Assert():
                pass
            case _:
                assert_never(process)
        self._pending += [(operand, bindings, into) for operand in reversed(operands)]

    def _new_instance(self, process: Process, bindings: Bindings) -> Instance:
        """Return an empty instance, which is filled when its turn on the pending list comes."""
        instance = Instance()
        self._pending.append((process, bindings, instance))
        return instance

    def _side_by_side(self, components: Sequence[Instance], site: int, into: Instance) -> None:
        self.parallels[int(site)].append(components)
        into.inner += components

    def _call(self, name: str, arguments: Sequence[Value]) -> Instance:
        known = tuple(None if constant(argument) is None else argument for argument in arguments)
        if (name, known) not in self._calls and (self._instances[name] >= _MOST_INSTANCES or self._steps > _MOST_STEPS):
            known = (None,) * len(known)
        if (name, known) not in self._calls:
            definition = self.program.definitions[name]
            pairs = zip(definition.parameters, known, strict=True)
            bindings = {parameter: value for parameter, value in pairs if value}
            self._instances[name] += 1
            self._calls[name, known] = self._new_instance(definition.body, bindings)
            self.alphabets |= dict.fromkeys(self._entries(definition.alphabet or (), bindings))
        return self._calls[name, known]

    def _choices(self, indices: Sequence[Index], bindings: Bindings) -> Sequence[Bindings]:
        """Return the bindings for each choice of the indices. Leave the indices unbound if that is out of reach."""
        choices = None
        if self._steps <= _MOST_STEPS:
            with suppress(ModelError):
                choices = index_choices([substitute(index, bindings) for index in indices])
        if choices is None or len(choices) > _MOST_INSTANCES:
            return [bindings]
        self._steps += len(choices)
        return [{**bindings, **choice} for choice in choices]

    def _entries(self, entries: Sequence[ListedEvent], bindings: Bindings) -> list[Event]:
        return [
            Event(entry.name, _numbers(entry.parts, choice), site=int(entry.site))
            for entry in entries
            for choice in self._choices(entry.indices, bindings)
        ]


def _channel_event(end: Send | Receive, bindings: Bindings) -> Event:
    subscript = _number(end.index, bindings)
    if isinstance(end, Send):
        return Event(end.channel, _numbers(end.parts, bindings), Form.OUTPUT, subscript, int(end.site))
    return Event(end.channel, _numbers(end.patterns, bindings), Form.INPUT, subscript, int(end.site))


def _numbers(parts: Sequence[Value | Binder], bindings: Bindings) -> tuple[int | None, ...]:
    return tuple(_number(part, bindings) for part in parts)


def _number(part: Value | Binder, bindings: Bindings) -> int | None:
    """Return the part's value, or None if it is not a number that is known in advance."""
    if isinstance(part, Binder):
        return None
    value = substitute(part, bindings)
    return value.value if isinstance(value, Number) else None
