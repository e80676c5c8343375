"""Says which operator each sign of UCLID5 means at each type, and does arithmetic on the bounds of slices."""

from typing import NamedTuple, cast

from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import Expression
from obligato.languages.uclid.semantics.types import BOOLEAN, INTEGER, REAL, Bits, Float, Type


class _Overloads(NamedTuple):
    integer: Op
    real: Op
    bits: Op
    floating: Op


# Without `_u`, an operator on bit-vectors is signed.
_ARITHMETIC = {
    "+": _Overloads(Op.ADD, Op.ADD, Op.BV_ADD, Op.FP_ADD),
    "-": _Overloads(Op.MINUS, Op.MINUS, Op.BV_SUB, Op.FP_SUB),
    "*": _Overloads(Op.MULTIPLY, Op.MULTIPLY, Op.BV_MUL, Op.FP_MUL),
    "/": _Overloads(Op.DIV, Op.DIVIDE, Op.BV_SDIV, Op.FP_DIV),
    "negate": _Overloads(Op.MINUS, Op.MINUS, Op.BV_NEG, Op.FP_NEG),
    "<": _Overloads(Op.LESS, Op.LESS, Op.BV_SLT, Op.FP_LT),
    "<=": _Overloads(Op.AT_MOST, Op.AT_MOST, Op.BV_SLE, Op.FP_LEQ),
    ">": _Overloads(Op.GREATER, Op.GREATER, Op.BV_SGT, Op.FP_GT),
    ">=": _Overloads(Op.AT_LEAST, Op.AT_LEAST, Op.BV_SGE, Op.FP_GEQ),
}
_BITWISE = {
    "&": Op.BV_AND,
    "|": Op.BV_OR,
    "^": Op.BV_XOR,
    "~": Op.BV_NOT,
    "%": Op.BV_SREM,
    "%_u": Op.BV_UREM,
    "/_u": Op.BV_UDIV,
    "<_u": Op.BV_ULT,
    "<=_u": Op.BV_ULE,
    ">_u": Op.BV_UGT,
    ">=_u": Op.BV_UGE,
}
LOGICAL = {"&&": Op.AND, "||": Op.OR, "==>": Op.IMPLIES, "<==>": Op.EQUAL, "!": Op.NOT}
_EQUALITIES = {"==": Op.EQUAL, "!=": Op.DISTINCT}
SHIFTS = {"bv_left_shift": Op.BV_SHL, "bv_l_right_shift": Op.BV_LSHR, "bv_a_right_shift": Op.BV_ASHR}
FOR_BOOLEANS = {"&": "&&", "|": "||", "^": "!=", "~": "!"}


def operator_for(sign: str, type_: Type) -> Op | None:
    """Return the operator that the sign means for operands of the type, or None if it does not take them."""
    if sign in _ARITHMETIC:
        overloads = _ARITHMETIC[sign]
        if type_ == INTEGER:
            return overloads.integer
        if type_ == REAL:
            return overloads.real
        if isinstance(type_, Bits):
            return overloads.bits
        return overloads.floating if isinstance(type_, Float) else None
    if sign in _BITWISE:
        return _BITWISE[sign] if isinstance(type_, Bits) else None
    if sign in _EQUALITIES:
        return _EQUALITIES[sign]
    return LOGICAL[sign] if type_ == BOOLEAN else None


def result_of(sign: str, type_: Type) -> Type:
    """Return the type of the result, for operands of the type."""
    return BOOLEAN if sign in _EQUALITIES or sign in LOGICAL or sign[0] in "<>" else type_


def misuse(sign: str, type_: Type) -> str:
    """Return the message for a sign that does not take operands of the type."""
    if type_ == BOOLEAN and sign in FOR_BOOLEANS:
        return f"'{sign}' is for bit-vectors: write '{FOR_BOOLEANS[sign]}' for Booleans"
    if type_ == INTEGER and sign == "%":
        return "'%' is for bit-vectors: write a - (a / b) * b for integers"
    if sign not in _ARITHMETIC:
        return f"'{sign}' needs {'bit-vectors' if sign in _BITWISE else 'Booleans'}, but is given {type_}"
    message = f"'{'-' if sign == 'negate' else sign}' needs numbers, but is given {type_}"
    return f"{message}: write 'if (c) then 1 else 0'" if type_ == BOOLEAN else message


def whole_number(spelling: str) -> int:
    spelling = spelling.strip()
    return int(spelling, 0 if spelling[:2] in ("0x", "0b") else 10)


def _scale(terms: dict[object, int], factor: int) -> dict[object, int]:
    return {term: coefficient * factor for term, coefficient in terms.items()}


def linear(expression: Expression) -> dict[object, int]:
    """Return an integer expression as a sum of terms with coefficients. The key None holds the constant."""
    op = expression.op
    if op is Op.LITERAL:
        # A broken operand is a literal with no value.
        return {None: cast(int, expression.value)}
    if op not in (Op.ADD, Op.MINUS, Op.MULTIPLY):
        return {expression: 1}
    sums = [linear(arg) for arg in expression.args]
    if op is Op.MULTIPLY:
        for factor, other in (sums, sums[::-1]):
            if factor.keys() <= {None}:
                return _scale(other, factor.get(None, 0))
        return {expression: 1}
    first = sums[0] if len(sums) > 1 else {}
    second = _scale(sums[-1], -1 if op is Op.MINUS else 1)
    totals = {key: first.get(key, 0) + second.get(key, 0) for key in first | second}
    return {key: total for key, total in totals.items() if total}
