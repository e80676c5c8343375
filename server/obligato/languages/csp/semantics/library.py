"""The libraries that come with PAT. An object is a tuple: its type's name, and then its items."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

Items = tuple[Any, ...]


class Method(NamedTuple):
    arity: int
    apply: Callable[..., tuple[Items, Any]]
    """It gives the new items and the result."""
    has_result: bool = True


def query(arity: int, answer: Callable[..., Any]) -> Method:
    return Method(arity, lambda items, *args: (items, answer(items, *args)))


def change(arity: int, changed: Callable[..., Any]) -> Method:
    return Method(arity, lambda items, *args: (tuple(changed(items, *args)), 0), has_result=False)


def place(items: Items, index: int) -> int:
    if not 0 <= index < len(items):
        raise IndexError(f"there is no item {index} among {len(items)}")
    return index


def without(items: Items, index: int) -> Items:
    return items[: place(items, index)] + items[index + 1 :]


COLLECTION = {"Count": query(0, len), "Contains": query(1, lambda s, x: x in s), "Clear": change(0, lambda _: ())}
APPEND, GET = change(1, lambda s, x: (*s, x)), query(1, lambda s, i: s[place(s, i)])
SET = change(2, lambda s, i, x: (*s[: place(s, i)], x, *s[i + 1 :]))
FIRST, LAST = query(0, lambda s: s[place(s, 0)]), query(0, lambda s: s[place(s, len(s) - 1)])
TYPES: dict[str, dict[str, Method]] = {
    "Queue": COLLECTION
    | {"Enqueue": APPEND, "Dequeue": change(0, lambda s: without(s, 0)), "First": FIRST, "Last": LAST},
    "Stack": COLLECTION | {"Push": APPEND, "Pop": Method(0, lambda s: (without(s, len(s) - 1), s[-1])), "Peek": LAST},
    "List": COLLECTION
    | {
        "Add": APPEND,
        "Get": GET,
        "RemoveAt": change(1, without),
        "Remove": change(1, lambda s, x: without(s, s.index(x)) if x in s else s),
    },
    "Set": COLLECTION
    | {"Add": change(1, lambda s, x: sorted({*s, x})), "Remove": change(1, lambda s, x: sorted({*s} - {x}))},
    "HashTable": {
        "Count": query(0, len),
        "Add": change(2, lambda s, key, x: sorted(({key: x} | dict(s)).items())),
        "ContainsKey": query(1, lambda s, key: key in dict(s)),
        "GetValue": query(1, lambda s, key: dict(s)[key]),
    },
    "Array": {"Length": query(0, len), "Get": GET, "Set": SET},
}
FUNCTIONS: dict[str, tuple[int, Callable[..., int]]] = {
    "Abs": (1, abs),
    "Max": (2, max),
    "Min": (2, min),
    "Sign": (1, lambda x: (x > 0) - (x < 0)),
    "Sqrt": (1, math.isqrt),
    "Pow": (2, lambda base, exponent: int(math.pow(base, exponent))),
}
IMPORTS = {"PAT.Math", "PAT.Lib.Example", *(f"PAT.Lib.{name}" for name in TYPES)}
