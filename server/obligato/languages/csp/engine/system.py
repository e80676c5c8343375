"""A process as a graph of states. A state is a term and the values of the cells."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from obligato.core.tasks import Budget
from obligato.core.verdicts import Counterexample, Step
from obligato.languages.csp.engine.compiler import Compiler
from obligato.languages.csp.engine.moves import NEVER_TAKEN, Item, Move, Rules, Split
from obligato.languages.csp.engine.terms import Term, Terms
from obligato.languages.csp.semantics.program import FALSE, LONGEST_RANGE, ModelError, Program, Tree, may_fail, size_of

Cells = tuple[int, ...]
State = tuple[Term, Cells]
Edge = tuple[Move, State]
BYTES_PER_TERM = 1_500
BYTES_PER_STATE = 300


class Exhausted(Exception):
    """Its argument names what ran out."""


class Failed(Exception):
    """An error of the model, in a state of a system."""

    def __init__(self, error: ModelError, system: "System", state: State, trace: Counterexample | None = None) -> None:
        self.error, self.system, self.state, self.trace = error, system, state, trace


class System:
    def __init__(self, program: Program, process: Tree, budget: Budget, memory: int) -> None:
        """Raises ModelError."""
        self.program, self.budget, self.memory = program, budget, memory
        self.terms, self.compiler = Terms(program), Compiler()
        self.rules = Rules(self.terms, self.compiler)
        self.root = self.terms.unfolded(self.terms.build(process))
        self.starts: list[State] = [(self.root, cells) for cells in self.initial_cells()]
        self.happened: set[str] = set()
        self.clock = 0

    def initial_cells(self) -> list[Cells]:
        """Return the cells of each initial state. A value may depend on one that `*` has chosen before it."""
        initial = self.program.initial
        states = [[value[1] if value[0] == "n" else 0 for value in initial]]
        for offset, value in enumerate(initial):
            if value[0] == "span":
                choices = range(value[1], value[2] + 1)
                if len(states) * len(choices) > LONGEST_RANGE:
                    raise ModelError(f"there are more than {LONGEST_RANGE:,} initial states")
                states = [[*cells[:offset], choice, *cells[offset + 1 :]] for cells in states for choice in choices]
            elif value[0] not in ("n", "foreign"):
                evaluate = self.compiler.values((value,))
                for cells in states:
                    cells[offset] = self.compiler.boxed(evaluate(cells)[0])
        return [tuple(cells) for cells in states]

    def compiled(self, items: Sequence[Item]) -> list[tuple[Any, ...]]:
        compiler, rows = self.compiler, list[tuple[Any, ...]]()
        for item in items:
            if isinstance(item, Move) and item.kind in NEVER_TAKEN:
                if may_fail(item.guards):
                    rows.append((compiler.test((*item.guards, FALSE)), None, item, None))
                continue
            test = compiler.test(item.guards) if item.guards else None
            if isinstance(item, Split):
                rows.append((test, compiler.values(item.values), item, {}))
            else:
                rows.append((test, compiler.action(item.blocks) if item.blocks else None, item, None))
        return rows

    def enabled(self, rows: list[tuple[Any, ...]], cells: Cells, found: list[tuple[Move, Any]]) -> None:
        for test, function, item, cases in rows:
            if test is None or test(cells):
                if cases is None:
                    found.append((item, function))
                else:
                    if (values := function(cells)) not in cases:
                        cases[values] = self.compiled(item[values])
                    self.enabled(cases[values], cells, found)

    def taken(self, rows: list[tuple[Any, ...]], cells: Cells) -> list[Edge]:
        found: list[tuple[Move, Any]] = []
        try:
            self.enabled(rows, cells, found)
        except RecursionError:
            # Only a search can tell that a call whose argument reads a variable comes back to itself.
            raise ModelError("a process calls itself before any event, or nests too deep") from None
        found = [pair for pair in found if pair[0].atomic] or found
        return [(move, (move.target, action(cells) if action else cells)) for move, action in found]

    def edges(self, state: State) -> list[Edge]:
        """Raises Failed."""
        term, cells = state
        try:
            if term.edges is None:
                term.edges = self.compiled(self.rules.moves(term))
            return self.taken(term.edges, cells)
        except (ModelError, TypeError) as error:
            raise self.failure(error, state) from None

    def failure(self, error: ModelError | TypeError, state: State, trace: Counterexample | None = None) -> Failed:
        """Compiled code raises TypeError where it meets an array in place of a number."""
        if isinstance(error, TypeError):
            error = ModelError("an array or an object is used as a number")
        return Failed(error, self, state, trace)

    def condition(self, value: Tree) -> Callable[[State], Any]:
        function = self.compiler.values((value,))

        def evaluate(state: State) -> Any:
            try:
                return function(state[1])[0]
            except (ModelError, TypeError) as error:
                raise self.failure(error, state) from None

        return evaluate

    def spend(self, states: int) -> None:
        """Raises Exhausted. Memory is estimated, so that the limit means the same on every system."""
        self.clock += 1
        if self.clock % 64 == 0:
            if self.budget.spent:
                raise Exhausted("time")
            size = states * (BYTES_PER_STATE + 8 * len(self.program.initial)) + len(self.terms.known) * BYTES_PER_TERM
            if size > self.memory:
                raise Exhausted("memory")

    def shown(self, cells: Sequence[int]) -> dict[str, str]:
        def item(number: int) -> str:
            value = self.compiler.unboxed(number)
            return f"{value[0]}{list(value[1:])}" if isinstance(value, tuple) else str(int(value))

        return {
            name: item(cells[place[1]])
            if place[0] == "cell"
            else f"[{', '.join(map(item, cells[place[1] : place[1] + size_of(place)]))}]"
            for name, place in self.program.variables.items()
        }

    def trace(self, start: Sequence[int], edges: Sequence[Edge], loop: int | None = None) -> Counterexample:
        steps = [Step("init", self.shown(start), {})]
        steps += [Step(move.label, self.shown(state[1]), {}, int(move.site)) for move, state in edges]
        return Counterexample(steps[-1].values, trace=tuple(steps), loop=loop)

    def path(self, parents: dict[State, State | None], end: State) -> tuple[Cells, list[Edge]]:
        edges: list[Edge] = []
        while parent := parents[end]:
            edges.append(next(edge for edge in self.edges(parent) if edge[1] == end))
            end = parent
        return end[1], edges[::-1]

    def nearest_failure(self, met: Failed) -> Failed:
        """Return the first error in breadth-first order, with a shortest trace, given one that another search has met.

        So the error that is reported does not depend on the order of that search.
        """
        parents: dict[State, State | None] = dict.fromkeys(self.starts)
        with suppress(Exhausted):
            for state in (queue := list(parents)):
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
