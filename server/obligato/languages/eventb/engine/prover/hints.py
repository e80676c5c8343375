"""Applies proof hints. Each turns a subgoal into subgoals that together entail it, whatever the hint says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from obligato.languages.eventb.engine.prover.goals import Subgoal
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.semantics.shapes import equations
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts


class HintKind(StrEnum):
    INSTANTIATE = "instantiate"
    CASES = "cases"
    LEMMA = "lemma"
    WITNESS = "witness"
    UNFOLD = "unfold"
    USING = "using"


@dataclass(frozen=True)
class Hint:
    kind: HintKind
    names: tuple[str, ...] = ()
    """These are the labels of hypotheses, or the identifiers to unfold."""
    claim: Formula | None = None
    values: tuple[tuple[str, Formula], ...] = ()

    @property
    def formulas(self) -> list[Formula]:
        return [self.claim] if self.claim else [value for _, value in self.values]


@dataclass(frozen=True)
class Step:
    subgoal: Subgoal
    is_condition: bool = False
    """The goal says that a hint is well defined, so it cannot be assumed to be well defined itself."""


def _instantiated(quantifier: Formula, op: Op, values: Sequence[tuple[str, Formula]]) -> Formula | None:
    """Return the body with the values put in, or None unless it is a quantifier of this kind with these variables."""
    types = {variable.value: variable.type for variable in quantifier.bound}
    if quantifier.op is not op or any(types.get(name) != value.type for name, value in values):
        return None
    others = [variable for variable in quantifier.bound if variable.value not in dict(values)]
    return make.substitute(make.quantified(op, others, quantifier.args[0]), dict(values))


def candidates(hypotheses: Sequence[Hypothesis], label: str) -> list[Formula]:
    """Return the conjuncts of the hypotheses with this label."""
    return [subgoal for fact in hypotheses if fact.is_called(label) for subgoal in conjuncts(fact.formula)]


def hinted_instances(hints: Sequence[Hint], hypotheses: Sequence[Hypothesis]) -> Iterator[Formula]:
    """Yield what each `instantiate` hint that applies derives from the hypotheses."""
    for hint in hints:
        if hint.kind is HintKind.INSTANTIATE:
            instances = [_instantiated(fact, Op.FORALL, hint.values) for fact in candidates(hypotheses, hint.names[0])]
            if any(instances):
                yield make.conjunction(filter(None, instances))


def follow(
    hints: Sequence[Hint], subgoal: Subgoal, hypotheses: Sequence[Hypothesis], foreign: set[str]
) -> Iterator[Step]:
    """Yield the steps to prove once the hints are applied in order.

    `foreign` are the constants of the goal's other subgoals: a hint that mentions one is meant for them.
    """
    if not hints:
        yield Step(subgoal)
        return
    hint, rest = hints[0], hints[1:]
    is_for_this_subgoal = all(foreign.isdisjoint(formula.free) for formula in hint.formulas)
    successors = _applied(hint, subgoal, hypotheses) if is_for_this_subgoal else []
    if not successors:
        yield from follow(rest, subgoal, hypotheses, foreign)
        return
    for formula in hint.formulas:
        yield Step(replace(subgoal, goal=well_definedness(formula)), is_condition=True)
    if hint.kind is HintKind.LEMMA and hint.claim:
        yield Step(replace(subgoal, goal=hint.claim))
    for successor in successors:
        yield from follow(rest, successor, hypotheses, foreign)


def _applied(hint: Hint, subgoal: Subgoal, hypotheses: Sequence[Hypothesis]) -> list[Subgoal]:
    """Return the subgoals that the hint makes of this one, or none if it does not apply."""
    match hint.kind:
        case HintKind.LEMMA if hint.claim:
            return [subgoal.assuming(hint.claim)]
        case HintKind.CASES if hint.claim:
            return [subgoal.assuming(hint.claim), subgoal.assuming(make.negation(hint.claim))]
        case HintKind.WITNESS if goal := _instantiated(subgoal.goal, Op.EXISTS, hint.values):
            return [replace(subgoal, goal=goal)]
        case HintKind.INSTANTIATE:
            return [subgoal.assuming(instance) for instance in hinted_instances([hint], hypotheses)]
        case HintKind.UNFOLD:
            facts = [*(fact.formula for fact in hypotheses), *subgoal.given]
            for name, value in equations(facts):
                if name.value in hint.names:
                    again = [make.substitute(premise, {name.value: value}) for premise in subgoal.premises]
                    subgoal = replace(subgoal, goal=make.substitute(subgoal.goal, {name.value: value}))
                    subgoal = subgoal.assuming(make.conjunction(again))
            return [subgoal]
    return []
