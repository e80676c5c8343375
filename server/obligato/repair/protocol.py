"""What the search for fixes, and the gate, need from a language."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from obligato.core.checks import Check
from obligato.core.edits import Edit
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict

if TYPE_CHECKING:
    from obligato.repair.functions import AtomicFunction


class Branch(NamedTuple):
    """An event, or a branch of a process."""

    path: str
    component: str
    name: str


@dataclass(frozen=True)
class Proposal:
    title: str
    calls: tuple["AtomicFunction", ...]
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Fix:
    """A proposal that passed the gate."""

    proposal: Proposal
    assurances: tuple[str, ...]
    caveats: tuple[str, ...] = ()

    @property
    def receipt(self) -> tuple[str, ...]:
        return self.assurances + self.caveats


class Repairable(Protocol):
    @property
    def problems(self) -> Sequence[Problem]: ...

    @property
    def checks(self) -> Sequence[Check]:
        """Those of the given files."""

    @property
    def properties(self) -> frozenset[str]:
        """What the model requires or assumes, each spelt so that any change to it shows."""

    @property
    def branches(self) -> dict[Branch, str]:
        """Each with a spelling of what it does."""

    def proposals(self, check: Check, verdict: Verdict, budget: Budget) -> Iterator[Proposal]:
        """Best first. Nothing here is trusted."""

    def stand_in(self, vanished: Check) -> Check | None:
        """A check that holds only if one that is no longer generated has become trivially true."""

    def contradictions(self, budget: Budget) -> set[str]:
        """The components whose facts are proved to contradict each other."""

    def is_enabled(self, branch: Branch, budget: Budget) -> bool:
        """Whether a confirmed state enables it."""

    def reached(
        self, near: Collection[Branch], budget: Budget, wanted: Collection[Branch] | None = None
    ) -> set[Branch]:
        """The branches, in the components of those given, that a run is found to reach without a violation."""

    def deadlocks(self, near: Collection[Branch], budget: Budget) -> dict[str, str]:
        """A description of a reachable deadlock, for each of those components that is found to have one."""


class Repairer(Protocol):
    """Can be pickled."""

    def analyse(self, project: Project) -> Repairable: ...

    def with_dependents(self, project: Project) -> Project:
        """The same texts, with every file given that an edit to the given ones could affect."""
