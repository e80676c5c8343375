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
from obligato.languages.csp.syntax.accessors import fields_of
from obligato.syntax.trees import Node

_COMBINATORS_BY_RULE = {combinator.value: combinator for combinator in Combinator}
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
        site = values.scope.site(node[0] if node.children and node[0] else node)
        match node.kind:
            case "stop":
                return STOP
            case "skip":
                return SKIP
            case "bracketed":
                return self.process(node[0])
            case "reference":
                return self.reference(node)
            case rule if rule in _COMBINATORS_BY_RULE:
                return Combination(_COMBINATORS_BY_RULE[rule], tuple(map(self.process, _operands(node))), site)
            case "sequence":
                return Sequential(self.process(node[0]), self.process(node[1]))
            case "interrupt":
                return Interrupt(self.process(node[0]), self.process(node[1]))
            case "hide":
                return Hide(self.process(node[0]), self.events(node[1]))
            case "guard":
                return self._guarded(node[0], node[1])
            case "prefix":
                name, parts = self._event(node[0])
                values.scope.events[self.owner].append((name, node[0].location))
                return Prefix(name, parts, self._block(node[1]), self.process(node[-1]), site)
            case "silent":
                return Prefix(None, (), self._block(node[0]), self.process(node[-1]), site)
            case "send":
                return self._send(node)
            case "receive":
                return self._receive(node)
            case "case":
                arms = [self._guarded(arm[0], arm[1]) for arm in node.of_kind("arm")]
                return Case((*arms, self._default_arm(node[-1])), True, site)
            case "conditional":
                otherwise = self._default_arm(node[3])
                return Case((self._guarded(node[1], node[2]), otherwise), node[0].text == "if", site)
            case "ifb":
                return Case((self._guarded(node[0], node[1]),), True, site)
            case "atomic":
                return Atomic(self.process(node[0]))
            case "assert":
                return Assert(values.test(node[0]), site)
            case "copies":
                count = None if node[0].kind == "unbounded" else values.scalar(node[0])
                return Copies(count, self.process(node[1]))
        inner, indices = values.indices(node[-2])
        if node.kind == "each":
            combinator = _COMBINATORS_BY_SIGN[node[0].text]
        else:
            combinator = _COMBINATORS_BY_RULE[node.kind.removesuffix("_each")]
        return Indexed(combinator, indices, replace(self, values=inner).process(node[-1]), site)

    def _guarded(self, test: Node, process: Node) -> Guarded:
        return Guarded(self.values.test(test), self.process(process))

    def _default_arm(self, process: Node | None) -> Guarded:
        return Guarded(TRUE, self.process(process) if process else SKIP)

    def _block(self, node: Node | None) -> Block | None:
        return self.values.block(node) if node else None

    def reference(self, node: Node) -> Process:
        """Lower the call of a process. Return Stop after an error."""
        scope = self.values.scope
        arguments = tuple(self.values.value(argument) for given in node.children[1:] for argument in given.children)
        symbol = scope.find(node[0], SymbolKind.PROCESS)
        if not symbol:
            return STOP
        parameters = symbol.declaration[1]
        wanted = len(parameters.children) if parameters else 0
        if len(arguments) != wanted:
            scope.error(Code.ARITY, node, f"{node[0].text} takes {counted(wanted, 'argument')}, not {len(arguments)}")
            return STOP
        return Call(node[0].text, arguments, scope.site(node))

    def _event(self, node: Node) -> tuple[str, tuple[Value, ...]]:
        """Return the name and the parts of an event."""
        if symbol := self.values.scope.symbols.get(node[0].text):
            message = f"this event has the name of a {symbol.kind}, which PAT refuses"
            self.values.scope.warn(Code.EVENT_NAME, node[0], message)
        return node[0].text, tuple(map(self.values.scalar, node.children[1:]))

    def events(self, node: Node) -> tuple[ListedEvent, ...]:
        """Lower the list of events of an alphabet or a hiding."""
        entries = []
        for item in node.children:
            values, indices = self.values.indices(item[0]) if item.kind == "each_event" else (self.values, ())
            event = item[1] if indices else item
            parts = tuple(map(values.scalar, event.children[1:]))
            entries.append(ListedEvent(indices, event[0].text, parts, values.scope.site(event)))
        return tuple(entries)

    def _channel(self, communication: Node) -> tuple[str, Value] | None:
        """Record the event of a send or a receive. Return the channel's name and index, or None after an error."""
        name = communication[0]
        subscripts = [subscript for group in communication.of_kind("subscripts") for subscript in group.children]
        resolved = self.values.channel(name, subscripts)
        self.values.scope.events[self.owner].append((name.text, name.location))
        if not resolved:
            return None
        channel, index = resolved
        return channel.name, index

    def _send(self, node: Node) -> Process:
        channel = self._channel(node)
        site = self.values.scope.site(node[0])
        parts = tuple(map(self.values.value, fields_of(node)))
        block = self._block(node[-3])
        then = self.process(node[-1])
        return Send(*channel, parts, block, then, site) if channel else STOP

    def _receive(self, node: Node) -> Process:
        values, scope = self.values, self.values.scope
        channel = self._channel(node)
        site = scope.site(node[0])
        patterns: list[Value | Binder] = []
        for part in fields_of(node):
            is_plain_name = part.kind == "name" and len(part.children) == 1
            if is_plain_name and part[0].text not in values.bound and part[0].text not in scope.symbols:
                values, unique = values.binding(part[0].text)
                scope.binders[part[0].text].add(node)
                patterns.append(Binder(unique))
                continue
            pattern = values.value(part)
            patterns.append(pattern)
            if any(isinstance(inner, Variable) for inner in walk(pattern)):
                values.fail(part, _VARIABLE_IN_INPUT)
        conditions = node.of_kind("condition")
        test = values.test(conditions[0][0]) if conditions else TRUE
        inside = replace(self, values=values)
        block = inside._block(node[-3])
        then = inside.process(node[-1])
        return Receive(*channel, tuple(patterns), test, block, then, site) if channel else STOP


def _operands(chain: Node) -> list[Node]:
    """Return the operands of a chain of one binary operator, which nests to the left."""
    backwards = []
    node = chain
    while node.kind == chain.kind:
        backwards.append(node[-1])
        node = node[0]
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
