"""Defines the values and statements of a lowered CSP# program, in which each variable is a range of numbered cells."""

from enum import StrEnum
from math import prod
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from obligato.languages.csp.semantics.trees import Site, Tree, walk

SMALLEST = -(2**31)
LARGEST = 2**31 - 1
PEEK = "cpeek"


_Array = TypeVar("_Array", bound="Value", covariant=True)


class Operator(StrEnum):
    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    MODULO = "%"
    BIT_AND = "&"
    BIT_OR = "|"
    BIT_XOR = "^"
    AND = "&&"
    OR = "||"
    XOR = "xor"
    EQUAL = "=="
    UNEQUAL = "!="
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="


DIVISIONS = frozenset({Operator.DIVIDE, Operator.MODULO})
ARITHMETIC = DIVISIONS | {Operator.ADD, Operator.SUBTRACT, Operator.MULTIPLY}
CONNECTIVES = frozenset({Operator.AND, Operator.OR, Operator.XOR})
EQUALITIES = frozenset({Operator.EQUAL, Operator.UNEQUAL})
COMPARISONS = EQUALITIES | {Operator.LESS, Operator.AT_MOST, Operator.GREATER, Operator.AT_LEAST}


class Bounds(NamedTuple):
    """Bounds are the least and the greatest value that a variable or a parameter may be given."""

    low: int
    high: int

    def allow(self, number: int) -> bool:
        return self.low <= number <= self.high


class Number(Tree):
    """A number is a constant. False is 0, and true is 1."""

    value: int


class Parameter(Tree):
    """A parameter stands for an argument, an index or a received value, until that is substituted."""

    name: str


class ArrayLiteral(Tree):
    items: tuple["Value", ...]


class Cell(Tree):
    """A cell holds one number or object."""

    offset: int
    bounds: Bounds | None = None

    @property
    def cells(self) -> range:
        return range(self.offset, self.offset + 1)


class ArrayVariable(Tree):
    """An array variable takes consecutive cells, row after row."""

    offset: int
    dimensions: tuple[int, ...]
    bounds: Bounds | None = None

    @property
    def size(self) -> int:
        return prod(self.dimensions)

    @property
    def cells(self) -> range:
        return range(self.offset, self.offset + self.size)


class Element(Tree, Generic[_Array]):
    """An element is one item of an array. Its index counts cells, however many dimensions the array has."""

    array: _Array
    index: "Value"
    site: Site


class Operation(Tree):
    operator: Operator
    left: "Value"
    right: "Value"
    site: Site


class Not(Tree):
    operand: "Value"


class Assignment(Tree):
    target: "Target"
    value: "Value"
    site: Site

    @property
    def variable(self) -> "Variable":
        """Return the cell that is assigned, or the array that is assigned in whole or in part."""
        return self.target.array if isinstance(self.target, Element) else self.target


class Interval(Tree):
    """An interval includes both of its ends."""

    low: "Value"
    high: "Value"


class Index(Tree):
    """An index binds a name to each value of its domain in turn, as `i:{0..3}` does."""

    name: str
    domain: Interval | ArrayLiteral


class Fold(Tree):
    """A fold joins the copies of its body with a connective, as `&& i:{0..3} @ body` does."""

    operator: Operator
    indices: tuple[Index, ...]
    body: "Value"
    site: Site


class LibraryCall(Tree):
    """A library call is named like `Abs`, `new Queue` or `Queue.Enqueue`, or is `cpeek`.

    The first argument of a method is the offset of its object. The arguments of `cpeek` are the count of messages,
    the length of the first message, and its fields.
    """

    name: str
    arguments: tuple["Value", ...]
    site: Site

    @property
    def object_offset(self) -> int | None:
        """Return the offset of the cell that holds the object, if this calls a method."""
        match self.arguments:
            case (Number(value=offset), *_) if "." in self.name:
                return offset
        return None


class Foreign(Tree):
    """A foreign value comes from a C# library that is not supported."""

    name: str


class Failure(Tree):
    """Evaluating a failure is a run-time error."""

    message: str
    site: Site


class Block(Tree):
    """A block counts as a value because a macro may expand to one. Evaluating it as a value is an error."""

    statements: tuple["Statement", ...]


class If(Tree):
    test: "Value"
    then: "Statement"
    otherwise: "Statement"


class While(Tree):
    test: "Value"
    body: "Statement"
    site: Site


Variable: TypeAlias = Cell | ArrayVariable
Target: TypeAlias = Variable | Element[ArrayVariable]
"""A target is what can be assigned."""
Value: TypeAlias = (
    Number
    | Parameter
    | ArrayLiteral
    | Cell
    | ArrayVariable
    | Element["Value"]
    | Operation
    | Not
    | Assignment
    | Fold
    | LibraryCall
    | Foreign
    | Failure
    | Block
)
Statement: TypeAlias = Value | If | While

FALSE = Number(0)
TRUE = Number(1)
EMPTY_BLOCK = Block(())
UNKNOWN = Parameter("?")
"""This stands for a value that has a static error, or that is not known in advance."""
_TRUTH_OPERATORS = CONNECTIVES | COMPARISONS


def is_array(value: Value) -> bool:
    if isinstance(value, LibraryCall):
        return value.name == PEEK
    return isinstance(value, (ArrayVariable, ArrayLiteral))


def is_truth(value: Value) -> bool:
    """Return whether the value's operator can give only 0 or 1."""
    return isinstance(value, Not) or (isinstance(value, Operation) and value.operator in _TRUTH_OPERATORS)


def may_fail(*values: Value) -> bool:
    """Return whether evaluating one of the values can be a run-time error."""
    return any(map(_may_fail, values))


def _may_fail(value: Value) -> bool:
    match value:
        case Operation():
            if value.operator in ARITHMETIC or is_array(value.left) or is_array(value.right):
                return True
            return _may_fail(value.left) or _may_fail(value.right)
        case Number() | Cell() | ArrayVariable():
            return False
        case Not():
            return _may_fail(value.operand)
        case ArrayLiteral():
            return may_fail(*value.items)
    return True


def cells_in(*trees: Tree) -> set[int]:
    """Return the cells of the variables that occur in the trees."""
    variables = {part for part in walk(*trees) if isinstance(part, Variable)}
    return {cell for variable in variables for cell in variable.cells}
