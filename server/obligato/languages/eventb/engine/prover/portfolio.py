"""The attempts at a proof of one part of a goal, from cheap to dear."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from obligato.core.messages import shortened
from obligato.core.tasks import Budget
from obligato.languages.eventb.checks.sequent import Hypothesis
from obligato.languages.eventb.engine.prover import tactics
from obligato.languages.eventb.engine.prover.goals import Part, Splitter
from obligato.languages.eventb.engine.prover.instances import instances_near
from obligato.languages.eventb.engine.prover.queries import query
from obligato.languages.eventb.engine.prover.reduction import Reducer
from obligato.languages.eventb.engine.prover.selection import relevant
from obligato.languages.eventb.semantics.shapes import declared_functions
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts
from obligato.languages.eventb.syntax.formula.types import INT
from obligato.smt.solvers import CVC5, Z3, Z3_MATCHING, Z3_TACTICS, Answer, Solver

FEW_FACTS = 12
MOST_INDUCTIONS = 3
condition_of = lru_cache(maxsize=10_000)(well_definedness)


class Attempt(NamedTuple):
    solver: Solver
    effort: int
    ring: int | None = None
    """How far from the goal hypotheses are taken. None takes all."""
    defined: bool = True
    """Assumes that the formulas are well defined, which other obligations show."""
    extensional: bool = False
    rounds: int = 2
    """Of lemma instantiation."""
    matched: bool = False
    """Puts instances in the place of the ∀-facts."""


NEAR, GLANCE = Attempt(Z3, 30, 0, defined=False, rounds=1), Attempt(Z3, 100, defined=False)
PLAIN = (
    Attempt(Z3, 200, 0, rounds=1),
    Attempt(Z3, 400, 1, extensional=True),
    Attempt(CVC5, 300, 0, rounds=1),
    Attempt(Z3, 500, defined=False),
)
WITH_TACTIC = (Attempt(Z3, 200, 1, extensional=True),)
MATCHED = Attempt(Z3, 200, 1, matched=True)
PIECE = Attempt(Z3, 100, 0, rounds=1)
STUBBORN = (
    Attempt(CVC5, 600, rounds=1),
    Attempt(Z3_TACTICS, 600, 1, defined=False, rounds=3),
    Attempt(Z3_MATCHING, 600, extensional=True),
    Attempt(Z3, 1500, 2),
)


@dataclass(frozen=True)
class Prover:
    """Proves one part. It never finds one false."""

    hypotheses: Sequence[Hypothesis]
    part: Part
    budget: Budget
    log: list[str]
    goal_is_defined: bool = True
    """False for a goal that itself states well-definedness."""
    extra: tuple[Formula, ...] = ()

    @cached_property
    def stated(self) -> list[Formula]:
        return [hypothesis.formula for hypothesis in self.hypotheses]

    @cached_property
    def local(self) -> list[Formula]:
        return [hypothesis.formula for hypothesis in self.hypotheses if not hypothesis.owner]

    def facts(self, attempt: Attempt) -> list[Formula]:
        part, chosen = self.part, self.stated
        if attempt.ring is not None:
            chosen = relevant(chosen, [part.goal, *part.premises, *(self.local if attempt.ring else ())], attempt.ring)
            chosen = list(dict.fromkeys(chosen + self.local))
        defined = [*chosen, *((*part.given, part.goal) if self.goal_is_defined else ())] if attempt.defined else []
        conditions = [condition for condition in map(condition_of, defined) if condition.op is not Op.TRUTH]
        facts = [*conditions, *chosen, *part.given, *self.extra]
        if not attempt.matched:
            return facts
        ground = [piece for fact in facts for piece in conjuncts(fact) if piece.op is not Op.FORALL]
        return ground + instances_near([part.goal, *part.premises, *self.extra], facts)

    def text(self, attempt: Attempt, witnesses: tactics.Witnesses | None = None) -> str:
        facts, goal = self.facts(attempt), self.part.goal
        if witnesses:
            goal, *facts = (tactics.with_instances(formula, witnesses) for formula in (goal, *facts))
        functions = frozenset(declared_functions([*self.stated, *self.part.given]))
        return query(facts, goal, functions, attempt.rounds, attempt.extensional)

    def run(self, attempts: Sequence[Attempt], tactic: str = "", witnesses: tactics.Witnesses | None = None) -> bool:
        for attempt in attempts:
            if self.budget.spent:
                return False
            text = self.text(attempt, witnesses)
            answer = attempt.solver.solve(text, self.budget.effort(attempt.effort), self.budget.deadline).answer
            hypotheses = "all hypotheses" if attempt.ring is None else f"hypotheses within ring {attempt.ring}"
            how = ", ".join(filter(None, [attempt.solver.name, hypotheses, "instances" * attempt.matched, tactic]))
            self.log.append(f"{how}: {'proved' if answer is Answer.UNSAT else 'no proof'}")
            if answer is Answer.UNSAT:
                return True
        return False

    def try_fast(self) -> bool:
        goal = self.part.goal
        if goal.op is Op.TRUTH or any(goal in conjuncts(fact) for fact in (*self.stated, *self.part.given)):
            self.log.append("it is a hypothesis: proved")
            return True
        return self.run((NEAR, GLANCE) if len(self.stated) > FEW_FACTS else (GLANCE,))

    def with_some_effort(self) -> bool:
        return self.run(PLAIN[:2])

    def with_effort(self) -> bool:
        if self.run(PLAIN[:1]) or self.by_reduction() or self.run(PLAIN[1:] + self.matching):
            return True
        return self.by_unfolding() or self.by_witnesses() or self.by_induction()

    @cached_property
    def matching(self) -> tuple[Attempt, ...]:
        return (MATCHED,) if instances_near([self.part.goal], self.stated) else ()

    def towards(self, goal: Formula) -> "Prover":
        """For a goal that entails this one, and need not be well defined as this one is."""
        part = self.part
        known = tuple(map(condition_of, (*part.given, part.goal))) if self.goal_is_defined else ()
        return replace(self, part=replace(part, goal=goal), goal_is_defined=False, extra=self.extra + known)

    def by_reduction(self) -> bool:
        goal = Reducer([*self.stated, *self.part.given]).reduced(self.part.goal)
        witnesses = tactics.Witnesses(self.part, [*self.part.premises, *self.local], daring=True)

        def holds(piece: Formula) -> bool:
            if piece.op is Op.EXISTS and len(piece.bound) == 1 and piece.bound[0].type == INT:
                guesses = (make.substitute(piece.args[0], {piece.bound[0].value: n}) for n in witnesses.integers())
                return any(
                    self.towards(guess).run([PIECE], f"reduced to {shortened(show(guess))}") for guess in guesses
                )
            return self.towards(piece).run([PIECE], f"reduced to {shortened(show(piece))}")

        return (goal != self.part.goal or goal.op is Op.EXISTS) and all(map(holds, conjuncts(goal)))

    def try_full(self) -> bool:
        return self.run(STUBBORN)

    def by_unfolding(self) -> bool:
        goal = tactics.unfolded(self.part.goal, [*self.local, *self.part.premises])
        unfolded = replace(self, part=replace(self.part, goal=goal))
        return goal != self.part.goal and unfolded.run(WITH_TACTIC, "definitions unfolded")

    def by_witnesses(self) -> bool:
        for daring in (False, True):
            witnesses = tactics.Witnesses(self.part, [*self.part.premises, *self.local], daring)
            for attempt in (Attempt(Z3, 200, 0, rounds=1), *WITH_TACTIC):
                formulas = (self.part.goal, *self.facts(attempt))
                if any(tactics.with_instances(formula, witnesses) != formula for formula in formulas) and self.run(
                    [attempt], "witnesses guessed", witnesses
                ):
                    return True
        return False

    def by_induction(self) -> bool:
        splitter = Splitter([*self.stated, *self.part.given, self.part.goal, *self.part.introduced], pointwise=True)
        provers = [replace(self, part=part) for part in splitter.parts(self.part)]
        if not any(next(prover.inductions(), None) for prover in provers):
            return False
        return all(
            (len(provers) > 1 and prover.run(WITH_TACTIC, "member by member"))
            or any(
                replace(prover, extra=tuple(facts)).run(self.matching + WITH_TACTIC, "induction")
                for facts in islice(prover.inductions(), MOST_INDUCTIONS)
            )
            for prover in provers
        )

    def inductions(self) -> Iterator[list[Formula]]:
        yield from tactics.induction_hypotheses(self.part)
        yield from tactics.induction_instances(self.part, self.stated)
