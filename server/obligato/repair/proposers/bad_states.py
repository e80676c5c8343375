"""The comment with which a user marks states as bad, in any language: `// obligato: bad stock < 0`."""

from obligato.core.directives import bad_state_directives

BROKEN_BY_A_RUN = "holds in the good states, but a run reaches a bad one"


def marked_bad(text: str) -> list[str]:
    """Return the predicates that the text's comments mark as bad states."""
    return [directive.body for directive in bad_state_directives(text)]


def unusable(predicate: str, component: str, reason: str) -> str:
    """Return the remark that says why a predicate for bad states is not used."""
    return f"The bad states '{predicate}' are not used for {component}: {reason}."
