"""The comment with which a user marks states as bad, in any language: `// obligato: bad stock < 0`."""

import re

BAD_STATE = re.compile(r"obligato(?:/1)?:[ \t]*bad[ \t]+(.*?)[ \t]*(?:\*/|(?=[\r\n])|\Z)")
BROKEN_BY_A_RUN = "holds in the good states, but a run reaches a bad one"


def marked_bad(text: str) -> list[str]:
    """Return the predicates that the text's comments mark as bad states."""
    return BAD_STATE.findall(text)


def unusable(predicate: str, component: str, reason: str) -> str:
    """Return the remark that says why a predicate for bad states is not used."""
    return f"The bad states '{predicate}' are not used for {component}: {reason}."
