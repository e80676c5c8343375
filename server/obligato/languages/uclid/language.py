"""Presents UCLID5 to the rest of the program. Its parts are imported when a file needs them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from obligato.core.codes import Code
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
    from obligato.languages.uclid.checks.analysis import UclidAnalysis
    from obligato.languages.uclid.repair.model import UclidModel
    from obligato.repair.functions import AtomicFunction

_STATICALLY_FIXABLE = (Code.UNKNOWN_IDENTIFIER, Code.TYPE, Code.HOLE, Code.MODIFIES, Code.PRIME)


class Uclid:
    name = "uclid"
    extensions: tuple[str, ...] = (".ucl",)
    engine: tuple[str, ...] = ("z3", "obligato.languages.uclid.engine.commands")
    options: tuple[LanguageOption[Any], ...] = (HEX, MAIN, INFER_MODIFIES)

    def analyse(self, project: Project) -> Analysis:
        from obligato.languages.uclid.checks.analysis import UclidAnalysis

        return UclidAnalysis(project)

    def dependency_files(self, given: Sequence[str], disk: Disk) -> Iterable[str]:
        from obligato.languages.uclid.semantics.discovery import dependency_files

        return dependency_files(given, disk, self.extensions)

    def settings_section(self) -> type["Table"]:
        from obligato.languages.uclid.semantics.settings_section import UclidSettings

        return UclidSettings

    def alphabet(self) -> "Alphabet":
        from obligato.languages.uclid.syntax.lexer import ALPHABET

        return ALPHABET

    def functions(self) -> Sequence[type["AtomicFunction"]]:
        from obligato.languages.uclid.repair.model import FUNCTIONS

        return FUNCTIONS

    def repairable(self, project: Project) -> "UclidModel":
        from obligato.languages.uclid.repair.model import UclidModel

        return UclidModel(project)

    def formatted(self, source: Source) -> Source:
        from obligato.languages.uclid.format.layout import formatted

        return formatted(source)

    def may_have_static_fix(self, problem: Problem) -> bool:
        return problem.is_error and problem.code in _STATICALLY_FIXABLE

    def names(self, analysis: "UclidAnalysis") -> "Names":
        from obligato.languages.uclid.ide.names import UclidNames

        return UclidNames(analysis)

    def animator_at(self, analysis: "UclidAnalysis", place: "Location") -> "Animator | None":
        from obligato.languages.uclid.ide.animator import animator_at

        return animator_at(analysis, place)

    def animator_for(self, check: "Check", verdict: "Verdict") -> "Animator | None":
        from obligato.languages.uclid.ide.animator import animator_for

        return animator_for(check, verdict)

    def with_dependents(self, project: Project, paths: Sequence[str]) -> Project:
        from obligato.languages.uclid.semantics.discovery import Discovery

        related = {
            path for model in Discovery(project).models() if set(paths) & set(model.files) for path in model.files
        }
        return replace(
            project, given=tuple(dict.fromkeys([*(path for path in project.given if path in related), *paths]))
        )
