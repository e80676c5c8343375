"""Defines the checks that a language asks to have verified."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from obligato.core.problems import Note, QuickFix
from obligato.core.source import Location
from obligato.core.tasks import Task
from obligato.core.verdicts import Counterexample, Triage, Verdict


class CheckId(NamedTuple):
    path: str
    component: str
    name: str


class Check(ABC):
    """A check is one thing to verify. A language sets the attributes, and implements `goal`, `task` and `statement`."""

    component: str
    name: str
    kind: str
    location: Location
    related: tuple[Note, ...] = ()
    extent: Location | None = None
    """This is the event that the check is about, if there is one."""
    waiver: str = ""
    """This is the user's reason for leaving the check unproved."""
    imported: str = ""
    """This says which other tool holds a proof of this very check. It counts only if nothing is decided here."""
    group: str = ""
    """Checks at one place with one group are the same claim at different steps. Only the first failure is shown."""
    step: int | None = None
    expected_invalid: bool = False
    doubt: str = ""
    """This says why its author may not want the check to hold. No fix for it is then applied unasked."""
    is_sequent: bool = False
    """It claims only that its goal follows from its hypotheses, which is so whatever becomes of those."""
    is_about_refinement: bool = False
    is_about_definedness: bool = False
    urgency: int = 0
    """Failing checks are repaired from the lowest urgency up."""

    @property
    def id(self) -> CheckId:
        return CheckId(self.location.path, self.component, self.name)

    @property
    def identity(self) -> Hashable:
        """Return what the same check has after an edit, even one that renumbers names."""
        return self.id

    @property
    def heading(self) -> str:
        """Return the heading under which a list has the check, within its component."""
        return self.group

    @property
    def claim(self) -> str:
        """Return a spelling of the part of the model that the check is about."""
        return self.goal

    @property
    def specification(self) -> Mapping[str, str]:
        """Return the behaviour that a check of refinement is held against, by name, spelt so that a change shows."""
        return {}

    @property
    @abstractmethod
    def goal(self) -> str: ...

    @property
    @abstractmethod
    def task(self) -> Task[Verdict] | Verdict:
        """Return the task that decides the check, or the verdict itself if there is nothing to attempt."""

    @abstractmethod
    def statement(self) -> list[str]:
        """Return the lines of what is to be proved."""

    def hypotheses(self) -> Sequence[tuple[str, str]]:
        """Return the label and the text of each hypothesis."""
        return ()

    def unlimited(self, verdict: Verdict) -> Task[Verdict] | None:
        """Return the task to run with ever more time when the verdict is open."""
        return self.task if isinstance(self.task, Task) and not verdict.holds else None

    def triage(self) -> Task[Triage] | None:
        """Return a task that says whether a run reaches the counterexample, if there can be doubt of that."""
        return None

    def unsat_core(self) -> Task[tuple[str, ...] | None] | None:
        """Return a task that finds the hypotheses which the check's proof cannot do without."""
        return None

    def culprit(self, counterexample: Counterexample) -> Location | None:
        """Return the place of the part that is false."""
        return None

    def locate(self, site: int) -> Location | None:
        """Return the place of a step of a trace."""
        return None

    def quick_fixes(self, verdict: Verdict) -> Sequence[QuickFix]:
        """Return the fixes that need no search."""
        return ()

    def failure_signature(self, verdict: Verdict) -> Sequence[str]:
        """Return what tells this failure from another failure of the same check. It must be the same on each run."""
        if not verdict.counterexample:
            return ()
        return [step.name for step in verdict.counterexample.trace]

    def smt_lib(self) -> str | None:
        """Return the check's query, or None if it has none of its own."""
        return None

    def follows_from(self, other: "Check") -> bool:
        """Return whether it is plain, with no solver, that this check holds if the other does."""
        return False


@dataclass(frozen=True, eq=False)
class Premise:
    """A premise is what a proof has assumed. It is established when its checks and its own premises are."""

    checks: Sequence[Check]
    premises: Sequence["Premise"] = ()
    has_errors: bool = False
    """Static errors may keep some of its checks from being made, so it is not established."""


@dataclass(frozen=True, eq=False)
class Element:
    """An element is a part of a model that its name, or a comment, can tie to a requirement."""

    name: str
    extent: Location
    is_checked: bool
    """No error keeps its checks from being made."""
    reach: tuple[Location, ...] = ()
    """These are the places of the check groups that speak for it, besides those in its extent."""
    premises: Sequence[Premise] = ()
    is_disabled: bool = False
    is_declaration: bool = False
    """It is a component, or only brings in a name, and so makes no claim of its own."""


class Contents(NamedTuple):
    elements: Sequence[Element]
    comments: Sequence[Location]


@dataclass(frozen=True)
class Guard:
    """A guard is a hypothesis of which a user may ask which proofs need it."""

    component: str
    name: str
    location: Location
    label: str
    """The label is spelt as `Check.unsat_core` gives it."""
    checks: Sequence[Check]
