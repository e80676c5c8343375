"""Builds the terms and atoms from which invariants are guessed, and tabulates their values over some states."""

import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice, permutations
from typing import Any

from obligato.algorithms.mining import mask_of
from obligato.languages.eventb.engine.evaluate.values import Rule
from obligato.languages.eventb.engine.explore.animation import State
from obligato.languages.eventb.semantics.shapes import atoms, is_name, unbound_parts
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import ARROWS, Formula, Op, preorder
from obligato.languages.eventb.syntax.formula.types import BOOL, INT, Power, Product, Type, element_of

_MOST_TERMS = 70
_MOST_OF_ONE_TYPE = 14
_MOST_INTEGER_TERMS = 20
_MOST_COMBINED = 8
_LARGEST_TERM = 14
# In the evaluator's steps, for one column.
_MOST_WORK = 40_000
_COLUMN_OPERATORS: dict[Op, Callable[[Any, Any], Any]] = {
    Op.EQUAL: operator.eq,
    Op.NOT_EQUAL: operator.ne,
    **dict.fromkeys((Op.AT_MOST, Op.SUBSET), operator.le),
    Op.LESS: operator.lt,
    Op.IN: lambda member, members: member in members,
    Op.UNION: operator.or_,
    Op.INTER: operator.and_,
    Op.SET_MINUS: operator.sub,
}


def size_of(formula: Formula) -> int:
    return sum(1 + len(node.bound) for node in preorder(formula))


def is_relation(term: Formula) -> bool:
    return isinstance(term.type, Power) and isinstance(term.type.element, Product)


class Table:
    """The values of formulas in some states. A set of rows is a bit mask."""

    def __init__(self, states: Sequence[State]) -> None:
        self.states, self.everywhere = states, (1 << len(states)) - 1
        self.columns: dict[Formula, list[Any]] = {}
        self.truths: dict[Formula, tuple[int, int]] = {}

    def column(self, formula: Formula) -> list[Any]:
        """Return the formula's value in each state. None stands for one that is undefined or cannot be computed."""
        if formula not in self.columns:
            self.columns[formula] = self._combined(formula) or list(self.evaluated(formula))
        return self.columns[formula]

    def _combined(self, formula: Formula) -> list[Any] | None:
        """Compute a column from those of the two operands, which is quicker than the evaluator.

        Return None if it cannot.
        """
        if (
            formula.op not in _COLUMN_OPERATORS
            or len(formula.args) != 2
            or formula.args[1].op in (*ARROWS, Op.POWERSET)
        ):
            return None
        (left, right), function = map(self.column, formula.args), _COLUMN_OPERATORS[formula.op]
        if Rule in {*map(type, left), *map(type, right)}:
            return None
        return [None if a is None or b is None else function(a, b) for a, b in zip(left, right, strict=True)]

    def evaluated(self, formula: Formula) -> Iterator[Any]:
        names, known, work = list(formula.free), dict[Any, Any](), 0
        for state in self.states:
            key = (state.evaluator, *map(state.values.get, names))
            if key not in known and work < _MOST_WORK:
                known[key] = state.value(formula)
                work += state.evaluator.steps
            yield known.get(key)

    def refutes(self, claim: Formula) -> bool:
        """Return whether the claim is false or undefined in some state."""
        if claim in self.truths:
            return bool(self.truths[claim][1])
        parts = (part for part in (claim, well_definedness(claim)) if part != make.TRUTH)
        return any(truth is False for part in parts for truth in self.evaluated(part))

    def masks(self, claim: Formula) -> tuple[int, int]:
        """Return the rows where the claim is true, and those where it is false."""
        if claim not in self.truths:
            opposite = make.negation(claim)
            if opposite in self.truths:
                return self.truths[opposite][::-1]
            column = self.column(claim)
            self.truths[claim] = mask_of(column), mask_of(truth is False for truth in column)
        return self.truths[claim]

    def is_total(self, term: Formula) -> bool:
        return all(value is not None and not isinstance(value, Rule) for value in self.column(term))


class Concepts:
    """The terms and atoms about the `changing` names. The `fixed` names may take part too."""

    def __init__(self, written: Sequence[Formula], changing: Sequence[Formula], fixed: Sequence[Formula]) -> None:
        self.written, self.changing, self.fixed = written, changing, fixed
        self.changing_names = {use.value for use in changing}
        self.allowed = self.changing_names | {use.value for use in fixed}

    def _is_allowed(self, formula: Formula) -> bool:
        return all(name in self.allowed or not is_name(use) for name, use in formula.free.items())

    def varies(self, formula: Formula) -> bool:
        return not self.changing_names.isdisjoint(formula.free)

    @cached_property
    def pieces(self) -> list[Formula]:
        parts = dict.fromkeys(part for formula in self.written for part in unbound_parts(formula))
        return [part for part in parts if self._is_allowed(part) and size_of(part) <= _LARGEST_TERM]

    @cached_property
    def numbers(self) -> list[int]:
        return sorted({int(piece.value) for piece in self.pieces if piece.op is Op.NUMBER})

    @cached_property
    def terms(self) -> dict[Type, list[Formula]]:
        """Return the terms of each type.

        Names come first, then what is composed of them: by the text, or as a domain, range, size or extreme.
        """
        used = {name for formula in self.written if self.varies(formula) for name in formula.free}
        names = [*self.changing, *sorted(self.fixed, key=lambda use: use.value not in used)]
        composed = []
        for name in names:
            if is_relation(name):
                composed += [make.domain(name), make.range_of(name)]
            if name.type == Power(INT) and self.varies(name):
                composed += [Formula(op, (name,), INT) for op in (Op.MAX, Op.MIN)]
            if make.is_set(name) and self.varies(name):
                composed.append(Formula(Op.CARD, (name,), INT))
        for piece in self.pieces:
            is_space = piece.op in (*ARROWS, Op.POWERSET, Op.POWERSET1, Op.MAPLET, Op.BOOL_OF)
            if piece.type and piece.args and piece.free and not is_space and not make.is_type_expression(piece):
                composed.append(piece)
        by_type: dict[Type, list[Formula]] = {}
        for term in islice(dict.fromkeys([*names, *sorted(composed, key=size_of)]), _MOST_TERMS + len(names)):
            by_type.setdefault(make.type_of(term), []).append(term)
        return {
            type_: terms[: _MOST_INTEGER_TERMS if type_ == INT else _MOST_OF_ONE_TYPE]
            for type_, terms in by_type.items()
        }

    @cached_property
    def modes(self) -> list[Formula]:
        """Return atoms that split the states in two, such as b = TRUE, s = ∅ and those in the text."""
        claims = []
        for name in self.changing:
            if name.type == BOOL:
                claims.append(make.predicate(Op.EQUAL, name, make.boolean(True)))
            elif name.type == INT or make.is_set(name):
                nothing = make.number(0) if name.type == INT else make.empty(name.type)
                claims.append(make.predicate(Op.EQUAL, name, nothing))
            else:
                claims += [make.predicate(Op.EQUAL, name, use) for use in self.fixed if use.type == name.type]
        stated = (atom for formula in self.written for atom in atoms(formula))
        claims += [
            atom for atom in stated if self.varies(atom) and self._is_allowed(atom) and size_of(atom) <= _LARGEST_TERM
        ]
        return distinct(claims)

    @cached_property
    def relations(self) -> list[Formula]:
        """Return the equations, memberships and orderings among the terms that are not modes."""
        claims = distinct(claim for terms in self.terms.values() for claim in self.among(terms) if self.varies(claim))
        modes = {claim for mode in self.modes for claim in (mode, make.negation(mode))}
        return [claim for claim in claims if claim not in modes]

    def among(self, terms: Sequence[Formula]) -> Iterator[Formula]:
        type_ = make.type_of(terms[0])
        yield from (make.predicate(Op.EQUAL, *pair) for pair in combinations(terms, 2))
        yield from (make.predicate(Op.IN, x, members) for x in terms for members in self.terms.get(Power(type_), ()))
        if type_ == INT:
            yield from (make.predicate(Op.AT_MOST, *pair) for pair in permutations(terms, 2))
            yield from (make.predicate(Op.AT_MOST, make.number(n), term) for term in terms for n in (0, 1))
        elif isinstance(type_, Power):
            yield from (make.predicate(Op.SUBSET, *pair) for pair in permutations(terms, 2))
            yield from (
                make.predicate(Op.EQUAL, make.closed(Op.INTER, *p), make.empty(type_)) for p in combinations(terms, 2)
            )
            yield from self._compositions(terms[:_MOST_COMBINED], type_)

    def _compositions(self, sets: Sequence[Formula], type_: Power) -> Iterator[Formula]:
        """Yield equations between one set and a union, image, inverse or interval of other terms."""
        singles = [make.extension([x], type_.element) for x in self.terms.get(type_.element, ())[:3] if is_name(x)]
        wholes = [*sets, *([make.type_expression(type_.element)] if type_.element != INT else [])]
        built = [make.closed(Op.UNION, *pair) for pair in combinations([*sets, *singles], 2) if pair[0] in sets]
        built += [make.closed(Op.UNION, *three) for three in combinations([s for s in sets if s in self.changing], 3)]
        for relation in (
            term for terms in self.terms.values() for term in terms if is_name(term) and is_relation(term)
        ):
            for way in (relation, make.inverse(relation)):
                pair = element_of(way.type)
                sources = self.terms.get(Power(pair.left), ()) if isinstance(pair, Product) else ()
                if isinstance(pair, Product) and pair.right == type_.element:
                    built += [Formula(Op.IMAGE, (way, source), type_) for source in sources[:4]]
            if make.inverse(relation).type == type_:
                built.append(make.inverse(relation))
        if type_ == Power(INT):
            ends = [*(term for term in self.terms.get(INT, ())[:5] if is_name(term))]
            ends += [
                make.closed(op, end, make.number(1)) for end in ends if self.varies(end) for op in (Op.PLUS, Op.MINUS)
            ]
            spans = (pair for pair in permutations([*ends, make.number(0), make.number(1)], 2) if pair[1].free)
            built += [Formula(Op.INTERVAL, pair, type_) for pair in spans if pair[0].free.keys() != pair[1].free.keys()]
        for whole in wholes:
            built = [part for part in built if part.op is not Op.INTERVAL or whole in self.changing]
            yield from (make.predicate(Op.EQUAL, whole, part) for part in built if whole not in part.args)


def distinct(claims: Iterable[Formula]) -> list[Formula]:
    """Return the claims without repeats. Of a claim and its negation, keep the first."""
    kept: dict[Formula, None] = {}
    for claim in claims:
        if make.negation(claim) not in kept:
            kept[claim] = None
    return list(kept)


def renamed_to(formula: Formula, slots: Sequence[Formula], lasting: Collection[str]) -> Iterator[Formula]:
    """Yield the formula with slots in the place of its parameters and bound names, in every way that fits."""
    passing = [use for name, use in formula.free.items() if is_name(use) and name not in lasting]
    if not passing:
        return
    for chosen in permutations(slots, len(passing)):
        if all(use.type == slot.type for use, slot in zip(passing, chosen, strict=True)):
            yield make.substitute(formula, {use.value: slot for use, slot in zip(passing, chosen, strict=True)})
