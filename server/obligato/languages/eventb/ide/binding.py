"""Finds the identifiers in the text of one formula, and which of them it binds, even if it does not parse."""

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

_BINDER = re.compile(r"(?:[∀∃!#λ%⋃⋂{]|\bUNION\b|\bINTER\b)((?:[\w\s,↦()]|\|->)+)(?:·|\.(?!\.))")
_MAY_BIND = re.compile(r"[∀∃!#λ%⋃⋂∣·]|UNION|INTER|\|(?!->)|(?<!\.)\.(?!\.)")
_BECOMES = re.compile(r"[(≔]|:[=:|∈∣]")


class Binding(NamedTuple):
    """A binding is a bound variable, with the place of its name and the span in which it is visible."""

    name: str
    declared: Span
    reach: Span


class Identifier(NamedTuple):
    name: str
    """This is the name without its prime, unless it is bound with one."""
    span: Span
    binding: Binding | None
    is_write: bool
    """This says that an assignment assigns it here."""


class Scanned(NamedTuple):
    identifiers: tuple[Identifier, ...]
    bindings: tuple[Binding, ...]
    """An inner binding comes after those around it."""


def _bindings_in(text: str, category: Category, plain_words: frozenset[str]) -> Iterator[Binding]:
    if not _MAY_BIND.search(text):
        return
    try:
        for binder in preorder(parse(text, category, plain_words)):
            for variable in binder.bound:
                # Its span may take in brackets, or a type.
                word = re.compile(lexicon().identifier).search(text, variable.span.start)
                yield Binding(variable.value, Span(*word.span()) if word else variable.span, binder.span)
    except FormulaError:
        # In a formula that is still being typed, a binder reaches to the end.
        for head in _BINDER.finditer(text):
            for word in re.compile(lexicon().identifier).finditer(text, *head.span(1)):
                yield Binding(word[0], Span(*word.span()), Span(head.start(), len(text)))


@lru_cache(maxsize=10_000)
def scan(text: str, category: Category, plain_words: frozenset[str]) -> Scanned:
    bindings = tuple(_bindings_in(text, category, plain_words))
    sign = _BECOMES.search(text) if category == "assignment" else None
    targets_end = sign.start() if sign else 0
    identifiers = []
    for token in lexicon().token.finditer(text):
        if token.lastgroup == "IDENTIFIER" and (token[0] in plain_words or token[0] not in lexicon().terminals):
            name = unicodedata.normalize("NFC", token[0])
            start, end = token.span()
            binding = next((b for b in bindings[::-1] if b.name == name and b.reach.start <= start < b.reach.end), None)
            if name.endswith("'") and not binding:
                name, end = name[:-1], end - 1
            identifiers.append(Identifier(name, Span(start, end), binding, is_write=start < targets_end))
    return Scanned(tuple(identifiers), bindings)
