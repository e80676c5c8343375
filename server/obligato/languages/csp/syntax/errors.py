"""Words the syntax errors of CSP#, with advice for the usual slips."""

import re
from collections.abc import Sequence

from obligato.core.codes import Code
from obligato.core.messages import listing, shortened
from obligato.core.problems import Problem
from obligato.syntax.trees import Node

# Each is searched for in a declaration that does not parse, with its tokens joined by spaces.
_OTHER_LANGUAGES = {
    "CSPm, the language of FDR and ProB": r"\b(SKIP|STOP|datatype)\b|\[ (\||T =|FD? =)|~ \||^-- |^channel \w+ [,:]",
    "PAT's timed module": r"\b(Wait|timeout|interrupt|deadline|within|waituntil) \[|->>|^clock \w",
    "PAT's probabilistic module": r"\bpcase\b|\bwith (prob|pmin|pmax)\b",
}
# Each is searched for in the same text, with ▶ before the token that was not expected.
_ADVICE = [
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
_PUNCTUATION = ("=", "->", ")", "]", "{", "}", ",", ":", "@", "..", ";")
_LONGEST_UNDERLINE = 40


def unexpected_token(tokens: Sequence[Node], index: int, expected: set[str]) -> Problem:
    """Return the problem for the token at this index of a declaration, where the parser expected one of the others."""
    texts = [other.text for other in tokens]
    token = tokens[min(index, len(tokens) - 1)]
    location = Node("", token.path, token.start, min(token.end, token.start + _LONGEST_UNDERLINE)).location
    for language, signs in _OTHER_LANGUAGES.items():
        if re.search(signs, " ".join(texts)):
            return Problem(Code.UNSUPPORTED, location, f"this is {language}, and only plain CSP# is supported")
    context = " ".join([*texts[:index], "▶", *texts[index : index + 2]])
    advice = next((f": {text}" for pattern, text in _ADVICE if re.search(pattern, context)), "")
    place = f", but found '{shortened(token.text, 20)}'" if index < len(tokens) else " after this"
    return Problem(Code.SYNTAX, location, f"expected {listing(_in_words(expected), 'or')}{place}{advice}")


def _in_words(expected: set[str]) -> list[str]:
    if "Skip" in expected:
        return ["a process"]
    if "new" in expected:
        return ["an expression"]
    if "channel" in expected:
        return ["a declaration"]
    words = ["a name"] if "NAME" in expected else []
    words += [f"'{sign}'" for sign in _PUNCTUATION if sign in expected]
    if "||" in expected:
        words.append("an operator")
    return words or sorted(f"'{word}'" for word in expected if not word.isupper()) or ["';'"]
