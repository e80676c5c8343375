"""Formats small texts."""

from textwrap import dedent

import pytest

from obligato.core.source import Source
from obligato.languages.registry import language_of
from obligato.syntax.formatting import Unformattable


def fmt(name, text):
    return language_of(name).formatted(Source(name, text)).text


def check(name, text, expected=None):
    """With no `expected`, the text is already well laid out."""
    text = dedent(text).lstrip("\n")
    expected = text if expected is None else dedent(expected).lstrip("\n")
    assert fmt(name, text) == expected
    assert fmt(name, expected) == expected


def refusal(name, text):
    with pytest.raises(Unformattable) as caught:
        fmt(name, text)
    problem = caught.value.problem
    return problem.code, text[slice(*problem.location.span)]
