"""SMT-LIB's operators on Python values. A bit-vector is its unsigned number."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any


class Unspecified(Exception):
    """SMT-LIB leaves the value open, as it does for a division by zero."""


def signed(value: int, width: int) -> int:
    return value - (1 << width) if value >> (width - 1) else value


def divisor(value: Any) -> Any:
    if not value:
        raise Unspecified
    return value


def signed_quotient(a: int, b: int, width: int) -> int:
    a, b = signed(a, width), signed(b, width)
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 1 if a < 0 else -1


def signed_remainder(a: int, b: int, width: int) -> int:
    a, b = signed(a, width), signed(b, width)
    return abs(a) % abs(b) * (-1 if a < 0 else 1) if b else a


ORDERS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
PLAIN: dict[str, Callable[..., Any]] = {
    "not": operator.not_,
    "and": lambda *parts: all(parts),
    "or": lambda *parts: any(parts),
    "=>": lambda premise, conclusion: not premise or conclusion,
    "+": operator.add,
    "-": lambda a, b=None: -a if b is None else a - b,
    "*": operator.mul,
    "/": lambda a, b: Fraction(a) / divisor(b),
    "div": lambda a, b: (a - a % abs(divisor(b))) // b,
    **dict(zip(("<", "<=", ">", ">="), ORDERS.values(), strict=True)),
    **{f"bvu{name}": order for name, order in ORDERS.items()},
    "bvadd": operator.add,
    "bvsub": operator.sub,
    "bvmul": operator.mul,
    "bvneg": operator.neg,
    "bvnot": operator.invert,
    "bvand": operator.and_,
    "bvor": operator.or_,
    "bvxor": operator.xor,
    "bvudiv": lambda a, b: a // b if b else -1,
    "bvurem": lambda a, b: a % b if b else a,
    "ubv_to_int": int,
    "zero_extend": int,
    "int_to_bv": int,
}
# These take the width of their last operand too.
SIZED: dict[str, Callable[..., Any]] = {
    **{f"bvs{name}": lambda a, b, w, order=order: order(signed(a, w), signed(b, w)) for name, order in ORDERS.items()},
    "bvsdiv": signed_quotient,
    "bvsrem": signed_remainder,
    "bvshl": lambda a, b, w: a << min(b, w),
    "bvlshr": lambda a, b, w: a >> min(b, w),
    "bvashr": lambda a, b, w: signed(a, w) >> min(b, w),
    "concat": lambda a, b, w: a << w | b,
    "sbv_to_int": signed,
    "sign_extend": signed,
}


def compute(op: str, values: list[Any], operand_width: int, result_width: int) -> Any:
    """Raises Unspecified, also for an operator that is not computed here. A width is 0 for other types."""
    name, *indices = op.removeprefix("(_ ").removesuffix(")").split()
    if name == "extract":
        result = values[0] >> int(indices[1])
    elif name in PLAIN:
        result = PLAIN[name](*values)
    elif name in SIZED:
        result = SIZED[name](*values, operand_width)
    else:
        raise Unspecified
    return result & ((1 << result_width) - 1) if result_width else result
