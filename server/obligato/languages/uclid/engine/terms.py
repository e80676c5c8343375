"""Builds symbolic values. Equal terms are one object, and what is constant is computed at once."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TypeAlias

from obligato.languages.uclid.engine.arithmetic import Unspecified, compute
from obligato.languages.uclid.semantics.ops import NUMERIC, Indexed, IndexedOp, Op, Operator
from obligato.languages.uclid.semantics.payloads import Field, Function, HasPayload, LiteralValue
from obligato.languages.uclid.semantics.types import BOOLEAN, Bits, Float, Record, Type

TermValue: TypeAlias = "LiteralValue | Function | Field | tuple[Term, ...] | None"
# Python 3.11 is slow to read a member of an enum, and these are read for nearly every term.
_LITERAL, _CONSTRUCT, _ITE, _EQUAL = Op.LITERAL, Op.CONSTRUCT, Op.ITE, Op.EQUAL
_NOT, _AND, _OR = Op.NOT, Op.AND, Op.OR
_TOLD_APART_BY_TYPE = frozenset({Op.LITERAL, Op.CONSTRUCT, Op.CONSTANT_ARRAY})


class Term(HasPayload):
    """A symbolic value. A record is always a `CONSTRUCT` of its fields."""

    __slots__ = ("args", "free_variables", "name", "obstacle", "op", "type", "value")
    value: TermValue

    def __init__(self, op: Operator, type_: Type, args: tuple["Term", ...], value: TermValue) -> None:
        self.op, self.type, self.args, self.value = op, type_, args, value
        self.name = ""
        """This is what the solver knows the term as, once it has been told."""
        self.obstacle = ""
        """If it is not empty, this says why nothing that depends on the term can be verified."""
        self.free_variables: frozenset[Term] = frozenset()
        """These are the variables in the term that a quantifier outside it binds."""
        for arg in args:
            self.obstacle = self.obstacle or arg.obstacle
            if arg.free_variables:
                self.free_variables |= arg.free_variables

    @property
    def rational(self) -> Fraction:
        return self.value if isinstance(self.value, Fraction) else Fraction(self.number)

    @property
    def bound_variables(self) -> tuple["Term", ...]:
        return self._payload(tuple)


def width_of(type_: Type) -> int:
    """Return the width of a bit-vector type, and 0 for any other."""
    return type_.width if isinstance(type_, Bits) else 0


def _is_value(term: Term) -> bool:
    """Return whether the term is a literal that Python can compare and compute with."""
    # A float literal has yet to be rounded, so two that differ may be equal.
    return term.op is _LITERAL and not isinstance(term.type, Float)


class Terms:
    """Makes the terms of one run, and simplifies them as it does."""

    def __init__(self) -> None:
        self.known: dict[object, Term] = {}
        self.symbols: list[Term] = []
        self.true, self.false = self.literal(BOOLEAN, True), self.literal(BOOLEAN, False)

    def node(self, op: Operator, type_: Type, args: tuple[Term, ...], value: TermValue = None) -> Term:
        """Return the one term with these parts, without simplifying it."""
        key = (op, args, value, type_ if op in _TOLD_APART_BY_TYPE else None)
        if (term := self.known.get(key)) is None:
            term = self.known[key] = Term(op, type_, args, value)
        return term

    def literal(self, type_: Type, value: TermValue) -> Term:
        return self.node(_LITERAL, type_, (), value)

    def fresh(self, type_: Type) -> Term:
        """Return an arbitrary value of the type."""
        if isinstance(type_, Record):
            return self.node(_CONSTRUCT, type_, tuple(map(self.fresh, type_.types)))
        symbol = Term(Op.SYMBOL, type_, (), len(self.symbols))
        self.symbols.append(symbol)
        return symbol

    def variable(self, type_: Type) -> Term:
        """Return a new variable for a quantifier to bind."""
        variable = self.node(Op.BOUND_VARIABLE, type_, (), len(self.known))
        variable.free_variables = frozenset({variable})
        return variable

    def unsupported(self, type_: Type, reason: str) -> Term:
        """Return an arbitrary value that stops the verification of all that depends on it."""
        term = self.fresh(type_)
        for part in (term, *self.leaves(term)):
            part.obstacle = reason
        return term

    def leaves(self, term: Term) -> list[Term]:
        return [leaf for arg in term.args for leaf in self.leaves(arg)] if term.op is _CONSTRUCT else [term]

    def spread(self, term: Term) -> Term:
        """Take a record that came out of an array, a function or a datatype apart into its fields."""
        record = term.type
        if not isinstance(record, Record) or term.op is _CONSTRUCT:
            return term
        fields = (
            self.spread(self.node(Op.FIELD, type_, (term,), Field(None, i))) for i, type_ in enumerate(record.types)
        )
        return self.node(_CONSTRUCT, record, tuple(fields))

    def negation(self, term: Term) -> Term:
        if term.op is _LITERAL:
            return self.false if term.value else self.true
        return term.args[0] if term.op is _NOT else self.node(_NOT, BOOLEAN, (term,))

    def junction(self, op: Operator, parts: Iterable[Term]) -> Term:
        """Return the conjunction or the disjunction of the parts."""
        neutral, absorbing = (self.true, self.false) if op is _AND else (self.false, self.true)
        kept = dict.fromkeys(parts)
        kept.pop(neutral, None)
        if absorbing in kept:
            return absorbing
        if len(kept) > 1:
            return self.node(op, BOOLEAN, tuple(kept))
        return next(iter(kept), neutral)

    def all_of(self, *parts: Term) -> Term:
        return self.junction(_AND, parts)

    def any_of(self, *parts: Term) -> Term:
        return self.junction(_OR, parts)

    def implies(self, premise: Term, conclusion: Term) -> Term:
        return self.any_of(self.negation(premise), conclusion)

    def equal(self, one: Term, other: Term) -> Term:
        if one is other:
            return self.true
        if one.op is _CONSTRUCT and other.op is _CONSTRUCT:
            return self.all_of(*map(self.equal, one.args, other.args)) if one.value == other.value else self.false
        if _is_value(one) and _is_value(other):
            return self.literal(BOOLEAN, one.value == other.value)
        return self.node(_EQUAL, BOOLEAN, (one, other))

    def ite(self, condition: Term, then: Term, otherwise: Term) -> Term:
        if then is otherwise or condition.op is _LITERAL:
            return otherwise if condition is self.false else then
        if isinstance(then.type, Record):
            fields = (self.ite(condition, *pair) for pair in zip(then.args, otherwise.args, strict=True))
            return self.node(_CONSTRUCT, then.type, tuple(fields))
        return self.node(_ITE, then.type, (condition, then, otherwise))

    def _select(self, array: Term, indices: tuple[Term, ...], element: Type) -> Term:
        """Return a cell of the array, looking through each store that is known to be to another cell."""
        while array.op is Op.STORE:
            same = self.all_of(*map(self.equal, array.args[1:-1], indices))
            if same is self.true:
                return array.args[-1]
            if same is not self.false:
                break
            array = array.args[0]
        if array.op is Op.CONSTANT_ARRAY:
            return array.args[0]
        return self.spread(self.node(Op.SELECT, element, (array, *indices)))

    def field_of(self, whole: Term, field: Field, type_: Type) -> Term:
        if whole.op is _CONSTRUCT and whole.value == field.constructor:
            return whole.args[field.position]
        return self.spread(self.node(Op.FIELD, type_, (whole,), field))

    def with_field(self, record: Term, position: int, new: Term, type_: Type) -> Term:
        return self.node(_CONSTRUCT, type_, (*record.args[:position], new, *record.args[position + 1 :]))

    def extract(self, whole: Term, high: int, low: int) -> Term:
        return self.apply(Indexed(IndexedOp.EXTRACT, (high, low)), Bits(high - low + 1), (whole,))

    def quantified(self, op: Operator, variables: Sequence[Term], body: Term, patterns: Sequence[Term]) -> Term:
        if body.free_variables.isdisjoint(variables):
            return body
        term = self.node(op, BOOLEAN, (body, *patterns), tuple(variables))
        term.free_variables = term.free_variables.difference(variables)
        return term

    def apply(self, op: Operator, type_: Type, args: tuple[Term, ...], value: TermValue = None) -> Term:
        """Return the operator applied to the arguments, simplified."""
        if op in NUMERIC:
            return self._folded(op, type_, args, value)
        match op:
            case Op.AND | Op.OR:
                return self.junction(op, args)
            case Op.NOT:
                return self.negation(args[0])
            case Op.IMPLIES:
                return self.implies(*args)
            case Op.EQUAL:
                return self.equal(*args)
            case Op.DISTINCT:
                pairs = ((one, other) for index, one in enumerate(args) for other in args[:index])
                return self.all_of(*(self.negation(self.equal(*pair)) for pair in pairs))
            case Op.ITE:
                return self.ite(*args)
            case Op.SELECT:
                return self._select(args[0], args[1:], type_)
            case Op.IS if args[0].op is Op.CONSTRUCT:
                return self.literal(BOOLEAN, args[0].value == value)
            case Op.CONSTRUCT | Op.STORE | Op.CONSTANT_ARRAY:
                return self.node(op, type_, args, value)
        return self._folded(op, type_, args, value)

    def _folded(self, op: Operator, type_: Type, args: tuple[Term, ...], value: TermValue) -> Term:
        """Return the result as a literal if it can be computed, and otherwise as a new term."""
        if args and not value and all(map(_is_value, args)):
            try:
                return self.literal(
                    type_, compute(op, [a.value for a in args], width_of(args[-1].type), width_of(type_))
                )
            except Unspecified:
                pass
        return self.spread(self.node(op, type_, args, value))
