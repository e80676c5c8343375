"""Defines the text of a formula while it is being respelt, and one step of that respelling."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from obligato.core.source import Span
from obligato.languages.eventb.syntax.extent import CLOSERS, ENDS_OPERAND, OPENERS
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.formula.parser import Category
from obligato.languages.eventb.syntax.formula.printer import Printer
from obligato.languages.eventb.syntax.formula.types import Type

OPEN, CLOSE = "\ue200", "\ue201"
"""A step writes these for parentheses that keep the meaning. At the end, those that make no difference are dropped."""
AS_PARENTHESES = str.maketrans(OPEN + CLOSE, "()")
CONNECTIVES = frozenset({"AND", "OR", "IMPLIES", "IFF"})
_BEFORE_PREDICATE = frozenset({*CONNECTIVES, "NOT", "LPAR", "_DOT", "_BAR", "BECOMES_SUCH", ""})
_AFTER_PREDICATE = frozenset({*CONNECTIVES, "RPAR", "RBRACE", "_BAR", ""})


class Token(NamedTuple):
    kind: str
    """This is its terminal in the grammar. It is empty before the first token and after the last."""
    text: str
    start: int
    end: int


class Change(NamedTuple):
    start: int
    end: int
    text: str


class Step(NamedTuple):
    """A step respells one habit."""

    span: Span
    message: str
    changes: tuple[Change, ...] = ()
    """These are in the order of the text. There are none if Event-B has no spelling that surely means the same."""
    is_certain: bool = False
    """This is set if the text can mean nothing else, so the step is right even if the formula has other errors."""


@dataclass(frozen=True)
class Draft:
    marked: str
    """This is the formula, with `OPEN` and `CLOSE` in it."""
    category: Category
    names: Mapping[str, Type | None]
    """These are the declared names that the formula mentions, with their types if those are known."""
    is_ascii: bool

    @cached_property
    def text(self) -> str:
        return self.marked.translate(AS_PARENTHESES)

    @cached_property
    def plain_words(self) -> frozenset[str]:
        return lexicon().ascii_words.intersection(self.names)

    @cached_property
    def tokens(self) -> list[Token]:
        tokens = []
        for match in lexicon().token.finditer(self.text):
            terminal = None if match.group() in self.plain_words else lexicon().terminals.get(match.group())
            tokens.append(Token(terminal or str(match.lastgroup), match.group(), *match.span()))
        return tokens

    def token(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else Token("", "", len(self.text), len(self.text))

    def kind(self, index: int) -> str:
        return self.token(index).kind

    def indices(self, *kinds: str) -> list[int]:
        return [index for index, token in enumerate(self.tokens) if token.kind in kinds]

    def span(self, first: int, last: int) -> Span:
        return Span(self.token(first).start, self.token(last).end)

    def between(self, first: int, last: int) -> str:
        """Return the text of the tokens from `first` to `last`, with both."""
        return self.marked[self.token(first).start : self.token(last).end]

    def replace(self, index: int, template: str) -> Change:
        return Change(self.token(index).start, self.token(index).end, self.spelt(template))

    def before(self, index: int, text: str) -> Change:
        return Change(self.token(index).start, self.token(index).start, text)

    def after(self, index: int, text: str) -> Change:
        return Change(self.token(index).end, self.token(index).end, text)

    def level(self, first: int) -> Iterator[int]:
        """Yield the tokens from `first` to the bracket that closes around it, without those inside other brackets."""
        depth = 0
        for index in range(first, len(self.tokens)):
            if self.kind(index) in CLOSERS:
                depth -= 1
            if depth < 0:
                return
            if depth == 0:
                yield index
            if self.kind(index) in OPENERS:
                depth += 1

    def last_before(self, first: int, *kinds: str) -> int:
        """Return the last token of the level that starts at `first`, or the last before one of these kinds."""
        last = first - 1
        for index in self.level(first):
            if self.kind(index) in kinds:
                break
            last = index
        return last

    def closer_of(self, opener: int) -> int | None:
        following = self.last_before(opener + 1) + 1
        return following if self.kind(following) in CLOSERS else None

    def follows_operand(self, index: int) -> bool:
        return self.kind(index - 1) in ENDS_OPERAND

    def may_start_predicate(self, index: int) -> bool:
        return self.kind(index - 1) in _BEFORE_PREDICATE

    def may_end_predicate(self, index: int) -> bool:
        return self.kind(index + 1) in _AFTER_PREDICATE

    def matches(self, pattern: str) -> Iterator[tuple[re.Match[str], int, int]]:
        """Yield each match that is made of whole tokens, with the first and the last of them."""
        firsts = {token.start: index for index, token in enumerate(self.tokens)}
        lasts = {token.end: index for index, token in enumerate(self.tokens)}
        for match in re.finditer(pattern, self.text):
            if match.start() in firsts and match.end() in lasts:
                yield match, firsts[match.start()], lasts[match.end()]

    def spelt(self, template: str) -> str:
        """Return a text that is written in Unicode as this file would write it."""
        printer, terminals = Printer(ascii_only=self.is_ascii), lexicon().terminals

        def spell(token: re.Match[str]) -> str:
            return printer.spell(terminals[token.group()]) if token.group() in terminals else token.group()

        return lexicon().token.sub(spell, template)

    def after_step(self, step: Step) -> "Draft":
        text, position = "", 0
        for change in step.changes:
            text = joined(joined(text, self.marked[position : change.start]), change.text)
            position = change.end
        return self.with_text(joined(text, self.marked[position:]))

    def with_text(self, marked: str) -> "Draft":
        return Draft(marked, self.category, self.names, self.is_ascii)


def joined(left: str, right: str) -> str:
    """Return the two texts side by side, with a space if two words would merge."""
    return f"{left} {right}" if re.fullmatch(r"[^\Wλ]{2}", left[-1:] + right[:1]) else left + right
