"""Lays out a trace as a table of text."""

from collections.abc import Callable, Sequence

from obligato.core.messages import counted
from obligato.core.verdicts import Counterexample, bindings, changed_values, steps_with_changes

_WIDEST = 120
_Row = Sequence[str]


def table(
    counterexample: Counterexample, last: int | None = None, place: Callable[[int], str] = lambda _: ""
) -> list[str]:
    """Return the lines of the table. `last` keeps only so many steps, and `place` says where a step's site is."""
    trace = counterexample.trace
    if not trace:
        return [bindings(counterexample.values)]
    if any(step.site >= 0 for step in trace) or trace[0].name == "init":
        return _table_of_events(counterexample, last, place)
    return _table_of_states(counterexample, last)


def _table_of_states(counterexample: Counterexample, last: int | None) -> list[str]:
    """Give each step a row, or a column if rows would be too wide. A star marks a value that has changed."""
    trace = counterexample.trace
    names = list(dict.fromkeys(name for step in trace for name in step.values))
    rows = []
    for previous, step in zip((trace[0], *trace), trace, strict=False):
        row = [step.name]
        changed = changed_values(previous.values, step.values)
        for name in names:
            value = step.values.get(name, "")
            is_gone = name in previous.values and name not in step.values
            row.append(f"{value}*" if name in changed or is_gone else value)
        rows.append(row)
    header = ["", *names]
    shown = rows[-last:] if last else rows
    lines = _aligned([header, *shown])
    if max(map(len, lines)) > _WIDEST:
        lines = []
        for group in _groups_that_fit(header, shown):
            lines += [*_aligned(list(zip(header, *group, strict=True))), ""]
        lines.pop()
    if counterexample.loop is not None:
        lines.append(f"and then {trace[counterexample.loop].name} again, for ever")
    return _omission(len(rows) - len(shown)) + lines


def _table_of_events(counterexample: Counterexample, last: int | None, place: Callable[[int], str]) -> list[str]:
    """Give each event a row, with its place and what it changes."""
    trace, rows = counterexample.trace, []
    for index, (step, changes) in enumerate(steps_with_changes(trace)):
        rows.append(["↻" if index == counterexample.loop else "", step.name, place(step.site), changes])
    shown = rows[-last:] if last else rows
    lines = _aligned(shown)
    if counterexample.loop is not None:
        lines.append(f"and then again from {trace[counterexample.loop].name} (↻), for ever")
    return _omission(len(rows) - len(shown)) + lines


def _omission(count: int) -> list[str]:
    return [f"({counted(count, 'earlier step')})"] if count else []


def _groups_that_fit(header: _Row, rows: Sequence[_Row]) -> list[list[_Row]]:
    """Group the steps so that each group fits the width when its steps stand side by side."""
    groups: list[list[_Row]] = []
    for row in rows:
        if not groups or sum(max(map(len, cells)) + 2 for cells in (header, *groups[-1], row)) > _WIDEST:
            groups.append([])
        groups[-1].append(row)
    return groups


def _aligned(rows: Sequence[_Row]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]
