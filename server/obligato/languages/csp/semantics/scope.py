"""Holds the names of one model, and all that lowering collects: the program, its problems and its sites.

Lowering turns the syntax into the program that the search runs. A site is a number that stands for a place in the text,
so that the program holds no positions. Everything here is changed in place while one model is lowered.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain
from typing import Any, NamedTuple

from obligato.core.codes import Code
from obligato.core.problems import Note, Problem, Severity, UnknownName
from obligato.core.source import Location
from obligato.core.suggestions import Suggestions
from obligato.languages.csp.semantics import library
from obligato.languages.csp.semantics.program import Channel, InitialValue, Program
from obligato.languages.csp.semantics.trees import Site, Tree
from obligato.languages.csp.semantics.value_trees import FALSE, Value
from obligato.languages.csp.syntax import ast
from obligato.syntax.chains import DETOUR, LONGEST_DETOUR
from obligato.syntax.trees import Node

MOST_CELLS = 1_000_000
MOST_PARTS = 1_000_000
DEEPEST_EXPANSION = 1_000


class SymbolKind(StrEnum):
    CONSTANT = "constant"
    MACRO = "macro"
    VARIABLE = "variable"
    CHANNEL = "channel"
    PROCESS = "process"


@dataclass(eq=False)
class Symbol:
    kind: SymbolKind
    name: Node
    declaration: Node
    resolve: Callable[[], Value | Channel | None] | None = None
    """This lowers the declaration and returns its meaning. It is called at most once, and is then set to None."""
    meaning: Value | Channel | None = None
    is_resolving: bool = False

    @property
    def declared_type(self) -> Node | None:
        """Return the name of the class, if this is a variable that holds an object."""
        return self.declaration.type if isinstance(self.declaration, ast.Variable) else None


class _Size(NamedTuple):
    parts: int
    depth: int
    measured: object
    """Sizes are looked up by `id`, so the tree is kept alive, lest another object get the same one."""


@dataclass
class Scope:
    excused: frozenset[str]
    """These words are in text that did not parse, so they are not reported as unknown."""
    program: Program = field(default_factory=Program)
    symbols: dict[str, Symbol] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    sites: list[Location] = field(default_factory=list)
    events: dict[str, list[tuple[str, Location]]] = field(default_factory=lambda: defaultdict(list))
    """This maps each process to the name and the place of each event in its text."""
    atoms: dict[Node, list[tuple[str, Node]]] = field(default_factory=lambda: defaultdict(list))
    """This maps each LTL assertion to the label and the node of each event that it names."""
    binders: dict[str, set[Node]] = field(default_factory=lambda: defaultdict(set))
    """This maps each name to the channel inputs, such as `c?x`, that give it a new value."""
    folds: set[int] = field(default_factory=set)
    """These are the sites of the operators that an indexed form, such as `&& i:{0..2} @ …`, expands to."""
    foreign: list[str] = field(default_factory=list)
    """These imports are not supported."""
    imports: set[str] = field(default_factory=set)
    watched: Mapping[Node, int] = field(default_factory=dict)
    """A search for fixes numbers some process terms here, to learn which of them each step goes through."""
    bound_at: dict[int, dict[str, Value]] = field(default_factory=dict)
    """This maps the number of each watched process to the parameters and indices that are in scope there."""
    suggestions: Suggestions = field(default_factory=Suggestions)
    resolution_depth: int = 0
    """This counts the declarations that are being resolved, each for the one before it."""
    expansions: int = 0
    """This counts the macros that have been expanded inside the outermost one."""
    _sizes: dict[int, _Size] = field(default_factory=dict)
    """This maps the identity of each tree that has been measured to its size."""

    def is_native(self, kind: str) -> bool:
        """Return whether the type is the standard one. A user's own library may define another List."""
        return kind in library.TYPES and (not self.foreign or f"PAT.Lib.{kind}" in self.imports)

    def is_standard_function(self, name: str) -> bool:
        # An imported library that is not supported may define the same name.
        is_certain = not self.foreign or "PAT.Math" in self.imports
        return name in library.FUNCTIONS and name not in self.symbols and is_certain

    def error(self, code: Code, node: Node, message: str, *related: Note) -> None:
        self.problems.append(Problem(code, node.location, message, related=related))

    def warn(self, code: Code, node: Node, message: str) -> None:
        self.problems.append(Problem(code, node.location, message, Severity.WARNING))

    def site(self, node: Node) -> Site:
        """Return a new site for the place of the node."""
        self.sites.append(node.location)
        return Site(len(self.sites) - 1)

    def declare(self, symbol: Symbol) -> None:
        first = self.symbols.setdefault(symbol.name.text, symbol)
        if first is not symbol:
            message = f"'{symbol.name.text}' is already the name of a {first.kind}: rename one of the two"
            self.error(Code.DUPLICATE, symbol.name, message, Note(first.name.location, "declared here"))

    def find(self, name: Node, *kinds: SymbolKind, others: Iterable[str] = ()) -> Symbol | None:
        """Return the symbol if it is of one of the kinds, or else report an error. It may suggest `others` too."""
        symbol = self.symbols.get(name.text)
        if symbol and symbol.kind in kinds:
            return symbol
        if symbol:
            self.error(Code.TYPE, name, f"'{name.text}' is a {symbol.kind}, but a {kinds[0]} is needed here")
        elif name.text not in self.excused:
            known = chain(others, (word for word, other in self.symbols.items() if other.kind in kinds))
            similar = self.suggestions.similar(name.text, known, count=3, cutoff=0.75)
            message = f"there is no {kinds[0]} '{name.text}'"
            if similar:
                message += f": did you mean '{similar[0]}'?"
            details = UnknownName(similar, may_be_variable=kinds[0] is SymbolKind.VARIABLE)
            self.problems.append(Problem(Code.UNKNOWN_IDENTIFIER, name.location, message, details=details))
        return None

    def meaning(self, symbol: Symbol, use: Node) -> Value | Channel | None:
        """Return what the symbol stands for, or None if it has an error.

        Declarations come in any order, so each is lowered when it is first used.
        """
        if symbol.is_resolving:
            self.error(Code.RECURSION, use, f"'{symbol.name.text}' is defined in terms of itself")
        elif symbol.resolve and self.resolution_depth > LONGEST_DETOUR:
            self.error(Code.LIMIT, use, DETOUR)
        elif resolve := symbol.resolve:
            symbol.resolve = None
            symbol.is_resolving = True
            self.resolution_depth += 1
            symbol.meaning = resolve()
            self.resolution_depth -= 1
            symbol.is_resolving = False
        return symbol.meaning

    def value_of(self, symbol: Symbol, use: Node) -> Value | None:
        """Return the meaning of a constant or a variable."""
        meaning = self.meaning(symbol, use)
        return None if isinstance(meaning, Channel) else meaning

    def _size_of(self, whole: Tree | tuple[Any, ...]) -> _Size:
        if id(whole) not in self._sizes:
            fields = whole.field_values() if isinstance(whole, Tree) else whole
            inner = [self._size_of(part) for part in fields if isinstance(part, (Tree, tuple))]
            parts = 1 + sum(size.parts for size in inner)
            depth = 1 + max((size.depth for size in inner), default=0)
            self._sizes[id(whole)] = _Size(parts, depth, whole)
        return self._sizes[id(whole)]

    def fits(self, tree: Tree, use: Node) -> bool:
        """Return whether the tree is within the limits of size, and report an error if it is not.

        Each definition may double the one before it, so a short text can expand to any size.
        """
        size = self._size_of(tree)
        if size.parts <= MOST_PARTS and size.depth <= DEEPEST_EXPANSION:
            return True
        limits = f"more than {MOST_PARTS:,} parts, or nests more than {DEEPEST_EXPANSION:,} deep"
        self.error(Code.LIMIT, use, f"with its definitions written out, this has {limits}")
        return False

    def allocate(self, node: Node, values: Sequence[InitialValue], count: int) -> int | None:
        """Add `count` cells, which start with the values and then with 0. Return their offset, if there is room."""
        offset = len(self.program.initial)
        if offset + count > MOST_CELLS:
            self.error(Code.TOO_LARGE, node, f"a model has at most {MOST_CELLS:,} cells of variables and buffers")
            return None
        self.program.initial += values
        self.program.initial += [FALSE] * (count - len(values))
        return offset
