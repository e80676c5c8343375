"""Defines the formulas of linear temporal logic (LTL) that a search checks. Their atoms are numbered."""

from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias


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


@dataclass(frozen=True, slots=True)
class Atom:
    index: int
    """This is the atom's place among the truth values that the caller gives for each position of a run."""


@dataclass(frozen=True, slots=True)
class Unary:
    operator: UnaryOperator
    operand: "Formula"


@dataclass(frozen=True, slots=True)
class Binary:
    operator: BinaryOperator
    left: "Formula"
    right: "Formula"


Formula: TypeAlias = Atom | Unary | Binary
