"""The operational rules. A term's moves are worked out once, as guarded commands over the cells."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from math import prod
from typing import Any, NamedTuple

from obligato.languages.csp.engine.compiler import Compiler
from obligato.languages.csp.engine.terms import Term, Terms, label_of
from obligato.languages.csp.semantics.program import (
    NOWHERE,
    TRUE,
    Channel,
    ModelError,
    Tree,
    constant,
    folded,
    literal,
    may_fail,
    substitute,
)

EVENT, OPERATION, TAU, TICK, SEND, RECEIVE, TEST = range(7)
"""Only an EVENT is shared by `||`. SEND and RECEIVE are halves of a synchronous communication.

A TEST has guards that may have an error, and that no other move is sure to evaluate.
"""
NEVER_TAKEN = (SEND, RECEIVE, TEST)
TERMINATE = "terminate"
WHOLE: frozenset[tuple[int, ...]] = frozenset({()})
"""The actors of a move that a term makes itself, and not through components inside it."""
DEEPEST_CALLS = 400


class Move(NamedTuple):
    kind: int
    label: str
    target: Any
    site: int = NOWHERE
    guards: Tree = ()
    blocks: Tree = ()
    atomic: bool = False
    actors: frozenset[tuple[int, ...]] = WHOLE
    """The components that take part, each as its path through the parallel operators."""
    message: Any = None
    """For SEND the values. For RECEIVE, a function from values to the moves that take them."""
    is_hidden_event: bool = False

    @property
    def observed(self) -> str:
        """Return what an observer sees. Termination differs from an event that is named `terminate`."""
        if self.kind == TAU:
            return "τ"
        return "✓" if self.kind == TICK else self.label


class Split:
    """Moves that depend on the present values of some expressions."""

    def __init__(self, guards: Tree, values: Tree, cases: Callable[[tuple[Any, ...]], list["Item"]]) -> None:
        self.guards, self.values, self.cases = guards, values, cases
        self.known: dict[tuple[Any, ...], list[Item]] = {}

    def __getitem__(self, values: tuple[Any, ...]) -> list["Item"]:
        if values not in self.known:
            self.known[values] = self.cases(values)
        return self.known[values]


Item = Move | Split


def each(items: Iterable[Item], change: Callable[[Move], list[Item]]) -> list[Item]:
    found: list[Item] = []
    for item in items:
        if isinstance(item, Move):
            found += change(item)
        else:
            found.append(Split(item.guards, item.values, lambda v, item=item: each(item[v], change)))  # type: ignore[misc]
    return found


def wrapped(items: Iterable[Item], change: Callable[[Move], Move]) -> list[Item]:
    """Changes each move, and for a RECEIVE, those that come of it."""

    def apply(move: Move) -> list[Item]:
        if move.kind == TEST:
            return [move]
        if move.kind != RECEIVE:
            return [change(move)]
        return [move._replace(message=lambda values: wrapped(move.message(values), change))]

    return each(items, apply)


def _is_false(guards: Tree) -> bool:
    return any(guard[0] == "n" and not guard[1] for guard in guards)


def guarded(guards: Tree, items: Iterable[Item]) -> list[Item]:
    if _is_false(guards):
        return []
    guards = tuple(guard for guard in guards if guard[0] != "n")
    return [
        item._replace(guards=guards + item.guards)
        if isinstance(item, Move)
        else Split(guards + item.guards, item.values, item.__getitem__)
        for item in items
    ]


def _evaluated(guards: Tree) -> list[Item]:
    """Return what evaluates the guards for their errors alone."""
    return guarded(guards, [Move(TEST, "", None)]) if may_fail(guards) else []


def _as_whole(items: list[Item]) -> list[Item]:
    """Make the moves those of the term itself: a fork that has yet to be chosen has no components to be fair to."""
    if all(isinstance(item, Move) and item.kind != RECEIVE and item.actors == WHOLE for item in items):
        return items
    return wrapped(items, lambda move: move._replace(actors=WHOLE))


def given(values: Tree, cases: Callable[[tuple[Any, ...]], list[Item]], guards: Tree = ()) -> list[Item]:
    known = tuple(map(constant, values))
    return [Split(guards, values, cases)] if None in known else guarded(guards, cases(known))


def together(lists: Sequence[Sequence[Item]], sharing: Any, target: Callable[[dict[int, Any]], Any]) -> list[Item]:
    """The moves of components side by side. `target` makes the whole from the components that have moved."""

    def acting(index: int, move: Move) -> frozenset[tuple[int, ...]]:
        return frozenset((index, *actor) for actor in move.actors)

    def joined(first: Move, index: int, other: Move) -> Move:
        blocks, atomic, actors = (
            first.blocks + other.blocks,
            first.atomic or other.atomic,
            first.actors | acting(index, other),
        )
        return first._replace(
            target={**first.target, index: other.target},
            guards=other.guards,
            blocks=blocks,
            atomic=atomic,
            actors=actors,
        )

    def gather(move: Move, partners: Sequence[int]) -> list[Item]:
        if not partners:
            # Termination ends every component, so it is a move of the whole.
            return [move._replace(target=target(move.target), actors=WHOLE if move.kind == TICK else move.actors)]

        def meet(other: Move) -> list[Item]:
            fits = (other.kind, other.label) == (move.kind, move.label)
            return gather(joined(move, partners[0], other), partners[1:]) if fits else []

        return guarded(move.guards, each(lists[partners[0]], meet))

    def hand_over(move: Move, index: int) -> list[Item]:
        def meet(other: Move) -> list[Item]:
            if other.kind != RECEIVE or other.label != move.label:
                return []
            whole = move._replace(kind=OPERATION, label=label_of(move.label, move.message), message=None)
            return guarded(
                other.guards, each(other.message(move.message), lambda end: gather(joined(whole, index, end), ()))
            )

        return guarded(move.guards, each(lists[index], meet))

    def lift(index: int, move: Move) -> list[Item]:
        if move.kind == TEST:
            return [move]
        if move.kind == RECEIVE:
            return wrapped(
                [move], lambda end: end._replace(target=target({index: end.target}), actors=acting(index, end))
            )
        own = move._replace(target={index: move.target}, actors=acting(index, move))
        group: Sequence[int] = (
            range(len(lists)) if move.kind == TICK else sharing.get(move.label, ()) if move.kind == EVENT else ()
        )
        if index in group:
            joint = gather(own, group[1:]) if index == group[0] else []
            # An error in a guard counts whether or not the partners are ready.
            return joint + _evaluated(move.guards) if len(group) > 1 else joint
        others = [other for other in range(len(lists)) if other != index and move.kind == SEND]
        return [*gather(own, ()), *(item for other in others for item in hand_over(own, other))]

    return [item for index, items in enumerate(lists) for item in each(items, partial(lift, index))]


def hidden(items: Iterable[Item], events: frozenset[str]) -> list[Item]:
    def hide(move: Move) -> list[Item]:
        hides = move.kind in (EVENT, OPERATION) and move.label in events
        return [move._replace(kind=TAU, label=f"[{move.label}]", is_hidden_event=True) if hides else move]

    return each(items, hide)


class Rules:
    def __init__(self, terms: Terms, compiler: Compiler) -> None:
        self.terms, self.compiler = terms, compiler
        self.calls: list[Term] = []

    def moves(self, term: Term) -> list[Item]:
        if term.moves is None:
            term.moves = self.worked_out(term)
        found: list[Item] = term.moves
        return found

    def around(self, inner: Term, whole: Callable[[Term], Term]) -> list[Item]:
        """An operator that stays until its operand terminates."""
        return wrapped(
            self.moves(inner), lambda move: move if move.kind == TICK else move._replace(target=whole(move.target))
        )

    def worked_out(self, term: Term) -> list[Item]:
        terms, make = self.terms, self.terms.make
        match term.parts:
            case ("skip",):
                return [Move(TICK, TERMINATE, terms.done)]
            case ("call", name, arguments, site):
                return (
                    self.call(term)
                    if terms.is_settled(term)
                    else given(arguments, lambda v: self.moves(make("call", name, tuple(map(literal, v)), site)))
                )
            case ("prefix", name, parts, block, then, site):
                kind, blocks = TAU if not name else OPERATION if block else EVENT, (block,) if block else ()
                return given(
                    parts, lambda v: [Move(kind, label_of(name or "τ", v), terms.active(then), site, (), blocks)]
                )
            case ("send", name, index, parts, block, then, site):
                return given(
                    (index, *parts), lambda v: self.send(terms.program.channels[name], v[0], v[1:], block, then, site)
                )
            case ("receive", name, index, *_):
                return given((index,), lambda v: self.receive(terms.program.channels[name], v[0], term.parts))
            case ("guard", test, inner):
                return self.behind((test,), inner)
            case ("case", arms, is_step, site):
                found: list[Item] = []
                failed: Tree = ()
                for test, inner in arms:
                    guards = (*failed, test)
                    if not is_step:
                        found += self.behind(guards, inner)
                    elif not _is_false(guards):
                        found += guarded(guards, [Move(TAU, "[if]", terms.active(inner), site)])
                    failed += (folded(("not", test)),)
                return found
            case ("assert", test, site):
                failure = self.failing("this assertion is false", site)
                return guarded((test,), [Move(TAU, "[assert]", terms.skip, site)]) + guarded(
                    (folded(("not", test)),), [failure]
                )
            case ("atomic", inner):

                def still_atomic(after: Term) -> Term:
                    return after if after is terms.skip or after.parts[0] == "atomic" else make("atomic", after)

                return wrapped(self.around(inner, still_atomic), lambda move: move._replace(atomic=True))
            case ("sequence", first, second):

                def continued(move: Move) -> Move:
                    if move.kind == TICK:
                        return move._replace(kind=TAU, label="τ", target=terms.active(second))
                    return move._replace(
                        target=terms.active(second)
                        if move.target is terms.skip
                        else make("sequence", move.target, second)
                    )

                return wrapped(self.moves(first), continued)
            case ("interrupt", first, second):

                def breaking(move: Move) -> Move:
                    return move._replace(target=make("interrupt", first, move.target)) if move.kind == TAU else move

                return self.around(first, lambda after: make("interrupt", after, second)) + wrapped(
                    _as_whole(self.moves(second)), breaking
                )
            case ("hide", inner, events):

                def still_hidden(after: Term) -> Term:
                    return (
                        make("hide", after.parts[1], events | after.parts[2])
                        if after.parts[0] == "hide"
                        else make("hide", after, events)
                    )

                return hidden(self.around(inner, still_hidden), events)
            case ("choice", options, _):
                return [item for option in options for item in _as_whole(self.moves(option))]
            case ("internal", options, site):
                return [Move(TAU, "τ", terms.active(option), site) for option in options]
            case ("external", options, _):
                return [item for index in range(len(options)) for item in self.offered(term, index)]
            case ("parallel", _, _):
                return self.moves(terms.active(term))
            case ("interleave" | "synchronised" as kind, components, extra):

                def whole(moved: dict[int, Term]) -> Term:
                    after = tuple([moved.get(index, component) for index, component in enumerate(components)])
                    return terms.done if after[0] is terms.done else make(kind, after, extra)

                return together(list(map(self.moves, components)), extra if kind == "synchronised" else {}, whole)
            case ("spawn", inner):
                items = each(self.moves(inner), lambda move: _evaluated(move.guards) if move.kind == TICK else [move])
                pair = together([items, items], {}, lambda moved: make("interleave", (*moved.values(), term), NOWHERE))

                def of_first_copy(move: Move) -> list[Item]:
                    is_kept = move.kind in (RECEIVE, TEST) or any(actor[0] == 0 for actor in move.actors)
                    return [move] if is_kept else []

                return each(pair, of_first_copy)
            case ("each", kind, ((name, source), *rest), inner, site):

                def expanded(values: tuple[Any, ...]) -> list[Item]:
                    known = (
                        ("list", tuple(map(literal, values)))
                        if source[0] == "list"
                        else ("span", *map(literal, values))
                    )
                    body = ("each", kind, tuple(rest), inner, site) if rest else inner
                    return self.moves(terms.build(("each", kind, ((name, known),), body, site)))

                return _as_whole(given(source[1] if source[0] == "list" else source[1:], expanded))
            case ("copies", number, inner):
                return _as_whole(given((number,), lambda v: self.moves(terms.build(("copies", literal(v[0]), inner)))))
        assert term.parts[0] in ("stop", "done"), term.parts
        return []

    def failing(self, message: str, site: int) -> Move:
        """Return a step that is a run-time error. It waits for an atomic block, as any other step does."""
        return Move(TAU, "τ", self.terms.stop, site, blocks=(("fail", message, site),))

    def behind(self, guards: Tree, inner: Term) -> list[Item]:
        """Return the moves of a term that waits for the guards."""
        if _is_false(guards):
            return []
        return guarded(guards, _as_whole(self.moves(inner))) or _evaluated(guards)

    def call(self, term: Term) -> list[Item]:
        if message := self.terms.range_error(term):
            return [self.failing(message, term.parts[3])]
        if term in self.calls or len(self.calls) > DEEPEST_CALLS:
            raise ModelError(f"{term.parts[1]} calls itself before any event: put an event first", term.parts[3])
        self.calls.append(term)
        try:
            return self.moves(self.terms.body(term))
        finally:
            self.calls.pop()

    def offered(self, choice: Term, index: int) -> list[Item]:
        kind, options, site = choice.parts

        def kept_open(move: Move) -> Move:
            after = (*options[:index], move.target, *options[index + 1 :])
            return move._replace(target=self.terms.make(kind, after, site)) if move.kind == TAU else move

        return wrapped(_as_whole(self.moves(options[index])), kept_open)

    def buffer(self, channel: Channel, index: int) -> tuple[str, list[Tree]]:
        """The name of one channel of an array, and the cells of its buffer."""
        name, rest = "", index
        for size in reversed(channel.dimensions):
            name, rest = f"[{rest % size}]{name}", rest // size
        return channel.name + name, [
            ("cell", channel.offset + index * channel.stride + k, None) for k in range(channel.stride)
        ]

    def outside(self, channel: Channel, index: int, site: int) -> list[Item]:
        """A move that fails when it is tried, if the index names no channel."""
        if 0 <= index < prod(channel.dimensions):
            return []
        return [self.failing(f"the index {index} is outside this array of channels", site)]

    def send(self, channel: Channel, index: int, values: Tree, block: Tree | None, then: Term, site: int) -> list[Item]:
        if failing := self.outside(channel, index, site):
            return failing
        (name, cells), blocks, then = self.buffer(channel, index), tuple(filter(None, [block])), self.terms.active(then)
        if not channel.capacity:
            return [Move(SEND, name, then, site, (), blocks, message=values)]
        count, messages = cells[0], ("row", cells[1][1], (channel.capacity, channel.fields + 1), None)
        stores = [
            ("set", folded(("at", messages, (count, ("n", k)), site)), ("n", self.compiler.boxed(value)), site)
            for k, value in enumerate((len(values), *values))
        ]
        blocks = (*stores, ("set", count, ("op", "+", count, TRUE, site), site), *blocks)
        label = f"{name}!{label_of('', values)[1:]}"
        return [Move(OPERATION, label, then, site, (("op", "<", count, ("n", channel.capacity), site),), blocks)]

    def receive(self, channel: Channel, index: int, parts: Tree) -> list[Item]:
        *_, patterns, test, block, then, site = parts
        if failing := self.outside(channel, index, site):
            return failing
        name, cells = self.buffer(channel, index)

        def take(values: Tree, before: Tree = ()) -> list[Item]:
            if len(values) != len(patterns):
                return []
            pairs = list(zip(patterns, map(literal, values), strict=True))
            names = {pattern[1]: value for pattern, value in pairs if pattern[0] == "bind"}
            tests = [folded(("op", "==", substitute(p, names), value, site)) for p, value in pairs if p[0] != "bind"]
            if _is_false(guards := (*tests, substitute(test, names))):
                return []
            blocks, after = (
                (*before, *([substitute(block, names)] if block else ())),
                self.terms.build(substitute(then, names)),
            )
            return guarded(
                guards,
                [Move(OPERATION, f"{name}?{label_of('', values)[1:]}", self.terms.active(after), site, (), blocks)],
            )

        if not channel.capacity:
            return [Move(RECEIVE, name, None, site, message=take)]
        count, width = cells[0], channel.fields + 1
        later = [*cells[1 + width :], *[("n", 0)] * width]
        shift = (
            *(("set", *pair, site) for pair in zip(cells[1:], later, strict=True)),
            ("set", count, ("op", "-", count, TRUE, site), site),
        )

        def head(values: Tree) -> list[Item]:
            return take(tuple(map(self.compiler.unboxed, values[1 : 1 + values[0]])), shift)

        return given(tuple(cells[1 : 1 + width]), head, (("op", ">", count, ("n", 0), site),))
