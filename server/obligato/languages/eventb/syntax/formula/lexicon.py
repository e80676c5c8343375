"""The spellings of the mathematical language, read from the grammar."""

import ast
import re
import unicodedata
from functools import cache
from typing import NamedTuple

from obligato.core.look_alikes import IN_UNICODE, Alphabet
from obligato.core.messages import PRIVATE_USE
from obligato.languages.eventb.syntax.formula.grammar import grammar_text

ALPHABET = Alphabet("Event-B", IN_UNICODE)


class Lexicon(NamedTuple):
    spellings: dict[str, list[str]]
    """By terminal, with the Unicode spelling first."""
    terminals: dict[str, str]
    """By spelling."""
    ascii_words: frozenset[str]
    """Words such as `or` and `NAT`, which Rodin itself takes for identifiers."""
    identifier: str
    token: re.Pattern[str]


@cache
def lexicon() -> Lexicon:
    # Lark's own lexer orders whole terminals by width, which would read `<->>` as `<->` and `>`.
    definitions = dict(re.findall(r"^([A-Z_0-9]+): (.*)$", grammar_text(), re.MULTILINE))
    spellings = {
        name: [ast.literal_eval(text) for text in re.findall(r'"(?:\\.|[^"])+"', definition)]
        for name, definition in definitions.items()
        if definition.startswith('"')
    }
    terminals = {text: name for name, texts in spellings.items() for text in texts}
    # What decomposes accents also makes ≠ an = and a stroke.
    terminals |= {unicodedata.normalize("NFD", text): name for text, name in terminals.items()}
    identifier, number = (definitions[name].strip("/") for name in ("IDENTIFIER", "NUMBER"))
    symbols = "|".join(map(re.escape, sorted(terminals, key=len, reverse=True)))
    token = re.compile(rf"(?P<IDENTIFIER>{identifier})|(?P<NUMBER>{number})|(?P<symbol>{symbols})|(?P<stray>\S)")
    words = frozenset(text for texts in spellings.values() for text in texts[1:] if text.isalnum())
    return Lexicon(spellings, terminals, words, identifier, token)


def is_reserved(name: str) -> bool:
    return name in lexicon().terminals and name not in lexicon().ascii_words


def displayable(text: str) -> str:
    """No ordinary font has Rodin's private-use operators."""
    return text if text.isprintable() else text.translate(PRIVATE_USE)
