"""Which operator of SMT-LIB a sign means, at each type."""

from obligato.languages.uclid.semantics.program import Expression
from obligato.languages.uclid.semantics.types import BOOLEAN, INTEGER, REAL, Bits, Float, Type

# For integers, reals, bit-vectors and floats. Without `_u`, an operator on bit-vectors is signed.
ARITHMETIC = {
    "+": ("+", "+", "bvadd", "fp.add RNE"),
    "-": ("-", "-", "bvsub", "fp.sub RNE"),
    "*": ("*", "*", "bvmul", "fp.mul RNE"),
    "/": ("div", "/", "bvsdiv", "fp.div RNE"),
    "negate": ("-", "-", "bvneg", "fp.neg"),
    "<": ("<", "<", "bvslt", "fp.lt"),
    "<=": ("<=", "<=", "bvsle", "fp.leq"),
    ">": (">", ">", "bvsgt", "fp.gt"),
    ">=": (">=", ">=", "bvsge", "fp.geq"),
}
BITWISE = {"&": "bvand", "|": "bvor", "^": "bvxor", "~": "bvnot", "%": "bvsrem", "%_u": "bvurem", "/_u": "bvudiv"}
BITWISE |= {"<_u": "bvult", "<=_u": "bvule", ">_u": "bvugt", ">=_u": "bvuge"}
LOGICAL = {"&&": "and", "||": "or", "==>": "=>", "<==>": "=", "!": "not"}
EQUALITIES = {"==": "=", "!=": "distinct"}
SHIFTS = {"bv_left_shift": "bvshl", "bv_l_right_shift": "bvlshr", "bv_a_right_shift": "bvashr"}
FOR_BOOLEANS = {"&": "&&", "|": "||", "^": "!=", "~": "!"}


def operator_for(sign: str, type_: Type) -> str | None:
    if sign in ARITHMETIC:
        kinds = (type_ == INTEGER, type_ == REAL, isinstance(type_, Bits), isinstance(type_, Float))
        return ARITHMETIC[sign][kinds.index(True)] if True in kinds else None
    if sign in BITWISE:
        return BITWISE[sign] if isinstance(type_, Bits) else None
    return EQUALITIES.get(sign) or (LOGICAL[sign] if type_ == BOOLEAN else None)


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
    """An integer expression as a sum of terms with coefficients. The key None holds the constant."""
    op, args = expression.op, expression.args
    if op == "literal":
        return {None: expression.value}
    sums = [linear(arg) for arg in args] if op in ("+", "-", "*") else []
    if (
        op == "*"
        and (constant := next((i for i, terms in enumerate(sums) if terms.keys() <= {None}), None)) is not None
    ):
        return scale(sums[1 - constant], sums[constant].get(None, 0))
    if op in ("+", "-"):
        first, second = sums[0] if len(sums) > 1 else {}, scale(sums[-1], -1 if op == "-" else 1)
        return {key: total for key in first | second if (total := first.get(key, 0) + second.get(key, 0))}
    return {expression: 1}
