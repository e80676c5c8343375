"""Chooses the reader for a file."""

import re

from obligato.core.codes import Code
from obligato.core.memo import Memo
from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.syntax.components import FileSyntax
from obligato.languages.eventb.syntax.outline import read_text
from obligato.languages.eventb.syntax.rodin import read_rodin

XML_EXTENSIONS = (".bum", ".buc")
PROB_EXPORT = re.compile(r"\s*(package\(\s*load_event_b_project)\(")
READ = Memo[FileSyntax]()


def read_file(source: Source) -> FileSyntax:
    return READ.get(source.path, source.text, lambda: read_anew(source))


def read_anew(source: Source) -> FileSyntax:
    if export := PROB_EXPORT.match(source.text):
        message = "this is a ProB export (a Prolog term), not Event-B text: check the project's .bum and .buc files"
        return FileSyntax(problems=(Problem(Code.UNSUPPORTED, Location(source.path, Span(*export.span(1))), message),))
    if source.path.lower().endswith(XML_EXTENSIONS) or source.text.startswith("<?xml"):
        return read_rodin(source)
    return read_text(source, READ.latest(source.path))
