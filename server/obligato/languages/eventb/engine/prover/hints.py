"""Hints as the prover sees them. Each turns a part into parts that together entail it, whatever the hint says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from obligato.languages.eventb.checks.sequent import Hypothesis
from obligato.languages.eventb.engine.prover.goals import Part
from obligato.languages.eventb.semantics.shapes import equations
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts


class Kind(StrEnum):
    INSTANTIATE = "instantiate"
    CASES = "cases"
    LEMMA = "lemma"
    WITNESS = "witness"
    UNFOLD = "unfold"
    USING = "using"


@dataclass(frozen=True)
class Hint:
    kind: Kind
    names: tuple[str, ...] = ()
    """Labels of hypotheses, or the identifiers to unfold."""
    claim: Formula | None = None
    values: tuple[tuple[str, Formula], ...] = ()

    @property
    def formulas(self) -> list[Formula]:
        return [self.claim] if self.claim else [value for _, value in self.values]


@dataclass(frozen=True)
class Step:
    part: Part
    is_condition: bool = False
    """It says that a hint is well defined, so it cannot be assumed to be well defined itself."""


def instantiated(quantifier: Formula, op: Op, values: Sequence[tuple[str, Formula]]) -> Formula | None:
    """None unless it is a quantifier of this kind with these variables."""
    types = {variable.value: variable.type for variable in quantifier.bound}
    if quantifier.op is not op or any(types.get(name) != value.type for name, value in values):
        return None
    others = [variable for variable in quantifier.bound if variable.value not in dict(values)]
    return make.substitute(make.quantified(op, others, quantifier.args[0]), dict(values))


def candidates(hypotheses: Sequence[Hypothesis], label: str) -> list[Formula]:
    return [part for fact in hypotheses if fact.is_called(label) for part in conjuncts(fact.formula)]


def follow(hints: Sequence[Hint], part: Part, hypotheses: Sequence[Hypothesis], foreign: set[str]) -> Iterator[Step]:
    """`foreign` are the constants of the goal's other parts: a hint that mentions one is meant for them."""
    if not hints:
        yield Step(part)
        return
    hint, rest = hints[0], hints[1:]
    meant = all(foreign.isdisjoint(formula.free) for formula in hint.formulas)
    successors = applied(hint, part, hypotheses) if meant else []
    for formula in hint.formulas if successors else ():
        yield Step(replace(part, goal=well_definedness(formula)), is_condition=True)
    if successors and hint.kind is Kind.LEMMA and hint.claim:
        yield Step(replace(part, goal=hint.claim))
    for successor in successors or [part]:
        yield from follow(rest, successor, hypotheses, foreign)


def applied(hint: Hint, part: Part, hypotheses: Sequence[Hypothesis]) -> list[Part]:
    match hint.kind:
        case Kind.LEMMA if hint.claim:
            return [part.assuming(hint.claim)]
        case Kind.CASES if hint.claim:
            return [part.assuming(hint.claim), part.assuming(make.negation(hint.claim))]
        case Kind.WITNESS if goal := instantiated(part.goal, Op.EXISTS, hint.values):
            return [replace(part, goal=goal)]
        case Kind.INSTANTIATE:
            found = [instantiated(fact, Op.FORALL, hint.values) for fact in candidates(hypotheses, hint.names[0])]
            return [part.assuming(make.conjunction(filter(None, found)))] if any(found) else []
        case Kind.UNFOLD:
            facts = [*(fact.formula for fact in hypotheses), *part.given]
            for name, value in equations(facts):
                if name.value in hint.names:
                    again = [make.substitute(premise, {name.value: value}) for premise in part.premises]
                    part = replace(part, goal=make.substitute(part.goal, {name.value: value}))
                    part = part.assuming(make.conjunction(again))
            return [part]
    return []
