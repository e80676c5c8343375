"""Reads a text for formatting and respelling: the tokens of its outline, and the meaning that must not change."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from obligato.core.memo import Cache
from obligato.core.source import Source, Span
from obligato.languages.eventb.syntax.comments import with_delimiters
from obligato.languages.eventb.syntax.contents import declared_in, elements_in
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.formula.parser import Category, parse
from obligato.languages.eventb.syntax.formula.tree import Formula
from obligato.languages.eventb.syntax.outline import SIGNS, OutlineReader
from obligato.languages.eventb.syntax.reader import read_file
from obligato.syntax.formatting import Fact, Unformattable


class Token(NamedTuple):
    terminal: str
    span: Span


class Parsed(NamedTuple):
    formula: Formula
    plain_words: frozenset[str]


class _Recorder(OutlineReader):
    """This reader also keeps each token that it feeds to the parser."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.tokens: list[Token] = []

    def feed(self, terminal: str, text: str, span: Span) -> None:
        super().feed(terminal, text, span)
        self.tokens.append(Token(terminal, span))


class Text:
    def __init__(self, source: Source, inherited: Iterable[str] = ()) -> None:
        """Read the text. `inherited` has the names that other files declare for it.

        This raises Unformattable if the outline is broken, since a name may then be taken for a formula.
        """
        self.source, recorder = source, _Recorder(source)
        syntax = recorder.read()
        if syntax.problems:
            raise Unformattable(read_file(source, Cache()).problems[0])
        self.components, self.tokens, self.code = syntax.components, recorder.tokens, recorder.code
        self.comments = [with_delimiters(comment, source) for comment in syntax.comments]
        names = {name.text for component in self.components for name in declared_in(component)}
        self.taken_words = lexicon().ascii_words & {*names, *inherited}
        """These are the operator words, such as `or` and `NAT`, that the model uses as names."""
        self.formulas: dict[Span, Parsed] = {}
        """These are the formulas that have no syntax error, by their span."""
        for component in self.components:
            for element, category in elements_in(component):
                if not element.is_implied and (parsed := self._parsed(element.formula.text, category)):
                    self.formulas[element.formula.location.span] = parsed
        for sign, (_, span) in pairwise(self.tokens):
            if sign.terminal in SIGNS and (parsed := self._parsed(self.code[span.start : span.end], "expression")):
                self.formulas[span] = parsed

    def _parsed(self, text: str, category: Category) -> Parsed | None:
        for words in dict.fromkeys((self.taken_words, frozenset[str]())):
            with suppress(FormulaError):
                return Parsed(parse(text, category, words), words)
        return None

    def symbols(self, formula: Span) -> Iterator[Token]:
        words, plain = lexicon(), self.formulas[formula].plain_words
        for match in words.token.finditer(self.code, *formula):
            terminal = None if match.group() in plain else words.terminals.get(match.group())
            yield Token(terminal or str(match.lastgroup), Span(*match.span()))

    def meaning(self) -> Iterator[Fact]:
        """Yield what must stay the same. The grammar is deterministic, so the same tokens make the same outline."""
        for terminal, span in self.tokens:
            parsed = self.formulas.get(span)
            yield span.start, (terminal, parsed.formula if parsed else re.sub(r"\s+", " ", self.code[slice(*span)]))
        for component in self.components:
            for element, _ in elements_in(component):
                yield element.location.span.start, element.label.text if element.label else None
