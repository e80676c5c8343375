"""Keeps the parsers' tables in the cache, since making them takes longer than checking most models."""

import io
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import lark
from lark import Lark, Transformer

from obligato.core.user_folders import SEAL_SIZE, cache_file, seal


def lalr_parser(name: str, grammar: str, builder: Transformer[Any, Any], **options: Any) -> Lark:
    """Return a parser for the grammar. Lark's own cache is not used, since it would not notice a changed byte."""
    recipe = repr((grammar, options, lark.__version__)).encode() + pickle.dumps(builder)
    path = Path(named) if (named := cache_file(f"{name}.tables")) else None
    with suppress(OSError):
        if path and (data := path.read_bytes())[:SEAL_SIZE] == seal(recipe + data[SEAL_SIZE:]):
            return Lark.load(io.BytesIO(data[SEAL_SIZE:]))
    parser = Lark(grammar, parser="lalr", lexer="basic", transformer=builder, **options)
    if path:
        parser.save(saved := io.BytesIO())
        # A file that is cut short, or that two processes write at once, fails its seal.
        with suppress(OSError):
            path.write_bytes(seal(recipe + saved.getvalue()) + saved.getvalue())
    return parser
