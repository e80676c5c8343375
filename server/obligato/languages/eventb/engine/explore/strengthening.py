"""Looks for invariants that make a goal provable, led by counterexamples and by the states that runs reach.

A guess must exclude a counterexample and hold in all known states. It is kept once INITIALISATION is proved to
establish it and every event to keep it, which may take further guesses.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from obligato.algorithms.minimise import minimal_subset
from obligato.core.tasks import Budget
from obligato.languages.eventb.checks.sequent import Sequent
from obligato.languages.eventb.engine.encode.scope import Scope
from obligato.languages.eventb.engine.explore.animation import Animation, State, animate, state_of
from obligato.languages.eventb.engine.explore.concepts import Concepts, Table, size_of
from obligato.languages.eventb.engine.explore.generalisation import generalisations
from obligato.languages.eventb.engine.explore.invariants import stated
from obligato.languages.eventb.engine.explore.system import System, Transition
from obligato.languages.eventb.engine.explore.theory import Guess, Theory, slots_for
from obligato.languages.eventb.engine.prover.decide import SEARCH_EFFORT, is_valid, proves
from obligato.languages.eventb.engine.prover.goals import Part, split
from obligato.languages.eventb.engine.prover.models import Miss, Model, Search
from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, preorder
from obligato.languages.eventb.syntax.formula.types import INT

# For each pass: how many guesses are tried for the goal, for a guess that is not kept by itself, and so on.
PASSES = ((6,), (4, 4), (16,), (3, 3, 3), (8, 6), (2, 2, 2, 2, 2), (30,), (6, 4, 3))
QUICK_PASSES = PASSES[:3]
MOST_ADDED = 8
MOST_LATE_STATES = 400
Claims = list[Formula]


def price(guess: Guess) -> float:
    """A bound says more to a reader than one value that a number never takes."""
    return guess.cost + 2 * (guess.claim.op is Op.NOT_EQUAL and guess.claim.args[0].type == INT)


class Strengthening:
    def __init__(self, system: System, budget: Budget, bad: Sequence[Formula] = ()) -> None:
        self.system, self.budget, self.bad = system, budget, bad
        self.lasting = {use.value for use in (*system.variables, *system.constants)}
        self.facts_before = system.facts
        """The place in the text at which they must be well defined."""
        self.proved: Claims = []
        """Invariants, each after those that it needs to be well defined."""
        self.false: set[Formula] = set()
        self.late = Animation(system, bad)
        """In the instances that counterexamples come from."""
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

    def attempt(self, sequent: Sequent, part: Part, assumed: Claims) -> Model | bool:
        """True if it is proved, False if it is undecided, or else a counterexample."""
        known = frozenset(assumed)
        earlier = self.outcomes.setdefault((sequent.key, part.goal, repr(part.given)), [])
        for old, outcome in earlier:
            if outcome is True and old <= known:
                return True
            if isinstance(outcome, Model) and all(state_of(outcome).value(claim) for claim in known - old):
                return outcome
            if old == known:
                return outcome
        earlier.append((known, outcome := self.decided(sequent, part, assumed)))
        return outcome

    def decided(self, sequent: Sequent, part: Part, assumed: Claims) -> Model | bool:
        hypotheses = [*sequent.hypotheses, *stated([*assumed, *part.given])]
        if proves(hypotheses, part.goal, self.budget):
            return True
        search = Search([*(fact.formula for fact in hypotheses), make.negation(part.goal)], is_valid)
        for scope in (Scope(3), Scope(2)):
            if isinstance(model := search.within(scope, SEARCH_EFFORT, self.budget.deadline, False), Model):
                return model
            if model is not Miss.TOO_HARD:
                break
        return proves(hypotheses, part.goal, self.budget, hard=True)

    def establish(
        self, sequent: Sequent, assumed: Claims, widths: Sequence[int], is_goal: bool = False
    ) -> Claims | None:
        """Further claims that make the sequent provable, and that are invariants if those assumed are."""
        added: Claims = []
        for part in split(sequent):
            while (outcome := self.attempt(sequent, part, known := [*self.proved, *assumed, *added])) is not True:
                if not widths or self.budget.spent or len(added) > MOST_ADDED:
                    return None
                guesses = self.guesses(sequent, part, known, outcome or None, is_goal)
                found = (self.invariant(guess, [*assumed, *added], widths[1:]) for guess in islice(guesses, widths[0]))
                if not (more := next(filter(None, found), None)):
                    return None
                (self.proved if is_goal else added).extend(more)
        return added

    def invariant(self, claim: Formula, assumed: Claims, widths: Sequence[int]) -> Claims | None:
        """The claim and its helpers, if they are invariants whenever those assumed are."""
        system = self.system
        added = self.establish(self.definedness(claim), assumed, widths or (1,) * (not assumed))
        if added is None or not self.holds_at_first(claim):
            return None
        added.append(claim)
        for event in (event for event in system.events if system.after(event, claim) != claim):
            if (more := self.establish(self.preservation(event, claim), [*assumed, *added], widths)) is None:
                return None
            added += more
        return added

    def preservation(self, step: Transition, claim: Formula) -> Sequent:
        return Sequent(tuple(self.system.step_hypotheses(step)), self.system.after(step, claim))

    def holds_at_first(self, claim: Formula) -> bool:
        sequent = self.preservation(self.system.initialisation, claim)
        if (outcome := self.attempt(sequent, Part(sequent.goal), [])) is not True:
            self.false.add(claim)
            self.learn_from(outcome or None)
        return outcome is True

    def learn_from(self, model: Model | None) -> None:
        if model and len(self.late.states) < MOST_LATE_STATES:
            self.late.explore(model, 25, self.budget)

    def is_plausible(self, claim: Formula) -> bool:
        if claim not in self.false and any(table.refutes(claim) for table in (self.sample, Table(self.late.states))):
            self.false.add(claim)
        return claim not in self.false

    def guesses(
        self, sequent: Sequent, part: Part, known: Claims, model: Model | None, is_goal: bool
    ) -> Iterator[Formula]:
        if self.budget.spent:
            return
        if not model:
            yield from self.blind_guesses(sequent, part, known)
            return
        if id(model) not in self.guessed:
            self.learn_from(model if is_goal else None)
            state = state_of(model)
            found = [g for g in generalisations(sequent, part, self.lasting, self.sample) if not state.value(g.claim)]
            found += self.mined(state, {name for formula in (part.goal, *part.premises) for name in formula.free})
            self.guessed[id(model)] = list(dict.fromkeys(claim for _, claim in sorted(found, key=price)))
        usable = (claim for claim in self.guessed[id(model)] if claim not in known and self.is_about_state(claim))
        yield from filter(self.is_plausible, usable)

    def mined(self, state: State, focus: set[str]) -> list[Guess]:
        """An abstract variable brings in those that it may be glued to."""
        concrete = {variable.value for variable in self.system.concrete}
        if not {variable.value for variable in self.system.variables} & focus <= concrete:
            focus |= concrete
        return [guess for theory in self.theories if not self.budget.spent for guess in theory.excluding(state, focus)]

    def blind_guesses(self, sequent: Sequent, part: Part, known: Claims) -> Iterator[Formula]:
        """With no counterexample to go by: those that let the goal be proved."""
        sets = [node for node in preorder(part.goal) if is_name(node) and make.is_set(node)]
        found = [Guess(2, make.predicate(Op.FINITE, node)) for node in sets]
        found += generalisations(sequent, part, self.lasting, self.sample)
        found += self.theories[0].conjectures(part.goal.free, 12)
        for claim in dict.fromkeys(claim for _, claim in sorted(found, key=lambda guess: guess.cost)):
            if claim not in known and self.is_about_state(claim) and self.is_plausible(claim):
                hypotheses = [*sequent.hypotheses, *stated([*known, *part.given, claim])]
                yield from [claim] * proves(hypotheses, part.goal, self.budget)

    def is_about_state(self, claim: Formula) -> bool:
        return any(variable.value in claim.free for variable in self.system.variables)

    def follows(self, sequent: Sequent, known: Claims) -> bool:
        return all(self.attempt(sequent, part, known) is True for part in split(sequent))

    def are_defined(self, claims: Claims) -> bool:
        return all(self.follows(self.definedness(claim), claims[:index]) for index, claim in enumerate(claims))

    def definedness(self, claim: Formula) -> Sequent:
        return Sequent(self.facts_before, well_definedness(claim))

    def keep_each_other(self, claims: Claims) -> bool:
        steps = [(event, claim) for claim in claims for event in self.system.events]
        return all(self.follows(self.preservation(e, c), claims) for e, c in steps if self.system.after(e, c) != c)

    def needed_for(self, sequent: Sequent, passes: Sequence[Sequence[int]]) -> Claims:
        """Invariants that are proved, with no help from others that are missing, and that entail the goal."""

        def suffices(some: Claims) -> bool:
            claims = [claim for claim in self.proved if claim in some]
            return self.follows(sequent, claims) and self.are_defined(claims) and self.keep_each_other(claims)

        self.facts_before = tuple(fact for fact in sequent.hypotheses if fact.owner)
        if not any(self.establish(sequent, [], widths, is_goal=True) is not None for widths in passes):
            return []
        needed = minimal_subset(sorted(self.proved, key=size_of), suffices) if self.proved else []
        return [claim for claim in self.proved if claim in needed]
