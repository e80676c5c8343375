"""Works out a check's outcome from its verdict, from what it rests on, and from what the user has accepted.

A verdict says only what an engine found under the hypotheses that it was given. Nothing but an outcome may be shown
to a user or decide an exit code.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias, assert_never

from obligato.core.checks import Check, Premise
from obligato.core.frozen import FrozenValue
from obligato.core.statuses import DisplayStatus
from obligato.core.verdicts import Status, Verdict


class Pending(FrozenValue):
    """The check has no verdict yet."""


class Proved(FrozenValue):
    """The check holds with no bound, and so does all that it rests on."""


class Bounded(FrozenValue):
    """The check holds up to a bound that the user asked for."""


class Imported(FrozenValue):
    """The check is undecided here, and another tool holds a proof of it."""


class Conditional(FrozenValue):
    """The check holds only if other checks do, and those are not proved."""

    if_they_hold: Proved | Bounded | Imported
    dependencies: Sequence[Check]
    """It is empty if only static errors stand in the way."""
    are_accepted: bool
    """Though unproved, every dependency lets the run pass, for example because it is waived."""


class Expected(FrozenValue):
    """The check is refuted, as its author said that it would be."""


class UnexpectedlyValid(FrozenValue):
    """The check holds, though its author said that it would not."""


class Refuted(FrozenValue):
    """A confirmed counterexample breaks the check."""


class Unknown(FrozenValue):
    """Neither a proof nor a counterexample was found."""


class CutShort(FrozenValue):
    """A search found nothing wrong, but it stopped at a limit that the user had not asked for as a bound."""


class Skipped(FrozenValue):
    """The check could not be attempted."""


class Vacuous(FrozenValue):
    """The check holds because its hypotheses contradict each other."""


Failure: TypeAlias = Refuted | UnexpectedlyValid | Unknown | CutShort | Skipped


class Waived(FrozenValue):
    """The check fails, and a comment in the model accepts that."""

    failure: Failure


class InBaseline(FrozenValue):
    """The check fails, and the baseline accepts that."""

    failure: Failure


Outcome: TypeAlias = (
    Pending | Proved | Bounded | Imported | Conditional | Expected | Failure | Vacuous | Waived | InBaseline
)


def display_status(outcome: Outcome) -> DisplayStatus:
    match outcome:
        case Pending():
            return DisplayStatus.PENDING
        case Proved():
            return DisplayStatus.PROVED
        case Bounded():
            return DisplayStatus.BOUNDED
        case Imported():
            return DisplayStatus.IMPORTED
        case Conditional():
            return DisplayStatus.CONDITIONAL_ON_ACCEPTED if outcome.are_accepted else DisplayStatus.CONDITIONAL
        case Expected():
            return DisplayStatus.EXPECTED
        case UnexpectedlyValid():
            return DisplayStatus.UNEXPECTEDLY_VALID
        case Refuted():
            return DisplayStatus.REFUTED
        case Unknown():
            return DisplayStatus.UNKNOWN
        case CutShort():
            return DisplayStatus.CUT_SHORT
        case Skipped():
            return DisplayStatus.SKIPPED
        case Vacuous():
            return DisplayStatus.VACUOUS
        case Waived():
            return DisplayStatus.WAIVED
        case InBaseline():
            return DisplayStatus.IN_BASELINE
        case _:
            assert_never(outcome)


def _outcome_of_verdict(check: Check, verdict: Verdict) -> Proved | Bounded | Imported | Expected | Failure:
    """Return what the verdict alone says, with no regard to dependencies, contradictions or excuses."""
    match verdict.status:
        case Status.PROVED:
            return UnexpectedlyValid() if check.expected_invalid else Proved()
        case Status.REFUTED:
            return Expected() if check.expected_invalid else Refuted()
        case Status.BOUNDED:
            # An expected counterexample may lie beyond the bound, so the search has settled nothing.
            return CutShort() if check.expected_invalid else Bounded()
        case Status.CUT_SHORT:
            return CutShort()
        case Status.UNKNOWN:
            return Unknown()
        case Status.IMPORTED:
            return Imported()
        case Status.SKIPPED:
            return Skipped()
        case _:
            assert_never(verdict.status)


def is_met(check: Check, verdict: Verdict) -> bool:
    """Return whether the verdict is the one that the check asks for."""
    return display_status(_outcome_of_verdict(check, verdict)).passes


class Outcomes:
    """Holds the outcomes of some checks at one moment. Make a new one when a verdict has changed."""

    def __init__(
        self,
        verdicts: Mapping[Check, Verdict],
        premises: Callable[[Check, Verdict], Sequence[Premise]],
        is_vacuous: Callable[[Check], bool] = lambda _: False,
        in_baseline: Collection[Check] = (),
    ) -> None:
        self.verdicts = verdicts
        self._premises, self._is_vacuous, self._in_baseline = premises, is_vacuous, in_baseline
        self._own: dict[Check, Outcome] = {}
        self._links: dict[Premise, _Links] = {}
        self._unproved: dict[tuple[Premise, ...], _Dependencies] = {}

    def of(self, check: Check) -> Outcome:
        """Return the outcome to show, which takes account of all that the check rests on."""
        own = self.own(check)
        if not isinstance(own, Proved | Bounded | Imported):
            return own
        return self.given(self.premises_of([check]), own)

    def status(self, check: Check) -> DisplayStatus:
        return display_status(self.of(check))

    def own(self, check: Check) -> Outcome:
        """Return the outcome that the check has if all that it rests on is proved."""
        if check not in self._own:
            self._own[check] = self._work_out_own(check)
        return self._own[check]

    def premises_of(self, checks: Iterable[Check]) -> list[Premise]:
        """Return what the verdicts on those checks have assumed."""
        decided = (check for check in checks if check in self.verdicts)
        return list(dict.fromkeys(premise for c in decided for premise in self._premises(c, self.verdicts[c])))

    def given(self, premises: Sequence[Premise], outcome: Proved | Bounded | Imported) -> Outcome:
        """Return that outcome if the premises are established, and a conditional one if they are not."""
        unproved = self._unproved_among(tuple(premises))
        if isinstance(outcome, Bounded):
            # A bounded check assumes bounded claims only of its own command, which are checked to the same depth.
            unproved = unproved.without_bounded
        if not unproved.checks and not unproved.has_errors:
            return outcome
        return Conditional(outcome, unproved.checks, unproved.are_accepted)

    def _work_out_own(self, check: Check) -> Outcome:
        verdict = self.verdicts.get(check)
        if verdict is None:
            return Pending()
        outcome = _outcome_of_verdict(check, verdict)
        if isinstance(outcome, Failure):
            if check.waiver:
                return Waived(outcome)
            return InBaseline(outcome) if check in self._in_baseline else outcome
        return Vacuous() if self._is_vacuous(check) else outcome

    def _unproved_among(self, premises: tuple[Premise, ...]) -> "_Dependencies":
        """Follow the premises to the end. They may form a circle, as the invariants of one induction do."""
        if premises not in self._unproved:
            reached, seen = list(premises), set(premises)
            unproved: dict[Check, DisplayStatus] = {}
            # This is a breadth-first search, so the list grows during the loop.
            for premise in reached:
                links = self._links_of(premise)
                unproved |= links.unproved
                reached += [other for other in links.premises if other not in seen]
                seen.update(links.premises)
            self._unproved[premises] = _Dependencies(unproved, any(premise.has_errors for premise in reached))
        return self._unproved[premises]

    def _links_of(self, premise: Premise) -> "_Links":
        if premise not in self._links:
            statuses = {check: display_status(self.own(check)) for check in premise.checks}
            unproved = {check: status for check, status in statuses.items() if status is not DisplayStatus.PROVED}
            self._links[premise] = _Links(unproved, (*premise.premises, *self.premises_of(premise.checks)))
        return self._links[premise]


class _Links(FrozenValue):
    """Holds what one premise leads to directly."""

    unproved: Mapping[Check, DisplayStatus]
    premises: tuple[Premise, ...]


class _Dependencies:
    """Holds some unproved checks. Thousands of others may rest on them, so they are summed up only once."""

    def __init__(self, statuses: Mapping[Check, DisplayStatus], has_errors: bool) -> None:
        self._statuses, self.has_errors = statuses, has_errors
        # Messages name only the first few, so those that fail come first, and of the rest those with a warning.
        self.checks = sorted(statuses, key=lambda check: (statuses[check].passes, statuses[check].severity is None))
        self.are_accepted = not has_errors and all(status.passes for status in statuses.values())

    @cached_property
    def without_bounded(self) -> "_Dependencies":
        kept = {check: status for check, status in self._statuses.items() if status is not DisplayStatus.BOUNDED}
        return _Dependencies(kept, self.has_errors)
