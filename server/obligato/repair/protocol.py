"""What the search for fixes, and the gate, need from a language."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self, TypeAlias

from obligato.core.checks import Check
from obligato.core.edits import Edit
from obligato.core.look_alikes import LookAlike
from obligato.core.probes import Probe
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.source import Location
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict

if TYPE_CHECKING:
    from obligato.repair.functions import AtomicFunction

Plan: TypeAlias = tuple["AtomicFunction", ...]
Features: TypeAlias = Mapping[str, Collection[str]]


class Unfit(Exception):
    """The arguments of a function do not fit the model."""


class Branch(NamedTuple):
    """An event, or a branch of a process."""

    path: str
    component: str
    name: str
    effect: str = ""
    """For one of its actions: the variable that it changes."""

    def __str__(self) -> str:
        return f"a change of {self.effect} by {self.name}" if self.effect else self.name


class Rewriting(Enum):
    STRONGER = auto()
    WEAKER = auto()
    """Or not proved to be stronger."""
    VOID = auto()


@dataclass(frozen=True)
class Behaviour:
    """What an edit takes away from the runs that were known."""

    lost: frozenset[Branch] = frozenset()
    explored: int = 0
    """The steps, or the states, that were found to break nothing before it."""
    removed: int = 0
    unit: str = "step"
    example: str = ""
    remarks: tuple[str, ...] = ()
    """New deadlocks, and whatever else the user should weigh."""
    added: int = 0


@dataclass(frozen=True)
class Proposal:
    title: str
    calls: Plan
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Fix:
    """A proposal that passed the gate."""

    proposal: Proposal
    assurances: tuple[str, ...]
    caveats: tuple[str, ...] = ()
    mended: tuple[str, ...] = ()
    replayed: int = 0
    kept: float = 1.0
    """The share of the known behaviour."""
    added: int = 0
    """How many states are reached that were not before, where that is known."""
    changes_requirements: bool = False
    needs_author: bool = False
    """It leaves holes to be filled, or guesses at what is meant."""
    standing: str = "proved"
    """Or "checked", where something holds only to a bound, or where the fix mends a static error."""
    by_llm: bool = False

    @property
    def receipt(self) -> tuple[str, ...]:
        return self.assurances + self.caveats

    @property
    def is_automatic(self) -> bool:
        return not (self.changes_requirements or self.needs_author)

    @property
    def reach(self) -> int:
        return max((call.reach for call in self.proposal.calls), default=0)

    @property
    def rank(self) -> tuple[Any, ...]:
        size = sum(len(text) + end - start for (_, (start, end)), text in self.proposal.edits)
        return not self.is_automatic, self.reach, -self.kept, self.added, -len(self.mended), size


@dataclass(frozen=True)
class Repairs:
    fixes: tuple[Fix, ...] = ()
    """Best first."""
    rejections: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()

    @property
    def is_mended(self) -> bool:
        """By a fix that needs no decision."""
        return any(fix.is_automatic for fix in self.fixes)


@dataclass(frozen=True)
class Conjecture:
    component: str
    location: Location
    text: str
    proved: bool
    remark: str = ""
    """What the proof is, or why there is none."""


@dataclass
class Discovered:
    conjectures: list[Conjecture] = field(default_factory=list)
    calls: list["AtomicFunction"] = field(default_factory=list)
    """They add those that are proved."""
    remarks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Discoveries:
    conjectures: tuple[Conjecture, ...] = ()
    fix: Fix | None = None
    """It adds those that are proved."""
    remarks: tuple[str, ...] = ()


class Repairable(Protocol):
    """One state of a model. Nothing that it proposes is trusted."""

    @property
    def project(self) -> Project: ...

    @property
    def problems(self) -> Sequence[Problem]: ...

    @property
    def checks(self) -> Sequence[Check]:
        """Those of the given files."""

    @property
    def probes(self) -> Sequence[Probe]: ...

    @property
    def properties(self) -> Mapping[str, str]:
        """What the model requires, by name, each spelt so that any change to it shows."""

    @property
    def assumed(self) -> Collection[str]:
        """What it takes on trust, and what it excuses."""

    @property
    def branches(self) -> Mapping[Branch, str]:
        """Each with a spelling of what it does."""

    def features(self, check: Check) -> Features:
        """For the conditions of rules."""

    def excerpt(self, check: Check) -> str:
        """What bears on it, with the names and places that the functions take."""

    def plans(self, function: str, check: Check, verdict: Verdict, budget: Budget) -> Iterable[Plan]:
        """Calls of that function that may mend the check, likeliest first."""

    def look_alikes(self, path: str) -> Iterable[LookAlike]:
        """Those that are not in comments, strings or labels."""

    def cures(self, problem: Problem, budget: Budget) -> Iterable[Plan]: ...

    def discover(self, path: str, bad: Sequence[str], budget: Budget) -> Discovered:
        """In the models of that file. `bad` are predicates for bad states."""

    def with_siblings(self, check: Check) -> Sequence[Check]:
        """The checks that make one claim with it, such as those at other steps."""

    def stand_in(self, vanished: Check) -> Check | None:
        """A check that holds only if one that is no longer generated has become trivially true."""

    def rewriting(self, before: Self, name: str, budget: Budget) -> Rewriting:
        """Of a property whose spelling has changed."""

    def is_satisfiable(self, budget: Budget) -> bool:
        """Whether a confirmed state meets all that is assumed."""

    def is_enabled(self, branch: Branch, budget: Budget) -> bool:
        """Whether a confirmed state enables it."""

    def behaviour_since(self, before: Self, edited: Collection[Branch], budget: Budget) -> Behaviour: ...
