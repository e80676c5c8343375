"""Writes a network's guarded commands as LLVM functions. Only numbers go into the code, never a model's text.

Whatever is out of the ordinary, such as an error or a case that is not compiled, jumps to %attention.
"""

from collections.abc import Sequence
from itertools import count, groupby

from obligato.languages.csp.engine.compiler import MOST_ROUNDS
from obligato.languages.csp.engine.moves import NEVER_TAKEN, TICK, Item, Move, Split
from obligato.languages.csp.engine.network import Unsuitable
from obligato.languages.csp.semantics.program import LARGEST, SMALLEST, Tree, may_fail, size_of

INSTRUCTIONS = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "^": "xor"}
ORDERS = {"==": "eq", "!=": "ne", "<": "slt", "<=": "sle", ">": "sgt", ">=": "sge"}


def _is_run(item: Item, atomic: bool) -> bool:
    return isinstance(item, Split) or (item.atomic == atomic and item.kind not in NEVER_TAKEN)


def _is_only_tested(item: Item, atomic: bool) -> bool:
    """Return whether a move that is not run has its guards evaluated for their errors, as it has in Python.

    The atomic pass may be the only one that a state gets, so it tests the other moves too.
    """
    return isinstance(item, Move) and (atomic or item.kind in NEVER_TAKEN) and may_fail(item.guards)


class Emitter:
    def __init__(self, bits: int, size: int, control: int) -> None:
        """A cell has so many bits, a state so many bytes, and the cells from `control` on say where components are."""
        self.bits, self.size, self.control = bits, size, control
        self.lines: list[str] = []
        self.serial = count()
        self.moves: list[Move] = []
        self.state = "%s"

    def emit(self, instruction: str) -> str:
        self.lines.append(f"{(name := f'%v{next(self.serial)}')} = {instruction}")
        return name

    def label(self) -> str:
        return f"b{next(self.serial)}"

    def jump(self, target: str, then: str) -> None:
        self.lines += [f"br label %{target}", f"{then}:"]

    def require(self, truth: str, otherwise: str = "attention") -> None:
        self.lines += [f"br i1 {truth}, label %{(go := self.label())}, label %{otherwise}", f"{go}:"]

    def within(self, value: str, low: int, high: int) -> str:
        self.require(self.emit(f"icmp ule i64 {self.emit(f'sub i64 {value}, {low}')}, {high - low}"))
        return value

    def address(self, place: Tree) -> str:
        if place[0] == "cell":
            index = str(place[1])
        elif place[0] == "at" and place[1][0] == "row" and len(place[2]) == 1:
            index = self.emit(
                f"add i64 {self.within(self.value(place[2][0]), 0, size_of(place[1]) - 1)}, {place[1][1]}"
            )
        else:
            raise Unsuitable
        return self.emit(f"getelementptr i{self.bits}, ptr {self.state}, i64 {index}")

    def branch(self, test: Tree, otherwise: str) -> None:
        """Goes on if the test holds."""
        match test:
            case ("op", "&&", left, right, _):
                self.branch(left, otherwise)
                self.branch(right, otherwise)
            case ("op", "||", left, right, _):
                self.branch(left, second := self.label())
                self.jump(done := self.label(), second)
                self.branch(right, otherwise)
                self.jump(done, done)
            case ("not", operand):
                self.branch(operand, go := self.label())
                self.jump(otherwise, go)
            case ("op", sign, left, right, _) if sign in ORDERS:
                self.require(self.emit(f"icmp {ORDERS[sign]} i64 {self.value(left)}, {self.value(right)}"), otherwise)
            case _:
                self.require(self.emit(f"icmp ne i64 {self.value(test)}, 0"), otherwise)

    def value(self, tree: Tree) -> str:
        match tree:
            case ("n", number):
                return str(int(number))
            case ("cell" | "at", *_):
                return self.emit(
                    f"sext i{self.bits} {self.emit(f'load i{self.bits}, ptr {self.address(tree)}')} to i64"
                )
            case ("op", sign, left, right, _) if sign in INSTRUCTIONS:
                return self.within(
                    self.emit(f"{INSTRUCTIONS[sign]} i64 {self.value(left)}, {self.value(right)}"), SMALLEST, LARGEST
                )
            case ("op", "/" | "%" as sign, left, right, _):
                a, b = self.value(left), self.value(right)
                self.require(self.emit(f"icmp ne i64 {b}, 0"))
                if sign == "/":
                    return self.within(self.emit(f"sdiv i64 {a}, {b}"), SMALLEST, LARGEST)
                size = self.emit(f"call i64 @llvm.abs.i64(i64 {b}, i1 0)")
                rest = self.emit(f"srem i64 {a}, {size}")
                return self.emit(f"srem i64 {self.emit(f'add i64 {rest}, {size}')}, {size}")
            case ("op", "xor", left, right, _):
                return self.emit(f"xor i64 {self.value(('not', left))}, {self.value(('not', right))}")
            case ("op" | "not", *_):
                self.branch(tree, no := self.label())
                self.jump(yes := self.label(), yes)
                self.jump(done := self.label(), no)
                self.jump(done, done)
                return self.emit(f"phi i64 [1, %{yes}], [0, %{no}]")
            case ("set", target, value, _):
                result, (low, high) = (
                    self.value(value),
                    (target[1] if target[0] == "at" else target)[-1] or (SMALLEST, LARGEST),
                )
                limit = 1 << self.bits - 1
                if max(low, -limit) > min(high, limit - 1):
                    self.require("false")
                self.within(result, max(low, -limit), min(high, limit - 1))
                self.lines.append(
                    f"store i{self.bits} {self.emit(f'trunc i64 {result} to i{self.bits}')}, ptr {self.address(target)}"
                )
                return result
            case ("fail", _, _):
                self.require("false")
                return "0"
        raise Unsuitable

    def statement(self, tree: Tree) -> None:
        match tree:
            case ("block", statements):
                for inner in statements:
                    self.statement(inner)
            case ("branch", test, then, otherwise):
                self.branch(test, no := self.label())
                self.statement(then)
                self.jump(done := self.label(), no)
                self.statement(otherwise)
                self.jump(done, done)
            case ("loop", test, body, _):
                self.jump(again := self.label(), again)
                self.branch(test, done := self.label())
                self.lines.append(f"store i64 {self.within(self.bumped('%rounds'), 0, MOST_ROUNDS)}, ptr %rounds")
                self.statement(body)
                self.jump(again, done)
            case ("set", ("row", offset, _, bounds) as row, ("list", items), site) if all(
                item[0] == "n" for item in items
            ) and len(items) == size_of(row):
                self.statement(
                    ("block", [("set", ("cell", offset + k, bounds), item, site) for k, item in enumerate(items)])
                )
            case _:
                self.value(tree)

    def bumped(self, counter: str) -> str:
        return self.emit(f"add i64 {self.emit(f'load i64, ptr {counter}')}, 1")

    def position(self, item: Item) -> Tree | None:
        """The cell of the component whose place the item's first guard tests."""
        match item.guards[:1]:
            case (("op", "==", ("cell", offset, _) as cell, ("n", _), _),) if offset >= self.control:
                return tuple(cell)
        return None

    def commands(self, items: Sequence[Item], atomic: bool, skip: int = 0) -> None:
        """Those that are atomic, or those that are not. `skip` guards have been tested."""
        items = [item for item in items if _is_run(item, atomic) or _is_only_tested(item, atomic)]
        for cell, group in groupby(items, lambda item: None if skip else self.position(item)):
            if not cell:
                for item in group:
                    self.command(item, atomic, skip)
                continue
            places: dict[int, list[Item]] = {}
            for item in group:
                places.setdefault(item.guards[0][3][1], []).append(item)
            labels, done = {place: self.label() for place in places}, self.label()
            cases = " ".join(f"i64 {place}, label %{label}" for place, label in labels.items())
            self.lines.append(f"switch i64 {self.value(cell)}, label %{done} [{cases}]")
            for place, label in labels.items():
                self.lines.append(f"{label}:")
                self.commands(places[place], atomic, 1)
                self.lines.append(f"br label %{done}")
            self.lines.append(f"{done}:")

    def command(self, item: Item, atomic: bool, skip: int) -> None:
        done = self.label()
        for guard in item.guards[skip:]:
            self.branch(guard, done)
        if not _is_run(item, atomic):
            self.jump(done, done)
            return
        if isinstance(item, Split):
            values = list(map(self.value, item.values))
            for known, inner in item.known.items():
                other = self.label()
                for value, number in zip(values, known, strict=True):
                    self.require(self.emit(f"icmp eq i64 {value}, {int(number)}"), other)
                self.commands(inner, atomic)
                self.jump(done, other)
            self.jump("attention", done)
            return
        self.moves.append(item)
        self.lines += [
            f"store i8 1, ptr {self.emit(f'getelementptr i8, ptr %fired, i64 {len(self.moves) - 1}')}",
            "store i1 1, ptr %moved",
        ]
        if item.kind == TICK:
            self.require(self.emit("icmp eq i64 %stop_at_end, 0"))
        else:
            made = self.emit("load i64, ptr %made")
            self.state = self.emit(f"getelementptr [{self.size} x i8], ptr %out, i64 {made}")
            self.lines.append(f"call void @llvm.memcpy.p0.p0.i64(ptr {self.state}, ptr %s, i64 {self.size}, i1 0)")
            self.statement(("block", item.blocks))
            self.lines.append(f"store i64 {self.emit(f'add i64 {made}, 1')}, ptr %made")
            self.state = "%s"
        self.jump(done, done)

    def expand(
        self, items: Sequence[Item], goals: Sequence[tuple[Tree, Tree | None]], any_atomic: bool, terms: Sequence[int]
    ) -> str:
        """@expand writes a state's successors to %out and returns how many, or -1 for attention.

        %flags says whether to stop at a deadlock and at termination, and then has a limit for each goal: a state that
        meets the goal needs attention if its measure, or 0, is below the limit. So does one in which a component has
        come to a term beyond the number that `terms` gives for it.
        """
        self.lines += ["%made = alloca i64", "%rounds = alloca i64", "%moved = alloca i1"]
        self.lines += ["store i64 0, ptr %made", "store i64 0, ptr %rounds", "store i1 0, ptr %moved"]
        flags = [
            self.emit(f"load i64, ptr {self.emit(f'getelementptr i64, ptr %flags, i64 {k}')}")
            for k in range(2 + len(goals))
        ]
        self.lines.append(f"%stop_at_end = add i64 {flags[1]}, 0")
        for (condition, measure), limit in zip(goals, flags[2:], strict=True):
            self.require(self.emit(f"icmp sge i64 {limit}, {SMALLEST}"), done := self.label())
            self.branch(condition, done)
            self.require(self.emit(f"icmp sge i64 {self.value(measure) if measure else 0}, {limit}"))
            self.jump(done, done)
        for index, known in enumerate(terms, self.control):
            self.within(self.value(("cell", index, None)), 0, known - 1)
        if any_atomic:
            self.commands(items, atomic=True)
            self.require(self.emit(f"xor i1 {self.emit('load i1, ptr %moved')}, 1"), "finish")
        self.commands(items, atomic=False)
        self.jump("finish", "finish")
        self.require(self.emit(f"or i1 {self.emit('load i1, ptr %moved')}, {self.emit(f'icmp eq i64 {flags[0]}, 0')}"))
        self.lines += [f"ret i64 {self.emit('load i64, ptr %made')}", "attention:", "ret i64 -1"]
        opening = (
            "define i64 @expand(ptr noalias %s, ptr noalias %out, ptr noalias %flags, ptr noalias %fired) noinline {"
        )
        return "\n".join([opening, *self.lines, "}"])
