"""Recommends which atomic functions to try for a failure. The rules are the TOML files in `rules/`."""

import tomllib
from collections.abc import Iterable
from functools import cache
from typing import Literal

from pydantic import BaseModel, ConfigDict

from obligato.core.checks import Check
from obligato.core.resources import resource_folder
from obligato.core.verdicts import Status, Verdict
from obligato.repair.protocol import Features

Condition = Literal["kind", "verdict", "triage", "goal", "place", "hypotheses", "tried", "applied"]


class Rule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    name: str
    category: str
    when: dict[Condition, list[str]] = {}
    """Each condition needs one of its values."""
    unless: dict[Condition, list[str]] = {}
    """No condition may have any of its values."""
    advice: str
    for_llm: str
    functions: list[str]

    def applies(self, situation: Features) -> bool:
        def has(condition: str, values: list[str]) -> bool:
            return any(value in situation.get(condition, ()) for value in values)

        # Only a rule that asks for it may extend a fix that is under way.
        if situation.get("applied") and "applied" not in self.when:
            return False
        return all(has(*item) for item in self.when.items()) and not any(has(*item) for item in self.unless.items())


class RuleFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    version: Literal[1]
    language: str
    rule: list[Rule]


@cache
def rules_for(language: str) -> tuple[Rule, ...]:
    """Return a language's rules, in the order of the files' names and then as they are written."""
    entries = sorted(resource_folder("rules").iterdir(), key=lambda entry: entry.name)
    texts = (entry.read_text("utf-8") for entry in entries if entry.name.endswith(".toml"))
    files = [RuleFile.model_validate(tomllib.loads(text)) for text in texts]
    return tuple(rule for file in files if file.language == language for rule in file.rule)


def situation_of(check: Check, verdict: Verdict, features: Features) -> Features:
    """Return the value of each condition for a failing check."""
    if verdict.holds:
        state = "unexpectedly valid"
    elif verdict.status is Status.REFUTED:
        state = "refuted"
    else:
        state = "undecided"
    triage = [verdict.triage.reachability.value if verdict.triage else "none"]
    return {"kind": [check.kind], "verdict": [state], "triage": triage, **features}


def recommended(rules: Iterable[Rule], situation: Features) -> list[Rule]:
    return [rule for rule in rules if rule.applies(situation)]
