"""Finds which claims are invariants, and which guesses a failed induction lacks."""

from collections.abc import Sequence

from obligato.algorithms.houdini import inductive_subset
from obligato.algorithms.minimise import minimal_subset
from obligato.core.tasks import Budget
from obligato.languages.uclid.engine.events import EventKind
from obligato.languages.uclid.engine.guesses import first_guesses
from obligato.languages.uclid.engine.replay import Replay
from obligato.languages.uclid.engine.terms import Term
from obligato.languages.uclid.engine.unrolling import Unrolling
from obligato.languages.uclid.semantics.program import Command, Program, Property
from obligato.smt.solvers import Answer


class Induction:
    """One initial state and one step from any state, about which any claims can be asked."""

    def __init__(self, model: Program, command: Command, budget: Budget, hypotheses: Sequence[Property] = ()) -> None:
        """Run both steps, or raise OutOfTime.

        `hypotheses` are assumed before the step, and are for other commands to prove.
        """
        self.base, self.step = (Unrolling(model, command, budget, initialised) for initialised in (True, False))
        self.failures: dict[int, Term] = {}
        """These are the failures of the assertions in the step, each under the assumptions before it."""
        self.base.extend()
        self.step.extend()
        self.step.suppose(hypotheses)
        for system in (self.base, self.step):
            system.decide(())
        terms = self.step.terms
        known_symbols = len(terms.symbols)
        self.step.extend()
        self.new_symbols = terms.symbols[known_symbols:]
        """These are the symbols that the step has brought in."""
        # A later assumption must not excuse an earlier assertion, so the step's are kept out of the solver.
        self.completes = terms.true
        self.reached: dict[int, Term] = {}
        self.events = self.step.run.log.take()
        for kind, site, term in self.events:
            if kind is EventKind.ASSUME:
                self.completes = terms.all_of(self.completes, term)
            else:
                by_site = self.failures if kind is EventKind.CHECK else self.reached
                by_site[site] = terms.any_of(by_site.get(site, terms.false), terms.all_of(self.completes, term))
        # Each entry holds on to its claim, so that no other can get that identity.
        self.values: dict[tuple[int, int, int], tuple[Property, Term]] = {}

    @property
    def assumed(self) -> frozenset[int]:
        """Return the sites of all that its answers rest on."""
        return self.base.run.log.assumed | self.step.run.log.assumed

    def at(self, system: Unrolling, claim: Property, step: int) -> Term:
        """Return the term that says that the claim holds after that step of the system."""
        key = (id(system), id(claim), step)
        if key not in self.values:
            self.values[key] = claim, system.run.truth_at(claim.claim, step)
        return self.values[key][1]

    def excludes(self, assumed: Sequence[Property], term: Term) -> bool:
        """Return whether no step from a state that has the assumed properties makes the term true."""
        term = self.step.terms.all_of(term, *(self.at(self.step, claim, 0) for claim in assumed))
        return self.step.is_possible(term) is False

    def _breaks(self, system: Unrolling, assumed: Sequence[Property], claims: Sequence[Property]) -> Sequence[Property]:
        """Return some of the claims that are not shown to hold after the system's step, or none if they all are."""
        terms, first = system.terms, system is self.base
        afters = [(claim, self.at(system, claim, 0 if first else 1)) for claim in claims]
        if blocked := [claim for claim, after in afters if after.obstacle]:
            return blocked
        known = [] if first else [self.completes, *(self.at(system, claim, 0) for claim in assumed)]
        failure = terms.all_of(*known, terms.negation(terms.all_of(*(after for _, after in afters))))
        if failure.obstacle:
            return claims
        with system.supposing(failure, brief=len(claims) > 1) as answer:
            replay = Replay(system.session, system.writer)
            broken = [claim for claim, after in afters if answer is Answer.SAT and replay.holds(after) is False]
        if broken:
            return broken
        if answer is Answer.UNSAT:
            return []
        if len(claims) == 1:
            return claims
        return [claim for claim in claims if self._breaks(system, assumed, [claim])]

    def invariants_among(self, claims: Sequence[Property]) -> list[Property]:
        """Return the claims that hold at first and preserve each other, by the Houdini algorithm."""
        return inductive_subset(claims, [self.base, self.step], self._breaks)

    def _proves(self, claims: Sequence[Property], site: int) -> bool:
        """Return whether those of the claims that are invariants include, or entail, the claim at the site."""
        kept = self.invariants_among(claims)
        if site in self.failures:
            return self.excludes(kept, self.failures[site])
        return any(claim.claim.site == site for claim in kept)

    def missing(self, stated: Sequence[Property], site: int, more: Sequence[Property] = ()) -> list[Property] | None:
        """Return guessed invariants that make the claim at the site provable, or None if there are none."""
        guessed = [*more, *first_guesses(self.base.model.main)]
        kept = [claim for claim in self.invariants_among([*stated, *guessed]) if claim.claim.site < 0]
        if not self._proves([*stated, *kept], site):
            return None
        return minimal_subset(kept, lambda some: self._proves([*stated, *some], site))
