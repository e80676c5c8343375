"""Groups checks by the event, invariant, theorem or variant that they are about."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from obligato.core.check_groups import CheckGroup
from obligato.core.checks import Element, Guard, Premise
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.checks.premises import Premises
from obligato.languages.eventb.semantics.typed import Clause, Component, Event, Machine, with_dependencies
from obligato.languages.eventb.syntax.components import ComponentSyntax
from obligato.languages.eventb.syntax.formula.tree import Op


def check_groups_of(
    component: Component, checks: Sequence[ObligationCheck], premises: Premises, faulty: set[Component]
) -> Iterator[CheckGroup]:
    """Yield a group for each fact, variant and event. `faulty` are the components with static errors."""
    about: dict[Clause | Event | None, list[ObligationCheck]] = defaultdict(list)
    for check in checks:
        about[check.obligation.clause].append(check)
        about[check.obligation.event].append(check)
    name, has_errors = component.name, not faulty.isdisjoint(with_dependencies(component))
    if not isinstance(component, Machine):
        for fact in (fact for fact in component.facts if about[fact]):
            yield CheckGroup(fact.label, name, fact.location, about[fact], has_errors=has_errors)
        return
    whole = [premises.of_component[component]]
    for fact in component.facts:
        yield CheckGroup(fact.label, name, fact.location, about[fact], premises=whole, has_errors=has_errors)
    for variant in component.variants:
        yield CheckGroup("variant", name, variant.location, about[variant], premises=whole, has_errors=has_errors)
    for event in (event for event in component.events if event.syntax):
        is_intact = event.intact and event.complete
        yield CheckGroup(event.name, name, event.location, about[event], is_claim=False, has_errors=not is_intact)


def elements_of(
    syntax: ComponentSyntax, model: Component | None, is_checked: bool, safety: Sequence[Premise]
) -> Iterator[Element]:
    """Yield each piece of the component's text to which a requirement can be traced.

    `safety` is what a claim about the runs of a machine depends on.
    """
    events = model.events if isinstance(model, Machine) else ()
    disabled = {event.name for event in events if any(guard.formula.op is Op.FALSITY for guard in event.guards)}
    yield Element(syntax.name.text, syntax.extent, is_checked, premises=safety, is_declaration=True)
    for declared in (*syntax.sets, *syntax.identifiers):
        yield Element(declared.text, declared.location, is_checked, is_declaration=True)
    yield from (
        Element(clause.label.text if clause.label else "", clause.extent, is_checked)
        for clause in (*syntax.facts, *syntax.variants)
    )
    for event in syntax.events:
        name, is_disabled = event.name.text, event.name.text in disabled
        yield Element(name, event.extent, is_checked, (), safety, is_disabled)
        for part in (*event.guards, *event.witnesses, *event.actions):
            label = f"{name}/{part.label.text}" if part.label else ""
            yield Element(label, part.extent, is_checked, (event.extent,), safety, is_disabled)


def guards_of(machine: Machine, checks: Sequence[ObligationCheck]) -> Iterator[Guard]:
    """Yield each guard of the machine, with the checks that have it as a hypothesis."""
    assuming: dict[tuple[Event | None, str], list[ObligationCheck]] = defaultdict(list)
    for check in checks:
        for label in {hypothesis.label for hypothesis in check.sequent.hypotheses if not hypothesis.owner}:
            assuming[check.obligation.event, label].append(check)
    for event in machine.events:
        for guard in event.guards:
            users = assuming[event, guard.label]
            is_own = event.syntax and guard.element in event.syntax.guards
            location = guard.location if is_own else event.location
            yield Guard(machine.name, f"{event.name}/{guard.label}", location, guard.label, users)
