"""Results for a person at a terminal."""

import os
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from obligato.cli.commands.llm_setup import say
from obligato.cli.exit_codes import ExitCode
from obligato.cli.output.closing_lists import closing_lists
from obligato.cli.report import Offer, Report, Row
from obligato.core.checks import Check
from obligato.core.messages import counted, listing, printable, shortened
from obligato.core.outcomes import InBaseline, Refuted, Waived
from obligato.core.problems import Severity
from obligato.core.source import LINE_BREAK, Location
from obligato.core.statuses import Tone, tally, worst
from obligato.core.verdicts import Counterexample, bindings
from obligato.verify.summaries import reason_for
from obligato.verify.traces import table

if TYPE_CHECKING:
    from obligato.requirements.coverage import Coverage

RED, GREEN, YELLOW, BLUE, BOLD, FAINT = "1;31", "32", "1;33", "1;34", "1", "2"
COLOURS = {Tone.GOOD: GREEN, Tone.PARTIAL: YELLOW, Tone.EXCUSED: BLUE, Tone.OPEN: YELLOW, Tone.BAD: RED, Tone.PLAIN: ""}
SEVERITY_COLOURS = {Severity.ERROR: RED, Severity.WARNING: YELLOW, Severity.INFORMATION: BLUE}
MOST_LISTED = 6
WIDEST_CONTEXT = 80


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty():
        return False
    # The old Windows console prints escape codes as they are.
    return sys.platform != "win32" or any(name in os.environ for name in ("WT_SESSION", "TERM_PROGRAM", "TERM"))


def print_text(report: Report) -> None:
    if report.refinements is not None and report.exit_code is not ExitCode.BAD_INPUT:
        return print_refinements(report)
    for line in TextReport(report, wants_colour()).lines():
        print(line)
    return None


def print_refinements(report: Report) -> None:
    """Standard output gets the model alone, so that it can go straight to a file."""
    from obligato.verify.additions import share_proved

    for found in report.refinements or ():
        figure = share_proved(found.statuses)
        if report.is_listing:
            print(printable(f"{found.key}  {found.title} ({figure})"))
        else:
            sys.stdout.write("" if found.file else LINE_BREAK.sub("\n", found.text))
            say(f"{found.name}{f', added to {found.file}' * bool(found.file)}: {figure}")
    for line in (*report.remarks, *filter(None, [report.usage])):
        say(str(line))


def width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def count_of(rows: list[Row], noun: str) -> str:
    """Return a phrase such as "3 checks: 2 proved, 1 refuted". What a baseline excuses is counted as what it is."""
    if not rows:
        return counted(0, noun)
    counts = Counter(row.unexcused_status if isinstance(row.outcome, InBaseline) else row.status for row in rows)
    return f"{counted(len(rows), noun)}: {tally(counts)}"


class TextReport:
    def __init__(self, report: Report, colour: bool) -> None:
        self.report, self.colour = report, colour

    def paint(self, text: str, style: str = "") -> str:
        return f"\x1b[{style}m{printable(text)}\x1b[0m" if self.colour and style else printable(text)

    def heading(self, location: Location, kind: str, style: str, text: str) -> str:
        place = self.paint(f"{self.report.place(location)}:", BOLD)
        return f"{place} {self.paint(f'{kind}:', style)} {self.paint(text)}"

    def lines(self) -> Iterator[str]:
        report, rows = self.report, list(self.report.rows())
        for offer in (offer for offer in report.offers if offer.applied):
            yield from self.offer(offer)
        for name, lines in report.explanations:
            yield from (self.paint(name, BOLD), *map(self.paint, lines), "")
        for problem in report.problems:
            yield self.heading(
                problem.location,
                problem.severity,
                SEVERITY_COLOURS[problem.severity],
                f"{problem.message} [{problem.code}]",
            )
            yield from self.excerpt(problem.location, SEVERITY_COLOURS[problem.severity])
            yield from (self.paint(f"  {report.place(note.location)}: {note.message}") for note in problem.related)
            yield ""
        yield from (
            self.paint(f"{report.place(row.check.location)}: {row.check.name}") for row in rows if report.static
        )
        yield from self.conjectures()
        failures = report.failures()
        yield from self.excused([row for row in failures if isinstance(row.outcome, InBaseline)])
        new = [row for row in failures if not isinstance(row.outcome, InBaseline) or report.only]
        yield from (line for row in (*report.witnesses(), *new) for line in self.failure(row))
        for offer in (offer for offer in report.offers if not offer.applied):
            yield from self.offer(offer)
        yield from (self.paint(line) for remark in report.remarks for line in (*remark.split("\n"), ""))
        if report.conjectures is not None:
            proved = sum(found.proved for found in report.conjectures)
            yield f"{counted(proved, 'invariant')} proved, {counted(len(report.conjectures) - proved, 'conjecture')}"
        elif rows or not report.explanations:
            yield from self.closing_lists()
            yield self.summary(rows, list(report.further_rows()))
        if report.coverage:
            yield from self.coverage(report.coverage)
        yield from [str(report.usage)] * bool(report.usage)

    def coverage(self, coverage: "Coverage") -> Iterator[str]:
        from obligato.requirements.coverage import Fulfilment

        column = max(width(entry.requirement.id) for entry in coverage.entries)
        yield ""
        for (name, text), status, reason, locations, _ in coverage.entries:
            places = listing(dict.fromkeys(str(self.report.place(location)) for location in locations), limit=2)
            style = GREEN if status is Fulfilment.PROVED else BLUE if status is Fulfilment.STATED else YELLOW
            cells = (name.ljust(column), BOLD), (status.ljust(11), style), (shortened(text, 80), "")
            yield "  ".join(self.paint(*cell) for cell in cells)
            yield self.paint(f"{'':{column + 15}}{reason}" + f" ({places})" * bool(places), FAINT)
        yield from ("", str(coverage))

    def excused(self, rows: list[Row]) -> Iterator[str]:
        """A line each, so that they do not bury what is new."""
        for row in rows:
            text = f"{row.check.name} of {row.check.component} is {row.unexcused_status.label}"
            yield self.heading(row.check.location, row.status.label, COLOURS[row.status.tone], text)
        yield from [""] * bool(rows)

    def conjectures(self) -> Iterator[str]:
        for (location, name), group in groupby(self.report.conjectures or (), lambda c: (c.location, c.component)):
            yield self.paint(f"{self.report.place(location)}: {name}", BOLD)
            for found in group:
                status = self.paint("proved    ", GREEN) if found.proved else self.paint("conjecture", YELLOW)
                yield f"  {status}  {self.paint(found.text)}  {self.paint(f'({found.remark})', FAINT)}"
            yield ""

    def closing_lists(self) -> Iterator[str]:
        for title, entries in closing_lists(self.report):
            heading = self.paint(f"{title}:", BOLD)
            if len(entries) == 1:
                yield f"{heading} {self.paint(entries[0])}"
                continue
            yield heading
            if len(entries) > MOST_LISTED + 1:
                entries[MOST_LISTED:] = [f"and {len(entries) - MOST_LISTED} more, which --format json lists"]
            yield from (self.paint(f"  {entry}") for entry in entries)

    def summary(self, rows: list[Row], further: list[Row]) -> str:
        severities = Counter(problem.severity.value for problem in self.report.problems)
        parts = [count_of(rows, "check")]
        if further:
            parts.append(count_of(further, "further check"))
        outcomes = [row.outcome for row in (*rows, *further)]
        if hidden := outcomes.count(Waived(Refuted())):
            parts.append("1 waiver hides a refutation" if hidden == 1 else f"{hidden} waivers hide refutations")
        if excused := sum(isinstance(outcome, InBaseline) for outcome in outcomes):
            parts.append(f"{excused} excused by the baseline")
        parts += [counted(severities[kind], kind) for kind in ("error", "warning") if severities[kind]]
        status = worst(row.status for row in (*rows, *further))
        style = GREEN if status.is_conclusive and rows else COLOURS[status.tone]
        return self.paint("; ".join(parts), RED if self.report.exit_code else style)

    def excerpt(self, location: Location, style: str, remark: str = "") -> Iterator[str]:
        source, (start, end) = self.report.source(location), location.span
        line = source.line_around(start)
        end = max(start, min(end, line.end))
        before, marked, after = source.text[line.start : start], source.text[start:end], source.text[end : line.end]
        if not (before + marked + after).strip():
            return
        before = "…" + before[-WIDEST_CONTEXT // 2 :] if len(before) > WIDEST_CONTEXT else before
        after = after[: WIDEST_CONTEXT // 2] + "…" if len(after) > WIDEST_CONTEXT else after
        if len(marked) > 2 * WIDEST_CONTEXT:
            marked, after = marked[: 2 * WIDEST_CONTEXT], "…"
        before, marked, after = (printable(text.replace("\t", "    ")) for text in (before, marked, after))
        number = f"{self.report.place(location).line:5}"
        yield f"{self.paint(number + ' |', FAINT)} {before}{marked}{after}"
        carets = self.paint(f"{'^' * max(1, width(marked))} {remark}".rstrip(), style)
        yield f"{self.paint(' ' * len(number) + ' |', FAINT)} {' ' * width(before)}{carets}"

    def failure(self, row: Row) -> Iterator[str]:
        check, verdict, style = row.check, row.verdict, COLOURS[row.status.tone]
        yield self.heading(check.location, row.status.label, style, f"{check.name} of {check.component}")
        if isinstance(row.outcome, Waived):
            yield self.paint(f"  {row.unexcused_status.label}, and waived because: {check.waiver}")
        elif (found := verdict.counterexample) and not found.false_part:
            yield from self.excerpt(check.location, style, reason_for(verdict))
            yield from (self.paint(f"  {self.report.place(note.location)}: {note.message}") for note in check.related)
            yield from (self.paint(f"    {line}") for line in table(found, place=partial(self.place_of, check)))
        elif found:
            culprit = check.culprit(found) or check.location
            if culprit.path != check.location.path:
                yield self.paint(f"  in {self.report.place(culprit)}")
            yield from self.excerpt(culprit, RED)
            yield self.paint(f"  {reason_for(replace(verdict, triage=None))}")
            if found.trace:
                yield from self.trace(found)
            elif verdict.triage:
                yield self.paint(f"  {verdict.triage.summary}")
        else:
            yield from self.excerpt(check.related[0].location if check.related else check.location, YELLOW)
            yield self.paint(f"  {verdict.reason}")
        yield ""

    def place_of(self, check: Check, site: int) -> str:
        return str(self.report.place(location)) if (location := check.locate(site)) else ""

    def trace(self, found: Counterexample) -> Iterator[str]:
        """Each step with what it changes."""
        yield "  a real run breaks this:"
        column = max(width(str(step)) for step in found.trace)
        state: Mapping[str, str] = {}
        for step in found.trace:
            changes = {name: value for name, value in step.values.items() if state.get(name) != value}
            yield self.paint(f"    {step}{' ' * (column - width(str(step)))}  {bindings(changes)}".rstrip())
            state = step.values

    def offer(self, offer: Offer) -> Iterator[str]:
        verb = ("Applied" if offer.applied else "Fix") + " from the LLM" * offer.fix.by_llm
        about = offer.target.name if isinstance(offer.target, Check) else offer.target and offer.target.code
        heading = f"{verb}{f' for {about}' * bool(about)}: {offer.fix.proposal.title}"
        yield self.paint(heading + " (changes the requirements)" * offer.fix.changes_requirements, BOLD)
        for line in offer.diff.removesuffix("\n").split("\n"):
            yield self.paint(line.removesuffix("\r"), {"+": GREEN, "-": RED, "@": FAINT}.get(line[:1], ""))
        yield from (self.paint(f"  receipt: {item}") for item in (*offer.fix.assurances, *offer.fix.caveats))
        yield from (self.paint(f"  cost: {cost}", BOLD) for cost in offer.fix.costs)
        yield ""
