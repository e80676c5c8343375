"""Keeps the parsers' tables in the cache, since making them takes longer than checking most models."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from lark import Lark

from obligato.core.resources import SEAL_SIZE, cache_file, seal


def is_intact(path: Path) -> bool:
    """Lark notices tables that are stale, but not a changed byte, which could change what a formula means."""
    with suppress(OSError):
        data = path.read_bytes()
        return data[-SEAL_SIZE:] == seal(data[:-SEAL_SIZE])
    return False


def lalr_parser(name: str, grammar: str, **options: Any) -> Lark:
    options |= {"parser": "lalr", "lexer": "basic"}
    if not (named := cache_file(f"{name}.tables")):
        return Lark(grammar, **options)
    if is_intact(path := Path(os.path.realpath(named))):
        return Lark(grammar, cache=str(path), **options)
    draft = path.with_suffix(f".{os.urandom(4).hex()}")
    try:
        parser = Lark(grammar, cache=str(draft), **options)
        with suppress(OSError):
            draft.write_bytes((data := draft.read_bytes()) + seal(data))
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
    return parser
