"""Finds the branches, and the statements after an assumption, that no run reaches."""

from collections.abc import Sequence
from contextlib import suppress

from obligato.core.probes import Clear, Finding, ProbeResult
from obligato.core.tasks import Budget
from obligato.smt.solvers import Answer
from obligato.uclid.engine.commands import unpacked
from obligato.uclid.engine.execution import Event, OutOfTime
from obligato.uclid.engine.replay import Replay
from obligato.uclid.engine.solving import Solving
from obligato.uclid.engine.strengthening import Induction
from obligato.uclid.engine.unrolling import Unrolling
from obligato.uclid.plan import statements_of
from obligato.uclid.program import Assume, Block, Command, Program

PROVED = "no run reaches this: that is proved"


def sites_in(model: Program, command: Command) -> set[int]:
    statements = statements_of(model, command)
    sites = {statement.claim.site for statement, _ in statements if isinstance(statement, Assume)}
    return sites | {s.site for s, _ in statements if isinstance(s, Block) and s.site is not None}


def strike_reached(system: Solving, unreached: set[int]) -> None:
    """A site that may be reached counts as reached."""
    for kind, events in system.events():
        pending: Sequence[Event] = [event for event in events if kind == "reach" and event.site in unreached]
        while pending:
            goal = system.terms.any_of(*(event.term for event in pending))
            if goal.obstacle or system.obstacle:
                reached = pending
            else:
                with system.supposing(goal, brief=True) as answer:
                    replay = Replay(system.session, system.writer)
                    reached = [e for e in pending if answer is Answer.SAT and replay.holds(e.term) is not False]
                if answer is Answer.UNSAT:
                    break
            unreached.difference_update(event.site for event in reached or pending)
            pending = [event for event in pending if event.site in unreached]


def unreached(jobs: Sequence[bytes], budget: Budget) -> ProbeResult:
    """Its details are by site. The commands are those of one model."""
    verdicts: dict[int, str] = {}
    reached: set[int] = set()
    for model, command in map(unpacked, jobs):
        sites = sites_in(model, command)
        found: dict[int, str] = {}
        with suppress(OutOfTime):
            found = (
                in_procedure(model, command, sites, budget)
                if command.kind == "verify"
                else in_runs(model, command, sites, budget)
            )
        reached |= sites - found.keys()
        verdicts |= {site: text for site, text in found.items() if verdicts.get(site, PROVED) == PROVED}
    details = {str(site): text for site, text in verdicts.items() if site not in reached}
    return Finding("some code is never reached", details=details) if details else Clear()


def in_procedure(model: Program, command: Command, sites: set[int], budget: Budget) -> dict[int, str]:
    system, left = Solving(model, command, budget), set(sites)
    system.run.verify(model.main.procedures[command.procedure])
    strike_reached(system, left)
    return dict.fromkeys(left, PROVED)


def in_runs(model: Program, command: Command, sites: set[int], budget: Budget) -> dict[int, str]:
    system, left = Unrolling(model, command, budget, initialised=True), set(sites)
    for _ in range(command.depth + 1):
        system.extend()
        strike_reached(system, left)
        if not left:
            return {}
    induction = Induction(model, command, budget)
    invariants = induction.invariants_among([p for p in model.main.properties if not (p.temporal or p.claim.copies)])
    never = induction.step.terms.false
    bounded = f"no run of up to {command.depth} steps reaches this"
    return {
        site: PROVED if induction.excludes(invariants, induction.reached.get(site, never)) else bounded for site in left
    }
