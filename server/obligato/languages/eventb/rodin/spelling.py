"""Respells a formula for Rodin or for text, keeping its layout."""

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

ODD_SPACE = re.compile(r"[^\S\n]")
EMPTY_BRACES = re.compile(r"\{\s*\}")
BINDS = re.compile("[∀∃λ⋃⋂∣]")


def words_of(formula: str) -> str:
    return " ".join(token.group() for token in lexicon().token.finditer(formula))


def tidied(formula: str) -> str:
    """Without blank lines, and without the indentation that its place in a file gave it."""
    text = ODD_SPACE.sub(" ", LINE_BREAK.sub("\n", unicodedata.normalize("NFC", formula)).expandtabs(4))
    first, *others = [line.rstrip() for line in text.split("\n") if line.strip()] or [""]
    return f"{first.strip()}\n{dedent(chr(10).join(others))}".rstrip()


def respelt(formula: str, names: Collection[str], spell: Callable[[str], str]) -> str:
    pattern, terminals = lexicon().token, lexicon().terminals
    pieces, position, previous = [], 0, ""
    for token in pattern.finditer(formula):
        word, gap = token.group(), formula[position : token.start()]
        word = spell(terminals[word]) if word in terminals and word not in names else word
        if previous and not gap and (joint := pattern.match(previous + word)) and joint.end() > len(previous):
            gap = " "
        pieces += [gap, word]
        position, previous = token.end(), word
    return "".join(pieces)


def for_text(formula: str, printer: Printer) -> str:
    """Of a formula in Rodin's spelling, where every ASCII word is a name."""
    return respelt(formula, lexicon().ascii_words, printer.spell)


def for_rodin(formula: str, category: Category, names: Collection[str]) -> str:
    """`names` are the ASCII words, such as `or`, that are no operators here."""
    text = EMPTY_BRACES.sub("∅", respelt(tidied(formula), names, Printer(private_use=True).spell))
    if not BINDS.search(text):
        return text
    try:
        tree = parse(text, category, lexicon().ascii_words)
    except FormulaError:
        return text
    return apply_edits(Source("", text), strictures(tree, text)).text


def strictures(formula: Formula, text: str) -> Iterator[Edit]:
    """Rodin wants brackets around a binder that is an operand, and `↦` for the commas of `{x, y ∣ P}`."""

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
            if text[slice(*(gap := Span(member.span.end, last.span.start)))].strip() == ",":
                yield Edit(Location("", gap), " ↦ ")
                yield from bracketed(last) if last.op is Op.MAPLET else ()
