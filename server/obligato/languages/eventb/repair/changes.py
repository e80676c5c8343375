"""Classifies what an edit does to the guards, witnesses and actions that are written in the events."""

from collections.abc import Iterator, Sequence

from obligato.languages.eventb.checks.obligations.effect import new_values
from obligato.languages.eventb.repair.actions import written_actions
from obligato.languages.eventb.semantics.typed import Event, Machine
from obligato.languages.eventb.syntax.formula.tree import assigned, conjuncts
from obligato.repair.protocol import Change, ChangeKind


def changes_between(before: Sequence[Machine], after: Sequence[Machine]) -> Iterator[Change]:
    old = {(machine.name, event.name): event for machine in before for event in machine.events}
    for machine in after:
        for event in machine.events:
            if previous := old.get((machine.name, event.name)):
                yield from (Change(kind, f"{event.name} of {machine.name}") for kind in _kinds(previous, event))


def _kinds(old: Event, new: Event) -> Iterator[ChangeKind]:
    old_guards, new_guards = _guards_of(old), _guards_of(new)
    if old_guards - new_guards:
        yield ChangeKind.CHANGED_TEST
    elif new_guards - old_guards:
        yield ChangeKind.GUARD
    old_effects, new_effects = _effects_of(old), _effects_of(new)
    for variable in {**old_effects, **new_effects}:
        if old_effects.get(variable) == new_effects.get(variable):
            continue
        if new.is_initialisation:
            yield ChangeKind.FIRST_VALUE
        else:
            yield ChangeKind.REWRITE if variable in old_effects else ChangeKind.NEW_ACTION
    witnesses = {witness.formula.key for witness in old.witnesses}
    yield from (ChangeKind.WITNESS for witness in new.witnesses if witness.formula.key not in witnesses)


def _guards_of(event: Event) -> set[str]:
    return {part.key for guard in event.guards if not guard.theorem for part in conjuncts(guard.formula)}


def _effects_of(event: Event) -> dict[str, str]:
    """Return a spelling of the new value of each variable that the event assigns."""
    actions = written_actions(event)
    values = new_values(actions)
    return {
        variable.value: values.get(f"{variable.value}'", action.formula).key
        for action in actions
        for variable in assigned(action.formula)
    }
