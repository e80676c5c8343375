"""Keeps the names and labels that are in scope, and parses and types one formula against them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import count
from typing import TYPE_CHECKING

from obligato.core.codes import Code
from obligato.core.edits import Edit
from obligato.core.lazy import lazy_module
from obligato.core.problems import Note, Problem, QuickFix, Severity, UnknownName
from obligato.core.source import Location, Span
from obligato.core.suggestions import Suggestions
from obligato.languages.eventb.semantics.formula_cache import FormulaCache
from obligato.languages.eventb.semantics.inference import annotated_carriers
from obligato.languages.eventb.syntax.components import Element, FileSyntax, Name, Snippet
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.lexicon import is_reserved, lexicon
from obligato.languages.eventb.syntax.formula.parser import Category
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, assigned
from obligato.languages.eventb.syntax.formula.types import Basic, Power, Type
from obligato.languages.eventb.syntax.typed_declarations import expression_of

if TYPE_CHECKING:
    from obligato.languages.eventb.habits import search as habits
else:
    habits = lazy_module("obligato.languages.eventb.habits.search")


class Role(StrEnum):
    """A role is what a name stands for. The value is how messages say it."""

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
"""A restriction returns why a name may not be used here, or an empty string if it may."""


@dataclass
class Scope:
    """A scope holds the visible names, and collects the problems that are found while they are used."""

    file: FileSyntax
    problems: list[Problem]
    formulas: FormulaCache
    symbols: dict[str, Symbol] = field(default_factory=dict)
    excused: set[str] = field(default_factory=set)
    """These names may lack a type because of an error that has already been reported."""
    suggestions: Suggestions = field(default_factory=Suggestions)

    def nested(self) -> "Scope":
        """Return a scope with a copy of these names, which adds to the same list of problems."""
        return Scope(self.file, self.problems, self.formulas, dict(self.symbols), set(self.excused), self.suggestions)

    def error(self, code: Code, location: Location, message: str, *related: Note) -> None:
        self.problems.append(Problem(code, location, message, related=related))

    def warn(self, code: Code, location: Location, message: str) -> None:
        self.problems.append(Problem(code, location, message, Severity.WARNING))

    def inherit(self, name: str, symbol: Symbol) -> None:
        """Add a name that another component or event has declared."""
        self.symbols[name] = symbol
        if symbol.type is None:
            self.excused.add(name)

    def declare(self, name: Name, role: Role) -> bool:
        """Declare a name, or report why it cannot be. Return whether it was declared."""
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
        """Return the types of the names, and report those that have none. `typed_by` is what should give them one."""
        types = {name: self.symbols[name].type for name in names}
        for name, type_ in types.items():
            if type_ is None and name not in self.excused:
                symbol = self.symbols[name]
                message = f"the {symbol.role} '{name}' has no type: add {typed_by} such as '{name} ∈ …'"
                self.error(Code.UNTYPED, symbol.location, message)
                self.excused.add(name)
        return types

    def parse(self, element: Element, category: Category) -> Formula | None:
        """Return the element's untyped formula, or None after reporting a syntax error."""
        snippet, words = element.formula, lexicon().ascii_words
        try:
            return self.formulas.parse(
                snippet.text, category, frozenset(word for word in words if word in self.symbols)
            )
        except FormulaError as error:
            if self.file.is_xml:  # There, `or` and `NAT` are plain names, so they may be bound too.
                try:
                    return self.formulas.parse(snippet.text, category, words)
                except FormulaError:
                    pass
            location = snippet.locate(error.span) if snippet.text.strip() else element.location
            self._report_in_formula(Problem(error.code, location, error.message), element, category)
        return None

    def check(
        self, element: Element, category: Category, restriction: Restriction | None = None, *, types: bool = False
    ) -> Formula | None:
        """Return the typed formula, or None after an error. With `types`, it may give names their type."""
        formula = self.parse(element, category)
        typed = self._typed(formula, element, category, restriction, types) if formula else None
        if typed is None:
            self.excused.update(re.findall(r"\w+", element.formula.text))
        return typed

    def _typed(
        self, formula: Formula, element: Element, category: Category, restriction: Restriction | None, types: bool
    ) -> Formula | None:
        snippet = element.formula
        new_values = {v.value + "'": v.value for v in assigned(formula)} if formula.op is Op.BECOMES_SUCH else {}
        known = {}
        for name, use in formula.free.items():
            symbol = self.symbols.get(new_values.get(name, name))
            if not symbol:
                self._report_in_formula(self._undeclared(name, snippet.locate(use.span)), element, category)
                return None
            reason = _not_gone(name, symbol)
            if not reason and restriction and name not in new_values:
                reason = restriction(name, symbol)
            if reason:
                self.error(Code.NOT_ALLOWED, snippet.locate(use.span), reason)
                return None
            if symbol.type:
                known[name] = symbol.type
        untyped = formula.free.keys() - known.keys()
        if untyped and not types:
            return None  # Its declaration has the error.
        if "⦂" in snippet.text or "oftype" in snippet.text:
            for name in annotated_carriers(formula):
                if name not in self.symbols or self.symbols[name].role is not Role.SET:
                    self.error(Code.TYPE, snippet.location, f"'{name}' is used as a type, but is not a carrier set")
                    return None
        try:
            typed = self.formulas.infer(snippet.text, formula, tuple(known.items()))
        except FormulaError as error:
            if not (error.code is Code.UNTYPED and untyped & self.excused):
                self._report_in_formula(
                    Problem(error.code, snippet.locate(error.span), error.message), element, category
                )
            return None
        for name in untyped:
            self.symbols[name] = replace(self.symbols[name], type=typed.free[name].type)
        self._lint(typed, snippet, frozenset())
        return typed

    def _undeclared(self, name: str, location: Location) -> Problem:
        similar = self.suggestions.similar(name, self.symbols, 3, 0.7)
        message = f"'{name}' is not declared" + (f": did you mean '{similar[0]}'?" if similar else "")
        if name.endswith("'") and name[:-1] in self.symbols:
            message = f"{name} is a new value, which only a witness or the ':∣' that assigns '{name[:-1]}' may mention"
        return Problem(Code.UNKNOWN_IDENTIFIER, location, message, details=UnknownName(similar))

    def _report_in_formula(self, problem: Problem, element: Element, category: Category) -> None:
        """Report an error in a formula. If a habit from another notation causes it, say so, and offer the fix."""
        snippet = element.formula
        words = dict.fromkeys(re.findall(r"\w+'|\w+", snippet.text.replace("λ", " ")))
        mentioned = (name for word in words for name in dict.fromkeys((word, word.removesuffix("'"))))
        names = tuple((name, self.symbols[name].type) for name in mentioned if name in self.symbols)
        habit = habits.habit_in(snippet.text, category, names, self.file.is_ascii)
        # A declared name that is like the unknown one is the likelier reading.
        if habit and not (problem.similar_names and snippet.locate(habit.span) == problem.location):
            problem = replace(problem, location=snippet.locate(habit.span), message=habit.message)
            # XML would need its own escapes, and the sign of a typed declaration is not the one in its formula.
            offset = expression_of(element).start if element.is_implied else 0
            if habit.changes and not self.file.is_xml and habit.changes[0].start >= offset:
                edits = tuple(Edit(snippet.locate(Span(start, end)), text) for start, end, text in habit.changes)
                problem = replace(problem, fixes=(QuickFix(f"Change to '{habit.respelt}'", edits),), details=None)
        self.problems.append(problem)

    def _lint(self, formula: Formula, snippet: Snippet, bound: frozenset[str]) -> None:
        """Warn of a bound variable that hides another name, of ∃ over ⇒, and of `id` applied to a set."""
        for variable in formula.bound:
            if variable.value in bound or variable.value in self.symbols:
                message = f"this binds a new '{variable.value}', which hides the one outside"
                self.warn(Code.SHADOWING, snippet.locate(variable.span), message)
        if formula.op is Op.EXISTS and formula.args[0].op is Op.IMPLIES:
            message = "∃ over ⇒ holds as soon as the premise can be false: did you mean ∧?"
            self.warn(Code.EXISTENTIAL_IMPLICATION, snippet.locate(formula.span), message)
        if formula.op is Op.APPLY and formula.args[0].op is Op.IDENTITY and isinstance(formula.type, Power):
            meant = "S <| id" if self.file.is_ascii else "S ◁ id"
            message = f"this applies the identity, and so is the set itself: for the identity on S, write '{meant}'"
            self.warn(Code.APPLIED_IDENTITY, snippet.locate(formula.span), message)
        if formula.bound:
            bound = bound.union(variable.value for variable in formula.bound)
        for arg in formula.args:
            if arg.args:
                self._lint(arg, snippet, bound)


def _not_gone(name: str, symbol: Symbol) -> str:
    """Return why the name may not be used, if an earlier refinement dropped that variable."""
    return f"'{name}' disappeared in an earlier refinement" if symbol.role is Role.GONE else ""


class Labels:
    """This is one scope of labels. It also numbers the elements that have none."""

    def __init__(self, scope: Scope, elements: Iterable[Element]) -> None:
        self.scope = scope
        self.written = {element.label.text for element in elements if element.label}
        self.taken: dict[str, Location] = {}
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        """For each stem, these are the numbers that have not been tried."""

    def claim(self, label: Name) -> bool:
        """Take a label, or report why it cannot be taken. Return whether it was."""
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
        """Return the element's label, or the first free one if it has none. Return None if its own is faulty."""
        if element.label:
            return element.label.text if self.claim(element.label) else None
        stem = "thm" if element.theorem else stem
        numbered = (f"{stem}{number}" for number in self._numbers[stem])
        name = next(name for name in numbered if name not in self.written and name not in self.taken)
        self.taken[name] = element.location
        return name
