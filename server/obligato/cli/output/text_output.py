"""Prints a report as text for a person to read.

Text from a model goes through `printable`, so that a model cannot send escape codes to the terminal.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from obligato.cli.exit_codes import ExitCode
from obligato.cli.output.closing_lists import closing_lists
from obligato.cli.output.styles import Style, display_width, wants_colour
from obligato.cli.report import Report, ReportedFix, ReportedRefinement, Row
from obligato.cli.terminal import print_message
from obligato.core.checks import Check
from obligato.core.lazy import lazy_module
from obligato.core.messages import counted, listing, printable, shortened
from obligato.core.outcomes import InBaseline, Refuted, Waived
from obligato.core.problems import Problem, Severity
from obligato.core.source import LINE_BREAK, Location
from obligato.core.statuses import Tone, tally, worst
from obligato.core.verdicts import Counterexample, steps_with_changes
from obligato.verify.summaries import reason_for
from obligato.verify.traces import table

if TYPE_CHECKING:
    from obligato.requirements import coverage as requirements_coverage
    from obligato.requirements.coverage import Coverage
    from obligato.verify import additions
else:
    requirements_coverage = lazy_module("obligato.requirements.coverage")
    additions = lazy_module("obligato.verify.additions")

_TONE_STYLES = {
    Tone.GOOD: Style.GREEN,
    Tone.PARTIAL: Style.YELLOW,
    Tone.EXCUSED: Style.BLUE,
    Tone.OPEN: Style.YELLOW,
    Tone.BAD: Style.RED,
    Tone.PLAIN: Style.PLAIN,
}
_SEVERITY_STYLES = {Severity.ERROR: Style.RED, Severity.WARNING: Style.YELLOW, Severity.INFORMATION: Style.BLUE}
_DIFF_STYLES = {"+": Style.GREEN, "-": Style.RED, "@": Style.FAINT}
_MAX_LIST_ENTRIES = 6
_MAX_CONTEXT_LENGTH = 80
_MAX_UNDERLINED_LENGTH = 160
_FULFILMENT_WIDTH = len("conditional")


def print_text(report: Report) -> None:
    if report.refinements is not None and report.exit_code is not ExitCode.BAD_INPUT:
        _print_refinements(report, report.refinements)
    else:
        for line in TextReport(report, wants_colour()).lines():
            print(line)


def _print_refinements(report: Report, refinements: list[ReportedRefinement]) -> None:
    """Print the result of `refine`. Standard output gets only the model, so that it can go straight to a file."""
    for refinement in refinements:
        proof_summary = additions.proof_summary_of(refinement.statuses)
        if report.lists_refinements:
            print(printable(f"{refinement.key}  {refinement.title} ({proof_summary})"))
        elif refinement.file:
            print_message(f"{refinement.name}, added to {refinement.file}: {proof_summary}")
        else:
            sys.stdout.write(LINE_BREAK.sub("\n", refinement.text))
            print_message(f"{refinement.name}: {proof_summary}")
    for remark in report.remarks:
        print_message(remark)
    if report.llm_usage:
        print_message(str(report.llm_usage))


class TextReport:
    """Turns a report into lines of text. It prints nothing itself."""

    def __init__(self, report: Report, colour: bool) -> None:
        self._report = report
        self._colour = colour

    def lines(self) -> Iterator[str]:
        report = self._report
        rows = list(report.rows())
        for reported in report.fixes:
            if reported.applied:
                yield from self._fix_lines(reported)
        for explanation in report.explanations:
            yield self._paint(explanation.title, Style.BOLD)
            yield from map(self._paint, explanation.lines)
            yield ""
        for problem in report.problems:
            yield from self.problem_lines(problem, _SEVERITY_STYLES[problem.severity])
        if report.static:
            for row in rows:
                yield self._paint(f"{report.place(row.check.location)}: {row.check.name}")
        yield from self._conjecture_lines()
        yield from self._failure_and_witness_lines()
        for reported in report.fixes:
            if not reported.applied:
                yield from self._fix_lines(reported)
        for remark in report.remarks:
            yield from map(self._paint, remark.split("\n"))
            yield ""
        if report.conjectures is not None:
            proved = sum(conjecture.proved for conjecture in report.conjectures)
            yield f"{counted(proved, 'invariant')} proved, {counted(len(report.conjectures) - proved, 'conjecture')}"
        elif rows or not report.explanations:
            yield from self._closing_lines()
            yield self._summary(rows, list(report.further_rows()))
        if report.coverage:
            yield from self._coverage_lines(report.coverage)
        if report.llm_usage:
            yield str(report.llm_usage)

    def problem_lines(self, problem: Problem, style: Style) -> Iterator[str]:
        yield self._heading(problem.location, problem.severity, style, f"{problem.message} [{problem.code}]")
        yield from self._excerpt(problem.location, style)
        for note in problem.related:
            yield self._paint(f"  {self._report.place(note.location)}: {note.message}")
        yield ""

    def _paint(self, text: str, style: Style = Style.PLAIN) -> str:
        """Make the text safe to print, and give it the style if colour is on."""
        return style.apply(printable(text)) if self._colour else printable(text)

    def _heading(self, location: Location, kind: str, style: Style, text: str) -> str:
        place = self._paint(f"{self._report.place(location)}:", Style.BOLD)
        label = self._paint(f"{kind}:", style)
        return f"{place} {label} {self._paint(text)}"

    def _excerpt(self, location: Location, style: Style, remark: str = "") -> Iterator[str]:
        """Yield the line of source on which the location starts, and a line that underlines the location."""
        source = self._report.source(location)
        start = location.span.start
        line = source.line_around(start)
        end = max(start, min(location.span.end, line.end))
        before = source.text[line.start : start]
        underlined = source.text[start:end]
        after = source.text[end : line.end]
        if not (before + underlined + after).strip():
            return
        if len(before) > _MAX_CONTEXT_LENGTH:
            before = "…" + before[-_MAX_CONTEXT_LENGTH // 2 :]
        if len(after) > _MAX_CONTEXT_LENGTH:
            after = after[: _MAX_CONTEXT_LENGTH // 2] + "…"
        if len(underlined) > _MAX_UNDERLINED_LENGTH:
            underlined = underlined[:_MAX_UNDERLINED_LENGTH]
            after = "…"
        before, underlined, after = (printable(text.replace("\t", "    ")) for text in (before, underlined, after))
        number = f"{self._report.place(location).line:5}"
        yield f"{self._paint(number + ' |', Style.FAINT)} {before}{underlined}{after}"
        margin = self._paint(" " * len(number) + " |", Style.FAINT)
        indent = " " * display_width(before)
        carets = "^" * max(1, display_width(underlined))
        yield f"{margin} {indent}" + self._paint(f"{carets} {remark}".rstrip(), style)

    def _conjecture_lines(self) -> Iterator[str]:
        conjectures = self._report.conjectures or []
        by_component = groupby(conjectures, lambda conjecture: (conjecture.location, conjecture.component))
        for (location, component), group in by_component:
            yield self._paint(f"{self._report.place(location)}: {component}", Style.BOLD)
            for conjecture in group:
                if conjecture.proved:
                    status = self._paint("proved    ", Style.GREEN)
                else:
                    status = self._paint("conjecture", Style.YELLOW)
                remark = self._paint(f"({conjecture.remark})", Style.FAINT)
                yield f"  {status}  {self._paint(conjecture.text)}  {remark}"
            yield ""

    def _failure_and_witness_lines(self) -> Iterator[str]:
        failures = self._report.failures()
        # A failure in the baseline gets only one line, so that it does not bury what is new.
        in_baseline = [row for row in failures if isinstance(row.outcome, InBaseline)]
        for row in in_baseline:
            text = f"{row.check.name} of {row.check.component} is {row.unexcused_status.label}"
            yield self._heading(row.check.location, row.status.label, _TONE_STYLES[row.status.tone], text)
        if in_baseline:
            yield ""
        for row in self._report.witnesses():
            yield from self._check_lines(row)
        for row in failures:
            if self._report.only or not isinstance(row.outcome, InBaseline):
                yield from self._check_lines(row)

    def _check_lines(self, row: Row) -> Iterator[str]:
        """Yield the full account of a check that fails, or that has a witness."""
        check, verdict = row.check, row.verdict
        counterexample = verdict.counterexample
        style = _TONE_STYLES[row.status.tone]
        yield self._heading(check.location, row.status.label, style, f"{check.name} of {check.component}")
        if isinstance(row.outcome, Waived):
            yield self._paint(f"  {row.unexcused_status.label}, and waived because: {check.waiver}")
        elif not counterexample:
            location = check.related[0].location if check.related else check.location
            yield from self._excerpt(location, Style.YELLOW)
            yield self._paint(f"  {verdict.reason}")
        elif counterexample.false_part:
            yield from self._false_part_lines(row, counterexample)
        else:
            yield from self._excerpt(check.location, style, reason_for(verdict))
            for note in check.related:
                yield self._paint(f"  {self._report.place(note.location)}: {note.message}")
            for line in table(counterexample, place=partial(self._step_place, check)):
                yield self._paint(f"    {line}")
        yield ""

    def _step_place(self, check: Check, site: int) -> str:
        location = check.locate(site)
        return str(self._report.place(location)) if location else ""

    def _false_part_lines(self, row: Row, counterexample: Counterexample) -> Iterator[str]:
        """Point at the part of the goal that is false, and show a run that breaks it if one is known."""
        check, verdict = row.check, row.verdict
        culprit = check.culprit(counterexample) or check.location
        if culprit.path != check.location.path:
            yield self._paint(f"  in {self._report.place(culprit)}")
        yield from self._excerpt(culprit, Style.RED)
        yield self._paint(f"  {reason_for(replace(verdict, triage=None))}")
        if counterexample.trace:
            yield "  a real run breaks this:"
            width = max(display_width(str(step)) for step in counterexample.trace)
            for step, changes in steps_with_changes(counterexample.trace):
                padding = " " * (width - display_width(str(step)))
                yield self._paint(f"    {step}{padding}  {changes}".rstrip())
        elif verdict.triage:
            yield self._paint(f"  {verdict.triage.summary}")

    def _fix_lines(self, reported: ReportedFix) -> Iterator[str]:
        fix = reported.fix
        yield self._paint(_fix_heading(reported), Style.BOLD)
        for line in reported.diff.removesuffix("\n").split("\n"):
            yield self._paint(line.removesuffix("\r"), _DIFF_STYLES.get(line[:1], Style.PLAIN))
        for statement in (*fix.assurances, *fix.caveats):
            yield self._paint(f"  receipt: {statement}")
        for cost in fix.costs:
            yield self._paint(f"  cost: {cost}", Style.BOLD)
        yield ""

    def _closing_lines(self) -> Iterator[str]:
        for title, entries in closing_lists(self._report):
            heading = self._paint(f"{title}:", Style.BOLD)
            if len(entries) == 1:
                yield f"{heading} {self._paint(entries[0])}"
                continue
            yield heading
            omitted = len(entries) - _MAX_LIST_ENTRIES
            if omitted > 1:
                entries = [*entries[:_MAX_LIST_ENTRIES], f"and {omitted} more, which --format json lists"]
            for entry in entries:
                yield self._paint(f"  {entry}")

    def _summary(self, rows: list[Row], further_rows: list[Row]) -> str:
        all_rows = [*rows, *further_rows]
        parts = [_count_by_status(rows, "check")]
        if further_rows:
            parts.append(_count_by_status(further_rows, "further check"))
        outcomes = [row.outcome for row in all_rows]
        if hidden := outcomes.count(Waived(Refuted())):
            parts.append("1 waiver hides a refutation" if hidden == 1 else f"{hidden} waivers hide refutations")
        if excused := sum(isinstance(outcome, InBaseline) for outcome in outcomes):
            parts.append(f"{excused} excused by the baseline")
        severities = Counter(problem.severity for problem in self._report.problems)
        for severity in (Severity.ERROR, Severity.WARNING):
            if severities[severity]:
                parts.append(counted(severities[severity], severity.value))
        status = worst(row.status for row in all_rows)
        if self._report.exit_code is not ExitCode.SUCCESS:
            style = Style.RED
        elif status.is_conclusive and rows:
            style = Style.GREEN
        else:
            style = _TONE_STYLES[status.tone]
        return self._paint("; ".join(parts), style)

    def _coverage_lines(self, coverage: "Coverage") -> Iterator[str]:
        styles = {
            requirements_coverage.Fulfilment.PROVED: Style.GREEN,
            requirements_coverage.Fulfilment.STATED: Style.BLUE,
        }
        id_width = max(display_width(entry.requirement.id) for entry in coverage.entries)
        gap = "  "
        indent = " " * id_width + gap + " " * _FULFILMENT_WIDTH + gap
        yield ""
        for entry in coverage.entries:
            cells = [
                self._paint(entry.requirement.id.ljust(id_width), Style.BOLD),
                self._paint(entry.status.ljust(_FULFILMENT_WIDTH), styles.get(entry.status, Style.YELLOW)),
                self._paint(shortened(entry.requirement.text, 80)),
            ]
            yield gap.join(cells)
            places = listing(dict.fromkeys(str(self._report.place(location)) for location in entry.places), limit=2)
            reason = f"{entry.reason} ({places})" if places else entry.reason
            yield self._paint(indent + reason, Style.FAINT)
        yield ""
        yield self._paint(coverage.RATE_NAMES, Style.FAINT)
        yield str(coverage)


def _fix_heading(reported: ReportedFix) -> str:
    heading = "Applied" if reported.applied else "Fix"
    if reported.fix.by_llm:
        heading += " from the LLM"
    if isinstance(reported.target, Check):
        heading += f" for {reported.target.name}"
    elif reported.target:
        heading += f" for {reported.target.code}"
    heading += f": {reported.fix.proposal.title}"
    if reported.fix.changes_requirements:
        heading += " (changes the requirements)"
    return heading


def _count_by_status(rows: list[Row], noun: str) -> str:
    """Return a phrase such as "3 checks: 2 proved, 1 refuted". A check in the baseline counts with its real status."""
    if not rows:
        return counted(0, noun)
    counts = Counter(row.unexcused_status if isinstance(row.outcome, InBaseline) else row.status for row in rows)
    return f"{counted(len(rows), noun)}: {tally(counts)}"
