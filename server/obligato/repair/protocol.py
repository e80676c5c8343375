"""What the search for fixes, and the gate, need from a language."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self, TypeAlias

from obligato.core.checks import Check, Premise
from obligato.core.edits import Edit
from obligato.core.look_alikes import LookAlike
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.sanity_checks import SanityCheck
from obligato.core.source import Location
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.repair.costs import Cost, CostKind

if TYPE_CHECKING:
    from obligato.repair.functions import AtomicFunction

Plan: TypeAlias = tuple["AtomicFunction", ...]
Features: TypeAlias = Mapping[str, Collection[str]]


class InvalidEdit(Exception):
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


class ChangeKind(Enum):
    WITNESS = "a witness"
    GUARD = "a guard"
    NEW_ACTION = "a new action"
    CHANGED_TEST = "a changed test"
    REWRITE = "a rewritten action"
    FIRST_VALUE = "a first value"


class Change(NamedTuple):
    """One difference between what two versions of a model do."""

    kind: ChangeKind
    owner: str
    """The event, module, procedure or process that has it."""


@dataclass(frozen=True)
class Behaviour:
    """What an edit takes away from the runs that were known."""

    lost: frozenset[Branch] = frozenset()
    explored: int = 0
    """The steps, or the states, that were found to break nothing before it."""
    removed: int = 0
    unit: str = "step"
    example: str = ""
    added: int = 0
    """The steps, or the states, that were found only after it."""
    fingerprint: str = ""
    """Two edits with the same one gave the same sample of runs. It is empty if no runs were sampled."""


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
    fingerprint: str = ""
    """See `Behaviour`."""
    changes: tuple[Change, ...] = ()
    costs: tuple[Cost, ...] = ()
    standing: str = "proved"
    """Or "checked", where something holds only to a bound, or where the fix mends a static error."""
    by_llm: bool = False

    @property
    def receipt(self) -> tuple[str, ...]:
        return (*self.assurances, *self.caveats, *map(str, self.costs))

    @property
    def is_automatic(self) -> bool:
        """Return whether it may be applied unasked."""
        return not self.costs

    @property
    def may_be_meant(self) -> bool:
        return all(cost.kind.may_be_meant for cost in self.costs)

    @property
    def changes_requirements(self) -> bool:
        return self.has_cost(CostKind.CHANGES_REQUIREMENTS)

    @property
    def only_restricts(self) -> bool:
        return all(change.kind is ChangeKind.GUARD for change in self.changes)

    @property
    def is_least_guard(self) -> bool:
        """Return whether it only adds guards, and keeps every known step that broke nothing.

        Such a fix invents no behaviour and overrides none that the author wrote, so it needs no comparison with others.
        """
        return self.only_restricts and self.kept == 1

    @property
    def only_changes_tests(self) -> bool:
        return bool(self.changes) and all(change.kind is ChangeKind.CHANGED_TEST for change in self.changes)

    def has_cost(self, kind: CostKind) -> bool:
        return any(cost.kind is kind for cost in self.costs)

    @property
    def gravity(self) -> int:
        """Return how grave its gravest cost is, or -1 if it has none."""
        return max((cost.kind.gravity for cost in self.costs), default=-1)

    @property
    def reach(self) -> int:
        return max((call.reach for call in self.proposal.calls), default=0)

    @property
    def size(self) -> int:
        return sum(len(text) + end - start for (_, (start, end)), text in self.proposal.edits)

    @property
    def rank(self) -> tuple[Any, ...]:
        return self.gravity, self.reach, -self.kept, self.added, -len(self.mended), self.size


@dataclass(frozen=True)
class Repairs:
    fixes: tuple[Fix, ...] = ()
    """Best first."""
    rejections: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()

    @property
    def is_repaired(self) -> bool:
        """Return whether there is a fix with no cost."""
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
    def further_checks(self) -> Sequence[Check]:
        """Return the other checks that count, such as those that `checks` rest on."""

    def premises(self, check: Check, verdict: Verdict) -> Sequence[Premise]: ...

    @property
    def sanity_checks(self) -> Sequence[SanityCheck]: ...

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

    def static_fixes(self, problem: Problem, budget: Budget) -> Iterable[Plan]: ...

    def discover(self, path: str, bad: Sequence[str], is_proved: Callable[[Check], bool], budget: Budget) -> Discovered:
        """Discover invariants in the models of that file. `bad` are predicates for bad states.

        A proof may assume only those claims of the model whose checks are proved, with all that they rest on.
        """

    def related_checks(self, check: Check) -> Sequence[Check]:
        """Return the checks that one mistake is likely to break together with this one."""

    def may_be_spurious(self, check: Check) -> bool:
        """Return whether a run that breaks the check may exist only because contracts stand in for code."""

    def missing_assumption(self, check: Check, budget: Budget) -> str | None:
        """Return something that authors often forget to assume, and under which a refuted check holds."""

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

    def changes_since(self, before: Self) -> Sequence[Change]: ...

    def harm_since(self, before: Self, target: Check | None, budget: Budget) -> Iterable[Cost]:
        """Return the costs that a comparison of the two versions shows. `target` is a check of `before`."""
