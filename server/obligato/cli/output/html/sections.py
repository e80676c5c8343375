"""Turns a report into one HTML page, section by section. The page has no script and loads nothing."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import PurePath

from obligato import __version__
from obligato.cli.exit_codes import ExitCode
from obligato.cli.output.closing_lists import closing_lists
from obligato.cli.output.html.graph import arrow_head_definition, draw_graphs
from obligato.cli.output.html.markup import DOCTYPE, Content, Html, badge, table, tag
from obligato.cli.report import Report, Row
from obligato.core.check_groups import CheckGroup, Summary
from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.messages import counted, listing, shortened
from obligato.core.outcomes import Waived
from obligato.core.problems import Problem, Severity
from obligato.core.source import Location
from obligato.core.statuses import DisplayStatus, Tone, tally
from obligato.core.verdicts import Counterexample, steps_with_changes
from obligato.requirements.coverage import Fulfilment
from obligato.verify.components import Component, Components
from obligato.verify.summaries import reason_for

_META_TAGS = (
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)
_MAX_STEPS = 200
_MAX_FORMULA_LENGTH = 2_000
_SEVERITY_TONES = {Severity.ERROR: Tone.BAD, Severity.WARNING: Tone.OPEN, Severity.INFORMATION: Tone.PLAIN}
_GRAPH_LEGEND = (
    "A solid arrow leads to what a component refines, extends or instantiates, and a dashed one to a context that it "
    "is the first to see. An arrow shows what the text states, not that it is proved."
)
_FAILURE_HEADLINES = {
    ExitCode.NOT_VERIFIED: "Not verified",
    ExitCode.BAD_INPUT: "Not verified: there are errors",
    ExitCode.FAULT: "Not verified: a fault in Obligato",
}


class Page:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._rows = {row.check: row for row in report.all_rows()}
        self._components = [
            component for verification in report.verifications for component in Components(verification)
        ]
        listed = [
            component
            for component in self._components
            if component.is_given and (component.checks or component.check_groups or component.problems)
        ]
        listed.sort(key=_reading_order)
        self._anchors = {component: f"component-{number}" for number, component in enumerate(listed, 1)}
        # The folder that all files share is named once, in the title.
        self._folder = _common_folder([report.display_path(component.location.path) for component in listed])

    def render(self) -> str:
        """Return the whole page. A section with no content is left out."""
        problems = self._report.problems
        failures = self._report.failures()
        sections: dict[str, list[Html]] = {
            "Errors": self._diagnostics([problem for problem in problems if problem.is_error]),
            "Components": self._overview(),
            "Refinement graph": self._graph(),
            "Open checks": [self._failure(row) for row in failures if not row.is_excused],
            "Requirements": self._coverage(),
            "Excused checks": [self._failure(row) for row in failures if row.is_excused],
            "What this rests on": self._closing_lists(),
            "Warnings and notes": self._diagnostics([problem for problem in problems if not problem.is_error]),
            "All checks": [self._component_details(component) for component in self._anchors],
        }
        ids = {title: title.lower().replace(" ", "-") for title, content in sections.items() if content}
        body = [
            tag("h1", "Obligato report ", tag("span", self._folder, class_="place")),
            self._headline(),
            [_note(remark) for remark in self._report.remarks],
            tag("nav", (tag("a", title, href=f"#{section_id}") for title, section_id in ids.items())),
            [tag("section", tag("h2", title), sections[title], id=section_id) for title, section_id in ids.items()],
            tag("footer", f"Obligato {__version__}"),
        ]
        style = Html(files(__package__).joinpath("style.css").read_text("utf-8"))
        head = tag("head", Html(_META_TAGS), tag("title", f"Obligato report {self._folder}"), tag("style", style))
        html = tag("html", head, tag("body", body), lang="en")
        return f"{DOCTYPE}\n{html}\n"

    def _place_text(self, location: Location) -> str:
        return str(self._report.place(location)).removeprefix(self._folder)

    def _place(self, location: Location) -> Html:
        return tag("span", self._place_text(location), class_="place")

    def _short_place(self, location: Location, check: Check) -> Html:
        """Return only the line number if the location is in the check's file, and otherwise the whole place."""
        if location.path != check.location.path:
            return self._place(location)
        return tag("span", f"line {self._report.place(location).line}", class_="place")

    def _file_name(self, component: Component) -> Html:
        name = self._report.display_path(component.location.path)
        return tag("div", name.removeprefix(self._folder), class_="place")

    def _headline(self) -> Html:
        report = self._report
        statuses = {component.status for component in self._anchors} - {DisplayStatus.NOTHING_TO_PROVE}
        if report.exit_code is not ExitCode.SUCCESS:
            tone, text = Tone.BAD, _FAILURE_HEADLINES[report.exit_code]
        elif report.static:
            tone, text = Tone.PLAIN, "No errors, but no check was attempted"
        elif statuses == {DisplayStatus.PROVED} and not report.loaded.skipped:
            tone, text = Tone.GOOD, "Every component is proved"
        elif statuses:
            tone, text = Tone.PARTIAL, "Passed, but not everything is proved"
        else:
            tone, text = Tone.PLAIN, "Nothing to prove"
        counts = Counter(row.status for row in self._rows.values())
        figures = counted(counts.total(), "check")
        if counts:
            figures += f": {tally(counts, ' · ')}"
        return tag("div", tag("strong", text), tag("span", figures), class_=f"outcome {tone}")

    def _overview(self) -> list[Html]:
        if not self._anchors:
            return []
        rows = []
        for component, anchor in self._anchors.items():
            name = [tag("a", component.name, href=f"#{anchor}"), self._file_name(component)]
            checks = [_status_bar(component), tally(component.counts, " · "), _status_reason(component)]
            rows.append([name, badge(component.status), checks])
        advice = "A check or a component is shown as proved only when all that it rests on is proved too."
        return [_note(advice), table(("Component", "Status", "Checks"), rows, "overview")]

    def _graph(self) -> list[Html]:
        drawings = list(draw_graphs(self._components, self._anchors))
        if not drawings:
            return []
        return [_note(_GRAPH_LEGEND), arrow_head_definition(), tag("div", drawings, class_="graphs")]

    def _failure(self, row: Row) -> Html:
        check, verdict = row.check, row.verdict
        excuse = badge(row.status) if row.is_excused else ""
        heading = [badge(row.unexcused_status), excuse, tag("code", check.name), f" of {check.component}"]
        facts: list[tuple[str, Content]] = [("Where", self._place(check.location))]
        if check.goal != check.name:
            facts.append(("Claim", tag("code", shortened(check.goal, _MAX_FORMULA_LENGTH))))
        for note in check.related:
            facts.append(("From", [tag("code", note.message), " ", self._place(note.location)]))
        facts.append(("Why", reason_for(replace(verdict, triage=None))))
        if verdict.triage:
            facts.append(("Runs", verdict.triage.summary))
        if isinstance(row.outcome, Waived):
            facts.append(("Waiver", check.waiver))
        parts = [tag("h3", heading), tag("dl", ([tag("dt", name), tag("dd", text)] for name, text in facts))]
        if verdict.counterexample and verdict.counterexample.trace:
            parts += self._trace(check, verdict.counterexample)
        return tag("article", parts, class_=row.status.tone)

    def _trace(self, check: Check, counterexample: Counterexample) -> Iterator[Html]:
        rows: list[list[Content]] = []
        for index, (step, changes) in enumerate(steps_with_changes(counterexample.trace)):
            location = check.locate(step.site)
            place = self._short_place(location, check) if location else ""
            number = f"↻ {index}" if index == counterexample.loop else str(index)
            rows.append([number, [tag("code", str(step)), " ", place], tag("code", changes)])
        omitted = len(rows) - _MAX_STEPS
        if omitted > 0:
            rows = [rows[0], ["…", f"{counted(omitted, 'step')} left out", ""], *rows[1 + omitted :]]
        yield table(("", "Step", "What it changes"), rows, "trace")
        if counterexample.loop is not None:
            yield _note(f"And then again from step {counterexample.loop} (↻), for ever.")

    def _coverage(self) -> list[Html]:
        coverage = self._report.coverage
        if not coverage:
            return []
        rows = []
        for entry in coverage.entries:
            places = listing(dict.fromkeys(map(self._place_text, entry.places)), limit=3)
            status = badge(entry.status.shown_as, entry.status)
            reason = [entry.reason, tag("div", places, class_="place")]
            rows.append([entry.requirement.id, entry.requirement.text, status, reason])
        proved = sum(entry.status is Fulfilment.PROVED for entry in coverage.entries)
        figures = f"Covered: {coverage.rc}. Proved: {proved} of {len(coverage.entries)}."
        advice = "A person must still judge whether the model means what a requirement says."
        return [_note(f"{figures} {advice}"), table(("Id", "Requirement", "Status", "Why"), rows, "requirements")]

    def _closing_lists(self) -> list[Html]:
        rows = [[title, [tag("div", entry) for entry in entries]] for title, entries in closing_lists(self._report)]
        return [table(("", "What"), rows, "diagnostics")] if rows else []

    def _diagnostics(self, problems: Sequence[Problem]) -> list[Html]:
        rows = []
        for problem in problems:
            related = [tag("div", note.message, " ", self._place(note.location)) for note in problem.related]
            place = tag("div", f"{self._place_text(problem.location)} [{problem.code}]", class_="place")
            severity = tag("span", problem.severity, class_=f"badge {_SEVERITY_TONES[problem.severity]}")
            rows.append([severity, [problem.message, place, related]])
        return [table(("Severity", "Message"), rows, "diagnostics")] if rows else []

    def _component_details(self, component: Component) -> Html:
        claims = [_claim_cells(group, summary) for group, summary in component.check_groups if group.is_claim]
        checks = [self._check_cells(self._rows[check]) for check in component.checks if check in self._rows]
        title = tag("summary", tag("strong", component.name), badge(component.status), counted(len(checks), "check"))
        parts = [self._file_name(component)]
        if claims:
            parts.append(table(("Claim", "Status", "Why"), claims, "checks"))
        if checks:
            parts.append(table(("Check", "Status", "Why"), checks, "checks"))
        return tag("details", title, tag("div", parts, id=self._anchors[component]))

    def _check_cells(self, row: Row) -> list[Content]:
        name = [tag("code", row.check.name), " ", self._short_place(row.check.location, row.check)]
        return [name, badge(row.status), shortened(row.reason, _MAX_FORMULA_LENGTH)]


def _note(text: str) -> Html:
    return tag("p", text, class_="note")


def _reading_order(component: Component) -> tuple[str, int, Location]:
    """Sort components by folder, and within a folder after what they build on."""
    return os.path.dirname(component.location.path), len(component.all_dependencies), component.location


def _common_folder(paths: Sequence[str]) -> str:
    """Return the deepest folder that holds all the paths, with a separator at its end, or "" if there is none."""
    if not paths:
        return ""
    for parent in PurePath(paths[0]).parents:
        folder = os.path.join(parent, "")
        if all(path.startswith(folder) for path in paths):
            return folder
    return ""


def _claim_cells(group: CheckGroup, summary: Summary) -> list[Content]:
    reason = "" if summary.text == summary.status.label else summary.text
    return [tag("code", group.name), badge(summary.status), reason]


def _status_bar(component: Component) -> Content:
    """Return a bar that shows what share of the component's checks has each status."""
    counts = component.counts
    present = [status for status in reversed(DisplayStatus) if counts[status]]
    segments = [tag("span", class_=status.tone, style=f"flex:{counts[status]}") for status in present]
    return tag("div", segments, class_="bar") if segments else ""


def _status_reason(component: Component) -> Content:
    """Say where a component's status comes from, if the counts of its checks do not explain it."""
    status = component.status
    if status.is_conditional and component.unproved_dependencies:
        names = listing((dependency.name for dependency in component.unproved_dependencies), limit=3)
        return tag("div", f"It rests on {names}.", class_="note")
    if status.is_conclusive or status in component.counts:
        return ""
    reasons = [problem.message for problem in component.problems if problem.is_error or problem.code is Code.VACUOUS]
    reasons += [
        f"{group.name}: {summary.text}" for group, summary in component.check_groups if summary.status is status
    ]
    return tag("div", reasons[:1], class_="note")
