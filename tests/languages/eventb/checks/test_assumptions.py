"""Whatever a proof assumes is checked by another obligation, and no claim is dropped."""

import pytest

from obligato.core.problems import Severity
from tests.models import analyse, checks, machine
from tests.runs import Checked


def checked(text):
    return Checked({"m.eventb": text})


def failing(result):
    return {check["name"]: check["status"] for check in result.all_checks if check["status"] != "proved"}


def conditions(result, name):
    (check,) = (check for check in result.all_checks if check["name"] == name)
    return [other["name"] for other in check.get("depends_on", ())]


def refinement(guards, abstract_action, concrete):
    abstract = f"event cut any size where {guards} then @a {abstract_action} end"
    above = machine("pieces each", ["pieces ∈ ℕ", "each ∈ ℤ"], "pieces, each :∣ pieces' ∈ 0‥2 ∧ each' = 0", abstract)
    start = "event INITIALISATION extends INITIALISATION end"
    return f"{above} machine r refines m variables pieces each events {start} event cut refines cut {concrete} end end"


@pytest.mark.parametrize("action", ["each ≔ 6 ÷ pieces", "each :∈ {6 ÷ pieces}", "each :∣ each' = 6 ÷ pieces"])
def test_a_repeated_action_is_shown_defined_if_the_abstract_guards_use_its_result(action):
    guards, rest = "@g size ≥ 0 ∧ pieces > 0", f"with @size size = each' then @a {action}"
    assert failing(checked(refinement(guards, action, rest)))["cut/a/WD"] == "refuted"
    assert checked(refinement(guards, action, f"where @h pieces > 0 {rest}")).exit_code == 0


def test_other_repeated_actions_need_no_proof_of_their_own():
    text = refinement("@g size ≥ 0 ∧ pieces > 0", "each ≔ 6 ÷ pieces", "with @size size = 1 then @a each ≔ 6 ÷ pieces")
    assert [check.name for check in analyse(text).checks if check.component == "r"] == ["cut/g/GRD"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("size = 4", "part ∈ 1‥size", {}),
        ("size ∈ 2‥4", "part ∈ 1‥size", {}),
        ("size ∈ 2‥4", "part = 2 ÷ size + 1", {}),
        ("size ∈ 1‥4", "part ∈ 2‥size", {"cut/part/WFIS": "refuted"}),
        ("size ∈ 0‥4", "part = size ÷ size", {"cut/part/WWD": "refuted"}),
    ],
)
def test_a_witness_is_checked_given_those_that_it_mentions(first, second, expected):
    text = refinement("@g size ∈ ℕ @h part ∈ 1‥size", "each ≔ 0", f"with @part {second} @size {first} then @a each ≔ 0")
    found = failing(checked(text.replace("any size", "any size part")))
    assert {name: status for name, status in found.items() if name != "cut/h/GRD" or not expected} == expected


def test_a_proof_about_a_variant_rests_on_its_being_defined():
    events = "convergent event down where @g n = 0 then @a n ≔ n end"
    result = checked(machine("n", ["n ∈ ℕ"], "n ≔ 0", events).replace("events", "variant 6 ÷ n events"))
    assert failing(result) == {"VWD": "refuted"}
    assert conditions(result, "down/VAR") == conditions(result, "down/NAT") == ["VWD"]
    assert conditions(result, "down/inv1/INV") == []


def test_the_first_state_rests_on_the_invariants_being_defined():
    result = checked(machine("n", ["n ∈ ℕ", "6 ÷ n < 0"], "n ≔ 0", ""))
    assert conditions(result, "INITIALISATION/inv2/INV") == ["inv2/WD"]


def chain(*levels):
    """Each level is the status of the one event, and whether its machine has a variant."""
    text = ""
    for number, (status, variant) in enumerate(levels):
        head = f"refines m{number - 1} variables n" if number else "variables n invariants @i n ∈ ℕ"
        start = "extends INITIALISATION" if number else "then @a n ≔ 3"
        body = "extends down" if number else "where @g n > 0 then @a n ≔ n − 1"
        text += (
            f"machine m{number} {head} {variant} event INITIALISATION {start} end {status} event down {body} end end\n"
        )
    return text


@pytest.mark.parametrize(
    ("levels", "reason"),
    [
        ([("convergent", "")], "m0 has no variant"),
        ([("anticipated", ""), ("convergent", "")], "m1 has no variant"),
        ([("", ""), ("convergent", "variant n")], "checked as an ordinary event"),
        ([("", ""), ("anticipated", "variant −n")], "checked as an ordinary event"),
        ([("anticipated", ""), ("", ""), ("convergent", "variant n")], "checked as an ordinary event"),
    ],
)
def test_a_claim_to_converge_that_no_variant_is_checked_against_does_not_pass(levels, reason):
    result = checked(chain(*levels))
    (open_check,) = (check for check in result.all_checks if not check["passes"])
    assert (result.exit_code, open_check["name"], open_check["status"]) == (1, "down/convergence", "unknown")
    assert reason in open_check["reason"]


@pytest.mark.parametrize(
    "levels",
    [
        [("convergent", "variant n"), ("convergent", "")],
        [("convergent", "variant n"), ("", ""), ("convergent", "")],
        [("anticipated", ""), ("convergent", "variant n")],
    ],
)
def test_convergence_is_proved_once_in_a_chain(levels):
    result = checked(chain(*levels))
    assert result.exit_code == 0
    assert "anticipated" not in [problem["code"] for problem in result.json["diagnostics"]]


def test_convergence_in_a_file_that_was_not_given_counts():
    abstract, concrete = chain(("convergent", ""), ("", "")).splitlines()
    assert Checked({"a.eventb": abstract, "b.eventb": concrete}, ["b.eventb"]).exit_code == 1


def test_unchecked_convergence_can_be_waived():
    text = chain(("convergent", "")).replace("variables", "// obligato: down/convergence waive by hand\nvariables")
    result = checked(text)
    assert (result.exit_code, [one["kind"] for one in result.json["assumptions"]]) == (0, ["waiver"])


def test_an_event_that_is_left_anticipated_is_pointed_out():
    (problem,) = analyse(chain(("anticipated", ""), ("anticipated", ""))).problems
    assert (problem.code, problem.severity) == ("anticipated", Severity.INFORMATION)


@pytest.mark.parametrize(
    ("old", "new"), [("∀k·k ∈ s ⇒ k < 5", "∀j·j ∈ s ⇒ j < 5"), ("{k ∣ k ∈ s} ⊆ 0‥4", "{k·k ∈ s ∣ k} ⊆ 0‥4")]
)
def test_a_verdict_is_not_reused_for_a_formula_in_other_words(old, new):
    events = "event add any p where @g p ∈ ℕ then @a s ≔ s ∪ {p} end"
    one, other = (checks(machine("s", ["s ⊆ ℕ", claim], "s ≔ ∅", events))["add/inv2/INV"] for claim in (old, new))
    assert one.sequent.goal == other.sequent.goal
    assert one.task.key != other.task.key
    assert one.triage().key != other.triage().key


@pytest.mark.parametrize(
    ("axiom", "guard", "expected"),
    [
        ("@thm1 k > 5", "theorem @thm2 n ≥ 0", ["thm1 is assumed as an axiom"]),
        ("theorem @thm1 k ≥ 0", "@THM_2 n < 3", ["THM_2 is assumed as a guard"]),
        ("@theorems k > 5", "@rhythm n < 3", []),
    ],
)
def test_a_theorem_that_lacks_its_keyword_is_pointed_out(axiom, guard, expected):
    text = machine("n", ["n ∈ ℕ"], "n ≔ k", f"event go where {guard} end", f"constants k axioms @a k ∈ ℕ {axiom}")
    assert [problem.message.partition(",")[0] for problem in analyse(text).problems] == expected
