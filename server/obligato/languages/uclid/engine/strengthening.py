"""Finds which claims are invariants, and guesses those that a failed induction lacks."""

from collections.abc import Iterator, Sequence
from itertools import islice

from obligato.algorithms.houdini import inductive_subset
from obligato.algorithms.minimise import minimal_subset
from obligato.core.tasks import Budget
from obligato.languages.uclid.engine.events import EventKind
from obligato.languages.uclid.engine.replay import Replay
from obligato.languages.uclid.engine.state import Frame
from obligato.languages.uclid.engine.terms import Term
from obligato.languages.uclid.engine.unrolling import Unrolling
from obligato.languages.uclid.semantics.effects import executed, expressions_of, initialised
from obligato.languages.uclid.semantics.operators import operator_for
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import Claim, Command, Expression, Module, Program, Property
from obligato.languages.uclid.semantics.types import BOOLEAN, INTEGER, Bits, Enum
from obligato.smt.solvers import Answer

MOST_GUESSES = 400
MOST_NUMBERS = 6


class Induction:
    """One initial state and one step from any state, about which any claims can be asked."""

    def __init__(self, model: Program, command: Command, budget: Budget, hypotheses: Sequence[Property] = ()) -> None:
        """`hypotheses` are assumed before the step, and are for other commands to prove. Raises OutOfTime."""
        self.base, self.step = (Unrolling(model, command, budget, initialised) for initialised in (True, False))
        self.failures: dict[int, Term] = {}
        """Of the assertions in the step, each under the assumptions before it."""
        self.base.extend()
        self.step.extend()
        self.step.suppose(hypotheses)
        for system in (self.base, self.step):
            system.decide(())
        terms = self.step.terms
        known_symbols = len(terms.symbols)
        self.step.extend()
        self.new_symbols = terms.symbols[known_symbols:]
        """Those that the step has brought in."""
        # A later assumption must not excuse an earlier assertion, so the step's are kept out of the solver.
        self.completes = terms.true
        self.reached: dict[int, Term] = {}
        self.events = self.step.run.log.take()
        for kind, site, term in self.events:
            if kind is EventKind.ASSUME:
                self.completes = terms.all_of(self.completes, term)
            else:
                found = self.failures if kind is EventKind.CHECK else self.reached
                found[site] = terms.any_of(found.get(site, terms.false), terms.all_of(self.completes, term))
        # Each entry holds on to its claim, so that no other can get that identity.
        self.values: dict[tuple[int, int, int], tuple[Property, Term]] = {}

    @property
    def assumed(self) -> frozenset[int]:
        """Return the sites of all that its answers rest on."""
        return self.base.run.log.assumed | self.step.run.log.assumed

    def at(self, system: Unrolling, claim: Property, step: int) -> Term:
        if (key := (id(system), id(claim), step)) not in self.values:
            self.values[key] = claim, system.run.truth_at(claim.claim, step)
        return self.values[key][1]

    def excludes(self, assumed: Sequence[Property], term: Term) -> bool:
        """Whether no step from a state that has the assumed properties makes the term true."""
        term = self.step.terms.all_of(term, *(self.at(self.step, claim, 0) for claim in assumed))
        return self.step.is_possible(term) is False

    def breaks(self, system: Unrolling, assumed: Sequence[Property], claims: Sequence[Property]) -> Sequence[Property]:
        terms, first = system.terms, system is self.base
        afters = [(claim, self.at(system, claim, int(not first))) for claim in claims]
        if blocked := [claim for claim, after in afters if after.obstacle]:
            return blocked
        known = [] if first else [self.completes, *(self.at(system, claim, 0) for claim in assumed)]
        failure = terms.all_of(*known, terms.negation(terms.all_of(*(after for _, after in afters))))
        if failure.obstacle:
            return claims
        with system.supposing(failure, brief=len(claims) > 1) as answer:
            replay = Replay(system.session, system.writer)
            broken = [claim for claim, after in afters if answer is Answer.SAT and replay.holds(after) is False]
        if broken or answer is Answer.UNSAT or len(claims) == 1:
            return broken or ([] if answer is Answer.UNSAT else claims)
        return [claim for claim in claims if self.breaks(system, assumed, [claim])]

    def invariants_among(self, claims: Sequence[Property]) -> list[Property]:
        return inductive_subset(claims, [self.base, self.step], self.breaks)

    def proves(self, claims: Sequence[Property], site: int) -> bool:
        """Whether those of the claims that are invariants include, or entail, the claim at the site."""
        kept = self.invariants_among(claims)
        if site in self.failures:
            return self.excludes(kept, self.failures[site])
        return any(claim.claim.site == site for claim in kept)

    def missing(self, stated: Sequence[Property], site: int, more: Sequence[Property] = ()) -> list[Property] | None:
        """Guessed invariants that make the claim at the site provable. None if there are none."""
        guessed = [*more, *first_guesses(self.base.model.main)]
        kept = [claim for claim in self.invariants_among([*stated, *guessed]) if claim.claim.site < 0]
        if not self.proves([*stated, *kept], site):
            return None
        return minimal_subset(kept, lambda some: self.proves([*stated, *some], site))


Guess = tuple[str, Expression]


def first_guesses(main: Module) -> list[Property]:
    return list(islice(guesses(main), MOST_GUESSES))


def guesses(main: Module) -> Iterator[Property]:
    """Simple ones first: comparisons with the model's own numbers and between variables, then each in each mode."""
    places = Frame(main).places("var", "output", "sharedvar")
    variables = [(".".join(place), Expression(Op.STATE, type_, (), place)) for place, type_ in places.items()]
    statements = [*initialised(main, main.macros), *executed(main.next, main, main.macros)]
    written = [e for statement, _ in statements for e in expressions_of(statement)]
    written += [stated.claim.condition for stated in main.properties]
    numbers = dict.fromkeys(part for expression in written for part in expression.walk() if part.op is Op.LITERAL)
    modes: list[Guess] = []
    facts: list[Guess] = []
    for index, (name, variable) in enumerate(variables):
        type_ = variable.type
        if type_ == BOOLEAN:
            modes += [(name, variable), (f"!{name}", Expression(Op.NOT, BOOLEAN, (variable,)))]
        elif isinstance(type_, Enum):
            members = [(member, Expression(Op.LITERAL, type_, (), member)) for member in type_.members]
            modes += [compared((name, variable), "==", member) for member in members]
            facts += [compared((name, variable), "!=", member) for member in members]
        others = [other for other in variables[:index] if other[1].type == type_]
        facts += [compared(other, "==", (name, variable)) for other in others]
        if type_ == INTEGER or isinstance(type_, Bits):
            values = dict.fromkeys([0, *(number.number for number in numbers if number.type == type_)])
            suffix, unsigned = (str(type_), "_u") if isinstance(type_, Bits) else ("", "")
            others += [(f"{v}{suffix}", Expression(Op.LITERAL, type_, (), v)) for v in islice(values, MOST_NUMBERS)]
            facts += [
                compared((name, variable), sign + unsigned, other)
                for other in others
                for sign in (">=", "<=", ">", "<")
            ]
    conditional = (compared(mode, "==>", fact) for fact in (*modes, *facts) for mode in modes if mode is not fact)
    for some in (modes, facts, conditional):
        yield from (Property(text, Claim(-1, expression)) for text, expression in some)


def compared(left: Guess, sign: str, right: Guess) -> Guess:
    operator = operator_for(sign, left[1].type) or Op.INVALID
    return f"{left[0]} {sign} {right[0]}", Expression(operator, BOOLEAN, (left[1], right[1]))
