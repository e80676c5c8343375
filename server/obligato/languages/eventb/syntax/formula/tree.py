"""Defines `Formula`, the one immutable n-ary tree for predicates, expressions and assignments."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any

from obligato.core.source import Span
from obligato.languages.eventb.syntax.formula.types import Type

NOWHERE = Span(0, 0)


class Op(StrEnum):
    """An operator, or a kind of leaf, of the mathematical language.

    The value is the spelling that is shown, which is ASCII for Rodin's four private-use characters. It is also part of
    `Formula.key`, so to change one changes the hashes that are stored.
    """

    IDENTIFIER = "identifier"
    NUMBER = "number"
    FORALL = "∀"
    EXISTS = "∃"
    IMPLIES = "⇒"
    IFF = "⇔"
    AND = "∧"
    OR = "∨"
    NOT = "¬"
    TRUTH = "⊤"
    FALSITY = "⊥"
    FINITE = "finite"
    PARTITION = "partition"
    EQUAL = "="
    NOT_EQUAL = "≠"
    LESS = "<"
    AT_MOST = "≤"
    GREATER = ">"
    AT_LEAST = "≥"
    IN = "∈"
    NOT_IN = "∉"
    SUBSET = "⊆"
    NOT_SUBSET = "⊈"
    PROPER_SUBSET = "⊂"
    NOT_PROPER_SUBSET = "⊄"
    SET_OF = "comprehension"
    BIG_UNION = "⋃"
    BIG_INTER = "⋂"
    MAPLET = "↦"
    RELATION = "↔"
    TOTAL_RELATION = "<<->"
    SURJECTIVE_RELATION = "<->>"
    TOTAL_SURJECTIVE_RELATION = "<<->>"
    PARTIAL_FUNCTION = "⇸"
    TOTAL_FUNCTION = "→"
    PARTIAL_INJECTION = "⤔"
    TOTAL_INJECTION = "↣"
    PARTIAL_SURJECTION = "⤀"
    TOTAL_SURJECTION = "↠"
    BIJECTION = "⤖"
    UNION = "∪"
    INTER = "∩"
    SET_MINUS = "∖"
    PRODUCT = "×"
    OVERRIDE = "<+"
    COMPOSE = ";"
    BACK_COMPOSE = "∘"
    DIRECT_PRODUCT = "⊗"
    PARALLEL_PRODUCT = "∥"
    DOMAIN_RESTRICT = "◁"
    DOMAIN_SUBTRACT = "⩤"
    RANGE_RESTRICT = "▷"
    RANGE_SUBTRACT = "⩥"
    INTERVAL = "‥"
    PLUS = "+"
    MINUS = "−"
    NEGATE = "negation"
    TIMES = "∗"
    DIVIDE = "÷"
    MOD = "mod"
    POWER = "^"
    APPLY = "application"
    IMAGE = "image"
    INVERSE = "∼"
    TRUE = "TRUE"
    FALSE = "FALSE"
    BOOL_OF = "bool"
    BOOLEANS = "BOOL"
    INTEGERS = "ℤ"
    NATURALS = "ℕ"
    POSITIVES = "ℕ1"
    EMPTY = "∅"
    EXTENSION = "extension"
    IDENTITY = "id"
    FIRST = "prj1"
    SECOND = "prj2"
    PRED = "pred"
    SUCC = "succ"
    POWERSET = "ℙ"
    POWERSET1 = "ℙ1"
    DOMAIN = "dom"
    RANGE = "ran"
    CARD = "card"
    MIN = "min"
    MAX = "max"
    UNION_OF = "union"
    INTER_OF = "inter"
    # An assignment's operands are its variables, then a value for each (≔), a set (:∈) or a predicate (:∣).
    BECOMES = "≔"
    BECOMES_IN = ":∈"
    BECOMES_SUCH = ":∣"


ASSOCIATIVE = frozenset(
    {Op.AND, Op.OR, Op.PLUS, Op.TIMES, Op.UNION, Op.INTER, Op.COMPOSE, Op.BACK_COMPOSE, Op.OVERRIDE}
)
CONNECTIVES = frozenset({Op.AND, Op.OR, Op.NOT, Op.IMPLIES, Op.IFF})
QUANTIFIERS = frozenset({Op.FORALL, Op.EXISTS})
GENERIC_CONSTANTS = frozenset({Op.EMPTY, Op.IDENTITY, Op.FIRST, Op.SECOND})
TOTAL_CONSTANTS = frozenset({Op.IDENTITY, Op.FIRST, Op.SECOND, Op.PRED, Op.SUCC})
COMPARISONS = frozenset({Op.LESS, Op.AT_MOST, Op.GREATER, Op.AT_LEAST})

# These sets group the arrows by what they demand of a relation.
TOTAL_ARROWS = frozenset(
    {
        Op.TOTAL_RELATION,
        Op.TOTAL_SURJECTIVE_RELATION,
        Op.TOTAL_FUNCTION,
        Op.TOTAL_INJECTION,
        Op.TOTAL_SURJECTION,
        Op.BIJECTION,
    }
)
SURJECTIVE_ARROWS = frozenset(
    {Op.SURJECTIVE_RELATION, Op.TOTAL_SURJECTIVE_RELATION, Op.PARTIAL_SURJECTION, Op.TOTAL_SURJECTION, Op.BIJECTION}
)
INJECTIVE_ARROWS = frozenset({Op.PARTIAL_INJECTION, Op.TOTAL_INJECTION, Op.BIJECTION})
FUNCTION_ARROWS = INJECTIVE_ARROWS | {
    Op.PARTIAL_FUNCTION,
    Op.TOTAL_FUNCTION,
    Op.PARTIAL_SURJECTION,
    Op.TOTAL_SURJECTION,
}
ARROWS = TOTAL_ARROWS | SURJECTIVE_ARROWS | FUNCTION_ARROWS | {Op.RELATION}

NEGATED_RELATIONS = {
    Op.NOT_EQUAL: Op.EQUAL,
    Op.NOT_IN: Op.IN,
    Op.NOT_SUBSET: Op.SUBSET,
    Op.NOT_PROPER_SUBSET: Op.PROPER_SUBSET,
}
RELATIONS = COMPARISONS | NEGATED_RELATIONS.keys() | set(NEGATED_RELATIONS.values())

# `Formula.value` records how a comprehension, ⋃ or ⋂ was written. That does not affect the meaning.
IMPLICIT, LAMBDA = "implicit", "λ"


class Formula:
    """Two formulas are equal when they are the same up to bound names, binder form and position.

    `type` is None for a predicate, and before inference for all but what `⦂` annotates. A binder's operands are
    its predicate and then, for sets, its expression. `span` is relative to the text of the whole formula.
    """

    __slots__ = (
        "__weakref__",
        "_binders",
        "_free",
        "_key",
        "args",
        "bound",
        "condition",
        "depth",
        "op",
        "span",
        "type",
        "value",
    )

    def __init__(
        self,
        op: Op,
        args: tuple["Formula", ...] = (),
        type_: Type | None = None,
        value: str = "",
        bound: tuple["Formula", ...] = (),
        span: Span = NOWHERE,
    ) -> None:
        self.op = op
        self.args = args
        self.type = type_
        self.value = value
        self.bound = bound
        self.span = span
        self.depth: int = 1 + max([arg.depth for arg in args]) if args else 1
        self._free: dict[str, Formula] | None = None
        self._key: str | None = None
        self._binders: str | None = None
        self.condition: Formula | None = None
        """This caches the well-definedness condition. Equal formulas cannot share one, as their spans differ."""

    def with_args(self, *args: "Formula") -> "Formula":
        return Formula(self.op, args, self.type, self.value, self.bound, self.span)

    def at(self, span: Span) -> "Formula":
        """Return the same formula with another span."""
        return Formula(self.op, self.args, self.type, self.value, self.bound, span)

    @property
    def free(self) -> Mapping[str, "Formula"]:
        """Return the first occurrence of each free identifier, in order."""
        if self._free is None:
            occurrences = {self.value: self} if self.op is Op.IDENTIFIER else {}
            for arg in self.args:
                for name, occurrence in arg.free.items():
                    occurrences.setdefault(name, occurrence)
            for variable in self.bound:
                occurrences.pop(variable.value, None)
            self._free = occurrences
        return self._free

    @property
    def key(self) -> str:
        """Return a string that is the same for two formulas exactly if they are equal."""
        if self._key is None:
            self._key = self.key_under({})
        return self._key

    @property
    def wording(self) -> str:
        """Return a key that also tells bound names and binder forms apart, as any text about the formula does."""
        return self.key + self.binders

    @property
    def binders(self) -> str:
        """Return the form and the bound names of every binder, which are what `key` leaves out."""
        if self._binders is None:
            own = f"[{self.value} {' '.join([variable.value for variable in self.bound])}]" if self.bound else ""
            self._binders = own + "".join([arg.binders for arg in self.args if arg.args])
        return self._binders

    def key_under(self, levels: Mapping[str, int]) -> str:
        """Return the key that this formula has when the given names are bound around it, at the given depths."""
        if self.op is Op.IDENTIFIER:
            return f"#{levels[self.value]}" if self.value in levels else f"<{self.value}:{self.type}>"
        if not self.args:
            return f"<{self.op} {self.value}:{self.type}>"
        if self.bound:
            first = max(levels.values(), default=-1) + 1
            levels = {**levels, **{variable.value: first + i for i, variable in enumerate(self.bound)}}
        declared = "".join([f"[{variable.type}]" for variable in self.bound])
        return f"({self.op}{declared} {' '.join([arg.key_under(levels) if levels else arg.key for arg in self.args])})"

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Formula) and self.op is other.op and self.key == other.key)

    def __hash__(self) -> int:
        return hash(self.key)

    def __reduce__(self) -> tuple[Any, ...]:
        return Formula, (self.op, self.args, self.type, self.value, self.bound, self.span)

    def __repr__(self) -> str:
        return self.key


def preorder(root: Formula) -> Iterator[Formula]:
    """Yield every node of the formula, each before its operands."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.args))


def operands(op: Op, formula: Formula) -> list[Formula]:
    """Return the operands of an associative operator, however they are bracketed."""
    if formula.op is not op:
        return [formula]
    return [part for arg in formula.args for part in operands(op, arg)]


def conjuncts(predicate: Formula) -> list[Formula]:
    """Return the operands of ∧, however they are bracketed, and without any ⊤."""
    return [part for part in operands(Op.AND, predicate) if part.op is not Op.TRUTH]


def assigned(action: Formula) -> tuple[Formula, ...]:
    """Return the variables that an assignment assigns."""
    return action.args[: len(action.args) // 2] if action.op is Op.BECOMES else action.args[:-1]


def right_sides(action: Formula) -> tuple[Formula, ...]:
    """Return what follows an assignment's operator: the values (≔), the set (:∈) or the predicate (:∣)."""
    return action.args[len(assigned(action)) :]
