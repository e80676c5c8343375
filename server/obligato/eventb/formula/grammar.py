"""Loads grammars/eventb.lark."""

from functools import cache
from typing import Any

from lark import Lark, Transformer

from obligato.core.resources import read_resource


@cache
def grammar_text() -> str:
    return read_resource("grammars", "eventb.lark")


def load_parser(starts: list[str], builder: Transformer[Any, Any]) -> Lark:
    """The builder runs at each reduction, so that nothing recurses on the input."""
    return Lark(
        grammar_text(), parser="lalr", lexer="basic", start=starts, transformer=builder, maybe_placeholders=False
    )
