"""Declares how a repair rule is written in TOML, both in `rules/` and in a project's obligato.toml."""

from typing import Literal

from pydantic import Field

from obligato.core.repair_rules import Condition, RepairRule
from obligato.core.validation import Table


class Conditions(Table):
    """Facts about a failing check. A condition is met if the check has one of its values."""

    kind: list[str] = Field(default=[], description="Kinds of check, such as INV or WD.")
    verdict: list[Literal["refuted", "undecided", "unexpectedly valid"]] = Field(default=[], description="Verdicts.")
    triage: list[Literal["reachable", "unreachable", "unknown", "none"]] = Field(
        default=[], description="Whether a run reaches the counterexample."
    )
    goal: list[str] = Field(default=[], description="Shapes of the goal.")
    place: list[str] = Field(default=[], description="Parts of the model that the check is about.")
    hypotheses: list[str] = Field(default=[], description="Kinds of hypothesis that bear on the goal.")
    tried: list[str] = Field(default=[], description="Functions that have found no fix.")
    applied: list[str] = Field(default=[], description="The last function of a fix that leaves a check unproved.")

    def stated(self) -> tuple[Condition, ...]:
        return tuple(Condition(name, tuple(values)) for name, values in self.model_dump(exclude_unset=True).items())


class WrittenRule(Table):
    name: str = Field(description="A name for the people who read the rule.")
    category: str = Field(default="default", description="The kind of failure, for the people who read the rule.")
    when: Conditions = Field(default=Conditions(), description="The rule applies if all of these are met.")
    unless: Conditions = Field(default=Conditions(), description="The rule does not apply if one of these is met.")
    advice: str = Field(description="What to tell the user if no fix is found.")
    for_llm: str = Field(default="", description="What to tell an LLM. By default, it is told the advice.")
    functions: list[str] = Field(description="The atomic functions to try, in order.")

    def for_language(self, language: str) -> RepairRule:
        return RepairRule(
            language,
            self.name,
            self.category,
            self.when.stated(),
            self.unless.stated(),
            self.advice,
            self.for_llm or self.advice,
            tuple(self.functions),
        )


class RuleFile(Table):
    version: Literal[1]
    language: str
    rule: list[WrittenRule]
