"""Compares the runs of a model before and after an edit, for the harm that no check shows."""

from collections.abc import Iterator
from contextlib import suppress

from obligato.core.tasks import Budget
from obligato.languages.uclid.checks.command_check import UclidCheck
from obligato.languages.uclid.engine.execution import OutOfTime
from obligato.languages.uclid.engine.recording import Recording, run_from_anywhere, scalars
from obligato.languages.uclid.engine.terms import Term
from obligato.languages.uclid.repair.behaviour import EXTRA_STEPS, Branches
from obligato.languages.uclid.repair.fault_localisation import is_whole_number
from obligato.languages.uclid.repair.outline import words_of
from obligato.languages.uclid.repair.screening import runs_of
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.types import BOOLEAN, INTEGER
from obligato.repair.costs import Cost, CostKind
from obligato.repair.protocol import Branch

_MOST_NAMES = 8


def harm_between(before: Branches, after: Branches, budget: Budget) -> Iterator[Cost]:
    """Yield the costs of an edit, as far as the runs before and after it show them."""
    edited = [
        branch
        for branch, spelling in after.spellings.items()
        if branch.name and branch not in after.initial
        if (spelling, after.tests[branch]) != (before.spellings.get(branch), before.tests.get(branch))
    ]
    yield from _idle_branches(before, after, edited, budget)
    try:
        yield from _pinned_values(after, edited, budget)
        yield from _halted_counters(before, after, edited, budget)
    except OutOfTime:
        yield Cost(CostKind.NOT_COMPARED, "time ran out while the runs were compared")
    if not before.is_explored(budget) or not after.is_explored(budget):
        yield Cost(CostKind.NOT_COMPARED, "the solver could not tell which branches runs reach")


def _idle_branches(before: Branches, after: Branches, edited: list[Branch], budget: Budget) -> Iterator[Cost]:
    """Yield a cost for each branch that no run takes after the edit.

    A branch that only failing runs took must still be taken, and an assignment must still change something.
    """
    idle = {*(branch for branch, _ in before.steps(budget)), *edited} - {branch for branch, _ in after.steps(budget)}
    idle = {b for b in idle - after.initial if b not in before.spellings or before.is_enabled(b, budget)}
    if idle:
        idle -= {branch for branch, _ in after.steps(budget, EXTRA_STEPS)}
    for branch in sorted(idle):
        if branch.effect:
            yield Cost(CostKind.FREEZES_STATE, f"no run was found in which {branch.name} changes anything")
        else:
            yield Cost(CostKind.DISABLES, f"no run was found that reaches {branch.name}")


def _pinned_values(after: Branches, edited: list[Branch], budget: Budget) -> Iterator[Cost]:
    """Yield a cost if an edited branch is taken only when an input or a constant is 0, 1 or another constant."""
    for run in after.system_runs(budget):
        terms = run.terms
        for branch in (branch for branch in edited if not branch.effect):
            steps = after.reaching(run, branch)
            if not steps or not run.is_possible(terms.any_of(*steps.values())):
                continue
            for name, first in list(_free_numbers(run, 0).items())[:_MOST_NAMES]:
                for shown, value in _plain_values(run, first).items():
                    differs = {s: terms.negation(terms.equal(_free_numbers(run, s)[name], value)) for s in steps}
                    is_taken_otherwise = terms.any_of(*(terms.all_of(steps[s], differs[s]) for s in steps))
                    can_differ = run.is_possible(run.completes, differs[max(steps)])
                    if can_differ and run.is_possible(is_taken_otherwise) is False:
                        yield Cost(CostKind.PINS_VALUE, f"{branch.name} is taken only when {name} is {shown}")


def _free_numbers(recording: Recording, step: int) -> dict[str, Term]:
    """Return the inputs at that step and the constants, as far as they are whole numbers."""
    run = recording.system.run
    named = {".".join(place): run.states[step][0][place] for place in run.inputs}
    named |= {path[-1]: term for (_, path), term in run.constants.items()}
    return {name: term for name, term in named.items() if is_whole_number(term.type)}


def _plain_values(run: Recording, term: Term) -> dict[str, Term]:
    """Return 0, 1 and the other constants of the term's type, by their spelling."""
    constants = [(path[-1], other) for (_, path), other in run.system.run.constants.items()]
    others = [(name, other) for name, other in constants if other.type == term.type and other is not term]
    return {str(number): run.terms.literal(term.type, number) for number in (0, 1)} | dict(others[:_MOST_NAMES])


def _halted_counters(before: Branches, after: Branches, edited: list[Branch], budget: Budget) -> Iterator[Cost]:
    """Yield a cost for a guard that halts a counter which nothing takes back, as a missing wrap-around calls for."""
    limited = set[str]()
    for branch in (branch for branch in edited if branch in after.counters):
        tested_before, tested_after = (words_of(" ".join(side.tests.get(branch, ()))) for side in (before, after))
        if after.counters[branch] in set(tested_after) - set(tested_before):
            limited.add(after.counters[branch])
    commands = [command for command in after.commands if command.kind != "verify"]
    if not limited or not commands or not after.lowered.program:
        return
    run = run_from_anywhere(after.lowered.program, commands[0], budget, False)
    old, new = (scalars(run.system.run, step) for step in sorted(run.safe)[-2:])
    for name, term in old.items():
        if name.rpartition(".")[2] in limited and is_whole_number(term.type):
            less = Op.LESS if term.type == INTEGER else Op.BV_ULT
            moves = (run.terms.apply(less, BOOLEAN, pair) for pair in ((term, new[name]), (new[name], term)))
            if any(run.is_possible(run.completes, move) is False for move in moves):
                yield Cost(CostKind.STALLS, f"{name} stays at its limit, since nothing takes it back")


def missing_assumption(check: UclidCheck, budget: Budget) -> str | None:
    """Return a bound on a symbolic constant under which the check's claim cannot fail."""
    with suppress(OutOfTime):
        runs = runs_of(check.job, budget)
        names = [path for (_, path), term in runs[0].system.run.constants.items() if term.type == INTEGER]
        for path in names[:_MOST_NAMES]:
            for least in (0, 1):
                if all(_holds_if_at_least(run, check.slot.site, path, least) for run in runs):
                    return f"{path[-1]} >= {least}"
    return None


def _holds_if_at_least(run: Recording, site: int, path: tuple[str, ...], least: int) -> bool:
    terms, constants = run.terms, run.system.run.constants
    bound = terms.literal(INTEGER, least)
    assumed = terms.all_of(
        *(terms.apply(Op.AT_MOST, BOOLEAN, (bound, term)) for (_, p), term in constants.items() if p == path)
    )
    failure = run.failures.get(site, terms.false)
    return run.is_possible(assumed, failure) is False and bool(run.is_possible(assumed, run.completes))
