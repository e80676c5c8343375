"""Chooses the reader for a file."""

import re
from functools import lru_cache

from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span
from obligato.eventb.syntax import FileSyntax
from obligato.eventb.text.outline import read_text
from obligato.eventb.text.rodin import read_rodin

XML_EXTENSIONS = (".bum", ".buc")
PROB_EXPORT = re.compile(r"\s*(package\(\s*load_event_b_project)\(")


@lru_cache(maxsize=256)
def read_file(source: Source) -> FileSyntax:
    if export := PROB_EXPORT.match(source.text):
        message = "this is a ProB export (a Prolog term), not Event-B text: check the project's .bum and .buc files"
        return FileSyntax(problems=(Problem("unsupported", Location(source.path, Span(*export.span(1))), message),))
    if source.path.lower().endswith(XML_EXTENSIONS) or source.text.startswith("<?xml"):
        return read_rodin(source)
    return read_text(source)
