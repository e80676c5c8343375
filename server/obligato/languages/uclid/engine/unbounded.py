"""Tries to prove claims for all steps, where no command says how.

The caller must have searched steps 0 to `DEFAULT_DEPTH` from the initial states and found no failure of these claims.
That search is the base case of the inductions here.
"""

from collections.abc import Collection, Sequence

from obligato.core.tasks import Budget
from obligato.languages.uclid.checks.plan import traces_for
from obligato.languages.uclid.engine.recording import Recording
from obligato.languages.uclid.engine.strengthening import Induction
from obligato.languages.uclid.engine.temporal import confirmation, conjuncts, refutation
from obligato.languages.uclid.engine.terms import Term
from obligato.languages.uclid.engine.unrolling import Unrolling
from obligato.languages.uclid.semantics.effects import is_temporal
from obligato.languages.uclid.semantics.program import DEFAULT_DEPTH, Claim, Command, Expression, Program, Property

_DEEPEST_INDUCTION = DEFAULT_DEPTH + 1
_LONGEST_LOOK_AHEAD = 8
Proofs = dict[int, frozenset[int]]
"""For the site of each claim that is proved, this gives the sites of what its proof assumed."""


def candidate_invariants(model: Program, command: Command) -> list[Property]:
    """Return what the model says of every state. None of it is taken on trust."""
    candidates, traces = [], traces_for(model, command)
    for stated in model.all_properties:
        if stated.temporal:
            parts = [part for part, always in conjuncts(stated.claim.condition) if always and not is_temporal(part)]
            candidates += [Property(stated.name, Claim(-1, part)) for part in parts]
        elif stated.claim.traces <= traces:
            candidates.append(stated)
    return candidates


class Prover:
    """Proves claims from those invariants, among some candidates, that preserve each other."""

    def __init__(self, induction: Induction, guesses: Sequence[Property] = ()) -> None:
        self.induction, self.model, self.command = induction, induction.step.model, induction.step.command
        self.invariants = induction.invariants_among([*candidate_invariants(self.model, self.command), *guesses])
        self.properties = {stated.claim.site: stated for stated in self.command.checked}

    def by_one_step(self, sites: Collection[int]) -> Proofs:
        return dict.fromkeys(filter(self._follows_in_one_step, sites), self.induction.assumed)

    def _follows_in_one_step(self, site: int) -> bool:
        induction, run = self.induction, self.induction.step.run
        if site not in self.properties:
            return induction.excludes(self.invariants, induction.failures.get(site, run.terms.false))
        stated = self.properties[site]
        if not stated.temporal:
            return stated in self.invariants
        return all(
            always and not is_temporal(part) and induction.excludes(self.invariants, refutation(run, part, 0))
            for part, always in conjuncts(stated.claim.condition)
        )

    def by_several_steps(self, sites: Collection[int], budget: Budget) -> Proofs:
        """Try k-induction, and for LTL, whether the next few steps always settle the formula, or raise OutOfTime."""
        anywhere, start = (
            _Window(Unrolling(self.model, self.command, budget, initialised), self.invariants)
            for initialised in (False, True)
        )

        def is_proved(site: int) -> bool:
            if site not in self.properties:
                return anywhere.proves_assertion(site)
            stated = self.properties[site]
            if not stated.temporal:
                return anywhere.proves_invariant(stated.claim)
            return all(is_part_proved(*pair) for pair in conjuncts(stated.claim.condition))

        def is_part_proved(part: Expression, always: bool) -> bool:
            if always and not is_temporal(part):
                return anywhere.proves_invariant(Claim(-1, part))
            return (anywhere if always else start).settles(part)

        proved = list(filter(is_proved, sites))
        return dict.fromkeys(proved, self.induction.assumed | anywhere.run.log.assumed | start.run.log.assumed)


class _Window:
    """The runs of a few steps, in each state of which some invariants are known to hold."""

    def __init__(self, system: Unrolling, invariants: Sequence[Property]) -> None:
        self.system, self.run, self.terms, self._invariants = system, system.run, system.terms, invariants
        self._recording, self._known = Recording(system), system.terms.true
        self._runs: list[Term] = []
        self._failures: list[dict[int, Term]] = []

    def _run_to(self, step: int) -> Term:
        """Return the term that says that the run gets to the end of that step."""
        terms, recording = self.terms, self._recording
        while len(self._runs) <= step:
            self.system.extend()
            recording.failures = {}
            recording.take()
            # A step may fail an assertion and then never end, so its last state must not count for the assertion.
            self._failures.append({site: terms.all_of(self._known, term) for site, term in recording.failures.items()})
            facts = (self.run.truth_at(stated.claim, self.run.step) for stated in self._invariants)
            self._known = terms.all_of(self._known, *facts)
            self._runs.append(terms.all_of(recording.completes, self._known))
        return self._runs[step]

    def _is_inductive(self, failures: Sequence[Term]) -> bool | None:
        """Return whether the last step is never the first to fail, or None if the solver does not tell."""
        possible = self.system.is_possible(*map(self.terms.negation, failures[:-1]), failures[-1])
        return None if possible is None else not possible

    def proves_assertion(self, site: int) -> bool:
        failures = []
        for step in range(1, _DEEPEST_INDUCTION + 1):
            self._run_to(step)
            failures.append(self._failures[step].get(site, self.terms.false))
            answer = self._is_inductive(failures)
            if answer is not False:
                return bool(answer)
        return False

    def proves_invariant(self, claim: Claim) -> bool:
        terms, failures = self.terms, []
        for step in range(_DEEPEST_INDUCTION + 1):
            failures.append(terms.all_of(self._run_to(step), terms.negation(self.run.truth_at(claim, step))))
            answer = self._is_inductive(failures)
            if answer is not False:
                return bool(answer)
        return False

    def settles(self, formula: Expression) -> bool:
        """Return whether every run makes the formula true of its first step within a few steps."""
        for step in range(_LONGEST_LOOK_AHEAD + 1):
            runs = self._run_to(step)
            # A run that breaks the formula counts even if an assumption ends it soon after.
            if self.system.is_possible(runs, refutation(self.run, formula, step)) is not False:
                return False
            is_open = self.system.is_possible(runs, self.terms.negation(confirmation(self.run, formula, step)))
            if not is_open:
                return is_open is False
        return False
