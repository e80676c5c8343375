"""Infers the types in one formula, by unification."""

from collections.abc import Mapping
from itertools import count, pairwise
from typing import NamedTuple

from obligato.core.codes import Code
from obligato.core.messages import shortened
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.make import rename_bound
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import (
    ARROWS,
    COMPARISONS,
    Formula,
    Op,
    assigned,
    preorder,
    right_sides,
)
from obligato.languages.eventb.syntax.formula.types import (
    BOOL,
    INT,
    Basic,
    Power,
    Product,
    Type,
    basic_types,
    is_carrier,
)

# A type variable is a basic type whose name starts with "?", which no carrier set's can.
_A, _B, _C, _D = (Basic(f"?{letter}") for letter in "abcd")


def _relation(left: Type, right: Type) -> Type:
    return Power(Product(left, right))


class _Signature(NamedTuple):
    operands: tuple[Type, ...]
    """The last of these stands for any further operands too."""
    result: Type | None = None
    """This is None for a predicate or an assignment."""


_SETS, _AB = Power(_A), _relation(_A, _B)
_SIGNATURES: dict[Op, _Signature] = {
    **dict.fromkeys((Op.EQUAL, Op.NOT_EQUAL), _Signature((_A,))),
    **dict.fromkeys(COMPARISONS, _Signature((INT,))),
    **dict.fromkeys((Op.IN, Op.NOT_IN, Op.BECOMES_IN), _Signature((_A, _SETS))),
    **dict.fromkeys((Op.SUBSET, Op.NOT_SUBSET, Op.PROPER_SUBSET, Op.NOT_PROPER_SUBSET), _Signature((_SETS,))),
    **dict.fromkeys((Op.FINITE, Op.PARTITION), _Signature((_SETS,))),
    **dict.fromkeys(ARROWS, _Signature((_SETS, Power(_B)), Power(_AB))),
    **dict.fromkeys((Op.UNION, Op.INTER, Op.SET_MINUS, Op.EMPTY), _Signature((_SETS,), _SETS)),
    **dict.fromkeys((Op.DOMAIN_RESTRICT, Op.DOMAIN_SUBTRACT), _Signature((_SETS, _AB), _AB)),
    **dict.fromkeys((Op.RANGE_RESTRICT, Op.RANGE_SUBTRACT), _Signature((_AB, Power(_B)), _AB)),
    **dict.fromkeys((Op.PLUS, Op.MINUS, Op.NEGATE, Op.TIMES, Op.DIVIDE, Op.MOD, Op.POWER), _Signature((INT,), INT)),
    **dict.fromkeys((Op.TRUE, Op.FALSE, Op.BOOL_OF), _Signature((), BOOL)),
    **dict.fromkeys((Op.INTEGERS, Op.NATURALS, Op.POSITIVES, Op.INTERVAL), _Signature((INT,), Power(INT))),
    **dict.fromkeys((Op.PRED, Op.SUCC), _Signature((), _relation(INT, INT))),
    **dict.fromkeys((Op.POWERSET, Op.POWERSET1), _Signature((_SETS,), Power(_SETS))),
    **dict.fromkeys((Op.MIN, Op.MAX), _Signature((Power(INT),), INT)),
    **dict.fromkeys((Op.UNION_OF, Op.INTER_OF), _Signature((Power(_SETS),), _SETS)),
    **dict.fromkeys((Op.BIG_UNION, Op.BIG_INTER), _Signature((_SETS,), _SETS)),
    **dict.fromkeys((Op.EXTENSION, Op.SET_OF), _Signature((_A,), _SETS)),
    Op.NUMBER: _Signature((), INT),
    Op.BOOLEANS: _Signature((), Power(BOOL)),
    Op.MAPLET: _Signature((_A, _B), Product(_A, _B)),
    Op.PRODUCT: _Signature((_SETS, Power(_B)), _AB),
    Op.OVERRIDE: _Signature((_AB,), _AB),
    Op.DIRECT_PRODUCT: _Signature((_AB, _relation(_A, _C)), _relation(_A, Product(_B, _C))),
    Op.PARALLEL_PRODUCT: _Signature((_AB, _relation(_C, _D)), _relation(Product(_A, _C), Product(_B, _D))),
    Op.APPLY: _Signature((_AB, _A), _B),
    Op.IMAGE: _Signature((_AB, _SETS), Power(_B)),
    Op.INVERSE: _Signature((_AB,), _relation(_B, _A)),
    Op.IDENTITY: _Signature((), _relation(_A, _A)),
    Op.FIRST: _Signature((), _relation(Product(_A, _B), _A)),
    Op.SECOND: _Signature((), _relation(Product(_A, _B), _B)),
    Op.DOMAIN: _Signature((_AB,), _SETS),
    Op.RANGE: _Signature((_AB,), Power(_B)),
    Op.CARD: _Signature((_SETS,), INT),
}
_MAX_TYPE_SIZE = 2000


def _is_type_variable(type_: Type) -> bool:
    return isinstance(type_, Basic) and type_.name[0] == "?"


def infer(formula: Formula, known: Mapping[str, Type]) -> Formula:
    """Return the formula with every type filled in, those of unknown free identifiers too, or raise FormulaError."""
    inference = _Inference()
    scope = {name: known.get(name) or inference.fresh() for name in formula.free}
    typed = inference.settle(inference.visit(formula, scope))
    # A carrier set is known by its name, so no bound variable may take the name of one that the formula is about.
    bound = {variable.value for node in preorder(typed) for variable in node.bound}
    if not bound:
        return typed
    hidden = bound & annotated_carriers(typed)
    return rename_bound(typed, hidden) if hidden else typed


def annotated_carriers(formula: Formula) -> set[str]:
    """Return the carrier sets in the formula's types. Before inference, those are the names used after `⦂`."""
    types = {part.type for node in preorder(formula) for part in (node, *node.bound) if part.type}
    return {basic.name for type_ in types for basic in basic_types(type_) if is_carrier(basic)}


class _Inference:
    def __init__(self) -> None:
        self.solutions: dict[Type, Type] = {}
        self.numbers = count()

    def fresh(self) -> Type:
        return Basic(f"?{next(self.numbers)}")

    def instance(self, pattern: Type, renaming: dict[Type, Type]) -> Type:
        """Return a type of a signature, with fresh type variables. `renaming` keeps those made so far."""
        if isinstance(pattern, Power):
            return Power(self.instance(pattern.element, renaming))
        if isinstance(pattern, Product):
            return Product(self.instance(pattern.left, renaming), self.instance(pattern.right, renaming))
        if _is_type_variable(pattern) and pattern not in renaming:
            renaming[pattern] = self.fresh()
        return renaming.get(pattern, pattern)

    def head(self, type_: Type) -> Type:
        """Replace a solved type variable by its solution, at the top of the type only."""
        while isinstance(type_, Basic) and type_ in self.solutions:
            type_ = self.solutions[type_]
        return type_

    def resolve(self, type_: Type) -> Type:
        """Replace every solved type variable in the type by its solution."""
        type_ = self.head(type_)
        if isinstance(type_, Power):
            return Power(self.resolve(type_.element))
        return Product(self.resolve(type_.left), self.resolve(type_.right)) if isinstance(type_, Product) else type_

    def unify(self, one: Type, other: Type) -> bool:
        one, other = self.head(one), self.head(other)
        if one == other:
            return True
        if _is_type_variable(other):
            one, other = other, one
        if _is_type_variable(one):
            if not self.fits_into(one, other):
                return False
            self.solutions[one] = other
            return True
        if isinstance(one, Basic) or isinstance(other, Basic) or type(one) is not type(other):
            return False
        return all(map(self.unify, one, other))

    def fits_into(self, variable: Type, solution: Type) -> bool:
        """Return whether the solution passes the occurs check, and is not too large.

        The size is bounded because a few equations can double a type again and again.
        """
        pending = [solution]
        for _ in range(_MAX_TYPE_SIZE):
            if not pending:
                return True
            part = self.head(pending.pop())
            if part == variable:
                return False
            if not isinstance(part, Basic):
                pending.extend(part)
        return False

    def require(self, operand: Formula, wanted: Type, written: Formula) -> None:
        """Unify the operand's type with the wanted one, or raise a FormulaError that quotes `written`."""
        assert operand.type is not None
        actual, needed = self.resolve(operand.type), self.resolve(wanted)
        if not self.unify(actual, needed):
            message = f"'{shortened(show(written))}' is {_describe(actual)}, but {_describe(needed)} is needed here"
            raise FormulaError(Code.TYPE, operand.span, message)

    def visit(self, formula: Formula, scope: Mapping[str, Type]) -> Formula:
        """Return the formula with a type on each expression. The types may still hold type variables."""
        op = formula.op
        if op is Op.IDENTIFIER:
            if formula.type is not None:
                raise FormulaError(Code.TYPE, formula.span, "⦂ gives a type only where a variable is bound: use ∈ here")
            return Formula(op, (), scope[formula.value], formula.value, (), formula.span)
        bound = tuple(Formula(v.op, (), v.type or self.fresh(), v.value, (), v.span) for v in formula.bound)
        if bound:
            scope = {**scope, **{variable.value: variable.type for variable in bound if variable.type}}
        args = tuple([self.visit(arg, scope) for arg in formula.args])
        typed = Formula(op, args, self.constrain(formula.with_args(*args)), formula.value, bound, formula.span)
        if formula.type is not None:
            self.require(typed, formula.type, formula)
        return typed

    def constrain(self, formula: Formula) -> Type | None:
        """Unify the operands' types as the operator demands, and return the type of the result."""
        op, args = formula.op, formula.args
        if op is Op.BECOMES:
            for variable, value in zip(assigned(formula), right_sides(formula), strict=True):
                assert variable.type is not None
                self.require(value, variable.type, value)
        elif op in (Op.COMPOSE, Op.BACK_COMPOSE):
            stops = [self.fresh() for _ in range(len(args) + 1)]
            in_order = args if op is Op.COMPOSE else args[::-1]
            for arg, (start, end) in zip(in_order, pairwise(stops), strict=True):
                self.require(arg, _relation(start, end), arg)
            return _relation(stops[0], stops[-1])
        elif signature := _SIGNATURES.get(op):
            renaming: dict[Type, Type] = {}
            for index, arg in enumerate([arg for arg in args if arg.type is not None]):
                pattern = signature.operands[min(index, len(signature.operands) - 1)]
                self.require(arg, self.instance(pattern, renaming), arg)
            return self.instance(signature.result, renaming) if signature.result else None
        return None

    def settle(self, formula: Formula) -> Formula:
        """Return the formula with its final types, or raise FormulaError if one is still unknown."""
        bound = tuple([self.settle(variable) for variable in formula.bound])
        args = tuple([self.settle(arg) for arg in formula.args])
        type_ = self.resolve(formula.type) if formula.type else None
        if type_ and not args and any(map(_is_type_variable, basic_types(type_))):
            advice = f"add '{formula.value} ∈ …'" if formula.op is Op.IDENTIFIER else "give it one with ⦂"
            raise FormulaError(Code.UNTYPED, formula.span, f"nothing fixes the type of '{show(formula)}': {advice}")
        return Formula(formula.op, args, type_, formula.value, bound, formula.span)


def _describe(type_: Type) -> str:
    """Return a phrase for a type in an error message, with "…" for each part that is unknown."""
    if not any(map(_is_type_variable, basic_types(type_))):
        if type_ == INT:
            return "an integer"
        return "a Boolean" if type_ == BOOL else f"a value of type {type_}"
    kind = "a pair" if isinstance(type_, Product) else "a value"
    if isinstance(type_, Power):
        kind = {Product: "a relation", Power: "a set of sets"}.get(type(type_.element), "a set")
    if all(map(_is_type_variable, basic_types(type_))):
        return kind
    text = str(type_)
    for variable in sorted(filter(_is_type_variable, basic_types(type_)), key=lambda basic: -len(basic.name)):
        text = text.replace(variable.name, "…")
    return f"{kind} of type {text}"
