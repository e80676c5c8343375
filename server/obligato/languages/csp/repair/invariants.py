"""Conjectures from the states of a process. What holds in all of them, when all were explored, is proved."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from obligato.algorithms.conjectures import Mode, Numbers, conjectures, having
from obligato.core.tasks import Budget
from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.engine.invariants import Test, predicate_for
from obligato.languages.csp.engine.system import Failed, State
from obligato.languages.csp.repair.behaviour import Branches
from obligato.languages.csp.repair.functions import AddInvariant
from obligato.languages.csp.repair.graph import Graph, forbidden_by
from obligato.languages.csp.repair.outline import Outline, negated
from obligato.languages.csp.semantics.program import ModelError, size_of
from obligato.repair.proposers.bad_states import BROKEN_BY_A_RUN, marked_bad, unusable
from obligato.repair.protocol import Conjecture, Discovered

MOST_STATES = 100_000
MOST_ROWS, MOST_CELLS, MOST_VALUES = 2_000, 8, 6
MOST_GUESSES, MOST_SHOWN = 600, 25
NEAR_MISSES = 4_000
Cells = tuple[int, ...]


def named_cells(outline: Outline) -> Iterator[tuple[str, str, int, tuple[int, int] | None]]:
    """Each with its variable, its index and its declared range."""
    for name, place in outline.instrumented[0].program.variables.items():
        if place[0] == "cell" and not outline.model.scope.symbols[name].declaration[0]:
            yield name, name, place[1], place[2]
        elif place[0] == "row" and len(place[2]) == 1 and size_of(place) <= MOST_CELLS:
            yield from ((f"{name}[{k}]", name, place[1] + k, place[3]) for k in range(size_of(place)))


def guesses(outline: Outline, rows: Sequence[Cells]) -> Iterator[str]:
    numbers, modes = {}, list[Mode]()
    for text, name, index, _ in named_cells(outline):
        column = [row[index] for row in rows]
        values, is_named = sorted(set(column)), outline.is_named(name)
        if outline.is_boolean(name):
            modes.append(Mode(text, f"!{text}", list(map(bool, column)), text))
        elif is_named or len(values) <= MOST_VALUES:
            shown = values if is_named or len(values) == 2 else [value for value in values if not value]
            modes += [having(text, outline.spelt(name, v), [item == v for item in column]) for v in shown]
        if not (is_named or outline.is_boolean(name)):
            numbers[text] = column
    limits = [limit for column in numbers.values() for limit in (min(column), max(column))]
    return (guess.spelt("") for guess in conjectures([Numbers(numbers, limits)], modes))


def near_misses(outline: Outline, rows: Sequence[Cells]) -> Iterator[Cells]:
    """Known states with a few cells changed. A guess that rules out none that the others allow adds nothing."""
    random, cells = Random(0), list(named_cells(outline))
    seen = {index: sorted({row[index] for row in rows}) for _, _, index, _ in cells}
    for _ in range(NEAR_MISSES if cells else 0):
        row = list(random.choice(rows))
        for _, name, index, bounds in random.choices(cells, k=random.choice([1, 1, 2, 3, len(cells)])):
            low, high = (0, 1) if outline.is_boolean(name) else bounds or (seen[index][0] - 2, seen[index][-1] + 2)
            row[index] = min(high, max(low, random.choice(seen[index]) + random.choice([0, 0, -1, 1])))
            row[index] = random.choice(seen[index]) if outline.is_named(name) else row[index]
        yield tuple(row)


def discover(branches: Branches, check: AssertionCheck, bad: Sequence[str], budget: Budget, found: Discovered) -> None:
    outline, process = branches.outline, branches.outline.plain(check.node[0])
    bad = [*bad, *marked_bad(outline.project.sources[outline.model.root].text)]
    marks = {text: tree for text in bad if (tree := outline.lowered(text, {}))}
    found.remarks += [unusable(text, process, "it is no condition there") for text in bad if text not in marks]
    scope, assertions = outline.instrumented
    graph = Graph(scope.program, assertions[check.node].process, (), budget.share(0.5), MOST_STATES)
    every, system = list(dict.fromkeys(cells for _, cells in graph.states)), graph.system

    def holding(text: str, rows: Sequence[Cells]) -> list[Cells]:
        with suppress(ModelError, TypeError):
            function: Any = (tree := outline.lowered(text, {})) and system.compiler.values((tree,))
            return [row for row in rows if function(row)[0]]
        return []

    bad_rows = {row for text in marks for row in holding(text, every)}
    good = [row for row in every if row not in bad_rows]
    stated = (forbidden_by(assertions[c.node], c.expected_invalid) for c in branches.namesakes(check))
    tests = [predicate_for(formula, system) for formula in stated if formula and "event" not in str(formula)]
    allowed = [
        row for row in (near_misses(outline, good) if good else ()) if not is_ruled_out(tests, (system.root, row))
    ]
    shown = 0
    for text in list(
        dict.fromkeys([*map(negated, marks), *guesses(outline, good[:: 1 + len(good) // MOST_ROWS])] if good else [])
    )[:MOST_GUESSES]:
        if shown == MOST_SHOWN or budget.spent:
            break
        if len(left := holding(text, allowed)) < len(allowed) and len(holding(text, good)) == len(good):
            is_broken = len(holding(text, list(bad_rows))) < len(bad_rows)
            proved = (
                graph.is_complete and not is_broken and not any(arc.is_bad for arcs in graph.leaving for arc in arcs)
            )
            remark = (
                BROKEN_BY_A_RUN
                if is_broken
                else f"holds in {'all' if proved else 'the first'} {len(graph.leaving):,} states"
            )
            found.conjectures.append(Conjecture(process, check.node[0].location, text, proved, remark))
            allowed, shown = allowed if is_broken else left, shown + 1
    if proved_texts := tuple(c.text for c in found.conjectures if c.proved and c.component == process):
        found.calls.append(
            AddInvariant(file=os.path.basename(outline.model.root), process=process, predicates=proved_texts)
        )


def is_ruled_out(tests: Sequence[Test], state: State) -> bool:
    try:
        return any(test(None, state) for test in tests)
    except Failed:
        return True
