"""Lists what a model states and no command can run. Each part is a skipped check, so that the run does not pass."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from obligato.core.checks import Check
from obligato.core.project import Project
from obligato.core.source import Location
from obligato.core.verdicts import Status, Verdict
from obligato.languages.uclid.checks.assumptions import places_met_by
from obligato.languages.uclid.checks.systems import System
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.semantics.sites import Site, SiteKind

_NOT_RUN = "no command runs this, so it is not checked"
_REASONS = {
    SiteKind.PROPERTY: _NOT_RUN,
    SiteKind.ASSERTION: _NOT_RUN,
    SiteKind.POSTCONDITION: _NOT_RUN,
    SiteKind.LOOP_INVARIANT: _NOT_RUN,
    SiteKind.SYNTHESIS_GOAL: "Obligato synthesises no functions, so this is not checked",
    SiteKind.DROPPED_BLOCK: "this block is never run, so the other checks are of a model without it",
}


class Unchecked(Check):
    def __init__(self, site: Site, component: str, title: str, text: str) -> None:
        self.location, self.component, self.name = site.location, component, f"unchecked/{title}"
        self.kind, self.group = site.name.split()[0], title
        self._text, self._reason = text, _REASONS[site.kind]

    @property
    def goal(self) -> str:
        return self._text

    @property
    def task(self) -> Verdict:
        return Verdict(Status.SKIPPED, self._reason)

    def statement(self) -> list[str]:
        return [self._text]


def unchecked_parts(
    systems: Sequence[System], models: Sequence[Lowered], counted: Collection[Lowered], project: Project
) -> Iterator[Unchecked]:
    """Yield the unchecked parts of the given files, and each block that is dropped from a model whose checks count."""
    met, titles = places_met_by(systems, models), Counter[tuple[str, str]]()
    for lowered in (lowered for lowered in models if lowered.program):
        for site in sorted(lowered.sites, key=lambda site: site.location):
            place = site.location
            matters = place.path in project.given or (site.kind is SiteKind.DROPPED_BLOCK and lowered in counted)
            if site.kind not in _REASONS or place in met or not matters:
                continue
            met.add(place)
            component = _module_around(lowered, place)
            titles[component, site.name] += 1
            number = titles[component, site.name]
            title = f"{site.name} {number}" if number > 1 else site.name
            yield Unchecked(site, component, title, " ".join(project.sources[place.path][place.span].split()))


def _module_around(lowered: Lowered, place: Location) -> str:
    return next(module.name.text for module in lowered.modules if module.location.encloses(place))
