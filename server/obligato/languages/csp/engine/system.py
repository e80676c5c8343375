"""Presents a process as a graph of states. A state is a term and the values of the cells."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from obligato.core.tasks import Budget
from obligato.core.verdicts import Counterexample, Step
from obligato.languages.csp.engine.compiler import Compiler
from obligato.languages.csp.engine.moves import NEVER_TAKEN, Command, Move, Split
from obligato.languages.csp.engine.rules import Rules
from obligato.languages.csp.engine.term_kinds import Term
from obligato.languages.csp.engine.terms import Terms
from obligato.languages.csp.semantics.folding import LONGEST_RANGE
from obligato.languages.csp.semantics.process_trees import Process
from obligato.languages.csp.semantics.program import AnyValue, Program
from obligato.languages.csp.semantics.trees import ModelError
from obligato.languages.csp.semantics.value_trees import FALSE, Cell, Foreign, Number, Value, Variable, may_fail

Cells = tuple[int, ...]
State = tuple[Term, Cells]
Edge = tuple[Move, State]
CompiledCommand = tuple[Any, Any, Any, Any]
"""This is `(test, action, move, None)` for a move, and `(test, values, split, compiled cases)` for a split.

The first two are functions of the cells, or None where there is nothing to do. It is a plain tuple because the
innermost loop of every search unpacks it.
"""
BYTES_PER_STATE = 300
_BYTES_PER_TERM = 1_500
_CALLS_BETWEEN_LOOKS = 64


class Exhausted(Exception):
    """A search has run out of the resource that the argument names."""


class Failed(Exception):
    """A search has met an error of the model, in this state of this system."""

    def __init__(self, error: ModelError, system: "System", state: State, trace: Counterexample | None = None) -> None:
        self.error = error
        self.system = system
        self.state = state
        self.trace = trace


class System:
    def __init__(self, program: Program, process: Process, budget: Budget, memory: int) -> None:
        """Work out the initial states. Raise ModelError if they have an error."""
        self.program = program
        self.budget = budget
        self.memory = memory
        self.terms = Terms(program)
        self.compiler = Compiler()
        self.rules = Rules(self.terms, self.compiler)
        self.root = self.terms.unfolded(self.terms.build(process))
        self.starts: list[State] = [(self.root, cells) for cells in self._initial_cells()]
        self.happened: set[str] = set()
        """The searches add the label of each step that they take to this."""
        self._compiled: dict[Term, list[CompiledCommand]] = {}
        self._clock = 0

    def _initial_cells(self) -> list[Cells]:
        """Return the cells of each initial state. A value may depend on one that `*` has chosen before it."""
        initial = self.program.initial
        states = [[value.value if isinstance(value, Number) else 0 for value in initial]]
        for offset, value in enumerate(initial):
            if isinstance(value, AnyValue):
                choices = range(value.bounds.low, value.bounds.high + 1)
                if len(states) * len(choices) > LONGEST_RANGE:
                    raise ModelError(f"there are more than {LONGEST_RANGE:,} initial states")
                states = [[*cells[:offset], choice, *cells[offset + 1 :]] for cells in states for choice in choices]
            elif not isinstance(value, (Number, Foreign)):
                evaluate = self.compiler.values((value,))
                for cells in states:
                    cells[offset] = self.compiler.boxed(evaluate(cells)[0])
        return [tuple(cells) for cells in states]

    def compiled(self, commands: Sequence[Command]) -> list[CompiledCommand]:
        compiler = self.compiler
        rows: list[CompiledCommand] = []
        for command in commands:
            if isinstance(command, Move) and command.kind in NEVER_TAKEN:
                if may_fail(*command.guards):
                    rows.append((compiler.test((*command.guards, FALSE)), None, command, None))
                continue
            test = compiler.test(command.guards) if command.guards else None
            if isinstance(command, Split):
                rows.append((test, compiler.values(command.values), command, {}))
            else:
                rows.append((test, compiler.action(command.blocks) if command.blocks else None, command, None))
        return rows

    def collect_enabled(self, rows: list[CompiledCommand], cells: Cells, enabled: list[tuple[Move, Any]]) -> None:
        """Add to `enabled` each move whose guards hold, with its compiled action."""
        for test, function, command, cases in rows:
            if test is None or test(cells):
                if cases is None:
                    enabled.append((command, function))
                else:
                    values = function(cells)
                    if values not in cases:
                        cases[values] = self.compiled(command.commands_for(values))
                    self.collect_enabled(cases[values], cells, enabled)

    def taken(self, rows: list[CompiledCommand], cells: Cells) -> list[Edge]:
        """Take each enabled move. If some of them are atomic, take only those."""
        enabled: list[tuple[Move, Any]] = []
        try:
            self.collect_enabled(rows, cells, enabled)
        except RecursionError:
            # Only a search can tell that a call whose argument reads a variable comes back to itself.
            raise ModelError("a process calls itself before any event, or nests too deep") from None
        atomic = [pair for pair in enabled if pair[0].atomic]
        return [(move, (move.target, action(cells) if action else cells)) for move, action in atomic or enabled]

    def edges(self, state: State) -> list[Edge]:
        """Return the steps from the state. Raise Failed if one of them has an error."""
        term, cells = state
        try:
            rows = self._compiled.get(term)
            if rows is None:
                rows = self._compiled[term] = self.compiled(self.rules.moves(term))
            return self.taken(rows, cells)
        except (ModelError, TypeError) as error:
            raise self.failure(error, state) from None

    def failure(self, error: ModelError | TypeError, state: State, trace: Counterexample | None = None) -> Failed:
        """Return the error as a failure in the state. Compiled code raises TypeError for an array used as a number."""
        if isinstance(error, TypeError):
            error = ModelError("an array or an object is used as a number")
        return Failed(error, self, state, trace)

    def condition(self, value: Value) -> Callable[[State], Any]:
        """Return a function that evaluates the value in a state, or raises Failed."""
        function = self.compiler.values((value,))

        def evaluate(state: State) -> Any:
            try:
                return function(state[1])[0]
            except (ModelError, TypeError) as error:
                raise self.failure(error, state) from None

        return evaluate

    def spend(self, states: int) -> None:
        """Raise Exhausted if time has run out, or if so many states do not fit in memory.

        Memory is estimated, so that the limit means the same on every system.
        """
        self._clock += 1
        if self._clock % _CALLS_BETWEEN_LOOKS == 0:
            if self.budget.spent:
                raise Exhausted("time")
            size = states * (BYTES_PER_STATE + 8 * len(self.program.initial)) + len(self.terms.known) * _BYTES_PER_TERM
            if size > self.memory:
                raise Exhausted("memory")

    def shown(self, cells: Sequence[int]) -> dict[str, str]:
        """Return the value of each variable, as a trace shows it."""
        return {name: self._shown_variable(variable, cells) for name, variable in self.program.variables.items()}

    def _shown_variable(self, variable: Variable, cells: Sequence[int]) -> str:
        if isinstance(variable, Cell):
            return self._shown_cell(cells[variable.offset])
        items = ", ".join(self._shown_cell(cells[offset]) for offset in variable.cells)
        return f"[{items}]"

    def _shown_cell(self, number: int) -> str:
        value = self.compiler.unboxed(number)
        return f"{value[0]}{list(value[1:])}" if isinstance(value, tuple) else str(int(value))

    def trace(self, start: Sequence[int], edges: Sequence[Edge], loop: int | None = None) -> Counterexample:
        steps = [Step("init", self.shown(start), {})]
        steps += [Step(move.label, self.shown(cells), {}, int(move.site)) for move, (_, cells) in edges]
        return Counterexample(steps[-1].values, trace=tuple(steps), loop=loop)

    def path(self, parents: dict[State, State | None], end: State) -> tuple[Cells, list[Edge]]:
        """Return the initial cells and the steps of the run that leads to `end` through its parents."""
        edges: list[Edge] = []
        while parent := parents[end]:
            edges.append(next((move, after) for move, after in self.edges(parent) if after == end))
            end = parent
        _, cells = end
        return cells, edges[::-1]

    def nearest_failure(self, met: Failed) -> Failed:
        """Return the first error in breadth-first order, with a shortest trace, given one that another search has met.

        So the error that is reported does not depend on the order of that search.
        """
        parents: dict[State, State | None] = dict.fromkeys(self.starts)
        queue = list(parents)
        with suppress(Exhausted):
            for state in queue:
                self.spend(len(queue))
                try:
                    new = [after for _, after in self.edges(state) if after not in parents]
                except Failed as failure:
                    return Failed(failure.error, self, state, self.trace(*self.path(parents, state)))
                if state == met.state:
                    return Failed(met.error, self, state, self.trace(*self.path(parents, state)))
                parents |= dict.fromkeys(new, state)
                queue += dict.fromkeys(new)
        return met
