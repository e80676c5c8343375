"""UCLID5, as the rest of the program sees it."""

from collections.abc import Iterable, Sequence

from obligato.core.project import Project
from obligato.language import Analysis, Disk
from obligato.uclid.analysis import UclidAnalysis
from obligato.uclid.discovery import EXTENSION, farther_files


class Uclid:
    name = "uclid"
    extensions: tuple[str, ...] = (EXTENSION,)
    repairer = None

    def analyse(self, project: Project) -> Analysis:
        return UclidAnalysis(project)

    def farther_files(self, given: Sequence[str], disk: Disk) -> Iterable[str]:
        return farther_files(given, disk)
