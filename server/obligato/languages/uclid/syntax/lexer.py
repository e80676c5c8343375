"""Cuts text into tokens."""

import re
import unicodedata
from collections.abc import Iterator, Mapping

from obligato.core.comments import COMMENT, STRING, UNCLOSED_COMMENT
from obligato.core.look_alikes import IN_ASCII, Alphabet, meaning
from obligato.core.source import Span
from obligato.syntax.trees import Node

ALPHABET = Alphabet("UCLID5", IN_ASCII | meaning({"⇒⟹": "==>", "⇔⟺": "<==>"}))
_WHOLE = r"(?:0x[0-9A-F]+|0b[01]+|[0-9]+)"
_PRECISION = r"(?:half|single|double|fp[0-9]+_[0-9]+)"
TOKEN = re.compile(
    rf"""(?P<space>[\s\ufeff]+|{COMMENT})
      | (?P<BITS>{_WHOLE}[ ]*bv[0-9]+)
      | (?P<FLOAT>[0-9]+(?:\.[0-9]+)?{_PRECISION})
      | (?P<REAL>(?<!\.)[0-9]+\.[0-9]+)
      | (?P<INTEGER>{_WHOLE})
      | (?P<BITS_TYPE>bv[0-9]+)
      | (?P<FLOAT_TYPE>fp[0-9]+_[0-9]+|(?:half|single|double)\b)
      | (?P<ASSIGN_MACRO>assign_macro(?=\s*\())
      | (?P<NAME>[^\W\d][\w\u0300-\u036f]*)
      | (?P<STRING>{STRING})
      | (?P<UNCLOSED>{UNCLOSED_COMMENT})
      | (?P<symbol><==>|==>|::=|::|:=|->|&&|\|\||\+\+|\?\?)
      | (?P<BELOW><=?(?:_u)?)
      | (?P<RELATION>==|!=|>=?(?:_u)?)
      | (?P<QUOTIENT>/(?:_u)?)
      | (?P<REMAINDER>%(?:_u)?)
      | (?P<STRAY>.)""",
    re.VERBOSE | re.DOTALL,
)
_RESERVED_FOR_NOTHING = frozenset({"bv", "fp", "hyperproperty"})


def nested_openings(text: str) -> Iterator[Span]:
    """Yield the first `/*` inside each block comment that has one. It suggests that an earlier `*/` is missing."""
    if text.count("/*") < 2:
        return
    for match in TOKEN.finditer(text):
        if match.lastgroup == "space" and match[0].startswith("/*"):
            start = text.find("/*", match.start() + 2, match.end() - 2)
            if start >= 0:
                yield Span(start, start + 2)


def tokens(path: str, text: str, terminals: Mapping[str, str]) -> Iterator[Node]:
    """Yield the tokens of the text, without spaces and comments. `terminals` names the fixed spellings."""
    for match in TOKEN.finditer(text):
        kind = str(match.lastgroup)
        if kind != "space":
            spelling = unicodedata.normalize("NFC", match[0]) if kind == "NAME" else match[0]
            kind = "RESERVED" if spelling in _RESERVED_FOR_NOTHING else terminals.get(spelling, kind)
            yield Node(kind, path, match.start(), match.end(), spelling)
