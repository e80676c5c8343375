"""The names of one model."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from obligato.core.codes import Code
from obligato.core.problems import Note, Problem, Severity, UnknownName
from obligato.core.source import Location
from obligato.languages.csp.semantics import library
from obligato.languages.csp.semantics.program import Program, Site, Tree
from obligato.syntax.chains import DETOUR, LONGEST_DETOUR
from obligato.syntax.trees import Node

MOST_CELLS = 1_000_000
MOST_PARTS, DEEPEST_EXPANSION = 1_000_000, 1_000


@dataclass(eq=False)
class Symbol:
    kind: str
    name: Node
    declaration: Node
    resolve: Callable[[], Any] | None = None
    meaning: Any = None
    resolving: bool = False


@dataclass
class Scope:
    excused: frozenset[str]
    program: Program = field(default_factory=Program)
    symbols: dict[str, Symbol] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    sites: list[Location] = field(default_factory=list)
    events: dict[str, list[tuple[str, Location]]] = field(default_factory=lambda: defaultdict(list))
    """By the process whose text has them."""
    atoms: dict[Node, list[tuple[str, Node]]] = field(default_factory=lambda: defaultdict(list))
    """For each LTL assertion, the label and the text of each event that it names."""
    binders: dict[str, set[Node]] = field(default_factory=lambda: defaultdict(set))
    """For each name, the inputs that bind it and do not match it."""
    folds: set[int] = field(default_factory=set)
    """The sites of the operators that come of a fold."""
    foreign: list[str] = field(default_factory=list)
    """The imports that are not supported."""
    imports: set[str] = field(default_factory=set)
    watched: Mapping[Node, int] = field(default_factory=dict)
    """The processes whose moves a search for fixes wants to tell from others."""
    bound_at: dict[int, dict[str, Tree]] = field(default_factory=dict)
    detour: int = 0
    expansions: int = 0
    measures: dict[int, tuple[int, int, Tree]] = field(default_factory=dict)
    """By the identity of a tree: its parts and its depth, and itself, to keep that identity taken."""

    def is_native(self, kind: str) -> bool:
        """A user's own library may define a List that is not the standard one."""
        return kind in library.TYPES and (not self.foreign or f"PAT.Lib.{kind}" in self.imports)

    def is_standard_function(self, name: str) -> bool:
        is_certain = not self.foreign or "PAT.Math" in self.imports
        return name in library.FUNCTIONS and name not in self.symbols and is_certain

    def error(self, code: Code, node: Node, message: str, *related: Note) -> None:
        self.problems.append(Problem(code, node.location, message, related=related))

    def warn(self, code: Code, node: Node, message: str) -> None:
        self.problems.append(Problem(code, node.location, message, Severity.WARNING))

    def site(self, node: Node) -> Site:
        self.sites.append(node.location)
        return Site(len(self.sites) - 1)

    def declare(self, symbol: Symbol) -> None:
        if (first := self.symbols.setdefault(symbol.name.text, symbol)) is not symbol:
            message = f"'{symbol.name.text}' is already the name of a {first.kind}: rename one of the two"
            self.error(Code.DUPLICATE, symbol.name, message, Note(first.name.location, "declared here"))

    def find(self, name: Node, *kinds: str, others: Iterable[str] = ()) -> Symbol | None:
        symbol = self.symbols.get(name.text)
        if symbol and symbol.kind in kinds:
            return symbol
        if symbol:
            self.error(Code.TYPE, name, f"'{name.text}' is a {symbol.kind}, but a {kinds[0]} is needed here")
        elif name.text not in self.excused:
            known = [*others, *(word for word, other in self.symbols.items() if other.kind in kinds)]
            similar = tuple(get_close_matches(name.text, known, 3, 0.75))
            message = f"there is no {kinds[0]} '{name.text}'" + "".join(f": did you mean '{w}'?" for w in similar[:1])
            details = UnknownName(similar, may_be_variable=kinds[0] == "variable")
            self.problems.append(Problem(Code.UNKNOWN_IDENTIFIER, name.location, message, details=details))
        return None

    def meaning(self, symbol: Symbol, use: Node) -> Any:
        """None if it has an error. Declarations come in any order, so each is worked out when it is first used."""
        if symbol.resolving:
            self.error(Code.RECURSION, use, f"'{symbol.name.text}' is defined in terms of itself")
        elif symbol.resolve and self.detour > LONGEST_DETOUR:
            self.error(Code.LIMIT, use, DETOUR)
        elif resolve := symbol.resolve:
            symbol.resolving, symbol.resolve, self.detour = True, None, self.detour + 1
            symbol.meaning, symbol.resolving, self.detour = resolve(), False, self.detour - 1
        return symbol.meaning

    def measure(self, tree: Tree) -> tuple[int, int, Tree]:
        if id(tree) not in self.measures:
            inner = [self.measure(part) for part in tree if isinstance(part, tuple)]
            depth = max((depth for _, depth, _ in inner), default=0)
            self.measures[id(tree)] = 1 + sum(parts for parts, _, _ in inner), 1 + depth, tree
        return self.measures[id(tree)]

    def fits(self, tree: Tree, use: Node) -> bool:
        """Each definition may double the one before it, so a short text can expand to any size."""
        parts, depth, _ = self.measure(tree)
        if is_too_large := parts > MOST_PARTS or depth > DEEPEST_EXPANSION:
            limits = f"more than {MOST_PARTS:,} parts, or nests more than {DEEPEST_EXPANSION:,} deep"
            self.error(Code.LIMIT, use, f"with its definitions written out, this has {limits}")
        return not is_too_large

    def allocate(self, node: Node, values: list[Tree], count: int) -> int | None:
        """The offset of so many new cells, which start with these values and then zeros."""
        if (offset := len(self.program.initial)) + count > MOST_CELLS:
            self.error(Code.TOO_LARGE, node, f"a model has at most {MOST_CELLS:,} cells of variables and buffers")
            return None
        self.program.initial += values + [("n", 0)] * (count - len(values))
        return offset
