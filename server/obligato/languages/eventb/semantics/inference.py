"""Type inference for one formula, by unification."""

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
A, B, C, D = (Basic(f"?{letter}") for letter in "abcd")


def relation(left: Type, right: Type) -> Type:
    return Power(Product(left, right))


class Signature(NamedTuple):
    operands: tuple[Type, ...]
    """The last stands for any further operands too."""
    result: Type | None = None


SETS, AB = Power(A), relation(A, B)
SIGNATURES: dict[Op, Signature] = {
    **dict.fromkeys((Op.EQUAL, Op.NOT_EQUAL), Signature((A,))),
    **dict.fromkeys(COMPARISONS, Signature((INT,))),
    **dict.fromkeys((Op.IN, Op.NOT_IN, Op.BECOMES_IN), Signature((A, SETS))),
    **dict.fromkeys((Op.SUBSET, Op.NOT_SUBSET, Op.PROPER_SUBSET, Op.NOT_PROPER_SUBSET), Signature((SETS,))),
    **dict.fromkeys((Op.FINITE, Op.PARTITION), Signature((SETS,))),
    **dict.fromkeys(ARROWS, Signature((SETS, Power(B)), Power(AB))),
    **dict.fromkeys((Op.UNION, Op.INTER, Op.SET_MINUS, Op.EMPTY), Signature((SETS,), SETS)),
    **dict.fromkeys((Op.DOMAIN_RESTRICT, Op.DOMAIN_SUBTRACT), Signature((SETS, AB), AB)),
    **dict.fromkeys((Op.RANGE_RESTRICT, Op.RANGE_SUBTRACT), Signature((AB, Power(B)), AB)),
    **dict.fromkeys((Op.PLUS, Op.MINUS, Op.NEGATE, Op.TIMES, Op.DIVIDE, Op.MOD, Op.POWER), Signature((INT,), INT)),
    **dict.fromkeys((Op.TRUE, Op.FALSE, Op.BOOL_OF), Signature((), BOOL)),
    **dict.fromkeys((Op.INTEGERS, Op.NATURALS, Op.POSITIVES, Op.INTERVAL), Signature((INT,), Power(INT))),
    **dict.fromkeys((Op.PRED, Op.SUCC), Signature((), relation(INT, INT))),
    **dict.fromkeys((Op.POWERSET, Op.POWERSET1), Signature((SETS,), Power(SETS))),
    **dict.fromkeys((Op.MIN, Op.MAX), Signature((Power(INT),), INT)),
    **dict.fromkeys((Op.UNION_OF, Op.INTER_OF), Signature((Power(SETS),), SETS)),
    **dict.fromkeys((Op.BIG_UNION, Op.BIG_INTER), Signature((SETS,), SETS)),
    **dict.fromkeys((Op.EXTENSION, Op.SET_OF), Signature((A,), SETS)),
    Op.NUMBER: Signature((), INT),
    Op.BOOLEANS: Signature((), Power(BOOL)),
    Op.MAPLET: Signature((A, B), Product(A, B)),
    Op.PRODUCT: Signature((SETS, Power(B)), AB),
    Op.OVERRIDE: Signature((AB,), AB),
    Op.DIRECT_PRODUCT: Signature((AB, relation(A, C)), relation(A, Product(B, C))),
    Op.PARALLEL_PRODUCT: Signature((AB, relation(C, D)), relation(Product(A, C), Product(B, D))),
    Op.APPLY: Signature((AB, A), B),
    Op.IMAGE: Signature((AB, SETS), Power(B)),
    Op.INVERSE: Signature((AB,), relation(B, A)),
    Op.IDENTITY: Signature((), relation(A, A)),
    Op.FIRST: Signature((), relation(Product(A, B), A)),
    Op.SECOND: Signature((), relation(Product(A, B), B)),
    Op.DOMAIN: Signature((AB,), SETS),
    Op.RANGE: Signature((AB,), Power(B)),
    Op.CARD: Signature((SETS,), INT),
}
MAX_TYPE_SIZE = 2000


def is_variable(type_: Type) -> bool:
    return isinstance(type_, Basic) and type_.name[0] == "?"


def infer(formula: Formula, known: Mapping[str, Type]) -> Formula:
    """The formula with every type filled in, those of unknown free identifiers too. Raises FormulaError."""
    inference = Inference()
    scope = {name: known.get(name) or inference.fresh() for name in formula.free}
    typed = inference.settle(inference.visit(formula, scope))
    # A carrier set is known by its name, so no bound variable may take the name of one that the formula is about.
    bound = {variable.value for node in preorder(typed) for variable in node.bound}
    hidden = bound and bound & annotated_carriers(typed)
    return rename_bound(typed, hidden) if hidden else typed


def annotated_carriers(formula: Formula) -> set[str]:
    """The carrier sets in its types. Before inference, those are the names used after `⦂`."""
    types = {part.type for node in preorder(formula) for part in (node, *node.bound) if part.type}
    return {basic.name for type_ in types for basic in basic_types(type_) if is_carrier(basic)}


class Inference:
    def __init__(self) -> None:
        self.solutions: dict[Type, Type] = {}
        self.numbers = count()

    def fresh(self) -> Type:
        return Basic(f"?{next(self.numbers)}")

    def instance(self, pattern: Type, renaming: dict[Type, Type]) -> Type:
        if isinstance(pattern, Power):
            return Power(self.instance(pattern.element, renaming))
        if isinstance(pattern, Product):
            return Product(self.instance(pattern.left, renaming), self.instance(pattern.right, renaming))
        if is_variable(pattern) and pattern not in renaming:
            renaming[pattern] = self.fresh()
        return renaming.get(pattern, pattern)

    def head(self, type_: Type) -> Type:
        while isinstance(type_, Basic) and type_ in self.solutions:
            type_ = self.solutions[type_]
        return type_

    def resolve(self, type_: Type) -> Type:
        type_ = self.head(type_)
        if isinstance(type_, Power):
            return Power(self.resolve(type_.element))
        return Product(self.resolve(type_.left), self.resolve(type_.right)) if isinstance(type_, Product) else type_

    def unify(self, one: Type, other: Type) -> bool:
        one, other = self.head(one), self.head(other)
        if one == other:
            return True
        if is_variable(other):
            one, other = other, one
        if is_variable(one):
            if not self.fits_into(one, other):
                return False
            self.solutions[one] = other
            return True
        if isinstance(one, Basic) or isinstance(other, Basic) or type(one) is not type(other):
            return False
        return all(map(self.unify, one, other))

    def fits_into(self, variable: Type, solution: Type) -> bool:
        """The occurs check, with a bound on size, as a few equations can double a type again and again."""
        pending = [solution]
        for _ in range(MAX_TYPE_SIZE):
            if not pending:
                return True
            part = self.head(pending.pop())
            if part == variable:
                return False
            if not isinstance(part, Basic):
                pending.extend(part)
        return False

    def require(self, operand: Formula, wanted: Type, written: Formula) -> None:
        assert operand.type is not None
        found, needed = self.resolve(operand.type), self.resolve(wanted)
        if not self.unify(found, needed):
            message = f"'{shortened(show(written))}' is {describe(found)}, but {describe(needed)} is needed here"
            raise FormulaError(Code.TYPE, operand.span, message)

    def visit(self, formula: Formula, scope: Mapping[str, Type]) -> Formula:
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
        """Unifies the operands' types as the operator demands, and gives the type of the result."""
        op, args = formula.op, formula.args
        if op is Op.BECOMES:
            for variable, value in zip(assigned(formula), right_sides(formula), strict=True):
                assert variable.type is not None
                self.require(value, variable.type, value)
        elif op in (Op.COMPOSE, Op.BACK_COMPOSE):
            stops = [self.fresh() for _ in range(len(args) + 1)]
            for arg, (start, end) in zip(args if op is Op.COMPOSE else args[::-1], pairwise(stops), strict=True):
                self.require(arg, relation(start, end), arg)
            return relation(stops[0], stops[-1])
        elif signature := SIGNATURES.get(op):
            renaming: dict[Type, Type] = {}
            for index, arg in enumerate([arg for arg in args if arg.type is not None]):
                pattern = signature.operands[min(index, len(signature.operands) - 1)]
                self.require(arg, self.instance(pattern, renaming), arg)
            return signature.result and self.instance(signature.result, renaming)
        return None

    def settle(self, formula: Formula) -> Formula:
        bound = tuple([self.settle(variable) for variable in formula.bound])
        args = tuple([self.settle(arg) for arg in formula.args])
        type_ = formula.type and self.resolve(formula.type)
        if type_ and not args and any(map(is_variable, basic_types(type_))):
            advice = f"add '{formula.value} ∈ …'" if formula.op is Op.IDENTIFIER else "give it one with ⦂"
            raise FormulaError(Code.UNTYPED, formula.span, f"nothing fixes the type of '{show(formula)}': {advice}")
        return Formula(formula.op, args, type_, formula.value, bound, formula.span)


def describe(type_: Type) -> str:
    if not any(map(is_variable, basic_types(type_))):
        return "an integer" if type_ == INT else "a Boolean" if type_ == BOOL else f"a value of type {type_}"
    kind = "a pair" if isinstance(type_, Product) else "a value"
    if isinstance(type_, Power):
        kind = {Product: "a relation", Power: "a set of sets"}.get(type(type_.element), "a set")
    if all(map(is_variable, basic_types(type_))):
        return kind
    text = str(type_)
    for variable in sorted(filter(is_variable, basic_types(type_)), key=lambda basic: -len(basic.name)):
        text = text.replace(variable.name, "…")
    return f"{kind} of type {text}"
