"""Presents UCLID5 to the rest of the program. Its parts are imported when a file needs them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from obligato.core.codes import Code
from obligato.core.lazy import lazy_module
from obligato.core.problems import Problem
from obligato.core.project import LanguageOption, Project
from obligato.core.source import Source
from obligato.languages.api import Analysis, Disk
from obligato.languages.uclid.options import HEX, INFER_MODIFIES, MAIN

if TYPE_CHECKING:
    from obligato.core.checks import Check
    from obligato.core.look_alikes import Alphabet
    from obligato.core.names import Names
    from obligato.core.simulation import Animator
    from obligato.core.source import Location
    from obligato.core.validation import Table
    from obligato.core.verdicts import Verdict
    from obligato.languages.uclid.checks import analysis as checks_analysis
    from obligato.languages.uclid.checks.analysis import UclidAnalysis
    from obligato.languages.uclid.format import layout
    from obligato.languages.uclid.ide import animator
    from obligato.languages.uclid.ide import names as ide_names
    from obligato.languages.uclid.repair import model as repair_model
    from obligato.languages.uclid.repair.model import UclidModel
    from obligato.languages.uclid.semantics import discovery, settings_section
    from obligato.languages.uclid.syntax import lexer
    from obligato.repair.functions import AtomicFunction
else:
    checks_analysis = lazy_module("obligato.languages.uclid.checks.analysis")
    layout = lazy_module("obligato.languages.uclid.format.layout")
    animator = lazy_module("obligato.languages.uclid.ide.animator")
    ide_names = lazy_module("obligato.languages.uclid.ide.names")
    repair_model = lazy_module("obligato.languages.uclid.repair.model")
    discovery = lazy_module("obligato.languages.uclid.semantics.discovery")
    settings_section = lazy_module("obligato.languages.uclid.semantics.settings_section")
    lexer = lazy_module("obligato.languages.uclid.syntax.lexer")

_STATICALLY_FIXABLE = (Code.UNKNOWN_IDENTIFIER, Code.TYPE, Code.HOLE, Code.MODIFIES, Code.PRIME)


class Uclid:
    name = "uclid"
    extensions: tuple[str, ...] = (".ucl",)
    engine: tuple[str, ...] = ("z3", "obligato.languages.uclid.engine.commands")
    options: tuple[LanguageOption[Any], ...] = (HEX, MAIN, INFER_MODIFIES)

    def analyse(self, project: Project) -> Analysis:
        return checks_analysis.UclidAnalysis(project)

    def dependency_files(self, given: Sequence[str], disk: Disk) -> Iterable[str]:
        return discovery.dependency_files(given, disk, self.extensions)

    def settings_section(self) -> type["Table"]:
        return settings_section.UclidSettings

    def alphabet(self) -> "Alphabet":
        return lexer.ALPHABET

    def functions(self) -> Sequence[type["AtomicFunction"]]:
        return repair_model.FUNCTIONS

    def repairable(self, project: Project) -> "UclidModel":
        return repair_model.UclidModel(project)

    def formatted(self, source: Source) -> Source:
        return layout.formatted(source)

    def may_have_static_fix(self, problem: Problem) -> bool:
        return problem.is_error and problem.code in _STATICALLY_FIXABLE

    def names(self, analysis: "UclidAnalysis") -> "Names":
        return ide_names.UclidNames(analysis)

    def animator_at(self, analysis: "UclidAnalysis", place: "Location") -> "Animator | None":
        return animator.animator_at(analysis, place)

    def animator_for(self, check: "Check", verdict: "Verdict") -> "Animator | None":
        return animator.animator_for(check, verdict)

    def with_dependents(self, project: Project, paths: Sequence[str]) -> Project:
        related = {
            path
            for model in discovery.Discovery(project).models()
            if set(paths) & set(model.files)
            for path in model.files
        }
        return replace(
            project, given=tuple(dict.fromkeys([*(path for path in project.given if path in related), *paths]))
        )
