"""Orders the fixes for one failure, and keeps any from being applied unasked while another is as likely to be meant."""

from collections.abc import Iterable
from dataclasses import replace

from obligato.repair.costs import Cost, CostKind
from obligato.repair.protocol import Fix

MOST_FIXES = 3


def best_of(fixes: Iterable[Fix]) -> tuple[Fix, ...]:
    """Return the best few. Those among them that change behaviour and have no cost all behave alike."""
    ranked = sorted({fix.proposal.edits: fix for fix in fixes}.values(), key=lambda fix: fix.rank)
    contenders = [fix for fix in ranked if fix.changes and fix.may_be_meant]
    judged = [_judged(fix, contenders) for fix in ranked if not _is_superfluous(fix, ranked[0])]
    judged.sort(key=lambda fix: fix.rank)
    # Of the edits that behave alike, the smallest says it best: `n < 3` rather than `n <= 3 && n < 3`.
    alike = [
        fix
        for fix in judged
        if fix.fingerprint and (fix.fingerprint, fix.gravity) == (judged[0].fingerprint, judged[0].gravity)
    ]
    if alike and not (smallest := min(alike, key=lambda fix: fix.size)).only_restricts:
        judged = [smallest, *(fix for fix in judged if fix is not smallest)]
    return tuple(judged[:MOST_FIXES])


def is_rival(other: Fix, fix: Fix) -> bool:
    """Return whether the other fix behaves differently, and nothing shows that it is the worse of the two."""
    if other is fix or (fix.fingerprint and other.fingerprint == fix.fingerprint):
        return False
    if fix.is_least_guard:
        return False
    if fix.only_restricts and other.only_restricts:
        # Every guard that mends the failure removes the steps that cause it, so the best is the one that removes least.
        return other.is_automatic and other.kept > fix.kept
    if fix.only_restricts and not other.is_automatic:
        return other.kept >= fix.kept
    return not _is_poorer(other, fix)


def _is_poorer(fix: Fix, other: Fix) -> bool:
    return fix.kept < other.kept and not fix.added and not other.added


def _is_superfluous(fix: Fix, best: Fix) -> bool:
    """Return whether the fix touches more than a faultless one, and only loses by it."""
    return best.is_automatic and fix.reach > best.reach and _is_poorer(fix, best)


def _judged(fix: Fix, contenders: Iterable[Fix]) -> Fix:
    """Return the fix, with the cost of a guess if one of the contenders is its rival."""
    rival = next((other for other in contenders if is_rival(other, fix)), None)
    if not fix.changes or not fix.is_automatic or not rival:
        return fix
    return replace(fix, costs=(Cost(CostKind.GUESS, f"'{rival.proposal.title}' mends it too, and behaves otherwise"),))
