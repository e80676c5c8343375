"""One document's verification, in the protocol's terms."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from lsprotocol import types

from obligato.core.checks import Assumption, Check, Subject
from obligato.core.problems import Note, Severity
from obligato.core.prose import printable
from obligato.core.source import Location, Source, Span
from obligato.core.verdicts import Status
from obligato.lsp.positions import Positions
from obligato.repair.protocol import Fix
from obligato.workspace.summaries import Summaries, reason_for, standing
from obligato.workspace.verification import Verification

SHOW_CHECKS = "obligato.showChecks"
SEVERITIES: dict[str, types.DiagnosticSeverity] = {
    **dict.fromkeys((Severity.ERROR, Status.REFUTED), types.DiagnosticSeverity.Error),
    **dict.fromkeys((Severity.WARNING, Status.UNKNOWN), types.DiagnosticSeverity.Warning),
    **dict.fromkeys((Severity.INFORMATION, "waived"), types.DiagnosticSeverity.Information),
}


@dataclass(frozen=True)
class View:
    verification: Verification
    positions: Positions
    uri_of: Callable[[str], str]

    @property
    def source(self) -> Source:
        project = self.verification.project
        return project.sources[project.given[0]]

    def range(self, location: Location) -> types.Range:
        return self.positions.range(self.verification.project.sources[location.path], location.span)

    def diagnostic(self, at: Location, kind: str, code: str, message: str, notes: Sequence[Note]) -> types.Diagnostic:
        related = [
            types.DiagnosticRelatedInformation(
                types.Location(self.uri_of(place.path), self.range(place)), printable(text)
            )
            for place, text in notes
        ]
        return types.Diagnostic(
            self.range(at), printable(message), SEVERITIES[kind], code, source="obligato", related_information=related
        )

    def static_diagnostics(self) -> list[types.Diagnostic]:
        problems = self.verification.problems
        return [self.diagnostic(p.location, p.severity, p.code, p.message, p.related) for p in problems]

    def diagnostics(self) -> list[types.Diagnostic]:
        return [*self.static_diagnostics(), *filter(None, map(self.mark, self.verification.analysis.checks))]

    def mark(self, check: Check) -> types.Diagnostic | None:
        if (kind := standing(self.verification, check)) not in SEVERITIES:
            return None
        verdict, notes = self.verification.verdicts[check], list(check.related)
        if verdict.counterexample and (culprit := check.culprit(verdict.counterexample)):
            whole = check.related and check.related[0].location == culprit
            notes += [] if whole else [Note(culprit, "this part does not hold")]
        return self.diagnostic(check.location, kind, kind, self.line(check), notes)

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

    def repairable_on(self, span: Span) -> list[Check]:
        """Those that are marked on these lines, or that are about something on them."""
        source = self.source
        start, end = source.line_around(span.start).start, source.line_around(span.end).end

        def is_there(location: Location) -> bool:
            return location.path == source.path and location.span.start <= end and start <= location.span.end

        checks = filter(self.verification.is_repairable, self.verification.analysis.checks)
        return [c for c in checks if is_there(c.location) or any(is_there(note.location) for note in c.related)]

    def quick_fix(self, check: Check, fix: Fix, version: int | None, best: bool) -> types.CodeAction:
        """`version` is None for a client that cannot tie an edit to one."""
        uri, edits = self.uri_of(self.source.path), fix.proposal.edits
        assert all(edit.location.path == self.source.path for edit in edits)
        changes = [types.TextEdit(self.range(edit.location), edit.text) for edit in edits]
        edit = types.WorkspaceEdit(changes={uri: changes})
        if version is not None:
            document = types.OptionalVersionedTextDocumentIdentifier(uri, version)
            edit = types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, changes)])
        title = f"{fix.proposal.title} (proved{''.join(f'; {caveat}' for caveat in fix.caveats)})"
        marks = list(filter(None, [self.mark(check)]))
        return types.CodeAction(
            title, types.CodeActionKind.QuickFix, marks, best, edit=edit, data={"receipt": fix.receipt}
        )
