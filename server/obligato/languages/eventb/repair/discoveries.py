"""Discovers the invariants of each given machine, and words what was found."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from obligato.core.checks import Check
from obligato.core.tasks import Budget
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.checks.obligations.obligation import TERMINATION_KINDS
from obligato.languages.eventb.engine.explore.discovery import discover
from obligato.languages.eventb.engine.explore.invariants import invariants_among, stated
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.engine.prover.decide import proves
from obligato.languages.eventb.repair.functions import AddInvariant
from obligato.languages.eventb.repair.guards import disallowed_names
from obligato.languages.eventb.semantics.inference import infer
from obligato.languages.eventb.semantics.typed import Machine, with_dependencies
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.parser import parse
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula
from obligato.repair.proposers.bad_states import BROKEN_BY_A_RUN, marked_bad, unusable
from obligato.repair.protocol import Conjecture, Discovered

# Without these, the transitions of a system are not sure to be all that the events can do.
_FAITHFULNESS = ("WD", "WWD", "WFIS")


def discoveries(
    model: EventBAnalysis, path: str, bad: Sequence[str], is_proved: Callable[[Check], bool], budget: Budget
) -> Discovered:
    result, machines = Discovered(), [machine for machine in model.machines if model.units[machine].path == path]
    for index, machine in enumerate(machines):
        if not (system := model.system(machine)):
            result.remarks.append(f"{machine.name} has errors, so it was not animated.")
            continue
        marked = list(_typed(machine, system, [*bad, *_bad_states_in(model, machine)], result.remarks))
        discovery = discover(system, marked, budget.share(1 / (len(machines) - index)))
        if not discovery.states:
            result.remarks.append(f"No initial state of {machine.name} was found.")
        checks = [check for part in with_dependencies(machine) for check in model.checks_of(part)]
        unproved = [check for check in checks if check.kind not in TERMINATION_KINDS and not is_proved(check)]
        proved = (
            _proved_despite(unproved, system, discovery.proved, budget.within(budget.seconds))
            if discovery.states
            else []
        )
        remarks = dict.fromkeys(proved, "inductive")
        condition = "inductive, if the stated invariants hold" if unproved else "inductive, but no run was found"
        remarks |= {claim: condition for claim in discovery.proved if claim not in proved}
        remarks |= dict.fromkeys(discovery.broken, BROKEN_BY_A_RUN)
        remarks |= dict.fromkeys(discovery.unproved, f"holds in {discovery.states} explored states")
        abstract = {use.value for use in system.variables} - machine.variables.keys()
        for claim, remark in remarks.items():
            text = remark if abstract.isdisjoint(claim.free) else f"{remark}, and glues it to the abstract machine"
            place = machine.syntax.name.location
            result.conjectures.append(Conjecture(machine.name, place, show(claim), claim in proved, text))
        if proved:
            result.calls.append(AddInvariant(machine=machine.name, predicates=tuple(map(show, proved))))
    return result


def _proved_despite(unproved: Sequence[Check], system: System, claims: list[Formula], budget: Budget) -> list[Formula]:
    """Return those claims that are invariants although the checks are not proved.

    Their first proofs assumed every stated invariant. Here they and the stated ones have to be inductive together,
    which also counts for a stated invariant that lacked only one of the claims.
    """
    if not unproved or not claims:
        return claims
    invariants = [invariant.formula for invariant in system.invariants]
    kept = invariants_among(replace(system, invariants=()), [*invariants, *claims], budget)
    facts = [*system.axioms, *stated(kept)]
    for check in unproved:
        if isinstance(check, ObligationCheck) and check.kind in _FAITHFULNESS:
            event = check.obligation.event
            if not event or event.is_initialisation:
                return []
            theorems = {guard.formula for guard in event.guards if guard.theorem}
            local = [fact for fact in check.sequent.hypotheses if not fact.owner and fact.formula not in theorems]
            if not proves([*facts, *local], check.sequent.goal, budget):
                return []
    return [claim for claim in claims if claim in kept]


def _bad_states_in(model: EventBAnalysis, machine: Machine) -> list[str]:
    start, end = machine.syntax.extent.span
    comments = model.units[machine].file.comments
    return [
        text for comment in comments if start <= comment.location.span.start < end for text in marked_bad(comment.text)
    ]


def _typed(machine: Machine, system: System, texts: Sequence[str], remarks: list[str]) -> Iterator[Formula]:
    """Yield the texts as type-checked predicates, and add a remark for each that cannot be used."""
    types = {name: type_ for context in machine.contexts for name, type_ in context.types.items() if type_}
    types |= {variable.value: variable.type for variable in system.variables if variable.type}
    for text in texts:
        try:
            claim = parse(text, "predicate")
            if unknown := disallowed_names(claim, types):
                remarks.append(unusable(text, machine.name, f"'{unknown[0].value}' is not declared there"))
            else:
                yield infer(claim, types)
        except FormulaError as error:
            remarks.append(unusable(text, machine.name, error.message))
