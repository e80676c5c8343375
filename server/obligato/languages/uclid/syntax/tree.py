"""Holds the parse tree of one UCLID5 file."""

from dataclasses import dataclass

from obligato.core.problems import Problem
from obligato.languages.uclid.syntax import ast


@dataclass(frozen=True)
class FileSyntax:
    modules: tuple[ast.Module, ...]
    problems: tuple[Problem, ...]
    skipped_words: frozenset[str] = frozenset()
    """These are the names in text that could not be read, which may be declared there."""
