"""What the page says."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import PurePath

from obligato import __version__
from obligato.cli.exit_codes import ExitCode
from obligato.cli.output.closing_lists import closing_lists
from obligato.cli.output.html.graph import arrow_head, graphs
from obligato.cli.output.html.markup import DOCTYPE, Content, Html, badge, joined, table, tag
from obligato.cli.report import Report, Row
from obligato.core.check_groups import CheckGroup, Summary
from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.messages import counted, listing, shortened
from obligato.core.outcomes import Waived
from obligato.core.problems import Problem, Severity
from obligato.core.source import Location
from obligato.core.statuses import DisplayStatus, Tone, tally
from obligato.core.verdicts import Counterexample, bindings
from obligato.verify.components import Component, Components
from obligato.verify.summaries import reason_for

HEAD = (
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)
MOST_STEPS, LONGEST_FORMULA = 200, 2_000
SEVERITY_TONES = {Severity.ERROR: Tone.BAD, Severity.WARNING: Tone.OPEN, Severity.INFORMATION: Tone.PLAIN}
LEGEND = (
    "A solid arrow leads to what a component refines, extends or instantiates, and a dashed one to a context that it "
    "is the first to see. An arrow shows what the text states, not that it is proved."
)
OUTCOMES = {
    ExitCode.NOT_VERIFIED: "Not verified",
    ExitCode.BAD_INPUT: "Not verified: there are errors",
    ExitCode.FAULT: "Not verified: a fault in Obligato",
}


def note(*text: Content) -> Html:
    return tag("p", *text, class_="note")


def common_folder(paths: Sequence[str]) -> str:
    folders = (os.path.join(folder, "") for first in paths[:1] for folder in PurePath(first).parents)
    return next((folder for folder in folders if all(path.startswith(folder) for path in paths)), "")


class Page:
    def __init__(self, report: Report) -> None:
        self.report, self.rows = report, {row.check: row for row in report.all_rows()}
        self.components = [one for part in report.verifications for one in Components(part)]
        shown = [one for one in self.components if one.is_given and (one.checks or one.subjects or one.problems)]
        shown.sort(key=lambda one: (os.path.dirname(one.location.path), len(one.foundation), one.location))
        self.anchors = {one: f"component-{number}" for number, one in enumerate(shown, 1)}
        # The folder that all share is named once.
        self.folder = common_folder([report.name(one.location.path) for one in shown])

    def whole(self) -> str:
        problems, failures = self.report.problems, self.report.failures()
        errors = [problem for problem in problems if problem.is_error]
        sections: dict[str, list[Html]] = {
            "Errors": self.diagnostics(errors),
            "Components": self.overview(),
            "Refinement graph": self.graph(),
            "Open checks": [self.failure(row) for row in failures if not row.is_excused],
            "Requirements": self.coverage(),
            "Excused checks": [self.failure(row) for row in failures if row.is_excused],
            "What this rests on": self.closing_lists(),
            "Warnings and notes": self.diagnostics([problem for problem in problems if not problem.is_error]),
            "All checks": [self.details(component) for component in self.anchors],
        }
        names = {title: title.lower().replace(" ", "-") for title, content in sections.items() if content}
        style = Html(files(__package__).joinpath("style.css").read_text("utf-8"))
        body = [
            tag("h1", "Obligato report ", tag("span", self.folder, class_="place")),
            self.outcome(),
            [note(remark) for remark in self.report.remarks],
            tag("nav", (tag("a", title, href=f"#{name}") for title, name in names.items())),
            [tag("section", tag("h2", title), sections[title], id=name) for title, name in names.items()],
            tag("footer", f"Obligato {__version__}"),
        ]
        head = tag("head", Html(HEAD), tag("title", f"Obligato report {self.folder}"), tag("style", style))
        return f"{DOCTYPE}\n{tag('html', head, tag('body', body), lang='en')}\n"

    def where(self, location: Location) -> str:
        return str(self.report.place(location)).removeprefix(self.folder)

    def place(self, location: Location) -> Html:
        return tag("span", self.where(location), class_="place")

    def near(self, location: Location, check: Check) -> Html:
        line = tag("span", f"line {self.report.place(location).line}", class_="place")
        return line if location.path == check.location.path else self.place(location)

    def outcome(self) -> Html:
        report, statuses = (
            self.report,
            {component.status for component in self.anchors} - {DisplayStatus.NOTHING_TO_PROVE},
        )
        if report.exit_code:
            look, text = "bad", OUTCOMES[report.exit_code]
        elif report.static:
            look, text = "plain", "No errors, but no check was attempted"
        elif statuses == {DisplayStatus.PROVED} and not report.loaded.skipped:
            look, text = "good", "Every component is proved"
        elif statuses:
            look, text = "partial", "Passed, but not everything is proved"
        else:
            look, text = "plain", "Nothing to prove"
        counts = Counter(row.status for row in self.rows.values())
        figures = counted(counts.total(), "check") + f": {tally(counts, ' · ')}" * bool(counts)
        return tag("div", tag("strong", text), tag("span", figures), class_=f"outcome {look}")

    def overview(self) -> list[Html]:
        rows = []
        for component, anchor in self.anchors.items():
            name = [tag("a", component.name, href=f"#{anchor}"), self.file(component)]
            rows.append(
                [name, badge(component.status), [self.bar(component), tally(component.counts, " · "), why(component)]]
            )
        advice = "A check or a component is shown as proved only when all that it rests on is proved too."
        return [note(advice), table(("Component", "Status", "Checks"), rows, "overview")] if rows else []

    def file(self, component: Component) -> Html:
        return tag("div", self.report.name(component.location.path).removeprefix(self.folder), class_="place")

    def bar(self, component: Component) -> Content:
        counts = component.counts
        present = [status for status in reversed(DisplayStatus) if counts[status]]
        parts = [tag("span", class_=status.tone, style=f"flex:{counts[status]}") for status in present]
        return tag("div", parts, class_="bar") if parts else ""

    def closing_lists(self) -> list[Html]:
        rows = [[title, [tag("div", entry) for entry in entries]] for title, entries in closing_lists(self.report)]
        return [table(("", "What"), rows, "diagnostics")] if rows else []

    def graph(self) -> list[Html]:
        drawn = list(graphs(self.components, self.anchors))
        return [note(LEGEND), arrow_head(), tag("div", drawn, class_="graphs")] if drawn else []

    def failure(self, row: Row) -> Html:
        check, verdict = row.check, row.verdict
        excuse = badge(row.status) if row.is_excused else ""
        heading = [badge(row.unexcused_status), excuse, tag("code", check.name), f" of {check.component}"]
        facts: list[tuple[str, Content]] = [("Where", self.place(check.location))]
        facts += [("Claim", tag("code", shortened(check.goal, LONGEST_FORMULA)))] * (check.goal != check.name)
        facts += [("From", [tag("code", one.message), " ", self.place(one.location)]) for one in check.related]
        facts.append(("Why", reason_for(replace(verdict, triage=None))))
        facts += [("Runs", verdict.triage.summary)] if verdict.triage else []
        facts += [("Waiver", check.waiver)] if isinstance(row.outcome, Waived) else []
        listed = tag("dl", ([tag("dt", name), tag("dd", text)] for name, text in facts))
        trace = self.trace(check, found) if (found := verdict.counterexample) and found.trace else ()
        return tag("article", tag("h3", heading), listed, trace, class_=row.status.tone)

    def trace(self, check: Check, found: Counterexample) -> Iterator[Html]:
        rows: list[list[Content]] = []
        for index, step in enumerate(found.trace):
            before = found.trace[index - 1].values if index else {}
            changes = bindings({name: value for name, value in step.values.items() if before.get(name) != value})
            place = self.near(site, check) if (site := check.locate(step.site)) else ""
            number = f"{'↻ ' * (index == found.loop)}{index}"
            rows.append([number, [tag("code", str(step)), " ", place], tag("code", changes)])
        if len(rows) > MOST_STEPS:
            rows[1 : 1 - MOST_STEPS] = [["…", counted(len(rows) - MOST_STEPS, "step") + " left out", ""]]
        yield table(("", "Step", "What it changes"), rows, "trace")
        if found.loop is not None:
            yield note(f"And then again from step {found.loop} (↻), for ever.")

    def coverage(self) -> list[Html]:
        if not (coverage := self.report.coverage):
            return []
        rows = []
        for (name, text), status, reason, locations, _ in coverage.entries:
            places = listing(dict.fromkeys(map(self.where, locations)), limit=3)
            rows.append([name, text, badge(status.shown_as, status), [reason, tag("div", places, class_="place")]])
        counts = Counter(entry.status.value for entry in coverage.entries)
        figures = f"Covered: {coverage.rc}. Proved: {counts['proved']} of {counts.total()}."
        advice = " A person must still judge whether the model means what a requirement says."
        return [note(figures, advice), table(("Id", "Requirement", "Status", "Why"), rows, "requirements")]

    def diagnostics(self, problems: Sequence[Problem]) -> list[Html]:
        rows = []
        for problem in problems:
            related = [tag("div", one.message, " ", self.place(one.location)) for one in problem.related]
            place = tag("div", f"{self.where(problem.location)} [{problem.code}]", class_="place")
            severity = tag("span", problem.severity, class_=f"badge {SEVERITY_TONES[problem.severity]}")
            rows.append([severity, [problem.message, place, related]])
        return [table(("Severity", "Message"), rows, "diagnostics")] if rows else []

    def details(self, component: Component) -> Html:
        claims = [claim(*pair) for pair in component.subjects if pair[0].is_claim]
        checks = [self.check(self.rows[check]) for check in component.checks if check in self.rows]
        summary = tag("summary", tag("strong", component.name), badge(component.status), counted(len(checks), "check"))
        parts = [table(("Claim", "Status", "Why"), claims, "checks")] * bool(claims)
        parts += [table(("Check", "Status", "Why"), checks, "checks")] * bool(checks)
        return tag("details", summary, tag("div", self.file(component), parts, id=self.anchors[component]))

    def check(self, row: Row) -> list[Content]:
        name = [tag("code", row.check.name), " ", self.near(row.check.location, row.check)]
        return [name, badge(row.status), shortened(row.reason, LONGEST_FORMULA)]


def claim(subject: CheckGroup, summary: Summary) -> list[Content]:
    return [
        tag("code", subject.name),
        badge(summary.status),
        "" if summary.text == summary.status.label else summary.text,
    ]


def why(component: Component) -> Content:
    """Say where a status comes from, if the counts do not explain it."""
    status = component.status
    if status.is_conditional and component.unproved_dependencies:
        return tag(
            "div",
            f"It rests on {listing((one.name for one in component.unproved_dependencies), limit=3)}.",
            class_="note",
        )
    if status.is_conclusive or status in component.counts:
        return ""
    texts = [problem.message for problem in component.problems if problem.is_error or problem.code is Code.VACUOUS]
    texts += [f"{subject.name}: {summary.text}" for subject, summary in component.subjects if summary.status is status]
    return tag("div", joined(texts[:1]), class_="note")
