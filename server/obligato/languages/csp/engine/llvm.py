"""Writes a network's guarded commands as an LLVM function. Only numbers go into the code, never a model's text.

Whatever is out of the ordinary, such as an error or a case that is not compiled, jumps to %attention.
"""

from collections.abc import Mapping, Sequence
from itertools import count, groupby
from typing import NamedTuple, assert_never

from obligato.languages.csp.engine.compiler import MOST_ROUNDS
from obligato.languages.csp.engine.moves import NEVER_TAKEN, TICK, Command, Guards, Move, Split
from obligato.languages.csp.engine.network import Unsuitable
from obligato.languages.csp.semantics.value_trees import (
    DIVISIONS,
    LARGEST,
    SMALLEST,
    ArrayLiteral,
    ArrayVariable,
    Assignment,
    Block,
    Bounds,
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
    is_truth,
    may_fail,
)

_INSTRUCTIONS = {
    Operator.ADD: "add",
    Operator.SUBTRACT: "sub",
    Operator.MULTIPLY: "mul",
    Operator.BIT_AND: "and",
    Operator.BIT_OR: "or",
    Operator.BIT_XOR: "xor",
}
_PREDICATES = {
    Operator.EQUAL: "eq",
    Operator.UNEQUAL: "ne",
    Operator.LESS: "slt",
    Operator.AT_MOST: "sle",
    Operator.GREATER: "sgt",
    Operator.AT_LEAST: "sge",
}
_SIGNATURE = "define i64 @expand(ptr noalias %s, ptr noalias %out, ptr noalias %flags, ptr noalias %fired) noinline"


class NativeGoal(NamedTuple):
    condition: Value
    measure: Value | None
    """The search looks for the least value of this."""


def _is_run(command: Command, atomic: bool) -> bool:
    """Return whether the command is run in the pass for the atomic moves, or in the pass for the others."""
    return isinstance(command, Split) or (command.atomic == atomic and command.kind not in NEVER_TAKEN)


def _is_only_tested(command: Command, atomic: bool) -> bool:
    """Return whether a move that is not run has its guards evaluated for their errors, as it has in Python.

    The atomic pass may be the only one that a state gets, so it tests the other moves too.
    """
    return isinstance(command, Move) and (atomic or command.kind in NEVER_TAKEN) and may_fail(*command.guards)


class Emitter:
    def __init__(self, bits: int, size: int, first_control_cell: int) -> None:
        """Prepare for cells of so many bits and states of so many bytes. Control cells say where components are."""
        self._bits = bits
        self._size = size
        self._first_control_cell = first_control_cell
        self._lines: list[str] = []
        self._serial = count()
        self._state = "%s"
        """This points to the state that values are read from and assigned to."""
        self.moves: list[Move] = []
        """Each move that has been written sets the byte at its index here in %fired."""

    def _emit(self, instruction: str) -> str:
        """Write an instruction, and return the name of its result."""
        name = f"%v{next(self._serial)}"
        self._lines.append(f"{name} = {instruction}")
        return name

    def _label(self) -> str:
        return f"b{next(self._serial)}"

    def _jump(self, target: str, then: str) -> None:
        """End the basic block with a jump to `target`, and start the block `then`."""
        self._lines += [f"br label %{target}", f"{then}:"]

    def _require(self, truth: str, otherwise: str = "attention") -> None:
        onward = self._label()
        self._lines += [f"br i1 {truth}, label %{onward}, label %{otherwise}", f"{onward}:"]

    def _within(self, value: str, low: int, high: int) -> str:
        """Require that the value is within the bounds, and return it."""
        above_low = self._emit(f"sub i64 {value}, {low}")
        self._require(self._emit(f"icmp ule i64 {above_low}, {high - low}"))
        return value

    def _address(self, place: Value) -> str:
        if isinstance(place, Cell):
            offset = str(place.offset)
        elif isinstance(place, Element) and isinstance(place.array, ArrayVariable):
            index = self._within(self._value(place.index), 0, place.array.size - 1)
            offset = self._emit(f"add i64 {index}, {place.array.offset}")
        else:
            raise Unsuitable
        return self._emit(f"getelementptr i{self._bits}, ptr {self._state}, i64 {offset}")

    def _branch(self, test: Value, otherwise: str) -> None:
        """Write code that goes on if the test holds, and else jumps to `otherwise`."""
        match test:
            case Operation(operator=Operator.AND):
                self._branch(test.left, otherwise)
                self._branch(test.right, otherwise)
            case Operation(operator=Operator.OR):
                second = self._label()
                self._branch(test.left, second)
                done = self._label()
                self._jump(done, second)
                self._branch(test.right, otherwise)
                self._jump(done, done)
            case Not():
                onward = self._label()
                self._branch(test.operand, onward)
                self._jump(otherwise, onward)
            case Operation() if test.operator in _PREDICATES:
                left, right = self._value(test.left), self._value(test.right)
                self._require(self._emit(f"icmp {_PREDICATES[test.operator]} i64 {left}, {right}"), otherwise)
            case _:
                self._require(self._emit(f"icmp ne i64 {self._value(test)}, 0"), otherwise)

    def _value(self, value: Value) -> str:
        """Write code for the value, and return its result. Raise Unsuitable if only Python can evaluate it."""
        match value:
            case Number():
                return str(int(value.value))
            case Cell() | Element():
                narrow = self._emit(f"load i{self._bits}, ptr {self._address(value)}")
                return self._emit(f"sext i{self._bits} {narrow} to i64")
            case Operation():
                return self._operation(value)
            case Not():
                return self._truth(value)
            case Assignment():
                return self._assignment(value)
            case Failure():
                self._require("false")
                return "0"
            case Parameter() | ArrayLiteral() | ArrayVariable() | Fold() | LibraryCall() | Foreign() | Block():
                raise Unsuitable
            case _:
                assert_never(value)

    def _operation(self, operation: Operation) -> str:
        operator = operation.operator
        if operator is Operator.XOR:
            return self._emit(f"xor i64 {self._truth(Not(operation.left))}, {self._truth(Not(operation.right))}")
        if is_truth(operation):
            return self._truth(operation)
        left, right = self._value(operation.left), self._value(operation.right)
        if operator not in DIVISIONS:
            return self._within(self._emit(f"{_INSTRUCTIONS[operator]} i64 {left}, {right}"), SMALLEST, LARGEST)
        self._require(self._emit(f"icmp ne i64 {right}, 0"))
        if operator is Operator.DIVIDE:
            return self._within(self._emit(f"sdiv i64 {left}, {right}"), SMALLEST, LARGEST)
        modulus = self._emit(f"call i64 @llvm.abs.i64(i64 {right}, i1 0)")
        remainder = self._emit(f"srem i64 {left}, {modulus}")
        positive = self._emit(f"add i64 {remainder}, {modulus}")
        return self._emit(f"srem i64 {positive}, {modulus}")

    def _truth(self, test: Value) -> str:
        """Write code that gives 1 if the test holds, and else 0."""
        no = self._label()
        self._branch(test, no)
        yes = self._label()
        self._jump(yes, yes)
        done = self._label()
        self._jump(done, no)
        self._jump(done, done)
        return self._emit(f"phi i64 [1, %{yes}], [0, %{no}]")

    def _assignment(self, assignment: Assignment) -> str:
        result = self._value(assignment.value)
        bounds = assignment.variable.bounds or Bounds(SMALLEST, LARGEST)
        limit = 1 << (self._bits - 1)
        low, high = max(bounds.low, -limit), min(bounds.high, limit - 1)
        if low > high:
            self._require("false")
        self._within(result, low, high)
        narrow = self._emit(f"trunc i64 {result} to i{self._bits}")
        address = self._address(assignment.target)
        self._lines.append(f"store i{self._bits} {narrow}, ptr {address}")
        return result

    def _statement(self, statement: Statement) -> None:
        match statement:
            case Block():
                for inner in statement.statements:
                    self._statement(inner)
            case If():
                otherwise = self._label()
                self._branch(statement.test, otherwise)
                self._statement(statement.then)
                done = self._label()
                self._jump(done, otherwise)
                self._statement(statement.otherwise)
                self._jump(done, done)
            case While():
                again = self._label()
                self._jump(again, again)
                done = self._label()
                self._branch(statement.test, done)
                rounds = self._emit("load i64, ptr %rounds")
                rounds = self._within(self._emit(f"add i64 {rounds}, 1"), 0, MOST_ROUNDS)
                self._lines.append(f"store i64 {rounds}, ptr %rounds")
                self._statement(statement.body)
                self._jump(again, done)
            case Assignment(target=ArrayVariable() as array, value=ArrayLiteral(items=items)):
                if len(items) != array.size or not all(isinstance(item, Number) for item in items):
                    raise Unsuitable
                for offset, item in zip(array.cells, items, strict=True):
                    self._assignment(Assignment(Cell(offset, array.bounds), item, statement.site))
            case _:
                self._value(statement)

    def _position(self, command: Command) -> tuple[Cell, int] | None:
        """Return the control cell and the number of a term, if the command's first guard compares those."""
        match command.guards[:1]:
            case [Operation(operator=Operator.EQUAL, left=Cell() as cell, right=Number(value=term))]:
                if cell.offset >= self._first_control_cell:
                    return cell, term
        return None

    def _commands(self, commands: Sequence[Command], atomic: bool) -> None:
        """Write the commands that are atomic, or those that are not. Those of one component share a switch."""
        positioned = [
            (self._position(command), command)
            for command in commands
            if _is_run(command, atomic) or _is_only_tested(command, atomic)
        ]
        for cell, group in groupby(positioned, lambda pair: pair[0][0] if pair[0] else None):
            by_term: dict[int, list[Command]] = {}
            for position, command in group:
                if position:
                    by_term.setdefault(position[1], []).append(command)
                else:
                    self._command(command, command.guards, atomic)
            if cell:
                self._switch(cell, by_term, atomic)

    def _switch(self, cell: Cell, by_term: Mapping[int, Sequence[Command]], atomic: bool) -> None:
        """Write a switch on a control cell, which takes the place of each command's first guard."""
        labels = {term: self._label() for term in by_term}
        done = self._label()
        cases = " ".join(f"i64 {term}, label %{label}" for term, label in labels.items())
        self._lines.append(f"switch i64 {self._value(cell)}, label %{done} [{cases}]")
        for term, label in labels.items():
            self._lines.append(f"{label}:")
            for command in by_term[term]:
                self._command(command, command.guards[1:], atomic)
            self._lines.append(f"br label %{done}")
        self._lines.append(f"{done}:")

    def _command(self, command: Command, untested_guards: Guards, atomic: bool) -> None:
        done = self._label()
        for guard in untested_guards:
            self._branch(guard, done)
        if isinstance(command, Split):
            self._split(command, atomic, done)
            return
        if _is_run(command, atomic):
            self._move(command)
        self._jump(done, done)

    def _split(self, split: Split, atomic: bool, done: str) -> None:
        values = list(map(self._value, split.values))
        for constants, commands in split.known.items():
            next_case = self._label()
            for value, number in zip(values, constants, strict=True):
                self._require(self._emit(f"icmp eq i64 {value}, {int(number)}"), next_case)
            self._commands(commands, atomic)
            self._jump(done, next_case)
        self._jump("attention", done)

    def _move(self, move: Move) -> None:
        fired = self._emit(f"getelementptr i8, ptr %fired, i64 {len(self.moves)}")
        self.moves.append(move)
        self._lines += [f"store i8 1, ptr {fired}", "store i1 1, ptr %moved"]
        if move.kind == TICK:
            self._require(self._emit("icmp eq i64 %stop_at_end, 0"))
            return
        made = self._emit("load i64, ptr %made")
        self._state = self._emit(f"getelementptr [{self._size} x i8], ptr %out, i64 {made}")
        self._lines.append(f"call void @llvm.memcpy.p0.p0.i64(ptr {self._state}, ptr %s, i64 {self._size}, i1 0)")
        self._statement(Block(move.blocks))
        one_more = self._emit(f"add i64 {made}, 1")
        self._lines.append(f"store i64 {one_more}, ptr %made")
        self._state = "%s"

    def _flag(self, index: int) -> str:
        address = self._emit(f"getelementptr i64, ptr %flags, i64 {index}")
        return self._emit(f"load i64, ptr {address}")

    def _goal(self, goal: NativeGoal, limit: str) -> None:
        is_open = self._emit(f"icmp sge i64 {limit}, {SMALLEST}")
        done = self._label()
        self._require(is_open, done)
        self._branch(goal.condition, done)
        measure = self._value(goal.measure) if goal.measure else "0"
        self._require(self._emit(f"icmp sge i64 {measure}, {limit}"))
        self._jump(done, done)

    def expand_function(
        self, commands: Sequence[Command], goals: Sequence[NativeGoal], any_atomic: bool, terms: Sequence[int]
    ) -> str:
        """Return the text of @expand, which writes a state's successors to %out and returns how many.

        It returns -1 if the state needs attention. %flags says whether to stop at a deadlock and at termination, and
        then has a limit for each goal: a state that meets the goal needs attention if its measure, or 0, is below the
        limit. So does one in which a component has come to a term beyond the number that `terms` gives for it.
        """
        self._lines += ["%made = alloca i64", "%rounds = alloca i64", "%moved = alloca i1"]
        self._lines += ["store i64 0, ptr %made", "store i64 0, ptr %rounds", "store i1 0, ptr %moved"]
        stop_at_deadlock, stop_at_end, *limits = [self._flag(index) for index in range(2 + len(goals))]
        self._lines.append(f"%stop_at_end = add i64 {stop_at_end}, 0")
        for goal, limit in zip(goals, limits, strict=True):
            self._goal(goal, limit)
        for offset, known in enumerate(terms, self._first_control_cell):
            self._within(self._value(Cell(offset)), 0, known - 1)
        if any_atomic:
            self._commands(commands, atomic=True)
            has_moved = self._emit("load i1, ptr %moved")
            self._require(self._emit(f"xor i1 {has_moved}, 1"), "finish")
        self._commands(commands, atomic=False)
        self._jump("finish", "finish")
        has_moved = self._emit("load i1, ptr %moved")
        may_deadlock = self._emit(f"icmp eq i64 {stop_at_deadlock}, 0")
        self._require(self._emit(f"or i1 {has_moved}, {may_deadlock}"))
        made = self._emit("load i64, ptr %made")
        self._lines += [f"ret i64 {made}", "attention:", "ret i64 -1"]
        return "\n".join([_SIGNATURE + " {", *self._lines, "}"])
