"""Presents CSP# to the rest of the program. Its parts are imported when a file needs them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from obligato.core.codes import Code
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
    from obligato.languages.csp.checks.analysis import CspAnalysis
    from obligato.languages.csp.checks.assertion_check import AssertionCheck
    from obligato.languages.csp.repair.model import CspModel
    from obligato.repair.functions import AtomicFunction


class Csp:
    name = "pat"
    extensions: tuple[str, ...] = (".csp",)
    engine: tuple[str, ...] = ("obligato.languages.csp.engine.assertions",)
    options: tuple[LanguageOption[Any], ...] = (FAIRNESS,)

    def analyse(self, project: Project) -> Analysis:
        from obligato.languages.csp.checks.analysis import CspAnalysis

        return CspAnalysis(project)

    def dependency_files(self, given: Sequence[str], disk: Disk) -> Iterable[str]:
        from obligato.languages.csp.syntax.includes import dependency_files

        return dependency_files(given, disk, self.extensions)

    def alphabet(self) -> "Alphabet":
        from obligato.languages.csp.syntax.parser import ALPHABET

        return ALPHABET

    def functions(self) -> Sequence[type["AtomicFunction"]]:
        from obligato.languages.csp.repair.model import FUNCTIONS

        return FUNCTIONS

    def repairable(self, project: Project) -> "CspModel":
        from obligato.languages.csp.repair.model import CspModel

        return CspModel(project)

    def formatted(self, source: Source) -> Source:
        from obligato.languages.csp.format.layout import formatted

        return formatted(source)

    def may_have_static_fix(self, problem: Problem) -> bool:
        return problem.code is Code.UNKNOWN_IDENTIFIER

    def names(self, analysis: "CspAnalysis") -> "Names":
        from obligato.languages.csp.ide.names import CspNames

        return CspNames(analysis)

    def animator_at(self, analysis: "CspAnalysis", place: "Location") -> "Animator | None":
        from obligato.languages.csp.ide.animator import animator_at

        return animator_at(analysis, place)

    def animator_for(self, check: "AssertionCheck", verdict: "Verdict") -> "Animator | None":
        from obligato.languages.csp.ide.animator import animator_for

        return animator_for(check, verdict)

    def with_dependents(self, project: Project, paths: Sequence[str]) -> Project:
        from obligato.languages.csp.syntax.includes import gather, roots_of

        roots = roots_of(replace(project, given=tuple(paths)))
        related = {path for root in roots for path in gather(root, project).files}
        given = [*paths, *roots, *(path for path in project.given if path in related)]
        return replace(project, given=tuple(dict.fromkeys(given)))
