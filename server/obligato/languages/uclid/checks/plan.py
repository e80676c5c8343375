"""Says which checks a command makes, and what it may assume. It needs no solver, so they can be listed at once."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from obligato.languages.uclid.semantics.effects import (
    Callee,
    Macros,
    Reached,
    claims_in,
    executed,
    init_blocks,
    initialised,
    is_inlined,
    reached_from,
    with_callees,
)
from obligato.languages.uclid.semantics.program import Claim, Command, Procedure, Program, Statement, While

Phase: TypeAlias = Literal["run", "safety", "liveness", "base", "step", "verify", "beyond"]
"""`beyond` stands for all the steps that the command has no other slot for."""


class Slot(NamedTuple):
    """One check of a command: a claim at one step of one phase."""

    phase: Phase
    step: int
    site: int


def macros_for(model: Program, command: Command) -> Macros:
    return {**model.main.macros, **dict(command.macros)}


def verified_by(model: Program, command: Command) -> Callee:
    """Return the procedure that a `verify` command names."""
    return Callee(command.instances, model.main.inside(command.instances).procedures[command.procedure])


def reached_by(model: Program, command: Command, enters: Callable[[Callee], bool] = is_inlined) -> list[Reached]:
    """Return all that the command may run."""
    if command.kind == "verify":
        blocks = [(command.instances, verified_by(model, command).procedure.body)]
    else:
        blocks = [*init_blocks(model.main), ((), model.main.next)]
    return list(reached_from(blocks, model.main, macros_for(model, command), enters))


def statements_of(model: Program, command: Command) -> list[tuple[Statement, Procedure | None]]:
    """Return all that the command may run, and the callee of each call."""
    return list(with_callees(reached_by(model, command)))


def contracts_used_by(model: Program, command: Command) -> list[Callee]:
    """Return the procedures that the command calls without running their bodies."""
    callees = (one.callee for one in reached_by(model, command) if one.callee)
    return list(dict.fromkeys(callee for callee in callees if not callee.procedure.inline))


def loops_run_by(model: Program, command: Command) -> list[While]:
    loops = (one.statement for one in reached_by(model, command) if isinstance(one.statement, While))
    return list({loop.exit_site: loop for loop in loops}.values())


def supports_of(model: Program, command: Command) -> list[Claim]:
    """Return the claims in the code that the command must check itself, because it assumes what follows from them."""
    claims: list[Claim] = []
    for statement, callee in statements_of(model, command):
        if isinstance(statement, While):
            claims += statement.on_entry + statement.on_iteration
        elif callee and not callee.inline and callee.ensures:
            claims += callee.requires
    return claims


def embedded(model: Program, command: Command, step: int) -> list[Claim]:
    """Return the claims that the command checks in `init` for step 0, and in `next` for any other."""
    main, macros, traces = model.main, macros_for(model, command), traces_for(model, command)
    claims = claims_in(executed(main.next, main, macros) if step else initialised(main, macros))
    return [claim for claim in _wanted(model, command, claims) if claim.traces <= traces]


def claims_of_procedure(model: Program, command: Command) -> list[Claim]:
    """Return the claims that a `verify` command checks."""
    claims = [*claims_in(statements_of(model, command)), *verified_by(model, command).procedure.ensures]
    return _wanted(model, command, claims)


def _wanted(model: Program, command: Command, claims: Iterable[Claim]) -> list[Claim]:
    if command.only is None:
        return list(claims)
    sites = {*command.only, *(claim.site for claim in supports_of(model, command))}
    return [claim for claim in claims if claim.site in sites]


def traces_for(model: Program, command: Command) -> int:
    """Return how many runs the command compares. With 0 there is one run, and all that names a trace is left out."""
    if command.kind == "verify":
        claims = claims_of_procedure(model, command)
        if any(claim.copies for claim in claims):
            claims += verified_by(model, command).procedure.requires
    else:
        claims = [stated.claim for stated in (*command.checked, *command.assumed)]
    return max((claim.traces for claim in claims), default=0)


def sites_checked_by(model: Program, command: Command) -> set[int]:
    """Return the sites that the command speaks for. Those in `next` count even if its bound is 0."""
    if command.kind == "verify":
        return {claim.site for claim in claims_of_procedure(model, command)}
    claims = [*embedded(model, command, 0), *embedded(model, command, 1), *(one.claim for one in command.checked)]
    return {claim.site for claim in claims}


def slots(model: Program, command: Command) -> Iterator[Slot]:
    """Yield the checks of the command, in the order in which they are listed."""
    if command.kind == "verify":
        yield from (Slot("verify", 1, claim.site) for claim in claims_of_procedure(model, command))
        return
    at_start, in_step = ([claim.site for claim in embedded(model, command, step)] for step in (0, 1))
    plain = [stated.claim.site for stated in command.checked if not stated.temporal]
    temporal = [stated.claim.site for stated in command.checked if stated.temporal]
    if command.is_further:
        yield from (Slot("beyond", 0, site) for site in dict.fromkeys((*at_start, *in_step, *plain, *temporal)))
        return
    inducts = command.kind == "induction"
    for step in range(command.depth if inducts else command.depth + 1):
        for site in (*(in_step if step else at_start), *plain):
            yield Slot("base" if inducts else "run", step, site)
        for site in temporal:
            yield Slot("safety", step, site)
            yield Slot("liveness", step, site)
    if inducts:
        yield from (Slot("step", step, site) for step in range(1, command.depth + 1) for site in in_step)
        yield from (Slot("step", command.depth, site) for site in plain)
    if command.kind == "auto":
        yield from (Slot("beyond", command.depth + 1, site) for site in (*in_step, *plain, *temporal))
