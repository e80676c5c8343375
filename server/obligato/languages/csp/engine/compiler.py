"""Compiles values and blocks to Python functions of the cells. Only numbers go into the code, never a model's text."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from obligato.languages.csp.semantics import library
from obligato.languages.csp.semantics.program import LARGEST, SMALLEST, ModelError, Tree, is_array, quotient, size_of

MOST_ROUNDS = 10_000_000
FIRST_OBJECT = 1 << 40
Cells = Sequence[int]
FAILURES = (
    "the index {} is outside this array",
    "the result {} does not fit in 32 bits",
    "division by zero",
    "the value {} is outside the variable's range",
    f"this loop goes on for more than {MOST_ROUNDS:,} rounds",
    "an array and a number, or arrays of two sizes, are mixed here",
)
INDEX, OVERFLOW, DIVISION, RANGE, ENDLESS, MIXED = range(len(FAILURES))
SIGNS = {"&&": "and", "||": "or"}


def fail(failure: int, site: int, value: int = 0) -> int:
    raise ModelError(FAILURES[failure].format(value), site)


class Compiler:
    def __init__(self) -> None:
        self.functions: dict[tuple[str, Tree], Callable[..., Any]] = {}
        self.objects: list[Any] = []
        """What does not fit in a cell is kept here, and the cell holds FIRST_OBJECT plus its index."""
        self.numbers: dict[Any, int] = {}
        self.callees: list[str] = []
        self.messages: list[str] = []
        self.serial = count()
        helpers = (fail, quotient, fill, store, item, equal, number, self.invoke, self.stop)
        self.names: dict[str, Any] = {helper.__name__: helper for helper in helpers}

    def stop(self, message: int, site: int) -> None:
        raise ModelError(self.messages[message], site)

    def boxed(self, value: Any) -> int:
        if not isinstance(value, tuple):
            return int(value)
        if value not in self.numbers:
            self.numbers[value] = FIRST_OBJECT + len(self.objects)
            self.objects.append(value)
        return self.numbers[value]

    def unboxed(self, number: int) -> Any:
        return self.objects[number - FIRST_OBJECT] if number >= FIRST_OBJECT else number

    def made(self, kind: str, tree: Tree, lines: Callable[[], list[str]]) -> Callable[..., Any]:
        if (kind, tree) not in self.functions:
            namespace = dict(self.names)
            try:
                exec("\n ".join(["def run(d):", *lines()]), namespace)
            except (SyntaxError, RecursionError, MemoryError):
                raise ModelError("an expression or block nests too deep to be compiled") from None
            self.functions[kind, tree] = namespace["run"]
        return self.functions[kind, tree]

    def test(self, guards: Tree) -> Callable[[Cells], Any]:
        return self.made("test", guards, lambda: [f"return {' and '.join(map(self.value, guards)) or 1}"])

    def values(self, values: Tree) -> Callable[[Cells], tuple[Any, ...]]:
        return self.made("values", values, lambda: [f"return ({''.join(f'{self.value(v)},' for v in values)})"])

    def action(self, blocks: Tree) -> Callable[[Cells], tuple[int, ...]]:
        return self.made(
            "action", blocks, lambda: ["d = list(d)", *self.statement(("block", blocks)), "return tuple(d)"]
        )

    def within(self, code: str, low: int, high: int, failure: int, site: int) -> str:
        name = f"t{next(self.serial)}"
        return f"({name} if {low} <= ({name} := {code}) <= {high} else fail({failure}, {int(site)}, {name}))"

    def address(self, target: Tree) -> str:
        if target[0] == "cell":
            return str(target[1])
        return f"{target[1][1]} + {self.within(self.value(target[2][0]), 0, size_of(target[1]) - 1, INDEX, target[3])}"

    def assigned(self, assignment: Tree) -> str:
        _, target, value, site = assignment
        bounds = (target[1] if target[0] == "at" else target)[-1]
        code = self.value(value)
        if is_array(value) or value[0] == "library":
            code = f"number({code}, {int(site)})"
        return self.within(code, bounds[0], bounds[1], RANGE, site) if bounds else code

    def value(self, tree: Tree) -> str:
        match tree:
            case ("n", known):
                return f"({int(known)})"
            case ("cell", _, _) | ("at", ("row", *_), (_,), _):
                return f"d[{self.address(tree)}]"
            case ("row", offset, _, _):
                return f"tuple(d[{offset}:{offset + size_of(tree)}])"
            case ("list", items):
                return f"({''.join(f'{self.value(part)},' for part in items)})"
            case ("at", array, (index,), site):
                return f"item({self.value(array)}, {self.value(index)}, {int(site)})"
            case ("not", operand):
                return f"(not {self.value(operand)})"
            case ("op", sign, left, right, site):
                return self.operation(sign, left, right, site)
            case ("set", ("row", offset, _, bounds) as row, value, site):
                return f"fill(d, {offset}, {size_of(row)}, {self.value(value)}, {bounds}, {int(site)})"
            case ("set", target, _, _):
                return f"store(d, {self.assigned(tree)}, {self.address(target)})"
            case ("library", name, arguments, site):
                self.callees.append(name)
                return f"invoke({len(self.callees) - 1}, d, {int(site)}, {', '.join(map(self.value, arguments))})"
            case ("fail", message, site):
                self.messages.append(message)
                return f"stop({len(self.messages) - 1}, {int(site)})"
        site = tree[-1] if isinstance(tree[-1], int) else -1
        raise ModelError(
            "the range of this index reads a variable" if tree[0] == "fold" else "this has no value here", site
        )

    def operation(self, sign: str, left: Tree, right: Tree, site: int) -> str:
        a, b = self.value(left), self.value(right)
        if sign in ("==", "!=") and any(is_array(side) or side[0] == "library" for side in (left, right)):
            return f"(equal({a}, {b}, {int(site)}) {sign} True)"
        if is_array(left) or is_array(right):
            return f"fail({MIXED}, {int(site)})"
        if sign in "/%":
            divisor = f"({b} or fail({DIVISION}, {int(site)}))"
            code = f"quotient({a}, {divisor})" if sign == "/" else f"{a} % abs({divisor})"
        elif sign in SIGNS or sign == "xor":
            return f"((not {a}) != (not {b}))" if sign == "xor" else f"(not not ({a} {SIGNS[sign]} {b}))"
        else:
            code = f"{a} {sign} {b}"
        return self.within(code, SMALLEST, LARGEST, OVERFLOW, site) if sign in ("+", "-", "*", "/") else f"({code})"

    def statement(self, tree: Tree) -> list[str]:
        def indented(body: Tree) -> list[str]:
            return [f" {line}" for line in self.statement(body) or ["pass"]]

        match tree:
            case ("block", statements):
                return [line for inner in statements for line in self.statement(inner)]
            case ("branch", _, _, _):
                lines: list[str] = []
                while tree[0] == "branch":
                    lines += [f"{'elif' if lines else 'if'} {self.value(tree[1])}:", *indented(tree[2])]
                    tree = tree[3]
                return [*lines, "else:", *indented(tree)]
            case ("loop", test, body, site):
                rounds = [f"for _ in range({MOST_ROUNDS}):", f" if not {self.value(test)}: break", *indented(body)]
                return [*rounds, f"else: fail({ENDLESS}, {int(site)})"]
            case ("set", ("cell", *_) | ("at", *_) as target, _, _):
                return [f"d[{self.address(target)}] = {self.assigned(tree)}"]
        return [self.value(tree)]

    def invoke(self, callee: int, cells: Any, site: int, *arguments: Any) -> Any:
        name = self.callees[callee]
        try:
            if name == "cpeek":
                library.place(range(arguments[0]), 0)  # type: ignore[arg-type]
                return tuple(map(self.unboxed, arguments[2 : 2 + arguments[1]]))
            if name.startswith("new "):
                return self.boxed((name[4:], *[0] * (arguments[0] if arguments and name == "new Array" else 0)))
            if name in library.FUNCTIONS:
                result = library.FUNCTIONS[name][1](*arguments)
                return result if SMALLEST <= result <= LARGEST else fail(OVERFLOW, site, result)
            (kind, *items), method = self.unboxed(cells[arguments[0]]), name.partition(".")[2]
            changed, result = library.TYPES[kind][method].apply(tuple(items), *arguments[1:])
            if changed != tuple(items):
                cells[arguments[0]] = self.boxed((kind, *changed))
            return result
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise ModelError(f"{name} fails here: {error}", site) from None


def fill(cells: list[int], offset: int, size: int, values: Any, bounds: tuple[int, int] | None, site: int) -> Any:
    if not isinstance(values, tuple) or len(values) != size:
        fail(MIXED, site)
    for value in values if bounds else ():
        if bounds and not bounds[0] <= value <= bounds[1]:
            fail(RANGE, site, value)
    cells[offset : offset + size] = values
    return values[0]


def store(cells: list[int], value: int, address: int) -> int:
    """Assign inside an expression. The value is worked out first, as it is in a statement and in machine code."""
    cells[address] = value
    return value


def equal(left: Any, right: Any, site: int) -> bool:
    if isinstance(left, tuple) != isinstance(right, tuple):
        fail(MIXED, site)
    return bool(left == right)


def number(value: Any, site: int) -> Any:
    return fail(MIXED, site) if isinstance(value, tuple) else value


def item(array: Any, index: int, site: int) -> Any:
    if not isinstance(array, tuple):
        fail(MIXED, site)
    return array[index] if 0 <= index < len(array) else fail(INDEX, site, index)
