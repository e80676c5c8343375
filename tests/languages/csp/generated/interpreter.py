"""Lists every state of a process by the rules in docs/csp.md. It works on the generator's tree, one state at a time."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from tests.languages.csp.generated import tree
from tests.languages.csp.generated.data import Data, RunTimeError, check_index, check_range
from tests.languages.csp.generated.tree import Operator

TAU, TICK = "τ", "terminate"
_ITSELF = frozenset({()})


class TooLarge(Exception):
    """The process has more states than were allowed."""


class UnknownAlphabet(Exception):
    """Two components may share an event whose parts are not known in advance."""


# Terms. They differ in their number of fields or in the types of those, so that no two kinds compare equal.


class Text(NamedTuple):
    """A process that has not moved yet."""

    process: object
    bindings: tuple = ()


class Then(NamedTuple):
    first: tuple
    second: Text


class Hidden(NamedTuple):
    inner: tuple
    labels: frozenset


class Uninterrupted(NamedTuple):
    inner: tuple


class Group(NamedTuple):
    """An external choice, an interrupt, or components side by side."""

    operator: Operator
    members: tuple
    alphabets: tuple = ()


SKIP, STOP, DONE = Text(tree.Skip()), Text(tree.Stop()), Text(tree.Stop())


class Kind(Enum):
    SHAREABLE = auto()
    PRIVATE = auto()
    OUTPUT = auto()
    """Half of a synchronous communication, as INPUT is."""
    INPUT = auto()


class Move(NamedTuple):
    kind: Kind
    label: str
    target: tuple | None
    effects: tuple = ()
    """Each changes a store."""
    is_atomic: bool = False
    components: frozenset = _ITSELF
    """Those that take part, each as its path through the parallel operators."""
    message: tuple = ()
    accept: object = None
    """For an input, this gives the moves that take a message."""


class Edge(NamedTuple):
    label: str
    target: int
    components: frozenset


@dataclass
class Graph:
    """States are numbered in breadth-first order."""

    starts: range = range(0)
    stores: list = field(default_factory=list)
    edges: list = field(default_factory=list)
    terminated: set = field(default_factory=set)
    failing: set = field(default_factory=set)
    """These states meet a run-time error, and have no edges."""
    has_error: bool = False

    @property
    def states(self):
        return range(len(self.stores))

    @property
    def labels(self):
        return {edge.label for edges in self.edges for edge in edges} - {TAU}


def _text(process, environment):
    return SKIP if isinstance(process, tree.Skip) else Text(process, tuple(sorted(environment.items())))


def _dotted(values):
    return ".".join(map(str, values))


def _changed(moves, change):
    """An input has no target until it gets its message, so the change waits for that."""

    def later(move):
        return move._replace(accept=lambda message: _changed(move.accept(message), change))

    return [later(move) if move.kind is Kind.INPUT else change(move) for move in moves]


def _inside(moves, wrap):
    """Return the moves of an operator that stays until its operand terminates."""
    return _changed(moves, lambda move: move if move.label == TICK else move._replace(target=wrap(move.target)))


def _undivided(moves):
    """What has yet to be chosen has no components of its own."""
    return _changed(moves, lambda move: move._replace(components=_ITSELF))


def _fail(store):
    raise RunTimeError("a step that fails")


def _step(target):
    return Move(Kind.PRIVATE, TAU, target)


_FAILING = Move(Kind.PRIVATE, TAU, STOP, (_fail,))


def _with_member(group, index, member):
    return group._replace(members=(*group.members[:index], member, *group.members[index + 1 :]))


class Interpreter:
    def __init__(self, model):
        self.data = Data(model)
        self.definitions = {definition.name: definition for definition in model.definitions}
        self.alphabets = {}

    def graph(self, name, most_states):
        """Raises TooLarge or UnknownAlphabet."""
        try:
            stores = self.data.initial_stores()
        except RunTimeError:
            return Graph(has_error=True)
        graph, numbers, terms = Graph(range(len(stores))), {}, []

        def number_of(term, store):
            key = term, tuple(store.values())
            if key not in numbers:
                numbers[key] = len(terms)
                terms.append(term)
                graph.stores.append(store)
            return numbers[key]

        root = Text(tree.Call(name))
        for store in stores:
            number_of(root, store)
        for state, term in enumerate(terms):
            if len(terms) > most_states:
                raise TooLarge
            try:
                steps = self.steps(term, graph.stores[state])
            except RunTimeError:
                steps, graph.has_error = [], True
                graph.failing.add(state)
            if term is DONE:
                graph.terminated.add(state)
            graph.edges.append([Edge(m.label, number_of(m.target, store), m.components) for m, store in steps])
        return graph

    def steps(self, term, store):
        """Return each move that can be taken, with the store after it."""
        moves = [move for move in self.moves(term, store) if move.kind in (Kind.SHAREABLE, Kind.PRIVATE)]
        found = []
        for move in [move for move in moves if move.is_atomic] or moves:
            after = dict(store) if move.effects else store
            for effect in move.effects:
                effect(after)
            found.append((move, after))
        return found

    def moves(self, term, store):
        match term:
            case Text():
                return self._first_moves(term.process, dict(term.bindings), store)
            case Then():
                return _changed(self.moves(term.first, store), partial(self._continued, term.second))
            case Hidden():
                moves = _inside(self.moves(term.inner, store), lambda after: Hidden(after, term.labels))
                return [m._replace(kind=Kind.PRIVATE, label=TAU) if m.label in term.labels else m for m in moves]
            case Uninterrupted():
                moves = _inside(self.moves(term.inner, store), lambda a: a if a is SKIP else Uninterrupted(a))
                return _changed(moves, lambda move: move._replace(is_atomic=True))
            case Group(operator=Operator.EXTERNAL):
                return [move for index in range(len(term.members)) for move in self._offered(term, index, store)]
            case Group(operator=Operator.INTERRUPT):
                own = _inside(self.moves(term.members[0], store), partial(_with_member, term, 0))
                return own + self._offered(term, 1, store)
        return self._side_by_side(term, store)

    def _continued(self, second, move):
        if move.label == TICK:
            return move._replace(label=TAU, target=second)
        return move._replace(target=second if move.target is SKIP else Then(move.target, second))

    def _offered(self, group, index, store):
        """A hidden step of the member keeps the others, and any other move ends them."""

        def settle(move):
            return move._replace(target=_with_member(group, index, move.target)) if move.label == TAU else move

        return _changed(_undivided(self.moves(group.members[index], store)), settle)

    def _side_by_side(self, group, store):
        offers = [self.moves(member, store) for member in group.members]
        everyone = range(len(offers))

        def joint(moves):
            """The moves are given by the index of each member that takes part, and the first one leads."""
            first, *_ = moves.values()
            members = tuple(moves[i].target if i in moves else group.members[i] for i in everyone)
            paths = frozenset((i, *path) for i, move in moves.items() for path in move.components)
            return first._replace(
                target=DONE if first.label == TICK else group._replace(members=members),
                components=_ITSELF if first.label == TICK else paths,
                effects=tuple(effect for move in moves.values() for effect in move.effects),
                is_atomic=any(move.is_atomic for move in moves.values()),
            )

        found = []
        for index in everyone:
            for move in offers[index]:
                partners = everyone if move.label == TICK else []
                if move.kind is Kind.SHAREABLE:
                    partners = [i for i, alphabet in enumerate(group.alphabets) if move.label in alphabet]
                if index not in partners:
                    found += _changed([move], lambda own, index=index: joint({index: own}))
                elif index == partners[0]:
                    teams = [{index: move}]
                    for i in partners[1:]:
                        fitting = [m for m in offers[i] if (m.kind, m.label) == (move.kind, move.label)]
                        teams = [team | {i: other} for team in teams for other in fitting]
                    found += map(joint, teams)
                if move.kind is Kind.OUTPUT:
                    whole = move._replace(kind=Kind.PRIVATE, label=f"{move.label}.{_dotted(move.message)}")
                    inputs = [(i, m) for i in everyone if i != index for m in offers[i] if m.kind is Kind.INPUT]
                    ends = [(i, end) for i, m in inputs if m.label == move.label for end in m.accept(move.message)]
                    found += [joint({index: whole, i: end}) for i, end in ends]
        return found

    def _first_moves(self, process, environment, store):
        def value(expression):
            return self.data.value(expression, environment, store)

        def text(inner):
            return _text(inner, environment)

        match process:
            case tree.Prefix(event=event):
                kind = Kind.SHAREABLE if event and process.block is None else Kind.PRIVATE
                label = self._label(event, environment, store) if event else TAU
                return [Move(kind, label, text(process.then), self._effects(process.block, environment))]
            case tree.Call():
                definition, arguments = self.definitions[process.name], [value(one) for one in process.arguments]
                pairs = zip(definition.parameters, arguments, strict=True)
                try:
                    inner = {parameter.name: check_range(argument, parameter.range) for parameter, argument in pairs}
                except RunTimeError:
                    return [_FAILING]
                return self._first_moves(definition.body, inner, store)
            case tree.Join():
                return self._joined(process.operator, [text(operand) for operand in process.operands], store)
            case tree.Indexed():
                environments = self.data.environments(process.index, environment, store)
                return self._joined(process.operator, [_text(process.body, inner) for inner in environments], store)
            case tree.Guard():
                return _undivided(self.moves(text(process.body), store)) if value(process.test) else []
            case tree.Conditional():
                chosen = next((arm.body for arm in process.arms if value(arm.test)), process.otherwise)
                if chosen is None and process.keyword == "ifb":
                    return []
                branch = text(chosen) if chosen else SKIP
                return _undivided(self.moves(branch, store)) if process.keyword == "ifa" else [_step(branch)]
            case tree.Output():
                return self._output(process, environment, store)
            case tree.Input():
                return self._input(process, environment, store)
            case tree.Assert():
                return [_step(SKIP) if value(process.test) else _FAILING]
            case tree.Atomic():
                return self.moves(Uninterrupted(text(process.body)), store)
            case tree.Hide():
                labels = frozenset(self._label(event, environment, store) for event in process.events)
                return self.moves(Hidden(text(process.body), labels), store)
            case tree.Skip():
                return [Move(Kind.PRIVATE, TICK, DONE)]
            case tree.Stop():
                return []
        raise TypeError(process)

    def _label(self, event, environment, store):
        return _dotted([event.name, *(self.data.value(part, environment, store) for part in event.parts)])

    def _effects(self, block, environment):
        return (partial(self.data.run, block, environment),) if block else ()

    def _joined(self, operator, operands, store):
        if operator is Operator.INTERNAL:
            return [_step(operand) for operand in operands]
        if len(operands) == 1:
            return self.moves(operands[0], store)
        if operator is Operator.CHOICE:
            return [move for operand in operands for move in _undivided(self.moves(operand, store))]
        if operator is Operator.SEQUENCE:
            return self.moves(Then(*operands), store)
        alphabets = self._alphabets(tuple(operands)) if operator is Operator.PARALLEL else ()
        return self.moves(Group(operator, tuple(operands), alphabets), store)

    def _channel(self, reference, environment, store):
        """Return its declaration, its name in a label, and the key of its buffer in a store."""
        if isinstance(reference, str):
            return self.data.channels[reference], reference, (reference, 0)
        channel = self.data.channels[reference.array]
        index = check_index(self.data.value(reference.index, environment, store), channel.count)
        return channel, f"{channel.name}[{index}]", (channel.name, index)

    def _output(self, process, environment, store):
        channel, name, buffer = self._channel(process.channel, environment, store)
        message = tuple(self.data.value(part, environment, store) for part in process.parts)
        then, effects = _text(process.then, environment), self._effects(process.block, environment)
        if channel.capacity == 0:
            return [Move(Kind.OUTPUT, name, then, effects, message=message)]
        if len(store[buffer]) == channel.capacity:
            return []

        def append(after):
            after[buffer] += (message,)

        return [Move(Kind.PRIVATE, f"{name}!{_dotted(message)}", then, (append, *effects))]

    def _input(self, process, environment, store):
        channel, name, buffer = self._channel(process.channel, environment, store)

        def accept(message):
            if len(message) != len(process.patterns):
                return []
            inner = dict(environment)
            for pattern, number in zip(process.patterns, message, strict=True):
                if self._binds(pattern, inner):
                    inner[pattern] = number
                elif self.data.value(pattern, inner, store) != number:
                    return []
            if process.test is not None and not self.data.value(process.test, inner, store):
                return []
            then, effects = _text(process.then, inner), self._effects(process.block, inner)
            return [Move(Kind.PRIVATE, f"{name}?{_dotted(message)}", then, effects)]

        def remove(after):
            after[buffer] = after[buffer][1:]

        if channel.capacity == 0:
            return [Move(Kind.INPUT, name, None, accept=accept)]
        moves = accept(store[buffer][0]) if store[buffer] else []
        return [move._replace(effects=(remove, *move.effects)) for move in moves]

    def _binds(self, pattern, environment):
        return isinstance(pattern, str) and pattern not in environment and pattern not in self.data.defines

    def _alphabets(self, components):
        if components not in self.alphabets:
            found = [self._written(one.process, dict(one.bindings), frozenset(), set()) for one in components]
            for index, own in enumerate(found):
                others = {event.name for other in found[:index] + found[index + 1 :] for event in other}
                if any(event.label is None and event.name in others for event in own):
                    raise UnknownAlphabet
            self.alphabets[components] = tuple(frozenset(event.label for event in own) for own in found)
        return self.alphabets[components]

    def _written(self, process, environment, hidden, seen):
        """Return the events in the text that can be shared. A name whose value is not known in advance has None."""

        def of(*parts, inner=environment):
            return {event for part in parts if part for event in self._written(part, inner, hidden, seen)}

        def visible(events, inner):
            written = {self._in_advance(event, inner) for event in events}
            return {event for event in written if event.label not in hidden}

        match process:
            case tree.Prefix():
                is_shareable = process.event and process.block is None
                return visible([process.event] if is_shareable else [], environment) | of(process.then)
            case tree.Output():
                return of(process.then)
            case tree.Input():
                received = {pattern: None for pattern in process.patterns if self._binds(pattern, environment)}
                return of(process.then, inner=environment | received)
            case tree.Guard() | tree.Atomic():
                return of(process.body)
            case tree.Conditional():
                return of(*(arm.body for arm in process.arms), process.otherwise)
            case tree.Join():
                return of(*process.operands)
            case tree.Indexed(index=index):
                low, high = self._constant(index.low, environment), self._constant(index.high, environment)
                values = [None] if None in (low, high) else range(low, high + 1)
                return {event for v in values for event in of(process.body, inner=environment | {index.name: v})}
            case tree.Hide():
                labels = {self._in_advance(event, environment).label for event in process.events}
                return self._written(process.body, environment, hidden | labels, seen)
            case tree.Call():
                definition = self.definitions[process.name]
                arguments = tuple(self._constant(argument, environment) for argument in process.arguments)
                inner = {one.name: value for one, value in zip(definition.parameters, arguments, strict=True)}
                if definition.alphabet is not None:
                    return visible(definition.alphabet, inner)
                if (process.name, arguments, hidden) not in seen:
                    seen.add((process.name, arguments, hidden))
                    return of(definition.body, inner=inner)
        return set()

    def _in_advance(self, event, environment):
        parts = [self._constant(part, environment) for part in event.parts]
        return _WrittenEvent(event.name, None if None in parts else _dotted([event.name, *parts]))

    def _constant(self, expression, environment):
        known = {name: value for name, value in environment.items() if value is not None}
        try:
            return self.data.value(expression, known, {})
        except (KeyError, RunTimeError):
            return None


class _WrittenEvent(NamedTuple):
    name: str
    label: str | None
