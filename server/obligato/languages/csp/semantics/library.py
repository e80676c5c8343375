"""Implements the libraries that come with PAT. An object is a tuple: its type's name, and then its items."""

import math
from collections.abc import Callable, Sized
from typing import Any, NamedTuple

_Items = tuple[Any, ...]


class Method(NamedTuple):
    arity: int
    apply: Callable[..., tuple[_Items, Any]]
    """This takes the object's items and the arguments, and returns the new items and the result."""
    has_result: bool = True


class Function(NamedTuple):
    arity: int
    apply: Callable[..., int]


def _query(arity: int, answer: Callable[..., Any]) -> Method:
    """Return a method that has a result and changes nothing."""
    return Method(arity, lambda items, *arguments: (items, answer(items, *arguments)))


def _update(arity: int, changed: Callable[..., Any]) -> Method:
    """Return a method that changes the items and has no result."""
    return Method(arity, lambda items, *arguments: (tuple(changed(items, *arguments)), 0), has_result=False)


def checked_index(items: Sized, index: int) -> int:
    """Return the index, or raise IndexError if no item has it."""
    if not 0 <= index < len(items):
        raise IndexError(f"there is no item {index} among {len(items)}")
    return index


def _item(items: _Items, index: int) -> Any:
    return items[checked_index(items, index)]


def _without(items: _Items, index: int) -> _Items:
    return items[: checked_index(items, index)] + items[index + 1 :]


_COUNT = _query(0, len)
_COLLECTION = {
    "Count": _COUNT,
    "Contains": _query(1, lambda items, item: item in items),
    "Clear": _update(0, lambda _: ()),
}
_APPEND = _update(1, lambda items, item: (*items, item))
_GET = _query(1, _item)
_LAST = _query(0, lambda items: _item(items, len(items) - 1))
TYPES: dict[str, dict[str, Method]] = {
    "Queue": {
        **_COLLECTION,
        "Enqueue": _APPEND,
        "Dequeue": _update(0, lambda items: _without(items, 0)),
        "First": _query(0, lambda items: _item(items, 0)),
        "Last": _LAST,
    },
    "Stack": {
        **_COLLECTION,
        "Push": _APPEND,
        "Pop": Method(0, lambda items: (_without(items, len(items) - 1), items[-1])),
        "Peek": _LAST,
    },
    "List": {
        **_COLLECTION,
        "Add": _APPEND,
        "Get": _GET,
        "RemoveAt": _update(1, _without),
        "Remove": _update(1, lambda items, item: _without(items, items.index(item)) if item in items else items),
    },
    "Set": {
        **_COLLECTION,
        "Add": _update(1, lambda items, item: sorted({*items, item})),
        "Remove": _update(1, lambda items, item: sorted({*items} - {item})),
    },
    "HashTable": {
        "Count": _COUNT,
        "Add": _update(2, lambda pairs, key, value: sorted(({key: value} | dict(pairs)).items())),
        "ContainsKey": _query(1, lambda pairs, key: key in dict(pairs)),
        "GetValue": _query(1, lambda pairs, key: dict(pairs)[key]),
    },
    "Array": {
        "Length": _COUNT,
        "Get": _GET,
        "Set": _update(
            2, lambda items, index, item: (*items[: checked_index(items, index)], item, *items[index + 1 :])
        ),
    },
}
FUNCTIONS = {
    "Abs": Function(1, abs),
    "Max": Function(2, max),
    "Min": Function(2, min),
    "Sign": Function(1, lambda number: (number > 0) - (number < 0)),
    "Sqrt": Function(1, math.isqrt),
    "Pow": Function(2, lambda base, exponent: int(math.pow(base, exponent))),
}
IMPORTS = {"PAT.Math", "PAT.Lib.Example", *(f"PAT.Lib.{name}" for name in TYPES)}
