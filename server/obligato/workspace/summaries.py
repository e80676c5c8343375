"""Words for verdicts, shared by the front ends."""

from collections import Counter
from collections.abc import Sequence

from obligato.core.checks import Assumption, Check, Subject, Summary
from obligato.core.prose import counted, listing
from obligato.core.verdicts import Status, Verdict, bindings
from obligato.workspace.verification import Verification

MOST_NAMED = 2
PASSING = (Status.PROVED, Status.BOUNDED, Status.IMPORTED, "expected", "waived")
ORDER = (
    *PASSING[:4],
    "refuted",
    "unexpectedly valid",
    "unknown",
    "cut short",
    "vacuous",
    "waived",
    "skipped",
    "pending",
)


def reason_for(verdict: Verdict) -> str:
    """On one line."""
    if not (found := verdict.counterexample):
        return verdict.reason
    falsehood = f"{found.false_part} is false" + f" when {bindings(found.values)}" * bool(found.values)
    falsehood = falsehood if found.false_part else verdict.reason
    return f"{falsehood}; {verdict.triage.summary}" if verdict.triage else falsehood


def standing(verification: Verification, check: Check) -> str:
    """The status, as far as it counts."""
    if not (verdict := verification.verdicts.get(check)):
        return "pending"
    if check.waiver and not verdict.holds and verdict.status is not Status.IMPORTED:
        return "waived"
    if check.expected_invalid and verdict.status in (Status.PROVED, Status.REFUTED):
        return "unexpectedly valid" if verdict.holds else "expected"
    if verdict.cut_short:
        return "cut short"
    return "vacuous" if verification.is_vacuous(check) else verdict.status


def tally(standings: Counter[str]) -> str:
    return ", ".join(f"{standings[name]} {name}" for name in ORDER if standings[name])


class Summaries:
    """For one moment: make a new one when verdicts have changed."""

    def __init__(self, verification: Verification) -> None:
        self.verification = verification
        self.doubts: dict[int, list[Check]] = {}

    def unproved(self, checks: Sequence[Check]) -> list[Check]:
        # The invariants of a machine share one long list.
        if id(checks) not in self.doubts:
            self.doubts[id(checks)] = [c for c in checks if standing(self.verification, c) != Status.PROVED]
        return self.doubts[id(checks)]

    def of(self, subject: Subject) -> Summary:
        standings = Counter(standing(self.verification, check) for check in subject.checks)
        if subject.wording:
            summary = subject.wording(self.verification.verdicts)
            return Summary("?", "vacuous") if standings["vacuous"] and summary.sign != "✗" else summary
        if self.unproved(subject.checks):
            sign = "✗" if standings[Status.REFUTED] else "…" if standings["pending"] else "?"
            return Summary(sign, tally(standings))
        if subject.has_errors:
            return Summary("?", "proved, if the errors are mended" if subject.checks else "not checked: it has errors")
        if subject.rests_on is None:
            return Summary("✓", tally(standings) or "nothing to prove")
        if doubts := self.unproved(subject.rests_on):
            names = listing((check.name for check in doubts), limit=MOST_NAMED)
            return Summary("✓?", f"proved, if {names} {'holds' if len(doubts) == 1 else 'hold'}")
        return Summary("?", "vacuous") if self.is_contradicted(subject) else Summary("✓", "proved")

    def is_contradicted(self, subject: Subject) -> bool:
        return not subject.checks and self.verification.has_contradiction


def usage(assumption: Assumption, users: Sequence[Check], undecided: Sequence[Check]) -> str:
    event = assumption.name.removesuffix(assumption.label)

    def names(checks: Sequence[Check]) -> str:
        return ", ".join(check.name.removeprefix(event).removesuffix("/INV") for check in checks)

    text = f"needed by {names(users)}" if users else "needed by no proved obligation of this event"
    return text + f"; not known for {counted(len(undecided), 'other')}: {names(undecided)}" * bool(undecided)
