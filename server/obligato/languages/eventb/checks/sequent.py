"""What is to be proved, free of positions."""

import pickle
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Any

from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula


def digest(parts: Iterable[str]) -> str:
    return blake2b("\0".join(parts).encode("utf-8", "surrogatepass"), digest_size=16).hexdigest()


@dataclass(frozen=True)
class Hypothesis:
    label: str
    formula: Formula
    owner: str = ""
    """The component that states it. Empty for one that is local to an event or a proof."""

    @property
    def title(self) -> str:
        return f"{self.owner}.{self.label}" if self.owner else self.label

    def is_called(self, name: str) -> bool:
        return name in (self.label, self.title)

    @cached_property
    def key(self) -> str:
        return digest([self.owner, self.label, self.formula.wording])

    @cached_property
    def text(self) -> str:
        return show(self.formula)

    @cached_property
    def packed(self) -> bytes:
        return pickle.dumps((self.label, self.formula, self.owner))

    def __reduce__(self) -> tuple[Any, ...]:
        # Thousands of sequents share each hypothesis, so it is packed once, and unpacked once in each worker.
        return unpack_hypothesis, (self.packed,)


@lru_cache(maxsize=20_000)
def unpack_hypothesis(packed: bytes) -> Hypothesis:
    return Hypothesis(*pickle.loads(packed))


@dataclass(frozen=True)
class Sequent:
    hypotheses: tuple[Hypothesis, ...]
    goal: Formula

    @cached_property
    def key(self) -> str:
        return digest([*(hypothesis.key for hypothesis in self.hypotheses), self.goal.wording])

    def assuming(self, label: str, *formulas: Formula) -> "Sequent":
        return Sequent((*self.hypotheses, *(Hypothesis(label, formula) for formula in formulas)), self.goal)

    def proving(self, goal: Formula) -> "Sequent":
        return Sequent(self.hypotheses, goal)
