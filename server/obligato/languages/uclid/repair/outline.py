"""Lists the statements of a model's text and the names that each can see, and edits the text of expressions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from obligato.core.comments import COMMENT
from obligato.core.project import Project
from obligato.core.source import Source
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.semantics.types import Enum, Type
from obligato.languages.uclid.syntax import ast
from obligato.languages.uclid.syntax.parser import parse
from obligato.repair.functions import InvalidEdit
from obligato.repair.proposers.texts import Texts, bare
from obligato.syntax.trees import Node

TOKEN = re.compile(rf"{COMMENT}|\.\w+|\w+'?|<==>|==>|[<>]=?_u|[<>=!]=|&&|\|\||\+\+|->|::|:=|\S")
LEAVES = (ast.Assignment, ast.Call, ast.Havoc, ast.Assert, ast.Assume, ast.Step, ast.Paste)
_Kind = TypeVar("_Kind", bound=Node, covariant=True)
_Wanted = TypeVar("_Wanted", bound=Node)
_LOOSEST = ("||", "==>", "<==>", "&", "|", "^", "%", "%_u")
_NEGATIONS = {"==": "!=", "<": ">=", ">": "<=", "<_u": ">=_u", ">_u": "<=_u"}
_NEGATIONS |= {opposite: sign for sign, opposite in _NEGATIONS.items()}
_OPENING = "module m { invariant p : "


def holding(expression: str) -> Source:
    """Return a file that holds just the expression."""
    return Source("argument", f"{_OPENING}{expression}; }}")


def expression_in(text: str) -> Node:
    """Parse an expression, or raise InvalidEdit. Only what parses as one expression is ever written to a file."""
    file = parse(holding(text))
    nodes = [
        node.condition for module in file.modules for node in module.declarations if isinstance(node, ast.Property)
    ]
    if file.problems or not nodes or (nodes[0].start, nodes[0].end) != (len(_OPENING), len(_OPENING) + len(text)):
        raise InvalidEdit(f"'{text}' is not one expression")
    return nodes[0]


def bracketed(text: str, within: str = "&&") -> str:
    """Put the text in parentheses if it needs them as an operand of that operator.

    UCLID5 has && and || on one level.
    """
    node = expression_in(text)
    loose = isinstance(node, ast.Quantified | ast.FiniteQuantified | ast.Conditional | ast.Lambda)
    if within == "&&":
        loose |= any(isinstance(part, ast.Binary) and part.sign.text in _LOOSEST for part in _right_spine(node))
    return (
        f"({text})" if loose or (within != "&&" and isinstance(node, ast.Binary | ast.Between | ast.Prefix)) else text
    )


def _right_spine(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, ast.Binary):
        yield from _right_spine(node.right)


def substituted(text: str, values: Mapping[str, str]) -> str:
    return TOKEN.sub(lambda word: bracketed(values[word[0]], "*") if word[0] in values else word[0], text)


def words_of(text: str) -> list[str]:
    return [word.strip(".'") for word in TOKEN.findall(text) if re.fullmatch(r"\.?[A-Za-z_]\w*'?", word)]


def declared_in(groups: Sequence[ast.TypedNames]) -> list[str]:
    return [name.text for group in groups for name in group.names]


@dataclass(frozen=True, eq=False)
class Spot(Generic[_Kind]):
    """A statement, a block or an arm, with the statements around it."""

    node: _Kind
    module: str
    around: tuple[Node, ...]
    """These go from the init, next, procedure or macro inwards."""

    @property
    def owner(self) -> Node:
        return self.around[0] if self.around else self.node

    @property
    def owner_name(self) -> str:
        return f"{''.join(n.text for n in self.owner.name_tokens) or self.owner.kind} of {self.module}"

    @property
    def tests(self) -> list[Node]:
        """Return the conditions that it is under, with its own."""
        return [outer.condition for outer in (*self.around, self.node) if isinstance(outer, ast.Branching)]


class Outline(Texts):
    def __init__(self, lowered: Lowered, project: Project) -> None:
        super().__init__(project)
        self.lowered = lowered

    def negated(self, node: Node) -> str:
        node = bare(node)
        if isinstance(node, ast.Prefix) and node.sign.text == "!":
            return self.plain(bare(node.operand))
        if isinstance(node, ast.Binary) and node.sign.text in _NEGATIONS:
            return f"{self.plain(node.left)} {_NEGATIONS[node.sign.text]} {self.plain(node.right)}"
        return f"!{bracketed(self.plain(node), '!')}"

    def equations(self, statement: Node) -> list[tuple[str, str]]:
        """Return each target with its value, if the statement is an assignment."""
        pairs = statement.pairs if isinstance(statement, ast.Assignment) else []
        return [(self.plain(target), self.plain(value)) for target, value in pairs]

    def declarations(self, *kinds: type[_Wanted]) -> Iterator[tuple[str, _Wanted]]:
        return (
            (module.name.text, node)
            for module in self.lowered.modules
            for node in module.declaration_list.of_kind(*kinds)
        )

    @cached_property
    def spots(self) -> list[Spot[Node]]:
        """Return every statement, block and arm, in the order of the text."""

        def inside(node: Node, module: str, around: tuple[Node, ...]) -> Iterator[Spot[Node]]:
            yield Spot(node, module, around)
            for child in node.of_kind(ast.Block, ast.Branching, ast.Case, ast.For, *LEAVES):
                yield from inside(child, module, (*around, node))

        return [spot for module, node in self.declarations(ast.Code) for spot in inside(node, module, ())]

    def of_kind(self, *kinds: type[_Wanted]) -> list[Spot[_Wanted]]:
        spots: list[Spot[Any]] = self.spots
        return [spot for spot in spots if isinstance(spot.node, kinds)]

    def assigned(self, node: Node) -> list[str]:
        """Return the variables that a statement or a block assigns."""
        names = [ast.root_of(target) for targets in node.find_all(ast.Targets) for target in targets.items]
        names += [havoc.name for havoc in node.find_all(ast.Havoc)]
        return list(dict.fromkeys(name.text for name in names))

    def names_at(self, spot: Spot[Node]) -> dict[str, Type]:
        """Return the names that the statement can see, with their types, the locals first."""
        scope, names = self.lowered.scopes[spot.module], dict[str, Type]()
        lists = [part for outer in (*spot.around, spot.node) for part in outer.of_kind(ast.Parameters, ast.Locals)]
        for group in (group for part in reversed(lists) for group in part.of_kind(ast.TypedNames)):
            type_ = scope.type(group.type)
            names |= {name.text: type_ for name in group.names if name.text not in names}
        for name, symbol in scope.symbols.items():
            if symbol.kind in ("var", "input", "output", "sharedvar", "const", "literal", "member") and symbol.meaning:
                names.setdefault(name, symbol.meaning if isinstance(symbol.meaning, Enum) else symbol.meaning.type)
        return names
