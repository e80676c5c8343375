"""Discovers the invariants of each given machine, and words what was found."""

from collections.abc import Iterator, Sequence

from obligato.core.tasks import Budget
from obligato.eventb.analysis import EventBAnalysis
from obligato.eventb.explore.discovery import discover
from obligato.eventb.explore.system import System
from obligato.eventb.fixes.functions import AddInvariant
from obligato.eventb.fixes.guards import strangers
from obligato.eventb.formula.builder import FormulaError
from obligato.eventb.formula.inference import infer
from obligato.eventb.formula.parser import parse
from obligato.eventb.formula.printer import show
from obligato.eventb.formula.tree import Formula
from obligato.eventb.model.typed import Machine
from obligato.eventb.text.reader import read_file
from obligato.repair.bad_states import BROKEN_BY_A_RUN, marked_bad, unusable
from obligato.repair.protocol import Conjecture, Discovered


def discoveries(model: EventBAnalysis, path: str, bad: Sequence[str], budget: Budget) -> Discovered:
    result, machines = Discovered(), [machine for machine in model.machines if model.units[machine].path == path]
    conjectures, calls, remarks = result.conjectures, result.calls, result.remarks
    for index, machine in enumerate(machines):
        if not (system := model.system(machine)):
            remarks.append(f"{machine.name} has errors, so it was not animated.")
            continue
        marked = list(typed(machine, system, [*bad, *marks_in(model, machine)], remarks))
        found = discover(system, marked, budget.share(1 / (len(machines) - index)))
        remarks += [f"No initial state of {machine.name} was found."] * (not found.states)
        for claims, remark in (
            (found.proved, "inductive"),
            (found.broken, BROKEN_BY_A_RUN),
            (found.unproved, f"holds in {found.states} explored states"),
        ):
            for claim in claims:
                glues = not claim.free.keys().isdisjoint(
                    {use.value for use in system.variables} - machine.variables.keys()
                )
                text, place = remark + ", and glues it to the abstract machine" * glues, machine.syntax.name.location
                conjectures.append(Conjecture(machine.name, place, show(claim), claims is found.proved, text))
        if found.proved:
            calls.append(AddInvariant(machine=machine.name, predicates=tuple(map(show, found.proved))))
    return result


def marks_in(model: EventBAnalysis, machine: Machine) -> list[str]:
    start, end = machine.syntax.extent.span
    comments = read_file(model.project.sources[model.units[machine].path]).comments
    return [text for c in comments if start <= c.location.span.start < end for text in marked_bad(c.text)]


def typed(machine: Machine, system: System, texts: Sequence[str], remarks: list[str]) -> Iterator[Formula]:
    types = {name: type_ for context in machine.contexts for name, type_ in context.types.items() if type_}
    types |= {variable.value: variable.type for variable in system.variables if variable.type}
    for text in texts:
        try:
            claim = parse(text, "predicate")
            if unknown := strangers(claim, types):
                remarks.append(unusable(text, machine.name, f"'{unknown[0].value}' is not declared there"))
            else:
                yield infer(claim, types)
        except FormulaError as error:
            remarks.append(unusable(text, machine.name, error.message))
