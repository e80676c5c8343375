"""Looks for invariants that make a goal provable, led by counterexamples and by the states that runs reach.

A guess must exclude a counterexample and hold in all known states. It is kept once INITIALISATION is proved to
establish it and every event to keep it, which may take further guesses.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from obligato.algorithms.minimise import minimal_subset
from obligato.core.tasks import Budget
from obligato.languages.eventb.engine.encode.scope import Scope
from obligato.languages.eventb.engine.explore.animation import Animation, State, animate, state_of
from obligato.languages.eventb.engine.explore.concepts import Concepts, Table, size_of
from obligato.languages.eventb.engine.explore.generalisation import generalisations
from obligato.languages.eventb.engine.explore.invariants import stated
from obligato.languages.eventb.engine.explore.system import System, Transition
from obligato.languages.eventb.engine.explore.theory import Guess, Theory, slots_for
from obligato.languages.eventb.engine.prover.decide import SEARCH_EFFORT, is_valid, proves
from obligato.languages.eventb.engine.prover.goals import Subgoal, split
from obligato.languages.eventb.engine.prover.models import Miss, Model, Search
from obligato.languages.eventb.semantics.sequent import Sequent
from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, preorder
from obligato.languages.eventb.syntax.formula.types import INT

# For each pass: how many guesses are tried for the goal, for a guess that is not kept by itself, and so on.
PASSES = ((6,), (4, 4), (16,), (3, 3, 3), (8, 6), (2, 2, 2, 2, 2), (30,), (6, 4, 3))
QUICK_PASSES = PASSES[:3]
_MOST_ADDED = 8
_MOST_LATE_STATES = 400
Claims = list[Formula]


def _price(guess: Guess) -> float:
    """Return the cost of a guess, raised for x ≠ n: a bound says more to a reader than one excluded number."""
    excludes_one_number = guess.claim.op is Op.NOT_EQUAL and guess.claim.args[0].type == INT
    return guess.cost + 2 if excludes_one_number else guess.cost


class Strengthening:
    def __init__(self, system: System, budget: Budget, bad: Sequence[Formula] = ()) -> None:
        self.system, self.budget, self.bad = system, budget, bad
        self.lasting = {use.value for use in (*system.variables, *system.constants)}
        """These are the names of the variables and constants."""
        self.facts_before = system.facts
        """New invariants must be well defined from these facts, which come before them in the text."""
        self.proved: Claims = []
        """These are proved invariants, each after those that it needs to be well defined."""
        self.false: set[Formula] = set()
        self.late = Animation(system, bad)
        """This explores the instances that counterexamples come from."""
        self.outcomes: dict[tuple[str, Formula, str], list[tuple[frozenset[Formula], Model | bool]]] = {}
        self.guessed: dict[int, list[Formula]] = {}

    @cached_property
    def animation(self) -> Animation:
        return animate(self.system, self.budget.share(0.4), self.bad)

    @cached_property
    def theories(self) -> list[Theory]:
        system = self.system
        concepts = Concepts([*self.bad, *system.written], system.variables, system.constants)
        return [Theory(concepts, self.animation.states, slots) for slots in ((), *slots_for(concepts))]

    @cached_property
    def sample(self) -> Table:
        return Table(self.animation.states)

    def attempt(self, sequent: Sequent, subgoal: Subgoal, assumed: Claims) -> Model | bool:
        """Return True if the subgoal is proved, False if it is undecided, or else a counterexample.

        Answers are reused.
        """
        known = frozenset(assumed)
        earlier = self.outcomes.setdefault((sequent.key, subgoal.goal, repr(subgoal.given)), [])
        for old, outcome in earlier:
            if outcome is True and old <= known:
                return True
            if isinstance(outcome, Model) and all(state_of(outcome).value(claim) for claim in known - old):
                return outcome
            if old == known:
                return outcome
        outcome = self.decided(sequent, subgoal, assumed)
        earlier.append((known, outcome))
        return outcome

    def decided(self, sequent: Sequent, subgoal: Subgoal, assumed: Claims) -> Model | bool:
        hypotheses = [*sequent.hypotheses, *stated([*assumed, *subgoal.given])]
        if proves(hypotheses, subgoal.goal, self.budget):
            return True
        search = Search([*(fact.formula for fact in hypotheses), make.negation(subgoal.goal)], is_valid)
        for scope in (Scope(3), Scope(2)):
            model = search.within(scope, SEARCH_EFFORT, self.budget.deadline, shrink=False)
            if isinstance(model, Model):
                return model
            if model is not Miss.TOO_HARD:
                break
        return proves(hypotheses, subgoal.goal, self.budget, hard=True)

    def _establish(
        self, sequent: Sequent, assumed: Claims, widths: Sequence[int], is_goal: bool = False
    ) -> Claims | None:
        """Return further claims that make the sequent provable, and that are invariants if those assumed are.

        Return None if none are found. `widths` says how many guesses to try at each depth.
        """
        added: Claims = []
        for subgoal in split(sequent):
            while True:
                known = [*self.proved, *assumed, *added]
                outcome = self.attempt(sequent, subgoal, known)
                if outcome is True:
                    break
                if not widths or self.budget.spent or len(added) > _MOST_ADDED:
                    return None
                guesses = self.guesses(sequent, subgoal, known, outcome or None, is_goal)
                attempts = (
                    self.invariant(guess, [*assumed, *added], widths[1:]) for guess in islice(guesses, widths[0])
                )
                if not (more := next(filter(None, attempts), None)):
                    return None
                if is_goal:
                    self.proved.extend(more)
                else:
                    added.extend(more)
        return added

    def invariant(self, claim: Formula, assumed: Claims, widths: Sequence[int]) -> Claims | None:
        """Return the claim and its helpers if they are invariants whenever those assumed are, and otherwise None."""
        system = self.system
        definedness_widths = widths if widths or assumed else (1,)
        added = self._establish(self.definedness(claim), assumed, definedness_widths)
        if added is None or not self._holds_at_first(claim):
            return None
        added.append(claim)
        for event in (event for event in system.events if system.after(event, claim) != claim):
            more = self._establish(self._preservation(event, claim), [*assumed, *added], widths)
            if more is None:
                return None
            added += more
        return added

    def _preservation(self, step: Transition, claim: Formula) -> Sequent:
        return Sequent(tuple(self.system.step_hypotheses(step)), self.system.after(step, claim))

    def _holds_at_first(self, claim: Formula) -> bool:
        sequent = self._preservation(self.system.initialisation, claim)
        outcome = self.attempt(sequent, Subgoal(sequent.goal), [])
        if outcome is not True:
            self.false.add(claim)
            self.learn_from(outcome or None)
        return outcome is True

    def learn_from(self, model: Model | None) -> None:
        if model and len(self.late.states) < _MOST_LATE_STATES:
            self.late.explore(model, 25, self.budget)

    def is_plausible(self, claim: Formula) -> bool:
        if claim not in self.false and any(table.refutes(claim) for table in (self.sample, Table(self.late.states))):
            self.false.add(claim)
        return claim not in self.false

    def guesses(
        self, sequent: Sequent, subgoal: Subgoal, known: Claims, model: Model | None, is_goal: bool
    ) -> Iterator[Formula]:
        """Yield plausible claims that exclude the counterexample, cheapest first."""
        if self.budget.spent:
            return
        if not model:
            yield from self._blind_guesses(sequent, subgoal, known)
            return
        if id(model) not in self.guessed:
            self.learn_from(model if is_goal else None)
            state = state_of(model)
            candidates = [
                guess
                for guess in generalisations(sequent, subgoal, self.lasting, self.sample)
                if not state.value(guess.claim)
            ]
            candidates += self.mined(
                state, {name for formula in (subgoal.goal, *subgoal.premises) for name in formula.free}
            )
            self.guessed[id(model)] = list(dict.fromkeys(claim for _, claim in sorted(candidates, key=_price)))
        usable = (claim for claim in self.guessed[id(model)] if claim not in known and self._is_about_state(claim))
        yield from filter(self.is_plausible, usable)

    def mined(self, state: State, focus: set[str]) -> list[Guess]:
        """Return guesses about the names in focus that are false in the state.

        An abstract variable brings in those that it may be glued to.
        """
        concrete = {variable.value for variable in self.system.concrete}
        if not {variable.value for variable in self.system.variables} & focus <= concrete:
            focus |= concrete
        return [guess for theory in self.theories if not self.budget.spent for guess in theory.excluding(state, focus)]

    def _blind_guesses(self, sequent: Sequent, subgoal: Subgoal, known: Claims) -> Iterator[Formula]:
        """Yield guesses that let the goal be proved, for when there is no counterexample to go by."""
        sets = [node for node in preorder(subgoal.goal) if is_name(node) and make.is_set(node)]
        candidates = [Guess(2, make.predicate(Op.FINITE, node)) for node in sets]
        candidates += generalisations(sequent, subgoal, self.lasting, self.sample)
        candidates += self.theories[0].conjectures(subgoal.goal.free, 12)
        for claim in dict.fromkeys(claim for _, claim in sorted(candidates, key=lambda guess: guess.cost)):
            if claim not in known and self._is_about_state(claim) and self.is_plausible(claim):
                hypotheses = [*sequent.hypotheses, *stated([*known, *subgoal.given, claim])]
                if proves(hypotheses, subgoal.goal, self.budget):
                    yield claim

    def _is_about_state(self, claim: Formula) -> bool:
        return any(variable.value in claim.free for variable in self.system.variables)

    def follows(self, sequent: Sequent, known: Claims) -> bool:
        return all(self.attempt(sequent, subgoal, known) is True for subgoal in split(sequent))

    def are_defined(self, claims: Claims) -> bool:
        return all(self.follows(self.definedness(claim), claims[:index]) for index, claim in enumerate(claims))

    def definedness(self, claim: Formula) -> Sequent:
        return Sequent(self.facts_before, well_definedness(claim))

    def _keep_each_other(self, claims: Claims) -> bool:
        steps = [(event, claim) for claim in claims for event in self.system.events]
        return all(
            self.follows(self._preservation(event, claim), claims)
            for event, claim in steps
            if self.system.after(event, claim) != claim
        )

    def needed_for(self, sequent: Sequent, passes: Sequence[Sequence[int]]) -> Claims:
        """Return invariants that entail the goal, and that are proved with no help from others that are missing."""

        def suffices(some: Claims) -> bool:
            claims = [claim for claim in self.proved if claim in some]
            return self.follows(sequent, claims) and self.are_defined(claims) and self._keep_each_other(claims)

        self.facts_before = tuple(fact for fact in sequent.hypotheses if fact.owner)
        if not any(self._establish(sequent, [], widths, is_goal=True) is not None for widths in passes):
            return []
        needed = minimal_subset(sorted(self.proved, key=size_of), suffices) if self.proved else []
        return [claim for claim in self.proved if claim in needed]
