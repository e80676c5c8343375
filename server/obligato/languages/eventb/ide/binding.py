"""The identifiers of one formula, and which of them it binds itself."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from obligato.core.source import Span
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.formula.parser import Category, parse
from obligato.languages.eventb.syntax.formula.tree import preorder

BINDER = re.compile(r"(?:[∀∃!#λ%⋃⋂{]|\bUNION\b|\bINTER\b)((?:[\w\s,↦()]|\|->)+)(?:·|\.(?!\.))")
BECOMES = re.compile(r"[(≔]|:[=:|∈∣]")


class Binding(NamedTuple):
    name: str
    declared: Span
    reach: Span


class Identifier(NamedTuple):
    name: str
    """Without a prime, unless it is bound with one."""
    span: Span
    binding: Binding | None
    is_write: bool


class Scanned(NamedTuple):
    identifiers: tuple[Identifier, ...]
    bindings: tuple[Binding, ...]
    """An inner one comes after those around it."""


def bindings_in(text: str, category: Category, plain_words: frozenset[str]) -> Iterator[Binding]:
    try:
        for binder in preorder(parse(text, category, plain_words)):
            for variable in binder.bound:
                # Its span may take in brackets, or a type.
                word = re.compile(lexicon().identifier).search(text, variable.span.start)
                yield Binding(variable.value, Span(*word.span()) if word else variable.span, binder.span)
    except FormulaError:
        # In a formula that is still being typed, a binder reaches to the end.
        for head in BINDER.finditer(text):
            for word in re.compile(lexicon().identifier).finditer(text, *head.span(1)):
                yield Binding(word[0], Span(*word.span()), Span(head.start(), len(text)))


@lru_cache(maxsize=10_000)
def scan(text: str, category: Category, plain_words: frozenset[str]) -> Scanned:
    bindings, found = tuple(bindings_in(text, category, plain_words)), []
    targets_end = sign.start() if category == "assignment" and (sign := BECOMES.search(text)) else 0
    for token in lexicon().token.finditer(text):
        if token.lastgroup == "IDENTIFIER" and (token[0] in plain_words or token[0] not in lexicon().terminals):
            name, (start, end) = unicodedata.normalize("NFC", token[0]), token.span()
            binding = next((b for b in bindings[::-1] if b.name == name and b.reach.start <= start < b.reach.end), None)
            is_primed = name.endswith("'") and not binding
            found.append(
                Identifier(name[: len(name) - is_primed], Span(start, end - is_primed), binding, start < targets_end)
            )
    return Scanned(tuple(found), bindings)
