"""Has the solver play out seeded runs, and conjectures from their states."""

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

DEPTH, RUNS = 16, 12
MOST_ATTEMPTS = 8
Row = dict[str, Any]


class Sample(NamedTuple):
    types: dict[str, Type]
    fixed: frozenset[str]
    good: list[Row]
    bad: list[Row]


def sample(model: Program, command: Command, bad: Sequence[Property], budget: Budget) -> Sample:
    """Raises OutOfTime."""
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
    found = Sample({name: term.type for name, term in states[0].items()}, fixed, [], [])
    for term in (*marks, *(term for state in states for term in state.values())):
        system.writer.name(term)
    depth = next((d for d in (DEPTH, DEPTH // 2, 3, 1, 0) if recording.is_possible(prefixes[d])), -1)
    for _ in range(RUNS if depth >= 0 else 0):
        soft_constraints = [
            terms.equal(symbol, value) for symbol in terms.symbols if (value := any_value(symbol, system, random))
        ]
        with system.supposing(granted(recording, prefixes[depth], soft_constraints), brief=True) as answer:
            replay = Replay(system.session, system.writer)
            for step in range(depth + 1) if answer is Answer.SAT else ():
                with suppress(Undecided):
                    row = {name: replay.value(term) for name, term in states[step].items()}
                    (found.bad if replay.holds(marks[step]) else found.good).append(row)
        if budget.spent:
            break
    return found


def any_value(symbol: Term, system: Unrolling, random: Random) -> Term | None:
    type_ = symbol.type
    if isinstance(type_, Enum):
        return system.terms.literal(type_, random.choice(type_.members))
    if isinstance(type_, Bits):
        return system.terms.literal(type_, random.getrandbits(min(type_.width, 4)))
    if type_ == BOOLEAN:
        return system.terms.literal(type_, random.random() < 0.5)
    return system.terms.literal(type_, random.randint(-2, 9)) if type_ == INTEGER else None


def granted(recording: Recording, needed: Term, soft_constraints: list[Term]) -> Term:
    pending = [soft_constraints]
    for _ in range(MOST_ATTEMPTS):
        if pending and recording.is_possible(needed, *(some := pending.pop(0))):
            needed = recording.terms.all_of(needed, *some)
        elif some and len(some) > 1:
            pending += [some[: len(some) // 2], some[len(some) // 2 :]]
        if not pending:
            break
    return needed


def mined(model: Program, found: Sample) -> list[str]:
    main, rows, groups, modes = model.main, found.good, list[Numbers](), list[Mode]()
    statements = [*initialised(main, main.macros), *executed(main.next, main, main.macros)]
    written = [e for statement, _ in statements for e in expressions_of(statement)]
    written += [stated.claim.condition for stated in main.properties]
    literals = [part for expression in written for part in expression.walk() if part.op is Op.LITERAL]
    for type_ in dict.fromkeys(found.types.values()) if rows else ():
        columns = {name: [row[name] for row in rows] for name, own in found.types.items() if own == type_}
        suffix, order = (str(type_), "_u") if isinstance(type_, Bits) else ("", "")
        if type_ == INTEGER or isinstance(type_, Bits):
            groups.append(Numbers(columns, [n.number for n in literals if n.type == type_], suffix, order, found.fixed))
        for name, column in columns.items():
            if type_ == BOOLEAN:
                modes.append(Mode(name, f"!{name}", column, name))
            for value in type_.members if isinstance(type_, Enum) else [0] * (type_ != BOOLEAN and 0 in column):
                modes.append(having(name, f"{value}{suffix}", [item == value for item in column]))
    return list(dict.fromkeys(guess.spelt("==>") for guess in conjectures(groups, modes)))
