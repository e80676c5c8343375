"""The short lists that end a report: what a result rests on, what was assumed, and what was left out."""

from collections.abc import Iterator
from typing import NamedTuple

from obligato.cli.report import Report
from obligato.core.check_groups import conditional_text
from obligato.core.messages import counted, listing, shortened
from obligato.core.outcomes import Conditional
from obligato.core.sanity_checks import Clear, SanityCheckKind, Undecided


class ClosingList(NamedTuple):
    title: str
    entries: list[str]


def closing_lists(report: Report) -> list[ClosingList]:
    """Return the lists that have entries."""
    lists = [
        ClosingList("Conditional", list(_conditions(report))),
        ClosingList("Assumed", [f"{report.place(one.location)}: {one.description}" for one in report.assumptions()]),
        ClosingList("Satisfiable", list(_satisfiable_axioms(report))),
        ClosingList("Not decided", list(_open_questions(report))),
        ClosingList("Skipped", [f"{report.name(path)}: {reason}" for path, reason in report.loaded.skipped]),
        ClosingList("Not read as requirements", list(_unread_lines(report))),
        ClosingList("Nothing to check", [report.name(path) for path in report.files_without_checks()]),
        ClosingList("Settings", [report.name(path) for path in report.settings_files()]),
    ]
    return [one for one in lists if one.entries]


def _unread_lines(report: Report) -> Iterator[str]:
    for location in report.unread_lines:
        yield f"{report.place(location)}: {shortened(report.source(location)[location.span], 80)}"


def _conditions(report: Report) -> Iterator[str]:
    """Say once for all the checks of a component what condition they share."""
    names: dict[tuple[str, str], list[str]] = {}
    for row in report.all_rows():
        if isinstance(row.outcome, Conditional):
            condition = conditional_text(row.outcome, row.check.component)
            names.setdefault((row.check.component, condition), []).append(row.check.group or row.check.name)
    for (component, condition), all_names in names.items():
        distinct = list(dict.fromkeys(all_names))
        which = listing(distinct) if len(distinct) <= 2 else counted(len(all_names), "check")
        yield f"{which} of {component}: {condition}"


def _satisfiable_axioms(report: Report) -> Iterator[str]:
    results = report.sanity_results().items()
    owners = [
        probe.component
        for probe, result in results
        if probe.kind is SanityCheckKind.AXIOMS and isinstance(result, Clear)
    ]
    if owners:
        yield f"values were found for the axioms of {listing(dict.fromkeys(owners), limit=4)}"


def _open_questions(report: Report) -> Iterator[str]:
    failing = {row.check for row in report.all_rows() if not row.status.passes}
    for probe, result in report.sanity_results().items():
        # Where a probe leaves something assumed, the list of assumptions says so.
        if isinstance(result, Undecided) and not probe.assumed_if_undecided and failing.isdisjoint(probe.checks):
            yield f"{probe.question}: {result.reason}"
