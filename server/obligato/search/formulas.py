"""Defines the formulas of linear temporal logic (LTL) that a search checks. Their atoms are numbered."""

from enum import Enum
from typing import TypeAlias

from obligato.core.frozen import FrozenValue


class UnaryOperator(Enum):
    NOT = "!"
    NEXT = "X"
    ALWAYS = "[]"
    EVENTUALLY = "<>"


class BinaryOperator(Enum):
    AND = "&&"
    OR = "||"
    IMPLIES = "->"
    IFF = "<->"
    XOR = "xor"
    UNTIL = "U"
    RELEASE = "R"


class Atom(FrozenValue):
    index: int
    """This is the atom's place among the truth values that the caller gives for each position of a run."""


class Unary(FrozenValue):
    operator: UnaryOperator
    operand: "Formula"


class Binary(FrozenValue):
    operator: BinaryOperator
    left: "Formula"
    right: "Formula"


Formula: TypeAlias = Atom | Unary | Binary
