"""Presents Event-B to the rest of the program, as a `Language` with its optional capabilities.

Each method imports its part only when it is called, which keeps start-up fast.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from obligato.core.codes import Code
from obligato.core.memo import Cache
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.refinements import Opening
from obligato.core.source import Source
from obligato.languages.api import Disk

if TYPE_CHECKING:
    from obligato.core.edits import Edit
    from obligato.core.look_alikes import Alphabet
    from obligato.core.simulation import Animator
    from obligato.core.source import Location
    from obligato.core.verdicts import Verdict
    from obligato.languages.eventb.checks.analysis import EventBAnalysis
    from obligato.languages.eventb.checks.obligation_check import ObligationCheck
    from obligato.languages.eventb.ide.names import EventBNames
    from obligato.languages.eventb.refinement.abstractions import AbstractMachine
    from obligato.languages.eventb.repair.model import EventBModel
    from obligato.repair.functions import AtomicFunction

_STATICALLY_FIXABLE = (
    Code.UNKNOWN_IDENTIFIER,
    Code.UNTYPED,
    Code.UNINITIALISED,
    Code.MISSING_WITNESS,
    Code.CONVERGENCE,
)


class EventB:
    """The cache is all that it holds. It is passed to each part that can save time with it."""

    name = "eventb"
    extensions: tuple[str, ...] = (".eventb", ".bumx", ".bucx", ".bum", ".buc")
    engine: tuple[str, ...] = (
        "obligato.languages.eventb.engine.prover.decide:warm_up",
        "obligato.languages.eventb.engine.explore.occurrence",
    )

    def __init__(self, cache: Cache | None = None) -> None:
        self._cache = cache or Cache()

    def __reduce__(self) -> tuple[Callable[[], "EventB"], tuple[()]]:
        # The cache is too large to send with a task, so each worker keeps one for all its tasks.
        return _instance_of_worker, ()

    def analyse(self, project: Project) -> "EventBAnalysis":
        from obligato.languages.eventb.checks.analysis import EventBAnalysis

        return EventBAnalysis(project, self._cache)

    def alphabet(self) -> "Alphabet":
        from obligato.languages.eventb.syntax.formula.lexicon import ALPHABET

        return ALPHABET

    def functions(self) -> Sequence[type["AtomicFunction"]]:
        from obligato.languages.eventb.repair.model import FUNCTIONS

        return FUNCTIONS

    def repairable(self, project: Project) -> "EventBModel":
        from obligato.languages.eventb.repair.model import EventBModel

        return EventBModel(project, self._cache)

    def formatted(self, source: Source) -> Source:
        from obligato.languages.eventb.format import formatted

        return formatted(source)

    def respelt(self, project: Project, path: str, unicode: bool) -> Source:
        from obligato.languages.eventb.format.spelling import respelt

        return respelt(project.sources[path], unicode, project.sources.values(), self._cache)

    def prefers_unicode(self, source: Source, offset: int) -> bool:
        from obligato.languages.eventb.ide.typing import prefers_unicode

        return prefers_unicode(source, offset, self._cache)

    def typed_symbols(self, names: "EventBNames", source: Source, offset: int) -> Iterable["Edit"]:
        from obligato.languages.eventb.ide.typing import typed_symbols

        return typed_symbols(names, source, offset)

    def may_have_static_fix(self, problem: Problem) -> bool:
        return bool(problem.similar_names) or problem.code in _STATICALLY_FIXABLE

    def abstractions(self, analysis: "EventBAnalysis") -> Sequence["AbstractMachine"]:
        from obligato.languages.eventb.refinement.abstractions import AbstractMachine

        return [AbstractMachine(analysis, machine) for machine in analysis.machines]

    def opening_at(self, source: Source, offset: int) -> Opening | None:
        from obligato.languages.eventb.refinement.openings import opening_at

        return opening_at(source, offset)

    def dependency_files(self, given: Sequence[str], disk: Disk) -> Iterable[str]:
        from obligato.languages.eventb.rodin.record import dependency_files

        return dependency_files(given, disk)

    def names(self, analysis: "EventBAnalysis") -> "EventBNames":
        from obligato.languages.eventb.ide.names import EventBNames

        return EventBNames(analysis.linker)

    def animator_at(self, analysis: "EventBAnalysis", place: "Location") -> "Animator | None":
        from obligato.languages.eventb.ide.animator import animator_at

        return animator_at(analysis, place)

    def animator_for(self, check: "ObligationCheck", verdict: "Verdict") -> "Animator | None":
        from obligato.languages.eventb.ide.animator import animator_for

        return animator_for(check, verdict)

    def with_dependents(self, project: Project, paths: Sequence[str]) -> Project:
        from obligato.languages.eventb.rodin.record import models_of
        from obligato.languages.eventb.semantics.dependents import with_dependents

        return with_dependents(project, paths, models_of(project).sources, self._cache)


@cache
def _instance_of_worker() -> EventB:
    return EventB()
