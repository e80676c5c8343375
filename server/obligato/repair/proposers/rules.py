"""Recommends which atomic functions to try for a failure, by the project's rules and those in `rules/`."""

import tomllib
from collections.abc import Iterable
from functools import cache

from obligato.core.checks import Check
from obligato.core.project import Project
from obligato.core.repair_rules import Features, RepairRule
from obligato.core.resources import resource_folder
from obligato.core.verdicts import Status, Verdict
from obligato.repair.rule_format import RuleFile


@cache
def built_in_rules(language: str) -> tuple[RepairRule, ...]:
    file = RuleFile.model_validate(tomllib.loads((resource_folder("rules") / f"{language}.toml").read_text("utf-8")))
    return tuple(rule.for_language(file.language) for rule in file.rule)


def rules_for(language: str, project: Project) -> list[RepairRule]:
    """Return the rules in the order in which they are followed. The project's own come first."""
    return [*(rule for rule in project.options.repair_rules if rule.language == language), *built_in_rules(language)]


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


def recommended(rules: Iterable[RepairRule], situation: Features) -> list[RepairRule]:
    return [rule for rule in rules if rule.applies(situation)]
