"""Runs the safety search in machine code. It hands every state that is out of the ordinary back to Python.

The search itself is in `search.ll`, and `llvm.py` writes the function that gives the successors of a state.
"""

import ctypes
import mmap
import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any

from obligato.core.verdicts import Counterexample
from obligato.languages.csp.engine.llvm import Emitter, NativeGoal
from obligato.languages.csp.engine.moves import TICK, Move
from obligato.languages.csp.engine.network import Network, Unsuitable, with_known_cases
from obligato.languages.csp.engine.safety import Monitor
from obligato.languages.csp.engine.system import Cells, Edge, Exhausted, State
from obligato.languages.csp.engine.term_kinds import Term
from obligato.languages.csp.semantics.program import FORBIDDING_DEADLOCK, AssertionKind, Reaches
from obligato.languages.csp.semantics.trees import NOWHERE, ModelError
from obligato.languages.csp.semantics.value_trees import LARGEST, SMALLEST, Number, Operation, Operator

PATIENCE = 400
"""Python expands so many states for want of compiled cases, before those cases are compiled."""
_SUPPORTED_KINDS = FORBIDDING_DEADLOCK | {AssertionKind.REACHES}
_FORMATS_BY_BITS = {8: "b", 16: "h", 32: "i"}
_STATES_BETWEEN_LOOKS = 200_000
_MOST_COMPILATIONS = 12
_TABLE_BYTES_PER_STATE = 48
_NO_BEST_YET = LARGEST + 2
_GOAL_IS_CLOSED = SMALLEST - 1


class _TooNarrow(Exception):
    """A value does not fit in a cell."""


class NoCompiler(Exception):
    """The model suits machine code, but llvmlite cannot be loaded. Some platforms have no wheel of it."""


class _Memory:
    """This memory is zeroed, and is taken from the system only as it is touched."""

    def __init__(self, size: int) -> None:
        private = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
        self.data = mmap.mmap(-1, max(size, 1), **private)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.data))
        if hasattr(mmap, "MADV_HUGEPAGE") and size > 1 << 22:
            with suppress(OSError):
                self.data.madvise(mmap.MADV_HUGEPAGE)


class _Progress(ctypes.Structure):
    """The machine code keeps here how many states it has expanded, and how many it has stored."""

    _fields_ = (("expanded", ctypes.c_int64), ("stored", ctypes.c_int64))
    expanded: int
    stored: int


def _machine_code(text: str) -> Any:
    """Compile a module of LLVM, and return the execution engine that holds it."""
    try:
        import llvmlite.binding as llvm
    except (ImportError, OSError):
        raise NoCompiler from None

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(opt=1, jit=True)
    module = llvm.parse_assembly(text)
    module.verify()
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, builder)
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine


def search_natively(monitor: Monitor, samples: Sequence[State]) -> None:
    """Search from the start, knowing what the states of `samples` do.

    Raise Unsuitable, NoCompiler, Exhausted or Failed.
    """
    if not monitor.open_kinds() <= _SUPPORTED_KINDS:
        raise Unsuitable
    network = Network(monitor.system)
    _learn(network, [network.cells_of(*state) for state in samples])
    for bits in _FORMATS_BY_BITS:
        with suppress(_TooNarrow):
            return _NativeSearch(monitor, network, bits).run()
    raise Unsuitable


def _learn(network: Network, states: Sequence[Cells]) -> None:
    try:
        network.learn(states)
    except ModelError:
        # It is in a term that may never be reached.
        raise Unsuitable from None


def _native_goal(assertion: Reaches) -> NativeGoal:
    if not assertion.optimum:
        return NativeGoal(assertion.condition, None)
    measure = assertion.optimum.measure
    if not assertion.optimum.is_minimum:
        measure = Operation(Operator.SUBTRACT, Number(0), measure, NOWHERE)
    return NativeGoal(assertion.condition, measure)


class _NativeSearch:
    def __init__(self, monitor: Monitor, network: Network, bits: int) -> None:
        self._monitor = monitor
        self._system = monitor.system
        self._network = network
        self._bits = bits
        cells = network.first_control_cell + len(network.leaves)
        self._state_size = (cells * bits + 63) // 64 * 8
        """A state takes so many bytes, which is a whole number of words."""
        padding = self._state_size - cells * bits // 8
        self._layout = struct.Struct(f"={cells}{_FORMATS_BY_BITS[bits]}{padding}x")
        self._capacity = min(self._system.memory // (self._state_size + 4 + _TABLE_BYTES_PER_STATE), LARGEST)
        self._states = _Memory(self._capacity * self._state_size)
        self._parents = _Memory(self._capacity * 4)
        self._slots = 1 << 16
        self._table = _Memory(8 * self._slots)
        self._progress = _Progress()
        self._goals = {index: goal.assertion for index, goal in monitor.goals.items()}
        self._flags = (ctypes.c_int64 * (2 + len(self._goals)))()
        self._compilations = 0
        self._moves: list[Move] = []
        self._compile()

    def _compile(self) -> None:
        self._compilations += 1
        if self._compilations > _MOST_COMPILATIONS:
            raise Unsuitable
        self._note_events()
        network = self._network
        emitter = Emitter(self._bits, self._state_size, network.first_control_cell)
        goals = [_native_goal(assertion) for assertion in self._goals.values()]
        any_atomic = any(isinstance(command, Move) and command.atomic for command in with_known_cases(network.commands))
        search = (files(__package__) / "search.ll").read_text("utf-8")
        search = search.replace("WORDS", str(self._state_size // 8)).replace("BYTES", str(self._state_size))
        expand = emitter.expand_function(network.commands, goals, any_atomic, network.covered)
        self._engine = _machine_code(search + expand)
        self._moves = emitter.moves
        self._successors = _Memory((len(self._moves) + 1) * self._state_size)
        self._fired = _Memory(len(self._moves))
        self._search = self._function("search", 10)
        self._insert = self._function("insert", 8)
        self._rehash = self._function("rehash", 4)

    def _function(self, name: str, arity: int) -> Callable[..., int]:
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arity)
        return signature(self._engine.get_function_address(name))

    def _note_events(self) -> None:
        self._system.happened.update(move.label for index, move in enumerate(self._moves) if self._fired.data[index])

    def _storage(self) -> tuple[int, ...]:
        """Return the last arguments of @search and @insert."""
        return self._states.address, self._parents.address, self._table.address, self._slots - 1

    def _make_room(self, more: int) -> int:
        """Make room for so many more states. Return how many may be stored before this has to be called again."""
        if self._progress.stored + more > self._capacity:
            raise Exhausted("memory")
        while self._progress.stored + more > self._slots // 2:
            old = self._table
            self._table = _Memory(16 * self._slots)
            self._rehash(old.address, self._slots, self._table.address, 2 * self._slots - 1)
            self._slots *= 2
        return min(self._capacity, self._slots // 2) - more

    def _add(self, states: Sequence[Cells], parent: int) -> None:
        try:
            packed = ctypes.create_string_buffer(b"".join(self._layout.pack(*cells) for cells in states))
        except struct.error:
            raise _TooNarrow from None
        self._make_room(len(states))
        if states:
            self._progress.stored = self._insert(
                ctypes.addressof(packed), len(states), parent, self._progress.stored, *self._storage()
            )

    def _cells(self, index: int) -> Cells:
        return self._layout.unpack_from(self._states.data, index * self._state_size)

    def _parent(self, index: int) -> int:
        """Return the index of the state from which this one was first reached, or -1 for an initial state."""
        parent: int = struct.unpack_from("=i", self._parents.data, 4 * index)[0]
        return parent

    def _edges(self, cells: Cells) -> list[Edge]:
        return self._system.taken(self._network.rows, cells)

    def _edge_between(self, source: Cells, target: Cells) -> Edge:
        return next((move, after) for move, after in self._edges(source) if after[1] == target and move.kind != TICK)

    def trace(self, more: Sequence[Edge]) -> Counterexample:
        index = self._progress.expanded
        backwards = list(reversed(more))
        while (parent := self._parent(index)) >= 0:
            backwards.append(self._edge_between(self._cells(parent), self._cells(index)))
            index = parent
        return self._system.trace(self._cells(index), backwards[::-1])

    def components(self) -> Sequence[Term]:
        numbers = self._cells(self._progress.expanded)[self._network.first_control_cell :]
        return [list(terms)[number] for terms, number in zip(self._network.leaves, numbers, strict=True)]

    def _set_flags(self) -> None:
        """Tell the machine code which states need attention. `Emitter.expand_function` describes the flags."""
        kinds = self._monitor.open_kinds()
        self._flags[0] = bool(kinds & FORBIDDING_DEADLOCK)
        self._flags[1] = AssertionKind.NONTERMINATING in kinds
        for place, (index, assertion) in enumerate(self._goals.items(), 2):
            best = self._monitor.best_so_far(index)
            if index not in self._monitor.open:
                self._flags[place] = _GOAL_IS_CLOSED
            elif best is None or not assertion.optimum:
                self._flags[place] = _NO_BEST_YET
            else:
                self._flags[place] = best if assertion.optimum.is_minimum else -best

    def run(self) -> None:
        monitor, progress = self._monitor, self._progress
        self._add([self._network.cells_of(*state) for state in self._system.starts], -1)
        unforeseen: list[Cells] = []
        while progress.expanded < progress.stored:
            most = LARGEST if monitor.open else monitor.allowance.natively
            if progress.stored > most:
                break
            if self._system.budget.spent:
                raise Exhausted("time")
            self._set_flags()
            limits = progress.expanded + _STATES_BETWEEN_LOOKS, min(most, self._make_room(len(self._moves)))
            buffers = self._successors.address, ctypes.addressof(self._flags), self._fired.address
            needs_attention = self._search(ctypes.addressof(progress), *limits, *buffers, *self._storage())
            monitor.states = progress.stored
            if needs_attention:
                unforeseen.append(self._expand_in_python())
            if len(unforeseen) > PATIENCE:
                _learn(self._network, unforeseen)
                self._compile()
                unforeseen = []
        self._note_events()
        monitor.is_complete = progress.expanded == progress.stored

    def _expand_in_python(self) -> Cells:
        """Judge and expand the next state in Python, and return its cells."""
        cells = self._cells(self._progress.expanded)
        state = (self._system.root, cells)
        self._monitor.check_state(state, self)
        try:
            edges = self._edges(cells)
        except (ModelError, TypeError) as error:
            raise self._system.failure(error, state, self.trace(())) from None
        self._monitor.check_edges(edges, self)
        self._system.happened.update(move.label for move, _ in edges)
        if self._network.has_new_terms:
            _learn(self._network, [cells])
        self._add([after for move, (_, after) in edges if move.kind != TICK], self._progress.expanded)
        self._progress.expanded += 1
        return cells
