"""Parses one formula, and words its syntax errors. The result has no types yet."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal

from lark import Lark, Token, UnexpectedToken

from obligato.core.codes import Code
from obligato.core.messages import listing
from obligato.core.source import Span
from obligato.languages.eventb.syntax.formula.builder import FormulaBuilder, FormulaError, extent
from obligato.languages.eventb.syntax.formula.grammar import load_parser
from obligato.languages.eventb.syntax.formula.lexicon import ALPHABET, displayable, lexicon
from obligato.languages.eventb.syntax.formula.tree import Formula
from obligato.syntax.lalr import Parsing

Category = Literal["predicate", "expression", "assignment"]
_PUNCTUATION = ("RPAR", "RSQB", "RBRACE", "_DOT", "_BAR", "BECOMES", "BECOMES_IN", "BECOMES_SUCH", "_COMMA")


@cache
def _formula_parser() -> Lark:
    return load_parser("formula", ["predicate", "expression", "assignment"], FormulaBuilder())


@lru_cache(maxsize=256)
def parse(text: str, category: Category, plain_words: frozenset[str] = frozenset()) -> Formula:
    """Return the tree of a formula, or raise FormulaError.

    `plain_words` are the ASCII operator words that the model uses as names.
    """
    parser = _formula_parser().parse_interactive(start=category)
    read: list[Token] = []
    try:
        for token in _tokens(text, plain_words):
            parser.feed_token(token)
            read.append(token)
        formula: Formula = parser.feed_eof(read[-1] if read else None)  # type: ignore[no-untyped-call]
    except UnexpectedToken as error:
        if culprit := ALPHABET.culprit(text, 0, len(text)):
            raise FormulaError(Code.SYNTAX, *culprit) from None
        raise _unexpected_token_error(error.token, read, category) from None
    return formula


def _tokens(text: str, plain_words: frozenset[str]) -> Iterator[Token]:
    words = lexicon()
    for match in words.token.finditer(text):
        spelling, group = match.group(), match.lastgroup
        if group == "stray":
            raise FormulaError(Code.SYNTAX, Span(*match.span()), ALPHABET.complaint(spelling))
        terminal = None if spelling in plain_words else words.terminals.get(spelling)
        yield Token(terminal or str(group), spelling, match.start(), end_pos=match.end())


def _unexpected_token_error(token: Token, read: list[Token], category: Category) -> FormulaError:
    """Return the error for a token that cannot follow the tokens that were read."""
    wanted = listing(_expectations(_acceptable_after(read, category), category), "or")
    if token.type != "$END":
        message = f"expected {wanted}, but found '{token}'"
        if category == "predicate" and token.type == "BECOMES":
            message += "; an assignment belongs after 'then'"
        return FormulaError(Code.SYNTAX, extent(token), displayable(message))
    if not read:
        return FormulaError(Code.SYNTAX, Span(0, 0), f"expected {'a' if category == 'predicate' else 'an'} {category}")
    return FormulaError(Code.SYNTAX, extent(read[-1]), displayable(f"expected {wanted} after '{read[-1]}'"))


def _acceptable_after(read: list[Token], category: Category) -> set[str]:
    """Return the terminals that may follow the tokens that were read."""
    # The failed parser has already made reductions that narrow its choices, so start afresh.
    parsing = Parsing(_formula_parser(), category)
    return set(parsing.acceptable(parsing.stacks_along(token.type for token in read)[-1]))


def _expectations(terminals: set[str], category: Category) -> list[str]:
    """Return phrases that sum up the acceptable terminals for an error message."""
    if "FORALL" in terminals:
        return ["a predicate"]
    if "EMPTY" in terminals:
        return ["an expression"]
    if terminals == {"NUMBER"}:
        return ["a number (bracket any other negated operand)"]
    if terminals == {"IDENTIFIER"}:
        return ["the name of a variable"]
    wanted = [f"'{lexicon().spellings[name][0]}'" for name in _PUNCTUATION if name in terminals]
    if "EQUAL" in terminals:
        wanted.append("a comparison such as '=' or '∈'")
    elif "PLUS" in terminals or "AND" in terminals:
        wanted.append("an operator")
    if "$END" in terminals:
        wanted.append(f"the end of the {category}")
    return wanted or ["'('"]
