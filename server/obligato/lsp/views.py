"""One document's verification, in the protocol's terms."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b

from lsprotocol import types

from obligato.core.check_groups import CheckGroup, Summary
from obligato.core.checks import Check, Guard
from obligato.core.codes import Code
from obligato.core.explanations import reference_uri
from obligato.core.messages import printable
from obligato.core.outcomes import Conditional, Waived, is_met
from obligato.core.problems import Note, Problem, Severity
from obligato.core.refinements import Abstraction
from obligato.core.source import Location, Source, Span
from obligato.ide.lookup import Lookup
from obligato.languages.api import Refiner, names_in
from obligato.lsp.positions import Positions
from obligato.verify.boundary import Boundary
from obligato.verify.repairs import FixFinder
from obligato.verify.summaries import reason_for_outcome, summary_of
from obligato.verify.traces import table
from obligato.verify.verification import Verification

SHOW_CHECKS, SHOW_GOAL, ANIMATE = "obligato.showChecks", "obligato.showGoal", "obligato.animate"
RUN_WITHOUT_LIMIT, CONVERT = "obligato.runWithoutLimit", "obligato.convertSymbols"
STEPS_IN_MESSAGE, MOST_LINKED_STEPS = 3, 200
SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFORMATION: types.DiagnosticSeverity.Information,
}


@dataclass(frozen=True)
class View:
    verification: Verification
    positions: Positions
    uri_of: Callable[[str], str]
    folders: Sequence[str] = ()
    """The folders of the workspace."""
    listed: dict[Check, dict[str, object]] = field(default_factory=dict, compare=False)

    @cached_property
    def fix_finder(self) -> FixFinder:
        return FixFinder(self.verification, Boundary([*self.folders, self.source.path]))

    @cached_property
    def files_read(self) -> frozenset[str]:
        """Return each file under the name by which it was read, and under the one that its links lead to."""
        project = self.verification.project
        paths = [*project.sources, *project.settings_files]
        return frozenset([*paths, *map(os.path.realpath, paths)])

    @cached_property
    def abstractions(self) -> Sequence[Abstraction]:
        language = self.verification.language
        return language.abstractions(self.verification.analysis) if isinstance(language, Refiner) else ()

    @cached_property
    def lookup(self) -> Lookup:
        language, project = self.verification.language, self.verification.project
        return Lookup(language, names_in(language, self.verification.analysis), project, self.source)

    def offset(self, position: types.Position) -> int:
        return self.positions.offset(self.source, position)

    def extent(self, span: Span) -> types.Range:
        return self.positions.range(self.source, span)

    @cached_property
    def ids(self) -> dict[Check, str]:
        seen, ids = Counter[str](), {}
        for check in self.verification.own_checks:
            seen[name := repr(check.identity)] += 1
            ids[check] = blake2b(f"{name} {seen[name]}".encode(errors="replace"), digest_size=8).hexdigest()
        return ids

    def with_id(self, wanted: str) -> list[Check]:
        return [check for check, own in self.ids.items() if own == wanted]

    def checks_at(self, offset: int) -> list[Check]:
        """Those about its line, and then the others of the event around it. Failures come first."""
        here, analysis = Location(self.source.path, Span(offset, offset)), self.verification.analysis
        line = Location(here.path, self.source.line_around(offset))
        marked = [c for c in self.ids if any(map(line.touches, (c.location, *(n.location for n in c.related))))]
        marked += [check for subject in analysis.subjects if line.touches(subject.location) for check in subject.checks]
        around = [check for check in self.ids if check.extent and check.extent.encloses(here)]
        shown, verdicts = set(self.verification.worth_showing()), self.verification.verdicts
        return sorted(
            (check for check in dict.fromkeys([*marked, *around]) if check in self.ids),
            key=lambda c: (
                c not in shown,
                c in verdicts and is_met(c, verdicts[c]),
                not self.verification.may_run_on(c),
            ),
        )

    @property
    def source(self) -> Source:
        project = self.verification.project
        return project.sources[project.given[0]]

    def range(self, location: Location) -> types.Range:
        return self.positions.range(self.verification.project.sources[location.path], location.span)

    def plain_range(self, location: Location) -> dict[str, object]:
        source, (start, end) = self.verification.project.sources[location.path], location.span
        return {"start": self.positions.point(source, start), "end": self.positions.point(source, end)}

    def listing(self, check: Check) -> dict[str, object]:
        """What a list of checks says of one, whatever its verdict."""
        if check not in self.listed:
            self.listed[check] = {
                "id": self.ids[check],
                "name": printable(check.name),
                "component": printable(check.component),
                "group": printable(check.heading),
                "range": self.plain_range(check.location),
            }
        return self.listed[check]

    def listings(self) -> Iterator[object]:
        yield from map(self.listing, self.verification.own_checks)

    def diagnostic(
        self, at: Location, severity: Severity, code: Code, message: str, notes: Sequence[Note]
    ) -> types.Diagnostic:
        message = "\n".join(map(printable, message.split("\n")))
        related = [
            types.DiagnosticRelatedInformation(
                types.Location(self.uri_of(place.path), self.range(place)), printable(text)
            )
            for place, text in notes
        ]
        return types.Diagnostic(
            self.range(at),
            message,
            SEVERITIES[severity],
            code.value,
            types.CodeDescription(reference_uri(code)),
            source="obligato",
            related_information=related,
        )

    def flag(self, problem: Problem) -> types.Diagnostic:
        diagnostic = self.diagnostic(problem.location, problem.severity, problem.code, problem.message, problem.related)
        if problem.unnecessary:
            diagnostic.severity, diagnostic.tags = types.DiagnosticSeverity.Hint, [types.DiagnosticTag.Unnecessary]
        return diagnostic

    def static_diagnostics(self) -> list[types.Diagnostic]:
        return list(map(self.flag, self.verification.problems))

    def diagnostics(self) -> list[types.Diagnostic]:
        return [*self.static_diagnostics(), *filter(None, map(self.mark, self.verification.worth_showing()))]

    def mark(self, check: Check) -> types.Diagnostic | None:
        status = self.verification.outcomes.status(check)
        if not status.severity:
            return None
        verdict, notes = self.verification.verdicts[check], list(check.related)
        if verdict.counterexample and (culprit := check.culprit(verdict.counterexample)):
            whole = check.related and check.related[0].location == culprit
            notes += [] if whole else [Note(culprit, "this part does not hold")]
        steps = verdict.counterexample.trace if verdict.counterexample else ()
        places = [(check.locate(step.site), f"step {number}: {step.name}") for number, step in enumerate(steps)]
        notes += [Note(place, text) for place, text in places[-MOST_LINKED_STEPS:] if place]
        return self.diagnostic(check.location, status.severity, status.code, self.story(check, STEPS_IN_MESSAGE), notes)

    def story(self, check: Check, last: int | None = None) -> str:
        found = self.verification.verdicts[check].counterexample
        return "\n".join([self.line(check), *(table(found, last) if found and not found.false_part else ())])

    def traces_at(self, offset: int) -> str:
        """The whole of each trace that a message at this place shows the end of."""
        verdicts = self.verification.verdicts
        witnessed = [check for check, verdict in verdicts.items() if verdict.counterexample and not check.group]
        there = [
            c
            for c in dict.fromkeys([*self.verification.worth_showing(), *witnessed])
            if c.location.span.start <= offset <= c.location.span.end
        ]
        return "\n\n".join(
            self.story(c) for c in there if (found := verdicts[c].counterexample) and not found.false_part
        )

    def reason(self, check: Check) -> str:
        verdict, outcome = self.verification.verdicts.get(check), self.verification.outcomes.of(check)
        reason = reason_for_outcome(check, verdict, outcome) if verdict else ""
        if isinstance(outcome, Waived):
            reason = check.waiver
        if self.verification.has_unbounded_run(check):
            reason += "; it is running without a limit"
        return reason

    def line(self, check: Check) -> str:
        outcomes, reason = self.verification.outcomes, self.reason(check)
        if isinstance(outcomes.of(check), Conditional):
            return f"{check.name} is {reason}"
        heading = f"{check.name} is {outcomes.status(check).label}"
        return f"{heading}: {reason}" if reason else heading

    def statuses(self) -> Iterator[tuple[CheckGroup, Summary]]:
        return ((subject, summary_of(subject, self.verification)) for subject in self.verification.analysis.subjects)

    def code_lenses(self) -> list[types.CodeLens]:
        lenses = []
        for subject, (status, text) in self.statuses():
            extent = self.range(subject.location)
            place = [self.uri_of(self.source.path), extent.start.line, extent.start.character]
            lenses.append(types.CodeLens(extent, types.Command(f"{status.icon} {text}", SHOW_CHECKS, arguments=place)))
        return lenses

    def inlay_hints(self, within: Span) -> list[types.InlayHint]:
        return [
            types.InlayHint(self.range(subject.location).end, status.icon, tooltip=text, padding_left=True)
            for subject, (status, text) in self.statuses()
            if within.start <= subject.location.span.end <= within.end
        ]

    def details_at(self, offset: int) -> str | None:
        for subject in self.verification.analysis.subjects:
            if subject.location.span.holds(offset):
                text = summary_of(subject, self.verification).text
                return "\n".join([f"{subject.name}: {text}", *map(self.line, subject.checks)])
        return None

    def guard_at(self, offset: int) -> Guard | None:
        guards = (guard for guard in self.verification.analysis.guards if guard.location.path == self.source.path)
        return next((g for g in guards if g.location.span.start <= offset <= g.location.span.end), None)

    def is_on(self, lines: Span, location: Location) -> bool:
        start, end = self.source.line_around(lines.start).start, self.source.line_around(lines.end).end
        return location.path == self.source.path and location.span.start <= end and start <= location.span.end
