"""Guesses invariants from the states of a process. What holds in all of them, when all were explored, is proved."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import NamedTuple

from obligato.algorithms.conjectures import Mode, Numbers, conjectures, having
from obligato.core.tasks import Budget
from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.engine.invariants import StepTest, predicate_for
from obligato.languages.csp.engine.system import Cells, Failed, State, System
from obligato.languages.csp.repair.behaviour import Branches
from obligato.languages.csp.repair.expressions import negated
from obligato.languages.csp.repair.functions import AddInvariant
from obligato.languages.csp.repair.graph import Graph, forbidden_by
from obligato.languages.csp.repair.outline import Outline
from obligato.languages.csp.semantics.formula_trees import EventAtom
from obligato.languages.csp.semantics.trees import ModelError, walk
from obligato.languages.csp.semantics.value_trees import Bounds, Cell
from obligato.repair.proposers.bad_states import BROKEN_BY_A_RUN, marked_bad, unusable
from obligato.repair.protocol import Conjecture, Discovered

_MOST_STATES = 100_000
_MOST_ROWS = 2_000
_MOST_CELLS = 8
_MOST_VALUES = 6
_MOST_GUESSES = 600
_MOST_SHOWN = 25
_NEAR_MISSES = 4_000


class _NamedCell(NamedTuple):
    text: str
    variable: str
    offset: int
    bounds: Bounds | None


def _named_cells(outline: Outline) -> Iterator[_NamedCell]:
    """Yield the cells that a guess may read: the variables that hold a number, and the elements of short arrays."""
    scope, _ = outline.instrumented
    for name, variable in scope.program.variables.items():
        if isinstance(variable, Cell):
            declared_type = outline.model.scope.symbols[name].declared_type
            if not declared_type:
                yield _NamedCell(name, name, variable.offset, variable.bounds)
        elif len(variable.dimensions) == 1 and variable.size <= _MOST_CELLS:
            for index, offset in enumerate(variable.cells):
                yield _NamedCell(f"{name}[{index}]", name, offset, variable.bounds)


def _guesses(outline: Outline, rows: Sequence[Cells]) -> Iterator[str]:
    numbers = {}
    modes: list[Mode] = []
    for text, name, offset, _ in _named_cells(outline):
        column = [row[offset] for row in rows]
        if outline.is_boolean(name):
            modes.append(Mode(text, f"!{text}", list(map(bool, column)), text))
            continue
        values = sorted(set(column))
        if not outline.is_enumerated(name):
            numbers[text] = column
            if len(values) > _MOST_VALUES:
                continue
            if len(values) != 2:
                values = [value for value in values if value == 0]
        modes += [having(text, outline.spelt(name, value), [item == value for item in column]) for value in values]
    limits = [limit for column in numbers.values() for limit in (min(column), max(column))]
    return (guess.spelt("") for guess in conjectures([Numbers(numbers, limits)], modes))


def _near_misses(outline: Outline, rows: Sequence[Cells]) -> Iterator[Cells]:
    """Yield known states with a few cells changed. A guess that rules out none that the others allow adds nothing."""
    random, cells = Random(0), list(_named_cells(outline))
    if not cells or not rows:
        return
    values_seen = {cell.offset: sorted({row[cell.offset] for row in rows}) for cell in cells}
    for _ in range(_NEAR_MISSES):
        row = list(random.choice(rows))
        for cell in random.choices(cells, k=random.choice([1, 1, 2, 3, len(cells)])):
            seen = values_seen[cell.offset]
            if outline.is_boolean(cell.variable):
                low, high = 0, 1
            else:
                low, high = cell.bounds or (seen[0] - 2, seen[-1] + 2)
            row[cell.offset] = min(high, max(low, random.choice(seen) + random.choice([0, 0, -1, 1])))
            if outline.is_enumerated(cell.variable):
                row[cell.offset] = random.choice(seen)
        yield tuple(row)


def _allowed_near_misses(branches: Branches, check: AssertionCheck, system: System, rows: list[Cells]) -> list[Cells]:
    """Return the near misses that no assertion about the states of the process rules out already."""
    _, assertions = branches.outline.instrumented
    stated = (forbidden_by(assertions[other.node], other.expected_invalid) for other in branches.on_same_process(check))
    tests = [
        predicate_for(formula, system)
        for formula in stated
        if formula and not any(isinstance(part, EventAtom) for part in walk(formula))
    ]
    return [row for row in _near_misses(branches.outline, rows) if not _is_ruled_out(tests, (system.root, row))]


def _is_ruled_out(tests: Sequence[StepTest], state: State) -> bool:
    try:
        return any(test(None, state) for test in tests)
    except Failed:
        return True


def discover(
    branches: Branches, check: AssertionCheck, bad: Sequence[str], budget: Budget, discovered: Discovered
) -> None:
    """Add to `discovered` the conjectures about the check's process. `bad` has conditions that mark bad states."""
    outline = branches.outline
    process = outline.plain(check.node.process)
    bad = [*bad, *marked_bad(outline.project.sources[outline.model.root].text)]
    usable = [text for text in dict.fromkeys(bad) if outline.lowered(text, {})]
    discovered.remarks += [unusable(text, process, "it is no condition there") for text in bad if text not in usable]
    scope, assertions = outline.instrumented
    graph = Graph(scope.program, assertions[check.node].process, (), budget.share(0.5), _MOST_STATES)
    all_rows = list(dict.fromkeys(cells for _, cells in graph.states))

    def holding(text: str, rows: Sequence[Cells]) -> list[Cells]:
        """Return the rows in which the condition holds, or none if it has an error."""
        with suppress(ModelError, TypeError):
            if condition := outline.lowered(text, {}):
                function = graph.system.compiler.values((condition,))
                return [row for row in rows if function(row)[0]]
        return []

    bad_rows = {row for text in usable for row in holding(text, all_rows)}
    good_rows = [row for row in all_rows if row not in bad_rows]
    allowed = _allowed_near_misses(branches, check, graph.system, good_rows)
    candidates: list[str] = []
    if good_rows:
        sample = good_rows[:: 1 + len(good_rows) // _MOST_ROWS]
        candidates = list(dict.fromkeys([*map(negated, usable), *_guesses(outline, sample)]))
    is_exhaustive = graph.is_complete and not any(arc.is_bad for arc in graph.arcs())
    shown = 0
    for text in candidates[:_MOST_GUESSES]:
        if shown == _MOST_SHOWN or budget.spent:
            break
        still_allowed = holding(text, allowed)
        if len(still_allowed) == len(allowed) or len(holding(text, good_rows)) < len(good_rows):
            continue
        is_broken = len(holding(text, list(bad_rows))) < len(bad_rows)
        if is_broken:
            remark = BROKEN_BY_A_RUN
        else:
            remark = f"holds in {'all' if is_exhaustive else 'the first'} {len(graph.leaving):,} states"
            allowed = still_allowed
        is_proved = is_exhaustive and not is_broken
        discovered.conjectures.append(Conjecture(process, check.node.process.location, text, is_proved, remark))
        shown += 1
    proved = tuple(guess.text for guess in discovered.conjectures if guess.proved and guess.component == process)
    if proved:
        file = os.path.basename(outline.model.root)
        discovered.calls.append(AddInvariant(file=file, process=process, predicates=proved))
