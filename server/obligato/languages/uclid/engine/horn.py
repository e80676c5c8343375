"""Puts a system to Spacer, Z3's solver for Horn clauses, and turns its answer into guesses at invariants."""

import time
from collections.abc import Sequence
from contextlib import suppress

from obligato.core.clock import note_if_passed
from obligato.core.tasks import Budget
from obligato.languages.uclid.checks.plan import traces_for
from obligato.languages.uclid.engine.recording import Recording, scalars
from obligato.languages.uclid.engine.spacer_text import Unwritable, written_conjuncts
from obligato.languages.uclid.engine.state import Frame
from obligato.languages.uclid.engine.temporal import conjuncts
from obligato.languages.uclid.engine.unrolling import Unrolling
from obligato.languages.uclid.semantics.effects import is_temporal
from obligato.languages.uclid.semantics.ops import Indexed, IndexedOp, Op
from obligato.languages.uclid.semantics.payloads import Constant, Field
from obligato.languages.uclid.semantics.program import Claim, Command, Expression, Program, Property
from obligato.languages.uclid.semantics.types import BOOLEAN, INTEGER, Bits, Enum, Record
from obligato.smt.horn import solve_for
from obligato.smt.session import Sexpr

_TESTS = ("and", "or", "=", "<", "<=", ">", ">=", "bvule", "bvult", "bvsle", "bvslt")
_SUMS = ("+", "-", "*", "mod", "bvadd", "bvmul")
_MOST_VARIABLES = 30


def spacer_invariants(
    model: Program, command: Command, stated: Sequence[Property], site: int, budget: Budget
) -> list[str]:
    """Return the conjuncts of an invariant that entails the claim at the site. Arrays and functions are forgotten."""
    answer, names = _ask_spacer(model, command, stated, site, budget)
    return list(written_conjuncts(answer, names)) if answer else []


def spacer_guesses(model: Program, command: Command, site: int, budget: Budget) -> list[Property]:
    """Return the conjuncts of Spacer's invariant as candidates, which have still to be proved.

    It may raise OutOfTime.
    """
    if traces_for(model, command) > 1:
        return []
    stated = [own for own in command.checked if own.claim.site == site]
    if stated and stated[0].temporal:
        parts = [part for part, always in conjuncts(stated[0].claim.condition) if always and not is_temporal(part)]
        stated = [Property(stated[0].name, Claim(site, part)) for part in parts]
        if not stated:
            return []
    answer, names = _ask_spacer(model, command, stated, site, budget)
    if not answer:
        return []
    known, guesses = _scalar_expressions(model), []
    parts_of_answer = answer[1:] if answer[0] == "and" else [answer]
    for part in parts_of_answer:
        with suppress(Unwritable):
            guesses.append(Property("", Claim(-1, _expression(part, [known.get(name) for name in names]))))
    return guesses


def _ask_spacer(
    model: Program, command: Command, stated: Sequence[Property], site: int, budget: Budget
) -> tuple[Sexpr | None, list[str]]:
    """Return Spacer's invariant, if it finds one, and the names of the invariant's arguments."""
    system = Unrolling(model, command, budget, initialised=True)
    run, terms, recording = system.run, system.terms, Recording(system)
    system.extend()
    recording.take()
    first, established = scalars(run, 0), recording.completes
    run.stores, recording.completes = [run.arbitrary(run.variables | run.inputs) for _ in run.stores], terms.true
    run.assume_axioms()
    run.states[0], recording.failures = run.snapshot(), {}
    system.require(stated)
    system.extend()
    recording.take()
    states = first, scalars(run, 0), scalars(run, 1)
    names = [name for name in states[1] if all(name in state for state in states)][:_MOST_VARIABLES]
    parts = established, recording.completes, recording.failures.get(site, terms.false)
    if not names or any(part.obstacle for part in parts):
        return None, names
    start, step, failure = map(system.writer.name, parts)
    initial, before, after = (f"(Inv {' '.join(system.writer.name(state[n]) for n in names)})" for state in states)
    declaration = f"(declare-fun Inv ({' '.join(system.writer.sort(first[name].type) for name in names)}) Bool)"
    clauses = [f"(=> {start} {initial})", f"(=> (and {before} {step}) {after})", f"(=> (and {before} {failure}) false)"]
    answer = solve_for(
        "Inv", "\n".join([*system.definitions, declaration]), clauses, budget.deadline - time.monotonic()
    )
    if not answer:
        note_if_passed(budget.deadline)
    return answer, names


def _scalar_expressions(model: Program) -> dict[str, Expression]:
    """Return the variables and constants by the names that `scalars` gives them."""
    root, named = Frame(model.main), {}
    for place, type_ in root.places("var", "output", "sharedvar").items():
        named[".".join(place)] = Expression(Op.STATE, type_, (), place)
    for place, type_ in root.places("const").items():
        named[".".join(place)] = Expression(Op.CONSTANT, type_, (), Constant(model.main.name, place))
    pending = list(named.items())
    for name, whole in pending:
        if isinstance(whole.type, Record):
            for index, (field, type_) in enumerate(zip(whole.type.names, whole.type.types, strict=True)):
                pending.append((f"{name}.{field}", Expression(Op.FIELD, type_, (whole,), Field(None, index))))
    return dict(pending)


def _expression(term: Sexpr, arguments: Sequence[Expression | None]) -> Expression:
    """Return a part of Spacer's answer as a typed expression, or raise Unwritable."""
    match term:
        case ["argument", index] if argument := arguments[int(index)]:
            return argument
        case ["number", value, width]:
            return Expression(Op.LITERAL, Bits(width) if width else INTEGER, (), value)
        case ["true" | "false" as truth]:
            return Expression(Op.LITERAL, BOOLEAN, (), truth == "true")
        case ["is", subject, str(member)]:
            return _expression(["=", subject, [member]], arguments)
        case [str(spelt)]:
            member = spelt.partition(".")[2]
            for known in filter(None, arguments):
                if isinstance(known.type, Enum) and member in known.type.members:
                    return Expression(Op.LITERAL, known.type, (), member)
        case ["extract", whole, high, low]:
            bits = Bits(int(high) - int(low) + 1)
            return Expression(Indexed(IndexedOp.EXTRACT, (int(high), int(low))), bits, (_expression(whole, arguments),))
        case ["not", operand]:
            return Expression(Op.NOT, BOOLEAN, (_expression(operand, arguments),))
        case [op, first, *others] if others and (op in _TESTS or op in _SUMS):
            whole = _expression(first, arguments)
            for other in (_expression(other, arguments) for other in others):
                # Two enums can have a member of one name, and then the wrong one may have been taken.
                if other.type != whole.type:
                    raise Unwritable
                whole = Expression(Op(op), BOOLEAN if op in _TESTS else whole.type, (whole, other))
            return whole
    raise Unwritable
