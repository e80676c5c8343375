"""A trace as a table."""

from collections.abc import Callable, Sequence

from obligato.core.messages import counted
from obligato.core.verdicts import Counterexample, bindings

WIDEST = 120
CHANGED = "*"


def table(found: Counterexample, last: int | None = None, place: Callable[[int], str] = lambda _: "") -> list[str]:
    """A row for each step, or a column if that is too wide. `last` keeps only so many."""
    if not found.trace:
        return [bindings(found.values)]
    if any(step.site >= 0 for step in found.trace) or found.trace[0].name == "init":
        return events(found, last, place)
    names = list({name: None for step in found.trace for name in step.values})
    rows = []
    for previous, step in zip((found.trace[0], *found.trace), found.trace, strict=False):
        changed = [previous.values.get(name) != step.values.get(name) for name in names]
        rows.append([step.name, *(step.values.get(n, "") + CHANGED * c for n, c in zip(names, changed, strict=True))])
    header, shown = ["", *names], rows[-last:] if last else rows
    lines = aligned([header, *shown])
    if max(map(len, lines)) > WIDEST:
        lines = [
            line for group in groups(header, shown) for line in (*aligned(list(zip(header, *group, strict=True))), "")
        ]
        lines.pop()
    lines = [f"({counted(len(rows) - len(shown), 'earlier step')})"] * (len(shown) < len(rows)) + lines
    return lines + [f"and then {found.trace[loop].name} again, for ever" for loop in [found.loop] if loop is not None]


def events(found: Counterexample, last: int | None, place: Callable[[int], str]) -> list[str]:
    """For steps that are events: each with its place, and what it changes."""
    rows = []
    for index, step in enumerate(found.trace):
        before = found.trace[index - 1].values if index else {}
        changes = bindings({name: value for name, value in step.values.items() if before.get(name) != value})
        rows.append(["↻" if index == found.loop else "", step.name, place(step.site), changes])
    shown = rows[-last:] if last else rows
    ending = [
        f"and then again from {found.trace[loop].name} (↻), for ever" for loop in [found.loop] if loop is not None
    ]
    return [f"({counted(len(rows) - len(shown), 'earlier step')})"] * (len(shown) < len(rows)) + aligned(shown) + ending


def groups(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[list[Sequence[str]]]:
    """As many steps side by side as fit."""
    found: list[list[Sequence[str]]] = []
    for row in rows:
        if not found or sum(max(map(len, cells)) + 2 for cells in (header, *found[-1], row)) > WIDEST:
            found.append([])
        found[-1].append(row)
    return found


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]
