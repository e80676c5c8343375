"""Finds small values that make some facts true with a solver, and confirms them with the evaluator."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from obligato.languages.eventb.engine.encode.bounded import Bounded, TooLarge
from obligato.languages.eventb.engine.encode.scope import Scope, Shapes, shapes_of
from obligato.languages.eventb.engine.encode.templates import Solution, member_name
from obligato.languages.eventb.engine.evaluate.display import display
from obligato.languages.eventb.engine.evaluate.evaluator import Evaluator
from obligato.languages.eventb.engine.evaluate.values import Member, Undecided, Undefined
from obligato.languages.eventb.engine.prover.definitions import definitions_in, reduced
from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts
from obligato.smt import terms
from obligato.smt.solvers import Z3_TACTICS, Answer
from obligato.smt.terms import ONE, ZERO, Term

_ENCODING_WORK_PER_EFFORT = 100
_SHRINKING_STEPS = 12


class Miss(Enum):
    """Why a search gave no model. The values are shown in the log of attempts."""

    IMPOSSIBLE = "none of any size"
    """No values make the facts true and well defined. No value was left out of the search."""
    NONE_THIS_SMALL = "none"
    UNCONFIRMED = "a candidate that could not be confirmed"
    TOO_HARD = "undecided"


@dataclass(frozen=True)
class Model:
    evaluator: Evaluator
    values: dict[str, Any]
    readings: dict[str, Formula]
    """This gives each value as an expression, which also works for an infinite set."""
    names: dict[Member, str]
    uncomputed: tuple[Formula, ...] = ()
    """The evaluator could not decide these facts. That they hold is the solver's word, on an exact encoding."""

    def listing(self, uses: Iterable[Formula]) -> dict[str, str]:
        """Return the value of each name as text, except for a constant that only names a member of a carrier set."""
        shown = {use.value: self.shown(use) for use in uses if use.value in self.values or not is_name(use)}
        return {name: value for name, value in shown.items() if name != value}

    def shown(self, use: Formula) -> str:
        try:
            return display(self.evaluator.compute(use, self.values), self.names)
        except Undecided:
            if not (reading := self.readings.get(use.value)):
                return "an infinite set"
            members = {name: use for name, use in reading.free.items() if "#" in name}
            named = {name: make.identifier(self.shown(use), use.type) for name, use in members.items()}
            return show(make.substitute(reading, named))


class Search:
    def __init__(self, facts: Sequence[Formula], is_valid: Callable[[Formula], bool] = lambda _: False) -> None:
        """Prepare the facts for encoding.

        `is_valid` may vouch for a fact about no identifier, such as an induction axiom.
        """
        self.facts = list(dict.fromkeys(part for fact in facts for part in conjuncts(fact)))
        self.facts = [fact for fact in self.facts if fact.free or not fact.bound or not is_valid(fact)]
        self.defined = definitions_in(self.facts, is_valid)
        self.facts = [fact for fact in self.facts if all(fact not in known.facts for known in self.defined.values())]
        self.encoded = {fact: reduced(fact, self.defined) for fact in self.facts}
        self.shapes: Shapes = shapes_of(list(self.encoded.values()))

    def within(self, scope: Scope, effort: int, deadline: float, shrink: bool = True) -> Model | Miss:
        """Return a confirmed model in the scope, or why there is none. With `shrink`, prefer the smallest values."""
        encoder, inexact = Bounded(scope, self.shapes, effort * _ENCODING_WORK_PER_EFFORT), set()
        definitions = {make.predicate(Op.EQUAL, *sides) for sides in self.shapes.definitions.values()}
        try:
            for claim in self.encoded.values():
                encoder.declare(claim)
            faulty_definitions = encoder.approximations
            for fact, claim in self.encoded.items():
                before = encoder.approximations
                encoder.script.require(encoder.holds(reduced(well_definedness(fact), self.defined), {}))
                if claim not in definitions:
                    encoder.script.require(encoder.holds(claim, {}))
                if faulty_definitions or encoder.approximations > before:
                    inexact.add(fact)
        except TooLarge:
            return Miss.TOO_HARD
        unknowns = encoder.templates.unknowns
        result = Z3_TACTICS.solve(encoder.script.text, effort, deadline, unknowns)
        if result.answer is Answer.UNSAT:
            narrowed = encoder.templates.restricted or inexact or self.defined
            return Miss.NONE_THIS_SMALL if narrowed else Miss.IMPOSSIBLE
        if result.answer is Answer.UNKNOWN:
            return Miss.TOO_HARD
        solutions = [result.values]
        if shrink:
            solutions.insert(0, _smallest(encoder, result.values, effort, deadline))
        for solution in solutions:
            if model := self.confirmed(encoder, solution, inexact):
                return model
        return Miss.UNCONFIRMED

    def confirmed(self, encoder: Bounded, solution: Solution, inexact: set[Formula]) -> Model | None:
        """Return the solution as a model, or None if it cannot be confirmed.

        The evaluator has the last word. Where it cannot decide a fact, an exact encoding of that fact is enough.
        """
        sizes = {name: solution.get(size, size.number) for name, size in encoder.templates.sizes.items()}
        evaluator = Evaluator({name: sizes.get(name) for name in self.shapes.carriers})
        readings = {name: known.value for name, known in self.defined.items()}
        readings |= {name: template.read(solution) for name, template in encoder.constants.items()}
        values: dict[str, Any] = {}
        try:
            for name, reading in readings.items():
                for carrier, _, index in (member.rpartition("#") for member in reading.free if "#" in member):
                    values[member_name(carrier, int(index))] = Member(carrier, int(index))
                values[name] = evaluator.compute(reading, values)
        except (Undefined, Undecided):
            return None
        uncomputed = []
        for fact in self.facts:
            truth = evaluator.decide(fact, values)
            if truth is False or (truth is None and fact in inexact):
                return None
            if truth is None:
                uncomputed.append(fact)
        names = {values[use.value]: use.value for use in reversed(self.shapes.listed_names)}
        return Model(evaluator, values, readings, names, tuple(uncomputed))


def _smallest(encoder: Bounded, solution: Solution, effort: int, deadline: float) -> Solution:
    """Return a smaller solution.

    It minimises the carrier sets first, then the number of members of sets, then the distance of numbers from zero.
    """
    templates, text = encoder.templates, encoder.script.text
    sizes = [size for size in templates.sizes.values() if size.number is None]

    def distance(number: Term) -> Term:
        return terms.ite(terms.less(number, ZERO), terms.add(ONE, terms.minus(number)), number)

    costs: list[tuple[Term, Callable[[Solution], int]]] = [
        (terms.add(*sizes), lambda values: sum(values[size] - 1 for size in sizes)),
        (
            terms.add(*(terms.ite(switch, ONE, ZERO) for switch in templates.switches)),
            lambda values: sum(values[switch] for switch in templates.switches),
        ),
        (
            terms.add(*map(distance, templates.numbers)),
            lambda values: sum(abs(values[number]) + (values[number] < 0) for number in templates.numbers),
        ),
    ]
    for (term, cost), floor in zip(costs, (len(sizes), 0, 0), strict=True):
        low = 0
        for _ in range(_SHRINKING_STEPS):
            if low >= cost(solution):
                break
            target = min((low + cost(solution)) // 2, 4 * low + 8)
            limit = f"(assert {terms.at_most(term, terms.integer(floor + target))})"
            result = Z3_TACTICS.solve(f"{text}\n{limit}", effort // 2, deadline, templates.unknowns)
            if result.answer is Answer.UNKNOWN:
                break
            if result.answer is Answer.SAT:
                solution = result.values
            else:
                low = target + 1
        text += f"\n(assert {terms.at_most(term, terms.integer(floor + cost(solution)))})"
    return solution
