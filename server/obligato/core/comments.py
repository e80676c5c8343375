"""Defines the patterns for `//` and `/* */` comments, which all three languages have.

The patterns need no flags and have no groups, so they can be part of any other pattern.
"""

import re

LINE_COMMENT = r"//[^\r\n]*"
_BLOCK_COMMENT = r"/\*(?s:.*?)\*/"
COMMENT = rf"{LINE_COMMENT}|{_BLOCK_COMMENT}"
UNCLOSED_COMMENT = r"/\*(?s:.*)"
"""This takes the rest of the text, so it must be tried after `COMMENT`."""
STRING = r'"[^"\r\n]*"'
"""A comment does not start inside a string."""
COMMENTS_TO_LINE_END = rf"(?:(?>/\*.*?\*/)\s*)*(?:{LINE_COMMENT})?"
"""This matches the rest of a line that has nothing but comments, and each of them ends on that line."""


def without_comments(text: str) -> str:
    """Return the text with a space in the place of each comment."""
    return re.sub(COMMENT, " ", text)
