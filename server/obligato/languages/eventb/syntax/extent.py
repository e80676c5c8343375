"""Finds where a formula ends in a text, since no dialect marks that."""

import re
from collections.abc import Collection

from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.keywords import (
    HARD,
    SHORT,
    SINGLE,
    WITHIN_EVENT,
    same_case,
    starts_line,
    terminal_of,
)
from obligato.languages.eventb.syntax.similar_keywords import similar_keywords

_ATOMS = {"IDENTIFIER", "NUMBER", "TRUTH", "FALSITY", "TRUE", "FALSE", "BOOLEANS", "INTEGERS", "NATURALS", "POSITIVES"}
_ATOMS |= {"EMPTY", "IDENTITY", "FIRST", "SECOND", "PRED", "SUCC"}
OPENERS, CLOSERS = {"LPAR", "LSQB", "LBRACE"}, {"RPAR", "RSQB", "RBRACE"}
PREFIXES = {"FORALL", "EXISTS", "NOT", "FINITE", "PARTITION", "LAMBDA", "BIG_UNION", "BIG_INTER", "BOOL_OF", "LBRACE"}
PREFIXES |= {"POWERSET", "POWERSET1", "DOMAIN", "RANGE", "CARD", "MIN", "MAX", "UNION_OF", "INTER_OF"}
_STARTS_OPERAND = _ATOMS | PREFIXES
ENDS_OPERAND = _ATOMS | CLOSERS | {"INVERSE"}
_ASSIGNMENT = re.compile(r"\w+\s*(\([^\r\n@]*\)\s*|(,\s*\w+\s*)*)(≔|:[=:|∈∣])")

_ENDS_CLAUSE = re.compile(r"[ \t]*([\r\n@]|\Z)")
_ONE_LINE_KEYWORDS = frozenset({*SINGLE, *SHORT})
_ONE_LINE_CLAUSE = re.compile(r"[ \t]+(@|\w+[ \t]*[:=∈])")
_THEN_ON_LINE = re.compile(r"[^\r\n@]*\sthen\s[^\r\n@]*\selse\s", re.IGNORECASE)
_FOREIGN_OPERATORS = frozenset({"and", "or", "implies", "iff", "xor", "div", "in"})
"""In any case, these words continue a formula. It then has one error, and is not taken for two formulas."""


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


def may_be_operand(code: str, word: re.Match[str]) -> bool:
    """Return whether a predicate or an action can start with the word, judging by what follows it."""
    following = lexicon().token.search(code, word.end())
    if not following:
        return False
    if following.group().lower() in _FOREIGN_OPERATORS:
        return True
    return _token_kind(following) not in _STARTS_OPERAND and following.group() != "@"


def formula_end(code: str, start: int, header: str, declared: Collection[str], is_type: bool = False) -> int:
    """Return the offset at which the formula that begins at `start` ends.

    Two operands never touch in a formula, so a word after a complete operand starts something new. `header` is the
    component's first word, and `declared` has the declared names that look like keywords or operators. With `is_type`,
    it is the type in a declaration, which ends at an `=`.
    """
    end, depth, after_operand, awaited = start, 0, False, list[str]()
    terminals = lexicon().terminals
    for token in lexicon().token.finditer(code, start):
        text = token.group()
        kind = terminals.get(text) or token.lastgroup
        if text == "@" or (is_type and kind == "EQUAL" and depth <= 0):
            break
        if kind == "IDENTIFIER" and _is_foreign_word(code, token, after_operand, awaited):
            end, after_operand = token.end(), False
            continue
        if text in _ONE_LINE_KEYWORDS and text not in declared and _starts_one_line_clause(code, token):
            break
        if kind == "IDENTIFIER" and terminal_of(text) and not operator_follows(code, token):
            if after_operand or (text not in declared and _cuts_formula_short(code, token, header)):
                break
        elif after_operand and depth <= 0 and kind in _STARTS_OPERAND:
            # Rossi needs no labels. Within one line, a missing operator is the likelier reading.
            start = token.start()
            if starts_line(code, start) or _ASSIGNMENT.match(code, start) or _may_be_keyword(code, token):
                break
        if kind in OPENERS:
            depth += 1
        elif kind in CLOSERS:
            depth -= 1
        end = token.end()
        after_operand = kind in ENDS_OPERAND or kind == "stray" or text in declared
    return end


def _is_foreign_word(code: str, word: re.Match[str], after_operand: bool, awaited: list[str]) -> bool:
    """Return whether the word is an operator of another notation, such as `and`, or a part of `if … then … else`.

    `awaited` has the words that the open conditionals still need, the next one last.
    """
    lower = word.group().lower()
    if awaited and lower == awaited[-1] and after_operand:
        awaited.pop()
        return True
    if lower == "if" and not after_operand and _THEN_ON_LINE.match(code, word.end()):
        awaited += ["else", "then"]
        return True
    return after_operand and lower in _FOREIGN_OPERATORS and not operator_follows(code, word)


def _starts_one_line_clause(code: str, word: re.Match[str]) -> bool:
    """Return whether a line starts here with a declaration or a fact of CamilleX. That ends even half a formula."""
    is_followed = _ONE_LINE_CLAUSE.match(code, word.end()) and not operator_follows(code, word)
    return bool(is_followed) and starts_line(code, word.start())


def _may_be_keyword(code: str, word: re.Match[str]) -> bool:
    """Return whether a word that follows a whole formula on its line is a short keyword, or a misspelt one."""
    if word.group() in SHORT:
        return not operator_follows(code, word)
    if not similar_keywords(word.group()):
        return False
    following = lexicon().token.search(code, word.end())
    return bool(_ENDS_CLAUSE.match(code, word.end()) or (following and terminal_of(following.group())))


def _cuts_formula_short(code: str, word: re.Match[str], header: str) -> bool:
    """Return whether a keyword that stands in the place of an operand ends the formula, and is not a name."""
    lower = word.group().lower()
    keywords = HARD if starts_line(code, word.start()) else WITHIN_EVENT
    return same_case(word.group(), header) and lower in keywords
