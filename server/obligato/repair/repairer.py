"""A language, as the search for fixes sees it. Every command loads this, so it loads nothing more."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from obligato.core.look_alikes import Alphabet
    from obligato.core.problems import Problem
    from obligato.core.project import Project
    from obligato.repair.functions import AtomicFunction
    from obligato.repair.protocol import Repairable


class Repairer(Protocol):
    """Can be pickled."""

    name: str

    @property
    def alphabet(self) -> Alphabet: ...

    @property
    def functions(self) -> Sequence[type[AtomicFunction]]: ...

    def repairable(self, project: Project) -> Repairable: ...

    def around(self, project: Project, paths: Sequence[str]) -> Project:
        """The same texts, giving those files and every other that an edit to them could affect."""

    def may_cure(self, problem: Problem) -> bool: ...
