"""Parses one formula, and words its syntax errors."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal
from weakref import WeakValueDictionary

from lark import Lark, Token, UnexpectedToken

from obligato.core.codes import Code
from obligato.core.messages import listing
from obligato.core.source import Span
from obligato.languages.eventb.syntax.formula.builder import FormulaBuilder, FormulaError, extent
from obligato.languages.eventb.syntax.formula.grammar import load_parser
from obligato.languages.eventb.syntax.formula.lexicon import ALPHABET, displayable, lexicon
from obligato.languages.eventb.syntax.formula.tree import Formula

Category = Literal["predicate", "expression", "assignment"]
PUNCTUATION = ("RPAR", "RSQB", "RBRACE", "_DOT", "_BAR", "BECOMES", "BECOMES_IN", "BECOMES_SUCH", "_COMMA")
# Beyond the latest few, only for as long as a model has the formula.
PARSED: WeakValueDictionary[object, Formula] = WeakValueDictionary()


@cache
def formula_parser() -> Lark:
    return load_parser("formula", ["predicate", "expression", "assignment"], FormulaBuilder())


@lru_cache(maxsize=256)
def parse(text: str, category: Category, plain_words: frozenset[str] = frozenset()) -> Formula:
    """`plain_words` are ASCII operator words that the model uses as names. Raises FormulaError."""
    if (formula := PARSED.get(key := (text, category, plain_words))) is None:
        formula = PARSED[key] = parse_anew(*key)
    return formula


def parse_anew(text: str, category: Category, plain_words: frozenset[str]) -> Formula:
    parser = formula_parser().parse_interactive(start=category)
    read: list[Token] = []
    try:
        for token in tokens(text, plain_words):
            parser.feed_token(token)
            read.append(token)
        formula: Formula = parser.feed_eof(read[-1] if read else None)  # type: ignore[no-untyped-call]
    except UnexpectedToken as error:
        if culprit := ALPHABET.culprit(text, 0, len(text)):
            raise FormulaError(Code.SYNTAX, *culprit) from None
        raise unexpected(error.token, read, category) from None
    return formula


def tokens(text: str, plain_words: frozenset[str]) -> Iterator[Token]:
    words = lexicon()
    for match in words.token.finditer(text):
        spelling, group = match.group(), match.lastgroup
        if group == "stray":
            raise FormulaError(Code.SYNTAX, Span(*match.span()), ALPHABET.complaint(spelling))
        terminal = None if spelling in plain_words else words.terminals.get(spelling)
        yield Token(terminal or str(group), spelling, match.start(), end_pos=match.end())


def unexpected(token: Token, read: list[Token], category: Category) -> FormulaError:
    wanted = listing(expectations(acceptable_after(read, category), category), "or")
    if token.type != "$END":
        advice = {"BECOMES": "; an assignment belongs after 'then'"} if category == "predicate" else {}
        message = f"expected {wanted}, but found '{token}'{advice.get(token.type, '')}"
        return FormulaError(Code.SYNTAX, extent(token), displayable(message))
    if not read:
        return FormulaError(Code.SYNTAX, Span(0, 0), f"expected {'a' if category == 'predicate' else 'an'} {category}")
    return FormulaError(Code.SYNTAX, extent(read[-1]), displayable(f"expected {wanted} after '{read[-1]}'"))


def acceptable_after(read: list[Token], category: Category) -> set[str]:
    # The failed parser has already made reductions that narrow its choices, so start afresh.
    parser = formula_parser().parse_interactive(start=category)
    for token in read:
        parser.feed_token(token)
    terminals: set[str] = parser.accepts()  # type: ignore[no-untyped-call]
    return terminals


def expectations(terminals: set[str], category: Category) -> list[str]:
    if "FORALL" in terminals:
        return ["a predicate"]
    if "EMPTY" in terminals:
        return ["an expression"]
    if terminals == {"NUMBER"}:
        return ["a number (bracket any other negated operand)"]
    if terminals == {"IDENTIFIER"}:
        return ["the name of a variable"]
    wanted = [f"'{lexicon().spellings[name][0]}'" for name in PUNCTUATION if name in terminals]
    if "EQUAL" in terminals:
        wanted.append("a comparison such as '=' or '∈'")
    elif "PLUS" in terminals or "AND" in terminals:
        wanted.append("an operator")
    if "$END" in terminals:
        wanted.append(f"the end of the {category}")
    return wanted or ["'('"]
