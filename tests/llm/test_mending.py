import random
import signal
import subprocess
import sys

import pytest
from pydantic import ValidationError

from obligato.llm.repair import schema_for
from obligato.llm.schemas import strict_schema
from obligato.llm.settings import NO_KEY
from obligato.repair.proposers.consulting import repair_context, ruling
from tests.languages.csp.test_fixes import TANK
from tests.languages.uclid.test_fixes import COUNTER, main
from tests.llm.scripted import SILENCE, failure, run, saved
from tests.models import BROKEN_BRIDGE, machine
from tests.repairs import BUDGET, eventb, pat, uclid

# In each of these, no guard, invariant or small change helps.
FACTORS = """context unrelated constants colour axioms @a colour ∈ 1‥9 end
machine m variables p q
invariants @types p ∈ ℕ ∧ q ∈ ℕ @product p > 1 ∧ q > p ∧ p ∗ q = 391
events event INITIALISATION then @first p, q ≔ 0, 0 end
end
"""
UCLID_FACTORS = main(
    "var p, q : integer;\nvar unrelated : boolean;\ninit { p = 0; q = 0; }\n"
    "invariant product : p > 1 && q > p && p * q == 391;",
    "bmc(1);",
)
PAT_FACTORS = """var p = 0; var q = 0;
var unrelated = 0;
P = tick -> P;
#define product (p > 1 && q > p && p * q == 391);
#assert P |= [] product;
"""


def repair(*calls):
    return {"diagnosis": "", "calls": [{"function": name, **arguments} for name, arguments in calls]}


def first_action(assignment):
    return "updateAction", {"machine": "m", "event": "INITIALISATION", "label": "first", "assignment": assignment}


def starting(p, q, **more):
    return repair(*(("correctInitialValue", {"variable": n, "value": str(v), **more}) for n, v in (("p", p), ("q", q))))


RIGHT, WRONG = repair(first_action("p, q ≔ 17, 23")), repair(first_action("p, q ≔ 2, 3"))
WEAKER = repair(("weakenInvariant", {"machine": "m", "label": "product", "predicate": "p ≤ q"}))


@pytest.mark.parametrize(
    ("name", "text", "wrong", "right", "written"),
    [
        ("m.eventb", FACTORS, WRONG, RIGHT, FACTORS.replace("0, 0", "17, 23")),
        (
            "m.ucl",
            UCLID_FACTORS,
            starting(2, 3, module="main"),
            starting(17, 23, module="main"),
            UCLID_FACTORS.replace("p = 0; q = 0", "p = 17; q = 23"),
        ),
        ("m.csp", PAT_FACTORS, starting(2, 3), starting(17, 23), PAT_FACTORS.replace("0; var q = 0", "17; var q = 23")),
    ],
    ids=["eventb", "uclid", "pat"],
)
def test_a_wrong_answer_is_caught_and_the_right_one_written(llm, tmp_path, name, text, wrong, right, written):
    llm.script("Repair", wrong, right)
    done = run("fix", "--llm", "--write", "--format", "json", path := saved(tmp_path / name, text))
    question, feedback = llm.said()
    assert (done.code, path.read_text("utf-8")) == (0, written)
    assert [(fix["by_llm"], fix["applied"]) for fix in done.json["fixes"]] == [(True, True)]
    assert (done.json["llm"]["calls"], done.json["llm"]["tokens"]) == (2, 200)
    assert "391" in question and "## Recommended" in question
    assert "var unrelated" not in question and "colour" not in question and str(tmp_path) not in question
    assert "still does not hold\nrefuted: " in feedback


def test_the_search_has_its_turn_first(llm, tmp_path):
    done = run("fix", "--llm", "--write", saved(tmp_path / "m.eventb", BROKEN_BRIDGE))
    assert (done.code, llm.requests) == (0, [])


def test_at_the_limit_the_user_gets_the_goal_and_what_was_tried(llm, tmp_path):
    question = repair(("showSequent", {"component": "m", "obligation": "INITIALISATION/product/INV"}))
    waiver = repair(first_action("p, q ≔ 1, 1 // obligato: * waive no reason"))
    more = repair(first_action("p, q ≔ 17, 23 end event other then @b p ≔ 0"))
    llm.script("Repair", repair(("rewriteFile", {"text": ""})), question, waiver, more, WEAKER, WRONG)
    done = run("fix", "--llm", "--write", path := saved(tmp_path / "m.eventb", FACTORS))
    assert (done.code, path.read_text("utf-8"), len(llm.requests)) == (1, FACTORS, 6)
    outcomes = ["no function 'rewriteFile'", "⊢", "holds a comment", "is not one assignment", "it weakens product"]
    assert [outcome in said for outcome, said in zip(outcomes, llm.said()[1:], strict=True)] == [True] * 5
    assert all(outcome in done.output for outcome in outcomes)
    assert "the open goal is 0 > 1 ∧ 0 > 0 ∧ 0 ∗ 0 = 391" in done.output
    assert "Weaken product to p ≤ q (changes the requirements)" in done.output


def test_a_refused_key_leaves_the_files_alone(llm, tmp_path):
    llm.script("Repair", failure(401, "no"))
    done = run("fix", "--llm", "--write", path := saved(tmp_path / "m.csp", PAT_FACTORS))
    assert (done.code, path.read_text("utf-8")) == (1, PAT_FACTORS)
    assert "refused the API key" in done.output


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a signal")
def test_ctrl_c_stops_the_wait_for_a_reply(llm, tmp_path):
    llm.script("Repair", lambda: process.send_signal(signal.SIGINT) or SILENCE)
    command = [sys.executable, "-m", "obligato", "fix", "--llm", "--write", saved(tmp_path / "m.csp", PAT_FACTORS)]
    # A shell has its background jobs ignore the signal.
    process = subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
    assert (process.communicate()[1], process.returncode) == (b"", 130)
    assert (tmp_path / "m.csp").read_text("utf-8") == PAT_FACTORS


def test_without_write_the_fix_is_only_shown(llm, tmp_path):
    llm.script("Repair", starting(17, 23))
    done = run("fix", "--llm", path := saved(tmp_path / "m.csp", PAT_FACTORS))
    assert (done.code, path.read_text("utf-8")) == (1, PAT_FACTORS)
    assert "Fix from the LLM for P |= [] product: Start p at 17 and start q at 23" in done.output


def test_with_no_key_there_is_one_line_and_the_search_works(tmp_path):
    done = run("fix", "--llm", "--write", saved(tmp_path / "m.csp", TANK.replace("[level > 0] ", "")))
    assert (done.code, done.errors) == (0, f"obligato: {NO_KEY}\n")


def test_nothing_is_loaded_or_sent_without_the_flag(llm, tmp_path):
    path = saved(tmp_path / "m.csp", PAT_FACTORS)
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "obligato", "fix", path], capture_output=True)
    assert (done.returncode, llm.requests) == (1, [])
    assert b"obligato.repair.gate.admission" in done.stderr and b"openai" not in done.stderr


def test_the_briefing_has_the_events_that_bear_on_the_goal():
    events = "event up then @a n ≔ n + 1 end event down when @g n > 0 then @a n ≔ n − 1 end event z then @a k ≔ 1 end"
    model = eventb(machine("n k", ["n ∈ 0‥3", "k ∈ ℕ"], "n, k ≔ 0, 0", events))
    check = model.check()
    excerpt, rules = repair_context(model.language, model.project, check.id, model.runner.verdict(check), BUDGET)
    assert all(part in excerpt for part in ("m.inv1: n ∈ 0‥3", "event up", "where @g n > 0", "n has type ℤ"))
    assert "k ∈ ℕ" not in excerpt and "event z" not in excerpt
    assert any("strengthenGuard" in rule for rule in rules)


SMUGGLED = ["1 /* obligato: expect invalid */ > 0", "true; assume false", "true); #assert P deadlockfree; var z = (1"]
SMUGGLED += ["true; } module other { invariant p : true", "⊤ @more ⊥", "⊤\nend\ncontext c axioms @a ⊥", "n' //", "\0"]
WORDS = ["", " ", "n", "m", "main", "T", "up", "fill", "level", "m.csp", "inv1", "act", "n < 2", "n ≔ 2", "n = 1", "??"]
WORDS += ["level < 1", "INITIALISATION", "up/inv1/INV", "end", "n'", "c", "(" * 300, "f(n)", "1", "true", "*", "\ud800"]


def junk(schema, definitions, rng):
    schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    if "anyOf" in schema:
        return junk(rng.choice(schema["anyOf"]), definitions, rng)
    if "properties" in schema:
        likely = {"machine": "m", "component": "m", "module": "main", "event": rng.choice(["up", "fill"])}
        likely |= {"obligation": "up/inv1/INV", "context": "c", "column": None, "file": None}
        parts = schema["properties"].items()
        return {n: likely[n] if n in likely and rng.random() < 0.8 else junk(s, definitions, rng) for n, s in parts}
    if "items" in schema:
        return [junk(schema["items"], definitions, rng) for _ in range(rng.choice([1, 1, 2]))]
    choices = {"string": WORDS + SMUGGLED, "integer": range(12), "boolean": [True, False], "null": [None]}
    return schema.get("const") or rng.choice(schema.get("enum") or choices[schema["type"]])


@pytest.mark.parametrize(
    "model",
    [
        eventb(machine("n", ["n ∈ 0‥3"], "n ≔ 0", "event up then @a n ≔ n + 1 end", "constants d axioms @d d ∈ ℕ")),
        uclid(main(COUNTER, "bmc(4);")),
        pat(TANK.replace("[level > 0] ", "")),
    ],
    ids=["eventb", "uclid", "pat"],
)
def test_no_arguments_crash_the_gate_or_smuggle_anything_in(model):
    rng, check, schema, ruled = random.Random(7), model.check(), schema_for(model.language), 0
    wire, verdict = strict_schema(schema), model.runner.verdict(check)
    for _ in range(400):
        try:
            plan = tuple(schema.model_validate(junk(wire, wire["$defs"], rng)).calls)
        except ValidationError:
            continue
        found, ruled = ruling(model.language, model.project, {}, None, check.id, verdict, plan, BUDGET), ruled + 1
        assert found.fix or found.reason
        added = "".join(edit.text for edit in found.fix.proposal.edits) if found.fix else ""
        assert not any(text in added for text in SMUGGLED)
    assert ruled > 150
