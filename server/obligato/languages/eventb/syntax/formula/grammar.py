"""Loads grammars/eventb.lark, which holds the grammars of both formulas and the outline of a file."""

from functools import cache
from typing import Any

from lark import Lark, Transformer

from obligato.core.resources import read_resource
from obligato.syntax.tables import lalr_parser


@cache
def grammar_text() -> str:
    return read_resource("grammars", "eventb.lark")


def load_parser(name: str, starts: list[str], builder: Transformer[Any, Any]) -> Lark:
    """Return a parser that runs the builder at each reduction, so that nothing recurses on the input."""
    return lalr_parser(f"eventb-{name}", grammar_text(), builder, start=starts, maybe_placeholders=False)
