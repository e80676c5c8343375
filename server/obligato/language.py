"""What a modelling language gives the rest of the program."""

from collections.abc import Sequence
from typing import Protocol

from obligato.core.checks import Assumption, Check, Probe, Subject
from obligato.core.project import Project
from obligato.repair.protocol import Repairable


class Analysis(Repairable, Protocol):
    """Everything but `problems` is worked out when it is first asked for."""

    @property
    def supporting(self) -> Sequence[Check]:
        """The checks of what the given files depend on."""

    @property
    def subjects(self) -> Sequence[Subject]: ...

    @property
    def assumptions(self) -> Sequence[Assumption]: ...

    @property
    def probes(self) -> Sequence[Probe]: ...


class Language(Protocol):
    name: str
    extensions: tuple[str, ...]

    def analyse(self, project: Project) -> Analysis: ...

    def with_dependents(self, project: Project) -> Project:
        """The same texts, with every file given that an edit to the given ones could affect."""
