"""Builds the tableau of an LTL formula on demand: what must hold now, and what is left for the next position.

Formulas are first put in negation normal form. Those are interned, so equal ones are one object, and the search
hashes and compares them by identity.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, ParamSpec, TypeAlias, assert_never

from obligato.core.frozen import Frozen
from obligato.search.formulas import Atom, Binary, BinaryOperator, Formula, Unary, UnaryOperator


class _Constant(Frozen):
    truth: bool


class _Literal(Frozen):
    atom: int
    truth: bool


class _Next(Frozen):
    operand: "NormalForm"


class _And(Frozen):
    left: "NormalForm"
    right: "NormalForm"


class _Or(Frozen):
    left: "NormalForm"
    right: "NormalForm"


class _Until(Frozen):
    left: "NormalForm"
    right: "NormalForm"


class _Release(Frozen):
    left: "NormalForm"
    right: "NormalForm"


NormalForm: TypeAlias = _Constant | _Literal | _Next | _And | _Or | _Until | _Release
Obligations: TypeAlias = frozenset[NormalForm]


class Expansion(NamedTuple):
    """An expansion is one way to meet some obligations at one position."""

    later: Obligations
    """These must hold from the next position on."""
    postponed: Obligations
    """These are the untils whose right side is still awaited."""


_Fields = ParamSpec("_Fields")
_INTERNED: dict[tuple[Any, ...], NormalForm] = {}


def _make(kind: Callable[_Fields, NormalForm], *fields: _Fields.args, **named: _Fields.kwargs) -> NormalForm:
    """Return the one formula that has this kind and these fields."""
    return _INTERNED.setdefault((kind, *fields, *named.items()), kind(*fields, **named))


def normal_form(formula: Formula, truth: bool) -> NormalForm:
    """Return the formula, or its negation if `truth` is false, with negation on atoms only."""
    match formula:
        case Atom():
            return _make(_Literal, formula.index, truth)
        case Unary():
            return _normal_unary(formula.operator, formula.operand, truth)
        case Binary():
            return _normal_binary(formula.operator, formula.left, formula.right, truth)
        case _:
            assert_never(formula)


def _normal_unary(operator: UnaryOperator, operand: Formula, truth: bool) -> NormalForm:
    match operator:
        case UnaryOperator.NOT:
            return normal_form(operand, not truth)
        case UnaryOperator.NEXT:
            return _make(_Next, normal_form(operand, truth))
        case UnaryOperator.ALWAYS | UnaryOperator.EVENTUALLY:
            is_eventual = (operator is UnaryOperator.EVENTUALLY) == truth
            if is_eventual:
                return _make(_Until, _make(_Constant, True), normal_form(operand, truth))
            return _make(_Release, _make(_Constant, False), normal_form(operand, truth))
        case _:
            assert_never(operator)


def _normal_binary(operator: BinaryOperator, left: Formula, right: Formula, truth: bool) -> NormalForm:
    kind: Callable[[NormalForm, NormalForm], NormalForm]
    match operator:
        case BinaryOperator.IMPLIES:
            return _normal_binary(BinaryOperator.OR, Unary(UnaryOperator.NOT, left), right, truth)
        case BinaryOperator.IFF | BinaryOperator.XOR:
            forwards = Binary(BinaryOperator.IMPLIES, left, right)
            backwards = Binary(BinaryOperator.IMPLIES, right, left)
            return _normal_binary(BinaryOperator.AND, forwards, backwards, truth == (operator is BinaryOperator.IFF))
        case BinaryOperator.AND:
            kind = _And if truth else _Or
        case BinaryOperator.OR:
            kind = _Or if truth else _And
        case BinaryOperator.UNTIL:
            kind = _Until if truth else _Release
        case BinaryOperator.RELEASE:
            kind = _Release if truth else _Until
        case _:
            assert_never(operator)
    return _make(kind, normal_form(left, truth), normal_form(right, truth))


@cache
def sort_key(formula: NormalForm) -> str:
    """Return the formula in prefix notation.

    This order decides which counterexample is found, and baselines hold hashes of those. So it must stay as it is.
    """
    match formula:
        case _Constant():
            return f"always{formula.truth}"
        case _Literal():
            return f"is{formula.atom},{formula.truth}"
        case _Next():
            return f"X{sort_key(formula.operand)}"
        case _And():
            symbol = "&&"
        case _Or():
            symbol = "||"
        case _Until():
            symbol = "U"
        case _Release():
            symbol = "R"
        case _:
            assert_never(formula)
    return symbol + sort_key(formula.left) + sort_key(formula.right)


@cache
def minimal_expansions(obligations: Obligations, truths: tuple[bool, ...]) -> list[Expansion]:
    """Return the ways to meet the obligations under these truths of the atoms. None asks more than another."""
    ways = dict.fromkeys(_expansions(sorted(obligations, key=sort_key), truths, frozenset(), frozenset()))
    return [
        way
        for way in ways
        if not any(other != way and other.later <= way.later and other.postponed <= way.postponed for other in ways)
    ]


def _expansions(
    pending: Sequence[NormalForm], truths: Sequence[bool], later: Obligations, postponed: Obligations
) -> Iterator[Expansion]:
    """Yield each way to meet the pending obligations at this position."""
    if not pending:
        yield Expansion(later, postponed)
        return
    formula, rest = pending[0], pending[1:]
    match formula:
        case _Constant():
            if formula.truth:
                yield from _expansions(rest, truths, later, postponed)
        case _Literal():
            if truths[formula.atom] == formula.truth:
                yield from _expansions(rest, truths, later, postponed)
        case _Next():
            yield from _expansions(rest, truths, later | {formula.operand}, postponed)
        case _And():
            yield from _expansions([formula.left, formula.right, *rest], truths, later, postponed)
        case _Or():
            yield from _expansions([formula.left, *rest], truths, later, postponed)
            yield from _expansions([formula.right, *rest], truths, later, postponed)
        case _Until():
            yield from _expansions([formula.right, *rest], truths, later, postponed)
            yield from _expansions([formula.left, *rest], truths, later | {formula}, postponed | {formula})
        case _Release():
            yield from _expansions([formula.left, formula.right, *rest], truths, later, postponed)
            yield from _expansions([formula.right, *rest], truths, later | {formula}, postponed)
        case _:
            assert_never(formula)
