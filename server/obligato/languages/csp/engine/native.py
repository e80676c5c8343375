"""The safety search in machine code. It hands every state that is out of the ordinary back to Python."""

import ctypes
import mmap
import struct
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any

from obligato.core.verdicts import Counterexample
from obligato.languages.csp.engine.llvm import Emitter
from obligato.languages.csp.engine.moves import TICK, Move
from obligato.languages.csp.engine.network import Network, Unsuitable, expanded
from obligato.languages.csp.engine.safety import Watch
from obligato.languages.csp.engine.system import Cells, Edge, Exhausted, State
from obligato.languages.csp.engine.terms import Term
from obligato.languages.csp.semantics.program import FALSE, LARGEST, NOWHERE, SMALLEST, ModelError

KINDS = ("deadlockfree", "nonterminating", "reaches")
FORMATS = {8: "b", 16: "h", 32: "i"}
STATES_BETWEEN_LOOKS = 200_000
PATIENCE = 400
"""How many states Python expands for want of compiled cases, before they are compiled."""
MOST_COMPILATIONS = 12
TABLE_BYTES_PER_STATE = 48


class TooNarrow(Exception):
    """A value does not fit in a cell."""


class Memory:
    """Zeroed, and taken from the system only as it is touched."""

    def __init__(self, size: int) -> None:
        private = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
        self.data = mmap.mmap(-1, max(size, 1), **private)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.data))
        if hasattr(mmap, "MADV_HUGEPAGE") and size > 1 << 22:
            with suppress(OSError):
                self.data.madvise(mmap.MADV_HUGEPAGE)


def machine_code(text: str) -> Any:
    import llvmlite.binding as llvm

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


def search_natively(watch: Watch, samples: Sequence[State]) -> None:
    """Starts afresh, knowing what the states of `samples` do. Raises Unsuitable, Exhausted or Failed."""
    if any(assertion.kind not in KINDS for assertion in watch.open.values()):
        raise Unsuitable
    network = Network(watch.system)
    try:
        network.learn([network.cells_of(*state) for state in samples])
    except ModelError:
        # It is in a term that may never be reached.
        raise Unsuitable from None
    for bits in FORMATS:
        with suppress(TooNarrow):
            return NativeSearch(watch, network, bits).run()
    raise Unsuitable


class NativeSearch:
    def __init__(self, watch: Watch, network: Network, bits: int) -> None:
        self.watch, self.system, self.network, self.bits = watch, watch.system, network, bits
        cells = network.first + len(network.leaves)
        self.size = -(-cells * bits // 64) * 8
        self.layout = struct.Struct(f"={cells}{FORMATS[bits]}{self.size - cells * bits // 8}x")
        self.capacity = min(self.system.memory // (self.size + 4 + TABLE_BYTES_PER_STATE), LARGEST)
        self.states, self.parents = Memory(self.capacity * self.size), Memory(self.capacity * 4)
        self.slots, self.table = 1 << 16, Memory(8 << 16)
        self.progress, self.goals = (ctypes.c_int64 * 2)(), list(watch.goals)
        self.flags = (ctypes.c_int64 * (2 + len(self.goals)))()
        self.compilations, self.moves = 0, list[Move]()
        self.compile()

    def compile(self) -> None:
        self.compilations += 1
        if self.compilations > MOST_COMPILATIONS:
            raise Unsuitable
        self.note_events()
        emitter, commands = Emitter(self.bits, self.size, self.network.first), self.network.commands
        goals = []
        for assertion in map(self.watch.assertions.__getitem__, self.goals):
            goal, measure = assertion.detail or ("min", None)
            goals.append((assertion.condition, measure if goal == "min" else ("op", "-", FALSE, measure, NOWHERE)))
        any_atomic = any(isinstance(item, Move) and item.atomic for item in expanded(commands))
        core = (files(__package__) / "search.ll").read_text("utf-8").replace("WORDS", str(self.size // 8))
        self.engine = machine_code(
            core.replace("BYTES", str(self.size)) + emitter.expand(commands, goals, any_atomic, self.network.covered)
        )
        self.moves = emitter.moves
        self.out, self.fired = Memory((len(self.moves) + 1) * self.size), Memory(len(self.moves))
        self.search, self.insert, self.rehash = (
            ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * count)(self.engine.get_function_address(name))
            for name, count in (("search", 10), ("insert", 8), ("rehash", 4))
        )

    def note_events(self) -> None:
        self.system.happened.update(move.label for index, move in enumerate(self.moves) if self.fired.data[index])

    def storage(self) -> tuple[int, ...]:
        return self.states.address, self.parents.address, self.table.address, self.slots - 1

    def make_room(self, more: int) -> int:
        """How many states may be stored before this has to be called again."""
        if self.progress[1] + more > self.capacity:
            raise Exhausted("memory")
        while self.progress[1] + more > self.slots // 2:
            old, self.table = self.table, Memory(16 * self.slots)
            self.rehash(old.address, self.slots, self.table.address, 2 * self.slots - 1)
            self.slots *= 2
        return min(self.capacity, self.slots // 2) - more

    def add(self, states: Sequence[Cells], parent: int) -> None:
        try:
            packed = ctypes.create_string_buffer(b"".join(self.layout.pack(*cells) for cells in states))
        except struct.error:
            raise TooNarrow from None
        self.make_room(len(states))
        if states:
            self.progress[1] = self.insert(
                ctypes.addressof(packed), len(states), parent, self.progress[1], *self.storage()
            )

    def cells(self, index: int) -> Cells:
        return self.layout.unpack_from(self.states.data, index * self.size)

    def edges(self, cells: Cells) -> list[Edge]:
        return self.system.taken(self.network.rows, cells)

    def trace(self, more: Sequence[Edge]) -> Counterexample:
        index, edges = self.progress[0], list(more)[::-1]
        while (parent := struct.unpack_from("=i", self.parents.data, 4 * index)[0]) >= 0:
            cells = self.cells(index)
            edges.append(next(e for e in self.edges(self.cells(parent)) if e[1][1] == cells and e[0].kind != TICK))
            index = parent
        return self.system.trace(self.cells(index), edges[::-1])

    def components(self) -> Sequence[Term]:
        numbers = self.cells(self.progress[0])[self.network.first :]
        return [list(terms)[number] for terms, number in zip(self.network.leaves, numbers, strict=True)]

    def set_flags(self) -> None:
        kinds = {assertion.kind for assertion in self.watch.open.values()}
        self.flags[:2] = [bool(kinds - {"reaches"}), "nonterminating" in kinds]
        for place, index in enumerate(self.goals, 2):
            known, detail = self.watch.found.get(index), self.watch.assertions[index].detail
            best = (known.best or 0) * (1 if detail[0] == "min" else -1) if known and detail else LARGEST + 2
            self.flags[place] = best if index in self.watch.open else SMALLEST - 1

    def run(self) -> None:
        self.add([self.network.cells_of(*state) for state in self.system.starts], -1)
        unforeseen: list[Cells] = []
        while self.progress[0] < self.progress[1]:
            most = LARGEST if self.watch.open else self.watch.allowance.natively
            if self.progress[1] > most:
                break
            if self.system.budget.spent:
                raise Exhausted("time")
            self.set_flags()
            limits = self.progress[0] + STATES_BETWEEN_LOOKS, min(most, self.make_room(len(self.moves)))
            places = self.out.address, ctypes.addressof(self.flags), self.fired.address
            attention = self.search(ctypes.addressof(self.progress), *limits, *places, *self.storage())
            self.watch.states = self.progress[1]
            if attention:
                unforeseen.append(self.attend())
            if len(unforeseen) > PATIENCE:
                self.learn(unforeseen)
                self.compile()
                unforeseen = []
        self.note_events()
        self.watch.is_complete = self.progress[0] == self.progress[1]

    def learn(self, states: Sequence[Cells]) -> None:
        try:
            self.network.learn(states)
        except ModelError:
            raise Unsuitable from None

    def attend(self) -> Cells:
        """Expands one state in Python."""
        cells = self.cells(self.progress[0])
        self.watch.look_at((self.system.root, cells), self)
        try:
            edges = self.edges(cells)
        except (ModelError, TypeError) as error:
            raise self.system.failure(error, (self.system.root, cells), self.trace(())) from None
        self.watch.look_from(edges, self)
        self.system.happened.update(move.label for move, _ in edges)
        if self.network.has_new_terms:
            self.learn([cells])
        self.add([after for move, (_, after) in edges if move.kind != TICK], self.progress[0])
        self.progress[0] += 1
        return cells
