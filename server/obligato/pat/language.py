"""CSP#, as the rest of the program sees it. Its parts are imported when a file needs them."""

from collections.abc import Iterable, Sequence

from obligato.core.project import Project
from obligato.language import Analysis, Disk


class Pat:
    name = "pat"
    extensions: tuple[str, ...] = (".csp",)
    repairer = None

    def analyse(self, project: Project) -> Analysis:
        from obligato.pat.analysis import PatAnalysis

        return PatAnalysis(project)

    def farther_files(self, given: Sequence[str], disk: Disk) -> Iterable[str]:
        from obligato.pat.includes import farther_files

        return farther_files(given, disk, self.extensions)
