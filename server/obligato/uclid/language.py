"""UCLID5, as the rest of the program sees it. Its parts are imported when a file needs them."""

from collections.abc import Iterable, Sequence

from obligato.core.project import Project
from obligato.language import Analysis, Disk


class Uclid:
    name = "uclid"
    extensions: tuple[str, ...] = (".ucl",)
    repairer = None

    def analyse(self, project: Project) -> Analysis:
        from obligato.uclid.analysis import UclidAnalysis

        return UclidAnalysis(project)

    def farther_files(self, given: Sequence[str], disk: Disk) -> Iterable[str]:
        from obligato.uclid.discovery import farther_files

        return farther_files(given, disk, self.extensions)
