"""Decides a sequent, by searching in turn for a proof and for a counterexample.

A sequent is proved only when every subgoal is, and refuted only by values that `models` has confirmed.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from obligato.algorithms.minimise import minimal_subset
from obligato.core.clock import count_time_outs
from obligato.core.messages import counted, shortened
from obligato.core.tasks import Budget
from obligato.core.verdicts import Counterexample, Status, Verdict
from obligato.languages.eventb.checks.questions import Job
from obligato.languages.eventb.engine.encode.scope import Scope
from obligato.languages.eventb.engine.prover.goals import Splitter, Subgoal, split
from obligato.languages.eventb.engine.prover.hints import HintKind, follow
from obligato.languages.eventb.engine.prover.lemmas import library
from obligato.languages.eventb.engine.prover.models import Miss, Model, Search
from obligato.languages.eventb.engine.prover.portfolio import GoalWatch, Prover
from obligato.languages.eventb.semantics.sequent import Hypothesis, Sequent
from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula
from obligato.smt.solvers import Z3

_SMALL_SCOPES = (Scope(1), Scope(2), Scope(3))
_LARGE_SCOPES = (Scope(2, infinite=True), Scope(5), Scope(8), Scope(14), Scope(24))
SEARCH_EFFORT, _PERSISTENT_EFFORT = 250, 1_500
_MOST_SUBGOALS_SEARCHED = 6
_MOST_SUBGOALS_ONE_BY_ONE = 200


def warm_up() -> None:
    """Load the lemmas and Z3, so that the first proof of a process does not wait for them."""
    library()
    Z3.solve("(assert false)", 1, time.monotonic() + 1)


def decide(job: Job, budget: Budget) -> Verdict:
    return Decision(job, budget, GoalWatch(job.hints)).verdict()


def proves(hypotheses: Sequence[Hypothesis], goal: Formula, budget: Budget, hard: bool = False) -> bool:
    """Return whether a quick proof is found. This serves the analyses that ask many questions.

    Only a `hard` attempt assumes that the goal is well defined.
    """
    provers = [Prover(hypotheses, subgoal, budget, []) for subgoal in split(Sequent(tuple(hypotheses), goal))]
    if len(provers) > 1 and Prover(hypotheses, Subgoal(goal), budget, []).try_fast():
        return True
    return all(prover.try_fast() or (hard and prover.try_standard()) for prover in provers)


def is_valid(claim: Formula) -> bool:
    """Return whether the claim is proved to be well defined and true, with no hypotheses."""
    try:
        return _is_valid(claim)
    except TimeoutError:
        return False


@lru_cache(maxsize=1_000)
def _is_valid(claim: Formula) -> bool:
    """Try the proof. Raise TimeoutError if the clock got in the way, since such an answer must not be cached."""
    budget, time_outs = Budget.of(5), count_time_outs()
    if proves((), well_definedness(claim), budget) and proves((), claim, budget, hard=True):
        return True
    if count_time_outs() > time_outs:
        raise TimeoutError
    return False


def find_model(facts: Iterable[Formula], budget: Budget, shrink: bool = False) -> Model | None:
    """Return small values that make the facts true, or None if none are found."""
    search = Search(list(facts), is_valid)
    for scope in (*_SMALL_SCOPES, *_LARGE_SCOPES[:3]):
        outcome = search.within(scope, SEARCH_EFFORT, budget.deadline, shrink)
        if outcome is Miss.TOO_HARD and scope in _SMALL_SCOPES:
            outcome = search.within(scope, _PERSISTENT_EFFORT, budget.deadline, False)
        if isinstance(outcome, Model):
            return outcome
        if outcome in (Miss.IMPOSSIBLE, Miss.TOO_HARD):
            return None
    return None


class Decision:
    """The search for a verdict on one sequent, with a log of the attempts at each subgoal."""

    def __init__(self, job: Job, budget: Budget, watch: GoalWatch | None = None) -> None:
        self.job, self.budget, self.watch = job, budget, watch
        self.subgoals = split(job.sequent)
        self.logs: list[list[str]] = [[] for _ in self.subgoals]
        self.unconfirmed = False
        """A solver has offered values that the evaluator could not confirm."""
        self.too_hard: list[Scope] = []
        """In these small scopes the search for a counterexample ran out of effort.

        The first is tried again with more.
        """

    def prover(self, index: int) -> Prover:
        hypotheses, is_defined = self.job.sequent.hypotheses, self.job.goal_is_defined
        return Prover(hypotheses, self.subgoals[index], self.budget, self.logs[index], is_defined, watch=self.watch)

    def _unproved_one_by_one(self, indices: range) -> Iterator[int]:
        """Yield the indices of the subgoals that the fast attempts do not prove."""
        return (index for index in indices if not self.prover(index).try_fast())

    def _unproved_by_halving(self, indices: range) -> Iterator[int]:
        """Yield the indices of the subgoals that the fast attempts do not prove, with one query for many subgoals.

        Each subgoal has all before it as premises, so a query for each would take quadratic time.
        """
        if self.budget.spent:
            yield from indices
        elif len(indices) == 1:
            yield from self._unproved_one_by_one(indices)
        else:
            together = Subgoal(make.conjunction([self.subgoals[index].claim for index in indices]))
            if Prover(self.job.sequent.hypotheses, together, self.budget, [], watch=self.watch).try_fast():
                for index in indices:
                    self.logs[index].append(f"as one of {len(indices)} parts: proved")
            else:
                yield from self._unproved_by_halving(indices[: len(indices) // 2])
                yield from self._unproved_by_halving(indices[len(indices) // 2 :])

    def verdict(self) -> Verdict:
        """Try fast proofs, then small counterexamples, and then dearer proofs and larger counterexamples in turn."""
        count = len(self.subgoals)
        if count > _MOST_SUBGOALS_ONE_BY_ONE:
            # The first unproved subgoal may be refuted at once, which saves halving the rest.
            unproved = self._unproved_by_halving(range(count))
            pending = list(islice(unproved, 1))
        else:
            unproved = self._unproved_one_by_one(range(count))
            pending = list(unproved)
        if refutation := self._refute(pending, _SMALL_SCOPES):
            return refutation
        pending += unproved
        tried_large_scopes = False
        for place, index in enumerate(pending):
            if self.by_hints(index) or self.prover(index).try_standard():
                continue
            if not tried_large_scopes:
                tried_large_scopes = True
                if refutation := self._refute(pending[place:], _LARGE_SCOPES):
                    return refutation
            if self.too_hard:
                if refutation := self._refute([index], self.too_hard[:1], _PERSISTENT_EFFORT):
                    return refutation
                self.too_hard.clear()
            if not self.prover(index).try_full():
                return self._concluded(Status.UNKNOWN, self._why_unknown(self.subgoals[index]))
        return self._concluded(Status.PROVED)

    def is_proved(self) -> bool:
        """Return whether every subgoal is proved, with no search for a counterexample and no full-strength attempt."""
        return all(
            self.prover(index).try_fast() or self.by_hints(index) or self.prover(index).try_standard()
            for index in range(len(self.subgoals))
        )

    def by_hints(self, index: int, briefly: bool = False) -> bool:
        """Return whether every step that the hints make of this subgoal is proved."""
        hints, hypotheses, subgoal = self.job.hints, self.job.sequent.hypotheses, self.subgoals[index]
        if not hints:
            return False
        foreign = {c.value for other in self.subgoals for c in other.introduced if c not in subgoal.introduced}
        labels = [label for hint in hints if hint.kind is HintKind.USING for label in hint.names]
        kept = [fact for fact in hypotheses if not labels or any(map(fact.is_called, labels))]
        mentioned = [formula for hint in hints for formula in hint.formulas]
        for step in follow(hints, subgoal, hypotheses, foreign):
            splitter = Splitter(
                [*(h.formula for h in hypotheses), *subgoal.given, subgoal.goal, *subgoal.introduced, *mentioned]
            )
            for piece in splitter.parts(step.subgoal):
                self.logs[index].append(f"by a hint, to prove: {show(piece.goal)}")
                defined = self.job.goal_is_defined and not step.is_condition
                prover = Prover(kept, piece, self.budget, self.logs[index], defined, watch=self.watch)
                if prover.try_fast():
                    continue
                is_proved = prover.try_briefly() if briefly else (prover.try_standard() or prover.try_full())
                if not is_proved:
                    return False
        return True

    def _refute(self, pending: Sequence[int], scopes: Sequence[Scope], effort: int = SEARCH_EFFORT) -> Verdict | None:
        """Search the scopes for a counterexample to one of the subgoals. Return None if none is found."""
        facts = [hypothesis.formula for hypothesis in self.job.sequent.hypotheses]
        for index in pending[:_MOST_SUBGOALS_SEARCHED]:
            subgoal = self.subgoals[index]
            search = Search([*facts, *subgoal.given, make.negation(subgoal.goal)], is_valid)
            for scope in scopes:
                outcome = search.within(scope, self.budget.effort(effort), self.budget.deadline)
                size = "infinite sets" if scope.infinite else f"sets of about {counted(scope.size, 'member')}"
                result = "found" if isinstance(outcome, Model) else outcome.value
                self.logs[index].append(f"counterexample with {size}: {result}")
                if isinstance(outcome, Model):
                    return self.refuted(counterexample(self.job.sequent, subgoal, index, outcome))
                if outcome is Miss.TOO_HARD and scope in _SMALL_SCOPES:
                    self.too_hard.append(scope)
                self.unconfirmed |= outcome is Miss.UNCONFIRMED
                if outcome is Miss.IMPOSSIBLE or (outcome is Miss.TOO_HARD and not scope.infinite) or self.budget.spent:
                    break
        return None

    def refuted(self, example: Counterexample) -> Verdict:
        if not self.job.complete:
            return self._concluded(Status.UNKNOWN, "it does not follow without the hypotheses that have errors")
        return replace(self._concluded(Status.REFUTED, f"{example.false_part} can be false"), counterexample=example)

    def _why_unknown(self, subgoal: Subgoal) -> str:
        limit = f"the limit of {self.budget.seconds:g} s" if self.budget.spent else "the solvers' budget"
        doubt = "; values that may break it could not be confirmed" if self.unconfirmed else ""
        return f"no proof of {shortened(show(subgoal.goal), 100)} and no counterexample within {limit}{doubt}"

    def _concluded(self, status: Status, reason: str = "") -> Verdict:
        lines = []
        for subgoal, log in zip(self.subgoals, self.logs, strict=True):
            lines += [f"{shortened(show(subgoal.goal), 100)}", *(f"  {entry}" for entry in log)]
        is_goal_free = bool(self.watch and self.watch.goal_free)
        return Verdict(status, reason, attempts=tuple(lines), is_goal_free=is_goal_free)


def counterexample(sequent: Sequent, subgoal: Subgoal, index: int, model: Model) -> Counterexample:
    """Return the values of the names in the false subgoal, and of those that the event's guards relate to them."""
    names = {name: use for formula in (subgoal.goal, *subgoal.premises) for name, use in formula.free.items()}
    local = [fact.formula for fact in sequent.hypotheses if not fact.owner]
    tied = [fact for fact in local if any(is_name(use) and name in names for name, use in fact.free.items())]
    names |= {name: use for fact in tied for name, use in fact.free.items() if is_name(use)}
    if subgoal.goal == make.FALSITY and not names:
        names = {name: use for fact in sequent.hypotheses for name, use in fact.formula.free.items()}
    return Counterexample(model.listing(names[name] for name in sorted(names)), show(subgoal.goal), index)


def unsat_core(job: Job, budget: Budget) -> tuple[str, ...] | None:
    """Return the titles of the hypotheses that the proof needs, or None if it is too hard to repeat that often."""

    def suffices(hypotheses: list[Hypothesis]) -> bool:
        decision = Decision(replace(job, sequent=Sequent(tuple(hypotheses), job.sequent.goal)), budget)
        return proves(hypotheses, job.sequent.goal, budget) if easy else decision.is_proved()

    hypotheses = list(job.sequent.hypotheses)
    easy = proves(hypotheses, job.sequent.goal, budget)
    if not suffices(hypotheses):
        return None
    # Facts are kept in preference to guards, so a guard is listed only if the facts cannot replace it.
    needed = minimal_subset(hypotheses, suffices)
    return None if budget.spent else tuple(hypothesis.title for hypothesis in needed)
