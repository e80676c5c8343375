"""Guesses a variant that decreases on every known step of the convergent events."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from obligato.core.tasks import Budget
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.engine.explore.animation import animate
from obligato.languages.eventb.engine.explore.concepts import Concepts, Table
from obligato.languages.eventb.engine.explore.theory import total
from obligato.languages.eventb.repair.functions import SetVariant
from obligato.languages.eventb.semantics.typed import Machine
from obligato.languages.eventb.syntax.components import Convergence
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.formula.types import INT, Power
from obligato.repair.functions import Plan

_COEFFICIENTS = (0, 1, -1, 2, 3)
_MOST_TERMS = 5
_MOST_VARIANTS = 6


class Step(NamedTuple):
    """A move between two sampled states, which are given by their indices."""

    source: int
    target: int
    must_decrease: bool


def variant_plans(model: EventBAnalysis, obligation: Obligation, budget: Budget) -> Iterator[Plan]:
    return variants_for(model, obligation.component, budget) if isinstance(obligation.component, Machine) else iter(())


def variants_for(model: EventBAnalysis, machine: Machine, budget: Budget) -> Iterator[Plan]:
    if not (system := model.system(machine)):
        return
    # The steps that the present variant forbids are the ones to learn from.
    animation = animate(replace(system, events=tuple(replace(event, demands=()) for event in system.events)), budget)
    strict = {
        event.name: event.syntax.convergence is Convergence.CONVERGENT
        for event in machine.events
        if event.syntax and event.syntax.convergence is not Convergence.ORDINARY
        if not any(other.convergence is Convergence.CONVERGENT for other in event.abstract)
    }
    steps = [Step(move.source, move.target, strict[move.event]) for move in animation.moves if move.event in strict]
    concepts, table = Concepts(system.written, system.concrete, system.constants), Table(animation.states)
    guesses = [*_shrinking_sets(concepts, table, steps), *islice(_sums(concepts, table, steps), _MOST_VARIANTS)]
    if not steps:
        return
    for variant in guesses:
        yield (SetVariant(machine=machine.name, expression=show(variant)),)


def _shrinking_sets(concepts: Concepts, table: Table, steps: Sequence[Step]) -> Iterator[Formula]:
    """Yield the sets, and complements of sets, that never grow and that shrink on each step that must decrease."""
    for variable in concepts.changing:
        if not isinstance(variable.type, Power):
            continue
        wholes = [*concepts.terms[variable.type][:4], make.type_expression(variable.type.element)]
        for guess in (variable, *(make.closed(Op.SET_MINUS, whole, variable) for whole in wholes)):
            column = table.column(guess)
            if table.is_total(guess) and all(
                column[after] < column[before] or (column[after] == column[before] and not must_decrease)
                for before, after, must_decrease in steps
            ):
                yield guess


def _sums(concepts: Concepts, table: Table, steps: Sequence[Step]) -> Iterator[Formula]:
    """Yield linear sums that never grow or go negative, and that get smaller on each step that must decrease."""
    numbers = [term for term in concepts.terms.get(INT, ()) if term.op in (Op.IDENTIFIER, Op.CARD)]
    numbers = [term for term in numbers if table.is_total(term)]
    terms = [
        term
        for term in numbers
        if any(table.column(term)[before] != table.column(term)[after] for before, after, _ in steps)
    ][:_MOST_TERMS]
    rows = list(zip(*map(table.column, terms), strict=True))
    changes = {
        (tuple(y - x for x, y in zip(rows[before], rows[after], strict=True)), must_decrease)
        for before, after, must_decrease in steps
        if rows
    }
    offsets = [make.number(0), *(term for term in numbers if term not in terms), *map(make.number, concepts.numbers)]

    def dot(factors: Sequence[int], values: Sequence[int]) -> int:
        return sum(factor * value for factor, value in zip(factors, values, strict=True))

    for factors in sorted(
        product(_COEFFICIENTS, repeat=len(terms)), key=lambda some: sum(factor if factor >= 0 else 3 for factor in some)
    ):
        if any(factors) and all(dot(factors, change) <= (-1 if is_strict else 0) for change, is_strict in changes):
            fits = (
                candidate
                for candidate in offsets
                if all(dot(factors, rows[before]) + table.column(candidate)[before] >= 0 for before, _, _ in steps)
            )
            for offset in islice(fits, 2):
                gains = [(factor, index) for index, factor in enumerate(factors) if factor > 0]
                if offset != make.number(0):
                    gains.append((1, len(terms)))
                guess = total(gains, [*terms, offset])
                for term in (term for factor, term in zip(factors, terms, strict=True) if factor < 0):
                    guess = make.closed(Op.MINUS, guess, term)
                yield guess
