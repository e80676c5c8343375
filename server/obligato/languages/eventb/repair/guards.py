"""Guesses the guard that an event lacks: from the weakest precondition, and by abduction from harmless steps.

A step is harmless if it changes something and breaks no obligation, and a guard is harmless if it allows every such
step. Nothing here is trusted: the gate verifies each guess.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from obligato.core.tasks import Budget
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.checks.obligations.effect import new_values
from obligato.languages.eventb.checks.obligations.hypotheses import facts_of
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.engine.explore.animation import animate, state_of
from obligato.languages.eventb.engine.explore.concepts import Concepts, size_of
from obligato.languages.eventb.engine.explore.system import identifiers
from obligato.languages.eventb.engine.explore.theory import Theory, plain
from obligato.languages.eventb.engine.prover.decide import find_model, proves
from obligato.languages.eventb.engine.prover.goals import Subgoal, split
from obligato.languages.eventb.engine.prover.tactics import ground_terms
from obligato.languages.eventb.repair.functions import StrengthenGuard
from obligato.languages.eventb.semantics.sequent import Hypothesis, Sequent
from obligato.languages.eventb.semantics.shapes import equations, is_name
from obligato.languages.eventb.semantics.simplify import simplify
from obligato.languages.eventb.semantics.typed import Event, Machine
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import CONNECTIVES, Formula, Op, conjuncts
from obligato.repair.functions import Plan

_MOST_INSTANCES = 6
_MOST_ABDUCED, _MOST_CONJUNCTS = 8, 3
_MOST_OTHER_GOALS = 8
# Abduction is skipped if a harmless guard has at most so many nodes.
_SHORT = 8
_SHARE_FOR_ANIMATION = 0.3
_MOST_OFFERED_AT_ONCE = 4


def guard_plans(model: EventBAnalysis, obligation: Obligation, budget: Budget) -> Iterator[Plan]:
    machine, event, clause = obligation.component, obligation.event, obligation.clause
    if not isinstance(machine, Machine) or not event or event.is_initialisation:
        return
    # An obligation of a guard assumes only the guards before it, so the new one has to go there.
    before = clause.label if clause and clause in event.guards and obligation.kind in ("WD", "THM") else None
    for guard in Guards(model, obligation, machine, event, budget).candidates():
        yield (StrengthenGuard(machine=machine.name, event=event.name, predicate=show(guard), before=before),)


class Guards:
    def __init__(
        self, model: EventBAnalysis, obligation: Obligation, machine: Machine, event: Event, budget: Budget
    ) -> None:
        self.model, self.machine, self.event, self.budget = model, machine, event, budget
        self.obligation, self.sequent = obligation, obligation.sequent
        self.allowed = {
            *machine.variables,
            *event.parameters,
            *(name for context in machine.contexts for name in context.types),
        }
        subgoals = split(self.sequent)
        unproved = [subgoal for subgoal in subgoals if not self.follows(subgoal.claim)]
        # If each is proved by itself, there is no telling which one is to blame.
        self.subgoals = unproved or subgoals
        self.exact = make.conjunction(subgoal.claim for subgoal in self.subgoals)
        """This is the weakest precondition: the conjunction of the subgoals that are not proved."""

    def follows(self, goal: Formula, *premises: Formula, hard: bool = False) -> bool:
        """Return whether the goal is proved from the hypotheses and the premises. `hard` gives it more effort."""
        hypotheses = [*self.sequent.hypotheses, *(Hypothesis("guard", premise) for premise in premises)]
        return proves(hypotheses, goal, self.budget, hard)

    def candidates(self) -> Iterator[Formula]:
        """Yield guards that prove the goal.

        Those that remove no harmless step come first, then those that repair more goals, then the shorter.
        """
        # The weakest precondition, and an abstract guard that is to be proved, are enough and harmless by definition.
        weakest = _in_allowed_names(self.exact, self.sequent, self.allowed)
        instances = make.conjunction(instance for subgoal in self.subgoals for instance in _instances_of(subgoal))
        abstract_guard = [self.sequent.goal] if self.obligation.kind == "GRD" else []
        guesses = [*abstract_guard, self.tidied(instances), self.tidied(self.exact), weakest]
        usable = [guess for guess in dict.fromkeys(guesses) if self.is_usable(guess)]
        enough = [guess for guess in usable if guess in (weakest, *abstract_guard) or self.follows(self.exact, guess)]
        harmless = {
            guess for guess in enough if guess in (weakest, *abstract_guard) or self._is_harmless(guess, weakest)
        }
        if len(self._other_goals) > 1 or not any(size_of(guess) <= _SHORT for guess in harmless):
            abduced = [guess for guess in self._abduced() if guess not in enough]
            enough += abduced
            harmless |= {guess for guess in abduced if self._is_harmless(guess, weakest)}

        def rank(guess: Formula) -> tuple[bool, int, int]:
            repaired = sum(self.follows(goal, guess) for goal in self._other_goals) if guess in harmless else 0
            size = size_of(guess)
            # Of two guards of like size, people prefer the tidied one, and even more the abstraction's own.
            if guess == weakest:
                size += 1
            if guess in abstract_guard:
                size -= 2
            return guess not in harmless, -repaired, size

        if len(enough) > 1:  # Ranking calls the prover.
            enough.sort(key=rank)
        for index, guess in enumerate(enough):
            if not any(self.follows(guess, better) and self.follows(better, guess) for better in enough[:index]):
                yield _in_usual_notation(self.well_defined(guess))

    def is_usable(self, guess: Formula) -> bool:
        return guess.op not in (Op.TRUTH, Op.FALSITY) and not disallowed_names(guess, self.allowed)

    def well_defined(self, guess: Formula) -> Formula:
        """Return the guess, with its unproved well-definedness conditions as conjuncts before it."""
        needs = [need for need in conjuncts(well_definedness(guess)) if not self.follows(need)]
        needs = [need for need in needs if not self.follows(need, hard=True)]
        return make.conjunction([*needs, *conjuncts(guess)]) if needs else guess

    @cached_property
    def _other_goals(self) -> list[Formula]:
        """Return the goals of the event that no quick proof settles. The one to repair may be among them."""
        own = [other.sequent for other in self.model.obligations(self.machine) if other.event is self.event]
        known = {*self.allowed, *(name for level in self.machine.chain() for name in level.variables)}
        pending = (
            sequent.goal
            for sequent in own
            if not disallowed_names(sequent.goal, known) and not proves(sequent.hypotheses, sequent.goal, self.budget)
        )
        return list(islice(pending, _MOST_OTHER_GOALS))

    def _is_harmless(self, guess: Formula, weakest: Formula) -> bool:
        """Return whether the guard is proved to allow every step that changes something and breaks no obligation."""
        values = new_values(self.event.actions)
        changes = [
            make.predicate(Op.NOT_EQUAL, make.identifier(name.removesuffix("'"), value.type), value)
            for name, value in values.items()
        ]
        not_skip = [simplify(make.disjunction(changes))] if changes and len(values) == len(self.event.assigned) else []
        known = [weakest, *(guard.formula for guard in self.event.guards), *self._other_goals, *not_skip]
        return proves([*facts_of(self.machine), *(Hypothesis("step", claim) for claim in known)], guess, self.budget)

    def tidied(self, claim: Formula) -> Formula:
        """Return the claim in the names that a guard may use, without what the hypotheses already decide."""

        def settle(atom: Formula) -> Formula:
            if self.follows(atom):
                return make.TRUTH
            return make.FALSITY if self.follows(make.negation(atom)) else atom

        return self.without_implied(conjuncts(simplify(_in_allowed_names(claim, self.sequent, self.allowed), settle)))

    def without_implied(self, kept: Sequence[Formula]) -> Formula:
        for conjunct in kept[::-1]:
            others = [other for other in kept if other is not conjunct]
            if self.follows(conjunct, *others):
                kept = others
        return make.conjunction(kept)

    def _abduced(self) -> Iterator[Formula]:
        """Yield claims that hold on every harmless step that is known, and that entail the goal."""
        if not (system := self.model.system(self.machine)):
            return
        animation, event = animate(system, self.budget.share(_SHARE_FOR_ANIMATION)), self.event
        harmless_steps = [
            animation.states[move.source].having(move.arguments) for move in animation.moves if move.event == event.name
        ]
        written = [*(guard.formula for guard in event.guards), self.exact, *self._other_goals, *system.written]
        names = [*identifiers(event.parameters), *system.concrete]
        theory = Theory(Concepts(written, names, system.constants), harmless_steps)
        focus = {*self.exact.free, *event.parameters} if self.is_usable(self.exact) else {use.value for use in names}
        chosen: list[Formula] = []
        while harmless_steps and len(chosen) < _MOST_CONJUNCTS:
            facts = [*(fact.formula for fact in self.sequent.hypotheses), *chosen, make.negation(self.exact)]
            if not (counterexample := find_model(facts, self.budget)):
                return
            guesses = [claim for _, claim in theory.excluding(state_of(counterexample), focus)][:_MOST_ABDUCED]
            if enough := [guess for guess in guesses if self.follows(self.exact, *chosen, guess)]:
                yield from (self.without_implied([*chosen, guess]) for guess in enough[:_MOST_OFFERED_AT_ONCE])
            if enough or not guesses:
                return
            chosen.append(guesses[0])


def _in_usual_notation(claim: Formula) -> Formula:
    return claim.with_args(*map(_in_usual_notation, claim.args)) if claim.op in CONNECTIVES else plain(claim)


def disallowed_names(claim: Formula, allowed: Collection[str]) -> list[Formula]:
    return [use for name, use in claim.free.items() if is_name(use) and name not in allowed]


def _instances_of(subgoal: Subgoal) -> Iterator[Formula]:
    """Yield the subgoal with a ∀-variable replaced by a variable, constant or parameter that it mentions.

    A ∀ usually fails only at values that the event touches.
    """
    if not subgoal.introduced:
        yield subgoal.claim
    terms = [term for term in ground_terms([subgoal.claim]) if is_name(term)]
    for constant in subgoal.introduced:
        rest = replace(subgoal, introduced=tuple(other for other in subgoal.introduced if other != constant)).claim
        for term in [term for term in terms if term.type == constant.type][:_MOST_INSTANCES]:
            yield make.substitute(rest, {constant.value: term})


def _in_allowed_names(claim: Formula, sequent: Sequent, allowed: Collection[str]) -> Formula:
    """Return the claim in the names that a guard may use.

    Gluing equations replace the abstract variables, and a new value that an action chooses gets a ∀.
    """
    glue: dict[str, Formula] = {}
    # Twice, since a variable may be glued to one that has disappeared too.
    for name, value in [*equations(hypothesis.formula for hypothesis in sequent.hypotheses)] * 2:
        if name.value in allowed:
            continue
        glued = make.substitute(value, glue)
        if not disallowed_names(glued, allowed):
            glue.setdefault(name.value, glued)
    claim = make.substitute(claim, glue)
    chosen = [use for use in disallowed_names(claim, allowed) if use.value.endswith("'")]
    names = {use.value for use in chosen}
    choices = [fact.formula for fact in sequent.hypotheses if not names.isdisjoint(fact.formula.free)]
    claim = make.implication(make.conjunction(choices), claim)
    chosen = [use for use in disallowed_names(claim, allowed) if use.value.endswith("'")]
    taken = {*allowed, *claim.free}
    renamed = {}
    for use in chosen:
        renamed[use.value] = make.fresh_variable(use, taken)
        taken.add(renamed[use.value].value)
    return make.quantified(Op.FORALL, renamed.values(), make.substitute(claim, renamed))
