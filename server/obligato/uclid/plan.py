"""Which checks a command makes. It needs no solver, so they can be listed at once."""

from collections.abc import Iterator
from typing import NamedTuple

from obligato.uclid.effects import Macros, claims_in, executed, initialised
from obligato.uclid.program import Claim, Command, Procedure, Program, Statement

DEFAULT_DEPTH = 3


class Slot(NamedTuple):
    phase: str
    """run, safety, liveness, base, step, verify, or beyond: all the steps after those that were asked for."""
    step: int
    site: int


def macros_for(model: Program, command: Command) -> Macros:
    return {**model.main.macros, **dict(command.macros)}


def statements_of(model: Program, command: Command) -> list[tuple[Statement, Procedure | None]]:
    """All that the command may run, and the callee of each call."""
    main, macros = model.main, macros_for(model, command)
    if command.kind == "verify":
        return list(executed(main.procedures[command.procedure].body, main, macros))
    return [*initialised(main, macros), *executed(main.next, main, macros)]


def embedded(model: Program, command: Command, step: int) -> list[Claim]:
    """In `init` for step 0, and in `next` for any other."""
    main, macros = model.main, macros_for(model, command)
    found = claims_in(executed(main.next, main, macros) if step else initialised(main, macros))
    return [claim for claim in found if not claim.copies]


def claims_of_procedure(model: Program, command: Command) -> list[Claim]:
    return [*claims_in(statements_of(model, command)), *model.main.procedures[command.procedure].ensures]


def copies_for(model: Program, command: Command) -> int:
    if command.kind == "verify":
        claims = claims_of_procedure(model, command)
    else:
        claims = [stated.claim for stated in (*command.checked, *command.assumed)]
    return max((claim.copies[-1] + 1 for claim in claims if claim.copies), default=1)


def slots(model: Program, command: Command) -> Iterator[Slot]:
    if command.kind == "verify":
        yield from (Slot("verify", 1, claim.site) for claim in claims_of_procedure(model, command))
        return
    at_start, in_step = ([claim.site for claim in embedded(model, command, step)] for step in (0, 1))
    plain = [stated.claim.site for stated in command.checked if not stated.temporal]
    temporal = [stated.claim.site for stated in command.checked if stated.temporal]
    inducts = command.kind == "induction"
    for step in range(command.depth + (not inducts)):
        yield from (
            Slot("base" if inducts else "run", step, site) for site in (*(in_step if step else at_start), *plain)
        )
        yield from (Slot(phase, step, site) for site in temporal for phase in ("safety", "liveness"))
    if inducts:
        yield from (Slot("step", step, site) for step in range(1, command.depth + 1) for site in in_step)
        yield from (Slot("step", command.depth, site) for site in plain)
    if command.kind == "auto":
        yield from (Slot("beyond", command.depth + 1, site) for site in (*in_step, *plain, *temporal))
