"""Cuts a file into declarations, and parses each by itself, so that one error spoils no other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from lark import UnexpectedToken

from obligato.core.codes import Code
from obligato.core.look_alikes import IN_ASCII, Alphabet, meaning
from obligato.core.messages import listing, shortened
from obligato.core.problems import Note, Problem, Severity
from obligato.core.source import Location, Source, Span
from obligato.syntax.chains import stack_before, unchained
from obligato.syntax.grammars import DEEPEST_NESTING, TooDeep, feed, grammar
from obligato.syntax.trees import Node

ALPHABET = Alphabet("CSP#", IN_ASCII | meaning({"⇒⟹": "->", "⇔⟺↔": "<->", "□☐": "[]", "◇◊♢⋄": "<>", "⊨": "|="}))
TOKEN = re.compile(
    r"""(?P<space>[\s\ufeff]+)
      | (?P<COMMENT>//[^\r\n]*|/\*.*?\*/)
      | (?P<UNCLOSED>/\*.*)
      | (?P<NAME>[A-Za-z_][A-Za-z0-9_]*)
      | (?P<INTEGER>[0-9]+)
      | (?P<STRING>"[^"\r\n]*")
      | (?P<symbol>\|\|\||\|\||\|=|&&|<->|->>?|<>|\[\]|\[\*\]|\.\.|\\/|/\\)
      | (?P<EQUALITY>==|!=)
      | (?P<ORDER><=|>=)
      | (?P<STEP>\+\+|--)
      | (?P<QUOTIENT>[/%])
      | (?P<BITWISE>[&|^])
      | (?P<STRAY>.)""",
    re.VERBOSE | re.DOTALL,
)
LONGEST_HEAD = 1_000
"""In tokens. Looking further for the end of a process's parameters would make a damaged file slow to read."""
OPENERS = ("#", "var", "hvar", "channel", "enum")
BRACKETS = {"(": ")", "[": "]", "{": "}"}
IN_FORMULAS = {".": "JOIN", "X": "NEXT", "U": "UNTIL", "R": "UNTIL"}
# Each is searched for in a declaration that does not parse, with its tokens joined by spaces.
OTHER_LANGUAGES = {
    "CSPm, the language of FDR and ProB": r"\b(SKIP|STOP|datatype)\b|\[ (\||T =|FD? =)|~ \||^-- |^channel \w+ [,:]",
    "PAT's timed module": r"\b(Wait|timeout|interrupt|deadline|within|waituntil) \[|->>|^clock \w",
    "PAT's probabilistic module": r"\bpcase\b|\bwith (prob|pmin|pmax)\b",
}
CURES = [
    (r"▶ /\*", "close this comment with '*/'"),
    (r"▶ `", "remove the Markdown fence"),
    (r"^process ▶", "a process is defined as 'Name() = …;'"),
    (r": ▶ =|▶ : =", "assign with '=', inside the block of an event"),
    (r"[-+*] ▶ =", "write it out, as in x = x + 1"),
    (r"▶ \?", "there is no '?:': use 'if'"),
    (r"\bfor \([^{]*▶", "there is no 'for': use 'while'"),
    (r"^h?var [^=]*= ▶ \{", "an array is written [1, 2, 3]"),
    (r"\bif \([^{}]*\) ▶", "put each branch of a process in braces"),
]
MACRO_HEAD = re.compile(r"# define \w+ \( [A-Za-z_]\w*( , \w+)* \) ((?!xor )[\w{(!]|(&&|\|\||xor) \w+ :)")
PUNCTUATION = ("=", "->", ")", "]", "{", "}", ",", ":", "@", "..", ";")


@dataclass(frozen=True)
class FileSyntax:
    declarations: tuple[Node, ...]
    problems: tuple[Problem, ...]
    comments: tuple[Node, ...]
    skipped_words: frozenset[str]
    """The names in text that could not be read, which may be declared there."""
    unparsed: tuple[Sequence[Node], ...]
    """The tokens of each declaration that could not be."""


def tokens_of(source: Source) -> list[Node]:
    terminals = grammar("pat", "declaration").terminals
    return [
        Node(terminals.get(match.group(), str(match.lastgroup)), source.path, *match.span(), match.group())
        for match in TOKEN.finditer(source.text)
        if match.lastgroup != "space"
    ]


@lru_cache(maxsize=256)
def parse(source: Source) -> FileSyntax:
    found, declarations, problems, unparsed = tokens_of(source), [], [], []
    for tokens, ended in pieces([token for token in found if token.kind != "COMMENT"], source.text):
        outcome = parse_declaration(retagged(tokens))
        if isinstance(outcome, Problem):
            culprit = (
                ALPHABET.culprit(source.text, tokens[0].start, tokens[-1].end) if outcome.code is Code.SYNTAX else None
            )
            problems.append(Problem(Code.SYNTAX, Location(source.path, culprit[0]), culprit[1]) if culprit else outcome)
            unparsed.append(tokens)
        else:
            declarations.append(outcome)
            problems += [] if ended else [Problem(Code.SYNTAX, tokens[-1].location, "expected ';' after this")]
    comments = tuple(token for token in found if token.kind == "COMMENT")
    problems += filter(None, map(_unclosed_comment, comments))
    foreign = [problem for problem in problems if problem.code is Code.UNSUPPORTED]
    skipped = frozenset(token.text for tokens in unparsed for token in tokens)
    return FileSyntax(tuple(declarations), tuple(foreign[:1] or problems), comments, skipped, tuple(unparsed))


def _unclosed_comment(comment: Node) -> Problem | None:
    """A comment that lacks its end runs on to the end of the next, and swallows the declarations between them."""
    if not comment.text.startswith("/*") or (inner := comment.text.find("/*", 2, -2)) < 0:
        return None
    opening = Location(comment.path, Span(comment.start, comment.start + 2))
    note = Note(Location(comment.path, Span(comment.start + inner, comment.start + inner + 2)), "the other '/*'")
    message = "this comment runs on over another '/*', and all between them is ignored: is a '*/' missing?"
    return Problem(Code.NESTED_COMMENT, opening, message, Severity.WARNING, (note,))


def starts_declaration(texts: Sequence[str], index: int) -> bool:
    if texts[index] in OPENERS or not texts[index].isidentifier():
        return texts[index] in ("", *OPENERS)
    if texts[index + 1] != "(":
        return texts[index + 1] == "="
    head = texts[index : index + LONGEST_HEAD]
    return ")" in head and texts[index + head.index(")") + 1] == "="


def never_closed(texts: Sequence[str]) -> set[int]:
    opened, unclosed = list[int](), set[int]()
    for index, text in enumerate(texts):
        if text in BRACKETS:
            opened.append(index)
        elif text == "#":
            unclosed, opened = unclosed.union(opened), []
        elif text in BRACKETS.values() and opened:
            opened.pop()
    return unclosed.union(opened)


def pieces(tokens: Sequence[Node], text: str) -> Iterator[tuple[Sequence[Node], bool]]:
    """Each declaration, and whether a ";" ends it. A ";" also composes processes, so what follows it decides."""
    texts, start, depth = [*(token.text for token in tokens), "", ")", ""], 0, 0
    # A bracket that has only just been opened must not swallow the declarations below it.
    unclosed, left_open = never_closed(texts[:-3]), 0
    for index, token in enumerate(tokens):
        at_margin = text[token.start - 1 : token.start] in "\r\n"
        unended = token.text == "#" or (at_margin and depth <= left_open and starts_declaration(texts, index))
        if (
            index > start
            and unended
            and texts[index - 1] != "#"
            and not (texts[index - 1] == "->" and token.text in OPENERS)
        ):
            yield tokens[start:index], False
            start, depth, left_open = index, 0, 0
        left_open += index in unclosed
        depth += (token.text in "({[") - (token.text in ")}]") if len(token.text) == 1 else 0
        if token.text == ";" and depth <= 0 and (texts[start] in OPENERS or starts_declaration(texts, index + 1)):
            yield from [(tokens[start:index], True)] * (index > start)
            start, depth, left_open = index + 1, 0, 0
    if start < len(tokens):
        yield tokens[start:], False


def retagged(tokens: Sequence[Node]) -> Sequence[Node]:
    texts = [token.text for token in tokens]
    # `#define m(a) a + 1` has a parameter, and `#define p (a) + 1` has none.
    if MACRO_HEAD.match(" ".join(texts).replace("!=", "=")):
        tokens[2].kind = "MACRO"
    for index in range(texts.index("|=") + 1 if "|=" in texts else len(tokens), len(tokens)):
        tokens[index].kind = (
            IN_FORMULAS.get(texts[index], tokens[index].kind) if texts[index - 1] != "." else tokens[index].kind
        )
    return tokens


def parse_declaration(tokens: Sequence[Node]) -> Node | Problem:
    rules = grammar("pat", "declaration")
    state, end = rules.begin(), Node("$END", tokens[-1].path, tokens[-1].start, tokens[-1].end)
    for index, token in enumerate((*tokens, end)):
        try:
            stack = stack_before(token, state)
            tree = unchained(feed(state, token)) if token is end else feed(state, token)
        except UnexpectedToken:
            return unexpected(tokens, index, token, rules.expected(stack))
        except TooDeep:
            return Problem(Code.SYNTAX, tokens[0].location, f"this nests more than {DEEPEST_NESTING} deep: split it")
    return tree


def unexpected(tokens: Sequence[Node], index: int, token: Node, expected: set[str]) -> Problem:
    texts = [other.text for other in tokens]
    token = Node("", token.path, token.start, min(token.end, token.start + 40), token.text)
    for language, signs in OTHER_LANGUAGES.items():
        if re.search(signs, " ".join(texts)):
            return Problem(Code.UNSUPPORTED, token.location, f"this is {language}, and only plain CSP# is supported")
    if "Skip" in expected or "new" in expected or "channel" in expected:
        wanted = ["a process" if "Skip" in expected else "an expression" if "new" in expected else "a declaration"]
    else:
        wanted = ["a name"] * ("NAME" in expected) + [f"'{sign}'" for sign in PUNCTUATION if sign in expected]
        wanted += ["an operator"] * ("||" in expected)
        wanted = wanted or sorted(f"'{word}'" for word in expected if not word.isupper()) or ["';'"]
    context = " ".join([*texts[:index], "▶", *texts[index : index + 2]])
    cure = next((f": {text}" for pattern, text in CURES if re.search(pattern, context)), "")
    place = f", but found '{shortened(token.text, 20)}'" if token.text else " after this"
    return Problem(Code.SYNTAX, token.location, f"expected {listing(wanted, 'or')}{place}{cure}")
