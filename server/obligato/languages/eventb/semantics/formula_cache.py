"""Remembers parsed and typed formulas, so that an edit costs nothing for those that it leaves alone."""

from weakref import WeakValueDictionary

from obligato.languages.eventb.semantics.inference import infer
from obligato.languages.eventb.syntax.formula.parser import Category, parse
from obligato.languages.eventb.syntax.formula.tree import Formula
from obligato.languages.eventb.syntax.formula.types import Type


class FormulaCache:
    """A formula stays here only for as long as some model has it, so that edits leave nothing behind."""

    def __init__(self) -> None:
        self._parsed: WeakValueDictionary[object, Formula] = WeakValueDictionary()
        self._typed: WeakValueDictionary[object, Formula] = WeakValueDictionary()

    def parse(self, text: str, category: Category, plain_words: frozenset[str]) -> Formula:
        """Return the tree of a formula, or raise FormulaError."""
        key = (text, category, plain_words)
        formula = self._parsed.get(key)
        if formula is None:
            formula = self._parsed[key] = parse(text, category, plain_words)
        return formula

    def infer(self, text: str, formula: Formula, known: tuple[tuple[str, Type], ...]) -> Formula:
        """Return the formula with its types, or raise FormulaError."""
        # The text is in the key because equal formulas can have different spans.
        key = (text, formula, known)
        typed = self._typed.get(key)
        if typed is None:
            typed = self._typed[key] = infer(formula, dict(known))
        return typed
