"""Writes values in Event-B's notation."""

from collections.abc import Mapping
from typing import Any

from obligato.languages.eventb.engine.evaluate.values import Member, Set, listed

_LONGEST_RUN = 4
_MOST_MEMBERS_SHOWN = 40


def _order(value: Any) -> Any:
    """Return a sort key that puts smaller sets first."""
    if isinstance(value, frozenset):
        return len(value), sorted(map(_order, value))
    return tuple(map(_order, value)) if isinstance(value, tuple) else value


def display(value: Any, names: Mapping[Member, str]) -> str:
    """Return the value as text, with `names` for members of carrier sets.

    Raise Undecided for a set that cannot be listed.
    """
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int):
        return str(value).replace("-", "−")
    if isinstance(value, Member):
        separator = "_" if value.carrier[-1].isdigit() else ""
        return names.get(value) or f"{value.carrier}{separator}{value.index + 1}"
    if isinstance(value, tuple):
        left, right = (display(half, names) for half in value)
        return f"{left} ↦ ({right})" if isinstance(value[1], tuple) else f"{left} ↦ {right}"
    return _display_set(value, names)


def _display_set(value: Set, names: Mapping[Member, str]) -> str:
    members = sorted(listed(value), key=_order)
    if len(members) > _LONGEST_RUN and type(members[0]) is int and members[-1] - members[0] == len(members) - 1:
        return f"{display(members[0], names)}‥{display(members[-1], names)}"
    if not members:
        return "∅"
    shown = [display(member, names) for member in members[:_MOST_MEMBERS_SHOWN]]
    if len(members) > len(shown):
        shown.append("…")
    return "{" + ", ".join(shown) + "}"
