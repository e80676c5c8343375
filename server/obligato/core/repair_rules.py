"""Defines a repair rule, which recommends some atomic functions for a kind of failure."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

Features: TypeAlias = Mapping[str, Collection[str]]
"""This has the facts about a failure that rules can ask for, by the name of the condition."""


class Condition(NamedTuple):
    name: str
    values: tuple[str, ...]

    def is_met(self, situation: Features) -> bool:
        """Return whether the situation has one of the values."""
        return any(value in situation.get(self.name, ()) for value in self.values)


@dataclass(frozen=True)
class RepairRule:
    language: str
    name: str
    category: str
    when: tuple[Condition, ...]
    unless: tuple[Condition, ...]
    advice: str
    for_llm: str
    functions: tuple[str, ...]

    def applies(self, situation: Features) -> bool:
        # Only a rule that asks for it may extend a fix that is under way.
        if situation.get("applied") and not any(condition.name == "applied" for condition in self.when):
            return False
        if any(condition.is_met(situation) for condition in self.unless):
            return False
        return all(condition.is_met(situation) for condition in self.when)
