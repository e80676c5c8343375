"""Writes values in Event-B's notation."""

from collections.abc import Mapping
from typing import Any

from obligato.languages.eventb.engine.evaluate.values import Member, Set, listed

LONGEST_RUN = 4
MOST_MEMBERS_SHOWN = 40


def order(value: Any) -> Any:
    if isinstance(value, frozenset):
        return len(value), sorted(map(order, value))
    return tuple(map(order, value)) if isinstance(value, tuple) else value


def display(value: Any, names: Mapping[Member, str]) -> str:
    """Raises Undecided for a set that cannot be listed."""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int):
        return str(value).replace("-", "−")
    if isinstance(value, Member):
        return names.get(value) or f"{value.carrier}{'_' * value.carrier[-1].isdigit()}{value.index + 1}"
    if isinstance(value, tuple):
        left, right = (display(half, names) for half in value)
        return f"{left} ↦ ({right})" if isinstance(value[1], tuple) else f"{left} ↦ {right}"
    return display_set(value, names)


def display_set(value: Set, names: Mapping[Member, str]) -> str:
    members = sorted(listed(value), key=order)
    if len(members) > LONGEST_RUN and type(members[0]) is int and members[-1] - members[0] == len(members) - 1:
        return f"{display(members[0], names)}‥{display(members[-1], names)}"
    shown = [display(member, names) for member in members[:MOST_MEMBERS_SHOWN]]
    return "{" + ", ".join(shown + ["…"] * (len(members) > len(shown))) + "}" if members else "∅"
