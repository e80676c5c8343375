"""Holds the operational semantics of CSP#: one rule for each kind of term, which gives its moves."""

from collections.abc import Callable
from functools import partial
from math import prod
from typing import assert_never

from obligato.languages.csp.engine.compiler import Compiler
from obligato.languages.csp.engine.moves import (
    EVENT,
    OPERATION,
    RECEIVE,
    SEND,
    TAU,
    TERMINATE,
    TEST,
    TICK,
    Command,
    Constants,
    Guards,
    Move,
    as_whole,
    depending_on,
    evaluated,
    guarded,
    hidden,
    is_false,
    map_moves,
    replace_moves,
    together,
)
from obligato.languages.csp.engine.term_kinds import (
    NOTHING_SHARED,
    AssertTerm,
    AtomicTerm,
    CallTerm,
    CaseTerm,
    ChoiceTerm,
    ConcurrentTerm,
    CopiesTerm,
    DoneTerm,
    ExternalChoiceTerm,
    GuardedTerm,
    HideTerm,
    IndexedTerm,
    InternalChoiceTerm,
    InterruptTerm,
    ParallelTerm,
    PrefixTerm,
    ReceiveTerm,
    SendTerm,
    SequentialTerm,
    SkipTerm,
    SpawnTerm,
    StopTerm,
    Term,
)
from obligato.languages.csp.engine.terms import Terms, is_settled, label_of
from obligato.languages.csp.semantics.folding import (
    flat_index,
    folded,
    literal,
    substitute,
    values_in_domain,
)
from obligato.languages.csp.semantics.process_trees import Binder, Copies, Indexed, Receive
from obligato.languages.csp.semantics.program import Channel
from obligato.languages.csp.semantics.trees import ModelError, Site
from obligato.languages.csp.semantics.value_trees import (
    ArrayLiteral,
    ArrayVariable,
    Assignment,
    Block,
    Cell,
    Element,
    Failure,
    Index,
    Interval,
    Not,
    Number,
    Operation,
    Operator,
    Statement,
    Value,
)

_DEEPEST_CALLS = 400


class Rules:
    def __init__(self, terms: Terms, compiler: Compiler) -> None:
        self._terms = terms
        self._compiler = compiler
        self._open_calls: list[CallTerm] = []
        self.known: dict[Term, list[Command]] = {}

    def moves(self, term: Term) -> list[Command]:
        """Return the term's moves, which are worked out only once. Raise ModelError if it has no meaning."""
        commands = self.known.get(term)
        if commands is None:
            commands = self.known[term] = self._by_rule(term)
        return commands

    def _by_rule(self, term: Term) -> list[Command]:
        terms = self._terms
        match term:
            case ConcurrentTerm():
                return self._concurrent(term)
            case CallTerm():
                return self._call(term)
            case PrefixTerm():
                return self._prefix(term)
            case GuardedTerm():
                return self._behind((term.test,), term.inner)
            case StopTerm() | DoneTerm():
                return []
            case SkipTerm():
                return [Move(TICK, TERMINATE, terms.done)]
            case SendTerm():
                return depending_on((term.index, *term.parts), lambda values: self._send(term, values[0], values[1:]))
            case ReceiveTerm():
                return depending_on((term.receive.index,), lambda values: self._receive(term.receive, values[0]))
            case CaseTerm():
                return self._case(term)
            case AssertTerm():
                success = Move(TAU, "[assert]", terms.skip, term.site)
                failure = self._failing("this assertion is false", term.site)
                return guarded((term.test,), [success]) + guarded((folded(Not(term.test)),), [failure])
            case AtomicTerm():
                return self._atomic(term)
            case SequentialTerm():
                return self._sequential(term)
            case InterruptTerm():
                return self._interrupt(term)
            case HideTerm():
                return self._hide(term)
            case ChoiceTerm():
                return [command for option in term.options for command in as_whole(self.moves(option))]
            case InternalChoiceTerm():
                return [Move(TAU, "τ", terms.active(option), term.site) for option in term.options]
            case ExternalChoiceTerm():
                return [command for index in range(len(term.options)) for command in self._offered(term, index)]
            case ParallelTerm():
                return self.moves(terms.active(term))
            case SpawnTerm():
                return self._spawn(term)
            case IndexedTerm():
                return self._indexed(term.indexed)
            case CopiesTerm():
                return self._copies(term)
            case _:
                assert_never(term)

    def _around(self, inner: Term, whole: Callable[[Term], Term]) -> list[Command]:
        """Return the moves of an operator that stays around its operand until that terminates."""
        return map_moves(
            self.moves(inner), lambda move: move if move.kind == TICK else move._replace(target=whole(move.target))
        )

    def _failing(self, message: str, site: Site) -> Move:
        """Return a step that is a run-time error. It waits for an atomic block, as any other step does."""
        return Move(TAU, "τ", self._terms.stop, site, blocks=(Failure(message, site),))

    def _behind(self, guards: Guards, inner: Term) -> list[Command]:
        """Return the moves of a term that waits for the guards."""
        if is_false(guards):
            return []
        return guarded(guards, as_whole(self.moves(inner))) or evaluated(guards)

    def _call(self, call: CallTerm) -> list[Command]:
        def with_arguments(values: Constants) -> list[Command]:
            return self.moves(self._terms.make(CallTerm, call.name, tuple(map(literal, values)), call.site))

        if not is_settled(call):
            return depending_on(call.arguments, with_arguments)
        if message := self._terms.range_error(call):
            return [self._failing(message, call.site)]
        if len(self._open_calls) > _DEEPEST_CALLS and all(other.name != call.name for other in self._open_calls):
            message = f"more than {_DEEPEST_CALLS} processes in a row call the next before any event"
            raise ModelError(message, call.site)
        if call in self._open_calls or len(self._open_calls) > _DEEPEST_CALLS:
            raise ModelError(f"{call.name} calls itself before any event: put an event first", call.site)
        self._open_calls.append(call)
        try:
            return self.moves(self._terms.body(call))
        finally:
            self._open_calls.pop()

    def _prefix(self, term: PrefixTerm) -> list[Command]:
        if not term.event:
            kind = TAU
        elif term.block:
            kind = OPERATION
        else:
            kind = EVENT

        def step(values: Constants) -> list[Command]:
            label = label_of(term.event or "τ", values)
            return [Move(kind, label, self._terms.active(term.then), term.site, (), _blocks(term.block))]

        return depending_on(term.parts, step)

    def _case(self, term: CaseTerm) -> list[Command]:
        commands: list[Command] = []
        earlier_failed: Guards = ()
        for arm in term.arms:
            guards = (*earlier_failed, arm.test)
            if not term.is_step:
                commands += self._behind(guards, arm.inner)
            elif not is_false(guards):
                commands += guarded(guards, [Move(TAU, "[if]", self._terms.active(arm.inner), term.site)])
            earlier_failed += (folded(Not(arm.test)),)
        return commands

    def _atomic(self, term: AtomicTerm) -> list[Command]:
        def still_atomic(after: Term) -> Term:
            if isinstance(after, (SkipTerm, AtomicTerm)):
                return after
            return self._terms.make(AtomicTerm, after)

        return map_moves(self._around(term.inner, still_atomic), lambda move: move._replace(atomic=True))

    def _sequential(self, term: SequentialTerm) -> list[Command]:
        terms = self._terms

        def continued(move: Move) -> Move:
            if move.kind == TICK:
                return move._replace(kind=TAU, label="τ", target=terms.active(term.second))
            if move.target is terms.skip:
                return move._replace(target=terms.active(term.second))
            return move._replace(target=terms.make(SequentialTerm, move.target, term.second))

        return map_moves(self.moves(term.first), continued)

    def _interrupt(self, term: InterruptTerm) -> list[Command]:
        make = self._terms.make

        def interrupting(move: Move) -> Move:
            return move._replace(target=make(InterruptTerm, term.first, move.target)) if move.kind == TAU else move

        own = self._around(term.first, lambda after: make(InterruptTerm, after, term.second))
        return own + map_moves(as_whole(self.moves(term.second)), interrupting)

    def _hide(self, term: HideTerm) -> list[Command]:
        def still_hidden(after: Term) -> Term:
            if isinstance(after, HideTerm):
                return self._terms.make(HideTerm, after.inner, term.labels | after.labels)
            return self._terms.make(HideTerm, after, term.labels)

        return hidden(self._around(term.inner, still_hidden), term.labels)

    def _offered(self, choice: ExternalChoiceTerm, index: int) -> list[Command]:
        """Return the moves of one option. A hidden step leaves the choice open."""

        def kept_open(move: Move) -> Move:
            if move.kind != TAU:
                return move
            options = (*choice.options[:index], move.target, *choice.options[index + 1 :])
            return move._replace(target=self._terms.make(ExternalChoiceTerm, options, choice.site))

        return map_moves(as_whole(self.moves(choice.options[index])), kept_open)

    def _concurrent(self, term: ConcurrentTerm) -> list[Command]:
        terms, components, sharing = self._terms, term.components, term.sharing

        def whole(moved: dict[int, Term]) -> Term:
            after = tuple([moved.get(index, component) for index, component in enumerate(components)])
            return terms.done if after[0] is terms.done else terms.make(ConcurrentTerm, after, sharing)

        return together(list(map(self.moves, components)), sharing, whole)

    def _spawn(self, term: SpawnTerm) -> list[Command]:
        """Return the moves of one new copy, alone or with a second new copy. The whole never terminates."""

        def unless_terminating(move: Move) -> list[Command]:
            return evaluated(move.guards) if move.kind == TICK else [move]

        def whole(moved: dict[int, Term]) -> Term:
            return self._terms.make(ConcurrentTerm, (*moved.values(), term), NOTHING_SHARED)

        def of_first_copy(move: Move) -> list[Command]:
            is_kept = move.kind in (RECEIVE, TEST) or any(actor[0] == 0 for actor in move.actors)
            return [move] if is_kept else []

        copy = replace_moves(self.moves(term.inner), unless_terminating)
        return replace_moves(together([copy, copy], NOTHING_SHARED, whole), of_first_copy)

    def _indexed(self, indexed: Indexed) -> list[Command]:
        """Return the moves for the present domain of the first index."""
        first, rest = indexed.indices[0], indexed.indices[1:]
        body = Indexed(indexed.combinator, rest, indexed.process, indexed.site) if rest else indexed.process

        def with_domain(values: Constants) -> list[Command]:
            items = tuple(map(literal, values))
            domain = Interval(*items) if isinstance(first.domain, Interval) else ArrayLiteral(items)
            outermost = Indexed(indexed.combinator, (Index(first.name, domain),), body, indexed.site)
            return self.moves(self._terms.build(outermost))

        return as_whole(depending_on(values_in_domain(first.domain), with_domain))

    def _copies(self, term: CopiesTerm) -> list[Command]:
        def with_count(values: Constants) -> list[Command]:
            return self.moves(self._terms.build(Copies(literal(values[0]), term.process)))

        return as_whole(depending_on((term.count,), with_count))

    def _no_such_channel(self, index: int, site: Site) -> list[Command]:
        return [self._failing(f"the index {index} is outside this array of channels", site)]

    def _send(self, term: SendTerm, index: int, values: Constants) -> list[Command]:
        channel, site = self._terms.program.channels[term.channel], term.site
        if not 0 <= index < prod(channel.dimensions):
            return self._no_such_channel(index, site)
        name = _name_of(channel, index)
        then = self._terms.active(term.then)
        if not channel.capacity:
            return [Move(SEND, name, then, site, (), _blocks(term.block), message=values)]
        count = Cell(channel.offset + index * channel.stride)
        messages = ArrayVariable(count.offset + 1, (channel.capacity, channel.fields + 1))
        stores = []
        for place, value in enumerate((len(values), *values)):
            cell = Element(messages, flat_index(messages.dimensions, (count, Number(place)), site), site)
            stores.append(Assignment(cell, Number(self._compiler.boxed(value)), site))
        increment = Assignment(count, Operation(Operator.ADD, count, Number(1), site), site)
        has_room = Operation(Operator.LESS, count, Number(channel.capacity), site)
        blocks: tuple[Statement, ...] = (*stores, increment, *_blocks(term.block))
        return [Move(OPERATION, f"{name}!{_message_text(values)}", then, site, (has_room,), blocks)]

    def _receive(self, receive: Receive, index: int) -> list[Command]:
        channel, site = self._terms.program.channels[receive.channel], receive.site
        if not 0 <= index < prod(channel.dimensions):
            return self._no_such_channel(index, site)
        name = _name_of(channel, index)
        if not channel.capacity:
            return [Move(RECEIVE, name, None, site, message=partial(self._take, receive, name, ()))]
        count = Cell(channel.offset + index * channel.stride)
        cells = [Cell(count.offset + place) for place in range(1, channel.stride)]
        width = channel.fields + 1
        shifted: list[Value] = [*cells[width:], *[Number(0)] * width]
        removal = (
            *(Assignment(cell, value, site) for cell, value in zip(cells, shifted, strict=True)),
            Assignment(count, Operation(Operator.SUBTRACT, count, Number(1), site), site),
        )

        def take_first(message: Constants) -> list[Command]:
            length, *fields = message
            return self._take(receive, name, removal, tuple(map(self._compiler.unboxed, fields[:length])))

        has_message = Operation(Operator.GREATER, count, Number(0), site)
        return depending_on(tuple(cells[:width]), take_first, (has_message,))

    def _take(self, receive: Receive, name: str, before: tuple[Statement, ...], values: Constants) -> list[Command]:
        """Return the move in which the input takes this message, if it may. `before` is run ahead of its block."""
        if len(values) != len(receive.patterns):
            return []
        pairs = list(zip(receive.patterns, map(literal, values), strict=True))
        bindings = {pattern.name: value for pattern, value in pairs if isinstance(pattern, Binder)}
        matches = [
            folded(Operation(Operator.EQUAL, substitute(pattern, bindings), value, receive.site))
            for pattern, value in pairs
            if not isinstance(pattern, Binder)
        ]
        guards = (*matches, substitute(receive.test, bindings))
        if is_false(guards):
            return []
        blocks = (*before, substitute(receive.block, bindings)) if receive.block else before
        after = self._terms.active(self._terms.build(substitute(receive.then, bindings)))
        return guarded(guards, [Move(OPERATION, f"{name}?{_message_text(values)}", after, receive.site, (), blocks)])


def _blocks(block: Block | None) -> tuple[Block, ...]:
    return (block,) if block else ()


def _message_text(values: Constants) -> str:
    return label_of("", values).removeprefix(".")


def _name_of(channel: Channel, index: int) -> str:
    """Return the name of one channel of an array, such as `c[1][0]`."""
    subscripts = ""
    for size in reversed(channel.dimensions):
        index, subscript = divmod(index, size)
        subscripts = f"[{subscript}]{subscripts}"
    return channel.name + subscripts
