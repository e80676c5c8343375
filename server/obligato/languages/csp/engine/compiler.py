"""Compiles values and blocks to Python functions of the cells. Only numbers go into the code, never a model's text.

In the generated code, `d` is the cells.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, assert_never

from obligato.languages.csp.semantics import library
from obligato.languages.csp.semantics.folding import quotient
from obligato.languages.csp.semantics.trees import ModelError
from obligato.languages.csp.semantics.value_trees import (
    EQUALITIES,
    LARGEST,
    PEEK,
    SMALLEST,
    ArrayLiteral,
    ArrayVariable,
    Assignment,
    Block,
    Cell,
    Element,
    Failure,
    Fold,
    Foreign,
    If,
    LibraryCall,
    Not,
    Number,
    Operation,
    Operator,
    Parameter,
    Statement,
    Value,
    While,
    is_array,
)

MOST_ROUNDS = 10_000_000
_FIRST_OBJECT = 1 << 40
_FAILURES = (
    "the index {} is outside this array",
    "the result {} does not fit in 32 bits",
    "division by zero",
    "the value {} is outside the variable's range",
    f"this loop goes on for more than {MOST_ROUNDS:,} rounds",
    "an array and a number, or arrays of two sizes, are mixed here",
)
_INDEX, _OVERFLOW, _DIVISION, _RANGE, _ENDLESS, _MIXED = range(len(_FAILURES))


class Compiler:
    def __init__(self) -> None:
        self._functions: dict[tuple[str, tuple[Statement, ...]], Callable[..., Any]] = {}
        self._objects: list[Any] = []
        """What does not fit in a cell is kept here, and the cell holds _FIRST_OBJECT plus its index."""
        self._numbers: dict[Any, int] = {}
        self._callees: list[str] = []
        self._messages: list[str] = []
        self._serial = count()
        self._helpers: dict[str, Any] = {
            "fail": _fail,
            "quotient": quotient,
            "fill": _fill,
            "store": _store,
            "item": _item,
            "equal": _equal,
            "number": _number,
            "invoke": self._invoke,
            "stop": self._stop,
        }

    def boxed(self, value: Any) -> int:
        """Return what a cell holds for a number, an array or an object."""
        if not isinstance(value, tuple):
            return int(value)
        if value not in self._numbers:
            self._numbers[value] = _FIRST_OBJECT + len(self._objects)
            self._objects.append(value)
        return self._numbers[value]

    def unboxed(self, number: int) -> Any:
        return self._objects[number - _FIRST_OBJECT] if number >= _FIRST_OBJECT else number

    def test(self, guards: tuple[Value, ...]) -> Callable[[Sequence[int]], Any]:
        """Return a function that tells whether all the guards hold. It stops at the first that does not."""
        return self._function("test", guards, lambda: [f"return {' and '.join(map(self._value, guards)) or 1}"])

    def values(self, values: tuple[Value, ...]) -> Callable[[Sequence[int]], tuple[Any, ...]]:
        return self._function("values", values, lambda: [f"return {self._tuple(values)}"])

    def action(self, blocks: tuple[Statement, ...]) -> Callable[[Sequence[int]], tuple[int, ...]]:
        """Return a function from the cells before the blocks to the cells after them."""
        return self._function(
            "action", blocks, lambda: ["d = list(d)", *self._statement(Block(blocks)), "return tuple(d)"]
        )

    def _function(self, role: str, trees: tuple[Statement, ...], lines: Callable[[], list[str]]) -> Callable[..., Any]:
        """Return the function that has these lines, which is compiled once for each role and trees."""
        function = self._functions.get((role, trees))
        if function is None:
            namespace = dict(self._helpers)
            try:
                exec("\n ".join(["def run(d):", *lines()]), namespace)
            except (SyntaxError, RecursionError, MemoryError):
                raise ModelError("an expression or block nests too deep to be compiled") from None
            function = self._functions[role, trees] = namespace["run"]
        return function

    def _tuple(self, values: Iterable[Value]) -> str:
        items = "".join(f"{self._value(value)}," for value in values)
        return f"({items})"

    def _within(self, code: str, low: int, high: int, failure: int, site: int) -> str:
        """Return code that has the value of the given code, and fails if that is out of bounds."""
        name = f"t{next(self._serial)}"
        return f"({name} if {low} <= ({name} := {code}) <= {high} else fail({failure}, {int(site)}, {name}))"

    def _address(self, place: Cell | Element[ArrayVariable]) -> str:
        """Return code for the offset of a cell, or of an element of an array variable."""
        return str(place.offset) if isinstance(place, Cell) else self._address_in(place.array, place)

    def _address_in(self, array: ArrayVariable, element: Element[Value]) -> str:
        index = self._within(self._value(element.index), 0, array.size - 1, _INDEX, element.site)
        return f"{array.offset} + {index}"

    def _assigned(self, assignment: Assignment) -> str:
        """Return code for the value that one cell is given, with its checks."""
        code = self._value(assignment.value)
        if _may_be_array(assignment.value):
            code = f"number({code}, {int(assignment.site)})"
        if bounds := assignment.variable.bounds:
            return self._within(code, bounds.low, bounds.high, _RANGE, assignment.site)
        return code

    def _value(self, value: Value) -> str:
        match value:
            case Number():
                return f"({int(value.value)})"
            case Cell():
                return f"d[{value.offset}]"
            case Element(array=ArrayVariable() as array):
                return f"d[{self._address_in(array, value)}]"
            case Operation():
                return self._operation(value)
            case ArrayVariable():
                return f"tuple(d[{value.cells.start}:{value.cells.stop}])"
            case ArrayLiteral():
                return self._tuple(value.items)
            case Element():
                return f"item({self._value(value.array)}, {self._value(value.index)}, {int(value.site)})"
            case Not():
                return f"(not {self._value(value.operand)})"
            case Assignment():
                target = value.target
                if not isinstance(target, ArrayVariable):
                    return f"store(d, {self._assigned(value)}, {self._address(target)})"
                bounds = tuple(target.bounds) if target.bounds else None
                items = self._value(value.value)
                return f"fill(d, {target.offset}, {target.size}, {items}, {bounds}, {int(value.site)})"
            case LibraryCall():
                callee = len(self._callees)
                self._callees.append(value.name)
                return f"invoke({callee}, d, {int(value.site)}, {', '.join(map(self._value, value.arguments))})"
            case Failure():
                self._messages.append(value.message)
                return f"stop({len(self._messages) - 1}, {int(value.site)})"
            case Fold():
                raise ModelError("the range of this index reads a variable", value.site)
            case Parameter() | Foreign() | Block():
                raise ModelError("this has no value here")
            case _:
                assert_never(value)

    def _operation(self, operation: Operation) -> str:
        operator, site = operation.operator, int(operation.site)
        left, right = self._value(operation.left), self._value(operation.right)
        if operator in EQUALITIES and (_may_be_array(operation.left) or _may_be_array(operation.right)):
            return f"(equal({left}, {right}, {site}) {operator} True)"
        if is_array(operation.left) or is_array(operation.right):
            return f"fail({_MIXED}, {site})"
        match operator:
            case Operator.AND:
                return f"(not not ({left} and {right}))"
            case Operator.OR:
                return f"(not not ({left} or {right}))"
            case Operator.XOR:
                return f"((not {left}) != (not {right}))"
            case Operator.MODULO:
                return f"({left} % abs(({right} or fail({_DIVISION}, {site}))))"
            case Operator.DIVIDE:
                code = f"quotient({left}, ({right} or fail({_DIVISION}, {site})))"
                return self._within(code, SMALLEST, LARGEST, _OVERFLOW, site)
            case Operator.ADD | Operator.SUBTRACT | Operator.MULTIPLY:
                return self._within(f"{left} {operator} {right}", SMALLEST, LARGEST, _OVERFLOW, site)
        # Python writes the comparisons and the bitwise operators as CSP# does.
        return f"({left} {operator} {right})"

    def _indented(self, body: Statement) -> list[str]:
        return [f" {line}" for line in self._statement(body) or ["pass"]]

    def _statement(self, statement: Statement) -> list[str]:
        match statement:
            case Block():
                return [line for inner in statement.statements for line in self._statement(inner)]
            case If():
                lines: list[str] = []
                rest: Statement = statement
                while isinstance(rest, If):
                    keyword = "elif" if lines else "if"
                    lines += [f"{keyword} {self._value(rest.test)}:", *self._indented(rest.then)]
                    rest = rest.otherwise
                return [*lines, "else:", *self._indented(rest)]
            case While():
                return [
                    f"for _ in range({MOST_ROUNDS}):",
                    f" if not {self._value(statement.test)}: break",
                    *self._indented(statement.body),
                    f"else: fail({_ENDLESS}, {int(statement.site)})",
                ]
            case Assignment() if not isinstance(statement.target, ArrayVariable):
                return [f"d[{self._address(statement.target)}] = {self._assigned(statement)}"]
        return [self._value(statement)]

    def _stop(self, message: int, site: int) -> None:
        raise ModelError(self._messages[message], site)

    def _invoke(self, callee: int, cells: Any, site: int, *arguments: Any) -> Any:
        """Run a library call. `LibraryCall` describes its name and its arguments."""
        name = self._callees[callee]
        try:
            if name == PEEK:
                messages, length, *fields = arguments
                library.checked_index(range(messages), 0)
                return tuple(map(self.unboxed, fields[:length]))
            if name.startswith("new "):
                length = arguments[0] if arguments and name == "new Array" else 0
                return self.boxed((name.removeprefix("new "), *[0] * length))
            if name in library.FUNCTIONS:
                result = library.FUNCTIONS[name].apply(*arguments)
                return result if SMALLEST <= result <= LARGEST else _fail(_OVERFLOW, site, result)
            offset = arguments[0]
            kind, *items = self.unboxed(cells[offset])
            method = library.TYPES[kind][name.partition(".")[2]]
            changed, result = method.apply(tuple(items), *arguments[1:])
            if changed != tuple(items):
                cells[offset] = self.boxed((kind, *changed))
            return result
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise ModelError(f"{name} fails here: {error}", site) from None


def _may_be_array(value: Value) -> bool:
    return is_array(value) or isinstance(value, LibraryCall)


# The generated code calls the functions below.


def _fail(failure: int, site: int, value: int = 0) -> int:
    raise ModelError(_FAILURES[failure].format(value), site)


def _fill(cells: list[int], offset: int, size: int, values: Any, bounds: tuple[int, int] | None, site: int) -> Any:
    """Assign a whole array."""
    if not isinstance(values, tuple) or len(values) != size:
        _fail(_MIXED, site)
    if bounds:
        low, high = bounds
        for value in values:
            if not low <= value <= high:
                _fail(_RANGE, site, value)
    cells[offset : offset + size] = values
    return values[0]


def _store(cells: list[int], value: int, address: int) -> int:
    """Assign inside an expression. The value is worked out first, as it is in a statement and in machine code."""
    cells[address] = value
    return value


def _equal(left: Any, right: Any, site: int) -> bool:
    if isinstance(left, tuple) != isinstance(right, tuple):
        _fail(_MIXED, site)
    return bool(left == right)


def _number(value: Any, site: int) -> Any:
    return _fail(_MIXED, site) if isinstance(value, tuple) else value


def _item(array: Any, index: int, site: int) -> Any:
    if not isinstance(array, tuple):
        _fail(_MIXED, site)
    return array[index] if 0 <= index < len(array) else _fail(_INDEX, site, index)
