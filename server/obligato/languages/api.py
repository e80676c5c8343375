"""Defines what a modelling language gives the rest of the program.

A language has to implement `Language`, and its analysis `Analysis`. That gives it diagnostics and checks in the command
line and the editor. Each of the other protocols is a capability that the language may implement too. So is `Repairer`,
which `repair/` defines.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from obligato.core.check_groups import CheckGroup
from obligato.core.checks import Contents
from obligato.core.names import NoNames

if TYPE_CHECKING:
    from obligato.core.assumptions import Assumption
    from obligato.core.checks import Check, Guard, Premise
    from obligato.core.edits import Edit
    from obligato.core.exchanges import ExchangeResult
    from obligato.core.names import Names
    from obligato.core.problems import Problem
    from obligato.core.project import LanguageOption, Project
    from obligato.core.refinements import Abstraction, Opening
    from obligato.core.sanity_checks import SanityCheck
    from obligato.core.simulation import Animator
    from obligato.core.source import Location, Source
    from obligato.core.validation import Table
    from obligato.core.verdicts import Verdict


class Language(Protocol):
    """A language can be pickled. It holds nothing that affects a result, though it may hold a cache."""

    name: str
    """This is the name that `--language` takes, which is also the editor's language id."""
    extensions: tuple[str, ...]

    def analyse(self, project: Project) -> Analysis:
        """Read the given files. This runs on each keystroke, so it must not call a solver."""


class Analysis(Protocol):
    """An analysis is all that is known of some files before any solver runs.

    A subclass has to implement only the first three members. All but `problems` should be worked out on first use.
    """

    @property
    @abstractmethod
    def problems(self) -> Sequence[Problem]:
        """Return the static errors and warnings."""

    @property
    @abstractmethod
    def checks(self) -> Sequence[Check]:
        """Return the checks that the given files ask for."""

    @abstractmethod
    def premises(self, check: Check, verdict: Verdict) -> Sequence[Premise]:
        """Return all that the verdict has assumed, apart from what `assumptions` lists.

        A premise whose checks are not among `checks` and `further_checks` is never established, so the run fails.
        """

    @property
    def further_checks(self) -> Sequence[Check]:
        """Return the checks that nobody asked for, and that count all the same.

        They are those that `checks` rest on, and those of stated properties that no command covers.
        """
        return ()

    @property
    def assumptions(self) -> Sequence[Assumption]:
        """Return what the models take on trust in so many words."""
        return ()

    @property
    def sanity_checks(self) -> Sequence[SanityCheck]:
        """Return the sanity checks."""
        return ()

    @property
    def check_groups(self) -> Sequence[CheckGroup]:
        """Return the places at which an editor shows a status. By default, each check has its own."""
        return [CheckGroup(check.name, check.component, check.location, [check]) for check in self.checks]

    @property
    def files_in_checks(self) -> Collection[str]:
        """Return the files that some check is about, or builds on."""
        return {check.location.path for check in self.checks}

    @property
    def guards(self) -> Sequence[Guard]:
        """Return the hypotheses of which a user may ask which proofs need them."""
        return ()

    @property
    def contents(self) -> Contents:
        """Return the elements and comments of the given files, which can tie them to requirements."""
        return Contents((), ())

    def steps(self) -> Iterable[object]:
        """Work out the checks a little at a time, for a caller that has other things to do in between."""
        return ()


class Disk(Protocol):
    """Reads files as the user sees them: an open buffer wins over what is stored."""

    def text(self, path: str) -> str | None: ...

    def files_in(self, folder: str) -> Sequence[str]: ...


@runtime_checkable
class Includer(Protocol):
    """The language's files can depend on files in other folders."""

    def dependency_files(self, given: Sequence[str], disk: Disk) -> Iterable[str]:
        """Return the files that an analysis may need, besides the given ones and those in the same folders."""


@runtime_checkable
class Configurable(Protocol):
    """The language has options of its own, which it reads with `project.options.value_of`."""

    options: tuple[LanguageOption[Any], ...]


@runtime_checkable
class SectionOwner(Protocol):
    """The language has a section of obligato.toml, which has the language's name."""

    def settings_section(self) -> type[Table]:
        """Return the table that validates the section. Each of its settings has a default."""


@runtime_checkable
class Preloader(Protocol):
    """The language's engine takes so long to import that a worker should start on it at once."""

    engine: tuple[str, ...]
    """A worker needs these modules for any check. For `module:function`, the function is called too."""


@runtime_checkable
class Navigator(Protocol):
    """The language has an outline, hover, completion, references and rename, and words in `vocabulary/NAME.toml`."""

    def names(self, analysis: Analysis) -> Names: ...


@runtime_checkable
class Formatter(Protocol):
    def formatted(self, source: Source) -> Source:
        """Return the text in the standard layout. Raises Unformattable."""


@runtime_checkable
class Respeller(Protocol):
    """The language's operators have a Unicode and an ASCII spelling."""

    def respelt(self, project: Project, path: str, unicode: bool) -> Source:
        """Return the text with its operators in one spelling. Raises Unformattable."""

    def prefers_unicode(self, source: Source, offset: int) -> bool:
        """Return whether what is being typed at the offset should be in Unicode."""

    def shadowed_spellings(self, analysis: Analysis) -> Sequence[str]:
        """Return the names in the model that would otherwise be taken for the ASCII spelling of an operator."""

    def typed_symbols(self, names: Names, source: Source, offset: int) -> Iterable[Edit]:
        """Return the edits that turn what has just been typed before the offset into Unicode."""


@runtime_checkable
class Animated(Protocol):
    """The user can run the language's models step by step."""

    def animator_at(self, analysis: Analysis, place: Location) -> Animator | None:
        """Return an animator at the start of the machine, module or process there, unless errors hide what it does."""

    def animator_for(self, check: Check, verdict: Verdict) -> Animator | None:
        """Return an animator that can go on from the steps of the verdict's trace."""


@runtime_checkable
class Refiner(Protocol):
    """Obligato can write the next refinement of the language's models."""

    def abstractions(self, analysis: Analysis) -> Sequence[Abstraction]:
        """Return the machines of the given files that can be refined, in order."""

    def opening_at(self, source: Source, offset: int) -> Opening | None:
        """Return the start of a refinement that the user is typing at the offset."""


@runtime_checkable
class Exchanger(Protocol):
    """The language's text can be converted to and from the projects of another tool, as Event-B's can for Rodin.

    With `force`, the side that is converted wins where both have changed.
    """

    def is_foreign(self, path: str) -> bool:
        """Return whether the file is in the other tool's format."""

    def readable_text(self, project: Project, path: str) -> str:
        """Return such a file as text that is only to be read."""

    def without_generated(self, paths: Sequence[str]) -> Sequence[str]:
        """Return the paths, less the files that the other tool has generated from others among them."""

    def import_projects(self, path: str, output: str, force: bool) -> Iterable[ExchangeResult]:
        """Write each project at the path as text in the output folder. Raises BadFile."""

    def export_texts(self, paths: Sequence[str], output: str, force: bool) -> ExchangeResult:
        """Write the texts at the paths as one project in the output folder. Raises BadFile."""


def names_in(language: Language, analysis: Analysis) -> Names:
    """Return the names of the analysed files. A language that is no `Navigator` has none."""
    return language.names(analysis) if isinstance(language, Navigator) else NoNames()
