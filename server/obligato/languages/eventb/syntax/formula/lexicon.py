"""Reads from the grammar how each symbol of the mathematical language may be spelt."""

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
    """This lists the spellings of each terminal, with the Unicode one first."""
    terminals: dict[str, str]
    """This maps each spelling to its terminal."""
    ascii_words: frozenset[str]
    """These are the operators spelt as ASCII words, such as `or` and `NAT`, which Rodin takes for identifiers."""
    identifier: str
    """This is the regular expression for an identifier."""
    token: re.Pattern[str]
    """This matches one token, in the group `IDENTIFIER`, `NUMBER`, `symbol` or `stray`."""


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
    # A tool that decomposes accents also turns ≠ into = and a stroke.
    terminals |= {unicodedata.normalize("NFD", text): name for text, name in terminals.items()}
    identifier, number = (definitions[name].strip("/") for name in ("IDENTIFIER", "NUMBER"))
    symbols = "|".join(map(re.escape, sorted(terminals, key=len, reverse=True)))
    token = re.compile(rf"(?P<IDENTIFIER>{identifier})|(?P<NUMBER>{number})|(?P<symbol>{symbols})|(?P<stray>\S)")
    words = frozenset(text for texts in spellings.values() for text in texts[1:] if text.isalnum())
    return Lexicon(spellings, terminals, words, identifier, token)


def is_reserved(name: str) -> bool:
    return name in lexicon().terminals and name not in lexicon().ascii_words


def displayable(text: str) -> str:
    """Return the text with Rodin's private-use operators in ASCII, since no ordinary font has them."""
    return text if text.isprintable() else text.translate(PRIVATE_USE)
