"""Decides whether some axioms or invariants are satisfiable, or contradict each other."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from obligato.algorithms.minimise import minimal_subset
from obligato.core.messages import listing
from obligato.core.sanity_checks import Clear, Finding, SanityResult, Undecided
from obligato.core.tasks import Budget
from obligato.core.verdicts import Status
from obligato.languages.eventb.checks.questions import Facts, Job, Theorem
from obligato.languages.eventb.engine.prover.confirmation import is_confirmed
from obligato.languages.eventb.engine.prover.decide import Decision, find_model
from obligato.languages.eventb.engine.prover.goals import Subgoal
from obligato.languages.eventb.engine.prover.portfolio import FAST, Attempt, GoalWatch, Proof, Prover
from obligato.languages.eventb.engine.prover.seeds import naming, size_terms, small_instances
from obligato.languages.eventb.semantics.sequent import Hypothesis, Sequent
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula
from obligato.smt.solvers import CVC5, Z3, Z3_TACTICS

_Test = Callable[[Sequence[Hypothesis]], bool]
_WITH_TERMS = (Attempt(Z3, 250), Attempt(CVC5, 100, rounds=1))
_WITH_INSTANCES = (Attempt(Z3, 150, extensional=True, rounds=1),)
_PREPROCESSED = (Attempt(Z3_TACTICS, 200, defined=False, rounds=1),)
# The search for a minimal set stops when its queries have had so many hypotheses in all.
_MOST_HYPOTHESES_TRIED = 2_000
_MOST_PROOFS_TRIED = 3


def consistency(facts: Facts, budget: Budget) -> SanityResult:
    """Search for values that satisfy the facts, and then for a contradiction among them.

    Facts count as satisfied only by values that make them well defined, too.
    """
    if model := find_model((fact.formula for fact in facts.assumed), budget):
        if not facts.are_complete:
            return Undecided("some of them have errors")
        if is_confirmed(model, budget):
            return Clear("values were found and confirmed")
    if blamed := _contradiction(facts, _tests(facts.terms, budget), budget):
        return _finding(blamed)
    if model:
        return Undecided("values that may satisfy them could not be confirmed, and no contradiction was found")
    return Undecided("no values were found that satisfy them, and no contradiction")


def contradiction_behind(job: Job, facts: Facts, budget: Budget) -> SanityResult:
    """Find the job's goal-free proof again, and see whether these facts are all that it needs.

    It may need a false theorem instead, or an invariant, and then it shows nothing about the facts.
    """
    watch = GoalWatch(job.hints)
    Decision(job, budget, watch).verdict()
    for proof in watch.goal_free[:_MOST_PROOFS_TRIED]:
        if blamed := _contradiction(facts, [partial(_needs_only, proof, facts)], budget):
            return _finding(blamed)
    return Undecided("a proof does not need its goal, but it needs more than these facts")


def _needs_only(proof: Proof, facts: Facts, some: Sequence[Hypothesis]) -> bool:
    """Return whether the proof goes through with only some of the facts. The rest of its sequent lends only terms."""
    known = {*facts.assumed, *some}
    others = [hypothesis for hypothesis in proof.prover.hypotheses if hypothesis not in known]
    prover = replace(proof.prover, hypotheses=[*some, *others])
    return not prover.solve_tracked(proof.attempt, proof.witnesses, some).needs_assumption


def _finding(blamed: Sequence[Hypothesis]) -> Finding:
    verb = "contradict each other" if len(blamed) > 1 else "can never hold"
    return Finding(f"{listing(fact.label for fact in blamed)} {verb}", tuple(fact.title for fact in blamed))


def _contradiction(facts: Facts, tests: Sequence[_Test], budget: Budget) -> list[Hypothesis]:
    """Return some of the assumed facts that contradict each other, or none if no proof of that is found."""
    assumed = list(facts.assumed)
    if test := _first_to_pass(tests, assumed):
        return _fewest(assumed, test)
    # Theorems are costly to prove, so that is done only if it would help.
    stated = [theorem.statement for theorem in facts.theorems]
    test = _first_to_pass(tests[:1], [*assumed, *stated]) if stated else None
    if not test:
        return []
    proved: dict[Hypothesis, Theorem] = {}
    for theorem in facts.theorems:
        if _is_proved(theorem, [*assumed, *proved], budget):
            proved[theorem.statement] = theorem
            if test([*assumed, *proved]):
                return _with_theorems_replaced(_fewest([*assumed, *proved], test), assumed, proved, budget)
    return []


def _tests(terms: Sequence[Formula], budget: Budget) -> list[_Test]:
    """Return the ways to show a contradiction, from cheap to dear."""

    def attempt(hypotheses: Sequence[Hypothesis], attempts: Sequence[Attempt], extra: Sequence[Formula] = ()) -> bool:
        return Prover(hypotheses, Subgoal(make.FALSITY), budget, [], extra=tuple(extra)).run(attempts)

    def with_terms(hypotheses: Sequence[Hypothesis]) -> bool:
        sizes = size_terms(fact.formula for fact in hypotheses)
        return attempt(hypotheses, _WITH_TERMS, naming([*sizes, *terms]))

    def with_instances(hypotheses: Sequence[Hypothesis]) -> bool:
        instances = small_instances([fact.formula for fact in hypotheses])
        return bool(instances) and attempt(hypotheses, _WITH_INSTANCES, instances)

    return [lambda some: attempt(some, [FAST]), with_terms, with_instances, lambda some: attempt(some, _PREPROCESSED)]


def _first_to_pass(tests: Sequence[_Test], hypotheses: Sequence[Hypothesis]) -> _Test | None:
    return next((test for test in tests if test(hypotheses)), None)


def _fewest(hypotheses: Sequence[Hypothesis], suffice: _Test) -> list[Hypothesis]:
    tried = 0

    def suffice_within_limit(some: Sequence[Hypothesis]) -> bool:
        nonlocal tried
        tried += len(some)
        return tried <= _MOST_HYPOTHESES_TRIED and suffice(some)

    return minimal_subset(hypotheses, suffice_within_limit)


def _decision(theorem: Theorem, hypotheses: Sequence[Hypothesis], budget: Budget) -> Decision | None:
    """Return None unless the theorem is shown to be well defined, which its proof assumes."""
    claim = theorem.statement.formula
    if not Decision(Job(Sequent(tuple(hypotheses), well_definedness(claim))), budget).is_proved():
        return None
    return Decision(Job(Sequent(tuple(hypotheses), claim), goal_is_defined=True, hints=theorem.hints), budget)


def _is_proved(theorem: Theorem, hypotheses: Sequence[Hypothesis], budget: Budget) -> bool:
    decision = _decision(theorem, hypotheses, budget)
    return bool(decision and decision.verdict().status is Status.PROVED)


def _with_theorems_replaced(
    blamed: Sequence[Hypothesis], assumed: Sequence[Hypothesis], proved: dict[Hypothesis, Theorem], budget: Budget
) -> list[Hypothesis]:
    """Return the blamed facts, with those that it is proved from in the place of each theorem."""

    def suffice(some: Sequence[Hypothesis]) -> bool:
        decisions = (_decision(proved[fact], some, budget) for fact in blamed if fact in proved)
        return all(decision and decision.is_proved() for decision in decisions)

    needed = {*blamed, *_fewest(assumed, suffice)}
    return [fact for fact in assumed if fact in needed]
