"""Which operator of SMT-LIB a sign means, at each type."""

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
ARITHMETIC = {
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
BITWISE = {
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
EQUALITIES = {"==": Op.EQUAL, "!=": Op.DISTINCT}
SHIFTS = {"bv_left_shift": Op.BV_SHL, "bv_l_right_shift": Op.BV_LSHR, "bv_a_right_shift": Op.BV_ASHR}
FOR_BOOLEANS = {"&": "&&", "|": "||", "^": "!=", "~": "!"}


def operator_for(sign: str, type_: Type) -> Op | None:
    """Return the operator that the sign means for operands of the type, or None if it does not take them."""
    if sign in ARITHMETIC:
        overloads = ARITHMETIC[sign]
        if type_ == INTEGER:
            return overloads.integer
        if type_ == REAL:
            return overloads.real
        if isinstance(type_, Bits):
            return overloads.bits
        return overloads.floating if isinstance(type_, Float) else None
    if sign in BITWISE:
        return BITWISE[sign] if isinstance(type_, Bits) else None
    if sign in EQUALITIES:
        return EQUALITIES[sign]
    return LOGICAL[sign] if type_ == BOOLEAN else None


def result_of(sign: str, type_: Type) -> Type:
    return BOOLEAN if sign in EQUALITIES or sign in LOGICAL or sign[0] in "<>" else type_


def misuse(sign: str, type_: Type) -> str:
    if type_ == BOOLEAN and sign in FOR_BOOLEANS:
        return f"'{sign}' is for bit-vectors: write '{FOR_BOOLEANS[sign]}' for Booleans"
    if type_ == INTEGER and sign == "%":
        return "'%' is for bit-vectors: write a - (a / b) * b for integers"
    cure = ": write 'if (c) then 1 else 0'" * (type_ == BOOLEAN and sign in ARITHMETIC)
    wanted = "numbers" if sign in ARITHMETIC else "bit-vectors" if sign in BITWISE else "Booleans"
    return f"'{'-' if sign == 'negate' else sign}' needs {wanted}, but is given {type_}" + cure


def whole_number(spelling: str) -> int:
    spelling = spelling.strip()
    return int(spelling, 0 if spelling[:2] in ("0x", "0b") else 10)


def scale(terms: dict[object, int], factor: int) -> dict[object, int]:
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
                return scale(other, factor.get(None, 0))
        return {expression: 1}
    first = sums[0] if len(sums) > 1 else {}
    second = scale(sums[-1], -1 if op is Op.MINUS else 1)
    totals = {key: first.get(key, 0) + second.get(key, 0) for key in first | second}
    return {key: total for key, total in totals.items() if total}
