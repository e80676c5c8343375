"""The names of one module, and the types that it writes."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from obligato.core.codes import Code
from obligato.core.problems import Note, Problem, QuickFix, Severity, UnknownName
from obligato.core.project import Project
from obligato.languages.uclid.semantics import types
from obligato.languages.uclid.semantics.program import Module
from obligato.languages.uclid.semantics.sites import Site, SiteKind
from obligato.languages.uclid.semantics.types import UNKNOWN, Type
from obligato.syntax.chains import DETOUR, LONGEST_DETOUR
from obligato.syntax.trees import Node

WIDEST_BITS = 1 << 16
FLOATS = {"half": types.Float(5, 11), "single": types.Float(8, 24), "double": types.Float(11, 53)}
FOREIGN_WORDS = {
    **dict.fromkeys(("int", "Int", "Integer", "nat", "natural"), "write 'integer'"),
    **dict.fromkeys(("bool", "Bool", "Boolean"), "write 'boolean'"),
    **dict.fromkeys(("True", "TRUE", "False", "FALSE"), "write 'true' or 'false'"),
    **dict.fromkeys(("nondet", "random", "rand"), "use 'havoc x;', or an input"),
    **dict.fromkeys(("G", "F", "X", "U", "W", "R"), "temporal operators need 'property[LTL]'"),
    "float": "write 'real', 'single' or 'double'",
    "ite": "write 'if (c) then a else b'",
}
SYNONYMS = {"int": "integer", "nat": "integer", "bool": "boolean"}
SYNONYMS |= {word: word for word in ("integer", "boolean", "true", "false")}


@dataclass
class Findings:
    """What the checks of all the modules of one model share."""

    project: Project
    excused: frozenset[str]
    infer_modifies: bool
    problems: list[Problem] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    modules: dict[str, "Scope"] = field(default_factory=dict)
    later_modules: set[str] = field(default_factory=set)
    missing_modules: list[Node] = field(default_factory=list)
    excuses_all: set[str] = field(default_factory=set)
    """The modules that import from a missing one, where any name might be."""
    locals: int = 0

    def text(self, node: Node) -> str:
        return self.project.sources[node.path].text[node.start : node.end]


@dataclass(eq=False)
class Symbol:
    kind: str
    node: Node
    resolve: Callable[[], Any] = lambda: None
    """Run on first use, since declarations come in any order."""
    meaning: Any = None
    state: str = "new"
    owner: "Scope | None" = None
    """The module that first declared it."""


class Scope:
    def __init__(self, name: str, findings: Findings) -> None:
        self.module, self.findings = Module(name), findings
        self.symbols: dict[str, Symbol] = {}
        self.declarations: list[Node] = []
        self.detour = 0
        self.instance_count = 0
        """How many instances it holds, with those inside them."""

    def error(self, code: Code, node: Node, message: str, *related: Note) -> None:
        self.findings.problems.append(Problem(code, node.location, message, related=related))

    def warn(self, code: Code, node: Node, message: str, *fixes: QuickFix) -> None:
        self.findings.problems.append(Problem(code, node.location, message, Severity.WARNING, fixes=fixes))

    def inform(self, code: Code, node: Node, message: str) -> None:
        self.findings.problems.append(Problem(code, node.location, message, Severity.INFORMATION))

    @contextmanager
    def leniently(self, node: Node, consequence: str) -> Iterator[None]:
        """For text on which no verdict depends: an error in it becomes a warning."""
        problems, missing = self.findings.problems, self.findings.missing_modules
        known, known_missing = len(problems), len(missing)
        yield
        faults = [problem.message for problem in problems[known:] if problem.is_error]
        faults += [f"there is no '{name.text}'" for name in missing[known_missing:]]
        del problems[known:], missing[known_missing:]
        if faults:
            self.warn(Code.IGNORED, node, f"{consequence}, since {faults[0]}")

    def site(self, kind: SiteKind, name: str, node: Node, owner: str = "") -> int:
        self.findings.sites.append(Site(kind, name, node.location, owner))
        return len(self.findings.sites) - 1

    def declare(self, name: str, symbol: Symbol, at: Node | None = None) -> bool:
        symbol.owner = symbol.owner or self
        if (first := self.symbols.setdefault(name, symbol)) is not symbol:
            message = f"'{name.strip()}' is already declared, as {describe(first.kind)}: rename one of the two"
            self.error(Code.DUPLICATE, at or symbol.node, message, Note(first.node.location, "declared here"))
        return first is symbol

    def meaning(self, symbol: Symbol, use: Node) -> Any:
        """None if it has an error."""
        if symbol.state == "resolving":
            self.error(Code.RECURSION, use, f"'{symbol.node.text}' is defined in terms of itself, which is not allowed")
        elif symbol.state == "new" and self.detour > LONGEST_DETOUR:
            self.error(Code.LIMIT, use, DETOUR)
        elif symbol.state == "new":
            symbol.state, self.detour = "resolving", self.detour + 1
            symbol.meaning, symbol.state, self.detour = symbol.resolve(), "done", self.detour - 1
        return symbol.meaning

    def unknown(self, name: Node, what: str, known: Iterable[str], cure: str = "") -> None:
        if name.text not in self.findings.excused and self.module.name not in self.findings.excuses_all:
            similar = get_close_matches(name.text, list(known), 3, 0.75)
            cure = FOREIGN_WORDS.get(name.text) or (f"did you mean '{similar[0]}'?" if similar else cure)
            message = f"there is no {what} '{name.text}'" + f": {cure}" * bool(cure)
            meant = [SYNONYMS[word]] if (word := name.text.lower()) in SYNONYMS else similar
            self.findings.problems.append(
                Problem(Code.UNKNOWN_IDENTIFIER, name.location, message, details=UnknownName(tuple(meant)))
            )

    def names_of(self, *kinds: str) -> list[str]:
        return [name for name, symbol in self.symbols.items() if symbol.kind in kinds]

    def other_module(self, name: Node) -> "Scope | None":
        findings = self.findings
        if name.text == self.module.name:
            self.error(Code.UNKNOWN_MODULE, name, "a module cannot refer to itself")
        elif name.text in findings.later_modules:
            message = f"a module sees only those before it: move '{name.text}' above '{self.module.name}'"
            self.error(Code.UNKNOWN_MODULE, name, message)
        elif name.text not in findings.modules and name.text not in findings.excused:
            findings.missing_modules.append(name)
        return findings.modules.get(name.text) if name.text != self.module.name else None

    def type(self, node: Node, of_define: bool = False) -> Type:
        parts = [child for child in node.children if child.kind != "STAR"]
        match node.kind:
            case "primitive_type":
                return self.primitive(node[0])
            case "named_type":
                owner = self.other_module(node[0]) if len(parts) > 1 else self
                symbol = owner.symbols.get(node[-1].text) if owner else None
                if owner and (not symbol or symbol.kind != "type"):
                    self.unknown(node[-1], "type", owner.names_of("type"), "declare it with 'type'")
                if types.is_too_large(
                    named := (symbol and symbol.kind == "type" and self.meaning(symbol, node)) or UNKNOWN
                ):
                    limits = f"more than {types.MOST_PARTS:,} parts, or nests more than {types.DEEPEST_TYPE} deep"
                    self.error(Code.LIMIT, node, f"written out, this type has {limits}")
                    return UNKNOWN
                return named
            case "array_type" | "map_type":
                return types.Array(tuple(map(self.type, parts[:-1])), self.type(parts[-1]), node.kind == "map_type")
            case "enum_type":
                return types.Enum(tuple(name.text for name in self.distinct(node[0].children, "member")))
            case "record_type":
                self.distinct([part[0] for part in parts], "field")
                return types.Record(tuple(part[0].text for part in parts), tuple(self.type(part[1]) for part in parts))
            case "tuple_type":
                return types.tuple_of(tuple(map(self.type, parts)))
        if of_define:
            return types.Group(self.type(node[0]))
        self.error(Code.TYPE, node, "only a parameter of a define can be a group")
        return UNKNOWN

    def primitive(self, token: Node) -> Type:
        if token.kind == "HOLE":
            self.error(Code.HOLE, token, "fill this hole with a type")
            return UNKNOWN
        if token.kind not in ("BITS_TYPE", "FLOAT_TYPE"):
            return types.Primitive(token.text)
        return self.sized(token.text, token)

    def sized(self, spelling: str, node: Node) -> Type:
        sizes = [int(digits[:9]) for digits in re.findall(r"[0-9]+", spelling)]
        if len(sizes) == 1 and 0 < sizes[0] <= WIDEST_BITS:
            return types.Bits(sizes[0])
        if not sizes or (len(sizes) == 2 and 2 <= sizes[0] <= 30 and 3 <= sizes[1] <= WIDEST_BITS):
            return types.Float(*sizes) if sizes else FLOATS[spelling]
        limits = f"1 to {WIDEST_BITS} bits" if len(sizes) == 1 else "2 to 30 bits of exponent, and at least 3 others"
        self.error(Code.TYPE, node, f"{spelling} is not a type: it needs {limits}")
        return UNKNOWN

    def distinct(self, names: list[Node], what: str) -> list[Node]:
        first: dict[str, Node] = {}
        for name in names:
            if first.setdefault(name.text, name) is not name:
                self.error(Code.DUPLICATE, name, f"there is already a {what} '{name.text}': rename one of the two")
        return list(first.values())

    def typed_names(self, groups: Iterable[Node], of_define: bool = False) -> list[tuple[Node, Type]]:
        """For parameters and local variables."""
        found = [
            (name, type_)
            for group in groups
            for type_ in [self.type(group[-1], of_define)]
            for name in group[-2].children
        ]
        self.distinct([name for name, _ in found], "variable")
        for name, type_ in found:
            self.adopt_members(type_, name)
        return found

    def adopt_members(self, type_: Type, at: Node) -> None:
        """Makes the members of each enum in the type into names of the module."""
        for member in type_.members if isinstance(type_, types.Enum) else ():
            known = self.symbols.get(member)
            if not known or known.kind != "member" or known.meaning != type_:
                self.declare(member, Symbol("member", at, meaning=type_, state="done"))
        for part in types.parts_of(type_):
            self.adopt_members(part, at)


KINDS = {
    **{kind: f"an {kind}" for kind in ("input", "output", "instance", "axiom")},
    **dict.fromkeys(("const", "literal"), "a constant"),
    "var": "a variable",
    "sharedvar": "a shared variable",
    "member": "a member of an enum",
    "synthesis": "a synthesis function",
}


def describe(kind: str) -> str:
    return KINDS.get(kind, f"a {kind}")
