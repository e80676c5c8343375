"""Comes to a verdict on a sequent, by turns seeking a proof and a counterexample."""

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
from obligato.languages.eventb.checks.jobs import Job
from obligato.languages.eventb.checks.sequent import Hypothesis, Sequent
from obligato.languages.eventb.engine.encode.scope import Scope
from obligato.languages.eventb.engine.prover.goals import Part, Splitter, split
from obligato.languages.eventb.engine.prover.hints import Kind, follow
from obligato.languages.eventb.engine.prover.lemmas import library
from obligato.languages.eventb.engine.prover.models import Miss, Model, Search
from obligato.languages.eventb.engine.prover.portfolio import Prover
from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula
from obligato.smt.solvers import Z3

SMALL_SCOPES = (Scope(1), Scope(2), Scope(3))
LARGE_SCOPES = (Scope(2, infinite=True), Scope(5), Scope(8), Scope(14), Scope(24))
SEARCH_EFFORT, PERSISTENT_EFFORT = 250, 1_500
MOST_PARTS_SEARCHED = 6
MOST_PARTS_ONE_BY_ONE = 200


def warm_up() -> None:
    """What the first proof of a process would otherwise wait for."""
    library()
    Z3.solve("(assert false)", 1, time.monotonic() + 1)


def decide(job: Job, budget: Budget) -> Verdict:
    return Decision(job, budget).verdict()


def proves(hypotheses: Sequence[Hypothesis], goal: Formula, budget: Budget, hard: bool = False) -> bool:
    """For the analyses that ask many questions. Only a `hard` attempt assumes that the goal is well defined."""
    provers = [Prover(hypotheses, part, budget, []) for part in split(Sequent(tuple(hypotheses), goal))]
    if len(provers) > 1 and Prover(hypotheses, Part(goal), budget, []).try_fast():
        return True
    return all(prover.try_fast() or (hard and prover.with_effort()) for prover in provers)


def is_valid(claim: Formula) -> bool:
    try:
        return _is_valid(claim)
    except TimeoutError:
        return False


@lru_cache(maxsize=1_000)
def _is_valid(claim: Formula) -> bool:
    """Raises TimeoutError if the clock got in the way, since such an answer must not be remembered."""
    budget, time_outs = Budget.of(5), count_time_outs()
    if proves((), well_definedness(claim), budget) and proves((), claim, budget, hard=True):
        return True
    if count_time_outs() > time_outs:
        raise TimeoutError
    return False


def find_model(facts: Iterable[Formula], budget: Budget, shrink: bool = False) -> Model | None:
    search = Search(list(facts), is_valid)
    for scope in (*SMALL_SCOPES, *LARGE_SCOPES[:3]):
        outcome = search.within(scope, SEARCH_EFFORT, budget.deadline, shrink)
        if outcome is Miss.TOO_HARD and scope in SMALL_SCOPES:
            outcome = search.within(scope, PERSISTENT_EFFORT, budget.deadline, False)
        if isinstance(outcome, Model) or outcome in (Miss.IMPOSSIBLE, Miss.TOO_HARD):
            return outcome if isinstance(outcome, Model) else None
    return None


class Decision:
    def __init__(self, job: Job, budget: Budget) -> None:
        self.job, self.budget = job, budget
        self.parts = split(job.sequent)
        self.logs: list[list[str]] = [[] for _ in self.parts]
        self.unconfirmed = False
        self.too_hard: list[Scope] = []

    def prover(self, index: int) -> Prover:
        job = self.job
        return Prover(job.sequent.hypotheses, self.parts[index], self.budget, self.logs[index], job.goal_is_defined)

    def one_by_one(self, indices: range) -> Iterator[int]:
        """Of the parts that are not proved at a glance."""
        return (index for index in indices if not self.prover(index).try_fast())

    def halved(self, indices: range) -> Iterator[int]:
        """The same, with one query for many parts: each has all before it as premises, which takes quadratic time."""
        if self.budget.spent:
            yield from indices
        elif len(indices) == 1:
            yield from self.one_by_one(indices)
        else:
            together = Part(make.conjunction([self.parts[index].claim for index in indices]))
            if Prover(self.job.sequent.hypotheses, together, self.budget, []).try_fast():
                for index in indices:
                    self.logs[index].append(f"as one of {len(indices)} parts: proved")
            else:
                yield from self.halved(indices[: len(indices) // 2])
                yield from self.halved(indices[len(indices) // 2 :])

    def verdict(self) -> Verdict:
        count = len(self.parts)
        doubtful = self.halved(range(count)) if count > MOST_PARTS_ONE_BY_ONE else self.one_by_one(range(count))
        pending = list(islice(doubtful, 1 if count > MOST_PARTS_ONE_BY_ONE else None))
        if refutation := self.refute(pending, SMALL_SCOPES):
            return refutation
        pending += doubtful
        searched = False
        for place, index in enumerate(pending):
            if self.by_hints(index) or self.prover(index).with_effort():
                continue
            if not searched and (refutation := self.refute(pending[place:], LARGE_SCOPES)):
                return refutation
            searched = True
            if self.too_hard and (refutation := self.refute([index], self.too_hard[:1], PERSISTENT_EFFORT)):
                return refutation
            self.too_hard.clear()
            if not self.prover(index).try_full():
                return self.concluded(Status.UNKNOWN, self.why_unknown(self.parts[index]))
        return self.concluded(Status.PROVED)

    def is_proved(self) -> bool:
        """With no search for a counterexample."""
        return all(
            self.prover(index).try_fast() or self.by_hints(index) or self.prover(index).with_effort()
            for index in range(len(self.parts))
        )

    def by_hints(self, index: int, briefly: bool = False) -> bool:
        hints, hypotheses, part = self.job.hints, self.job.sequent.hypotheses, self.parts[index]
        if not hints:
            return False
        foreign = {c.value for other in self.parts for c in other.introduced if c not in part.introduced}
        labels = [label for hint in hints if hint.kind is Kind.USING for label in hint.names]
        kept = [fact for fact in hypotheses if not labels or any(map(fact.is_called, labels))]
        mentioned = [formula for hint in hints for formula in hint.formulas]
        for step in follow(hints, part, hypotheses, foreign):
            splitter = Splitter(
                [*(h.formula for h in hypotheses), *part.given, part.goal, *part.introduced, *mentioned]
            )
            for piece in splitter.parts(step.part):
                self.logs[index].append(f"by a hint, to prove: {show(piece.goal)}")
                defined = self.job.goal_is_defined and not step.is_condition
                prover = Prover(kept, piece, self.budget, self.logs[index], defined)
                efforts = (prover.with_some_effort,) if briefly else (prover.with_effort, prover.try_full)
                if not (prover.try_fast() or any(effort() for effort in efforts)):
                    return False
        return True

    def refute(self, pending: Sequence[int], scopes: Sequence[Scope], effort: int = SEARCH_EFFORT) -> Verdict | None:
        facts = [hypothesis.formula for hypothesis in self.job.sequent.hypotheses]
        for index in pending[:MOST_PARTS_SEARCHED]:
            part = self.parts[index]
            search = Search([*facts, *part.given, make.negation(part.goal)], is_valid)
            for scope in scopes:
                outcome = search.within(scope, self.budget.effort(effort), self.budget.deadline)
                size = "infinite sets" if scope.infinite else f"sets of about {counted(scope.size, 'member')}"
                found = "found" if isinstance(outcome, Model) else outcome.value
                self.logs[index].append(f"counterexample with {size}: {found}")
                if isinstance(outcome, Model):
                    return self.refuted(counterexample(self.job.sequent, part, index, outcome))
                self.too_hard += [scope] * (outcome is Miss.TOO_HARD and scope in SMALL_SCOPES)
                self.unconfirmed |= outcome is Miss.UNCONFIRMED
                if outcome is Miss.IMPOSSIBLE or (outcome is Miss.TOO_HARD and not scope.infinite) or self.budget.spent:
                    break
        return None

    def refuted(self, found: Counterexample) -> Verdict:
        if not self.job.complete:
            return self.concluded(Status.UNKNOWN, "it does not follow without the hypotheses that have errors")
        return replace(self.concluded(Status.REFUTED, f"{found.false_part} can be false"), counterexample=found)

    def why_unknown(self, part: Part) -> str:
        limit = f"the limit of {self.budget.seconds:g} s" if self.budget.spent else "the solvers' budget"
        doubt = "; values that may break it could not be confirmed" * self.unconfirmed
        return f"no proof of {shortened(show(part.goal), 100)} and no counterexample within {limit}{doubt}"

    def concluded(self, status: Status, reason: str = "") -> Verdict:
        lines = []
        for part, log in zip(self.parts, self.logs, strict=True):
            lines += [f"{shortened(show(part.goal), 100)}", *(f"  {entry}" for entry in log)]
        return Verdict(status, reason, attempts=tuple(lines))


def counterexample(sequent: Sequent, part: Part, index: int, model: Model) -> Counterexample:
    """With the names in the false part, and those that the event's guards tie to them."""
    names = {name: use for formula in (part.goal, *part.premises) for name, use in formula.free.items()}
    local = [fact.formula for fact in sequent.hypotheses if not fact.owner]
    tied = [fact for fact in local if any(is_name(use) and name in names for name, use in fact.free.items())]
    names |= {name: use for fact in tied for name, use in fact.free.items() if is_name(use)}
    if part.goal == make.FALSITY and not names:
        names = {name: use for fact in sequent.hypotheses for name, use in fact.formula.free.items()}
    return Counterexample(model.listing(names[name] for name in sorted(names)), show(part.goal), index)


def needed_hypotheses(job: Job, budget: Budget) -> tuple[str, ...] | None:
    """None if the proof is too hard to repeat that often."""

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
