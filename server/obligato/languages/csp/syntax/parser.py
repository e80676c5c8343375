"""Cuts a file into declarations, and parses each by itself, so that one error spoils no other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from obligato.core.codes import Code
from obligato.core.comments import COMMENT, STRING, UNCLOSED_COMMENT
from obligato.core.look_alikes import IN_ASCII, Alphabet, meaning
from obligato.core.problems import Note, Problem, Severity
from obligato.core.source import Location, Source, Span
from obligato.languages.csp.syntax import ast
from obligato.languages.csp.syntax.errors import unexpected_token
from obligato.syntax.grammars import Grammar, Unexpected
from obligato.syntax.trees import DEEPEST_NESTING, Node, TooDeep

ALPHABET = Alphabet("CSP#", IN_ASCII | meaning({"⇒⟹": "->", "⇔⟺↔": "<->", "□☐": "[]", "◇◊♢⋄": "<>", "⊨": "|="}))
TOKEN = re.compile(
    rf"""(?P<space>[\s\ufeff]+)
      | (?P<COMMENT>{COMMENT})
      | (?P<UNCLOSED>{UNCLOSED_COMMENT})
      | (?P<NAME>[A-Za-z_][A-Za-z0-9_]*)
      | (?P<INTEGER>[0-9]+)
      | (?P<STRING>{STRING})
      | (?P<symbol>\|\|\||\|\||\|=|&&|<->|->>?|<>|\[\]|\[\*\]|\.\.|\\/|/\\)
      | (?P<EQUALITY>==|!=)
      | (?P<ORDER><=|>=)
      | (?P<STEP>\+\+|--)
      | (?P<QUOTIENT>[/%])
      | (?P<BITWISE>[&|^])
      | (?P<STRAY>.)""",
    re.VERBOSE | re.DOTALL,
)
_LONGEST_HEAD = 1_000
"""The end of a process's parameters is looked for within so many tokens, so that a damaged file is quick to read."""
OPENERS = ("#", "var", "hvar", "channel", "enum")
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_CHANGES_OF_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_IN_FORMULAS = {".": "JOIN", "X": "NEXT", "U": "UNTIL", "R": "UNTIL"}
_MACRO_HEAD = re.compile(r"# define \w+ \( [A-Za-z_]\w*( , \w+)* \) ((?!xor )[\w{(!]|(&&|\|\||xor) \w+ :)")


@dataclass(frozen=True)
class FileSyntax:
    declarations: tuple[Node, ...]
    problems: tuple[Problem, ...]
    comments: tuple[Node, ...]
    skipped_words: frozenset[str]
    """These are the names in text that could not be read, which may be declared there."""
    unparsed: tuple[Sequence[Node], ...]
    """These are the tokens of each declaration that could not be read."""


@cache
def _grammar() -> Grammar:
    return Grammar("pat", "declaration", ast)


def tokens_of(source: Source) -> list[Node]:
    terminals = _grammar().terminals
    return [
        Node(terminals.get(match.group(), str(match.lastgroup)), source.path, *match.span(), match.group())
        for match in TOKEN.finditer(source.text)
        if match.lastgroup != "space"
    ]


@lru_cache(maxsize=256)
def parse(source: Source) -> FileSyntax:
    all_tokens = tokens_of(source)
    declarations, problems, unparsed = [], [], []
    for tokens, is_ended in _declarations_in([token for token in all_tokens if token.kind != "COMMENT"], source.text):
        _retag(tokens)
        outcome = _parse_declaration(tokens)
        if isinstance(outcome, Problem):
            problems.append(_blaming_look_alike(outcome, tokens, source))
            unparsed.append(tokens)
            continue
        declarations.append(outcome)
        if not is_ended:
            problems.append(Problem(Code.SYNTAX, tokens[-1].location, "expected ';' after this"))
    comments = tuple(token for token in all_tokens if token.kind == "COMMENT")
    problems += filter(None, map(_unclosed_comment, comments))
    foreign = [problem for problem in problems if problem.code is Code.UNSUPPORTED]
    skipped = frozenset(token.text for tokens in unparsed for token in tokens)
    return FileSyntax(tuple(declarations), tuple(foreign[:1] or problems), comments, skipped, tuple(unparsed))


def _blaming_look_alike(problem: Problem, tokens: Sequence[Node], source: Source) -> Problem:
    """Replace a syntax error by a report of a character that only looks like one of CSP#, if the tokens have one."""
    if problem.code is Code.SYNTAX and (culprit := ALPHABET.culprit(source.text, tokens[0].start, tokens[-1].end)):
        return Problem(Code.SYNTAX, Location(source.path, culprit[0]), culprit[1])
    return problem


def _unclosed_comment(comment: Node) -> Problem | None:
    """Warn of a comment that lacks its end. It runs on to the end of the next, and swallows what is between them."""
    inner = comment.text.find("/*", 2, -2)
    if not comment.text.startswith("/*") or inner < 0:
        return None
    opening = Location(comment.path, Span(comment.start, comment.start + 2))
    note = Note(Location(comment.path, Span(comment.start + inner, comment.start + inner + 2)), "the other '/*'")
    message = "this comment runs on over another '/*', and all between them is ignored: is a '*/' missing?"
    return Problem(Code.NESTED_COMMENT, opening, message, Severity.WARNING, (note,))


def _starts_declaration(texts: Sequence[str], index: int) -> bool:
    if texts[index] in OPENERS or not texts[index].isidentifier():
        return texts[index] in ("", *OPENERS)
    if texts[index + 1] != "(":
        return texts[index + 1] == "="
    head = texts[index : index + _LONGEST_HEAD]
    return ")" in head and texts[index + head.index(")") + 1] == "="


def _never_closed(texts: Sequence[str]) -> set[int]:
    """Return the indices of the brackets that are still open at the next `#`, or at the end."""
    opened, unclosed = list[int](), set[int]()
    for index, text in enumerate(texts):
        if text in _BRACKETS:
            opened.append(index)
        elif text == "#":
            unclosed.update(opened)
            opened.clear()
        elif text in _BRACKETS.values() and opened:
            opened.pop()
    return unclosed.union(opened)


def _declarations_in(tokens: Sequence[Node], text: str) -> Iterator[tuple[Sequence[Node], bool]]:
    """Yield the tokens of each declaration, and whether a ";" ends it.

    A ";" also composes processes, so what follows it decides.
    """
    texts = [token.text for token in tokens]
    # A bracket that has only just been opened must not swallow the declarations below it.
    unclosed = _never_closed(texts)
    # This padding lets `_starts_declaration` look ahead from any token.
    texts += ["", ")", ""]
    start = depth = left_open = 0
    for index, token in enumerate(tokens):
        at_margin = text[token.start - 1 : token.start] in "\r\n"
        starts_anew = token.text == "#" or (at_margin and depth <= left_open and _starts_declaration(texts, index))
        if starts_anew and index > start:
            previous = texts[index - 1]
            is_continuation = previous == "#" or (previous == "->" and token.text in OPENERS)
            if not is_continuation:
                yield tokens[start:index], False
                start, depth, left_open = index, 0, 0
        if index in unclosed:
            left_open += 1
        depth += _CHANGES_OF_DEPTH.get(token.text, 0)
        if token.text == ";" and depth <= 0 and (texts[start] in OPENERS or _starts_declaration(texts, index + 1)):
            if index > start:
                yield tokens[start:index], True
            start, depth, left_open = index + 1, 0, 0
    if start < len(tokens):
        yield tokens[start:], False


def _retag(tokens: Sequence[Node]) -> None:
    """Change the kinds of the tokens that have another meaning in the head of a macro, or in a formula."""
    texts = [token.text for token in tokens]
    # `#define m(a) a + 1` has a parameter, and `#define p (a) + 1` has none.
    if _MACRO_HEAD.match(" ".join(texts).replace("!=", "=")):
        tokens[2].kind = "MACRO"
    if "|=" in texts:
        for index in range(texts.index("|=") + 1, len(tokens)):
            if texts[index] in _IN_FORMULAS and texts[index - 1] != ".":
                tokens[index].kind = _IN_FORMULAS[texts[index]]


def _parse_declaration(tokens: Sequence[Node]) -> Node | Problem:
    try:
        return _grammar().parse(tokens)
    except Unexpected as error:
        return unexpected_token(tokens, error.index, error.expected)
    except TooDeep:
        return Problem(Code.SYNTAX, tokens[0].location, f"this nests more than {DEEPEST_NESTING} deep: split it")
