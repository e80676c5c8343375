"""Chooses the reader for a file, and caches what it has read. It works on the given text, and never on the disk."""

import re
from typing import TYPE_CHECKING

from obligato.core.codes import Code
from obligato.core.lazy import lazy_module
from obligato.core.memo import Cache
from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.syntax.components import FileSyntax
from obligato.languages.eventb.syntax.outline import read_text

if TYPE_CHECKING:
    from obligato.languages.eventb.syntax import rodin
else:
    rodin = lazy_module("obligato.languages.eventb.syntax.rodin")

XML_EXTENSIONS = (".bum", ".buc")
_PROB_EXPORT = re.compile(r"\s*(package\(\s*load_event_b_project)\(")


def is_xml(source: Source) -> bool:
    return source.path.lower().endswith(XML_EXTENSIONS) or source.text.startswith("<?xml")


def read_file(source: Source, cache: Cache) -> FileSyntax:
    files = cache.memo(FileSyntax)
    return files.get(source.path, source.text, lambda: _read_uncached(source, files.latest(source.path)))


def _read_uncached(source: Source, earlier: FileSyntax | None) -> FileSyntax:
    if export := _PROB_EXPORT.match(source.text):
        message = "this is a ProB export (a Prolog term), not Event-B text: check the project's .bum and .buc files"
        return FileSyntax(problems=(Problem(Code.UNSUPPORTED, Location(source.path, Span(*export.span(1))), message),))
    if is_xml(source):
        return rodin.read_rodin(source)
    return read_text(source, earlier)
