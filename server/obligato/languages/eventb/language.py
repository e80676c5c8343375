"""Presents Event-B to the rest of the program, as a `Language` with its optional capabilities.

Each part is imported only when it is first used, which keeps start-up fast.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from obligato.core.codes import Code
from obligato.core.lazy import lazy_module
from obligato.core.memo import Cache
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.refinements import Opening
from obligato.core.source import Source
from obligato.languages.api import Disk

if TYPE_CHECKING:
    from obligato.core.edits import Edit
    from obligato.core.exchanges import ExchangeResult
    from obligato.core.look_alikes import Alphabet
    from obligato.core.simulation import Animator
    from obligato.core.source import Location
    from obligato.core.verdicts import Verdict
    from obligato.languages.eventb import format as layout
    from obligato.languages.eventb.checks import analysis as checks_analysis
    from obligato.languages.eventb.checks.analysis import EventBAnalysis
    from obligato.languages.eventb.checks.obligation_check import ObligationCheck
    from obligato.languages.eventb.format import spelling
    from obligato.languages.eventb.ide import animator
    from obligato.languages.eventb.ide import names as ide_names
    from obligato.languages.eventb.ide import typing as ide_typing
    from obligato.languages.eventb.ide.names import EventBNames
    from obligato.languages.eventb.refinement import abstractions, openings
    from obligato.languages.eventb.refinement.abstractions import AbstractMachine
    from obligato.languages.eventb.repair import model as repair_model
    from obligato.languages.eventb.repair.model import EventBModel
    from obligato.languages.eventb.rodin import companions, disk_exchange, generated, readable
    from obligato.languages.eventb.semantics import dependents
    from obligato.languages.eventb.syntax.formula import lexicon
    from obligato.repair.functions import AtomicFunction
else:
    checks_analysis = lazy_module("obligato.languages.eventb.checks.analysis")
    layout = lazy_module("obligato.languages.eventb.format")
    spelling = lazy_module("obligato.languages.eventb.format.spelling")
    animator = lazy_module("obligato.languages.eventb.ide.animator")
    ide_names = lazy_module("obligato.languages.eventb.ide.names")
    ide_typing = lazy_module("obligato.languages.eventb.ide.typing")
    abstractions = lazy_module("obligato.languages.eventb.refinement.abstractions")
    openings = lazy_module("obligato.languages.eventb.refinement.openings")
    repair_model = lazy_module("obligato.languages.eventb.repair.model")
    disk_exchange = lazy_module("obligato.languages.eventb.rodin.disk_exchange")
    generated = lazy_module("obligato.languages.eventb.rodin.generated")
    readable = lazy_module("obligato.languages.eventb.rodin.readable")
    companions = lazy_module("obligato.languages.eventb.rodin.companions")
    dependents = lazy_module("obligato.languages.eventb.semantics.dependents")
    lexicon = lazy_module("obligato.languages.eventb.syntax.formula.lexicon")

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
        return checks_analysis.EventBAnalysis(project, self._cache)

    def alphabet(self) -> "Alphabet":
        return lexicon.ALPHABET

    def functions(self) -> Sequence[type["AtomicFunction"]]:
        return repair_model.FUNCTIONS

    def repairable(self, project: Project) -> "EventBModel":
        return repair_model.EventBModel(project, self._cache)

    def formatted(self, source: Source) -> Source:
        return layout.formatted(source)

    def respelt(self, project: Project, path: str, unicode: bool) -> Source:
        return spelling.respelt(project.sources[path], unicode, project.sources.values(), self._cache)

    def prefers_unicode(self, source: Source, offset: int) -> bool:
        return ide_typing.prefers_unicode(source, offset, self._cache)

    def shadowed_spellings(self, analysis: "EventBAnalysis") -> Sequence[str]:
        return ide_typing.shadowed_spellings(analysis.linker)

    def typed_symbols(self, names: "EventBNames", source: Source, offset: int) -> Iterable["Edit"]:
        return ide_typing.typed_symbols(names, source, offset)

    def may_have_static_fix(self, problem: Problem) -> bool:
        # A problem with a fix of its own is a habit from another notation, and not a name to declare.
        return not problem.fixes and (bool(problem.similar_names) or problem.code in _STATICALLY_FIXABLE)

    def abstractions(self, analysis: "EventBAnalysis") -> Sequence["AbstractMachine"]:
        return [abstractions.AbstractMachine(analysis, machine) for machine in analysis.machines]

    def opening_at(self, source: Source, offset: int) -> Opening | None:
        return openings.opening_at(source, offset)

    def dependency_files(self, given: Sequence[str], disk: Disk) -> Iterable[str]:
        return companions.dependency_files(given, disk)

    def is_foreign(self, path: str) -> bool:
        return path.lower().endswith((".bum", ".buc"))

    def readable_text(self, project: Project, path: str) -> str:
        return readable.readable_text(project, path, self._cache)

    def without_generated(self, paths: Sequence[str]) -> Sequence[str]:
        return generated.without_generated(paths)

    def import_projects(self, path: str, output: str, force: bool) -> Iterable["ExchangeResult"]:
        return disk_exchange.import_projects(path, output, force)

    def export_texts(self, paths: Sequence[str], output: str, force: bool) -> "ExchangeResult":
        return disk_exchange.export_texts(paths, output, force)

    def names(self, analysis: "EventBAnalysis") -> "EventBNames":
        return ide_names.EventBNames(analysis.linker)

    def animator_at(self, analysis: "EventBAnalysis", place: "Location") -> "Animator | None":
        return animator.animator_at(analysis, place)

    def animator_for(self, check: "ObligationCheck", verdict: "Verdict") -> "Animator | None":
        return animator.animator_for(check, verdict)

    def with_dependents(self, project: Project, paths: Sequence[str]) -> Project:
        # Which file of a pair is read depends on the given files, and must not change with them here.
        project = generated.with_one_of_each_pair(project)
        return dependents.with_dependents(project, paths, companions.models_of(project).sources, self._cache)


@cache
def _instance_of_worker() -> EventB:
    return EventB()
