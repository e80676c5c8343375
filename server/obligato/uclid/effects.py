"""What statements write, check and call."""

from collections.abc import Iterable, Iterator, Mapping

from obligato.uclid.program import (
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


def within(root: Statement, macros: Macros) -> Iterator[Statement]:
    """The statement and those inside it, with macros pasted. Calls are not followed."""
    pending = [root]
    while pending:
        yield (statement := pending.pop())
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
    while target.op in ("select", "field", "slice"):
        target = target.args[0]
    return target


def targets_of(statement: Statement) -> tuple[Expression, ...]:
    if isinstance(statement, Assign | Call):
        return tuple(map(root_of, statement.targets))
    return (statement.target,) if isinstance(statement, Havoc) else ()


def expressions_of(statement: Statement) -> tuple[Expression, ...]:
    """Those that the statement itself reads."""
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
    """The variables of the module, and the instances, that it may change."""
    names: dict[str, None] = {}
    seen = set() if seen is None else seen
    for statement in within(root, macros):
        names |= {target.value[0]: None for target in targets_of(statement) if target.op in ("state", "primed")}
        if isinstance(statement, Call) and statement.instances:
            names[statement.instances[0]] = None
        elif isinstance(statement, Call) and (callee := module.procedures[statement.procedure]) not in seen:
            seen.add(callee)
            names |= dict.fromkeys(callee.modifies) | written(callee.body, module, macros, seen)
    return names


def frame_of(procedure: Procedure, module: Module, macros: Macros) -> list[str]:
    """What it says it modifies, and anything else that it does."""
    return list(dict.fromkeys(procedure.modifies) | written(procedure.body, module, macros, {procedure}))


def executed(root: Block, module: Module, macros: Macros) -> Iterator[tuple[Statement, Procedure | None]]:
    """Every statement that a run of the block may reach, and for a call, its callee. Each body is entered once."""
    pending, seen = [(root, module, macros)], {id(root)}
    while pending:
        block, owner, pasted = pending.pop(0)
        for statement in within(block, pasted):
            callee, inner, body = None, owner, None
            if isinstance(statement, Call):
                inner = owner.inside(statement.instances)
                callee = inner.procedures[statement.procedure]
                body = callee.body if callee.inline else None
            elif isinstance(statement, Advance):
                inner = owner.inside((statement.instance,))
                body = inner.next
            if body and id(body) not in seen:
                seen.add(id(body))
                pending.append((body, inner, pasted if inner is owner else inner.macros))
            yield statement, callee


def initialised(module: Module, macros: Macros) -> Iterator[tuple[Statement, Procedure | None]]:
    for inner in dict.fromkeys(instance.module for instance in module.instances.values()):
        yield from initialised(inner, inner.macros)
    yield from executed(module.init, module, macros)


def claims_in(statements: Iterable[tuple[Statement, Procedure | None]]) -> list[Claim]:
    """What is checked on the way."""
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
    return all(part.op not in ("state", "primed") for part in expression.walk())
