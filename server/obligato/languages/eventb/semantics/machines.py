"""Checks a machine statically: its variables, invariants and variants. `events.py` checks each event."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from obligato.core.codes import Code
from obligato.core.problems import Note, Problem, Severity
from obligato.languages.eventb.semantics.contexts import NameClash, check_clause, enter_contexts
from obligato.languages.eventb.semantics.events import EventChecker, not_disappearing
from obligato.languages.eventb.semantics.kept_events import KeptEvents
from obligato.languages.eventb.semantics.scope import Labels, Role, Scope, Symbol
from obligato.languages.eventb.semantics.typed import Clause, Context, Event, Machine
from obligato.languages.eventb.syntax.components import (
    INITIALISATION,
    ComponentSyntax,
    Convergence,
    Element,
    EventSyntax,
    FileSyntax,
    Name,
)
from obligato.languages.eventb.syntax.formula.tree import Op
from obligato.languages.eventb.syntax.formula.types import INT, Power

DEFAULT_VARIANT_LABEL = "vrn"


def check_machine(
    syntax: ComponentSyntax, seen: Sequence[Context], abstract: Machine | None, scope: Scope, kept: KeptEvents
) -> Machine:
    """Return the typed machine, and add its problems to the scope. This may raise NameClash."""
    contexts, contexts_complete = enter_contexts(syntax, seen, abstract.contexts if abstract else (), scope)
    if abstract:
        _enter_abstract_variables(syntax, abstract, scope)
    names = [name.text for name in syntax.identifiers if _declare_variable(name, scope)]
    labels = Labels(scope, syntax.facts + syntax.variants)
    invariants = [check_clause(element, "inv", labels, types=True) for element in syntax.facts]
    variables = scope.types_of(names, "an invariant")
    variants = [_check_variant(element, len(syntax.variants), labels) for element in syntax.variants]
    written = [event for event in syntax.events if labels.claim(event.name)]
    events = kept.check(written, abstract, bool(variants), scope)
    if not any(event.is_initialisation for event in events):
        scope.warn(Code.INITIALISATION, syntax.name.location, _missing_initialisation(written))
        stand_in = EventSyntax(Name(INITIALISATION, syntax.name.location), syntax.name.location)
        events.insert(0, replace(EventChecker(stand_in, abstract, False, scope.nested()).check(), syntax=None))
    _warn_about_events(syntax, events, abstract, scope)
    damaged = _has_gap_outside_events(syntax, scope.file)
    complete = contexts_complete and all(invariants) and not damaged and (not abstract or abstract.complete)
    facts, kept_variants = tuple(filter(None, invariants)), tuple(filter(None, variants))
    return Machine(syntax, facts, contexts, abstract, variables, kept_variants, tuple(events), complete, all(variants))


def _has_gap_outside_events(syntax: ComponentSyntax, file: FileSyntax) -> bool:
    events = sorted(event.extent.span for event in syntax.events)
    for gap in file.gaps_in(syntax.extent.span):
        before = bisect_right(events, gap.start, key=lambda event: event.start)
        if not before or events[before - 1].end <= gap.start:
            return True
    return False


def _enter_abstract_variables(syntax: ComponentSyntax, abstract: Machine, scope: Scope) -> None:
    """Bring the variables of all the abstract machines into scope, or raise NameClash."""
    for machine in abstract.chain():
        role = Role.DISAPPEARING if machine is abstract else Role.GONE
        for name in machine.syntax.identifiers:
            earlier = scope.symbols.get(name.text)
            if earlier and earlier.role in (Role.SET, Role.CONSTANT) and name.text in machine.variables:
                message = f"'{name.text}' is a {earlier.role} here, but a variable of {machine.name}"
                scope.error(Code.DUPLICATE_NAME, syntax.name.location, message, Note(earlier.location, "declared here"))
                raise NameClash
            if name.text in machine.variables:
                scope.inherit(name.text, Symbol(role, name.location, machine.variables[name.text]))


def _declare_variable(name: Name, scope: Scope) -> bool:
    """Declare a variable, which keeps its type if the abstract machine has it. Return whether that succeeded."""
    earlier = scope.symbols.get(name.text)
    if earlier and earlier.role is Role.DISAPPEARING:
        scope.symbols[name.text] = Symbol(Role.VARIABLE, name.location, earlier.type)
        return True
    return scope.declare(name, Role.VARIABLE)


def _check_variant(element: Element, variant_count: int, labels: Labels) -> Clause | None:
    if not element.label and variant_count == 1:
        formula = labels.scope.check(element, "expression", not_disappearing)
        variant = Clause(DEFAULT_VARIANT_LABEL, formula, element.location, element) if formula else None
    else:
        variant = check_clause(element, DEFAULT_VARIANT_LABEL, labels, "expression", not_disappearing)
    if variant and variant.formula.type != INT and not isinstance(variant.formula.type, Power):
        message = f"a variant is an integer or a set, but this is of type {variant.formula.type}"
        labels.scope.error(Code.VARIANT, element.formula.location, message)
        return None
    return variant


def _missing_initialisation(events: Sequence[EventSyntax]) -> str:
    """Return the warning for a machine that has no INITIALISATION event."""
    for event in events:
        if event.name.text.upper().replace("Z", "S") in (INITIALISATION, "INIT"):
            return f"this machine has no {INITIALISATION} event: is '{event.name.text}' meant to be spelt so?"
    return f"this machine has no {INITIALISATION} event, so its variables start with any value"


def _warn_about_events(syntax: ComponentSyntax, events: list[Event], abstract: Machine | None, scope: Scope) -> None:
    if syntax.variants and all(event.convergence is Convergence.ORDINARY for event in events):
        scope.warn(
            Code.VARIANT, syntax.variants[0].location, "no event is convergent or anticipated, so no variant is needed"
        )
    if not abstract:
        return
    refined = {target.text for event in syntax.events for target in event.refines}
    for event in abstract.events:
        disabled = any(guard.formula.op is Op.FALSITY for guard in event.guards)
        if event.name not in refined and not event.is_initialisation and not disabled:
            message = f"no event refines '{event.name}', so it can no longer happen"
            scope.warn(Code.UNREFINED_EVENT, syntax.refines[0].location, message)


def still_anticipated(machines: Sequence[Machine]) -> Iterator[Problem]:
    """Point out the anticipated events of those machines that none of the others refines."""
    refined = {above for machine in machines for above in machine.chain()[:-1]}
    for machine in machines:
        for event in machine.events:
            if machine not in refined and event.convergence is Convergence.ANTICIPATED:
                message = f"'{event.name}' may happen for ever, until a refinement makes it convergent"
                yield Problem(Code.ANTICIPATED, event.location, message, Severity.INFORMATION)
