"""Drafts the refinements that keep the variables: an event is split by cases, or given a step before it."""

from collections.abc import Iterator
from functools import partial

from obligato.core.messages import listing
from obligato.languages.eventb.checks.obligations.effect import new_values
from obligato.languages.eventb.refinement.basis import (
    Basis,
    Pattern,
    added_action,
    added_guard,
    copied_guards,
    refining_event,
)
from obligato.languages.eventb.refinement.drafts import EventDraft, Fact, Step
from obligato.languages.eventb.semantics.typed import Event
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.components import Convergence
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts, operands, preorder, right_sides
from obligato.languages.eventb.syntax.formula.types import BOOL, Type

_MOST_CASES = 4
Cases = dict[str, Formula]
"""This maps the ending of each new event's name to its extra guard. Together the cases cover the old guards."""


def _enumerations(basis: Basis) -> dict[Type | None, list[Formula]]:
    """Return the members of BOOL and of each small enumerated carrier set."""
    members_by_type: dict[Type | None, list[Formula]] = {BOOL: [make.boolean(True), make.boolean(False)]}
    axioms = (part for c in basis.machine.contexts for fact in c.facts for part in conjuncts(fact.formula))
    for axiom in (axiom for axiom in axioms if axiom.op in (Op.PARTITION, Op.EQUAL)):
        whole, *pieces = axiom.args
        if pieces and make.is_type_expression(whole) and all(piece.op is Op.EXTENSION for piece in pieces):
            members = [member for piece in pieces for member in piece.args]
            if 1 < len(members) <= _MOST_CASES and all(member.op is Op.IDENTIFIER for member in members):
                members_by_type.setdefault(members[0].type, members)
    return members_by_type


def _by_disjuncts(event: Event) -> Iterator[Cases]:
    for part in (part for guard in event.guards if not guard.theorem for part in conjuncts(guard.formula)):
        options = operands(Op.OR, part)
        if 1 < len(options) <= _MOST_CASES:
            # An option may be defined only where those before it are false.
            cases = {}
            for index, option in enumerate(options):
                earlier = options[:index] if well_definedness(option) != make.TRUTH else []
                cases[str(index + 1)] = make.conjunction([*map(make.negation, earlier), option])
            yield cases


def _by_outcome(event: Event) -> Iterator[Cases]:
    for name, value in new_values(event.actions).items():
        if value.op is Op.BOOL_OF:
            yield {"true": value.args[0], "false": make.negation(value.args[0])}
        elif value.op is Op.MINUS and value.args[0].value == name[:-1] and value.args[1] == make.number(1):
            last = make.predicate(Op.EQUAL, *value.args)
            yield {"last": last, "more": make.negation(last)}


def _by_value(event: Event, basis: Basis, values: dict[Type | None, list[Formula]]) -> Iterator[Cases]:
    """Yield the cases of a parameter, or of a variable that the actions read, that no guard compares with a value."""
    read = [use for action in event.actions for side in right_sides(action.formula) for use in side.free.values()]
    tests = (node for guard in event.guards for node in preorder(guard.formula) if node.op in (Op.EQUAL, Op.NOT_EQUAL))
    settled = {side.value for test in tests for side in test.args}
    parameters = [make.identifier(name, type_) for name, type_ in event.parameters.items()]
    for use in (*parameters, *(use for use in read if use.value in basis.machine.variables)):
        if use.type in values and use.value not in settled:
            yield {show(member).lower(): make.predicate(Op.EQUAL, use, member) for member in values[use.type]}


def _split(basis: Basis, event: Event, cases: Cases) -> Step:
    events = [
        refining_event(event, name=basis.fresh(f"{event.name}_{ending}"), guards=(added_guard(event, show(case)),))
        for ending, case in cases.items()
    ]
    return Step(machine=basis.draft({event: events}))


def _with_step_before(basis: Basis, event: Event) -> Step:
    ready, first = basis.fresh(f"{event.name}_ready"), basis.initialisation
    preparing = EventDraft(
        name=basis.fresh(f"prepare_{event.name}"),
        status="convergent",
        parameters=tuple(event.parameters),
        guards=(*copied_guards(event), added_guard(event, f"{ready} = FALSE")),
        actions=(added_action(event, f"{ready} ≔ TRUE"),),
    )
    guards, reset = (added_guard(event, f"{ready} = TRUE"),), f"{ready} ≔ FALSE"
    changed = {
        first: [refining_event(first, actions=(added_action(first, reset),))],
        event: [preparing, refining_event(event, guards=guards, actions=(added_action(event, reset),))],
    }
    return Step(
        machine=basis.draft(
            changed,
            variables=(*basis.machine.variables, ready),
            invariants=(Fact(label="inv1", predicate=f"{ready} ∈ BOOL"),),
            variant=f"{{{ready}, TRUE}}",
        )
    )


def control_patterns(basis: Basis) -> Iterator[tuple[str, Pattern]]:
    values = _enumerations(basis)
    for event in basis.live:
        if cases := next(iter([*_by_disjuncts(event), *_by_outcome(event), *_by_value(event, basis, values)]), None):
            title = f"Split {event.name} into the cases {listing(map(show, cases.values()))}"
            yield f"split:{event.name}", Pattern(title, event.location, partial(_split, basis, event, cases))
        # An anticipated event may not raise the variant, and this one would.
        if event.convergence is not Convergence.ANTICIPATED and event.actions:
            title = f"Add a step before {event.name}"
            yield f"step:{event.name}", Pattern(title, event.location, partial(_with_step_before, basis, event))
