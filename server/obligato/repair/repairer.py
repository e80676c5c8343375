"""A language, as the search for fixes sees it. Every command loads this, so it loads nothing more."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from obligato.core.look_alikes import Alphabet
    from obligato.core.problems import Problem
    from obligato.core.project import Project
    from obligato.repair.functions import AtomicFunction
    from obligato.repair.protocol import Repairable


@runtime_checkable
class Repairer(Protocol):
    """A language for which Obligato searches for fixes. Its rules are in `rules/NAME.toml`."""

    name: str

    def alphabet(self) -> Alphabet:
        """Return the characters that only look like the language's own."""

    def functions(self) -> Sequence[type[AtomicFunction]]:
        """Return the edits that a fix can be made of."""

    def repairable(self, project: Project) -> Repairable:
        """Analyse the given files for the search and the gate."""

    def with_dependents(self, project: Project, paths: Sequence[str]) -> Project:
        """Return the same texts, giving those files and every other that an edit to them could affect."""

    def may_have_static_fix(self, problem: Problem) -> bool:
        """Return whether it is worth searching for a fix for the static problem."""
