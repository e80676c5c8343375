"""Has the solver play out seeded runs, and conjectures invariants from their states."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from obligato.algorithms.conjectures import Mode, Numbers, conjectures, having
from obligato.core.tasks import Budget
from obligato.languages.uclid.engine.recording import Recording, scalars
from obligato.languages.uclid.engine.replay import Replay, Undecided
from obligato.languages.uclid.engine.terms import Term
from obligato.languages.uclid.engine.unrolling import Unrolling
from obligato.languages.uclid.semantics.effects import executed, expressions_of, initialised
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import Command, Program, Property
from obligato.languages.uclid.semantics.types import BOOLEAN, INTEGER, Bits, Enum, Type
from obligato.smt.solvers import Answer

DEPTH, _RUNS = 16, 12
_MOST_ATTEMPTS = 8
Row = dict[str, Any]


class Sample(NamedTuple):
    """The states of some runs, apart by whether the user has marked them as bad."""

    types: dict[str, Type]
    fixed: frozenset[str]
    """These names have the same value at every step."""
    good: list[Row]
    bad: list[Row]


def sample(model: Program, command: Command, bad: Sequence[Property], budget: Budget) -> Sample:
    """Collect the states of some runs with seeded random choices, or raise OutOfTime."""
    system = Unrolling(model, replace(command, checked=(), assumed=()), budget, initialised=True)
    recording, terms, run, random = Recording(system), system.terms, system.run, Random(0)
    prefixes, marks = [], []
    for step in range(DEPTH + 1):
        system.extend()
        recording.take()
        prefixes.append(recording.completes)
        marks.append(terms.any_of(*(run.value(claim.claim.condition, run.view(step)) for claim in bad)))
    states = [scalars(run, step) for step in range(DEPTH + 1)]
    fixed = frozenset(name for name, term in states[0].items() if all(state[name] is term for state in states))
    collected = Sample({name: term.type for name, term in states[0].items()}, fixed, [], [])
    for term in (*marks, *(term for state in states for term in state.values())):
        system.writer.name(term)
    depth = next((d for d in (DEPTH, DEPTH // 2, 3, 1, 0) if recording.is_possible(prefixes[d])), -1)
    if depth < 0:
        return collected
    for _ in range(_RUNS):
        wanted = [(symbol, _any_value(symbol, system, random)) for symbol in terms.symbols]
        soft_constraints = [terms.equal(symbol, value) for symbol, value in wanted if value]
        with system.supposing(_granted(recording, prefixes[depth], soft_constraints), brief=True) as answer:
            if answer is Answer.SAT:
                replay = Replay(system.session, system.writer)
                for step in range(depth + 1):
                    with suppress(Undecided):
                        row = {name: replay.value(term) for name, term in states[step].items()}
                        rows = collected.bad if replay.holds(marks[step]) else collected.good
                        rows.append(row)
        if budget.spent:
            break
    return collected


def _any_value(symbol: Term, system: Unrolling, random: Random) -> Term | None:
    """Return a random literal for the symbol, or None if its type has no simple ones."""
    type_ = symbol.type
    if isinstance(type_, Enum):
        return system.terms.literal(type_, random.choice(type_.members))
    if isinstance(type_, Bits):
        return system.terms.literal(type_, random.getrandbits(min(type_.width, 4)))
    if type_ == BOOLEAN:
        return system.terms.literal(type_, random.random() < 0.5)
    return system.terms.literal(type_, random.randint(-2, 9)) if type_ == INTEGER else None


def _granted(recording: Recording, needed: Term, soft_constraints: list[Term]) -> Term:
    """Return what is needed, with as many of the soft constraints as a few halvings show to be possible."""
    pending = [soft_constraints]
    for _ in range(_MOST_ATTEMPTS):
        some = pending.pop(0)
        if recording.is_possible(needed, *some):
            needed = recording.terms.all_of(needed, *some)
        elif len(some) > 1:
            pending += [some[: len(some) // 2], some[len(some) // 2 :]]
        if not pending:
            break
    return needed


def mined(model: Program, states: Sample) -> list[str]:
    """Return the text of each conjecture that all the good states satisfy."""
    main, rows, groups, modes = model.main, states.good, list[Numbers](), list[Mode]()
    statements = [*initialised(main, main.macros), *executed(main.next, main, main.macros)]
    written = [e for statement, _ in statements for e in expressions_of(statement)]
    written += [stated.claim.condition for stated in main.properties]
    literals = [part for expression in written for part in expression.walk() if part.op is Op.LITERAL]
    types = dict.fromkeys(states.types.values()) if rows else {}
    for type_ in types:
        columns = {name: [row[name] for row in rows] for name, own in states.types.items() if own == type_}
        suffix, order = (str(type_), "_u") if isinstance(type_, Bits) else ("", "")
        if type_ == INTEGER or isinstance(type_, Bits):
            groups.append(
                Numbers(columns, [n.number for n in literals if n.type == type_], suffix, order, states.fixed)
            )
        for name, column in columns.items():
            if type_ == BOOLEAN:
                modes.append(Mode(name, f"!{name}", column, name))
            values: Sequence[str | int] = ()
            if isinstance(type_, Enum):
                values = type_.members
            elif type_ != BOOLEAN and 0 in column:
                values = (0,)
            for value in values:
                modes.append(having(name, f"{value}{suffix}", [item == value for item in column]))
    return list(dict.fromkeys(guess.spelt("==>") for guess in conjectures(groups, modes)))
