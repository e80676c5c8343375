"""Respells a formula for Rodin or for text, and keeps its layout."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from textwrap import dedent

from obligato.core.edits import Edit, apply_edits, insertion
from obligato.core.source import LINE_BREAK, Location, Source, Span
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.formula.parser import Category, parse
from obligato.languages.eventb.syntax.formula.printer import BINDER, INFIX_LEVELS, Printer, level
from obligato.languages.eventb.syntax.formula.tree import IMPLICIT, Formula, Op, preorder

_ODD_SPACE = re.compile(r"[^\S\n]")
_EMPTY_BRACES = re.compile(r"\{\s*\}")
_BINDS = re.compile("[∀∃λ⋃⋂∣]")


def words_of(formula: str) -> str:
    """Return the formula's tokens with one space between them, so that layout makes no difference."""
    return " ".join(token.group() for token in lexicon().token.finditer(formula))


def _tidied(formula: str) -> str:
    """Return the formula without blank lines, and without the indentation that its place in a file gave it."""
    text = _ODD_SPACE.sub(" ", LINE_BREAK.sub("\n", unicodedata.normalize("NFC", formula)).expandtabs(4))
    first, *others = [line.rstrip() for line in text.split("\n") if line.strip()] or [""]
    rest = dedent("\n".join(others))
    return f"{first.strip()}\n{rest}".rstrip()


def _respelt(formula: str, names: Collection[str], spell: Callable[[str], str]) -> str:
    """Respell every symbol that is not among the names, and part those that would merge into one token."""
    pattern, terminals = lexicon().token, lexicon().terminals
    pieces, position, previous = [], 0, ""
    for token in pattern.finditer(formula):
        word, gap = token.group(), formula[position : token.start()]
        word = spell(terminals[word]) if word in terminals and word not in names else word
        if previous and not gap:
            joint = pattern.match(previous + word)
            if joint and joint.end() > len(previous):
                gap = " "
        pieces += [gap, word]
        position, previous = token.end(), word
    return "".join(pieces)


def for_text(formula: str, printer: Printer) -> str:
    """Return a formula in the printer's spelling. It must be in Rodin's, where every ASCII word is a name."""
    return _respelt(formula, lexicon().ascii_words, printer.spell)


def for_rodin(formula: str, category: Category, names: Collection[str]) -> str:
    """Return a formula as Rodin spells it. `names` are the ASCII words, such as `or`, that are not operators here."""
    text = _EMPTY_BRACES.sub("∅", _respelt(_tidied(formula), names, Printer(private_use=True).spell))
    if not _BINDS.search(text):
        return text
    try:
        tree = parse(text, category, lexicon().ascii_words)
    except FormulaError:
        return text
    return apply_edits(Source("", text), _edits_for_rodin_grammar(tree, text)).text


def _edits_for_rodin_grammar(formula: Formula, text: str) -> Iterator[Edit]:
    """Yield the edits that Rodin's stricter grammar needs.

    It wants brackets around a binder that is an operand, and `↦` for the commas of `{x, y ∣ P}`.
    """

    def bracketed(operand: Formula) -> list[Edit]:
        start, end = operand.span
        return [insertion("", start, "("), insertion("", end, ")")]

    for node in preorder(formula):
        if node.op in INFIX_LEVELS or node.op is Op.NOT:
            for operand in node.args:
                if level(operand) == BINDER and text[operand.span.start] != "(":
                    yield from bracketed(operand)
        member = node.args[-1] if node.op is Op.SET_OF and node.value == IMPLICIT else None
        while member and member.op is Op.MAPLET:
            member, last = member.args
            gap = Span(member.span.end, last.span.start)
            if text[gap.start : gap.end].strip() == ",":
                yield Edit(Location("", gap), " ↦ ")
                if last.op is Op.MAPLET:
                    yield from bracketed(last)
