"""One document's verification, in the protocol's terms."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from lsprotocol import types

from obligato.core.checks import Assumption, Check, Subject
from obligato.core.problems import Note, Problem, Severity
from obligato.core.prose import printable
from obligato.core.refinements import Abstraction
from obligato.core.source import Location, Source, Span
from obligato.core.verdicts import Status
from obligato.language import Refiner
from obligato.lsp.positions import Positions
from obligato.workspace.repairs import Repairing
from obligato.workspace.summaries import Summaries, reason_for, standing
from obligato.workspace.traces import table
from obligato.workspace.verification import Verification

SHOW_CHECKS = "obligato.showChecks"
STEPS_IN_MESSAGE, MOST_LINKED_STEPS = 3, 200
SEVERITIES: dict[str, types.DiagnosticSeverity] = {
    **dict.fromkeys((Severity.ERROR, Status.REFUTED, "unexpectedly valid"), types.DiagnosticSeverity.Error),
    **dict.fromkeys((Severity.WARNING, Status.UNKNOWN, "cut short"), types.DiagnosticSeverity.Warning),
    **dict.fromkeys((Severity.INFORMATION, "waived", Status.SKIPPED), types.DiagnosticSeverity.Information),
}


@dataclass(frozen=True)
class View:
    verification: Verification
    positions: Positions
    uri_of: Callable[[str], str]

    @cached_property
    def repairing(self) -> Repairing:
        return Repairing(self.verification)

    @cached_property
    def abstractions(self) -> Sequence[Abstraction]:
        language = self.verification.language
        return language.abstractions(self.verification.analysis) if isinstance(language, Refiner) else ()

    @property
    def source(self) -> Source:
        project = self.verification.project
        return project.sources[project.given[0]]

    def range(self, location: Location) -> types.Range:
        return self.positions.range(self.verification.project.sources[location.path], location.span)

    def diagnostic(self, at: Location, kind: str, code: str, message: str, notes: Sequence[Note]) -> types.Diagnostic:
        message = "\n".join(map(printable, message.split("\n")))
        related = [
            types.DiagnosticRelatedInformation(
                types.Location(self.uri_of(place.path), self.range(place)), printable(text)
            )
            for place, text in notes
        ]
        return types.Diagnostic(
            self.range(at), message, SEVERITIES[kind], code, source="obligato", related_information=related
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
        if (kind := standing(self.verification, check)) not in SEVERITIES:
            return None
        verdict, notes = self.verification.verdicts[check], list(check.related)
        if verdict.counterexample and (culprit := check.culprit(verdict.counterexample)):
            whole = check.related and check.related[0].location == culprit
            notes += [] if whole else [Note(culprit, "this part does not hold")]
        steps = verdict.counterexample.trace if verdict.counterexample else ()
        places = [(check.locate(step.site), f"step {number}: {step.name}") for number, step in enumerate(steps)]
        notes += [Note(place, text) for place, text in places[-MOST_LINKED_STEPS:] if place]
        return self.diagnostic(check.location, kind, kind.replace(" ", "-"), self.story(check, STEPS_IN_MESSAGE), notes)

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

    def line(self, check: Check) -> str:
        kind, verdict = standing(self.verification, check), self.verification.verdicts.get(check)
        reason = check.waiver if kind == "waived" else reason_for(verdict) if verdict else ""
        return f"{check.name} is {kind}" + f": {reason}" * bool(reason)

    def statuses(self) -> Iterator[tuple[Subject, str, str]]:
        summaries = Summaries(self.verification)
        return ((subject, *summaries.of(subject)) for subject in self.verification.analysis.subjects)

    def code_lenses(self) -> list[types.CodeLens]:
        lenses = []
        for subject, sign, text in self.statuses():
            extent = self.range(subject.location)
            place = [self.uri_of(self.source.path), extent.start.line, extent.start.character]
            lenses.append(types.CodeLens(extent, types.Command(f"{sign} {text}", SHOW_CHECKS, arguments=place)))
        return lenses

    def inlay_hints(self, within: Span) -> list[types.InlayHint]:
        return [
            types.InlayHint(self.range(subject.location).end, sign, tooltip=text, padding_left=True)
            for subject, sign, text in self.statuses()
            if within.start <= subject.location.span.end <= within.end
        ]

    def details_at(self, offset: int) -> str | None:
        for subject, _, text in self.statuses():
            if subject.location.span.start <= offset <= subject.location.span.end:
                return "\n".join([f"{subject.name}: {text}", *map(self.line, subject.checks)])
        return None

    def assumption_at(self, offset: int) -> Assumption | None:
        guards = self.verification.analysis.assumptions
        return next((g for g in guards if g.location.span.start <= offset <= g.location.span.end), None)

    def is_on(self, lines: Span, location: Location) -> bool:
        start, end = self.source.line_around(lines.start).start, self.source.line_around(lines.end).end
        return location.path == self.source.path and location.span.start <= end and start <= location.span.end
