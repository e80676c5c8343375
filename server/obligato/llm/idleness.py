"""Tests that a draft does something, since a model that does nothing meets every safety property."""

from collections.abc import Iterator

from obligato.core.sanity_checks import Clear, Finding, SanityCheck, SanityCheckKind, Undecided
from obligato.verify.verification import Verification


def unconfirmed_activity(verification: Verification) -> Iterator[tuple[SanityCheck, str]]:
    """Yield each search for dead code that came to no answer, with a complaint about it."""
    for sanity_check, result in verification.sanity_results.items():
        if sanity_check.kind is SanityCheckKind.DEAD_CODE and isinstance(result, Undecided):
            yield sanity_check, f"it is not known {sanity_check.question}: {result.reason}"


def is_shown_to_act(verification: Verification) -> bool:
    """Return whether all of the model was seen to happen, and no property was found to hold for no reason."""
    for sanity_check, result in verification.sanity_results.items():
        if sanity_check.kind is SanityCheckKind.DEAD_CODE and not isinstance(result, Clear):
            return False
        if sanity_check.kind is SanityCheckKind.VACUITY and isinstance(result, Finding):
            return False
    return True
