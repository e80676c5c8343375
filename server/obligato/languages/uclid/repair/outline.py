"""The statements of a model's text, and the names that each can see."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from obligato.core.project import Project
from obligato.core.source import Source
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.semantics.types import Enum, Type
from obligato.languages.uclid.syntax.parser import parse
from obligato.repair.proposers.texts import Texts, bare
from obligato.repair.protocol import InvalidEdit
from obligato.syntax.trees import Node

TOKEN = re.compile(r"//[^\r\n]*|/\*(?s:.*?)\*/|\.\w+|\w+'?|<==>|==>|[<>]=?_u|[<>=!]=|&&|\|\||\+\+|->|::|:=|\S")
OWNERS = ("init", "next", "procedure", "macro")
LEAVES = ("assignment", "call", "havoc", "assert", "assume", "step", "paste")
LOOSEST = ("||", "==>", "<==>", "&", "|", "^", "%", "%_u")
NEGATIONS = {"==": "!=", "<": ">=", ">": "<=", "<_u": ">=_u", ">_u": "<=_u"}
NEGATIONS |= {opposite: sign for sign, opposite in NEGATIONS.items()}
OPENING = "module m { invariant p : "


def holding(expression: str) -> Source:
    return Source("argument", f"{OPENING}{expression}; }}")


def expression_in(text: str) -> Node:
    """Only what parses as one expression is ever written to a file."""
    file = parse(holding(text))
    found: list[Node] = [node[-1] for module in file.modules for node in module[1].children if node.kind == "property"]
    if file.problems or not found or (found[0].start, found[0].end) != (len(OPENING), len(OPENING) + len(text)):
        raise InvalidEdit(f"'{text}' is not one expression")
    return found[0]


def bracketed(text: str, within: str = "&&") -> str:
    """If it has to be, as an operand of that operator. UCLID5 has && and || on one level."""
    node = expression_in(text)
    loose = node.kind in ("quantified", "finite_quantified", "conditional", "lambda")
    if within == "&&":
        loose |= any(part.kind == "binary" and part[1].text in LOOSEST for part in right_spine(node))
    return f"({text})" if loose or (within != "&&" and node.kind in ("binary", "between", "prefix")) else text


def right_spine(node: Node) -> Iterator[Node]:
    yield node
    yield from right_spine(node[2]) if node.kind == "binary" else ()


def substituted(text: str, values: Mapping[str, str]) -> str:
    return TOKEN.sub(lambda word: bracketed(values[word[0]], "*") if word[0] in values else word[0], text)


def words_of(text: str) -> list[str]:
    return [word.strip(".'") for word in TOKEN.findall(text) if re.fullmatch(r"\.?[A-Za-z_]\w*'?", word)]


def declared_in(parameters: Node | None) -> list[str]:
    return [name.text for group in parameters.children for name in group[0].children] if parameters else []


@dataclass(frozen=True, eq=False)
class Spot:
    node: Node
    module: str
    around: tuple[Node, ...]
    """From the init, next, procedure or macro inwards."""

    @property
    def owner(self) -> Node:
        return (*self.around, self.node)[0]

    @property
    def owner_name(self) -> str:
        return f"{''.join(n.text for n in self.owner.of_kind('NAME')) or self.owner.kind} of {self.module}"

    @property
    def tests(self) -> list[Node]:
        return [outer[0] for outer in (*self.around, self.node) if outer.kind in ("if", "arm", "while")]


class Outline(Texts):
    def __init__(self, lowered: Lowered, project: Project) -> None:
        super().__init__(project)
        self.lowered = lowered

    def negated(self, node: Node) -> str:
        node = bare(node)
        if node.kind == "prefix" and node[0].text == "!":
            return self.plain(bare(node[1]))
        if node.kind == "binary" and node[1].text in NEGATIONS:
            return f"{self.plain(node[0])} {NEGATIONS[node[1].text]} {self.plain(node[2])}"
        return f"!{bracketed(self.plain(node), '!')}"

    def equations(self, statement: Node) -> list[tuple[str, str]]:
        """Each target with its value, if it is an assignment."""
        sides = (map(self.plain, side.children) for side in statement.children)
        return list(zip(*sides, strict=False)) if statement.kind == "assignment" else []

    def declarations(self, *kinds: str) -> Iterator[tuple[str, Node]]:
        return ((module[0].text, node) for module in self.lowered.modules for node in module[1].of_kind(*kinds))

    @cached_property
    def spots(self) -> list[Spot]:
        """Every statement, block and arm, in the order of the text."""

        def inside(node: Node, module: str, around: tuple[Node, ...]) -> Iterator[Spot]:
            yield Spot(node, module, around)
            for child in node.of_kind("block", "if", "case", "arm", "for", "while", *LEAVES):
                yield from inside(child, module, (*around, node))

        return [spot for module, node in self.declarations(*OWNERS) for spot in inside(node, module, ())]

    def of_kind(self, *kinds: str) -> list[Spot]:
        return [spot for spot in self.spots if spot.node.kind in kinds]

    def assigned(self, node: Node) -> list[str]:
        """The variables that a statement or block assigns."""
        lists = [part for part in node.walk() if part.kind == "targets"]
        targets = [target for each in lists for target in each.children] + [p for p in node.walk() if p.kind == "havoc"]
        return list(dict.fromkeys(words_of(self.text(target))[target.kind == "havoc"] for target in targets))

    def names_at(self, spot: Spot) -> dict[str, Type]:
        """The locals first."""
        scope, found = self.lowered.scopes[spot.module], dict[str, Type]()
        lists = [part for outer in (*spot.around, spot.node) for part in outer.of_kind("parameters", "locals")]
        for group in (group for part in reversed(lists) for group in part.children):
            type_ = scope.type(group[-1])
            found |= {name.text: type_ for name in group[-2].children if name.text not in found}
        for name, symbol in scope.symbols.items():
            if symbol.kind in ("var", "input", "output", "sharedvar", "const", "literal", "member") and symbol.meaning:
                found.setdefault(name, symbol.meaning if isinstance(symbol.meaning, Enum) else symbol.meaning.type)
        return found
