"""What a modelling language gives the rest of the program."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from obligato.repair.repairer import Repairer

if TYPE_CHECKING:
    from obligato.core.assumptions import Assumption
    from obligato.core.checks import Check, Contents, Guard, Premise
    from obligato.core.edits import Edit
    from obligato.core.names import Names
    from obligato.core.probes import Probe
    from obligato.core.problems import Problem
    from obligato.core.project import Project
    from obligato.core.refinements import Abstraction, Opening
    from obligato.core.scenes import Animator
    from obligato.core.source import Location, Source
    from obligato.core.subjects import Subject
    from obligato.core.verdicts import Verdict


class Analysis(Protocol):
    """Everything but `problems` is worked out when it is first asked for."""

    @property
    def problems(self) -> Sequence[Problem]: ...

    def steps(self) -> Iterable[object]:
        """Works out the checks a little at a time, for a caller that has other things to do between."""

    @property
    def checks(self) -> Sequence[Check]:
        """Those of the given files."""

    @property
    def further_checks(self) -> Sequence[Check]:
        """Return the checks that nobody asked for, and that count all the same.

        They are those that `checks` rest on, and those of stated properties that no command covers.
        """

    def premises(self, check: Check, verdict: Verdict) -> Sequence[Premise]:
        """Return all that the verdict has assumed, but for what `assumptions` lists.

        A premise whose checks are not among `checks` and `further_checks` is never established, so the run fails.
        """

    @property
    def files_in_checks(self) -> Collection[str]:
        """Return the files that some check is about, or builds on."""

    @property
    def subjects(self) -> Sequence[Subject]: ...

    @property
    def guards(self) -> Sequence[Guard]: ...

    @property
    def assumptions(self) -> Sequence[Assumption]:
        """Return what the models take on trust in so many words."""

    @property
    def probes(self) -> Sequence[Probe]: ...

    @property
    def contents(self) -> Contents:
        """Of the given files."""


@runtime_checkable
class Refiner(Protocol):
    def abstractions(self, analysis: Analysis) -> Sequence[Abstraction]:
        """Those of the given files, in order."""

    def opening_at(self, source: Source, offset: int) -> Opening | None: ...


@runtime_checkable
class Respeller(Protocol):
    """A language whose operators have a Unicode and an ASCII spelling."""

    def respelt(self, project: Project, path: str, unicode: bool) -> Source:
        """Raises Unformattable."""

    def prefers_unicode(self, source: Source, offset: int) -> bool:
        """For what is being typed at the offset."""

    def typed_symbols(self, names: Names, source: Source, offset: int) -> Iterable[Edit]:
        """They turn what has just been typed before the offset into Unicode."""


class Disk(Protocol):
    """Files as the user sees them: an open buffer wins over what is stored."""

    def text(self, path: str) -> str | None: ...

    def files_in(self, folder: str) -> Sequence[str]: ...


class Animated(Protocol):
    def animator_at(self, analysis: Analysis, place: Location) -> Animator | None:
        """From the start of the machine, module or process there. None if errors hide what it does."""

    def animator_for(self, check: Check, verdict: Verdict) -> Animator | None:
        """One that can go on from the steps of its trace."""


class Language(Repairer, Animated, Protocol):
    extensions: tuple[str, ...]
    engine: tuple[str, ...]
    """The modules that a worker needs for any of its checks. As `module:function`, the function is called too."""

    def analyse(self, project: Project) -> Analysis: ...

    def names(self, analysis: Analysis) -> Names: ...

    def formatted(self, source: Source) -> Source:
        """Raises Unformattable."""

    def farther_files(self, given: Sequence[str], disk: Disk) -> Iterable[str]:
        """Those that an analysis may need, besides the given ones and their neighbours."""
