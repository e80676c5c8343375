"""Symbolic values. Equal terms are one object, and what is constant is computed at once."""

from collections.abc import Iterable, Sequence
from typing import Any

from obligato.languages.uclid.engine.arithmetic import Unspecified, compute
from obligato.languages.uclid.semantics.types import BOOLEAN, Array, Bits, Float, Record, Type


class Term:
    """`op` is as in an Expression, or `symbol`, `bound`. A record is always a `construct` of its fields."""

    __slots__ = ("args", "bound", "name", "obstacle", "op", "type", "value")

    def __init__(self, op: str, type_: Type, args: tuple["Term", ...], value: Any) -> None:
        self.op, self.type, self.args, self.value = op, type_, args, value
        self.name = ""
        """What the solver knows it as, once it has been told."""
        self.obstacle = ""
        """Why nothing that depends on it can be verified."""
        self.bound: frozenset[Term] = frozenset()
        """The quantified variables that are free in it."""
        for arg in args:
            self.obstacle = self.obstacle or arg.obstacle
            if arg.bound:
                self.bound |= arg.bound


def width_of(type_: Type) -> int:
    return type_.width if isinstance(type_, Bits) else 0


def is_value(term: Term) -> bool:
    # A float literal has yet to be rounded, so two that differ may be equal.
    return term.op == "literal" and not isinstance(term.type, Float)


class Terms:
    def __init__(self) -> None:
        self.known: dict[Any, Term] = {}
        self.symbols: list[Term] = []
        self.true, self.false = self.literal(BOOLEAN, True), self.literal(BOOLEAN, False)

    def node(self, op: str, type_: Type, args: tuple[Term, ...], value: Any = None) -> Term:
        key = (op, args, value, type_ if op in ("literal", "construct", "constant_array") else None)
        if (term := self.known.get(key)) is None:
            term = self.known[key] = Term(op, type_, args, value)
        return term

    def literal(self, type_: Type, value: Any) -> Term:
        return self.node("literal", type_, (), value)

    def fresh(self, type_: Type) -> Term:
        if isinstance(type_, Record):
            return self.node("construct", type_, tuple(map(self.fresh, type_.types)))
        self.symbols.append(symbol := Term("symbol", type_, (), len(self.symbols)))
        return symbol

    def variable(self, type_: Type) -> Term:
        variable = self.node("bound", type_, (), len(self.known))
        variable.bound = frozenset({variable})
        return variable

    def unsupported(self, type_: Type, reason: str) -> Term:
        term = self.fresh(type_)
        for part in (term, *self.leaves(term)):
            part.obstacle = reason
        return term

    def leaves(self, term: Term) -> list[Term]:
        return [leaf for arg in term.args for leaf in self.leaves(arg)] if term.op == "construct" else [term]

    def spread(self, term: Term) -> Term:
        """Takes a record that came out of an array, function or datatype apart into its fields."""
        if not isinstance(record := term.type, Record) or term.op == "construct":
            return term
        fields = (self.spread(self.node("field", type_, (term,), (None, i))) for i, type_ in enumerate(record.types))
        return self.node("construct", record, tuple(fields))

    def negation(self, term: Term) -> Term:
        if term.op == "literal":
            return self.false if term.value else self.true
        return term.args[0] if term.op == "not" else self.node("not", BOOLEAN, (term,))

    def junction(self, op: str, parts: Iterable[Term]) -> Term:
        neutral, absorbing = (self.true, self.false) if op == "and" else (self.false, self.true)
        kept = dict.fromkeys(parts)
        kept.pop(neutral, None)
        if absorbing in kept:
            return absorbing
        return self.node(op, BOOLEAN, tuple(kept)) if len(kept) > 1 else next(iter(kept), neutral)

    def all_of(self, *parts: Term) -> Term:
        return self.junction("and", parts)

    def any_of(self, *parts: Term) -> Term:
        return self.junction("or", parts)

    def implies(self, premise: Term, conclusion: Term) -> Term:
        return self.any_of(self.negation(premise), conclusion)

    def equal(self, one: Term, other: Term) -> Term:
        if one is other:
            return self.true
        if one.op == other.op == "construct":
            return self.all_of(*map(self.equal, one.args, other.args)) if one.value == other.value else self.false
        if is_value(one) and is_value(other):
            return self.literal(BOOLEAN, one.value == other.value)
        return self.node("=", BOOLEAN, (one, other))

    def ite(self, condition: Term, then: Term, otherwise: Term) -> Term:
        if condition.op == "literal" or then is otherwise:
            return otherwise if condition is self.false else then
        if isinstance(then.type, Record):
            fields = (self.ite(condition, *pair) for pair in zip(then.args, otherwise.args, strict=True))
            return self.node("construct", then.type, tuple(fields))
        return self.node("ite", then.type, (condition, then, otherwise))

    def select(self, array: Term, indices: tuple[Term, ...]) -> Term:
        assert isinstance(array.type, Array)
        while array.op == "store":
            same = self.all_of(*map(self.equal, array.args[1:-1], indices))
            if same is self.true:
                return array.args[-1]
            if same is not self.false:
                break
            array = array.args[0]
        assert isinstance(array.type, Array)
        if array.op == "constant_array":
            return array.args[0]
        return self.spread(self.node("select", array.type.element, (array, *indices)))

    def extract(self, whole: Term, high: int, low: int) -> Term:
        return self.apply(f"(_ extract {high} {low})", Bits(high - low + 1), (whole,))

    def quantified(self, op: str, variables: Sequence[Term], body: Term, patterns: Sequence[Term]) -> Term:
        if body.bound.isdisjoint(variables):
            return body
        term = self.node(op, BOOLEAN, (body, *patterns), tuple(variables))
        term.bound = term.bound.difference(variables)
        return term

    def apply(self, op: str, type_: Type, args: tuple[Term, ...], value: Any = None) -> Term:
        match op:
            case "and" | "or":
                return self.junction(op, args)
            case "not":
                return self.negation(args[0])
            case "=>":
                return self.implies(*args)
            case "=":
                return self.equal(*args)
            case "distinct":
                pairs = ((one, other) for index, one in enumerate(args) for other in args[:index])
                return self.all_of(*(self.negation(self.equal(*pair)) for pair in pairs))
            case "ite":
                return self.ite(*args)
            case "select":
                return self.select(args[0], args[1:])
            case "update":
                return self.node("construct", type_, (*args[0].args[:value], args[1], *args[0].args[value + 1 :]))
            case "field" if args[0].op == "construct" and (args[0].value == value[0]):
                field: Term = args[0].args[value[1]]
                return field
            case "is" if args[0].op == "construct":
                return self.literal(BOOLEAN, args[0].value == value)
            case "construct" | "store" | "constant_array":
                return self.node(op, type_, args, value)
        if args and not value and all(map(is_value, args)):
            try:
                return self.literal(
                    type_, compute(op, [a.value for a in args], width_of(args[-1].type), width_of(type_))
                )
            except Unspecified:
                pass
        return self.spread(self.node(op, type_, args, value))
