"""Defines `View`, through which the features read the analysis of one version of a document."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lsprotocol import types

from obligato.core.check_groups import CheckGroup, Summary
from obligato.core.checks import Check, Guard
from obligato.core.digests import digest
from obligato.core.messages import printable
from obligato.core.outcomes import is_met
from obligato.core.refinements import Abstraction
from obligato.core.source import Location, Source, Span
from obligato.ide.lookup import Lookup
from obligato.languages.api import Refiner, Respeller, names_in
from obligato.lsp.inputs import Inputs
from obligato.lsp.positions import Positions
from obligato.verify.boundary import Boundary
from obligato.verify.repairs import FixFinder
from obligato.verify.summaries import summary_of
from obligato.verify.verification import Verification


@dataclass(frozen=True)
class View:
    """Relates a verification to the editor's positions. Its text never changes, but its verdicts come in over time."""

    verification: Verification
    positions: Positions
    uri_of: Callable[[str], str]
    workspace_folders: Sequence[str] = ()
    _check_fields: dict[Check, dict[str, object]] = field(default_factory=dict, compare=False)

    @property
    def source(self) -> Source:
        """Return the text of the document itself."""
        project = self.verification.project
        return project.sources[project.given[0]]

    @property
    def uri(self) -> str:
        return self.uri_of(self.source.path)

    @cached_property
    def fix_finder(self) -> FixFinder:
        return FixFinder(self.verification, Boundary([*self.workspace_folders, self.source.path]))

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs.of(self.verification.project)

    @cached_property
    def machines(self) -> Sequence[Abstraction]:
        """Return the document's machines, if its language has refinement."""
        language = self.verification.language
        return language.abstractions(self.verification.analysis) if isinstance(language, Refiner) else ()

    @cached_property
    def shadowed_spellings(self) -> Sequence[str]:
        language = self.verification.language
        return language.shadowed_spellings(self.verification.analysis) if isinstance(language, Respeller) else ()

    @cached_property
    def lookup(self) -> Lookup:
        language = self.verification.language
        names = names_in(language, self.verification.analysis)
        return Lookup(language, names, self.verification.project, self.source)

    def offset(self, position: types.Position) -> int:
        return self.positions.offset(self.source, position)

    def span(self, lsp_range: types.Range) -> Span:
        return self.positions.span(self.source, lsp_range)

    def span_range(self, span: Span) -> types.Range:
        """Return the range of a span of the document itself."""
        return self.positions.range(self.source, span)

    def range(self, location: Location) -> types.Range:
        """Return the range of a location, which may be in another file."""
        return self.positions.range(self.verification.project.sources[location.path], location.span)

    def plain_range(self, location: Location) -> dict[str, object]:
        """Return the same as `range`, as plain data."""
        source = self.verification.project.sources[location.path]
        start, end = location.span
        return {"start": self.positions.point(source, start), "end": self.positions.point(source, end)}

    def plain_location(self, location: Location) -> dict[str, object]:
        return {"uri": self.uri_of(location.path), "range": self.plain_range(location)}

    def lsp_location(self, location: Location) -> types.Location:
        return types.Location(self.uri_of(location.path), self.range(location))

    def shares_line(self, span: Span, location: Location) -> bool:
        """Return whether the location touches one of the lines that a span of the document is on."""
        start = self.source.line_around(span.start).start
        end = self.source.line_around(span.end).end
        return location.path == self.source.path and location.span.touches(Span(start, end))

    @cached_property
    def check_ids(self) -> dict[Check, str]:
        """Return the id by which clients refer to each check of the document. An id lasts through edits elsewhere."""
        occurrences: Counter[str] = Counter()
        ids = {}
        for check in self.verification.own_checks:
            identity = repr(check.identity)
            occurrences[identity] += 1
            ids[check] = digest(f"{identity} {occurrences[identity]}", size=8)
        return ids

    def checks_with_id(self, wanted_id: str) -> list[Check]:
        return [check for check, check_id in self.check_ids.items() if check_id == wanted_id]

    def checks_at(self, offset: int) -> list[Check]:
        """Return the checks about the offset's line, then the others of the event around it. Failures come first."""
        verification = self.verification
        cursor = Location(self.source.path, Span(offset, offset))
        line = Location(self.source.path, self.source.line_around(offset))
        candidates = [
            check
            for check in self.check_ids
            if line.touches(check.location) or any(line.touches(note.location) for note in check.related)
        ]
        for group in verification.analysis.check_groups:
            if line.touches(group.location):
                candidates += group.checks
        candidates += [check for check in self.check_ids if check.extent and check.extent.encloses(cursor)]
        with_diagnostic = set(verification.worth_showing())

        def priority(check: Check) -> tuple[bool, bool, bool]:
            is_satisfied = check in verification.verdicts and is_met(check, verification.verdicts[check])
            return check not in with_diagnostic, is_satisfied, not verification.can_run_unbounded(check)

        return sorted((check for check in dict.fromkeys(candidates) if check in self.check_ids), key=priority)

    def check_fields(self, check: Check) -> dict[str, object]:
        """Return those fields of a check in `obligato/status` that do not depend on its verdict."""
        if check not in self._check_fields:
            self._check_fields[check] = {
                "id": self.check_ids[check],
                "name": printable(check.name),
                "component": printable(check.component),
                "group": printable(check.heading),
                "range": self.plain_range(check.location),
            }
        return self._check_fields[check]

    def prepare_check_fields(self) -> Iterator[object]:
        """Compute `check_fields` ahead of time, for one check in each step."""
        yield from map(self.check_fields, self.verification.own_checks)

    def prepare_outcomes(self) -> Iterator[object]:
        """Work out the outcomes that a status needs, in small steps. They are kept until a verdict changes."""
        verification = self.verification
        yield from (verification.outcomes.own(check) for check in verification.all_checks)
        yield from (verification.outcomes.of(check) for check in verification.own_checks)
        yield from self.group_summaries()

    def group_summaries(self) -> Iterator[tuple[CheckGroup, Summary]]:
        """Yield each event, invariant and property with the summary of its checks."""
        for group in self.verification.analysis.check_groups:
            yield group, summary_of(group, self.verification)

    def group_at(self, offset: int) -> CheckGroup | None:
        groups = self.verification.analysis.check_groups
        return next((group for group in groups if group.location.span.holds(offset)), None)

    def guard_at(self, offset: int) -> Guard | None:
        for guard in self.verification.analysis.guards:
            if guard.location.path == self.source.path and guard.location.span.holds(offset):
                return guard
        return None
