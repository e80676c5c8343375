"""Guesses fixes for static problems: declarations, types, initial values, witnesses and variants."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

from obligato.core.codes import Code
from obligato.core.problems import MissingWitness, Problem
from obligato.core.source import Location
from obligato.core.tasks import Budget
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.checks.obligations.effect import new_values
from obligato.languages.eventb.checks.obligations.hypotheses import axioms_of
from obligato.languages.eventb.engine.explore.system import identifiers
from obligato.languages.eventb.engine.prover.decide import proves
from obligato.languages.eventb.repair.actions import Vocabulary, plans_for_witness, written_actions
from obligato.languages.eventb.repair.functions import AddAction, AddAxiom, AddInvariant, Declare, StrengthenGuard
from obligato.languages.eventb.repair.variants import variants_for
from obligato.languages.eventb.semantics.inference import infer
from obligato.languages.eventb.semantics.linker import formulas_of
from obligato.languages.eventb.semantics.typed import Component, Context, Event, Machine, with_dependencies
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.parser import parse
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, assigned, conjuncts
from obligato.languages.eventb.syntax.formula.types import Power, Type
from obligato.repair.functions import AtomicFunction, Plan, corrections

_MOST_VALUES = 20


class DeclareInput(Declare):
    """Declares a parameter that no guard mentions. It can take any value, which may hide a misspelt name."""

    @property
    def is_guess(self) -> bool:
        return True


def _contains(outer: Location, inner: Location) -> bool:
    return outer.path == inner.path and outer.span.start <= inner.span.start < outer.span.end


def static_fixes_for(model: EventBAnalysis, problem: Problem, budget: Budget) -> Iterator[Plan]:
    yield from corrections(problem, model.project)
    at, name = problem.location, model.project.sources[problem.location.path][problem.location.span]
    if not (component := next((part for part in model.given if _contains(part.syntax.extent, at)), None)):
        return
    events = component.events if isinstance(component, Machine) else ()
    event = next((event for event in events if event.syntax and _contains(event.syntax.extent, at)), None)
    if problem.code is Code.UNKNOWN_IDENTIFIER and name.isidentifier():
        yield from _declarations(component, event, name)
    elif problem.code is Code.UNTYPED and name.isidentifier():
        owner = event if event and name in event.parameters else None
        yield from ((call,) for call in _typing(component, owner, name))
    elif isinstance(component, Machine) and event:
        if problem.code is Code.UNINITIALISED:
            if plan := tuple(_initial_values(component, event, budget)):
                yield plan
        elif isinstance(problem.details, MissingWitness):
            yield from plans_for_witness(component, event, problem.details.name)
        elif problem.code is Code.CONVERGENCE and not component.syntax.variants:
            yield from variants_for(model, component, budget)


def _declarations(component: Component, event: Event | None, name: str) -> Iterator[Plan]:
    users = [element.extent for element, _ in formulas_of(component.syntax) if name in _words_of(element.formula.text)]
    syntax = event.syntax if event else None
    if event and syntax and not event.is_initialisation and all(_contains(syntax.extent, user) for user in users):
        if any(name in _words_of(guard.formula.text) for guard in syntax.guards):
            yield (Declare(component=component.name, name=name, event=event.name),)
        else:
            parameter = DeclareInput(component=component.name, name=name, event=event.name)
            yield from ((parameter, call) for call in _typing(component, event, name))
    first = Declare(component=component.name, name=name)
    if not event:
        yield (first,)
    elif _is_assigned(name, component):
        yield from ((first, call) for call in _typing(component, None, name))


def _is_assigned(name: str, component: Component) -> bool:
    for element, category in formulas_of(component.syntax):
        with suppress(FormulaError):
            if category == "assignment" and any(
                use.value == name for use in assigned(parse(element.formula.text, category))
            ):
                return True
    return False


def _words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _typing(component: Component, event: Event | None, name: str) -> Iterator[AtomicFunction]:
    """Yield the call that states the type which the name's uses need, before the first formula that mentions it."""
    if not (type_ := _type_from_uses(component, name)):
        return
    use = make.identifier(name, type_)
    op, member_type = (Op.SUBSET, type_.element) if isinstance(type_, Power) else (Op.IN, type_)
    text = show(make.predicate(op, use, make.type_expression(member_type)))
    elements = event.syntax.guards if event and event.syntax else component.syntax.facts
    before = next((e.label.text for e in elements if e.label and name in _words_of(e.formula.text)), None)
    if event:
        yield StrengthenGuard(machine=component.name, event=event.name, predicate=text, before=before)
    elif isinstance(component, Machine):
        yield AddInvariant(machine=component.name, predicates=(text,), before=before)
    else:
        yield AddAxiom(context=component.name, predicate=text, before=before)


def _type_from_uses(component: Component, name: str) -> Type | None:
    known: dict[str, Type | None] = {}
    for part in with_dependencies(component):
        known |= part.types if isinstance(part, Context) else part.variables
    events = [event for event in component.events if event.syntax] if isinstance(component, Machine) else []
    for element, category in formulas_of(component.syntax):
        around = (e.parameters for e in events if e.syntax and _contains(e.syntax.extent, element.extent))
        types: Mapping[str, Type | None] = known | dict(next(around, {}))
        with suppress(FormulaError):
            formula = parse(element.formula.text, category)
            if name in formula.free:
                return infer(formula, {word: type_ for word, type_ in types.items() if type_}).free[name].type
    return None


def _initial_values(machine: Machine, event: Event, budget: Budget) -> Iterator[AtomicFunction]:
    """Yield for each variable in turn the first value that fits the invariants about it and those before it."""
    actions = [action.formula for action in written_actions(event)]
    values = {new[:-1]: value for new, value in new_values(written_actions(event)).items()}
    taken = {use for action in actions for use in assigned(action)}
    variables = {name for level in machine.chain() for name in level.variables}

    def fits(variable: Formula, action: Formula) -> bool:
        trial = values | {variable.value: action.args[1]}
        parts = (part for fact in machine.facts for part in conjuncts(fact.formula) if variable.value in part.free)
        claims = [make.substitute(part, trial) for part in parts if variables & part.free.keys() <= trial.keys()]
        return action.op is not Op.BECOMES or proves(axioms_of(machine), make.conjunction(claims), budget)

    for variable in (use for use in identifiers(machine.variables) if use not in taken and use.type):
        guesses = list(Vocabulary(machine, event).actions_for(variable))
        guesses = [*islice(guesses, _MOST_VALUES), *(guess for guess in guesses if guess.op is not Op.BECOMES)]
        if action := next((guess for guess in guesses if fits(variable, guess)), None):
            if action.op is Op.BECOMES:
                values[variable.value] = action.args[1]
            yield AddAction(machine=machine.name, event=event.name, assignment=show(action))
