"""Puts a system to Spacer as Horn clauses, and writes its answer as UCLID5."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from obligato.core.clock import note_if_passed
from obligato.core.tasks import Budget
from obligato.languages.uclid.checks.plan import traces_for
from obligato.languages.uclid.engine.recording import Recording, scalars
from obligato.languages.uclid.engine.state import Frame
from obligato.languages.uclid.engine.temporal import conjuncts, is_temporal
from obligato.languages.uclid.engine.unrolling import Unrolling
from obligato.languages.uclid.semantics.ops import Indexed, IndexedOp, Op
from obligato.languages.uclid.semantics.program import Claim, Command, Constant, Expression, Field, Program, Property
from obligato.languages.uclid.semantics.types import BOOLEAN, INTEGER, Bits, Enum, Record
from obligato.smt.horn import solve_for
from obligato.smt.session import Sexpr

INFIX = {"and": "&&", "or": "||", "=>": "==>", "=": "==", "distinct": "!=", "div": "/", "xor": "!="}
INFIX |= {sign: sign for sign in ("+", "-", "*", "<", "<=", ">", ">=")}
INFIX |= {"bvadd": "+", "bvsub": "-", "bvmul": "*", "bvand": "&", "bvor": "|", "bvxor": "^", "concat": "++"}
INFIX |= {"bvule": "<=_u", "bvult": "<_u", "bvuge": ">=_u", "bvugt": ">_u", "bvsle": "<=", "bvslt": "<"}
OPPOSITES = {"<=": ">", ">=": "<", "<": ">=", ">": "<=", "=": "distinct", "bvule": "bvugt", "bvult": "bvuge"}
TESTS = ("and", "or", "=", "<", "<=", ">", ">=", "bvule", "bvult", "bvsle", "bvslt")
SUMS = ("+", "-", "*", "mod", "bvadd", "bvmul")
MOST_VARIABLES = 30


class Unwritable(Exception):
    pass


def spacer_invariants(
    model: Program, command: Command, stated: Sequence[Property], site: int, budget: Budget
) -> list[str]:
    """The conjuncts of an invariant that entails the claim at the site. Arrays and functions are forgotten."""
    answer, names = _ask_spacer(model, command, stated, site, budget)
    return list(written_conjuncts(answer, names)) if answer else []


def spacer_guesses(model: Program, command: Command, site: int, budget: Budget) -> list[Property]:
    """Return those conjuncts as candidate invariants, which have still to be proved. Raises OutOfTime."""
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
    for part in answer[1:] if answer[0] == "and" else [answer]:
        with suppress(Unwritable):
            guesses.append(Property("", Claim(-1, _expression(part, [known.get(name) for name in names]))))
    return guesses


def _ask_spacer(
    model: Program, command: Command, stated: Sequence[Property], site: int, budget: Budget
) -> tuple[Sexpr | None, list[str]]:
    """Return its invariant, if it finds one, and the names of the invariant's arguments."""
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
    names = [name for name in states[1] if all(name in state for state in states)][:MOST_VARIABLES]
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
    """Raises Unwritable."""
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
        case [op, first, *others] if others and (op in TESTS or op in SUMS):
            whole = _expression(first, arguments)
            for other in (_expression(other, arguments) for other in others):
                # Two enums can have a member of one name, and then the wrong one may have been taken.
                if other.type != whole.type:
                    raise Unwritable
                whole = Expression(Op(op), BOOLEAN if op in TESTS else whole.type, (whole, other))
            return whole
    raise Unwritable


def written_conjuncts(claim: Sexpr, names: Sequence[str]) -> Iterator[str]:
    if claim[0] == "and":
        yield from (text for part in claim[1:] for text in written_conjuncts(part, names))
    elif claim[0] != "true":
        with suppress(Unwritable):
            yield written(claim, names, is_whole=True)


def written(term: Sexpr, names: Sequence[str], is_whole: bool = False) -> str:
    match term:
        case ["argument", index]:
            return names[int(index)]
        case ["number", value, width]:
            return f"{value}bv{width}" if width else str(value)
        case ["true" | "false" as truth]:
            return str(truth)
        case [str(member)] if "." in member:
            return member.partition(".")[2]
        case ["is", subject, str(member)]:
            return written(["=", subject, [member]], names, is_whole)
        case ["not", [op, left, right]] if op in OPPOSITES:
            return written([OPPOSITES[op], left, right], names, is_whole)
        case ["not" | "-" as op, operand]:
            return f"{'!' if op == 'not' else '-'}({written(operand, names, True)})"
        case ["extract", whole, high, low]:
            return f"{written(whole, names)}[{high}:{low}]"
        case ["mod", left, right]:
            return written(["-", left, ["*", ["div", left, right], right]], names, is_whole)
        case ["+", *parts] if any(map(is_negated, parts)) and not all(map(is_negated, parts)):
            kept = [written(part, names) for part in parts if not is_negated(part)]
            text = " - ".join([" + ".join(kept), *(written(part[2], names) for part in parts if is_negated(part))])
        case ["ite", test, then, otherwise]:
            text = f"if ({written(test, names, True)}) then {written(then, names)} else {written(otherwise, names)}"
        case [op, *parts] if op in INFIX and parts:
            loose = op in OPPOSITES or op is Op.DISTINCT
            bare = [p[0] in ("+", "*") if loose else op in (Op.AND, Op.OR) and p[0] in OPPOSITES for p in parts]
            text = f" {INFIX[op]} ".join(written(part, names, flag) for part, flag in zip(parts, bare, strict=True))
        case _:
            raise Unwritable
    return text if is_whole else f"({text})"


def is_negated(term: Sexpr) -> bool:
    return bool(term[0] == "*" and len(term) == 3 and term[1] == ["number", -1, 0])
