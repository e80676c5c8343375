"""Invariants that are read off a failing goal: that its hypotheses and its negation never hold together."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice

from obligato.languages.eventb.checks.sequent import Sequent
from obligato.languages.eventb.engine.explore.concepts import Table, size_of
from obligato.languages.eventb.engine.explore.theory import Guess, denial
from obligato.languages.eventb.engine.prover.goals import Part, split
from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.semantics.simplify import simplify
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts, operands

MOST_SUBSETS = 60
MOST_OF_ONE_GOAL = 3


def generalisations(sequent: Sequent, part: Part, lasting: Collection[str], table: Table) -> Iterator[Guess]:
    """Each holds in every state of the table, with as few of the hypotheses as that allows."""
    local = [piece for fact in sequent.hypotheses if not fact.owner for piece in conjuncts(fact.formula)]
    for piece in dict.fromkeys([*split(sequent.proving(simplify(part.claim))), part]):
        given = [*local, *(literal for premise in piece.premises for literal in conjuncts(premise))]
        goal = piece.goal
        breach = [make.negation(option) for option in operands(Op.OR, goal)]
        cube = list(dict.fromkeys([*given, *breach]))
        yield from least_denials(cube, lasting, table)
        for equation in (literal for literal in given if literal.op is Op.EQUAL):
            # What holds at the end of a loop often holds all along, with the counter in the place of its limit.
            for old, new in (equation.args, equation.args[::-1]):
                if old.free and new.free and (turned := replaced(breach[-1], old, new)) != breach[-1]:
                    yield from least_denials([*(c for c in cube[:-1] if c != equation), turned], lasting, table)


def least_denials(cube: Sequence[Formula], lasting: Collection[str], table: Table) -> Iterator[Guess]:
    found: list[set[Formula]] = []
    *optional, last = cube
    subsets = (subset for size in range(len(cube)) for subset in combinations(optional, size))
    tried = [(*subset, last) for subset in (*islice(subsets, MOST_SUBSETS), optional)]
    # The hypotheses may be impossible whatever the goal is.
    tried += islice((subset for size in (1, 2) for subset in combinations(optional, size)), MOST_SUBSETS // 3)
    for subset in sorted(tried, key=len):
        if len(found) == MOST_OF_ONE_GOAL or (table.states and any(smaller <= set(subset) for smaller in found)):
            continue
        claim = closure(denial(subset), lasting)
        if not table.refutes(claim):
            found.append(set(subset))
            # A wrong guess that could not be evaluated must not come first.
            doubt = 6 * (not any(table.evaluated(claim)))
            yield Guess(size_of(claim) / 2 + doubt + 1, claim)
            if (simple := simplify(claim)) != claim and not table.refutes(simple):
                yield Guess(size_of(simple) / 2 + doubt, simple)


def closure(claim: Formula, lasting: Collection[str]) -> Formula:
    """Quantifies over the names that belong to one step."""
    taken, bound = {*lasting, *claim.free}, {}
    for name, use in claim.free.items():
        if is_name(use) and name not in lasting:
            stem = name.rstrip("'").partition("^")[0]
            bound[name] = use if stem == name else make.fresh_variable(make.identifier(stem, use.type), taken)
            taken.add(bound[name].value)
    return make.quantified(Op.FORALL, bound.values(), make.substitute(claim, bound))


def replaced(formula: Formula, old: Formula, new: Formula) -> Formula:
    if formula == old:
        return new
    captures = any(variable.value in old.free or variable.value in new.free for variable in formula.bound)
    return (
        formula if captures or not formula.args else formula.with_args(*(replaced(a, old, new) for a in formula.args))
    )
