"""Guesses invariants from a failing goal: each says that some hypotheses and the negated goal never hold together."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice

from obligato.languages.eventb.engine.explore.concepts import Table, size_of
from obligato.languages.eventb.engine.explore.theory import Guess, denial
from obligato.languages.eventb.engine.prover.goals import Subgoal, split
from obligato.languages.eventb.semantics.sequent import Sequent
from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.semantics.simplify import simplify
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts, operands

_MOST_SUBSETS = 60
_MOST_OF_ONE_GOAL = 3


def generalisations(sequent: Sequent, subgoal: Subgoal, lasting: Collection[str], table: Table) -> Iterator[Guess]:
    """Yield guesses that hold in every state of the table, with as few of the hypotheses as that allows.

    `lasting` are the names of the variables and constants.
    """
    local = [piece for fact in sequent.hypotheses if not fact.owner for piece in conjuncts(fact.formula)]
    for piece in dict.fromkeys([*split(sequent.proving(simplify(subgoal.claim))), subgoal]):
        given = [*local, *(literal for premise in piece.premises for literal in conjuncts(premise))]
        goal = piece.goal
        breach = [make.negation(option) for option in operands(Op.OR, goal)]
        cube = list(dict.fromkeys([*given, *breach]))
        yield from _least_denials(cube, lasting, table)
        for equation in (literal for literal in given if literal.op is Op.EQUAL):
            # What holds at the end of a loop often holds all along, with the counter in the place of its limit.
            for old, new in (equation.args, equation.args[::-1]):
                if not old.free or not new.free:
                    continue
                turned = _replaced(breach[-1], old, new)
                if turned != breach[-1]:
                    others = [literal for literal in cube[:-1] if literal != equation]
                    yield from _least_denials([*others, turned], lasting, table)


def _least_denials(cube: Sequence[Formula], lasting: Collection[str], table: Table) -> Iterator[Guess]:
    """Yield the negations of the smallest subsets of the literals that hold together in no state of the table."""
    accepted: list[set[Formula]] = []
    *optional, last = cube
    subsets = (subset for size in range(len(cube)) for subset in combinations(optional, size))
    tried = [(*subset, last) for subset in (*islice(subsets, _MOST_SUBSETS), optional)]
    # The hypotheses may be impossible whatever the goal is.
    tried += islice((subset for size in (1, 2) for subset in combinations(optional, size)), _MOST_SUBSETS // 3)
    for subset in sorted(tried, key=len):
        if len(accepted) == _MOST_OF_ONE_GOAL or (table.states and any(smaller <= set(subset) for smaller in accepted)):
            continue
        claim = closure(denial(subset), lasting)
        if not table.refutes(claim):
            accepted.append(set(subset))
            # A wrong guess that could not be evaluated must not come first.
            doubt = 0 if any(table.evaluated(claim)) else 6
            yield Guess(size_of(claim) / 2 + doubt + 1, claim)
            simple = simplify(claim)
            if simple != claim and not table.refutes(simple):
                yield Guess(size_of(simple) / 2 + doubt, simple)


def closure(claim: Formula, lasting: Collection[str]) -> Formula:
    """Return the claim, universally quantified over the names that belong to one step."""
    taken, bound = {*lasting, *claim.free}, {}
    for name, use in claim.free.items():
        if is_name(use) and name not in lasting:
            stem = name.rstrip("'").partition("^")[0]
            bound[name] = use if stem == name else make.fresh_variable(make.identifier(stem, use.type), taken)
            taken.add(bound[name].value)
    return make.quantified(Op.FORALL, bound.values(), make.substitute(claim, bound))


def _replaced(formula: Formula, old: Formula, new: Formula) -> Formula:
    """Return the formula with one term in the place of another, except under a binder that would capture a name."""
    if formula == old:
        return new
    captures = any(variable.value in old.free or variable.value in new.free for variable in formula.bound)
    if captures or not formula.args:
        return formula
    return formula.with_args(*(_replaced(arg, old, new) for arg in formula.args))
