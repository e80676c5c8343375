"""Holds the names of one module, resolves the types that it writes, and collects the problems."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from obligato.core.codes import Code
from obligato.core.problems import Note, Problem, QuickFix, Severity, UnknownName
from obligato.core.project import Project
from obligato.core.suggestions import Suggestions
from obligato.languages.uclid.semantics import types
from obligato.languages.uclid.semantics.program import Module
from obligato.languages.uclid.semantics.sites import Site, SiteKind
from obligato.languages.uclid.semantics.types import UNKNOWN, Type
from obligato.languages.uclid.syntax import ast
from obligato.syntax.chains import DETOUR, LONGEST_DETOUR
from obligato.syntax.trees import Node

WIDEST_BITS = 1 << 16
DEEPEST_MODULES = 100
_FLOATS = {"half": types.Float(5, 11), "single": types.Float(8, 24), "double": types.Float(11, 53)}
_FOREIGN_WORDS = {
    **dict.fromkeys(("int", "Int", "Integer", "nat", "natural"), "write 'integer'"),
    **dict.fromkeys(("bool", "Bool", "Boolean"), "write 'boolean'"),
    **dict.fromkeys(("True", "TRUE", "False", "FALSE"), "write 'true' or 'false'"),
    **dict.fromkeys(("nondet", "random", "rand"), "use 'havoc x;', or an input"),
    **dict.fromkeys(("G", "F", "X", "U", "W", "R"), "temporal operators need 'property[LTL]'"),
    "float": "write 'real', 'single' or 'double'",
    "ite": "write 'if (c) then a else b'",
}
_SYNONYMS = {"int": "integer", "nat": "integer", "bool": "boolean"}
_SYNONYMS |= {word: word for word in ("integer", "boolean", "true", "false")}


@dataclass
class Findings:
    """The problems, sites and modules that all the modules of one model share while they are checked."""

    project: Project
    excused: frozenset[str]
    """These names may be declared in text that could not be parsed, so they are not reported as unknown."""
    infer_modifies: bool
    problems: list[Problem] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    modules: dict[str, "Scope"] = field(default_factory=dict)
    later_modules: set[str] = field(default_factory=set)
    missing_modules: list[Node] = field(default_factory=list)
    excuses_all: set[str] = field(default_factory=set)
    """These modules import from a missing one, where any name might be."""
    suggestions: Suggestions = field(default_factory=Suggestions)
    enum_homes: dict[str, str] = field(default_factory=dict)
    """This has the first module that has each member of an enum."""
    locals: int = 0
    """This many local variables have been numbered."""

    def text(self, node: Node) -> str:
        return self.project.sources[node.path].text[node.start : node.end]


class SymbolState(Enum):
    NEW = auto()
    RESOLVING = auto()
    RESOLVED = auto()


@dataclass(eq=False)
class Symbol:
    """A declared name."""

    kind: str
    node: Node
    resolve: Callable[[], Any] = lambda: None
    """This computes the meaning. It is run on first use, since declarations come in any order."""
    meaning: Any = None
    """This depends on the kind: a type, an expression, a signature, a procedure, or the scope of an instance."""
    state: SymbolState = SymbolState.NEW
    owner: "Scope | None" = None
    """This is the module that first declared it."""


class Scope:
    """The names that one module can see, and the typed module that is being built from them."""

    def __init__(self, name: str, findings: Findings) -> None:
        self.module, self.findings = Module(name), findings
        self.symbols: dict[str, Symbol] = {}
        self.declarations: list[Node] = []
        self.resolution_depth = 0
        """This many symbols are being resolved, each for the sake of the one before."""
        self.depth = 1
        """This counts the modules in the longest chain of imports and instances that starts here."""
        self.instance_count = 0
        """It holds this many instances, with those inside them."""

    def error(self, code: Code, node: Node, message: str, *related: Note) -> None:
        self.findings.problems.append(Problem(code, node.location, message, related=related))

    def warn(self, code: Code, node: Node, message: str, *fixes: QuickFix) -> None:
        self.findings.problems.append(Problem(code, node.location, message, Severity.WARNING, fixes=fixes))

    def inform(self, code: Code, node: Node, message: str) -> None:
        self.findings.problems.append(Problem(code, node.location, message, Severity.INFORMATION))

    @contextmanager
    def leniently(self, node: Node, consequence: str) -> Iterator[None]:
        """Turn the errors in some text, on which no verdict depends, into one warning."""
        problems, missing = self.findings.problems, self.findings.missing_modules
        known, known_missing = len(problems), len(missing)
        yield
        faults = [problem.message for problem in problems[known:] if problem.is_error]
        faults += [f"there is no '{name.text}'" for name in missing[known_missing:]]
        del problems[known:], missing[known_missing:]
        if faults:
            self.warn(Code.IGNORED, node, f"{consequence}, since {faults[0]}")

    def site(self, kind: SiteKind, name: str, node: Node, owner: str = "") -> int:
        """Record a place in the text, and return its number."""
        self.findings.sites.append(Site(kind, name, node.location, owner))
        return len(self.findings.sites) - 1

    def declare(self, name: str, symbol: Symbol, at: Node | None = None) -> bool:
        """Enter the name and return True, or report that it is taken and return False."""
        symbol.owner = symbol.owner or self
        first = self.symbols.setdefault(name, symbol)
        if first is not symbol:
            message = f"'{name.strip()}' is already declared, as {describe(first.kind)}: rename one of the two"
            self.error(Code.DUPLICATE, at or symbol.node, message, Note(first.node.location, "declared here"))
        return first is symbol

    def meaning(self, symbol: Symbol, use: Node) -> Any:
        """Return what the symbol stands for, or None if its declaration has an error."""
        if symbol.state is SymbolState.RESOLVING:
            self.error(Code.RECURSION, use, f"'{symbol.node.text}' is defined in terms of itself, which is not allowed")
        elif symbol.state is SymbolState.NEW and self.resolution_depth > LONGEST_DETOUR:
            self.error(Code.LIMIT, use, DETOUR)
        elif symbol.state is SymbolState.NEW:
            symbol.state = SymbolState.RESOLVING
            self.resolution_depth += 1
            symbol.meaning = symbol.resolve()
            symbol.state = SymbolState.RESOLVED
            self.resolution_depth -= 1
        return symbol.meaning

    def unknown(self, name: Node, what: str, known: Iterable[str], advice: str = "") -> None:
        """Report a name that is not declared, unless an earlier error may be why."""
        if name.text in self.findings.excused or self.module.name in self.findings.excuses_all:
            return
        similar = self.findings.suggestions.similar(name.text, known, 3, 0.75)
        if name.text in _FOREIGN_WORDS:
            advice = _FOREIGN_WORDS[name.text]
        elif similar:
            advice = f"did you mean '{similar[0]}'?"
        message = f"there is no {what} '{name.text}'"
        if advice:
            message += f": {advice}"
        synonym = _SYNONYMS.get(name.text.lower())
        meant = (synonym,) if synonym else similar
        self.findings.problems.append(
            Problem(Code.UNKNOWN_IDENTIFIER, name.location, message, details=UnknownName(meant))
        )

    def names_of(self, *kinds: str) -> Iterator[str]:
        return (name for name, symbol in self.symbols.items() if symbol.kind in kinds)

    def other_module(self, name: Node) -> "Scope | None":
        """Return the scope of an earlier module, or report the name and return None."""
        findings = self.findings
        if name.text == self.module.name:
            self.error(Code.UNKNOWN_MODULE, name, "a module cannot refer to itself")
        elif name.text in findings.later_modules:
            message = f"a module sees only those before it: move '{name.text}' above '{self.module.name}'"
            self.error(Code.UNKNOWN_MODULE, name, message)
        elif name.text not in findings.modules and name.text not in findings.excused:
            findings.missing_modules.append(name)
        return findings.modules.get(name.text) if name.text != self.module.name else None

    def built_on(self, name: Node) -> "Scope | None":
        """Return the scope of a module that this one imports from or has an instance of, or None after an error."""
        other = self.other_module(name)
        if not other:
            return None
        self.depth = max(self.depth, other.depth + 1)
        if other.depth == DEEPEST_MODULES:
            self.error(Code.LIMIT, name, f"imports and instances nest more than {DEEPEST_MODULES} modules deep")
        return other if other.depth < DEEPEST_MODULES else None

    def has(self, name: str, *kinds: str) -> bool:
        """Return whether the name is declared as one of these kinds."""
        return name in self.symbols and self.symbols[name].kind in kinds

    def type(self, node: Node, of_define: bool = False) -> Type:
        """Return the type that the node spells. Only a parameter of a define may be a group."""
        match node:
            case ast.PrimitiveType():
                return self._primitive(node.token)
            case ast.NamedType():
                return self._named_type(node)
            case ast.ArrayType():
                indices = tuple(map(self.type, node.indices))
                return types.Array(indices, self.type(node.element), isinstance(node, ast.MapType))
            case ast.EnumType():
                return types.Enum(tuple(name.text for name in self.distinct(node.members, "member")))
            case ast.RecordType():
                self.distinct([part.name for part in node.fields], "field")
                names = tuple(part.name.text for part in node.fields)
                return types.Record(names, tuple(self.type(part.type) for part in node.fields))
            case ast.TupleType():
                return types.tuple_of(tuple(map(self.type, node.parts)))
            case ast.GroupType() if of_define:
                return types.Group(self.type(node.element))
        self.error(Code.TYPE, node, "only a parameter of a define can be a group")
        return UNKNOWN

    def _named_type(self, node: ast.NamedType) -> Type:
        owner = self.other_module(node.module) if node.module else self
        if not owner:
            return UNKNOWN
        symbol = owner.symbols.get(node.name.text)
        if not symbol or symbol.kind != "type":
            self.unknown(node.name, "type", owner.names_of("type"), "declare it with 'type'")
            return UNKNOWN
        named: Type = self.meaning(symbol, node) or UNKNOWN
        if types.is_too_large(named):
            limits = f"more than {types.MOST_PARTS:,} parts, or nests more than {types.DEEPEST_TYPE} deep"
            self.error(Code.LIMIT, node, f"written out, this type has {limits}")
            return UNKNOWN
        return named

    def _primitive(self, token: Node) -> Type:
        if token.kind == "HOLE":
            self.error(Code.HOLE, token, "fill this hole with a type")
            return UNKNOWN
        if token.kind not in ("BITS_TYPE", "FLOAT_TYPE"):
            return types.Primitive(token.text)
        return self.sized(token.text, token)

    def sized(self, spelling: str, node: Node) -> Type:
        """Return the type of bit-vectors or floats with this spelling, such as bv8 or fp8_24."""
        sizes = [int(digits[:9]) for digits in re.findall(r"[0-9]+", spelling)]
        if len(sizes) == 1 and 0 < sizes[0] <= WIDEST_BITS:
            return types.Bits(sizes[0])
        if not sizes or (len(sizes) == 2 and 2 <= sizes[0] <= 30 and 3 <= sizes[1] <= WIDEST_BITS):
            return types.Float(*sizes) if sizes else _FLOATS[spelling]
        limits = f"1 to {WIDEST_BITS} bits" if len(sizes) == 1 else "2 to 30 bits of exponent, and at least 3 others"
        self.error(Code.TYPE, node, f"{spelling} is not a type: it needs {limits}")
        return UNKNOWN

    def distinct(self, names: list[Node], what: str) -> list[Node]:
        """Report each name that is repeated, and return the first of each."""
        first: dict[str, Node] = {}
        for name in names:
            if first.setdefault(name.text, name) is not name:
                self.error(Code.DUPLICATE, name, f"there is already a {what} '{name.text}': rename one of the two")
        return list(first.values())

    def typed_names(self, groups: Iterable[ast.TypedNames], of_define: bool = False) -> list[tuple[Node, Type]]:
        """Return each parameter or local variable that the groups declare, with its type."""
        declared: list[tuple[Node, Type]] = []
        for group in groups:
            type_ = self.type(group.type, of_define)
            declared += [(name, type_) for name in group.names]
        self.distinct([name for name, _ in declared], "variable")
        for name, type_ in declared:
            self.adopt_members(type_, name)
        return declared

    def adopt_members(self, type_: Type, at: Node) -> None:
        """Make the members of each enum in the type into names of the module."""
        if isinstance(type_, types.Enum):
            for member in type_.members:
                known = self.symbols.get(member)
                if not known or known.kind != "member" or known.meaning != type_:
                    self.declare(member, Symbol("member", at, meaning=type_, state=SymbolState.RESOLVED))
        for part in types.parts_of(type_):
            self.adopt_members(part, at)


_KINDS = {
    **{kind: f"an {kind}" for kind in ("input", "output", "instance", "axiom")},
    **dict.fromkeys(("const", "literal"), "a constant"),
    "var": "a variable",
    "sharedvar": "a shared variable",
    "member": "a member of an enum",
    "synthesis": "a synthesis function",
}


def describe(kind: str) -> str:
    """Return the words for a kind of symbol, with their article."""
    return _KINDS.get(kind, f"a {kind}")
