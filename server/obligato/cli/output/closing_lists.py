"""Builds the short lists that end a report: what a result depends on, what was assumed, and what was left out."""

from collections import defaultdict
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
        ClosingList("Assumed", list(_assumptions(report))),
        ClosingList("Satisfiable", list(_satisfiable_axioms(report))),
        ClosingList("Not decided", list(_undecided_sanity_checks(report))),
        ClosingList("Skipped", [f"{report.display_path(path)}: {reason}" for path, reason in report.loaded.skipped]),
        ClosingList("Not read as requirements", list(_unread_lines(report))),
        ClosingList("Nothing to check", [report.display_path(path) for path in report.files_without_checks()]),
        ClosingList("Settings", [report.display_path(path) for path in report.settings_files()]),
    ]
    return [closing_list for closing_list in lists if closing_list.entries]


def _conditions(report: Report) -> Iterator[str]:
    """Yield one line for all the checks of a component that are proved on the same condition."""
    names_by_condition: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in report.all_rows():
        if isinstance(row.outcome, Conditional):
            condition = conditional_text(row.outcome, row.check.component)
            names_by_condition[row.check.component, condition].append(row.check.group or row.check.name)
    for (component, condition), names in names_by_condition.items():
        distinct = list(dict.fromkeys(names))
        subject = listing(distinct) if len(distinct) <= 2 else counted(len(names), "check")
        yield f"{subject} of {component}: {condition}"


def _assumptions(report: Report) -> Iterator[str]:
    for assumption in report.assumptions():
        yield f"{report.place(assumption.location)}: {assumption.description}"


def _satisfiable_axioms(report: Report) -> Iterator[str]:
    components = [
        sanity_check.component
        for sanity_check, result in report.sanity_results().items()
        if sanity_check.kind is SanityCheckKind.AXIOMS and isinstance(result, Clear)
    ]
    if components:
        yield f"values were found for the axioms of {listing(dict.fromkeys(components), limit=4)}"


def _undecided_sanity_checks(report: Report) -> Iterator[str]:
    failing = {row.check for row in report.all_rows() if not row.status.passes}
    for sanity_check, result in report.sanity_results().items():
        # If a sanity check leaves something assumed, the list of assumptions already says so.
        if not isinstance(result, Undecided) or sanity_check.assumed_if_undecided:
            continue
        if failing.isdisjoint(sanity_check.checks):
            yield f"{sanity_check.question}: {result.reason}"


def _unread_lines(report: Report) -> Iterator[str]:
    for location in report.unread_lines:
        text = report.source(location)[location.span]
        yield f"{report.place(location)}: {shortened(text, 80)}"
