from dataclasses import replace
from pathlib import Path

import pytest

from obligato.core.project import Options
from obligato.core.repair_rules import RepairRule
from obligato.languages.registry import KNOWN
from obligato.project.loading import load
from obligato.repair.gate.admission import Gate
from obligato.repair.proposers.rules import built_in_rules, recommended, rules_for
from obligato.repair.proposers.search import Search
from tests.cli.test_commands import obligato
from tests.languages.csp.test_fixes import TANK
from tests.languages.uclid.test_fixes import COUNTER, main
from tests.models import BROKEN_BRIDGE, machine
from tests.repairs import BUDGET, Model

CATEGORIES = {"contradictory goal", "true by definition", "existential goal", "equality", "well-definedness"}
CATEGORIES |= {"quantified invariant", "uninstantiated hypothesis", "default"}


def functions(**situation):
    return [name for rule in recommended(built_in_rules("eventb"), situation) for name in rule.functions]


def test_the_seven_categories_and_the_default_have_rules():
    assert {rule.category for rule in built_in_rules("eventb")} == CATEGORIES


@pytest.mark.parametrize("language", KNOWN, ids=lambda language: language.name)
def test_rules_name_functions_that_have_a_schema(language):
    schemas = {function.name_in_rules(): function.model_json_schema() for function in language.functions()}
    assert {name for rule in built_in_rules(language.name) for name in rule.functions} <= schemas.keys()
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


def rule(functions, language="eventb", more=""):
    return f'[[rule]]\nlanguage = "{language}"\nname = "ours"\nadvice = "Ask Ops."\nfunctions = {functions}\n{more}\n'


def test_a_project_brings_its_own_rules(tmp_path):
    for folder in ("ours", "plain"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "m.eventb").write_text(BROKEN_BRIDGE, "utf-8")
    (tmp_path / "obligato.toml").write_text(rule(["addAction"], more='when = { kind = ["WD"] }'))
    (tmp_path / "ours/obligato.toml").write_text(rule(["updateAction"], more='when = { kind = ["INV"] }'))
    first_rules, first_functions = {}, {}
    for _, project in load([str(tmp_path)], Options()).projects:
        folder, model = Path(project.given[0]).parent.name, Model({project.given[0]: BROKEN_BRIDGE})
        first_rules[folder] = [rule.functions for rule in rules_for("eventb", project)[:2]]
        check = model.check()
        search = Search(Gate(model.language, project, {}, BUDGET), check, model.runner.verdict(check))
        search.run(alternatives=False)
        first_functions[folder] = search.called[0]
    assert first_rules["ours"] == [("updateAction",), ("addAction",)]
    assert first_rules["plain"] == [("addAction",), built_in_rules("eventb")[0].functions]
    assert first_functions["ours"] == "updateAction" != first_functions["plain"]


def test_the_advice_of_a_project_is_shown_as_text(tmp_path):
    (tmp_path / "c.eventb").write_text("context c axioms theorem @t 1 = 2 end")
    (tmp_path / "obligato.toml").write_text(rule([]).replace("Ask Ops.", "Ask Ops.\\u001b[2J"))
    _, output = obligato("fix", tmp_path)
    assert "advice: Ask Ops." in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (rule([]) + rule(["strengthenGaurd"]), 11, "no function 'strengthenGaurd': did you mean 'strengthenGuard'?"),
        (rule(["guardBranch"]), 5, "eventb has no function 'guardBranch'"),
        (rule([], "event-b"), 2, "'language' must be 'eventb', 'uclid' or 'pat'"),
        (rule([], more='when = { kinds = ["INV"] }'), 6, "did you mean 'kind'?"),
        (rule([], more='when = { verdict = ["false"] }'), 6, "each item of 'verdict' must be 'refuted'"),
        (rule([], more='when = { tried = ["addGuard"] }'), 6, "no function 'addGuard'"),
    ],
)
def test_a_fault_in_a_rule_is_located(tmp_path, text, line, message):
    (tmp_path / "m.eventb").write_text(BROKEN_BRIDGE, "utf-8")
    (tmp_path / "obligato.toml").write_text(text)
    code, output = obligato("check", "--static", tmp_path)
    assert code == 2
    assert message in output
    assert f"obligato.toml:{line}:" in output


@pytest.mark.parametrize(
    "files",
    [
        {"m.eventb": "context c constants k axioms @a k > 0 theorem @t k > 1 end"},
        {"m.eventb": machine("n", ["n ∈ ℕ1"], "n ≔ 0", "")},
        {"m.eventb": machine("n", ["n ∈ ℕ", "1 ÷ n ≥ 0"], "n ≔ 1", "")},
        {"m.ucl": main(COUNTER, "bmc(5);")},
        {"m.csp": TANK.replace("[level > 0] ", "")},
    ],
)
def test_a_rule_may_name_any_function_for_any_failure(files):
    model = Model(files)
    names = tuple(function.name_in_rules() for function in model.language.functions())
    everything = RepairRule(model.language.name, "everything", "", (), (), "Ask Ops.", "", names)
    model.project = replace(model.project, options=replace(model.project.options, repair_rules=(everything,)))
    assert model.repairs(alternatives=True).advice[0] == "Ask Ops."
