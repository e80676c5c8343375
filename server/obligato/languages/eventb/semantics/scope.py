"""Names in scope, and the checking of one formula against them."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from enum import StrEnum
from itertools import count
from weakref import WeakValueDictionary

from obligato.core.codes import Code
from obligato.core.problems import Note, Problem, Severity, UnknownName
from obligato.core.source import Location
from obligato.languages.eventb.semantics.inference import annotated_carriers, infer
from obligato.languages.eventb.syntax.components import Element, FileSyntax, Name, Snippet
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.lexicon import is_reserved, lexicon
from obligato.languages.eventb.syntax.formula.parser import Category, parse
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, assigned
from obligato.languages.eventb.syntax.formula.types import Basic, Power, Type

# Only for as long as some model has the formula, so that edits leave nothing behind.
INFERRED: WeakValueDictionary[object, Formula] = WeakValueDictionary()


class Role(StrEnum):
    SET = "carrier set"
    CONSTANT = "constant"
    VARIABLE = "variable"
    DISAPPEARING = "variable of the abstract machine"
    GONE = "variable of an earlier refinement"
    PARAMETER = "parameter"


@dataclass(frozen=True)
class Symbol:
    role: Role
    location: Location
    type: Type | None = None


Restriction = Callable[[str, Symbol], str]
"""Says why a name may not be used here, if so."""


@dataclass
class Scope:
    file: FileSyntax
    problems: list[Problem]
    symbols: dict[str, Symbol] = field(default_factory=dict)
    excused: set[str] = field(default_factory=set)
    """Names that may lack a type because of an error already reported."""

    def nested(self) -> "Scope":
        return Scope(self.file, self.problems, dict(self.symbols), set(self.excused))

    def error(self, code: Code, location: Location, message: str, *related: Note) -> None:
        self.problems.append(Problem(code, location, message, related=related))

    def warn(self, code: Code, location: Location, message: str) -> None:
        self.problems.append(Problem(code, location, message, Severity.WARNING))

    def inherit(self, name: str, symbol: Symbol) -> None:
        self.symbols[name] = symbol
        if symbol.type is None:
            self.excused.add(name)

    def declare(self, name: Name, role: Role) -> bool:
        text = name.text
        if is_reserved(text):
            self.error(Code.INVALID_NAME, name.location, f"'{text}' is a reserved word, so it cannot name a {role}")
        elif not re.fullmatch(lexicon().identifier, text) or text.endswith("'"):
            self.error(Code.INVALID_NAME, name.location, f"'{text}' is not a valid name for a {role}")
        elif earlier := self.symbols.get(text):
            note = Note(earlier.location, f"'{text}' is declared here")
            self.error(Code.DUPLICATE_NAME, name.location, f"'{text}' already names a {earlier.role}", note)
        else:
            self.symbols[text] = Symbol(role, name.location, Power(Basic(text)) if role is Role.SET else None)
            return True
        return False

    def types_of(self, names: Iterable[str], typed_by: str) -> dict[str, Type | None]:
        types = {name: self.symbols[name].type for name in names}
        for name, type_ in types.items():
            if type_ is None and name not in self.excused:
                symbol = self.symbols[name]
                message = f"the {symbol.role} '{name}' has no type: add {typed_by} such as '{name} ∈ …'"
                self.error(Code.UNTYPED, symbol.location, message)
                self.excused.add(name)
        return types

    def parse(self, element: Element, category: Category) -> Formula | None:
        snippet, words = element.formula, lexicon().ascii_words
        try:
            return parse(snippet.text, category, frozenset(word for word in words if word in self.symbols))
        except FormulaError as error:
            if self.file.is_xml:  # There, `or` and `NAT` are plain names, so they may be bound too.
                try:
                    return parse(snippet.text, category, words)
                except FormulaError:
                    pass
            self.error(error.code, snippet.locate(error.span) if snippet.text.strip() else element.mark, error.message)
        return None

    def check(
        self, element: Element, category: Category, restriction: Restriction | None = None, *, types: bool = False
    ) -> Formula | None:
        """The typed formula, or None after an error. With `types`, it may give names their type."""
        formula = self.parse(element, category)
        typed = formula and self.typed(formula, element.formula, restriction, types)
        if typed is None:
            self.excused.update(re.findall(r"\w+", element.formula.text))
        return typed

    def typed(self, formula: Formula, snippet: Snippet, restriction: Restriction | None, types: bool) -> Formula | None:
        new_values = {v.value + "'": v.value for v in assigned(formula)} if formula.op is Op.BECOMES_SUCH else {}
        known = {}
        for name, use in formula.free.items():
            symbol = self.symbols.get(new_values.get(name, name))
            if not symbol:
                self.undeclared(name, snippet.locate(use.span))
                return None
            if reason := gone(name, symbol) or (restriction and name not in new_values and restriction(name, symbol)):
                self.error(Code.NOT_ALLOWED, snippet.locate(use.span), reason)
                return None
            if symbol.type:
                known[name] = symbol.type
        untyped = formula.free.keys() - known.keys()
        if untyped and not types:
            return None  # Its declaration has the error.
        for name in annotated_carriers(formula) if "⦂" in snippet.text or "oftype" in snippet.text else ():
            if name not in self.symbols or self.symbols[name].role is not Role.SET:
                self.error(Code.TYPE, snippet.location, f"'{name}' is used as a type, but is not a carrier set")
                return None
        try:
            typed = infer_text(snippet.text, formula, tuple(known.items()))
        except FormulaError as error:
            if not (error.code is Code.UNTYPED and untyped & self.excused):
                self.error(error.code, snippet.locate(error.span), error.message)
            return None
        for name in untyped:
            self.symbols[name] = replace(self.symbols[name], type=typed.free[name].type)
        self.lint(typed, snippet, self.symbols)
        return typed

    def undeclared(self, name: str, location: Location) -> None:
        similar = tuple(get_close_matches(name, self.symbols, 3, 0.7))
        message = f"'{name}' is not declared" + (f": did you mean '{similar[0]}'?" if similar else "")
        if name.endswith("'") and name[:-1] in self.symbols:
            message = f"{name} is a new value, which only a witness or the ':∣' that assigns '{name[:-1]}' may mention"
        self.problems.append(Problem(Code.UNKNOWN_IDENTIFIER, location, message, details=UnknownName(similar)))

    def lint(self, formula: Formula, snippet: Snippet, visible: Mapping[str, object]) -> None:
        for variable in formula.bound:
            if variable.value in visible:
                message = f"this binds a new '{variable.value}', which hides the one outside"
                self.warn(Code.SHADOWING, snippet.locate(variable.span), message)
        if formula.op is Op.EXISTS and formula.args[0].op is Op.IMPLIES:
            message = "∃ over ⇒ holds as soon as the premise can be false: did you mean ∧?"
            self.warn(Code.EXISTENTIAL_IMPLICATION, snippet.locate(formula.span), message)
        if formula.bound:
            visible = {**visible, **dict.fromkeys(variable.value for variable in formula.bound)}
        for arg in formula.args:
            if arg.args:
                self.lint(arg, snippet, visible)


def gone(name: str, symbol: Symbol) -> str:
    return f"'{name}' disappeared in an earlier refinement" if symbol.role is Role.GONE else ""


def infer_text(text: str, formula: Formula, known: tuple[tuple[str, Type], ...]) -> Formula:
    """The text is part of the key because equal formulas can have different spans."""
    if (typed := INFERRED.get(key := (text, formula, known))) is None:
        typed = INFERRED[key] = infer(formula, dict(known))
    return typed


class Labels:
    """One scope of labels. It also names the elements that have none."""

    def __init__(self, scope: Scope, elements: Iterable[Element]) -> None:
        self.scope = scope
        self.written = {element.label.text for element in elements if element.label}
        self.taken: dict[str, Location] = {}

    def claim(self, label: Name) -> bool:
        if not label.text.strip():
            if label.location.span.start < label.location.span.end or self.scope.file.is_xml:
                self.scope.error(Code.INVALID_NAME, label.location, "a label cannot be empty")
        elif label.text in self.taken:
            note = Note(self.taken[label.text], "it is first used here")
            self.scope.error(Code.DUPLICATE_LABEL, label.location, f"the label '{label.text}' is already in use", note)
        else:
            self.taken[label.text] = label.location
            return True
        return False

    def label(self, element: Element, stem: str) -> str | None:
        """None if the element's label is at fault."""
        if element.label:
            return element.label.text if self.claim(element.label) else None
        stem = "thm" if element.theorem else stem
        name = next(name for n in count(1) if (name := f"{stem}{n}") not in self.written and name not in self.taken)
        self.taken[name] = element.mark
        return name
