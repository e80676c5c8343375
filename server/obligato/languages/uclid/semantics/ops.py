"""Defines the operators of typed expressions and of symbolic terms.

The text of an operator is hashed into the baselines that users have stored, so it must never change.
"""

from enum import Enum, unique
from typing import NamedTuple, TypeAlias


@unique
class Op(Enum):
    """The kind of a node. Where a member mentions `value`, it means that of the `Expression` or `Term`."""

    LITERAL = "literal"
    """`value` is a Boolean, a number, or the name of a member of an enum."""
    LOCAL = "local"
    """`value` is the `Local`."""
    STATE = "state"
    """`value` is the path of the variable, through instances."""
    PRIMED = "primed"
    """It is the new value of a variable, whose path is `value`."""
    CONSTANT = "constant"
    """`value` is the `Constant`."""
    FUNCTION = "function"
    """`value` is the uninterpreted `Function` that is applied."""
    DEFINE = "define"
    """`value` is the `Define` that is applied."""
    GROUP = "group"
    CONSTRUCT = "construct"
    """`value` is the name of the constructor, or None for a record."""
    IS = "is"
    """`value` is the name of the constructor that is tested for."""
    FIELD = "field"
    """`value` is the `Field` that is read."""
    UPDATE = "update"
    """`value` is the position of the field that is replaced."""
    SLICE = "slice"
    CONSTANT_ARRAY = "constant_array"
    OLD = "old"
    """`value` is 1, which is how many steps it looks back outside a procedure."""
    HISTORY = "history"
    """`value` is how many steps it looks back."""
    TRACE = "trace"
    """`value` is the copy of the system, from 0, in which the argument is read."""
    INSIDE = "inside"
    """`value` is the path of the instance in which the argument is read."""
    UNSUPPORTED = "unsupported"
    """`value` is the reason why it cannot be run."""
    INVALID = ""
    """It is an operation on operands that have errors."""

    # The `value` of a quantifier is the variables that it binds.
    FORALL = "forall"
    EXISTS = "exists"
    FINITE_FORALL = "finite_forall"
    FINITE_EXISTS = "finite_exists"
    PATTERN = "pattern"

    # These occur only in terms, and `value` is a serial number.
    SYMBOL = "symbol"
    BOUND_VARIABLE = "bound"

    # These are the operators of linear temporal logic.
    ALWAYS = "G"
    EVENTUALLY = "F"
    NEXT = "X"
    UNTIL = "U"
    WEAK_UNTIL = "W"
    RELEASE = "R"

    # The rest are operators of SMT-LIB, in its spelling.
    NOT = "not"
    AND = "and"
    OR = "or"
    IMPLIES = "=>"
    EQUAL = "="
    DISTINCT = "distinct"
    ITE = "ite"
    SELECT = "select"
    STORE = "store"
    ADD = "+"
    MINUS = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    DIV = "div"
    MOD = "mod"
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="
    CONCAT = "concat"
    BV_ADD = "bvadd"
    BV_SUB = "bvsub"
    BV_MUL = "bvmul"
    BV_NEG = "bvneg"
    BV_SDIV = "bvsdiv"
    BV_UDIV = "bvudiv"
    BV_SREM = "bvsrem"
    BV_UREM = "bvurem"
    BV_AND = "bvand"
    BV_OR = "bvor"
    BV_XOR = "bvxor"
    BV_NOT = "bvnot"
    BV_SHL = "bvshl"
    BV_LSHR = "bvlshr"
    BV_ASHR = "bvashr"
    BV_SLT = "bvslt"
    BV_SLE = "bvsle"
    BV_SGT = "bvsgt"
    BV_SGE = "bvsge"
    BV_ULT = "bvult"
    BV_ULE = "bvule"
    BV_UGT = "bvugt"
    BV_UGE = "bvuge"
    SBV_TO_INT = "sbv_to_int"
    UBV_TO_INT = "ubv_to_int"
    FP_ADD = "fp.add RNE"
    FP_SUB = "fp.sub RNE"
    FP_MUL = "fp.mul RNE"
    FP_DIV = "fp.div RNE"
    FP_NEG = "fp.neg"
    FP_LT = "fp.lt"
    FP_LEQ = "fp.leq"
    FP_GT = "fp.gt"
    FP_GEQ = "fp.geq"
    FP_IS_NAN = "fp.isNaN"

    # Every term is looked up by its operator, and the hash that Enum provides is slow.
    __hash__ = object.__hash__

    @property
    def text(self) -> str:
        return self._value_


class IndexedOp(Enum):
    """An operator of SMT-LIB that takes numbers as part of its name."""

    EXTRACT = "extract"
    ZERO_EXTEND = "zero_extend"
    SIGN_EXTEND = "sign_extend"
    INT_TO_BV = "int_to_bv"


class Indexed(NamedTuple):
    """An indexed operator with its numbers, such as `(_ extract 7 0)`."""

    kind: IndexedOp
    indices: tuple[int, ...]

    @property
    def text(self) -> str:
        return f"(_ {self.kind.value} {' '.join(map(str, self.indices))})"


Operator: TypeAlias = Op | Indexed

# Python 3.11 is slow to read a member of an enum, so the hot loops test these sets before they try each case.
VARIABLES = frozenset({Op.STATE, Op.PRIMED})
"""These read a state variable."""
NUMERIC = frozenset(
    {Op.ADD, Op.MINUS, Op.MULTIPLY, Op.DIVIDE, Op.DIV, Op.MOD, Op.LESS, Op.AT_MOST, Op.GREATER, Op.AT_LEAST, Op.CONCAT}
    | {op for op in Op if op.name.startswith(("BV_", "FP_"))}
)
"""These compute with numbers, bit-vectors and floats."""
FIRST_ORDER = NUMERIC | {Op.NOT, Op.AND, Op.OR, Op.IMPLIES, Op.EQUAL, Op.DISTINCT, Op.SELECT, Op.STORE}
"""These take the values of all their arguments, hold no `value`, and are written as their text in SMT-LIB."""
