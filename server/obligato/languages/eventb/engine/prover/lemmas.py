"""Chooses and instantiates the lemmas about finite, card, min, max and powers that some formulas need.

The lemmas are in `lemmas.txt` and in `_built_in`. The prover trusts them, so each must be true.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, reduce
from importlib.resources import files
from typing import NamedTuple

from obligato.languages.eventb.semantics.inference import infer
from obligato.languages.eventb.semantics.shapes import bounded_set
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.parser import parse
from obligato.languages.eventb.syntax.formula.tree import (
    ARROWS,
    ASSOCIATIVE,
    FUNCTION_ARROWS,
    INJECTIVE_ARROWS,
    SURJECTIVE_ARROWS,
    TOTAL_ARROWS,
    Formula,
    Op,
    conjuncts,
    preorder,
)
from obligato.languages.eventb.syntax.formula.types import INT, Power, Type, basic_types, element_of

_MOST_INSTANCES = 150
_MEASURES = (Op.FINITE, Op.CARD, Op.MIN, Op.MAX, Op.POWER)
_FACTS = (Op.IN, Op.SUBSET, Op.PROPER_SUBSET, Op.EQUAL, Op.PARTITION)
Match = dict[str, Formula]


class Lemma(NamedTuple):
    for_solver: bool
    """The solver instantiates this lemma by its trigger. Any other lemma is instantiated here."""
    triggers: tuple[Formula, ...]
    text: str


class Instance(NamedTuple):
    variables: tuple[Formula, ...]
    trigger: tuple[Formula, ...]
    claim: Formula


class Occurrence(NamedTuple):
    formula: Formula
    variables: tuple[Formula, ...]
    """These are the identifiers of the formula that are bound around it."""


@cache
def library() -> list[Lemma]:
    text = (files(__package__) / "lemmas.txt").read_text("utf-8")
    # Primed, a lemma's variables cannot be taken for a model's carrier sets.
    rows = re.findall(r"^(when|for) (.*?): (.*)$", re.sub(r"\b([A-Za-z])\b", r"\1'", text), re.MULTILINE)
    return [Lemma(kind == "for", tuple(map(_parse_trigger, head.split(", "))), fact) for kind, head, fact in rows]


def _parse_trigger(text: str) -> Formula:
    return parse(text, "predicate" if re.search("finite|[∈⊆⊂=]", text) else "expression")


@lru_cache(maxsize=5_000)
def typed_lemma(lemma: Lemma, types: tuple[tuple[str, Type], ...]) -> Instance | None:
    """Return the lemma with these types for its variables, or None if it is not about these types."""
    stated = [make.predicate(Op.EQUAL, p, p) if p.op in _MEASURES[1:] else p for p in lemma.triggers]
    try:
        *triggers, claim = infer(Formula(Op.AND, (*stated, parse(lemma.text, "predicate"))), dict(types)).args
    except FormulaError:
        return None
    trigger = tuple(p.args[0] if p.op is not q.op else p for p, q in zip(triggers, lemma.triggers, strict=True))
    return Instance(tuple(claim.free.values()), trigger, claim)


def _covers(weaker: Op, arrow: Op) -> bool:
    """Return whether every relation in an `arrow` set is also in the `weaker` one."""
    demands = (FUNCTION_ARROWS, INJECTIVE_ARROWS, SURJECTIVE_ARROWS, TOTAL_ARROWS)
    return weaker in ARROWS and arrow in ARROWS and all(arrow in kind for kind in demands if weaker in kind)


def _matches(pattern: Formula, term: Formula, bindings: Match) -> bool:
    """Return whether the term fits the pattern, and add the values of its identifiers to `bindings`.

    This is only a guide: whatever is substituted in a lemma, the result is true.
    """
    if pattern.op is Op.IDENTIFIER:
        return bindings.setdefault(pattern.value, term) == term
    if bounded := bounded_set(pattern):
        return term.op is bounded[0] and _matches(bounded[1], term.args[0], bindings)
    args = term.args
    if pattern.op is term.op and term.op in ASSOCIATIVE and len(args) > 2:
        args = (term.with_args(*args[:-1]), args[-1]) if term.op not in (Op.COMPOSE, Op.BACK_COMPOSE) else ()
    alike = (pattern.op is term.op or _covers(pattern.op, term.op)) and len(pattern.args) == len(args)
    return alike and all(_matches(part, arg, bindings) for part, arg in zip(pattern.args, args, strict=True))


@lru_cache(maxsize=20_000)
def _occurrences(formula: Formula, around: tuple[Formula, ...] = ()) -> tuple[Occurrence, ...]:
    """Return the terms and predicates in the formula that can trigger a lemma."""
    places = []
    pending = [(formula, {variable.value: variable for variable in around})]
    while pending:
        node, scope = pending.pop()
        terms = [node] if node.op in _MEASURES or (node.op in _FACTS and isinstance(node.args[0].type, Power)) else []
        if node.op is Op.CARD:
            terms.append(make.predicate(Op.FINITE, node.args[0]))
        elif bounded := bounded_set(node):
            terms.append(Formula(bounded[0], (bounded[1],), INT))
        places += [Occurrence(term, tuple(scope[name] for name in term.free if name in scope)) for term in terms]
        inner = {**scope, **{variable.value: variable for variable in node.bound}} if node.bound else scope
        pending += [(arg, inner) for arg in reversed(node.args)]
    return tuple(places)


def lemmas_for(formulas: Iterable[Formula], rounds: int) -> list[Instance]:
    """Return the lemma instances for the formulas.

    Each round instantiates the library on the terms that the round before brought in.
    """
    seen = dict.fromkeys(place for formula in formulas for place in _occurrences(formula))
    if not any(place.formula.op in _MEASURES for place in seen):
        return []
    facts = [place for place in seen if place.formula.op in _FACTS]
    chosen: dict[Instance, None] = {}
    for round_number in range(rounds + 1):
        present = {place.formula for place in seen}
        by_operator: dict[Op, list[Occurrence]] = defaultdict(list)
        for place in (*facts, *(place for place in seen if place.formula.op in _MEASURES)):
            by_operator[place.formula.op].append(place)
        general = [one for lemma in library() if lemma.for_solver for one in _instances(lemma, by_operator, present)]
        chosen |= dict.fromkeys(general)
        if round_number < rounds:
            special = [
                i for lemma in library() if not lemma.for_solver for i in _instances(lemma, by_operator, present)
            ]
            special += [i for places in by_operator.values() for place in places for i in _built_in(place, present)]
            for instance in special:
                if instance not in chosen and len(chosen) < _MOST_INSTANCES:
                    chosen[instance] = None
                    seen |= dict.fromkeys(_occurrences(instance.claim, instance.variables))
    return list(chosen)


def _instances(lemma: Lemma, by_operator: dict[Op, list[Occurrence]], present: set[Formula]) -> Iterator[Instance]:
    first = lemma.triggers[0]
    bounded = bounded_set(first)
    operator = bounded[0] if bounded else first.op
    for term, variables in by_operator[operator]:
        bindings: Match = {}
        if not _matches(first, term, bindings):
            continue
        general = typed_lemma(lemma, tuple((name, make.type_of(value)) for name, value in bindings.items()))
        if general and lemma.for_solver:
            yield general
        elif general:
            trigger = tuple(make.substitute(part, bindings) for part in general.trigger)
            if present.issuperset(trigger[1:]):
                yield Instance(variables, trigger[-1:], make.substitute(general.claim, bindings))


def _built_in(place: Occurrence, present: set[Formula]) -> Iterator[Instance]:
    """Yield the lemmas that no pattern can state, since they depend on a type or on the number of operands."""
    term, variables = place
    members = term.args[0]

    def finite(part: Formula) -> Formula:
        return make.predicate(Op.FINITE, part)

    def card(part: Formula) -> Formula:
        return Formula(Op.CARD, (part,), INT)

    if term.op is Op.FINITE:
        for superset in _sources_of(members):
            yield Instance(variables, (term,), make.implication(finite(superset), term))
    elif term.op is Op.CARD and members.type == Power(INT) and members.op is not Op.INTERVAL:
        for span in (node for node in preorder(members) if node.op is Op.INTERVAL):
            if all(members.free.get(name) == use for name, use in span.free.items()):
                inside, around = (make.predicate(Op.SUBSET, *sides) for sides in ((members, span), (span, members)))
                at_most, at_least = (make.predicate(op, term, card(span)) for op in (Op.AT_MOST, Op.AT_LEAST))
                sizes = make.conjunction([finite(members), at_most, make.implication(around, at_least)])
                yield Instance(variables, (term,), make.implication(inside, sizes))
    elif term.op is Op.PARTITION and len(term.args) > 1 and not present.isdisjoint(map(finite, term.args)):
        parts = term.args[1:]
        facts = [make.predicate(Op.IFF, finite(members), make.conjunction(map(finite, parts)))]
        if not present.isdisjoint(map(card, term.args)):
            total = Formula(Op.PLUS, (make.number(0), *map(card, parts)), INT)
            facts.append(make.implication(finite(members), make.predicate(Op.EQUAL, card(members), total)))
        yield Instance(variables, (finite(members),), make.implication(term, make.conjunction(facts)))


def _sources_of(members: Formula) -> Iterator[Formula]:
    """Yield sets that are at least as large as this one, so that it is finite if one of them is."""
    if INT not in basic_types(element_of(members.type)) and not make.is_type_expression(members):
        yield make.type_expression(element_of(members.type))
    if members.op is Op.SET_OF:
        names = {variable.value for variable in members.bound}
        ranges = [part.args for part in conjuncts(members.args[0]) if part.op is Op.IN]
        ranges = [(pattern, source) for pattern, source in ranges if names.isdisjoint(source.free)]
        yield from (source for pattern, source in ranges if names.issubset(_pattern_names(pattern)))
        each = [next((source for pattern, source in ranges if pattern == name), None) for name in members.bound]
        if len(each) > 1 and all(each):
            yield reduce(make.product, filter(None, each))
        if len(members.bound) == 1 and members.args[1] != members.bound[0]:
            name = members.bound[0]
            yield Formula(Op.SET_OF, (members.args[0], name), Power(make.type_of(name)), bound=members.bound)


def _pattern_names(pattern: Formula) -> set[str]:
    """Return the identifiers whose values the pattern's value determines."""
    if pattern.op is Op.MAPLET:
        return _pattern_names(pattern.args[0]) | _pattern_names(pattern.args[1])
    return {pattern.value} if pattern.op is Op.IDENTIFIER else set()
