"""Defines a sequent: some hypotheses, and a goal to prove from them. It holds no source positions."""

import pickle
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from obligato.core.digests import digest_of_parts
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula


@dataclass(frozen=True)
class Hypothesis:
    label: str
    formula: Formula
    owner: str = ""
    """This names the component that states it. It is empty for a hypothesis that is local to an event or a proof."""

    @property
    def title(self) -> str:
        return f"{self.owner}.{self.label}" if self.owner else self.label

    def is_called(self, name: str) -> bool:
        return name in (self.label, self.title)

    @cached_property
    def key(self) -> str:
        return digest_of_parts([self.owner, self.label, self.formula.wording])

    @cached_property
    def text(self) -> str:
        return show(self.formula)

    @cached_property
    def packed(self) -> bytes:
        return pickle.dumps((self.label, self.formula, self.owner))

    def __reduce__(self) -> tuple[Any, ...]:
        # Thousands of sequents share each hypothesis, so it is packed once, and unpacked once in each worker.
        return _unpack_hypothesis, (self.packed,)


@lru_cache(maxsize=20_000)
def _unpack_hypothesis(packed: bytes) -> Hypothesis:
    return Hypothesis(*pickle.loads(packed))


@dataclass(frozen=True)
class Sequent:
    hypotheses: tuple[Hypothesis, ...]
    goal: Formula

    @cached_property
    def key(self) -> str:
        return digest_of_parts([*(hypothesis.key for hypothesis in self.hypotheses), self.goal.wording])

    def assuming(self, label: str, *formulas: Formula) -> "Sequent":
        """Return this sequent with the formulas as further hypotheses."""
        return Sequent((*self.hypotheses, *(Hypothesis(label, formula) for formula in formulas)), self.goal)

    def proving(self, goal: Formula) -> "Sequent":
        """Return a sequent with the same hypotheses and another goal."""
        return Sequent(self.hypotheses, goal)
