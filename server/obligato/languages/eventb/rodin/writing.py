"""Makes the new content of a file that is to hold a component, as text or as XML. It writes nothing to the disk.

No content is accepted until it has been read back as exactly that component.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from obligato.core.codes import Code
from obligato.core.problems import Problem
from obligato.core.source import Source
from obligato.languages.eventb.rodin.side import Side, category_of
from obligato.languages.eventb.rodin.text_patcher import patched_text, rewritten_text
from obligato.languages.eventb.rodin.text_writer import CASES, TextWriter
from obligato.languages.eventb.rodin.tree import Node, first_difference
from obligato.languages.eventb.rodin.xml_writer import new_xml, patched_xml
from obligato.languages.eventb.syntax.components import CAMILLEX_EXTENSIONS, Element
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.formula.parser import parse

_MOST_PASSES = 4


class Unwritable(Exception):
    def __init__(self, node: Node, form: str) -> None:
        super().__init__(form)
        advice = "correct it, or rename it or the names that it uses"
        message = f"{node.kind.noun} '{node.name}' cannot be written as {form} that means the same: {advice}"
        self.problem = Problem(Code.UNWRITABLE, node.name_location, message)


class Written(NamedTuple):
    source: Source
    is_laid_out_afresh: bool = False


def _read_back(side: Side, source: Source, name: str) -> Node | None:
    """Return the component as it reads in the new source, or None if that has errors or changes another component."""
    after = side.with_source(source)
    before = [part.name.text for part in side.components_in(source.path)] if source.path in side.sources else [name]
    if after.problems_in(source.path) or [part.name.text for part in after.components_in(source.path)] != before:
        return None
    for other in (other for other in before if other != name):
        was, now = side.node(source.path, other), after.node(source.path, other)
        if not was or not now or not was.says_the_same_as(now):
            return None
    return after.node(source.path, name)


def as_xml(side: Side, path: str, old: Node | None, new: Node) -> Written:
    """Return an XML file with the new component in the place of the old one, or raise Unwritable."""
    source = patched_xml(side.sources[path], old, new) if old else Source(path, new_xml(new))
    reread = _read_back(side, source, new.name)
    if not reread or not reread.says_the_same_as(new):
        raise Unwritable(first_difference(new, reread), "Rodin's XML")
    return Written(source)


def as_text(side: Side, path: str, old: Node | None, new: Node) -> Written:
    """Return a text with the new component in the place of the old one, or raise Unwritable.

    The old layout is kept if that is possible. Otherwise the component is written afresh, in each case of keywords
    until one reads back.
    """
    if old and (patched := _patched_until_right(side, side.sources[path], old, new)):
        return Written(patched)
    attempts = []
    for case in CASES:
        writer = TextWriter(case, has_colons=path.lower().endswith(CAMILLEX_EXTENSIONS))
        if old:
            source = rewritten_text(side.sources[path], old, new, writer)
        else:
            source = Source(path, "\n".join([*writer.component(new), ""]))
        reread = _read_back(side, source, new.name)
        if reread and reread.says_the_same_as(new):
            return Written(source, is_laid_out_afresh=bool(old))
        attempts.append(source)
    raise Unwritable(first_difference(new, side.with_source(attempts[0]).node(path, new.name)), "text")


def _patched_until_right(side: Side, source: Source, old: Node, new: Node) -> Source | None:
    """Patch the text until it reads back as the new component. Return None if a few passes do not achieve that."""
    with suppress(ValueError):  # Edits can overlap where a comment stands inside what they replace.
        for _ in range(_MOST_PASSES):
            source = patched_text(source, side.with_source(source).file_at(source.path), old, new)
            reread = _read_back(side, source, new.name)
            if not reread:
                break
            if reread.says_the_same_as(new):
                return source
            old = reread
    return None


def syntax_errors(new: Node, old: Node | None) -> Iterator[Problem]:
    """Yield the syntax errors in the formulas that the old component does not have.

    Such an error can hide a misspelt keyword, which changes the meaning of what follows it.
    """
    known = {node.words for node in old.walk() if node.kind.formula_attribute} if old else set()
    for node in new.walk():
        element = node.origin
        if isinstance(element, Element) and node.words not in known:
            names = lexicon().ascii_words & set(node.words.split())
            try:
                parse(element.formula.text, category_of(node.kind), names)
            except FormulaError as error:
                yield Problem(
                    error.code, element.formula.locate(error.span) if node.words else node.name_location, error.message
                )
