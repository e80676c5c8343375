"""Turns the grammar's reductions into formulas, and enforces Rodin's rules on parentheses."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from lark import Token, Transformer, v_args

from obligato.core.codes import Code
from obligato.core.source import Span
from obligato.languages.eventb.syntax.formula.tree import ASSOCIATIVE, GENERIC_CONSTANTS, IMPLICIT, LAMBDA, Formula, Op
from obligato.languages.eventb.syntax.formula.types import BOOL, INT, Basic, Power, Product, Type

MAX_DEPTH = 100
_MAX_DIGITS = 1000

_RANGE_FILTERS = {Op.RANGE_RESTRICT, Op.RANGE_SUBTRACT}
_AFTER_DOMAIN_FILTER = {Op.INTER, Op.SET_MINUS, Op.COMPOSE, Op.DIRECT_PRODUCT, *_RANGE_FILTERS}
MAY_FOLLOW: dict[Op, set[Op]] = {
    **{op: {op} for op in (Op.AND, Op.OR, Op.MAPLET, Op.UNION, Op.PRODUCT, Op.BACK_COMPOSE, Op.OVERRIDE)},
    **{op: {Op.PLUS, Op.MINUS} for op in (Op.PLUS, Op.MINUS)},
    **{op: {Op.TIMES, Op.DIVIDE, Op.MOD} for op in (Op.TIMES, Op.DIVIDE, Op.MOD)},
    Op.INTER: {Op.INTER, Op.SET_MINUS, *_RANGE_FILTERS},
    Op.COMPOSE: {Op.COMPOSE, *_RANGE_FILTERS},
    Op.DOMAIN_RESTRICT: _AFTER_DOMAIN_FILTER,
    Op.DOMAIN_SUBTRACT: _AFTER_DOMAIN_FILTER,
}
"""For each infix operator, these are the operators of its precedence that may follow it without parentheses."""


class FormulaError(Exception):
    """A formula has a syntax or type error. The span is relative to the formula's text."""

    def __init__(self, code: Code, span: Span, message: str) -> None:
        super().__init__(message)
        self.code, self.span, self.message = code, span, message


class GroupingError(FormulaError):
    """Two operators follow each other that Event-B does not group without parentheses."""


def extent(first: Token | Formula, last: Token | Formula | None = None) -> Span:
    """Return the span from the start of `first` to the end of `last`, or of `first` alone."""
    last = first if last is None else last
    start = first.span.start if isinstance(first, Formula) else first.start_pos
    end = last.span.end if isinstance(last, Formula) else last.end_pos
    return Span(start or 0, end or 0)


def _node(op: Op, args: Sequence[Formula], span: Span, bound: Sequence[Formula] = (), form: str = "") -> Formula:
    """Return an untyped node, or raise FormulaError if it nests too deeply."""
    built = Formula(op, tuple(args), None, form, tuple(bound), span)
    if built.depth > MAX_DEPTH:
        raise FormulaError(Code.LIMIT, span, f"this formula nests more than {MAX_DEPTH} levels deep")
    return built


def _checked_bound_variables(candidates: Sequence[Formula]) -> Sequence[Formula]:
    """Return the candidates, or raise FormulaError unless they are distinct identifiers."""
    seen = set()
    for variable in candidates:
        if variable.op is not Op.IDENTIFIER:
            raise FormulaError(Code.SYNTAX, variable.span, "expected the name of a bound variable")
        if variable.value in seen:
            raise FormulaError(Code.SYNTAX, variable.span, f"'{variable.value}' is bound twice")
        seen.add(variable.value)
    return candidates


def _pattern_leaves(pattern: Formula) -> list[Formula]:
    """Return x, y and z for the pattern x ↦ y ↦ z of a λ."""
    if pattern.op is not Op.MAPLET:
        return [pattern]
    return [leaf for side in pattern.args for leaf in _pattern_leaves(side)]


def _without_annotations(pattern: Formula) -> Formula:
    return Formula(pattern.op, tuple(map(_without_annotations, pattern.args)), None, pattern.value, (), pattern.span)


def _implicit_binder(op: Op, member: Formula, condition: Formula, span: Span) -> Formula:
    """Return a binder of the form {E ∣ P}, which binds every free identifier of E."""
    if not member.free:
        raise FormulaError(Code.SYNTAX, member.span, "expected an expression with a variable to bind before '∣'")
    return _node(op, (condition, member), span, list(member.free.values()), IMPLICIT)


def denoted_type(expression: Formula) -> Type:
    """Return the type that an expression after ⦂ stands for, or raise FormulaError."""
    parts = [denoted_type(arg) for arg in expression.args]
    match expression.op:
        case Op.INTEGERS:
            return INT
        case Op.BOOLEANS:
            return BOOL
        case Op.IDENTIFIER:
            return Basic(expression.value)
        case Op.POWERSET:
            return Power(*parts)
        case Op.PRODUCT:
            return Product(*parts)
        case Op.RELATION:
            return Power(Product(*parts))
    raise FormulaError(Code.SYNTAX, expression.span, "expected a type: ℤ, BOOL, a carrier set, or ℙ, × or ↔ of types")


@v_args(inline=True)
class FormulaBuilder(Transformer[Token, Formula]):
    """Lark calls each method when it reduces the rule of that name in grammars/eventb.lark."""

    def identifier(self, token: Token) -> Formula:
        return Formula(Op.IDENTIFIER, value=unicodedata.normalize("NFC", str(token)), span=extent(token))

    def number(self, token: Token) -> Formula:
        if len(token) > _MAX_DIGITS:
            raise FormulaError(Code.LIMIT, extent(token), f"this number has more than {_MAX_DIGITS} digits")
        return Formula(Op.NUMBER, value=str(int(token)), span=extent(token))

    def negative(self, minus: Token, digits: Token) -> Formula:
        return self.negation(minus, self.number(digits))

    def negation(self, minus: Token, operand: Formula) -> Formula:
        """Return a negative number if the sign touches the digits, and otherwise a negation."""
        span = extent(minus, operand)
        if operand.op is Op.NUMBER and span.end - span.start == len(operand.value) + 1:
            return Formula(Op.NUMBER, value=str(-int(operand.value)), span=span)
        return _node(Op.NEGATE, [operand], span)

    def atom(self, token: Token) -> Formula:
        return Formula(Op[token.type], span=extent(token))

    def prefix(self, token: Token, operand: Formula) -> Formula:
        return _node(Op[token.type], [operand], extent(token, operand))

    def call(self, name: Token, _: Token, operands: Formula | list[Formula], close: Token) -> Formula:
        return _node(Op[name.type], operands if isinstance(operands, list) else [operands], extent(name, close))

    def bracketed(self, opening: Token, inner: Formula, close: Token) -> Formula:
        return inner.at(extent(opening, close))

    def chain(self, first: Formula, *rest: Any) -> Formula:
        """Group operands of one precedence from the left. `rest` alternates between operators and operands."""
        if not rest:
            return first
        tokens, others = rest[::2], rest[1::2]
        for before, after in pairwise(tokens):
            if Op[after.type] not in MAY_FOLLOW.get(Op[before.type], ()):
                message = f"'{after}' cannot follow '{before}' without parentheses: bracket the one that comes first"
                raise GroupingError(Code.SYNTAX, extent(after), message)
        op, args = Op[tokens[0].type], [first]
        for token, operand in zip(tokens, others, strict=True):
            if len(args) > 1 and not (Op[token.type] is op and op in ASSOCIATIVE):
                args = [_node(op, args, extent(first, args[-1]))]
            op = Op[token.type]
            args.append(operand)
        return _node(op, args, extent(first, args[-1]))

    def expressions(self, *items: Formula) -> list[Formula]:
        return list(items)

    def annotation(self, subject: Formula, written: Formula) -> Formula:
        if subject.op is not Op.IDENTIFIER and subject.op not in GENERIC_CONSTANTS:
            raise FormulaError(
                Code.SYNTAX, subject.span, "only a bound variable, ∅, id, prj1 or prj2 takes a type with ⦂"
            )
        return Formula(subject.op, (), denoted_type(written), subject.value, (), extent(subject, written))

    def application(self, function: Formula, _: Token, arguments: list[Formula], close: Token) -> Formula:
        if len(arguments) > 1:
            message = "a function takes one argument: join these with '↦', not ','"
            raise FormulaError(Code.SYNTAX, extent(arguments[0], arguments[-1]), message)
        return _node(Op.APPLY, (function, arguments[0]), extent(function, close))

    def image(self, relation: Formula, _: Token, argument: Formula, close: Token) -> Formula:
        return _node(Op.IMAGE, (relation, argument), extent(relation, close))

    def inverse(self, relation: Formula, token: Token) -> Formula:
        return _node(Op.INVERSE, [relation], extent(relation, token))

    def extension(self, opening: Token, *rest: Any) -> Formula:
        members = rest[0] if len(rest) > 1 else []
        return _node(Op.EXTENSION if members else Op.EMPTY, members, extent(opening, rest[-1]))

    def quantified(self, token: Token, variables: list[Formula], body: Formula) -> Formula:
        return _node(Op[token.type], [body], extent(token, body), _checked_bound_variables(variables))

    def explicit_set(
        self, opening: Token, variables: list[Formula], condition: Formula, member: Formula, close: Token
    ) -> Formula:
        return _node(Op.SET_OF, (condition, member), extent(opening, close), _checked_bound_variables(variables))

    def implicit_set(self, opening: Token, members: list[Formula], condition: Formula, close: Token) -> Formula:
        member = members[0]
        for other in members[1:]:  # Rossi reads {x, y ∣ P} as {x ↦ y ∣ P}.
            member = _node(Op.MAPLET, (member, other), extent(member, other))
        return _implicit_binder(Op.SET_OF, member, condition, extent(opening, close))

    def explicit_family(self, token: Token, variables: list[Formula], condition: Formula, member: Formula) -> Formula:
        return _node(Op[token.type], (condition, member), extent(token, member), _checked_bound_variables(variables))

    def implicit_family(self, token: Token, member: Formula, condition: Formula) -> Formula:
        return _implicit_binder(Op[token.type], member, condition, extent(token, condition))

    def function(self, token: Token, pattern: Formula, condition: Formula, result: Formula) -> Formula:
        span, variables = extent(token, result), _checked_bound_variables(_pattern_leaves(pattern))
        pair = _node(Op.MAPLET, (_without_annotations(pattern), result), span)
        return _node(Op.SET_OF, (condition, pair), span, variables, LAMBDA)

    def targets(self, *names: Token) -> list[Formula]:
        return [self.identifier(name) for name in names]

    def becomes_equal(self, variables: list[Formula], token: Token, values: list[Formula]) -> Formula:
        if len(variables) != len(values):
            message = f"expected as many values as variables: {len(variables)} on the left, {len(values)} on the right"
            raise FormulaError(Code.SYNTAX, extent(token), message)
        return _node(Op.BECOMES, variables + values, extent(variables[0], values[-1]))

    def becomes_at(self, name: Token, _: Token, argument: Formula, *rest: Any) -> Formula:
        """Return f(x) ≔ E as the assignment f ≔ f <+ {x ↦ E}."""
        function, span = self.identifier(name), extent(name, rest[-1])
        update = _node(Op.EXTENSION, [_node(Op.MAPLET, (argument, rest[-1]), span)], span)
        return _node(Op.BECOMES, (function, _node(Op.OVERRIDE, (function, update), span)), span)

    def becomes_member(self, variables: list[Formula], token: Token, choices: Formula) -> Formula:
        if len(variables) > 1:
            raise FormulaError(Code.SYNTAX, extent(token), f"'{token}' assigns one variable: use ':∣' for several")
        return _node(Op.BECOMES_IN, (variables[0], choices), extent(variables[0], choices))

    def becomes_such(self, variables: list[Formula], _: Token, condition: Formula) -> Formula:
        return _node(Op.BECOMES_SUCH, (*variables, condition), extent(variables[0], condition))
