"""What the search for fixes and the gate need from a language, and the values that they exchange with it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self

from obligato.core.checks import Check, Premise
from obligato.core.edits import Edit
from obligato.core.look_alikes import LookAlike
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.repair_rules import Features
from obligato.core.sanity_checks import SanityCheck
from obligato.core.source import Location
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.repair.costs import Cost, CostKind

if TYPE_CHECKING:
    # Every report loads this file, and only a search for fixes should wait for pydantic.
    from obligato.repair.functions import AtomicFunction, Plan


class Branch(NamedTuple):
    """An event or a branch of a process, or one of its actions."""

    path: str
    component: str
    name: str
    effect: str = ""
    """This names the variable that the action changes. It is empty for a whole event or branch."""

    def __str__(self) -> str:
        return f"a change of {self.effect} by {self.name}" if self.effect else self.name


class Rewriting(Enum):
    """How a rewritten property compares with the old one."""

    STRONGER = auto()
    WEAKER = auto()
    """A property also counts as weaker if it could not be proved to be stronger."""
    VOID = auto()
    """The property has become true whatever the model does."""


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
    """This names the event, module, procedure or process that has the difference."""


@dataclass(frozen=True)
class Behaviour:
    """What an edit does to a sample of the model's runs."""

    lost: frozenset[Branch] = frozenset()
    """A run reached these before the edit, and none was found that reaches them after it."""
    explored: int = 0
    """This counts the steps or states that broke nothing before the edit."""
    removed: int = 0
    """This counts those of them that the edit removes."""
    unit: str = "step"
    example: str = ""
    added: int = 0
    """This counts the steps or states that were found only after the edit."""
    fingerprint: str = ""
    """Two edits with the same fingerprint gave the same sample of runs. It is empty if no runs were sampled."""


@dataclass(frozen=True)
class Proposal:
    """Some calls of atomic functions and the edits that they make, before the gate has judged them."""

    title: str
    calls: "Plan"
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Fix:
    """A proposal that passed the gate."""

    proposal: Proposal
    assurances: tuple[str, ...]
    """These lines of the receipt say what the gate has verified."""
    caveats: tuple[str, ...] = ()
    """These lines of the receipt say what the fix changes without doing harm."""
    repaired: tuple[str, ...] = ()
    """These are the names of the checks that failed before the fix, and hold after it."""
    replayed: int = 0
    kept: float = 1.0
    """This is the share of the known harmless behaviour that the fix keeps."""
    added: int = 0
    """This counts the steps or states that are reached only after the fix, where that is known."""
    fingerprint: str = ""
    """This is the fingerprint of the `Behaviour` after the fix."""
    changes: tuple[Change, ...] = ()
    costs: tuple[Cost, ...] = ()
    is_proved: bool = True
    """This is False if something holds only to a bound, or if the fix is for a static error."""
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
        """Return whether the fix may be what the author means, in spite of any costs."""
        return all(cost.kind.may_be_meant for cost in self.costs)

    @property
    def changes_requirements(self) -> bool:
        return self.has_cost(CostKind.CHANGES_REQUIREMENTS)

    @property
    def only_restricts(self) -> bool:
        """Return whether it changes behaviour only by adding guards, if at all."""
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
        """Return how many characters it removes and writes."""
        return sum(len(text) + end - start for (_, (start, end)), text in self.proposal.edits)

    @property
    def rank(self) -> tuple[Any, ...]:
        """Return a key by which the best fix sorts first."""
        return self.gravity, self.reach, -self.kept, self.added, -len(self.repaired), self.size


@dataclass(frozen=True)
class Repairs:
    """The result of one search."""

    fixes: tuple[Fix, ...] = ()
    """The best fix comes first."""
    rejections: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()

    @property
    def is_repaired(self) -> bool:
        """Return whether there is a fix with no cost."""
        return any(fix.is_automatic for fix in self.fixes)


@dataclass(frozen=True)
class Conjecture:
    """A discovered claim that may be an invariant."""

    component: str
    location: Location
    text: str
    proved: bool
    remark: str = ""
    """This says what the proof is, or why there is none."""


@dataclass
class Discovered:
    """What a language has discovered, before the gate has judged the edit."""

    conjectures: list[Conjecture] = field(default_factory=list)
    calls: list["AtomicFunction"] = field(default_factory=list)
    """These calls add the conjectures that are proved."""
    remarks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Discoveries:
    """What has been discovered, after the gate."""

    conjectures: tuple[Conjecture, ...] = ()
    fix: Fix | None = None
    """This fix adds the conjectures that are proved."""
    remarks: tuple[str, ...] = ()


class Repairable(Protocol):
    """One version of a model, as the search and the gate see it. Nothing that it proposes is trusted."""

    @property
    def project(self) -> Project: ...

    @property
    def problems(self) -> Sequence[Problem]: ...

    @property
    def checks(self) -> Sequence[Check]:
        """Return the checks of the given files."""

    @property
    def further_checks(self) -> Sequence[Check]:
        """Return the other checks that count, such as those that `checks` rest on."""

    def premises(self, check: Check, verdict: Verdict) -> Sequence[Premise]: ...

    @property
    def sanity_checks(self) -> Sequence[SanityCheck]: ...

    @property
    def properties(self) -> Mapping[str, str]:
        """Return what the model requires, by name. Each is spelt so that any change to it shows."""

    @property
    def assumed(self) -> Collection[str]:
        """Return what the model takes on trust, and what it excuses."""

    @property
    def branches(self) -> Mapping[Branch, str]:
        """Return each branch, with a spelling of what it does."""

    def features(self, check: Check) -> Features:
        """Return the facts about the check that the conditions of rules can ask for."""

    def excerpt(self, check: Check) -> str:
        """Return the part of the model that bears on the check, with the names and places that functions take."""

    def plans(self, function: str, check: Check, verdict: Verdict, budget: Budget) -> Iterable["Plan"]:
        """Yield calls of that function that may repair the check, likeliest first."""

    def look_alikes(self, path: str) -> Iterable[LookAlike]:
        """Yield the look-alike characters of the file that are not in comments, strings or labels."""

    def static_fixes(self, problem: Problem, budget: Budget) -> Iterable["Plan"]:
        """Yield plans that may repair the static problem, likeliest first."""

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
        """Return the checks that make one claim together with this one, such as those at other steps."""

    def stand_in(self, vanished: Check) -> Check | None:
        """Return a check that holds only if one that is no longer generated has become trivially true."""

    def rewriting(self, before: Self, name: str, budget: Budget) -> Rewriting:
        """Compare a property whose spelling has changed with its earlier version."""

    def is_satisfiable(self, budget: Budget) -> bool:
        """Return whether a confirmed state meets all that is assumed."""

    def is_enabled(self, branch: Branch, budget: Budget) -> bool:
        """Return whether a confirmed state enables the branch."""

    def behaviour_since(self, before: Self, edited: Collection[Branch], budget: Budget) -> Behaviour:
        """Compare a sample of this version's runs with those of the earlier one."""

    def changes_since(self, before: Self) -> Sequence[Change]:
        """Return the differences from the earlier version in what the model does."""

    def harm_since(self, before: Self, target: Check | None, budget: Budget) -> Iterable[Cost]:
        """Return the costs that a comparison of the two versions shows. `target` is a check of `before`."""
