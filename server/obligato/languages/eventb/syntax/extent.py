"""Finds where a formula ends in a text, since no dialect marks that."""

import re
from collections.abc import Collection

from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.keywords import HARD, WITHIN_EVENT, same_case, starts_line, terminal_of

_ATOMS = {"IDENTIFIER", "NUMBER", "TRUTH", "FALSITY", "TRUE", "FALSE", "BOOLEANS", "INTEGERS", "NATURALS", "POSITIVES"}
_ATOMS |= {"EMPTY", "IDENTITY", "FIRST", "SECOND", "PRED", "SUCC"}
OPENERS, CLOSERS = {"LPAR", "LSQB", "LBRACE"}, {"RPAR", "RSQB", "RBRACE"}
PREFIXES = {"FORALL", "EXISTS", "NOT", "FINITE", "PARTITION", "LAMBDA", "BIG_UNION", "BIG_INTER", "BOOL_OF", "LBRACE"}
PREFIXES |= {"POWERSET", "POWERSET1", "DOMAIN", "RANGE", "CARD", "MIN", "MAX", "UNION_OF", "INTER_OF"}
_STARTS_OPERAND = _ATOMS | PREFIXES
ENDS_OPERAND = _ATOMS | CLOSERS | {"INVERSE"}
_ASSIGNMENT = re.compile(r"\w+\s*(\([^\r\n@]*\)\s*|(,\s*\w+\s*)*)(≔|:[=:|∈∣])")


def _token_kind(token: re.Match[str]) -> str:
    return lexicon().terminals.get(token.group()) or str(token.lastgroup)


def operator_follows(code: str, word: re.Match[str]) -> bool:
    """Return whether an operator follows the word, which is then an operand, whatever it is called."""
    following = lexicon().token.search(code, word.end())
    if not following:
        return False
    kind = _token_kind(following)
    if kind in ("LPAR", "MINUS"):  # These start formulas too.
        return following.start() == word.end() and word.group().lower() not in HARD
    return kind != "stray" and kind not in _STARTS_OPERAND


def formula_end(code: str, start: int, header: str, declared: Collection[str]) -> int:
    """Return the offset at which the formula that begins at `start` ends.

    Two operands never touch in a formula, so a word after a complete operand starts something new. `header` is the
    component's first word, and `declared` has the declared names that look like keywords or operators.
    """
    end, depth, after_operand = start, 0, False
    for token in lexicon().token.finditer(code, start):
        text, kind = token.group(), _token_kind(token)
        if text == "@":
            break
        if kind == "IDENTIFIER" and terminal_of(text) and not operator_follows(code, token):
            if after_operand or (text not in declared and _cuts_formula_short(code, token, header)):
                break
        elif after_operand and depth <= 0 and kind in _STARTS_OPERAND:
            # Rossi needs no labels. Within one line, a missing operator is the likelier reading.
            start = token.start()
            if starts_line(code, start) or _ASSIGNMENT.match(code, start):
                break
        if kind in OPENERS:
            depth += 1
        elif kind in CLOSERS:
            depth -= 1
        end = token.end()
        after_operand = kind in ENDS_OPERAND or kind == "stray" or text in declared
    return end


def _cuts_formula_short(code: str, word: re.Match[str], header: str) -> bool:
    """Return whether a keyword that stands in the place of an operand ends the formula, and is not a name."""
    lower = word.group().lower()
    keywords = HARD if starts_line(code, word.start()) else WITHIN_EVENT
    return same_case(word.group(), header) and lower in keywords
