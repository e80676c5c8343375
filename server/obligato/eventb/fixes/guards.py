"""Guesses the guard that an event lacks, from the weakest precondition of a failing obligation."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from obligato.core.tasks import Budget
from obligato.eventb.formula import make
from obligato.eventb.formula.printer import show
from obligato.eventb.formula.shapes import equations, is_name
from obligato.eventb.formula.simplify import simplify
from obligato.eventb.formula.tree import Formula, Op, conjuncts
from obligato.eventb.prover.decide import proves
from obligato.eventb.prover.goals import Part, split
from obligato.eventb.prover.tactics import ground_terms
from obligato.eventb.sequent import Hypothesis, Sequent

MOST_INSTANCES = 6


def guard_candidates(sequent: Sequent, allowed: Collection[str], budget: Budget) -> Iterator[Formula]:
    """Each is proved enough for the goal, and mentions only allowed names. Simplified and weak ones come first."""
    hypotheses = sequent.hypotheses
    parts = [part for part in split(sequent) if not proves(hypotheses, part.claim, budget)]

    def settle(atom: Formula) -> Formula:
        if proves(hypotheses, atom, budget):
            return make.TRUTH
        return make.FALSITY if proves(hypotheses, make.negation(atom), budget) else atom

    def tidied(claim: Formula) -> Formula:
        kept = conjuncts(simplify(in_allowed_names(claim, sequent, allowed), settle))
        for conjunct in kept[::-1]:
            others = [other for other in kept if other is not conjunct]
            kept = others if follows(conjunct, *others) else kept
        return make.conjunction(kept)

    def follows(goal: Formula, *premises: Formula) -> bool:
        return proves([*hypotheses, *(Hypothesis("guard", premise) for premise in premises)], goal, budget)

    exact = make.conjunction(part.claim for part in parts)
    instances = make.conjunction(instance for part in parts for instance in instances_of(part))
    tidy = [tidied(instances), tidied(exact)]
    guesses = dict.fromkeys([*tidy, in_allowed_names(exact, sequent, allowed)])
    usable = [guess for guess in guesses if guess.op not in (Op.TRUTH, Op.FALSITY) and not strangers(guess, allowed)]
    enough = [guess for guess in usable if guess == exact or follows(sequent.goal, guess)]
    enough.sort(key=lambda guess: (guess not in tidy, not follows(guess, sequent.goal), len(show(guess))))
    for index, guess in enumerate(enough):
        if not any(follows(guess, better) and follows(better, guess) for better in enough[:index]):
            yield guess


def strangers(claim: Formula, allowed: Collection[str]) -> list[Formula]:
    return [use for name, use in claim.free.items() if is_name(use) and name not in allowed]


def instances_of(part: Part) -> Iterator[Formula]:
    """A ∀ is usually broken only at the values that the event touches."""
    if not part.introduced:
        yield part.claim
    terms = [term for term in ground_terms([part.claim]) if is_name(term)]
    for constant in part.introduced:
        rest = replace(part, introduced=tuple(other for other in part.introduced if other != constant)).claim
        for term in [term for term in terms if term.type == constant.type][:MOST_INSTANCES]:
            yield make.substitute(rest, {constant.value: term})


def in_allowed_names(claim: Formula, sequent: Sequent, allowed: Collection[str]) -> Formula:
    """Puts gluing equations in for abstract variables, and asks the claim of every new value that may be chosen."""
    for name, value in equations(hypothesis.formula for hypothesis in sequent.hypotheses):
        if name.value not in allowed and not strangers(value, allowed):
            claim = make.substitute(claim, {name.value: value})
    chosen = [use for use in strangers(claim, allowed) if use.value.endswith("'")]
    names = {use.value for use in chosen}
    choices = [fact.formula for fact in sequent.hypotheses if not names.isdisjoint(fact.formula.free)]
    claim = make.implication(make.conjunction(choices), claim)
    taken = {*allowed, *claim.free}
    renamed = {}
    for use in chosen:
        renamed[use.value] = make.fresh_variable(use, taken)
        taken.add(renamed[use.value].value)
    return make.quantified(Op.FORALL, renamed.values(), make.substitute(claim, renamed))
