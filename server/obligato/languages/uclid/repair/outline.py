"""Lists the statements of a model's text and the names that each can see, and edits the text of expressions."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from obligato.core.comments import COMMENT
from obligato.core.project import Project
from obligato.core.source import Source
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.semantics.types import Enum, Type
from obligato.languages.uclid.syntax.parser import parse
from obligato.repair.functions import InvalidEdit
from obligato.repair.proposers.texts import Texts, bare
from obligato.syntax.trees import Node

TOKEN = re.compile(rf"{COMMENT}|\.\w+|\w+'?|<==>|==>|[<>]=?_u|[<>=!]=|&&|\|\||\+\+|->|::|:=|\S")
OWNERS = ("init", "next", "procedure", "macro")
LEAVES = ("assignment", "call", "havoc", "assert", "assume", "step", "paste")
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
    nodes: list[Node] = [node[-1] for module in file.modules for node in module[1].children if node.kind == "property"]
    if file.problems or not nodes or (nodes[0].start, nodes[0].end) != (len(_OPENING), len(_OPENING) + len(text)):
        raise InvalidEdit(f"'{text}' is not one expression")
    return nodes[0]


def bracketed(text: str, within: str = "&&") -> str:
    """Put the text in parentheses if it needs them as an operand of that operator.

    UCLID5 has && and || on one level.
    """
    node = expression_in(text)
    loose = node.kind in ("quantified", "finite_quantified", "conditional", "lambda")
    if within == "&&":
        loose |= any(part.kind == "binary" and part[1].text in _LOOSEST for part in _right_spine(node))
    return f"({text})" if loose or (within != "&&" and node.kind in ("binary", "between", "prefix")) else text


def _right_spine(node: Node) -> Iterator[Node]:
    yield node
    if node.kind == "binary":
        yield from _right_spine(node[2])


def substituted(text: str, values: Mapping[str, str]) -> str:
    return TOKEN.sub(lambda word: bracketed(values[word[0]], "*") if word[0] in values else word[0], text)


def words_of(text: str) -> list[str]:
    return [word.strip(".'") for word in TOKEN.findall(text) if re.fullmatch(r"\.?[A-Za-z_]\w*'?", word)]


def declared_in(parameters: Node | None) -> list[str]:
    return [name.text for group in parameters.children for name in group[0].children] if parameters else []


@dataclass(frozen=True, eq=False)
class Spot:
    """A statement, a block or an arm, with the statements around it."""

    node: Node
    module: str
    around: tuple[Node, ...]
    """These go from the init, next, procedure or macro inwards."""

    @property
    def owner(self) -> Node:
        return (*self.around, self.node)[0]

    @property
    def owner_name(self) -> str:
        return f"{''.join(n.text for n in self.owner.of_kind('NAME')) or self.owner.kind} of {self.module}"

    @property
    def tests(self) -> list[Node]:
        """Return the conditions that it is under, with its own."""
        return [outer[0] for outer in (*self.around, self.node) if outer.kind in ("if", "arm", "while")]


class Outline(Texts):
    def __init__(self, lowered: Lowered, project: Project) -> None:
        super().__init__(project)
        self.lowered = lowered

    def negated(self, node: Node) -> str:
        node = bare(node)
        if node.kind == "prefix" and node[0].text == "!":
            return self.plain(bare(node[1]))
        if node.kind == "binary" and node[1].text in _NEGATIONS:
            return f"{self.plain(node[0])} {_NEGATIONS[node[1].text]} {self.plain(node[2])}"
        return f"!{bracketed(self.plain(node), '!')}"

    def equations(self, statement: Node) -> list[tuple[str, str]]:
        """Return each target with its value, if the statement is an assignment."""
        sides = (map(self.plain, side.children) for side in statement.children)
        return list(zip(*sides, strict=False)) if statement.kind == "assignment" else []

    def declarations(self, *kinds: str) -> Iterator[tuple[str, Node]]:
        return ((module[0].text, node) for module in self.lowered.modules for node in module[1].of_kind(*kinds))

    @cached_property
    def spots(self) -> list[Spot]:
        """Return every statement, block and arm, in the order of the text."""

        def inside(node: Node, module: str, around: tuple[Node, ...]) -> Iterator[Spot]:
            yield Spot(node, module, around)
            for child in node.of_kind("block", "if", "case", "arm", "for", "while", *LEAVES):
                yield from inside(child, module, (*around, node))

        return [spot for module, node in self.declarations(*OWNERS) for spot in inside(node, module, ())]

    def of_kind(self, *kinds: str) -> list[Spot]:
        return [spot for spot in self.spots if spot.node.kind in kinds]

    def assigned(self, node: Node) -> list[str]:
        """Return the variables that a statement or a block assigns."""
        lists = [part for part in node.walk() if part.kind == "targets"]
        targets = [target for each in lists for target in each.children] + [p for p in node.walk() if p.kind == "havoc"]
        # The first word of a `havoc` is the keyword.
        return list(
            dict.fromkeys(words_of(self.text(target))[1 if target.kind == "havoc" else 0] for target in targets)
        )

    def names_at(self, spot: Spot) -> dict[str, Type]:
        """Return the names that the statement can see, with their types, the locals first."""
        scope, names = self.lowered.scopes[spot.module], dict[str, Type]()
        lists = [part for outer in (*spot.around, spot.node) for part in outer.of_kind("parameters", "locals")]
        for group in (group for part in reversed(lists) for group in part.children):
            type_ = scope.type(group[-1])
            names |= {name.text: type_ for name in group[-2].children if name.text not in names}
        for name, symbol in scope.symbols.items():
            if symbol.kind in ("var", "input", "output", "sharedvar", "const", "literal", "member") and symbol.meaning:
                names.setdefault(name, symbol.meaning if isinstance(symbol.meaning, Enum) else symbol.meaning.type)
        return names
