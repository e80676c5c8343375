"""Finds where a formula ends, which no dialect marks."""

import re
from collections.abc import Collection

from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.keywords import HARD, WITHIN_EVENT, same_case, starts_line, terminal_of

ATOMS = {"IDENTIFIER", "NUMBER", "TRUTH", "FALSITY", "TRUE", "FALSE", "BOOLEANS", "INTEGERS", "NATURALS", "POSITIVES"}
ATOMS |= {"EMPTY", "IDENTITY", "FIRST", "SECOND", "PRED", "SUCC"}
OPENERS, CLOSERS = {"LPAR", "LSQB", "LBRACE"}, {"RPAR", "RSQB", "RBRACE"}
PREFIXES = {"FORALL", "EXISTS", "NOT", "FINITE", "PARTITION", "LAMBDA", "BIG_UNION", "BIG_INTER", "BOOL_OF", "LBRACE"}
PREFIXES |= {"POWERSET", "POWERSET1", "DOMAIN", "RANGE", "CARD", "MIN", "MAX", "UNION_OF", "INTER_OF"}
STARTS_OPERAND = ATOMS | PREFIXES
ENDS_OPERAND = ATOMS | CLOSERS | {"INVERSE"}
ASSIGNMENT = re.compile(r"\w+\s*(\([^\r\n@]*\)\s*|(,\s*\w+\s*)*)(≔|:[=:|∈∣])")


def token_kind(token: re.Match[str]) -> str:
    return lexicon().terminals.get(token.group()) or str(token.lastgroup)


def operator_follows(code: str, word: re.Match[str]) -> bool:
    """So the word is an operand, whatever it is called."""
    following = lexicon().token.search(code, word.end())
    if not following:
        return False
    kind = token_kind(following)
    if kind in ("LPAR", "MINUS"):  # These start formulas too.
        return following.start() == word.end() and word.group().lower() not in HARD
    return kind != "stray" and kind not in STARTS_OPERAND


def formula_end(code: str, start: int, header: str, declared: Collection[str]) -> int:
    """Two operands never touch in a formula, so a word after a complete operand starts something new."""
    end, depth, after_operand = start, 0, False
    for token in lexicon().token.finditer(code, start):
        text, kind = token.group(), token_kind(token)
        if text == "@":
            break
        if kind == "IDENTIFIER" and terminal_of(text) and not operator_follows(code, token):
            if after_operand or (text not in declared and cuts_formula_short(code, token, header)):
                break
        elif after_operand and depth <= 0 and kind in STARTS_OPERAND:
            # Rossi needs no labels. Within one line, a missing operator is the likelier reading.
            start = token.start()
            if starts_line(code, start) or ASSIGNMENT.match(code, start):
                break
        depth += (kind in OPENERS) - (kind in CLOSERS)
        end, after_operand = token.end(), kind in ENDS_OPERAND or kind == "stray" or text in declared
    return end


def cuts_formula_short(code: str, word: re.Match[str], header: str) -> bool:
    """For a keyword that stands where an operand should."""
    lower = word.group().lower()
    return same_case(word.group(), header) and lower in (HARD if starts_line(code, word.start()) else WITHIN_EVENT)
