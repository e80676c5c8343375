"""Computes what is constant in the trees of a program, and substitutes values for their parameters."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, overload

from obligato.languages.csp.semantics.process_trees import ListedEvent, Process
from obligato.languages.csp.semantics.trees import ModelError, Site, Tree
from obligato.languages.csp.semantics.value_trees import (
    DIVISIONS,
    FALSE,
    LARGEST,
    SMALLEST,
    TRUE,
    ArrayLiteral,
    ArrayVariable,
    Block,
    Cell,
    Element,
    Fold,
    Index,
    Interval,
    Not,
    Number,
    Operation,
    Operator,
    Parameter,
    Value,
    is_truth,
)

LONGEST_RANGE = 100_000
Bindings: TypeAlias = Mapping[str, Value]


def quotient(a: int, b: int) -> int:
    """Divide as C# does, rounding towards zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATIONS: dict[Operator, Callable[[int, int], int]] = {
    Operator.ADD: operator.add,
    Operator.SUBTRACT: operator.sub,
    Operator.MULTIPLY: operator.mul,
    Operator.DIVIDE: quotient,
    Operator.MODULO: lambda a, b: a % abs(b),
    Operator.BIT_AND: operator.and_,
    Operator.BIT_OR: operator.or_,
    Operator.BIT_XOR: operator.xor,
    Operator.XOR: lambda a, b: bool(a) != bool(b),
    Operator.AND: lambda a, b: bool(a and b),
    Operator.OR: lambda a, b: bool(a or b),
    Operator.EQUAL: operator.eq,
    Operator.UNEQUAL: operator.ne,
    Operator.LESS: operator.lt,
    Operator.AT_MOST: operator.le,
    Operator.GREATER: operator.gt,
    Operator.AT_LEAST: operator.ge,
}
_DECISIVE_TRUTH = {Operator.AND: False, Operator.OR: True}
"""When the left operand has this truth, it is the result, and the right operand is not evaluated."""


def constant(value: Value) -> Any:
    """Return the value as a number, or as a tuple if it is an array. Return None if it is not known yet."""
    if isinstance(value, Number):
        return value.value
    if isinstance(value, ArrayLiteral):
        items = tuple(map(constant, value.items))
        return None if None in items else items
    return None


def literal(value: Any) -> Value:
    """Return the tree of a number, or of a tuple that stands for an array."""
    if isinstance(value, tuple):
        return ArrayLiteral(tuple(map(literal, value)))
    return Number(int(value))


def flat_index(dimensions: Sequence[int], indices: Sequence[Value], site: Site) -> Value:
    """Return the one index, counted in cells, that means the same as an index for each dimension."""
    index = indices[0]
    for size, inner in zip(dimensions[1:], indices[1:], strict=False):
        start_of_row = folded(Operation(Operator.MULTIPLY, index, Number(size), site))
        index = folded(Operation(Operator.ADD, start_of_row, inner, site))
    return index


def element_of(array: Value, indices: Sequence[Value], site: Site) -> Value:
    """Return an element of the array. There is one index, or one for each dimension of an array variable."""
    dimensions = array.dimensions if isinstance(array, ArrayVariable) else ()
    return folded(Element(array, flat_index(dimensions, indices, site), site))


def folded(value: Value) -> Value:
    """Compute the top node if its operands allow it. What would fail is left, since it may never be reached."""
    match value:
        case Operation():
            return _folded_operation(value)
        case Element():
            return _folded_element(value)
        case Not() if isinstance(value.operand, Number):
            return FALSE if value.operand.value else TRUE
        case Fold():
            return _written_out(value)
    return value


def _folded_operation(operation: Operation) -> Value:
    left, right = operation.left, operation.right
    if not isinstance(left, Number):
        return operation
    if operation.operator in _DECISIVE_TRUTH:
        if bool(left.value) == _DECISIVE_TRUTH[operation.operator]:
            return TRUE if left.value else FALSE
        if is_truth(right):
            return right
    if not isinstance(right, Number) or (operation.operator in DIVISIONS and right.value == 0):
        return operation
    result = int(OPERATIONS[operation.operator](left.value, right.value))
    return Number(result) if SMALLEST <= result <= LARGEST else operation


def _folded_element(element: Element[Value]) -> Value:
    if not isinstance(element.index, Number):
        return element
    array, index = element.array, element.index.value
    if isinstance(array, ArrayVariable) and 0 <= index < array.size:
        return Cell(array.offset + index, array.bounds)
    if isinstance(array, ArrayLiteral) and 0 <= index < len(array.items):
        return array.items[index]
    return element


def _written_out(fold: Fold) -> Value:
    choices = index_choices(fold.indices)
    if choices is None:
        return fold
    copies = [substitute(fold.body, choice) for choice in choices]
    if len(copies) == 1 and not is_truth(copies[0]):
        return folded(Operation(Operator.UNEQUAL, copies[0], FALSE, fold.site))
    return _balanced(fold.operator, copies, fold.site)


def _balanced(connective: Operator, parts: list[Value], site: Site) -> Value:
    """Join the parts in a tree of the least depth."""
    if not parts:
        return TRUE if connective is Operator.AND else FALSE
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    left = _balanced(connective, parts[:half], site)
    right = _balanced(connective, parts[half:], site)
    return folded(Operation(connective, left, right, site))


def index_choices(indices: Sequence[Index]) -> list[dict[str, Value]] | None:
    """Return every choice of values for the indices, or None if a domain is not known yet.

    The domain of a later index may use an earlier index. Raise ModelError if there are too many choices.
    """
    choices: list[dict[str, Value]] = [{}]
    for index in indices:
        longer = []
        for choice in choices:
            domain = substitute(index, choice).domain
            items = [constant(item) for item in values_in_domain(domain)]
            if None in items:
                return None
            if isinstance(domain, Interval):
                low, high = items
                if len(choices) * (high - low) > LONGEST_RANGE:
                    raise ModelError(f"an index ranges over more than {LONGEST_RANGE:,} values")
                items = list(range(low, high + 1))
            longer += [choice | {index.name: literal(item)} for item in items]
        choices = longer
    return choices


def values_in_domain(domain: Interval | ArrayLiteral) -> tuple[Value, ...]:
    """Return the values that the text of a domain has: its two ends, or its items."""
    return (domain.low, domain.high) if isinstance(domain, Interval) else domain.items


@overload
def substitute(tree: Block, bindings: Bindings) -> Block: ...
@overload
def substitute(tree: Value, bindings: Bindings) -> Value: ...
@overload
def substitute(tree: Process, bindings: Bindings) -> Process: ...
@overload
def substitute(tree: Index, bindings: Bindings) -> Index: ...
@overload
def substitute(tree: ListedEvent, bindings: Bindings) -> ListedEvent: ...
def substitute(tree: Tree, bindings: Bindings) -> Tree:
    """Replace the bound parameters, and fold what becomes constant.

    No binder hides another of its name, so nothing is captured.
    """
    return _substituted(tree, bindings) if bindings else tree


_LEAVES = frozenset({Number, Cell, ArrayVariable})
_FOLDABLE = (Operation, Element, Not, Fold)


def _substituted(tree: Tree, bindings: Bindings) -> Tree:
    kind = type(tree)
    if kind in _LEAVES:
        return tree
    if isinstance(tree, Parameter):
        return bindings.get(tree.name, tree)
    fields = []
    for field in tree.field_values():
        if isinstance(field, Tree):
            field = _substituted(field, bindings)
        elif isinstance(field, tuple):
            field = tuple([_substituted(item, bindings) for item in field])
        fields.append(field)
    rebuilt = kind(*fields)
    return folded(rebuilt) if isinstance(rebuilt, _FOLDABLE) else rebuilt
