"""Groups checks by the event, invariant, theorem or variant that they are about."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from obligato.core.checks import Assumption, Element, Subject
from obligato.eventb.checks import ObligationCheck
from obligato.eventb.formula.tree import Op
from obligato.eventb.model.typed import Clause, Component, Context, Event, Machine, foundation
from obligato.eventb.syntax import ComponentSyntax

# These are about termination. No invariant rests on them.
VARIANT_KINDS = ("VAR", "NAT", "FIN", "VWD")
Checks = Mapping[Component, Sequence[ObligationCheck]]


def subjects_of(component: Component, checks: Checks, faulty: set[Component]) -> Iterator[Subject]:
    """`faulty` are the components with static errors."""
    about: dict[Clause | Event | None, list[ObligationCheck]] = defaultdict(list)
    for check in checks[component]:
        about[check.obligation.clause].append(check)
        about[check.obligation.event].append(check)
    safety = [check for part in foundation(component) for check in checks[part] if check.kind not in VARIANT_KINDS]
    earlier = [check for check in safety if check.obligation.component is not component]
    has_errors = not faulty.isdisjoint(foundation(component))
    for fact in component.facts:
        if isinstance(component, Machine) or about[fact]:
            support = list(earlier) if isinstance(component, Context) else safety
            yield Subject(fact.label, fact.mark, about[fact], support, has_errors)
        earlier += about[fact]
    if isinstance(component, Machine):
        for variant in component.variants:
            yield Subject("variant", variant.mark, about[variant], safety, has_errors)
        for event in component.events:
            if event.syntax:
                yield Subject(event.name, event.mark, about[event], None, not (event.intact and event.complete))


def elements_of(
    syntax: ComponentSyntax, model: Component | None, is_checked: bool, checks: Sequence[ObligationCheck]
) -> Iterator[Element]:
    """`checks` are those of the component and of all that it builds on."""
    safety = [check for check in checks if check.kind not in VARIANT_KINDS] if syntax.is_machine else []
    events = model.events if isinstance(model, Machine) else ()
    disabled = {event.name for event in events if any(guard.formula.op is Op.FALSITY for guard in event.guards)}
    yield Element(syntax.name.text, syntax.extent, is_checked, rests_on=safety)
    yield from (Element(name.text, name.location, is_checked) for name in (*syntax.sets, *syntax.identifiers))
    yield from (
        Element(f.label.text if f.label else "", f.extent, is_checked) for f in (*syntax.facts, *syntax.variants)
    )
    for event in syntax.events:
        name, is_disabled = event.name.text, event.name.text in disabled
        yield Element(name, event.extent, is_checked, (), safety, is_disabled)
        for part in (*event.guards, *event.witnesses, *event.actions):
            label = f"{name}/{part.label.text}" if part.label else ""
            yield Element(label, part.extent, is_checked, (event.extent,), safety, is_disabled)


def assumptions_of(machine: Machine, checks: Sequence[ObligationCheck]) -> Iterator[Assumption]:
    assuming: dict[tuple[Event | None, str], list[ObligationCheck]] = defaultdict(list)
    for check in checks:
        for label in {hypothesis.label for hypothesis in check.sequent.hypotheses if not hypothesis.owner}:
            assuming[check.obligation.event, label].append(check)
    for event in machine.events:
        for guard in event.guards:
            users = assuming[event, guard.label]
            own = event.syntax and guard.element in event.syntax.guards
            mark = guard.mark if own else event.mark
            yield Assumption(machine.name, f"{event.name}/{guard.label}", mark, guard.label, users)
