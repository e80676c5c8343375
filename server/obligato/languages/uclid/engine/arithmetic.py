"""Computes SMT-LIB's operators on Python values. A bit-vector is its unsigned number.

`terms.py` folds constants with this before the solver sees them, so a mistake here can make a false proof. `replay.py`
confirms counterexamples with it too, and so would repeat the mistake.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from obligato.languages.uclid.semantics.ops import Indexed, IndexedOp, Op, Operator


class Unspecified(Exception):
    """SMT-LIB leaves the value open, as it does for a division by zero."""


def _signed(value: int, width: int) -> int:
    return value - (1 << width) if value >> (width - 1) else value


def _divisor(value: Any) -> Any:
    if not value:
        raise Unspecified
    return value


def _signed_quotient(a: int, b: int, width: int) -> int:
    a, b = _signed(a, width), _signed(b, width)
    if not b:
        return 1 if a < 0 else -1
    quotient = abs(a) // abs(b)
    return quotient if (a < 0) == (b < 0) else -quotient


def _signed_remainder(a: int, b: int, width: int) -> int:
    a, b = _signed(a, width), _signed(b, width)
    if not b:
        return a
    remainder = abs(a) % abs(b)
    return -remainder if a < 0 else remainder


_PLAIN: dict[Op | IndexedOp, Callable[..., Any]] = {
    Op.NOT: operator.not_,
    Op.AND: lambda *parts: all(parts),
    Op.OR: lambda *parts: any(parts),
    Op.IMPLIES: lambda premise, conclusion: not premise or conclusion,
    Op.ADD: operator.add,
    Op.MINUS: lambda a, b=None: -a if b is None else a - b,
    Op.MULTIPLY: operator.mul,
    Op.DIVIDE: lambda a, b: Fraction(a) / _divisor(b),
    Op.DIV: lambda a, b: (a - a % abs(_divisor(b))) // b,
    Op.LESS: operator.lt,
    Op.AT_MOST: operator.le,
    Op.GREATER: operator.gt,
    Op.AT_LEAST: operator.ge,
    Op.BV_ULT: operator.lt,
    Op.BV_ULE: operator.le,
    Op.BV_UGT: operator.gt,
    Op.BV_UGE: operator.ge,
    Op.BV_ADD: operator.add,
    Op.BV_SUB: operator.sub,
    Op.BV_MUL: operator.mul,
    Op.BV_NEG: operator.neg,
    Op.BV_NOT: operator.invert,
    Op.BV_AND: operator.and_,
    Op.BV_OR: operator.or_,
    Op.BV_XOR: operator.xor,
    Op.BV_UDIV: lambda a, b: a // b if b else -1,
    Op.BV_UREM: lambda a, b: a % b if b else a,
    Op.UBV_TO_INT: int,
    IndexedOp.ZERO_EXTEND: int,
    IndexedOp.INT_TO_BV: int,
}
# After their operands, these take the width of the last operand.
_SIZED: dict[Op | IndexedOp, Callable[..., Any]] = {
    Op.BV_SLT: lambda a, b, width: _signed(a, width) < _signed(b, width),
    Op.BV_SLE: lambda a, b, width: _signed(a, width) <= _signed(b, width),
    Op.BV_SGT: lambda a, b, width: _signed(a, width) > _signed(b, width),
    Op.BV_SGE: lambda a, b, width: _signed(a, width) >= _signed(b, width),
    Op.BV_SDIV: _signed_quotient,
    Op.BV_SREM: _signed_remainder,
    Op.BV_SHL: lambda a, b, width: a << min(b, width),
    Op.BV_LSHR: lambda a, b, width: a >> min(b, width),
    Op.BV_ASHR: lambda a, b, width: _signed(a, width) >> min(b, width),
    Op.CONCAT: lambda a, b, width: a << width | b,
    Op.SBV_TO_INT: _signed,
    IndexedOp.SIGN_EXTEND: _signed,
}


def compute(op: Operator, values: list[Any], operand_width: int, result_width: int) -> Any:
    """Return the result of the operator, or raise Unspecified, also for an operator that is not computed here.

    `operand_width` is that of the last operand. A width is 0 for a type that is not a bit-vector.
    """
    name = op.kind if isinstance(op, Indexed) else op
    if isinstance(op, Indexed) and op.kind is IndexedOp.EXTRACT:
        _, low = op.indices
        result = values[0] >> low
    elif name in _PLAIN:
        result = _PLAIN[name](*values)
    elif name in _SIZED:
        result = _SIZED[name](*values, operand_width)
    else:
        raise Unspecified
    return result & ((1 << result_width) - 1) if result_width else result
