"""Presents CSP# to the rest of the program. Its parts are imported when a file needs them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from obligato.core.codes import Code
from obligato.core.lazy import lazy_module
from obligato.core.problems import Problem
from obligato.core.project import LanguageOption, Project
from obligato.core.source import Source
from obligato.languages.api import Analysis, Disk
from obligato.languages.csp.options import FAIRNESS

if TYPE_CHECKING:
    from obligato.core.look_alikes import Alphabet
    from obligato.core.names import Names
    from obligato.core.simulation import Animator
    from obligato.core.source import Location
    from obligato.core.verdicts import Verdict
    from obligato.languages.csp.checks import analysis as checks_analysis
    from obligato.languages.csp.checks.analysis import CspAnalysis
    from obligato.languages.csp.checks.assertion_check import AssertionCheck
    from obligato.languages.csp.format import layout
    from obligato.languages.csp.ide import animator
    from obligato.languages.csp.ide import names as ide_names
    from obligato.languages.csp.repair import model as repair_model
    from obligato.languages.csp.repair.model import CspModel
    from obligato.languages.csp.syntax import includes, parser
    from obligato.repair.functions import AtomicFunction
else:
    checks_analysis = lazy_module("obligato.languages.csp.checks.analysis")
    layout = lazy_module("obligato.languages.csp.format.layout")
    animator = lazy_module("obligato.languages.csp.ide.animator")
    ide_names = lazy_module("obligato.languages.csp.ide.names")
    repair_model = lazy_module("obligato.languages.csp.repair.model")
    includes = lazy_module("obligato.languages.csp.syntax.includes")
    parser = lazy_module("obligato.languages.csp.syntax.parser")


class Csp:
    name = "pat"
    extensions: tuple[str, ...] = (".csp",)
    engine: tuple[str, ...] = ("obligato.languages.csp.engine.assertions",)
    options: tuple[LanguageOption[Any], ...] = (FAIRNESS,)

    def analyse(self, project: Project) -> Analysis:
        return checks_analysis.CspAnalysis(project)

    def dependency_files(self, given: Sequence[str], disk: Disk) -> Iterable[str]:
        return includes.dependency_files(given, disk, self.extensions)

    def alphabet(self) -> "Alphabet":
        return parser.ALPHABET

    def functions(self) -> Sequence[type["AtomicFunction"]]:
        return repair_model.FUNCTIONS

    def repairable(self, project: Project) -> "CspModel":
        return repair_model.CspModel(project)

    def formatted(self, source: Source) -> Source:
        return layout.formatted(source)

    def may_have_static_fix(self, problem: Problem) -> bool:
        return problem.code is Code.UNKNOWN_IDENTIFIER

    def names(self, analysis: "CspAnalysis") -> "Names":
        return ide_names.CspNames(analysis)

    def animator_at(self, analysis: "CspAnalysis", place: "Location") -> "Animator | None":
        return animator.animator_at(analysis, place)

    def animator_for(self, check: "AssertionCheck", verdict: "Verdict") -> "Animator | None":
        return animator.animator_for(check, verdict)

    def with_dependents(self, project: Project, paths: Sequence[str]) -> Project:
        roots = includes.roots_of(replace(project, given=tuple(paths)))
        related = {path for root in roots for path in includes.gather(root, project).files}
        given = [*paths, *roots, *(path for path in project.given if path in related)]
        return replace(project, given=tuple(dict.fromkeys(given)))
