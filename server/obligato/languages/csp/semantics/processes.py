"""Checks the processes in a model's text, and lowers them to trees."""

from dataclasses import dataclass, replace

from obligato.core.codes import Code
from obligato.core.messages import counted
from obligato.languages.csp.semantics.process_trees import (
    SKIP,
    STOP,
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
)
from obligato.languages.csp.semantics.scope import SymbolKind
from obligato.languages.csp.semantics.trees import walk
from obligato.languages.csp.semantics.value_trees import TRUE, ArrayLiteral, Block, Number, Value, Variable
from obligato.languages.csp.semantics.values import ValueLowering
from obligato.languages.csp.syntax import ast
from obligato.syntax.trees import Node

_COMBINATORS_BY_RULE: dict[type[Node], Combinator] = {
    ast.Choice: Combinator.CHOICE,
    ast.External: Combinator.EXTERNAL_CHOICE,
    ast.ExternalEach: Combinator.EXTERNAL_CHOICE,
    ast.Internal: Combinator.INTERNAL_CHOICE,
    ast.Interleave: Combinator.INTERLEAVE,
    ast.InterleaveEach: Combinator.INTERLEAVE,
    ast.Parallel: Combinator.PARALLEL,
}
_COMBINATORS_BY_SIGN = {"||": Combinator.PARALLEL, "[]": Combinator.CHOICE, "<>": Combinator.INTERNAL_CHOICE}
_VARIABLE_IN_INPUT = (
    "an input cannot name a variable: to store the value, write c?v{x = v}, and to wait for one, write c?[v == x]v"
)


@dataclass(frozen=True)
class ProcessLowering:
    values: ValueLowering
    owner: str = ""
    """This is the name of the definition whose text is lowered."""

    def process(self, node: Node) -> Process:
        """Lower a process.

        A watched one gets a guard that is always true: a list of its number and of the names bound around it.
        """
        number = self.values.scope.watched.get(node)
        if number is None:
            return self._unwatched(node)
        bound = self.values.scope.bound_at[number] = dict(self.values.bound)
        return Guarded(ArrayLiteral((Number(number), *bound.values())), self._unwatched(node))

    def _unwatched(self, node: Node) -> Process:
        values = self.values
        site = values.scope.site(node.leading_part)
        match node:
            case ast.Prefix():
                name, parts = self._event(node.event)
                values.scope.events[self.owner].append((name, node.event.location))
                return Prefix(name, parts, self._block(node.block), self.process(node.then), site)
            case ast.Reference():
                return self.reference(node)
            case ast.Stop():
                return STOP
            case ast.Skip():
                return SKIP
            case ast.Bracketed():
                return self.process(node.inner)
            case ast.Combination():
                return Combination(_COMBINATORS_BY_RULE[type(node)], tuple(map(self.process, _operands(node))), site)
            case ast.Sequence():
                return Sequential(self.process(node.first), self.process(node.second))
            case ast.Interrupt():
                return Interrupt(self.process(node.first), self.process(node.second))
            case ast.Hide():
                return Hide(self.process(node.process), self.events(node.events))
            case ast.Guard():
                return self._guarded(node)
            case ast.Silent():
                return Prefix(None, (), self._block(node.block), self.process(node.then), site)
            case ast.Send():
                return self._send(node)
            case ast.Receive():
                return self._receive(node)
            case ast.Case():
                arms = [self._guarded(arm) for arm in node.arms]
                return Case((*arms, self._default_arm(node.default)), True, site)
            case ast.Conditional():
                otherwise = self._default_arm(node.otherwise)
                return Case((self._guarded(node), otherwise), node.keyword.text == "if", site)
            case ast.Ifb():
                return Case((self._guarded(node),), True, site)
            case ast.Atomic():
                return Atomic(self.process(node.process))
            case ast.Assert():
                return Assert(values.test(node.test), site)
            case ast.Copies():
                count = None if isinstance(node.count, ast.Unbounded) else values.scalar(node.count)
                return Copies(count, self.process(node.process))
            case ast.IndexedCombination():
                inner, indices = values.indices(node.indices)
                if isinstance(node, ast.Each):
                    combinator = _COMBINATORS_BY_SIGN[node.sign.text]
                else:
                    combinator = _COMBINATORS_BY_RULE[type(node)]
                return Indexed(combinator, indices, replace(self, values=inner).process(node.process), site)
        raise ValueError(f"a {node.kind} is no process")

    def _guarded(self, node: ast.TestedProcess) -> Guarded:
        return Guarded(self.values.test(node.test), self.process(node.then))

    def _default_arm(self, process: Node | None) -> Guarded:
        return Guarded(TRUE, self.process(process) if process else SKIP)

    def _block(self, node: ast.Block | None) -> Block | None:
        return self.values.block(node) if node else None

    def reference(self, node: ast.Reference) -> Process:
        """Lower the call of a process. Return Stop after an error."""
        scope = self.values.scope
        arguments = tuple(self.values.value(argument) for argument in node.arguments)
        symbol = scope.find(node.name, SymbolKind.PROCESS)
        if not symbol:
            return STOP
        wanted = len(symbol.declaration.parameters) if isinstance(symbol.declaration, ast.Definition) else 0
        if len(arguments) != wanted:
            scope.error(Code.ARITY, node, f"{node.name.text} takes {counted(wanted, 'argument')}, not {len(arguments)}")
            return STOP
        return Call(node.name.text, arguments, scope.site(node))

    def _event(self, node: ast.Event) -> tuple[str, tuple[Value, ...]]:
        """Return the name and the parts of an event."""
        if symbol := self.values.scope.symbols.get(node.name.text):
            message = f"this event has the name of a {symbol.kind}, which PAT refuses"
            self.values.scope.warn(Code.EVENT_NAME, node.name, message)
        return node.name.text, tuple(map(self.values.scalar, node.parts))

    def events(self, node: ast.Events) -> tuple[ListedEvent, ...]:
        """Lower the list of events of an alphabet or a hiding."""
        entries = []
        for item in node.items:
            values, indices = (
                self.values.indices(item.indices) if isinstance(item, ast.EachEvent) else (self.values, ())
            )
            event = item.event if isinstance(item, ast.EachEvent) else item
            parts = tuple(map(values.scalar, event.parts))
            entries.append(ListedEvent(indices, event.name.text, parts, values.scope.site(event)))
        return tuple(entries)

    def _channel(self, communication: ast.Communication) -> tuple[str, Value] | None:
        """Record the event of a send or a receive. Return the channel's name and index, or None after an error."""
        name = communication.channel
        resolved = self.values.channel(name, communication.subscripts)
        self.values.scope.events[self.owner].append((name.text, name.location))
        if not resolved:
            return None
        channel, index = resolved
        return channel.name, index

    def _send(self, node: ast.Send) -> Process:
        channel = self._channel(node)
        site = self.values.scope.site(node.channel)
        parts = tuple(map(self.values.value, node.fields))
        block = self._block(node.block)
        then = self.process(node.then)
        return Send(*channel, parts, block, then, site) if channel else STOP

    def _receive(self, node: ast.Receive) -> Process:
        values, scope = self.values, self.values.scope
        channel = self._channel(node)
        site = scope.site(node.channel)
        patterns: list[Value | Binder] = []
        for part in node.fields:
            name = ast.plain_name_in(part)
            if name and name.text not in values.bound and name.text not in scope.symbols:
                values, unique = values.binding(name.text)
                scope.binders[name.text].add(node)
                patterns.append(Binder(unique))
                continue
            pattern = values.value(part)
            patterns.append(pattern)
            if any(isinstance(inner, Variable) for inner in walk(pattern)):
                values.fail(part, _VARIABLE_IN_INPUT)
        test = values.test(node.test) if node.test else TRUE
        inside = replace(self, values=values)
        block = inside._block(node.block)
        then = inside.process(node.then)
        return Receive(*channel, tuple(patterns), test, block, then, site) if channel else STOP


def _operands(chain: ast.Combination) -> list[Node]:
    """Return the operands of a chain of one binary operator, which nests to the left."""
    backwards = []
    node: Node = chain
    while isinstance(node, type(chain)):
        backwards.append(node.right)
        node = node.left
    return [node, *reversed(backwards)]


def first_calls(process: Process) -> list[Call]:
    """Return the calls that are made before any event, whatever the parameters and variables are."""
    match process:
        case Call():
            return [process]
        case Combination() if process.combinator is not Combinator.INTERNAL_CHOICE:
            return [call for operand in process.operands for call in first_calls(operand)]
        case Hide() | Atomic():
            return first_calls(process.process)
        case Sequential():
            return first_calls(process.first)
        case Interrupt():
            return first_calls(process.first) + first_calls(process.second)
    return []
