"""The events that the text of a process has, whether or not a run reaches them.

Every branch counts, and a part that is not known in advance stands for any value. So an event that is not found here
cannot happen.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from obligato.languages.csp.semantics.program import ModelError, Program, Tree, assignments, constant, substitute

_MOST_INSTANCES = 200
"""Of one definition, or of one indexed operator. In further ones, the parameters stand for any value."""
_MOST_STEPS = 30_000
"""After so many operators, all parameters and indices stand for any value."""

_Values = Mapping[str, Tree]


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
    """Which channel of an array it is on."""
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
class Process:
    """Some text, with values for the names that are bound around it."""

    events: dict[str, list[Event]] = field(default_factory=lambda: defaultdict(list))
    """Its own, by name."""
    inner: list["Process"] = field(default_factory=list)
    hidden: Sequence[Event] = ()

    def events_like(self, wanted: Event, even_hidden: bool = False) -> Iterator[Event]:
        """Yield the events, its own or of what it runs, that may be the wanted one."""
        for process in self.within(None if even_hidden or not wanted.is_exact else wanted):
            yield from filter(wanted.may_be, process.events.get(wanted.name, ()))

    def all_events(self) -> dict[str, list[Event]]:
        """Return by name its own events and those of all that it runs, hidden or not."""
        by_name: dict[str, list[Event]] = defaultdict(list)
        for event in dict.fromkeys(event for inner in self.within() for own in inner.events.values() for event in own):
            by_name[event.name].append(event)
        return by_name

    def within(self, unless_hiding: Event | None = None) -> Iterator["Process"]:
        """Yield itself and all that it runs."""
        seen = {self}
        for process in (queue := [self]):
            if unless_hiding and any(entry.is_exact and entry.may_be(unless_hiding) for entry in process.hidden):
                continue
            yield process
            new = [inner for inner in dict.fromkeys(process.inner) if inner not in seen]
            seen.update(new)
            queue += new


class WrittenEvents:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.hidings: list[tuple[Sequence[Event], Process]] = []
        """The entries of each hiding that was met, and the process that they are hidden in."""
        self.parallels: dict[int, list[Sequence[Process]]] = defaultdict(list)
        """By the site of each `||`, its components in each instance."""
        self.alphabets: dict[Event, None] = {}
        """The entries of each `#alphabet`."""
        self._calls: dict[tuple[str, tuple[Tree | None, ...]], Process] = {}
        self._instances, self._steps = Counter[str](), 0
        self._pending: list[tuple[Tree, _Values, Process]] = []

    def of(self, tree: Tree) -> Process:
        whole = Process()
        self._pending.append((tree, {}, whole))
        while self._pending:
            self._steps += 1
            self._read(*self._pending.pop())
        return whole

    def _read(self, tree: Tree, values: _Values, into: Process) -> None:
        parts: Sequence[Tree] = ()
        match tree:
            case ("prefix", name, fields, block, then, site):
                if name:
                    form = Form.WITH_BLOCK if block else Form.PLAIN
                    into.events[name].append(Event(name, _numbers(fields, values), form, 0, int(site)))
                parts = [then]
            case ("send" | "receive" as kind, name, index, fields, *_, then, site):
                form, (channel,) = Form.OUTPUT if kind == "send" else Form.INPUT, _numbers([index], values)
                into.events[name].append(Event(name, _numbers(fields, values), form, channel, int(site)))
                parts = [then]
            case ("call", name, arguments, _):
                into.inner.append(self._call(name, [substitute(argument, values) for argument in arguments]))
            case ("hide", inner, entries):
                operand, hidden = self._part(inner, values), self._entries(entries, values)
                self.hidings.append((hidden, operand))
                into.inner.append(Process(inner=[operand], hidden=hidden))
            case ("parallel", components, site):
                self._side_by_side([self._part(component, values) for component in components], site, into)
            case ("each", "parallel", indices, inner, site):
                self._side_by_side([self._part(inner, choice) for choice in self._choices(indices, values)], site, into)
            case ("each", _, indices, inner, _):
                self._pending += [(inner, choice, into) for choice in self._choices(indices, values)]
            case ("case", arms, _, _):
                parts = [inner for _, inner in arms]
            case ("guard" | "copies", _, inner) | ("atomic", inner):
                parts = [inner]
            case ("sequence" | "interrupt", first, second):
                parts = [first, second]
            case ("choice" | "external" | "internal" | "interleave", options, _):
                parts = options
            case _:
                assert tree[0] in ("stop", "skip", "assert"), tree[0]
        self._pending += [(part, values, into) for part in reversed(parts)]

    def _part(self, tree: Tree, values: _Values) -> Process:
        self._pending.append((tree, values, part := Process()))
        return part

    def _side_by_side(self, components: Sequence[Process], site: int, into: Process) -> None:
        self.parallels[int(site)].append(components)
        into.inner += components

    def _call(self, name: str, arguments: Sequence[Tree]) -> Process:
        known = tuple(None if constant(argument) is None else argument for argument in arguments)
        if (name, known) not in self._calls and (self._instances[name] >= _MOST_INSTANCES or self._steps > _MOST_STEPS):
            known = (None,) * len(known)
        if (name, known) not in self._calls:
            definition = self.program.definitions[name]
            values = {parameter: value for parameter, value in zip(definition.parameters, known, strict=True) if value}
            self._instances[name] += 1
            self._calls[name, known] = self._part(definition.body, values)
            self.alphabets |= dict.fromkeys(self._entries(definition.alphabet or (), values))
        return self._calls[name, known]

    def _choices(self, indices: Tree, values: _Values) -> Sequence[_Values]:
        try:
            choices = assignments(substitute(indices, values)) if self._steps <= _MOST_STEPS else None
        except ModelError:
            choices = None
        if choices is None or len(choices) > _MOST_INSTANCES:
            return [values]
        self._steps += len(choices)
        return [{**values, **choice} for choice in choices]

    def _entries(self, entries: Tree, values: _Values) -> list[Event]:
        return [
            Event(name, _numbers(parts, choice), site=int(site))
            for indices, name, parts, site in entries
            for choice in self._choices(indices, values)
        ]


def _numbers(parts: Sequence[Tree], values: _Values) -> tuple[int | None, ...]:
    known = (constant(substitute(part, values)) for part in parts)
    return tuple(number if isinstance(number, int) else None for number in known)
