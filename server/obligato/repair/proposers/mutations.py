"""Makes small changes to the text of an expression, in any language."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeVar

Item = TypeVar("Item")
C_OPERATORS = {
    "<": ("<=", ">", ">="),
    "<=": ("<", ">=", ">"),
    ">": (">=", "<", "<="),
    ">=": (">", "<=", "<"),
    "==": ("!=", "<=", ">="),
    "!=": ("==", "<", ">"),
    "+": ("-",),
    "-": ("+",),
    "*": ("+",),
    "&&": ("||",),
    "||": ("&&",),
    "&": ("|",),
    "|": ("&",),
    "!": ("",),
    "true": ("false",),
    "false": ("true",),
}


@dataclass(frozen=True)
class Mutator:
    token: re.Pattern[str]
    operators: Mapping[str, Sequence[str]]
    siblings: Callable[[str], Iterable[str]]
    """This gives what else could stand where a name or number does."""

    def near(self, text: str) -> Iterator[str]:
        """Yield the text with one operator changed, or with one number off by one."""
        for match in self.token.finditer(text):
            others = list(self.operators.get(match[0], ()))
            if number := re.fullmatch(r"([0-9]{1,30})((?:bv[0-9]+)?)", match[0]):
                others += [f"{int(number[1]) + step}{number[2]}" for step in (-1, 1) if int(number[1]) + step >= 0]
            yield from (text[: match.start()] + other + text[match.end() :] for other in others)

    def far(self, text: str) -> Iterator[str]:
        """Yield the text with one name or number replaced by another."""
        return in_turn(
            [
                text[: match.start()] + other + text[match.end() :]
                for other in self.siblings(match[0])
                if other != match[0]
            ]
            for match in self.token.finditer(text)
        )


def in_turn(sources: Iterable[Iterable[Item]]) -> Iterator[Item]:
    """Yield the first item of each source, then the second of each, and so on."""
    return (item for turn in zip_longest(*sources) for item in turn if item is not None)
