"""Converts static problems and failing checks to LSP diagnostics."""

from collections.abc import Sequence

from lsprotocol import types

from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.explanations import reference_uri
from obligato.core.messages import printable
from obligato.core.problems import Note, Problem, Severity
from obligato.core.source import Location
from obligato.core.verdicts import Counterexample
from obligato.lsp.check_texts import check_summary_with_trace
from obligato.lsp.views import View

_STEPS_IN_MESSAGE = 3
_MAX_LINKED_STEPS = 200
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFORMATION: types.DiagnosticSeverity.Information,
}


def static_diagnostics(view: View) -> list[types.Diagnostic]:
    return [problem_diagnostic(view, problem) for problem in view.verification.problems]


def all_diagnostics(view: View) -> list[types.Diagnostic]:
    diagnostics = static_diagnostics(view)
    for check in view.verification.worth_showing():
        if diagnostic := check_diagnostic(view, check):
            diagnostics.append(diagnostic)
    return diagnostics


def file_diagnostic(message: str, code: str) -> types.Diagnostic:
    """Return an error about a whole file."""
    start = types.Range(types.Position(0, 0), types.Position(0, 0))
    return types.Diagnostic(start, printable(message), types.DiagnosticSeverity.Error, code, source="obligato")


def fault_diagnostic(cause: str) -> types.Diagnostic:
    return file_diagnostic(f"a fault in Obligato, so nothing here is verified: {cause}", "fault")


def problem_diagnostic(view: View, problem: Problem) -> types.Diagnostic:
    diagnostic = _diagnostic(view, problem.location, problem.severity, problem.code, problem.message, problem.related)
    if problem.unnecessary:
        diagnostic.severity = types.DiagnosticSeverity.Hint
        diagnostic.tags = [types.DiagnosticTag.Unnecessary]
    return diagnostic


def check_diagnostic(view: View, check: Check) -> types.Diagnostic | None:
    """Return the diagnostic of a check, or None if its status needs none."""
    status = view.verification.outcomes.status(check)
    if not status.severity:
        return None
    notes = list(check.related)
    if counterexample := view.verification.verdicts[check].counterexample:
        notes += _counterexample_notes(check, counterexample)
    message = check_summary_with_trace(view, check, _STEPS_IN_MESSAGE)
    return _diagnostic(view, check.location, status.severity, status.code, message, notes)


def _counterexample_notes(check: Check, counterexample: Counterexample) -> list[Note]:
    """Return links to the part of the goal that is false, and to the last steps of the trace."""
    notes = []
    culprit = check.culprit(counterexample)
    is_already_linked = bool(check.related) and check.related[0].location == culprit
    if culprit and not is_already_linked:
        notes.append(Note(culprit, "this part does not hold"))
    numbered_steps = list(enumerate(counterexample.trace))
    for number, step in numbered_steps[-_MAX_LINKED_STEPS:]:
        if location := check.locate(step.site):
            notes.append(Note(location, f"step {number}: {step.name}"))
    return notes


def _diagnostic(
    view: View, location: Location, severity: Severity, code: Code, message: str, notes: Sequence[Note]
) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(view.lsp_location(note.location), printable(note.message)) for note in notes
    ]
    return types.Diagnostic(
        view.range(location),
        "\n".join(map(printable, message.split("\n"))),
        _SEVERITIES[severity],
        code.value,
        types.CodeDescription(reference_uri(code)),
        source="obligato",
        related_information=related,
    )
