"""Checks expressions and statements."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import prod

from obligato.core.codes import Code
from obligato.core.messages import counted, listing
from obligato.languages.csp.semantics import library
from obligato.languages.csp.semantics.program import (
    FALSE,
    LARGEST,
    LONGEST_RANGE,
    NOTHING,
    Channel,
    ModelError,
    Tree,
    constant,
    flat_index,
    folded,
    is_array,
    is_truth,
    size_of,
    walk,
)
from obligato.languages.csp.semantics.scope import Scope
from obligato.syntax.trees import Node

BROKEN: Tree = ("name", "?")
QUERIES = ("cempty", "cfull", "ccount", "csize", "cpeek")
MOST_EXPANSIONS, DEEPEST_MACRO = 20_000, 100
SIGNS = {"less": "<", "greater": ">"}


def _is_empty_span(low: Tree, high: Tree) -> bool:
    return low[0] == high[0] == "n" and bool(low[1] > high[1])


def _length(value: Tree) -> int:
    """Return how many items an array has, and 0 for a number."""
    if not is_array(value):
        return 0
    if value[0] == "library":
        # The arguments of cpeek are the count of messages, the length of the first, and its fields.
        return len(value[2]) - 2
    return size_of(value) if value[0] == "row" else len(value[1])


def _has_known_shape(value: Tree) -> bool:
    """A parameter may be an array, and so may an item of a collection."""
    return is_array(value) or value[0] not in ("name", "foreign", "library")


def _shape(value: Tree) -> str:
    return f"an array of {_length(value)}" if is_array(value) else "a number"


@dataclass(frozen=True)
class Values:
    scope: Scope
    bound: Mapping[str, Tree] = field(default_factory=dict)
    in_block: bool = False
    macros: tuple[str, ...] = ()
    """Those that are being expanded."""
    taken: frozenset[str] = frozenset()
    """The unique names that are bound around this text, or occur in the arguments of the macros that it is in."""

    def fail(self, node: Node, message: str, code: Code = Code.TYPE) -> Tree:
        self.scope.error(code, node, message)
        return BROKEN

    def binding(self, name: str) -> tuple["Values", str]:
        """The unique name ends in a prime, so that it cannot be taken for the tag of a tree."""
        unique = name + "'"
        while unique in self.taken:
            unique += "'"
        return replace(self, bound={**self.bound, name: ("name", unique)}, taken=self.taken | {unique}), unique

    def indices(self, node: Node) -> tuple["Values", Tree]:
        inner, found = self, []
        for name, source in (index.children for index in node.children):
            items = tuple(map(inner.scalar, source.children))
            if source.kind == "span" and not self.macros and _is_empty_span(*items):
                self.scope.warn(Code.EMPTY_RANGE, source, f"this range is empty: it is {items[0][1]}..{items[1][1]}")
            inner, unique = inner.binding(name.text)
            found.append((unique, ("span", *items) if source.kind == "span" else ("list", items)))
        return inner, tuple(found)

    def number(self, node: Node, least: int = -LARGEST) -> int | None:
        value = self.scalar(node)
        if value[0] == "n" and value[1] >= least:
            return int(value[1])
        if BROKEN not in (value, *value):
            self.fail(node, "expected a constant" + f" of at least {least}" * (least > -LARGEST))
        return None

    def scalar(self, node: Node) -> Tree:
        value = self.value(node)
        if self._is_object(node):
            return self.fail(node, "this is an object: call one of its methods")
        return self.fail(node, "this is an array: choose one of its cells") if is_array(value) else value

    def _is_object(self, node: Node) -> bool:
        symbol = self.scope.symbols.get(node[0].text) if node.kind == "name" else None
        if not symbol or symbol.kind != "variable" or node[0].text in self.bound:
            return False
        kind = symbol.declaration[0]
        return bool(kind) and self.scope.is_native(kind.text)

    def test(self, node: Node) -> Tree:
        return self.as_test(self.scalar(node), node)

    def as_test(self, value: Tree, node: Node) -> Tree:
        if value[0] == "op" and not is_truth(value) and value[1] not in "&|^":
            self.fail(node, "this is a number, but a condition is needed: compare it with something")
        if value[0] == "name" and value != BROKEN:
            # A parameter may turn out to be an array, which is an error in a comparison and no truth.
            return ("op", "!=", value, FALSE, self.scope.site(node))
        return value

    def value(self, node: Node) -> Tree:
        site = self.scope.site(node) if node.kind not in ("literal", "bracketed") else None
        match node.kind:
            case "literal":
                digits = {"true": "1", "false": "0"}.get(node[0].text, node[0].text).lstrip("0")
                number = int(digits[:20] or 0)
                return ("n", number) if number <= LARGEST else self.fail(node, f"a number is at most {LARGEST}")
            case "bracketed":
                return self.value(node[0])
            case "name":
                return self.name(node)
            case "binary" | "less" | "greater":
                sign = SIGNS.get(node.kind) or node[1].text
                if sign in ("==", "!="):
                    return folded(("op", sign, *self.compared(node), site))
                operand = self.test if sign in ("&&", "||", "xor") else self.scalar
                return folded(("op", sign, operand(node[0]), operand(node[-1]), site))
            case "prefix_operator" if node[0].text == "!":
                return folded(("not", self.test(node[1])))
            case "prefix_operator":
                return folded(("op", node[0].text, FALSE, self.scalar(node[1]), site))
            case "assignment":
                return self.assignment(node, self.value(node[0]), self.value(node[1]))
            case "increment":
                target = self.scalar(node[0])
                if any(part[0] == "set" for part in walk(target)):
                    return self.fail(node, "this index changes a variable: do that in a statement of its own")
                return self.assignment(node, target, ("op", node[1].text[0], target, ("n", 1), site))
            case "fold":
                inner, indices = self.indices(node[1])
                self.scope.folds.add(int(site or 0))
                try:
                    return folded(("fold", node[0].text, indices, inner.test(node[2]), site))
                except ModelError as error:
                    return self.fail(node, str(error))
            case "list":
                return ("list", tuple(item for element in node.children for item in self.items(element)))
            case "call":
                return self.call(node)
        return self.object(node)

    def compared(self, node: Node) -> tuple[Tree, Tree]:
        """Return the two sides of `==` or `!=`."""
        left, right = self.value(node[0]), self.value(node[-1])
        if self._is_object(node[0]) != self._is_object(node[-1]):
            self.fail(node, "an object is never equal to a number: call one of its methods")
        elif _shape(left) != _shape(right) and _has_known_shape(left) and _has_known_shape(right):
            self.fail(node, f"{_shape(left)} is never equal to {_shape(right)}")
        return left, right

    def items(self, node: Node) -> list[Tree]:
        if node.kind not in ("span", "repeated"):
            return [self.scalar(node)]
        first, last = self.number(node[0]) if node.kind == "span" else 0, self.number(node[1])
        if first is None or last is None or abs(last - first) > LONGEST_RANGE:
            return [
                BROKEN if first is None or last is None else self.fail(node, f"this makes over {LONGEST_RANGE:,} items")
            ]
        step = 1 if first <= last else -1
        return (
            [("n", n) for n in range(first, last + step, step)]
            if node.kind == "span"
            else [self.scalar(node[0])] * last
        )

    def name(self, node: Node) -> Tree:
        whole = self.bound.get(node[0].text)
        if not whole and (symbol := self.scope.find(node[0], "variable", "constant", others=self.bound)):
            if symbol.declaration.kind == "define" and symbol.declaration[1].kind == "block":
                return self.expand(node, node[0], [])
            whole = self.scope.meaning(symbol, node)
            if whole and not self.scope.fits(whole, node):
                return BROKEN
        indices = tuple(map(self.scalar, node.children[1:]))
        if not whole or whole == BROKEN or not indices:
            return whole or BROKEN
        if whole[0] not in ("row", "list", "name"):
            return self.fail(node, f"'{node[0].text}' is not an array")
        if len(indices) not in (1, rank := len(whole[2]) if whole[0] == "row" else 1):
            return self.fail(node, f"'{node[0].text}' has {counted(rank, 'dimension')}, not {len(indices)}")
        if len(indices) < rank:
            message = f"'{node[0].text}' has {rank} dimensions, so one index counts cells, and not rows"
            self.scope.warn(Code.RANGE, node, message)
        elif rank > 1:
            self._warn_of_other_rows(whole[2], indices, node.children[1:])
        return folded(("at", whole, indices, self.scope.site(node)))

    def _warn_of_other_rows(self, dimensions: tuple[int, ...], indices: Tree, texts: list[Node]) -> None:
        """The rows of an array follow each other, and a search checks only that an index is in one of them."""
        for size, index, text in zip(dimensions[1:], indices[1:], texts[1:], strict=True):
            if index[0] == "n" and not 0 <= index[1] < size:
                self.scope.warn(
                    Code.RANGE, text, f"the index {index[1]} is outside 0..{size - 1}, so it is in another row"
                )

    def assignment(self, node: Node, target: Tree, value: Tree) -> Tree:
        if not self.in_block:
            return self.fail(node, "an assignment belongs in the block of an event: to compare, write '=='")
        if BROKEN in (target, value):
            return BROKEN
        if target[0] not in ("cell", "row") and not (target[0] == "at" and target[1][0] == "row"):
            return self.fail(node[0], "only a variable can be assigned, not a constant or a parameter")
        if _shape(target) != _shape(value) and _has_known_shape(value):
            return self.fail(node, f"{_shape(target)} cannot be given {_shape(value)}")
        return ("set", target, value, self.scope.site(node))

    def expand(self, node: Node, name: Node, arguments: list[Tree]) -> Tree:
        declaration = self.scope.symbols[name.text].declaration
        parameters = [parameter.text for parameter in declaration[1].children] if declaration.kind == "macro" else []
        if name.text in self.macros:
            return self.fail(name, f"'{name.text}' is defined in terms of itself", Code.RECURSION)
        if len(parameters) != len(arguments):
            return self.fail(node, f"{name.text} takes {counted(len(parameters), 'argument')}, not {len(arguments)}")
        self.scope.expansions = self.scope.expansions + 1 if self.macros else 0
        if self.scope.expansions > MOST_EXPANSIONS:
            message = f"this macro is part of one that expands more than {MOST_EXPANSIONS:,} others"
            return self.fail(node, message, Code.LIMIT) if self.scope.expansions == MOST_EXPANSIONS + 1 else BROKEN
        if len(self.macros) >= DEEPEST_MACRO:
            return self.fail(node, f"this macro nests more than {DEEPEST_MACRO} deep", Code.LIMIT)
        if not all(self.scope.fits(argument, node) for argument in arguments):
            return BROKEN
        # The macro's own indices must capture no name in its arguments.
        mentioned = {part[1] for part in walk(tuple(arguments)) if part[0] == "name"}
        bound = dict(zip(parameters, arguments, strict=True))
        inner = replace(self, bound=bound, macros=(*self.macros, name.text), taken=self.taken | mentioned)
        if declaration[-1].kind != "block":
            return inner.value(declaration[-1])
        return inner.block(declaration[-1]) if self.in_block else self.fail(node, "a block is not a value")

    def call(self, node: Node) -> Tree:
        name, nodes = node[0], node.children[1:]
        if name.text in QUERIES and name.text not in self.scope.symbols:
            return self.query(node)
        arguments = list(map(self.value, nodes))
        if self.scope.is_standard_function(name.text):
            if len(arguments) != (arity := library.FUNCTIONS[name.text][0]):
                return self.fail(node, f"{name.text} takes {counted(arity, 'argument')}")
            return ("library", name.text, tuple(arguments), self.scope.site(node))
        if name.text not in self.scope.symbols and self.scope.foreign:
            return ("foreign", name.text)
        return self.expand(node, name, arguments) if self.scope.find(name, "macro", "constant") else BROKEN

    def channel(self, name: Node, indices: list[Node]) -> tuple[Channel, Tree] | None:
        """With the index of the one that is meant, in an array of channels."""
        symbol = self.scope.find(name, "channel")
        if not symbol or not (channel := self.scope.meaning(symbol, name)):
            return None
        if len(indices) != len(channel.dimensions):
            self.fail(name, f"'{name.text}' has {counted(len(channel.dimensions), 'dimension')}, not {len(indices)}")
            return None
        values = tuple(map(self.scalar, indices))
        self._warn_of_other_rows(channel.dimensions, values, indices)
        return channel, flat_index(channel.dimensions, values or (FALSE,), self.scope.site(name))

    def query(self, node: Node) -> Tree:
        if len(node.children) != 2 or node[1].kind != "name":
            return self.fail(node, f"write call({node[0].text}, channel)")
        if not (found := self.channel(node[1][0], node[1].children[1:])):
            return BROKEN
        (channel, index), site, kind = found, self.scope.site(node), node[0].text
        buffers = ("row", channel.offset, (prod(channel.dimensions), channel.stride), None)
        count, capacity = folded(("at", buffers, (index, FALSE), site)), ("n", channel.capacity)
        if kind == "cpeek":
            fields = tuple(folded(("at", buffers, (index, ("n", 1 + k)), site)) for k in range(channel.fields + 1))
            return (
                ("library", kind, (count, *fields), site) if channel.capacity else self.fail(node, "it has no buffer")
            )
        tests = {"cempty": ("op", "==", count, FALSE, site), "cfull": ("op", "==", count, capacity, site)}
        return tests.get(kind) or (count if kind == "ccount" else capacity)

    def object(self, node: Node, is_statement: bool = False) -> Tree:
        arguments = tuple(map(self.value, node[-1].children))
        symbol = (
            self.scope.find(node[0], "variable") if node.kind == "method" and node[0].text not in self.bound else None
        )
        kind = node[0] if node.kind == "new" else symbol.declaration[0] if symbol and symbol.declaration[0] else None
        if not kind or not self.scope.is_native(kind.text):
            known = self.scope.foreign or not (symbol or kind)
            return ("foreign", node[0].text) if known else self.fail(node, f"expected a {listing(library.TYPES, 'or')}")
        if not symbol:
            if len(arguments) > (1 if kind.text == "Array" else 0):
                return self.fail(node, "a new Array takes its length, and the other types take no argument")
            return ("library", f"new {kind.text}", arguments, self.scope.site(node))
        methods = library.TYPES[kind.text]
        if not (method := methods.get(node[1].text)) or method.arity != len(arguments):
            known_methods = listing(f"{name}({', '.join('…' * known.arity)})" for name, known in methods.items())
            return self.fail(node[1], f"a {kind.text} has the methods {known_methods}")
        if not method.has_result and not is_statement:
            return self.fail(node[1], f"{node[1].text} has no result: call it in a statement of its own")
        owner = self.scope.meaning(symbol, node)
        return (
            ("library", f"{kind.text}.{node[1].text}", (("n", owner[1]), *arguments), self.scope.site(node))
            if owner
            else BROKEN
        )

    def block(self, node: Node) -> Tree:
        """A local variable has cells like any other, which are zero outside its block."""
        inner, statements, clearing = replace(self, in_block=True), [], []
        for child in node.children:
            if child.kind != "local":
                statements.append(inner.statement(child))
                continue
            value = inner.value(child[2]) if child[2] else FALSE
            sizes = [inner.number(size, 1) or 1 for size in child[1].children]
            sizes = sizes or ([_length(value)] if is_array(value) else [])
            offset = self.scope.allocate(child, [], prod(sizes)) or 0
            local = ("row", offset, tuple(sizes), None) if sizes else ("cell", offset, None)
            statements += [inner.assignment(child, local, value)] if child[2] else []
            clearing.append(
                ("set", local, ("list", (FALSE,) * prod(sizes)) if sizes else FALSE, self.scope.site(child))
            )
            inner = replace(inner, bound={**inner.bound, child[0].text: local})
        return ("block", (*statements, *clearing))

    def statement(self, node: Node) -> Tree:
        match node.kind:
            case "block":
                return self.block(node)
            case "nothing":
                return NOTHING
            case "local":
                return self.fail(node, "put braces around this declaration and the statements that use it")
            case "branch":
                otherwise = self.statement(node[3]) if len(node.children) > 3 else NOTHING
                return ("branch", self.test(node[1]), self.statement(node[2]), otherwise)
            case "loop":
                return ("loop", self.test(node[0]), self.statement(node[1]), self.scope.site(node[0]))
            case "method":
                return self.object(node, is_statement=True)
        value = self.value(node)
        if not any(part[0] in ("set", "library", "foreign", "block") or part == BROKEN for part in walk(value)):
            does = "compares" if value[:2] == ("op", "==") else "computes a value"
            self.scope.warn(Code.NO_EFFECT, node, f"this {does}, and changes nothing: to assign, write '='")
        return value if constant(value) is None else NOTHING
