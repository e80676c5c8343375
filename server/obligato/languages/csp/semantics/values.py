"""Checks the expressions and statements in a model's text, and lowers them to trees.

An expression that has an error is reported to the scope, and becomes `UNKNOWN`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import TypeGuard

from obligato.core.codes import Code
from obligato.core.messages import counted, listing
from obligato.languages.csp.semantics import library
from obligato.languages.csp.semantics.folding import LONGEST_RANGE, constant, element_of, flat_index, folded
from obligato.languages.csp.semantics.program import Channel
from obligato.languages.csp.semantics.scope import Scope, SymbolKind
from obligato.languages.csp.semantics.trees import ModelError, Site, walk
from obligato.languages.csp.semantics.value_trees import (
    ARITHMETIC,
    CONNECTIVES,
    EMPTY_BLOCK,
    EQUALITIES,
    FALSE,
    LARGEST,
    PEEK,
    UNKNOWN,
    ArrayLiteral,
    ArrayVariable,
    Assignment,
    Block,
    Cell,
    Element,
    Fold,
    Foreign,
    If,
    Index,
    Interval,
    LibraryCall,
    Not,
    Number,
    Operation,
    Operator,
    Parameter,
    Statement,
    Target,
    Value,
    Variable,
    While,
    is_array,
)
from obligato.languages.csp.syntax import ast
from obligato.syntax.trees import Node

MOST_EXPANSIONS = 20_000
DEEPEST_MACRO = 100
_CHANNEL_QUERIES = ("cempty", "cfull", "ccount", "csize", PEEK)


def _length(value: Value) -> int:
    """Return how many items an array has, and 0 for a number."""
    match value:
        case ArrayVariable():
            return value.size
        case ArrayLiteral():
            return len(value.items)
        case LibraryCall() if value.name == PEEK:
            # The first two arguments are the count of messages and the length of the first.
            return len(value.arguments) - 2
    return 0


def _has_known_shape(value: Value) -> bool:
    """Return whether the text shows if the value is an array. A parameter may be one, or an item of a collection."""
    return is_array(value) or not isinstance(value, Parameter | Foreign | LibraryCall)


def _shape(value: Value) -> str:
    return f"an array of {_length(value)}" if is_array(value) else "a number"


def _is_reported(value: Value) -> bool:
    """Return whether an error has been reported for the value or for one of its own operands."""
    match value:
        case Operation():
            return UNKNOWN in (value.left, value.right)
        case Not():
            return value.operand == UNKNOWN
        case Fold():
            return value.body == UNKNOWN
    return value == UNKNOWN


def _is_assignable(target: Value) -> TypeGuard[Target]:
    if isinstance(target, Element):
        return isinstance(target.array, ArrayVariable)
    return isinstance(target, Variable)


def _may_have_effect(value: Value) -> bool:
    return any(isinstance(part, Assignment | LibraryCall | Foreign | Block) or part == UNKNOWN for part in walk(value))


@dataclass(frozen=True)
class ValueLowering:
    """This lowers the expressions and statements at one place in the text."""

    scope: Scope
    bound: Mapping[str, Value] = field(default_factory=dict)
    """This maps the parameters, indices and local variables that are in scope to what they stand for."""
    in_block: bool = False
    macros: tuple[str, ...] = ()
    """These macros are being expanded."""
    taken: frozenset[str] = frozenset()
    """These unique names are bound around this text, or occur in the arguments of the macros that it is in."""

    def fail(self, node: Node, message: str, code: Code = Code.TYPE) -> Value:
        self.scope.error(code, node, message)
        return UNKNOWN

    def binding(self, name: str) -> tuple["ValueLowering", str]:
        """Return the lowering inside a new binder, and the binder's unique name.

        That ends in a prime, so that it differs from every parameter of a process.
        """
        unique = name + "'"
        while unique in self.taken:
            unique += "'"
        return replace(self, bound={**self.bound, name: Parameter(unique)}, taken=self.taken | {unique}), unique

    def indices(self, nodes: Sequence[ast.Index]) -> tuple["ValueLowering", tuple[Index, ...]]:
        """Return the lowering inside a list of indices, and the indices."""
        inner = self
        indices = []
        for index in nodes:
            domain = inner._domain(index.domain)
            inner, unique = inner.binding(index.name.text)
            indices.append(Index(unique, domain))
        return inner, tuple(indices)

    def _domain(self, node: ast.Span | ast.Arguments) -> Interval | ArrayLiteral:
        if isinstance(node, ast.Arguments):
            return ArrayLiteral(tuple(map(self.scalar, node.items)))
        low, high = self.scalar(node.low), self.scalar(node.high)
        if not self.macros and isinstance(low, Number) and isinstance(high, Number) and low.value > high.value:
            self.scope.warn(Code.EMPTY_RANGE, node, f"this range is empty: it is {low.value}..{high.value}")
        return Interval(low, high)

    def number(self, node: Node, least: int = -LARGEST) -> int | None:
        """Return the value of an expression that must be a constant, or None after an error."""
        value = self.scalar(node)
        if isinstance(value, Number) and value.value >= least:
            return value.value
        if not _is_reported(value):
            self.fail(node, f"expected a constant of at least {least}" if least > -LARGEST else "expected a constant")
        return None

    def scalar(self, node: Node) -> Value:
        """Lower an expression that must be neither an array nor an object."""
        value = self.value(node)
        if self._is_object(node):
            return self.fail(node, "this is an object: call one of its methods")
        if is_array(value):
            return self.fail(node, "this is an array: choose one of its cells")
        return value

    def _is_object(self, node: Node) -> bool:
        if not isinstance(node, ast.Name) or node.token.text in self.bound:
            return False
        symbol = self.scope.symbols.get(node.token.text)
        declared_type = symbol.declared_type if symbol else None
        return declared_type is not None and self.scope.is_native(declared_type.text)

    def test(self, node: Node) -> Value:
        """Lower an expression that must be a condition."""
        return self.as_test(self.scalar(node), node)

    def as_test(self, value: Value, node: Node) -> Value:
        if isinstance(value, Operation) and value.operator in ARITHMETIC:
            self.fail(node, "this is a number, but a condition is needed: compare it with something")
        if isinstance(value, Parameter) and value != UNKNOWN:
            # A parameter may turn out to be an array, which is an error in a comparison and no truth.
            return Operation(Operator.UNEQUAL, value, FALSE, self.scope.site(node))
        return value

    def value(self, node: Node) -> Value:
        if isinstance(node, ast.Literal):
            return self._literal(node)
        if isinstance(node, ast.Bracketed):
            return self.value(node.inner)
        site = self.scope.site(node)
        match node:
            case ast.Name():
                return self._name(node)
            case ast.Binary() | ast.Less() | ast.Greater():
                return self._operation(node, site)
            case ast.PrefixOperator() if node.sign.text == "!":
                return folded(Not(self.test(node.operand)))
            case ast.PrefixOperator():
                return folded(Operation(Operator(node.sign.text), FALSE, self.scalar(node.operand), site))
            case ast.Assignment():
                return self._assignment(node, node.target, self.value(node.target), self.value(node.value))
            case ast.Increment():
                target = self.scalar(node.target)
                if any(isinstance(part, Assignment) for part in walk(target)):
                    return self.fail(node, "this index changes a variable: do that in a statement of its own")
                operator = Operator.ADD if node.sign.text == "++" else Operator.SUBTRACT
                return self._assignment(node, node.target, target, Operation(operator, target, Number(1), site))
            case ast.Fold():
                inner, indices = self.indices(node.indices)
                self.scope.folds.add(int(site))
                try:
                    return folded(Fold(Operator(node.sign.text), indices, inner.test(node.body), site))
                except ModelError as error:
                    return self.fail(node, str(error))
            case ast.List():
                return ArrayLiteral(tuple(item for element in node.items for item in self._items(element)))
            case ast.Call():
                return self._call(node)
            case ast.Method() | ast.New():
                return self._object(node)
        raise ValueError(f"a {node.kind} is no expression")

    def _literal(self, node: ast.Literal) -> Value:
        digits = {"true": "1", "false": "0"}.get(node.token.text, node.token.text).lstrip("0")
        number = int(digits[:20]) if digits else 0
        if number > LARGEST:
            return self.fail(node, f"a number is at most {LARGEST}")
        return Number(number)

    def _operation(self, node: ast.Operation, site: Site) -> Value:
        operator = Operator(ast.sign_of(node))
        if operator in EQUALITIES:
            left, right = self._compared(node)
        elif operator in CONNECTIVES:
            left, right = self.test(node.left), self.test(node.right)
        else:
            left, right = self.scalar(node.left), self.scalar(node.right)
        return folded(Operation(operator, left, right, site))

    def _compared(self, node: ast.Operation) -> tuple[Value, Value]:
        """Return the two sides of `==` or `!=`."""
        left, right = self.value(node.left), self.value(node.right)
        if self._is_object(node.left) != self._is_object(node.right):
            self.fail(node, "an object is never equal to a number: call one of its methods")
        elif _shape(left) != _shape(right) and _has_known_shape(left) and _has_known_shape(right):
            self.fail(node, f"{_shape(left)} is never equal to {_shape(right)}")
        return left, right

    def _items(self, node: Node) -> list[Value]:
        """Return the items that one entry of a list stands for: `x`, `low..high` or `x(count)`."""
        if not isinstance(node, ast.Span | ast.Repeated):
            return [self.scalar(node)]
        first = self.number(node.low) if isinstance(node, ast.Span) else 0
        last = self.number(node.high if isinstance(node, ast.Span) else node.count)
        if first is None or last is None:
            return [UNKNOWN]
        if abs(last - first) > LONGEST_RANGE:
            return [self.fail(node, f"this makes over {LONGEST_RANGE:,} items")]
        if isinstance(node, ast.Repeated):
            return [self.scalar(node.value)] * last
        step = 1 if first <= last else -1
        return [Number(number) for number in range(first, last + step, step)]

    def _name(self, node: ast.Name) -> Value:
        """Lower a name and its subscripts."""
        name, subscripts = node.token, node.subscripts
        whole = self.bound.get(name.text)
        if not whole and (symbol := self.scope.find(name, SymbolKind.VARIABLE, SymbolKind.CONSTANT, others=self.bound)):
            if isinstance(symbol.declaration, ast.Define) and isinstance(symbol.declaration.body, ast.Block):
                return self._expand(node, name, symbol.declaration, [])
            whole = self.scope.value_of(symbol, node)
            if whole and not self.scope.fits(whole, node):
                return UNKNOWN
        indices = tuple(map(self.scalar, subscripts))
        if not whole:
            return UNKNOWN
        if not indices or whole == UNKNOWN:
            return whole
        if not isinstance(whole, ArrayVariable | ArrayLiteral | Parameter):
            return self.fail(node, f"'{name.text}' is not an array")
        rank = len(whole.dimensions) if isinstance(whole, ArrayVariable) else 1
        if len(indices) not in (1, rank):
            return self.fail(node, f"'{name.text}' has {counted(rank, 'dimension')}, not {len(indices)}")
        if len(indices) < rank:
            message = f"'{name.text}' has {rank} dimensions, so one index counts cells, and not rows"
            self.scope.warn(Code.RANGE, node, message)
        elif isinstance(whole, ArrayVariable):
            self._warn_of_other_rows(whole.dimensions, indices, subscripts)
        return element_of(whole, indices, self.scope.site(node))

    def _warn_of_other_rows(self, dimensions: Sequence[int], indices: Sequence[Value], texts: Sequence[Node]) -> None:
        """Warn of a constant index that is outside its own dimension.

        The rows of an array follow each other, and a search checks only that an index is in one of them.
        """
        for size, index, text in zip(dimensions[1:], indices[1:], texts[1:], strict=True):
            if isinstance(index, Number) and not 0 <= index.value < size:
                message = f"the index {index.value} is outside 0..{size - 1}, so it is in another row"
                self.scope.warn(Code.RANGE, text, message)

    def _assignment(self, node: Node, written: Node, target: Value, value: Value) -> Value:
        """Check an assignment. `written` is the text of its target."""
        if not self.in_block:
            return self.fail(node, "an assignment belongs in the block of an event: to compare, write '=='")
        if UNKNOWN in (target, value):
            return UNKNOWN
        if not _is_assignable(target):
            return self.fail(written, "only a variable can be assigned, not a constant or a parameter")
        if _shape(target) != _shape(value) and _has_known_shape(value):
            return self.fail(node, f"{_shape(target)} cannot be given {_shape(value)}")
        return Assignment(target, value, self.scope.site(node))

    def _expand(self, node: Node, name: Node, declaration: ast.Abbreviation, arguments: list[Value]) -> Value:
        """Lower the body of a macro or of a named block, at one of its uses."""
        parameters = (
            [parameter.text for parameter in declaration.parameters] if isinstance(declaration, ast.Macro) else []
        )
        if name.text in self.macros:
            return self.fail(name, f"'{name.text}' is defined in terms of itself", Code.RECURSION)
        if len(parameters) != len(arguments):
            return self.fail(node, f"{name.text} takes {counted(len(parameters), 'argument')}, not {len(arguments)}")
        self.scope.expansions = self.scope.expansions + 1 if self.macros else 0
        if self.scope.expansions > MOST_EXPANSIONS:
            if self.scope.expansions == MOST_EXPANSIONS + 1:
                message = f"this macro is part of one that expands more than {MOST_EXPANSIONS:,} others"
                self.fail(node, message, Code.LIMIT)
            return UNKNOWN
        if len(self.macros) >= DEEPEST_MACRO:
            return self.fail(node, f"this macro nests more than {DEEPEST_MACRO} deep", Code.LIMIT)
        if not all(self.scope.fits(argument, node) for argument in arguments):
            return UNKNOWN
        # The macro's own indices must capture no name in its arguments.
        mentioned = {part.name for part in walk(*arguments) if isinstance(part, Parameter)}
        bound = dict(zip(parameters, arguments, strict=True))
        inner = replace(self, bound=bound, macros=(*self.macros, name.text), taken=self.taken | mentioned)
        body = declaration.body
        if not isinstance(body, ast.Block):
            return inner.value(body)
        if not self.in_block:
            return self.fail(node, "a block is not a value")
        return inner.block(body)

    def _call(self, node: ast.Call) -> Value:
        name = node.name
        if name.text in _CHANNEL_QUERIES and name.text not in self.scope.symbols:
            return self._channel_query(node)
        arguments = list(map(self.value, node.arguments))
        if self.scope.is_standard_function(name.text):
            arity = library.FUNCTIONS[name.text].arity
            if len(arguments) != arity:
                return self.fail(node, f"{name.text} takes {counted(arity, 'argument')}")
            return LibraryCall(name.text, tuple(arguments), self.scope.site(node))
        if name.text not in self.scope.symbols and self.scope.foreign:
            return Foreign(name.text)
        symbol = self.scope.find(name, SymbolKind.MACRO, SymbolKind.CONSTANT)
        if not symbol:
            return UNKNOWN
        if not isinstance(symbol.declaration, ast.Abbreviation):
            return self.fail(name, f"'{name.text}' is a member of an enum, but a macro is needed here")
        return self._expand(node, name, symbol.declaration, arguments)

    def channel(self, name: Node, subscripts: list[Node]) -> tuple[Channel, Value] | None:
        """Return the channel, and the index of the one that is meant if it is an array. Return None after an error."""
        symbol = self.scope.find(name, SymbolKind.CHANNEL)
        channel = self.scope.meaning(symbol, name) if symbol else None
        if not isinstance(channel, Channel):
            return None
        if len(subscripts) != len(channel.dimensions):
            self.fail(name, f"'{name.text}' has {counted(len(channel.dimensions), 'dimension')}, not {len(subscripts)}")
            return None
        indices = tuple(map(self.scalar, subscripts))
        self._warn_of_other_rows(channel.dimensions, indices, subscripts)
        return channel, flat_index(channel.dimensions, indices or (Number(0),), self.scope.site(name))

    def _channel_query(self, node: ast.Call) -> Value:
        query = node.name.text
        argument = node.arguments[0] if len(node.arguments) == 1 else None
        if not isinstance(argument, ast.Name):
            return self.fail(node, f"write call({query}, channel)")
        resolved = self.channel(argument.token, argument.subscripts)
        if not resolved:
            return UNKNOWN
        channel, index = resolved
        site = self.scope.site(node)
        buffers = ArrayVariable(channel.offset, (prod(channel.dimensions), channel.stride))
        count = element_of(buffers, (index, Number(0)), site)
        match query:
            case "cempty":
                return Operation(Operator.EQUAL, count, Number(0), site)
            case "cfull":
                return Operation(Operator.EQUAL, count, Number(channel.capacity), site)
            case "ccount":
                return count
            case "csize":
                return Number(channel.capacity)
        if not channel.capacity:
            return self.fail(node, "it has no buffer")
        first_message = [element_of(buffers, (index, Number(1 + k)), site) for k in range(channel.fields + 1)]
        return LibraryCall(PEEK, (count, *first_message), site)

    def _object(self, node: ast.Method | ast.New, is_statement: bool = False) -> Value:
        """Lower a `new`, or the call of a method."""
        arguments = tuple(map(self.value, node.arguments))
        symbol = None
        if isinstance(node, ast.Method) and node.owner.text not in self.bound:
            symbol = self.scope.find(node.owner, SymbolKind.VARIABLE)
        kind = None
        if isinstance(node, ast.New):
            kind = node.type
        elif symbol:
            kind = symbol.declared_type
        if not kind or not self.scope.is_native(kind.text):
            if self.scope.foreign or not (symbol or kind):
                return Foreign((node.type if isinstance(node, ast.New) else node.owner).text)
            return self.fail(node, f"expected a {listing(library.TYPES, 'or')}")
        if isinstance(node, ast.New) or not symbol:
            if len(arguments) > (1 if kind.text == "Array" else 0):
                return self.fail(node, "a new Array takes its length, and the other types take no argument")
            return LibraryCall(f"new {kind.text}", arguments, self.scope.site(node))
        methods = library.TYPES[kind.text]
        method = methods.get(node.name.text)
        if not method or method.arity != len(arguments):
            known_methods = listing(f"{name}({', '.join('…' * known.arity)})" for name, known in methods.items())
            return self.fail(node.name, f"a {kind.text} has the methods {known_methods}")
        if not method.has_result and not is_statement:
            return self.fail(node.name, f"{node.name.text} has no result: call it in a statement of its own")
        owner = self.scope.value_of(symbol, node)
        if not owner:
            return UNKNOWN
        # An owner that is no variable has an error in its declaration, so the call is never run.
        offset = owner.offset if isinstance(owner, Variable) else 0
        return LibraryCall(f"{kind.text}.{node.name.text}", (Number(offset), *arguments), self.scope.site(node))

    def block(self, node: ast.Block) -> Block:
        """Lower a block. A local variable has cells like any other, which are zero outside its block."""
        inner = replace(self, in_block=True)
        statements: list[Statement] = []
        clearing: list[Statement] = []
        for child in node.statements:
            if not isinstance(child, ast.Local):
                statements.append(inner._statement(child))
                continue
            name, start = child.name, child.initial
            value = inner.value(start) if start else FALSE
            sizes = [inner.number(size, 1) or 1 for size in child.dimensions]
            if not sizes and is_array(value):
                sizes = [_length(value)]
            offset = self.scope.allocate(child, [], prod(sizes)) or 0
            local = ArrayVariable(offset, tuple(sizes)) if sizes else Cell(offset)
            if start:
                statements.append(inner._assignment(child, name, local, value))
            zero = ArrayLiteral((FALSE,) * prod(sizes)) if sizes else FALSE
            clearing.append(Assignment(local, zero, self.scope.site(child)))
            inner = replace(inner, bound={**inner.bound, name.text: local})
        return Block((*statements, *clearing))

    def _statement(self, node: Node) -> Statement:
        match node:
            case ast.Block():
                return self.block(node)
            case ast.Nothing():
                return EMPTY_BLOCK
            case ast.Local():
                return self.fail(node, "put braces around this declaration and the statements that use it")
            case ast.Branch():
                otherwise = self._statement(node.otherwise) if node.otherwise else EMPTY_BLOCK
                return If(self.test(node.test), self._statement(node.body), otherwise)
            case ast.Loop():
                return While(self.test(node.test), self._statement(node.body), self.scope.site(node.test))
            case ast.Method():
                return self._object(node, is_statement=True)
        value = self.value(node)
        if not _may_have_effect(value):
            is_equality = isinstance(value, Operation) and value.operator is Operator.EQUAL
            does = "compares" if is_equality else "computes a value"
            self.scope.warn(Code.NO_EFFECT, node, f"this {does}, and changes nothing: to assign, write '='")
        return value if constant(value) is None else EMPTY_BLOCK
