"""Event-B, as the rest of the program sees it. Its parts are imported when a file needs them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from obligato.core.project import Project
from obligato.language import Disk

if TYPE_CHECKING:
    from obligato.eventb.analysis import EventBAnalysis


class EventB:
    name = "eventb"
    extensions: tuple[str, ...] = (".eventb", ".bumx", ".bucx", ".bum", ".buc")

    @property
    def repairer(self) -> "EventB":
        return self

    def analyse(self, project: Project) -> "EventBAnalysis":
        from obligato.eventb.analysis import EventBAnalysis

        return EventBAnalysis(project)

    def farther_files(self, given: Sequence[str], disk: Disk) -> Iterable[str]:
        return ()

    def with_dependents(self, project: Project) -> Project:
        from obligato.eventb.text.reader import read_file

        given = list(project.given)
        for path in given:
            names = {component.name.text for component in read_file(project.sources[path]).components}
            for other, source in project.sources.items():
                if other not in given and any(not name.isascii() or name in source.text for name in names):
                    links = (link for part in read_file(source).components for link in (*part.refines, *part.contexts))
                    given += [other] * any(link.text in names for link in links)
        return replace(project, given=tuple(given))
