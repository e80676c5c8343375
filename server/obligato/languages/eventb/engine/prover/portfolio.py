"""Tries to prove one subgoal with a portfolio of solvers, hypothesis selections and tactics, from cheap to dear.

The order of the attempts and their efforts decide which proofs are found within a budget.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from obligato.core.messages import shortened
from obligato.core.tasks import Budget
from obligato.languages.eventb.engine.prover import tactics
from obligato.languages.eventb.engine.prover.goals import Splitter, Subgoal
from obligato.languages.eventb.engine.prover.hints import Hint, hinted_instances
from obligato.languages.eventb.engine.prover.instances import instances_near
from obligato.languages.eventb.engine.prover.queries import GOAL_SWITCH, query
from obligato.languages.eventb.engine.prover.reduction import Reducer
from obligato.languages.eventb.engine.prover.selection import relevant
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.semantics.shapes import declared_functions
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts
from obligato.languages.eventb.syntax.formula.types import INT
from obligato.smt.solvers import CVC5, Z3, Z3_MATCHING, Z3_TACTICS, Answer, Result, Solver

_FEW_FACTS = 12
_MOST_INDUCTIONS = 3
_condition_of = lru_cache(maxsize=10_000)(well_definedness)


class Attempt(NamedTuple):
    solver: Solver
    effort: int
    relevance_depth: int | None = None
    """This says how far from the goal hypotheses are taken: see `relevant`. None takes all."""
    defined: bool = True
    """The formulas are assumed to be well defined, which other obligations show."""
    extensional: bool = False
    rounds: int = 2
    """This is the number of rounds of lemma instantiation."""
    matched: bool = False
    """Instances take the place of the ∀-facts."""
    is_fast: bool = False


_FAST_NEARBY = Attempt(Z3, 30, 0, defined=False, rounds=1, is_fast=True)
FAST = Attempt(Z3, 100, defined=False, is_fast=True)
_STANDARD = (
    Attempt(Z3, 200, 0, rounds=1),
    Attempt(Z3, 400, 1, extensional=True),
    Attempt(CVC5, 300, 0, rounds=1),
    Attempt(Z3, 500, defined=False),
)
_WITH_TACTIC = (Attempt(Z3, 200, 1, extensional=True),)
_MATCHED = Attempt(Z3, 200, 1, matched=True)
_PIECE = Attempt(Z3, 100, 0, rounds=1)
_FULL = (
    Attempt(CVC5, 600, rounds=1),
    Attempt(Z3_TACTICS, 600, 1, defined=False, rounds=3),
    Attempt(Z3_MATCHING, 600, extensional=True),
    Attempt(Z3, 1500, 2),
)


class Proof(NamedTuple):
    """An attempt that has succeeded."""

    prover: "Prover"
    attempt: Attempt
    witnesses: tactics.Witnesses | None


@dataclass
class GoalWatch:
    """Collects the proofs that need neither their goal nor a local hypothesis. They show a contradiction."""

    hints: Sequence[Hint]
    goal_free: list[Proof] = field(default_factory=list)


@dataclass(frozen=True)
class Prover:
    """Proves one subgoal. An answer of False only means that no proof was found."""

    hypotheses: Sequence[Hypothesis]
    subgoal: Subgoal
    budget: Budget
    log: list[str]
    goal_is_defined: bool = True
    """This is False for a goal that itself states well-definedness."""
    extra: tuple[Formula, ...] = ()
    """These formulas are assumed besides the hypotheses, in every attempt."""
    watch: GoalWatch | None = None

    @cached_property
    def stated(self) -> list[Formula]:
        return [hypothesis.formula for hypothesis in self.hypotheses]

    @cached_property
    def local(self) -> list[Formula]:
        return [hypothesis.formula for hypothesis in self.hypotheses if not hypothesis.owner]

    def facts(self, attempt: Attempt) -> list[Formula]:
        """Return the formulas that this attempt assumes."""
        subgoal, chosen = self.subgoal, self.stated
        if attempt.relevance_depth is not None:
            seeds = [subgoal.goal, *subgoal.premises]
            if attempt.relevance_depth > 0:
                seeds += self.local
            chosen = relevant(chosen, seeds, attempt.relevance_depth)
            chosen = list(dict.fromkeys(chosen + self.local))
        defined: list[Formula] = []
        if attempt.defined:
            defined += chosen
            if self.goal_is_defined:
                defined += [*subgoal.given, subgoal.goal]
        conditions = [condition for condition in map(_condition_of, defined) if condition.op is not Op.TRUTH]
        facts = [*conditions, *chosen, *subgoal.given, *self.extra]
        if not attempt.matched:
            return facts
        ground = [piece for fact in facts for piece in conjuncts(fact) if piece.op is not Op.FORALL]
        return ground + instances_near([subgoal.goal, *subgoal.premises, *self.extra], facts)

    def text(self, attempt: Attempt, witnesses: tactics.Witnesses | None = None) -> str:
        """Return the SMT-LIB text of this attempt."""
        facts, goal = self.facts(attempt), self.subgoal.goal
        if witnesses:
            goal, *facts = (tactics.with_instances(formula, witnesses) for formula in (goal, *facts))
        functions = frozenset(declared_functions([*self.stated, *self.subgoal.given]))
        return query(facts, goal, functions, attempt.rounds, attempt.extensional)

    def solve_tracked(
        self, attempt: Attempt, witnesses: tactics.Witnesses | None, background: Sequence[Hypothesis]
    ) -> Result:
        """Make the attempt so that the result says whether the proof needs more than some of the hypotheses.

        If that background is enough, it contradicts itself.
        """
        goal, facts = self.subgoal.goal, self.facts(attempt)
        stated = [hypothesis.formula for hypothesis in background]
        implied = [*stated, *hinted_instances(self.watch.hints if self.watch else (), background)]
        if attempt.defined:
            implied += map(_condition_of, stated)
        if attempt.matched:
            instances = instances_near([goal, *self.subgoal.premises, *self.extra], stated)
            facts += instances
            implied = [*instances, *(piece for fact in implied for piece in conjuncts(fact))]
        if witnesses:
            goal, *facts = (tactics.with_instances(formula, witnesses) for formula in (goal, *facts))
            implied = [tactics.with_instances(formula, witnesses) for formula in implied]
        # The encoding of a function assumes that it is one, so for a name of the background that must say so itself.
        functions = frozenset(declared_functions(stated))
        others = declared_functions([*self.stated, *self.subgoal.given]).keys() - functions
        functions |= {name for name in others if not any(name in fact.free for fact in stated)}
        text = query(facts, goal, functions, attempt.rounds, attempt.extensional, set(implied))
        effort = self.budget.effort(attempt.effort)
        return attempt.solver.solve(text, effort, self.budget.deadline, assumption=GOAL_SWITCH)

    def _solve(self, attempt: Attempt, witnesses: tactics.Witnesses | None) -> Result:
        text = self.text(attempt, witnesses)
        return attempt.solver.solve(text, self.budget.effort(attempt.effort), self.budget.deadline)

    def _answer(self, attempt: Attempt, witnesses: tactics.Witnesses | None) -> Answer:
        """Make the attempt, and tell the watch if it is a proof that does not need the goal."""
        background = [hypothesis for hypothesis in self.hypotheses if hypothesis.owner]
        if not self.watch or not background:
            return self._solve(attempt, witnesses).answer
        if attempt.is_fast:
            tracked = self.solve_tracked(attempt, witnesses, background)
            answer = tracked.answer
        else:
            # Tracking changes the solver's course. Later attempts make up for a fast proof that is lost to that, but a
            # hard one would be lost for good. So it is found first, and then repeated.
            answer = self._solve(attempt, witnesses).answer
            if answer is not Answer.UNSAT:
                return answer
            tracked = self.solve_tracked(attempt, witnesses, background)
        if not tracked.needs_assumption:
            self.watch.goal_free.append(Proof(self, attempt, witnesses))
        return answer

    def run(self, attempts: Sequence[Attempt], tactic: str = "", witnesses: tactics.Witnesses | None = None) -> bool:
        """Make the attempts in order, log each, and return whether one is a proof."""
        for attempt in attempts:
            if self.budget.spent:
                return False
            answer = self._answer(attempt, witnesses)
            depth = attempt.relevance_depth
            hypotheses = "all hypotheses" if depth is None else f"hypotheses within relevance depth {depth}"
            instances = "instances" if attempt.matched else ""
            how = ", ".join(filter(None, [attempt.solver.name, hypotheses, instances, tactic]))
            self.log.append(f"{how}: {'proved' if answer is Answer.UNSAT else 'no proof'}")
            if answer is Answer.UNSAT:
                return True
        return False

    def try_fast(self) -> bool:
        goal = self.subgoal.goal
        if goal.op is Op.TRUTH or any(goal in conjuncts(fact) for fact in (*self.stated, *self.subgoal.given)):
            self.log.append("it is a hypothesis: proved")
            return True
        return self.run((_FAST_NEARBY, FAST) if len(self.stated) > _FEW_FACTS else (FAST,))

    def try_briefly(self) -> bool:
        return self.run(_STANDARD[:2])

    def try_standard(self) -> bool:
        """Try the standard attempts and every tactic."""
        if self.run(_STANDARD[:1]) or self._by_reduction() or self.run(_STANDARD[1:] + self._matching):
            return True
        return self._by_unfolding() or self.by_witnesses() or self._by_induction()

    @cached_property
    def _matching(self) -> tuple[Attempt, ...]:
        return (_MATCHED,) if instances_near([self.subgoal.goal], self.stated) else ()

    def _towards(self, goal: Formula) -> "Prover":
        """Return a prover for a goal that entails this one, and need not be well defined as this one is."""
        subgoal = self.subgoal
        known = tuple(map(_condition_of, (*subgoal.given, subgoal.goal))) if self.goal_is_defined else ()
        return replace(self, subgoal=replace(subgoal, goal=goal), goal_is_defined=False, extra=self.extra + known)

    def _by_reduction(self) -> bool:
        goal = Reducer([*self.stated, *self.subgoal.given]).reduced(self.subgoal.goal)
        witnesses = tactics.Witnesses(self.subgoal, [*self.subgoal.premises, *self.local], speculative=True)

        def holds(piece: Formula) -> bool:
            if piece.op is Op.EXISTS and len(piece.bound) == 1 and piece.bound[0].type == INT:
                guesses = (make.substitute(piece.args[0], {piece.bound[0].value: n}) for n in witnesses.integers())
                return any(
                    self._towards(guess).run([_PIECE], f"reduced to {shortened(show(guess))}") for guess in guesses
                )
            return self._towards(piece).run([_PIECE], f"reduced to {shortened(show(piece))}")

        return (goal != self.subgoal.goal or goal.op is Op.EXISTS) and all(map(holds, conjuncts(goal)))

    def try_full(self) -> bool:
        """Try the dearest attempts, which come last."""
        return self.run(_FULL)

    def _by_unfolding(self) -> bool:
        goal = tactics.unfolded(self.subgoal.goal, [*self.local, *self.subgoal.premises])
        unfolded = replace(self, subgoal=replace(self.subgoal, goal=goal))
        return goal != self.subgoal.goal and unfolded.run(_WITH_TACTIC, "definitions unfolded")

    def by_witnesses(self) -> bool:
        for speculative in (False, True):
            witnesses = tactics.Witnesses(self.subgoal, [*self.subgoal.premises, *self.local], speculative)
            for attempt in (Attempt(Z3, 200, 0, rounds=1), *_WITH_TACTIC):
                formulas = (self.subgoal.goal, *self.facts(attempt))
                has_candidates = any(tactics.with_instances(formula, witnesses) != formula for formula in formulas)
                if has_candidates and self.run([attempt], "witnesses guessed", witnesses):
                    return True
        return False

    def _by_induction(self) -> bool:
        splitter = Splitter(
            [*self.stated, *self.subgoal.given, self.subgoal.goal, *self.subgoal.introduced], pointwise=True
        )
        provers = [replace(self, subgoal=subgoal) for subgoal in splitter.parts(self.subgoal)]
        if not any(next(prover.inductions(), None) for prover in provers):
            return False

        def is_proved(prover: Prover) -> bool:
            if len(provers) > 1 and prover.run(_WITH_TACTIC, "member by member"):
                return True
            return any(
                replace(prover, extra=tuple(facts)).run(self._matching + _WITH_TACTIC, "induction")
                for facts in islice(prover.inductions(), _MOST_INDUCTIONS)
            )

        return all(map(is_proved, provers))

    def inductions(self) -> Iterator[list[Formula]]:
        yield from tactics.induction_hypotheses(self.subgoal)
        yield from tactics.induction_instances(self.subgoal, self.stated)
