"""Works out what statements write, check and call, without running them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from obligato.languages.uclid.semantics.ops import VARIABLES, Op
from obligato.languages.uclid.semantics.payloads import Path
from obligato.languages.uclid.semantics.program import (
    TEMPORAL,
    Advance,
    Assert,
    Assign,
    Assume,
    Block,
    Call,
    Claim,
    Expression,
    For,
    Havoc,
    If,
    Module,
    Paste,
    Procedure,
    Statement,
    While,
)

Macros = Mapping[str, Block]
_PARTS = (Op.SELECT, Op.FIELD, Op.SLICE)


def within(root: Statement, macros: Macros) -> Iterator[Statement]:
    """Yield the statement and those inside it, with macros pasted. Calls are not followed."""
    pending = [root]
    while pending:
        statement = pending.pop()
        yield statement
        match statement:
            case Block():
                pending += reversed(statement.statements)
            case If():
                pending += (statement.otherwise, statement.then)
            case For() | While():
                pending.append(statement.body)
            case Paste() if statement.macro in macros:
                pending.append(macros[statement.macro])


def root_of(target: Expression) -> Expression:
    """Return the variable of which the target is a cell, a field or a slice."""
    while target.op in _PARTS:
        target = target.args[0]
    return target


def targets_of(statement: Statement) -> tuple[Expression, ...]:
    """Return the variables that the statement itself assigns."""
    if isinstance(statement, Assign | Call):
        return tuple(map(root_of, statement.targets))
    return (statement.target,) if isinstance(statement, Havoc) else ()


def expressions_of(statement: Statement) -> tuple[Expression, ...]:
    """Return the expressions that the statement itself reads."""
    match statement:
        case Assign():
            return statement.values
        case Call():
            return statement.arguments
        case Assert() | Assume():
            return (statement.claim.condition,)
        case If() | While() if statement.condition:
            return (statement.condition,)
    return ()


def written(root: Statement, module: Module, macros: Macros, seen: set[Procedure] | None = None) -> dict[str, None]:
    """Return the variables of the module, and the instances, that the statement may change, in order."""
    names: dict[str, None] = {}
    seen = set() if seen is None else seen
    # This holds what is left of each body that is being read, the innermost last.
    bodies = [within(root, macros)]
    while bodies:
        statement = next(bodies[-1], None)
        if statement is None:
            bodies.pop()
            continue
        for target in targets_of(statement):
            if target.op in VARIABLES:
                names[target.path[0]] = None
        if isinstance(statement, Call) and statement.instances:
            names[statement.instances[0]] = None
        elif isinstance(statement, Call):
            callee = module.procedures[statement.procedure]
            if callee not in seen:
                seen.add(callee)
                names |= dict.fromkeys(callee.modifies)
                bodies.append(within(callee.body, macros))
    return names


def frame_of(procedure: Procedure, module: Module, macros: Macros) -> list[str]:
    """Return what the procedure says it modifies, and anything else that it does modify."""
    return list(dict.fromkeys(procedure.modifies) | written(procedure.body, module, macros, {procedure}))


class Callee(NamedTuple):
    """A procedure of the main module, or of one instance. Ports can make it mean something else in another."""

    instances: Path
    procedure: Procedure


class Reached(NamedTuple):
    statement: Statement
    instances: Path
    """This is the path of the instance that runs it."""
    callee: Callee | None
    """This is what it calls, if it is a call."""


def is_inlined(callee: Callee) -> bool:
    return callee.procedure.inline


def reached_from(
    blocks: Iterable[tuple[Path, Block]], main: Module, macros: Macros, enters: Callable[[Callee], bool] = is_inlined
) -> Iterator[Reached]:
    """Yield every statement that a run of the blocks may reach. `macros` are those of the main module."""
    pending = list(blocks)
    seen = {(path, id(block)) for path, block in pending}
    for path, block in pending:
        owner = main.inside(path)
        for statement in within(block, owner.macros if path else macros):
            callee, inner, body = None, path, None
            if isinstance(statement, Call):
                inner = (*path, *statement.instances)
                callee = Callee(inner, main.inside(inner).procedures[statement.procedure])
                body = callee.procedure.body if enters(callee) else None
            elif isinstance(statement, Advance):
                inner = (*path, statement.instance)
                body = main.inside(inner).next
            if body and (inner, id(body)) not in seen:
                seen.add((inner, id(body)))
                pending.append((inner, body))
            yield Reached(statement, path, callee)


def init_blocks(module: Module, path: Path = ()) -> Iterator[tuple[Path, Block]]:
    """Yield the `init` of each instance and of the module, in the order in which they run."""
    for name, instance in module.instances.items():
        yield from init_blocks(instance.module, (*path, name))
    yield path, module.init


def with_callees(reached: Iterable[Reached]) -> Iterator[tuple[Statement, Procedure | None]]:
    return ((one.statement, one.callee.procedure if one.callee else None) for one in reached)


def executed(root: Block, module: Module, macros: Macros) -> Iterator[tuple[Statement, Procedure | None]]:
    """Yield every statement that a run of the block may reach, and for a call, its callee."""
    return with_callees(reached_from([((), root)], module, macros))


def initialised(module: Module, macros: Macros) -> Iterator[tuple[Statement, Procedure | None]]:
    """Yield every statement that initialisation may reach, and for a call, its callee."""
    return (pair for block in init_blocks(module) for pair in with_callees(reached_from([block], module, macros)))


def claims_in(statements: Iterable[tuple[Statement, Procedure | None]]) -> list[Claim]:
    """Return the claims that are checked when the statements run, each once."""
    claims: list[Claim] = []
    for statement, callee in statements:
        if callee:
            claims += callee.requires + (callee.ensures if callee.inline else ())
        elif isinstance(statement, While):
            claims += statement.on_entry + statement.on_iteration
        elif isinstance(statement, Assert):
            claims.append(statement.claim)
    return list({claim.site: claim for claim in claims}.values())


def is_stateless(expression: Expression) -> bool:
    return all(part.op not in VARIABLES for part in expression.walk())


def is_temporal(formula: Expression) -> bool:
    return any(part.op in TEMPORAL for part in formula.walk())
