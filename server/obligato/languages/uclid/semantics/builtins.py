"""Types the calls of the functions that need no declaration."""

from obligato.languages.uclid.semantics.operators import SHIFTS
from obligato.languages.uclid.semantics.ops import Indexed, IndexedOp, Op
from obligato.languages.uclid.semantics.program import Expression
from obligato.languages.uclid.semantics.scope import WIDEST_BITS
from obligato.languages.uclid.semantics.types import BOOLEAN, INTEGER, Bits, Float

USAGES = {
    **dict.fromkeys(SHIFTS, "(amount, x), with two bit-vectors of one width"),
    **dict.fromkeys(
        ("bv_zero_extend", "bv_sign_extend"), "(n, x), with a literal number of bits to add and a bit-vector"
    ),
    **dict.fromkeys(("bv_to_signed_int", "bv_to_unsigned_int"), "(x), with a bit-vector"),
    **dict.fromkeys(("old", "past"), "(x), with the name of a variable"),
    "history": "(x, n), with the name of a variable and a literal from 1 to 65535",
    "int_to_bv": "(width, n), with a literal width and an integer",
    "distinct": "(a, b, …), with two or more values of one type",
    "isNaN": "(x), with a float",
}
NAMES = USAGES.keys()


def _count_in(argument: Expression) -> int:
    """Return the argument if it is a literal that can be a width or a distance, and otherwise 0."""
    if argument.op is Op.LITERAL and argument.type == INTEGER and 0 < argument.number < WIDEST_BITS:
        return argument.number
    return 0


def typed(name: str, args: tuple[Expression, ...]) -> Expression | None:
    """Return the call of the built-in function, or None if the arguments do not suit it."""
    first, last = args[0], args[-1]
    match name, len(args), last.type:
        case "distinct", count, _ if count > 1:
            return Expression(Op.DISTINCT, BOOLEAN, args)
        case "isNaN", 1, Float():
            return Expression(Op.FP_IS_NAN, BOOLEAN, args)
        case _, 2, Bits() if name in SHIFTS and first.type == last.type:
            return Expression(SHIFTS[name], last.type, (last, first))
        case (("bv_zero_extend" | "bv_sign_extend"), 2, Bits(width)) if _count_in(first):
            added = _count_in(first)
            kind = IndexedOp.ZERO_EXTEND if name == "bv_zero_extend" else IndexedOp.SIGN_EXTEND
            return Expression(Indexed(kind, (added,)), Bits(width + added), (last,))
        case (("bv_to_signed_int" | "bv_to_unsigned_int"), 1, Bits()):
            return Expression(Op.SBV_TO_INT if name == "bv_to_signed_int" else Op.UBV_TO_INT, INTEGER, args)
        case "int_to_bv", 2, _ if last.type == INTEGER and _count_in(first):
            width = _count_in(first)
            return Expression(Indexed(IndexedOp.INT_TO_BV, (width,)), Bits(width), (last,))
        case (("old" | "past"), 1, _) | ("history", 2, _):
            steps = _count_in(last) if name == "history" else 1
            root = first.args[0] if first.op is Op.TRACE else first
            has_earlier_value = root.op in (Op.STATE, Op.CONSTANT) or (root.op is Op.LOCAL and name == "old")
            if steps and has_earlier_value:
                return Expression(Op.OLD if name == "old" else Op.HISTORY, first.type, (first,), steps)
    return None
