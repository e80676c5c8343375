"""Says how each outcome counts and looks. The terminal, JSON, SARIF, HTML and the editor all read this table."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, StrEnum, unique

from obligato.core.codes import Code
from obligato.core.problems import Severity


class Mark(StrEnum):
    """These are the five marks of the editor protocol."""

    PROVED = "proved"
    BOUNDED = "bounded"
    FAILED = "failed"
    UNKNOWN = "unknown"
    PENDING = "pending"


class Tone(StrEnum):
    """Says which colour a status gets. GOOD is for what is proved outright, and for nothing else."""

    GOOD = "good"
    PARTIAL = "partial"
    EXCUSED = "excused"
    OPEN = "open"
    BAD = "bad"
    PLAIN = "plain"


@dataclass(frozen=True)
class _Appearance:
    label: str
    icon: str
    mark: Mark
    tone: Tone
    passes: bool
    """This says whether a check with this status lets the run pass."""
    severity: Severity | None = None
    """This is the severity of the diagnostic that such a check gets, if it gets one."""


@unique
class DisplayStatus(_Appearance, Enum):
    """Gives the status of a check, a claim or a component. The members are in order from worst to best."""

    ERRORS = "errors", "?", Mark.UNKNOWN, Tone.BAD, False
    REFUTED = "refuted", "✗", Mark.FAILED, Tone.BAD, False, Severity.ERROR
    UNEXPECTEDLY_VALID = "unexpectedly valid", "✗", Mark.FAILED, Tone.BAD, False, Severity.ERROR
    PENDING = "pending", "…", Mark.PENDING, Tone.OPEN, False
    VACUOUS = "vacuous", "?", Mark.UNKNOWN, Tone.BAD, False
    UNKNOWN = "unknown", "?", Mark.UNKNOWN, Tone.OPEN, False, Severity.WARNING
    CUT_SHORT = "cut short", "?", Mark.UNKNOWN, Tone.OPEN, False, Severity.WARNING
    SKIPPED = "skipped", "?", Mark.UNKNOWN, Tone.OPEN, False, Severity.WARNING
    IN_BASELINE = "baseline", "!", Mark.UNKNOWN, Tone.EXCUSED, True, Severity.INFORMATION
    WAIVED = "waived", "!", Mark.UNKNOWN, Tone.EXCUSED, True, Severity.INFORMATION
    IMPORTED = "imported", "?", Mark.UNKNOWN, Tone.PARTIAL, True
    CONDITIONAL = "conditional", "✓?", Mark.UNKNOWN, Tone.PARTIAL, False
    CONDITIONAL_ON_ACCEPTED = "conditional", "✓?", Mark.UNKNOWN, Tone.PARTIAL, True
    BOUNDED = "bounded", "≈", Mark.BOUNDED, Tone.PARTIAL, True
    EXPECTED = "expected", "✓", Mark.PROVED, Tone.EXCUSED, True
    PROVED = "proved", "✓", Mark.PROVED, Tone.GOOD, True
    NOTHING_TO_PROVE = "nothing to prove", "✓", Mark.PROVED, Tone.PLAIN, True

    def __hash__(self) -> int:
        return id(self)

    @property
    def code(self) -> Code:
        """Return the code of the diagnostic that a check with this status gets. It must have a severity."""
        return Code(self.label.replace(" ", "-"))

    @property
    def is_conclusive(self) -> bool:
        """Return whether it is settled as wanted, with no bound, condition or excuse."""
        return self.mark is Mark.PROVED

    @property
    def is_conditional(self) -> bool:
        return self in (DisplayStatus.CONDITIONAL, DisplayStatus.CONDITIONAL_ON_ACCEPTED)


_RANKS = {status: rank for rank, status in enumerate(DisplayStatus)}


def worst(statuses: Iterable[DisplayStatus]) -> DisplayStatus:
    return min(statuses, key=_RANKS.__getitem__, default=DisplayStatus.NOTHING_TO_PROVE)


def tally(counts: Counter[DisplayStatus], separator: str = ", ") -> str:
    """Return a phrase such as "5 proved, 1 refuted", with the best status first."""
    by_label: Counter[str] = Counter()
    for status in reversed(DisplayStatus):
        by_label[status.label] += counts[status]
    return separator.join(f"{count} {label}" for label, count in by_label.items() if count)
