"""Guesses a variant that decreases on every known step of the convergent events."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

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
from obligato.repair.protocol import Plan

COEFFICIENTS = (0, 1, -1, 2, 3)
MOST_TERMS = 5
MOST_VARIANTS = 6
Step = tuple[int, int, bool]
"""From a state, to a state, and whether the variant must decrease."""


def variant_plans(model: EventBAnalysis, obligation: Obligation, budget: Budget) -> Iterator[Plan]:
    return variants_for(model, obligation.component, budget) if isinstance(obligation.component, Machine) else iter(())


def variants_for(model: EventBAnalysis, machine: Machine, budget: Budget) -> Iterator[Plan]:
    if not (system := model.system(machine)):
        return
    # The steps that the present variant forbids are the ones to learn from.
    animation = animate(replace(system, events=tuple(replace(e, demands=()) for e in system.events)), budget)
    strict = {
        event.name: event.syntax.convergence is Convergence.CONVERGENT
        for event in machine.events
        if event.syntax and event.syntax.convergence is not Convergence.ORDINARY
        if not any(other.convergence is Convergence.CONVERGENT for other in event.abstract)
    }
    steps = [(move.source, move.target, strict[move.event]) for move in animation.moves if move.event in strict]
    concepts, table = Concepts(system.written, system.concrete, system.constants), Table(animation.states)
    guesses = [*shrinking_sets(concepts, table, steps), *islice(sums(concepts, table, steps), MOST_VARIANTS)]
    for variant in guesses if steps else ():
        yield (SetVariant(machine=machine.name, expression=show(variant)),)


def shrinking_sets(concepts: Concepts, table: Table, steps: Sequence[Step]) -> Iterator[Formula]:
    for variable in (use for use in concepts.changing if isinstance(use.type, Power)):
        assert isinstance(variable.type, Power)
        wholes = [*concepts.terms[variable.type][:4], make.type_expression(variable.type.element)]
        for guess in (variable, *(make.closed(Op.SET_MINUS, whole, variable) for whole in wholes)):
            column = table.column(guess)
            if table.is_total(guess) and all(
                column[b] < column[a] or (column[b] == column[a] and not s) for a, b, s in steps
            ):
                yield guess


def sums(concepts: Concepts, table: Table, steps: Sequence[Step]) -> Iterator[Formula]:
    numbers = [term for term in concepts.terms.get(INT, ()) if term.op in (Op.IDENTIFIER, Op.CARD)]
    numbers = [term for term in numbers if table.is_total(term)]
    terms = [t for t in numbers if any(table.column(t)[a] != table.column(t)[b] for a, b, _ in steps)][:MOST_TERMS]
    rows = list(zip(*map(table.column, terms), strict=True))
    changes = {(tuple(y - x for x, y in zip(rows[a], rows[b], strict=True)), s) for a, b, s in steps if rows}
    offsets = [make.number(0), *(term for term in numbers if term not in terms), *map(make.number, concepts.numbers)]

    def dot(factors: Sequence[int], values: Sequence[int]) -> int:
        return sum(factor * value for factor, value in zip(factors, values, strict=True))

    for factors in sorted(
        product(COEFFICIENTS, repeat=len(terms)), key=lambda some: sum(factor if factor >= 0 else 3 for factor in some)
    ):
        if any(factors) and all(dot(factors, change) <= -is_strict for change, is_strict in changes):
            fits = (o for o in offsets if all(dot(factors, rows[a]) + table.column(o)[a] >= 0 for a, _, _ in steps))
            for offset in islice(fits, 2):
                gains = [(factor, index) for index, factor in enumerate(factors) if factor > 0]
                guess = total([*gains, *[(1, len(terms))] * (offset != make.number(0))], [*terms, offset])
                for term in (term for factor, term in zip(factors, terms, strict=True) if factor < 0):
                    guess = make.closed(Op.MINUS, guess, term)
                yield guess
