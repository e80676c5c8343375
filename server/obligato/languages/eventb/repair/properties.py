"""Guesses invariants and axioms to add, and ways to restate an invariant."""

import re
from collections.abc import Iterator
from itertools import islice

from obligato.core.tasks import Budget
from obligato.core.verdicts import Triage
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.engine.explore.concepts import Concepts
from obligato.languages.eventb.engine.explore.strengthening import PASSES, Strengthening
from obligato.languages.eventb.engine.prover.decide import proves
from obligato.languages.eventb.engine.prover.goals import split
from obligato.languages.eventb.repair.functions import AddAxiom, AddInvariant, StrengthenInvariant, WeakenInvariant
from obligato.languages.eventb.semantics.simplify import simplify
from obligato.languages.eventb.semantics.typed import Context, Machine, with_dependencies
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts
from obligato.repair.functions import Plan
from obligato.repair.proposers.mutations import Mutator

_MOST_WEAKENINGS = 10
_WEAKER_OPERATORS = {
    "<": ("≤",),
    ">": ("≥",),
    "=": ("≤", "≥", "⊆"),
    "⊂": ("⊆",),
    "→": ("⇸",),
    "↣": ("⤔", "→"),
    "⤔": ("⇸",),
}
_WEAKER_OPERATORS |= {"⇸": ("↔",), "ℕ1": ("ℕ",), "⇔": ("⇒",)}


def _open_goals(obligation: Obligation, budget: Budget) -> list[Formula]:
    hypotheses = obligation.sequent.hypotheses
    return [part.claim for part in split(obligation.sequent) if not proves(hypotheses, part.claim, budget)]


def invariant_plans(
    model: EventBAnalysis, obligation: Obligation, triage: Triage | None, budget: Budget
) -> Iterator[Plan]:
    machine, event, clause = obligation.component, obligation.event, obligation.clause
    if not isinstance(machine, Machine) or (event and event.is_initialisation):
        return
    system = model.system(machine)
    if not system:
        return
    before = clause.label if clause and clause in machine.facts and not event else None
    if triage and triage.missing:
        yield (AddInvariant(machine=machine.name, predicates=triage.missing, before=before),)
    elif invariants := Strengthening(system, budget.within(2 * budget.seconds)).needed_for(obligation.sequent, PASSES):
        yield (AddInvariant(machine=machine.name, predicates=tuple(map(show, invariants)), before=before),)


def strengthening_plans(model: EventBAnalysis, obligation: Obligation, budget: Budget) -> Iterator[Plan]:
    machine, clause = obligation.component, obligation.clause
    if isinstance(machine, Machine) and clause and clause in machine.facts and not obligation.event:
        need = show(make.conjunction(_open_goals(obligation, budget)))
        yield (StrengthenInvariant(machine=machine.name, label=clause.label, predicate=need),)


def weakening_plans(model: EventBAnalysis, obligation: Obligation, budget: Budget) -> Iterator[Plan]:
    machine, clause = obligation.component, obligation.clause
    if isinstance(machine, Machine) and clause and clause in machine.facts:
        for text in islice(
            dict.fromkeys(_weakenings(model, machine, obligation, clause.formula, budget)), _MOST_WEAKENINGS
        ):
            yield (WeakenInvariant(machine=machine.name, label=clause.label, predicate=text),)


def _weakenings(
    model: EventBAnalysis, machine: Machine, obligation: Obligation, claim: Formula, budget: Budget
) -> Iterator[str]:
    """Yield texts that may be weaker than the claim: with a premise, a weaker operator, or a conjunct left out."""
    if obligation.kind == "WD":
        for part in split(obligation.sequent):
            if not proves(obligation.sequent.hypotheses, part.claim, budget):
                yield show(_provided(claim, part.goal))
        return
    yield from Mutator(re.compile(r"\w+|\S"), _WEAKER_OPERATORS, lambda _: ()).near(show(claim))
    parts = conjuncts(claim)
    yield from (show(make.conjunction(parts[:i] + parts[i + 1 :])) for i in range(len(parts)) if len(parts) > 1)
    if system := model.system(machine):
        modes = [m for m in Concepts(system.written, system.concrete, system.constants).modes if m.op is Op.EQUAL]
        apart = [mode for mode in modes if mode.free.keys().isdisjoint(claim.free)]
        yield from (show(_provided(claim, side)) for mode in apart for side in (mode, make.negation(mode)))


def _provided(claim: Formula, premise: Formula) -> Formula:
    """Return the claim with one more premise, inside its ∀s."""
    if claim.op is Op.FORALL:
        return claim.with_args(_provided(claim.args[0], premise))
    if claim.op is Op.IMPLIES:
        return make.implication(make.conjunction([*conjuncts(claim.args[0]), premise]), claim.args[1])
    return make.implication(premise, claim)


def home_of(claim: Formula, obligation: Obligation) -> Context | None:
    """Return the first context that declares all the names in the claim, or None."""
    for context in (part for part in with_dependencies(obligation.component) if isinstance(part, Context)):
        names = {name for part in (*context.contexts, context) for name in part.types}
        if claim.free.keys() <= names:
            return context
    return None


def axiom_plans(obligation: Obligation, usual: Formula | None, budget: Budget) -> Iterator[Plan]:
    """Yield plans to add an axiom. `usual` is one that authors often forget, and that is known to be enough."""
    exact = make.conjunction(_open_goals(obligation, budget))
    for claim in dict.fromkeys([usual] if usual else [simplify(exact), exact]):
        if claim.free and (context := home_of(claim, obligation)):
            before = obligation.clause.label if obligation.clause and context is obligation.component else None
            yield (AddAxiom(context=context.name, predicate=show(claim), before=before),)
