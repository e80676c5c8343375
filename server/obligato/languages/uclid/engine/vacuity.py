"""Looks for claims that hold for no reason: tautologies, and implications whose condition never holds."""

import pickle
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import Any

from obligato.core.tasks import Budget
from obligato.languages.uclid.checks.digests import Digests, State
from obligato.languages.uclid.checks.plan import traces_for, verified_by
from obligato.languages.uclid.engine.commands import DEEPEST_SEARCH, EXTRA_SHARE
from obligato.languages.uclid.engine.execution import OutOfTime
from obligato.languages.uclid.engine.guesses import first_guesses
from obligato.languages.uclid.engine.solving import Solving
from obligato.languages.uclid.engine.state import Frame, Primed
from obligato.languages.uclid.engine.strengthening import Induction
from obligato.languages.uclid.engine.temporal import confirmation, conjuncts
from obligato.languages.uclid.engine.terms import Term
from obligato.languages.uclid.engine.unbounded import candidate_invariants
from obligato.languages.uclid.engine.unrolling import Unrolling
from obligato.languages.uclid.semantics.effects import is_temporal
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import (
    DEFAULT_DEPTH,
    Claim,
    Command,
    Define,
    Expression,
    Module,
    Program,
    Property,
)
from obligato.languages.uclid.semantics.types import BOOLEAN, Type

_MOST_TRIGGERS = 40


class Vacuity(Enum):
    ABSENT = auto()
    UNDECIDED = auto()
    FOUND = auto()


def least(results: Iterable[Vacuity]) -> Vacuity:
    """Return the result that is least sure of a vacuity."""
    return min(results, key=lambda result: result.value)


def _vacuity_unless(is_possible: bool | None) -> Vacuity:
    if is_possible is None:
        return Vacuity.UNDECIDED
    return Vacuity.ABSENT if is_possible else Vacuity.FOUND


def tautologies(packed: bytes, budget: Budget) -> dict[int, Vacuity]:
    """Tell for some claims of one module whether each is true in every state, with no help from an axiom."""
    module: Module
    claims: Sequence[Claim]
    module, claims = pickle.loads(packed)
    traces = max(claim.traces for claim in claims)
    system = Solving(Program(module, ()), Command("bmc", "", -1), budget.within(budget.seconds * EXTRA_SHARE), traces)
    run, terms = system.run, system.terms
    keys: dict[Any, Type] = {
        part.local: part.type for claim in claims for part in claim.condition.walk() if part.op is Op.LOCAL
    }
    keys |= run.variables | run.inputs
    for frame in run.root.descendants():
        keys |= {
            Primed(frame.path, place): type_ for place, type_ in frame.places("var", "output", "sharedvar").items()
        }
    # The states have nothing to do with each other. The last stands for the entry of a procedure.
    for step in range(3):
        run.states[step] = [run.arbitrary(keys) for _ in range(run.copies)]

    def truth_of(formula: Expression) -> Term:
        if is_temporal(formula):
            return terms.all_of(*(confirmation(run, part, 1) for part, _ in conjuncts(formula)))
        return run.value(formula, run.view(0)._replace(entry=run.states[2]))

    return {c.site: _vacuity_unless(system.is_possible(terms.negation(truth_of(c.condition)))) for c in claims}


def triggers_of(claim: Expression) -> list[Expression]:
    """Return the conditions of the implications that the claim is made of, each with the conditions around it."""
    return _triggers(claim, {})


def _triggers(claim: Expression, of_define: dict[Define, list[Expression]]) -> list[Expression]:
    def within(part: Expression) -> list[Expression]:
        return _triggers(part, of_define)

    args = claim.args
    match claim.op:
        # `bad ==> false` says just that the condition never holds.
        case Op.IMPLIES if not is_temporal(args[0]) and not (args[1].op is Op.LITERAL and args[1].value is False):
            # After a temporal operator, the two conditions are about different steps.
            inner = [] if is_temporal(args[1]) else within(args[1])
            return [Expression(Op.AND, BOOLEAN, (args[0], trigger)) for trigger in inner] or [args[0]]
        case Op.AND | Op.ALWAYS:
            return [trigger for part in args for trigger in within(part)][:_MOST_TRIGGERS]
        case Op.FORALL:
            return [claim._replace(op=Op.EXISTS, args=(trigger,)) for trigger in within(args[0])]
        case Op.FINITE_FORALL:
            return [claim._replace(op=Op.FINITE_EXISTS, args=(trigger, args[1])) for trigger in within(args[0])]
        case Op.INSIDE:
            return [claim._replace(args=(trigger,)) for trigger in within(args[0])]
        case Op.DEFINE:
            define = claim.define
            if define not in of_define:
                of_define[define] = within(define.body)
            return [claim._replace(value=Define(define.parameters, trigger)) for trigger in of_define[define]]
    return []


def dead_triggers(packed: bytes, budget: Budget) -> dict[int, Vacuity]:
    """Tell whether a trigger never happens, for the properties or the procedure's `ensures` of some commands."""
    model, commands = pickle.loads(packed)
    budget = budget.within(budget.seconds * EXTRA_SHARE)
    by_site: dict[int, Vacuity] = {}
    for command in commands:
        for site, result in _dead_triggers_of(model, command, budget).items():
            by_site[site] = least([result, by_site.get(site, result)])
    return by_site


def _dead_triggers_of(model: Program, command: Command, budget: Budget) -> dict[int, Vacuity]:
    if command.kind == "verify":
        claims = list(verified_by(model, command).procedure.ensures)
    else:
        claims = [stated.claim for stated in command.checked]
    triggers = [claim._replace(condition=one) for claim in claims for one in triggers_of(claim.condition)]
    by_trigger = dict.fromkeys(range(len(triggers)), Vacuity.UNDECIDED)
    search = _in_procedure if command.kind == "verify" else _in_runs
    with suppress(OutOfTime):
        for index, vacuity in search(model, command, dict(enumerate(triggers)), budget):
            by_trigger[index] = vacuity
    by_site: dict[int, set[Vacuity]] = {}
    for index, vacuity in by_trigger.items():
        by_site.setdefault(triggers[index].site, set()).add(vacuity)
    return {site: max(results, key=lambda result: result.value) for site, results in by_site.items()}


def identical_traces(packed: bytes, budget: Budget) -> dict[int, Vacuity]:
    """Tell whether the traces that the command compares are always the same, in every variable and input."""
    model, command = pickle.loads(packed)
    sites = [stated.claim.site for stated in command.checked]
    traces, differences = range(traces_for(model, command)), []
    for place, type_ in Frame(model.main).places("var", "output", "sharedvar", "input").items():
        first, *others = (Expression(Op.TRACE, type_, (Expression(Op.STATE, type_, (), place),), n) for n in traces)
        differences += [Expression(Op.DISTINCT, BOOLEAN, (first, other)) for other in others]
    differ = Claim(-1, Expression(Op.OR, BOOLEAN, tuple(differences)), tuple(traces))
    with suppress(OutOfTime):
        for _, vacuity in _in_runs(model, command, {0: differ}, budget.within(budget.seconds * EXTRA_SHARE)):
            return dict.fromkeys(sites, vacuity)
    return dict.fromkeys(sites, Vacuity.UNDECIDED)


def restrictive_clauses(packed: bytes, budget: Budget) -> dict[int, Vacuity]:
    """Tell for each `ensures` of a procedure with no body whether a part of it can only rule out calls.

    Such a part reads nothing that the procedure may change, and does not follow from its preconditions.
    """
    model, command = pickle.loads(packed)
    callee = verified_by(model, command)
    procedure = callee.procedure
    system = Solving(model, command, budget.within(budget.seconds * EXTRA_SHARE))
    run, digests = system.run, Digests()
    context = run.enter_from_anywhere(callee)
    system.decide(())
    changed: set[Hashable] = {State(place) for place in run.writes.of_procedure(procedure, context.frame)}
    changed.update(result.local for result in procedure.results)

    def result_for(claim: Claim) -> Vacuity:
        parts = [] if claim.copies else _conjoined(claim.condition)
        fixed = (part for part in parts if changed.isdisjoint(digests.of(part, context.frame).reads))
        holds = system.terms.all_of(*(run.value(part, run.here(context, 0)) for part in fixed))
        can_fail = system.is_possible(system.terms.negation(holds))
        return _vacuity_unless(None if can_fail is None else not can_fail)

    return {claim.site: result_for(claim) for claim in procedure.ensures}


def _conjoined(condition: Expression) -> list[Expression]:
    return [part for side in condition.args for part in _conjoined(side)] if condition.op is Op.AND else [condition]


def _in_procedure(
    model: Program, command: Command, triggers: Mapping[int, Claim], budget: Budget
) -> Iterator[tuple[int, Vacuity]]:
    """Yield for each trigger whether it can hold at the end of the procedure."""
    callee, plain = verified_by(model, command), {index for index, claim in triggers.items() if not claim.copies}
    for traces, indices in ((0, plain), (traces_for(model, command), triggers.keys() - plain)):
        if not indices:
            continue
        system = Solving(model, command, budget, traces)
        context = system.run.enter_from_anywhere(callee)
        system.run.run(callee.procedure.body, context)
        system.decide(())
        # If no run gets to the end at all, the contradiction is what to report.
        if system.is_possible(system.terms.true) is False:
            yield from ((index, Vacuity.ABSENT) for index in indices)
            continue
        for index in indices:
            happens = system.run.value(triggers[index].condition, system.run.here(context, 0))
            yield index, _vacuity_unless(system.is_possible(happens))


def _in_runs(
    model: Program, command: Command, triggers: Mapping[int, Claim], budget: Budget
) -> Iterator[tuple[int, Vacuity]]:
    """Yield for each trigger whether some run meets it. One that is neither met nor ruled out is left out."""
    system, pending = Unrolling(model, command, budget, initialised=True), dict(triggers)
    for step in range(DEEPEST_SEARCH + 1):
        system.extend()
        system.decide(())
        for index, trigger in list(pending.items()):
            happens = system.is_possible(system.run.value(trigger.condition, system.run.view(step)))
            if happens is not False:
                del pending[index]
                yield index, _vacuity_unless(happens)
        if pending and step == DEFAULT_DEPTH:
            for index in _never_happening(model, command, pending, budget):
                del pending[index]
                yield index, Vacuity.FOUND
        if not pending:
            return


def _never_happening(model: Program, command: Command, triggers: Mapping[int, Claim], budget: Budget) -> list[int]:
    """Return the triggers whose negations are proved to be invariants."""
    denials = {
        index: Property("", Claim(-1, Expression(Op.NOT, BOOLEAN, (trigger.condition,)), trigger.copies))
        for index, trigger in triggers.items()
    }
    candidates = [*candidate_invariants(model, command), *denials.values(), *first_guesses(model.main)]
    invariants = Induction(model, command, budget).invariants_among(candidates)
    return [index for index, denial in denials.items() if denial in invariants]
