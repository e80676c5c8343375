"""Reads the keywords, operators and built-in functions of a language, from vocabulary/."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from obligato.core.resources import read_resource


class Word(NamedTuple):
    text: str
    meaning: str
    ascii: str = ""
    name: str = ""
    """This is what to type after a backslash."""
    parameters: Sequence[str] = ()
    places: Sequence[str] = ()
    """These say where completion offers the word."""
    snippet: str = ""
    forwards: bool = False
    """Its first argument names what gets the others."""


@cache
def vocabulary(language: str) -> Mapping[str, Word]:
    entries = tomllib.loads(read_resource("vocabulary", f"{language}.toml"))
    return {text: Word(text, e) if isinstance(e, str) else Word(text, **e) for text, e in entries.items()}
