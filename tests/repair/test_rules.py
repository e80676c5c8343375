import tomllib

import pytest

from obligato.languages.registry import KNOWN
from obligato.repair.proposers import rules, search
from obligato.repair.proposers.rules import RuleFile, recommended, rules_for
from tests.models import BROKEN_BRIDGE
from tests.repairs import eventb, titles

CATEGORIES = {"contradictory goal", "true by definition", "existential goal", "equality", "well-definedness"}
CATEGORIES |= {"quantified invariant", "uninstantiated hypothesis", "default"}


def functions(**situation):
    return [name for rule in recommended(rules_for("eventb"), situation) for name in rule.functions]


def test_the_seven_categories_and_the_default_have_rules():
    assert {rule.category for rule in rules_for("eventb")} == CATEGORIES


@pytest.mark.parametrize("language", KNOWN, ids=lambda language: language.name)
def test_rules_name_functions_that_have_a_schema(language):
    schemas = {function.name_in_rules(): function.model_json_schema() for function in language.functions()}
    assert {name for rule in rules_for(language.name) for name in rule.functions} <= schemas.keys()
    assert all(schema["description"] and schema["additionalProperties"] is False for schema in schemas.values())


def test_every_group_has_functions():
    assert {function.group for function in KNOWN[0].functions()} == {"model", "proof", "joint", "information"}


def test_the_search_follows_the_triage():
    refuted = {"kind": ["INV"], "verdict": ["refuted"], "place": ["event"]}
    assert functions(**refuted, triage=["unreachable"]) == ["addInvariant"]
    assert functions(**refuted, triage=["unreachable"], tried=["addInvariant"]) == ["addInvariant", "strengthenGuard"]
    assert functions(**refuted, triage=["reachable"])[:3] == ["strengthenGuard", "addAction", "updateAction"]
    assert functions(**refuted, triage=["unknown"])[:2] == ["addInvariant", "strengthenGuard"]
    undecided = functions(kind=["INV"], verdict=["undecided"], place=["event"], goal=["quantified"])
    assert undecided[0] == "instantiate"
    assert "strengthenGuard" not in undecided


def test_a_new_universal_hypothesis_is_followed_by_its_instance():
    assert functions(verdict=["undecided"], hypotheses=["universal"], applied=["addLemma"]) == ["instantiate"]


def test_a_rule_is_added_with_no_python(tmp_path, monkeypatch):
    rule = 'name = "n"\ncategory = "c"\nwhen = { kind = ["INV"] }\nadvice = "Mine."\n'
    rule += 'for_llm = ""\nfunctions = ["updateAction"]'
    (tmp_path / "mine.toml").write_text(f'version = 1\nlanguage = "eventb"\n[[rule]]\n{rule}')
    monkeypatch.setattr(rules, "resource_folder", lambda _: tmp_path)
    monkeypatch.setattr(search, "rules_for", rules_for.__wrapped__)
    found = eventb(BROKEN_BRIDGE).repairs()
    assert found.advice == ("Mine.",)
    assert titles(found.fixes)[0].startswith("Change act1 of ML_out")
    with pytest.raises(ValueError, match="colour"):
        RuleFile.model_validate(tomllib.loads((tmp_path / "mine.toml").read_text().replace("kind", "colour")))
