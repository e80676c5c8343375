import json
import os
import subprocess
import sys
from itertools import pairwise

import pytest

from obligato.llm.draft_loop import Candidate
from tests.llm import drafts
from tests.llm.drafts import (
    INVARIANTS,
    MODULE,
    NO_QUESTIONS,
    PLAN,
    PROCESSES,
    STRATEGY,
    first_step,
    second_step,
    strategy,
)
from tests.llm.scripted import SILENCE, failure, run, saved
from tests.llm.test_mending import repair

SPECIFICATION = {"invariants": INVARIANTS, "bound": 5}


@pytest.fixture
def out(tmp_path):
    saved(tmp_path / "park.md", drafts.REQUIREMENTS)
    return tmp_path / "out"


def arguments(out, language):
    return ["synthesize", str(out.parent / "park.md"), "--language", language, "-o", str(out), "--format", "json"]


def synthesize(out, language, *more):
    return run(*arguments(out, language), *more)


def statuses(done):
    return {entry["id"]: entry["status"] for entry in done.json["coverage"]["requirements"]}


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_event_b_from_the_questions_to_a_proved_refinement(llm, out):
    llm.script("Ambiguities", drafts.ONE_QUESTION)
    llm.script("Strategy", drafts.strategy(["FUN-1"], ["FUN-1", "FUN-2"]), STRATEGY)
    llm.script("Step", first_step(limit="cars ≤ TRUE"), first_step(entering=None))
    llm.script("Step", second_step("free = cars"), second_step())
    done = synthesize(out, "eventb")
    assert "FUN-1 is in 2 and SAF-1 is in 0" in llm.said("Strategy")[1]
    first, types, second, gluing = llm.said("Step")
    assert "Does it start empty? It starts empty." in first and "It has one gate." in first
    assert "at: @inv2 cars ≤ TRUE" in types
    assert "machine park_0" in second and "cars < 3" in second
    assert "the gluing invariant free = cars is false after INITIALISATION" in gluing
    assert names(out) == ["obligato-run.json", "park-assumptions.md", "park_0.eventb", "park_1.eventb"]
    assert "**Assumed:** It starts empty." in (out / "park-assumptions.md").read_text("utf-8")
    assert (done.code, set(statuses(done).values()), done.json["llm"]["calls"]) == (0, {"proved"}, 7)
    assert done.json["coverage"]["refinement_pdr"] == {"part": 5, "whole": 5}
    assert run("coverage", out, "--requirements", out.parent / "park.md").code == 0


def test_what_the_search_may_not_rewrite_goes_to_the_llm_as_a_repair(llm, out):
    call = {"machine": "park_0", "event": "INITIALISATION", "label": "act1"}
    llm.script("Ambiguities", NO_QUESTIONS)
    llm.script("Strategy", STRATEGY)
    llm.script("Step", first_step("cars ≔ 9"), second_step())
    llm.script("Repair", *(repair(("updateAction", call | {"assignment": f"cars ≔ {n}"})) for n in (4, 0)))
    done = synthesize(out, "eventb")
    assert (done.code, llm.schemas[2:]) == (0, ["Step", "Repair", "Repair", "Step"])


def test_uclid_fills_holes_writes_invariants_apart_and_checks_in_stages(llm, out):
    holed = MODULE.replace("cars = 0; free = 3;", "cars = 0; free = ??;").replace(
        "input arriving : boolean", "input arriving : integer"
    )
    never = MODULE.replace("    }\n  }\n}", "    }\n    if (cars > 5) { assert true; }\n  }\n}")
    llm.script("Ambiguities", NO_QUESTIONS)
    llm.script("Module", *({"text": text} for text in (MODULE[:-1] + "control { check; } }", holed, never, MODULE)))
    llm.script("Fillings", {"fillings": ["true"]}, {"fillings": ["7"]})
    llm.script("Specification", SPECIFICATION | {"invariants": INVARIANTS[:1]}, SPECIFICATION)
    done = synthesize(out, "uclid")
    _, control, failing, smoke = llm.said("Module")
    assert "leave out the control block" in control
    assert "arriving : boolean" in llm.said("Fillings")[0] and "free = ??1;" in llm.said("Fillings")[0]
    assert "there is no invariant for free" in llm.said("Specification")[1]
    assert "step 0/property free_inv1" in failing
    assert "reaches this" in smoke and "cars > 5" in smoke
    assert (done.code, statuses(done)) == (0, {"FUN-1": "stated", "SAF-1": "proved", "FUN-2": "proved"})
    assert "v = induction;" in (out / "park.ucl").read_text("utf-8")


def test_uclid_that_holds_only_to_a_bound_fulfils_nothing(llm, out):
    weak = [INVARIANTS[0], {"variable": "free", "predicate": "free >= 0", "requirements": ["FUN-2"]}]
    llm.script("Ambiguities", NO_QUESTIONS)
    llm.script("Module", {"text": MODULE})
    llm.script("Specification", {"invariants": weak, "bound": 7})
    done = synthesize(out, "uclid")
    assert (done.code, statuses(done)["FUN-2"], done.json["coverage"]["pdr"]["part"]) == (1, "bounded", 0)
    assert "v = bmc(7);" in (out / "park.ucl").read_text("utf-8")


def test_pat_plans_the_verdicts_and_repairs_from_the_traces(llm, out):
    undefined = PLAN | {"assertions": [{"claim": "reaches nowhere", "expected": "valid"}]}
    smuggling = PLAN | {"constants": [{"name": "PLACES", "value": "3; var other = 1"}]}
    lying = PROCESSES.replace("free = free - 1", "free = 3")
    llm.script("Ambiguities", NO_QUESTIONS)
    llm.script("Plan", undefined, smuggling, PLAN)
    llm.script("Processes", {"text": PROCESSES + "// obligato: expect invalid"}, {"text": lying}, {"text": PROCESSES})
    done = synthesize(out, "pat")
    assert "nowhere" in llm.said("Plan")[1] and "more than one declaration" in llm.said("Plan")[2]
    _, mark, trace = llm.said("Processes")
    assert "not yours to write" in mark
    assert "|= [] honest" in trace and "enter" in trace
    assert (done.code, set(statuses(done).values())) == (0, {"proved"})
    assert [check.get("excused") for check in done.json["checks"]] == ["expected", None, None]


def test_a_system_that_does_nothing_is_not_accepted_as_safe(llm, out):
    llm.script("Ambiguities", NO_QUESTIONS)
    llm.script("Plan", PLAN)
    llm.script("Processes", {"text": "System() = wait -> System();\n" + PROCESSES.replace("System", "Unused")})
    assert synthesize(out, "pat").code == 1
    assert "System() has no event enter" in llm.said("Processes")[1]


def one_step(llm, *drafts):
    llm.script("Ambiguities", NO_QUESTIONS)
    llm.script("Strategy", strategy(["FUN-1", "SAF-1", "FUN-2"]))
    for draft in drafts:
        draft["machine"]["events"][1]["requirements"].append("FUN-2")
    llm.script("Step", *drafts)


def test_a_machine_that_can_do_nothing_is_not_accepted(llm, out):
    one_step(llm, first_step(entering="cars > 0 ∧ cars < 3"))
    done = synthesize(out, "eventb", "--llm-calls", "4")
    assert done.code == 1
    assert "enter can never happen" in llm.said("Step")[1]
    assert "The model is not accepted" in done.json["remarks"][0]


def test_the_user_is_told_of_each_edit_that_the_search_made(llm, out):
    one_step(llm, first_step(entering=None))
    done = synthesize(out, "eventb")
    assert done.code == 0
    assert "The search edited the LLM's draft: Add guard cars < 3 to enter." in done.json["remarks"][0]


def test_a_forgotten_action_goes_back_to_the_llm_and_is_not_guarded_away(llm, out):
    def counting(*actions):
        draft = first_step()
        machine = draft["machine"]
        machine["variables"].append("tickets")
        machine["invariants"].append(drafts.fact("inv3", "tickets = cars"))
        machine["events"] = [
            drafts.event("INITIALISATION", "cars ≔ 0", "tickets ≔ 0"),
            drafts.event("enter", "cars ≔ cars + n", *actions, guard="n ∈ 0‥3 − cars", parameters=["n"]),
            drafts.event("empty", "cars ≔ 0", "tickets ≔ 0"),
        ]
        machine["events"][1]["requirements"] = ["FUN-1"]
        return draft

    one_step(llm, counting(), counting("tickets ≔ tickets + n"))
    llm.script("Repair", failure(400, "no"))
    assert synthesize(out, "eventb").code == 0
    written = (out / "park_0.eventb").read_text("utf-8")
    assert "tickets ≔ " in written.split("event enter")[1].split("event empty")[0] and "@grd2" not in written


def test_candidates_rank_by_compiling_then_failures_then_unreachable_code():
    ranked = [Candidate(""), Candidate("", idle="abc"), Candidate("", failures="a"), Candidate("", failures="ab")]
    ranked += [Candidate("", obstacles="a"), Candidate("", errors="a")]
    assert all(better.rank < worse.rank for better, worse in pairwise(ranked))


def test_a_later_round_never_makes_the_result_worse(llm, out):
    idle = PROCESSES[:-1] + " [] [cars > 9] alarm -> System();"
    llm.script("Ambiguities", NO_QUESTIONS)
    llm.script("Plan", PLAN)
    llm.script(
        "Processes", *({"text": text} for text in ("System() = Nowhere();", idle, "System() = Stop;", "S() = T();"))
    )
    done = synthesize(out, "pat")
    assert done.code == 1 and "alarm never happens" in done.json["remarks"][0]
    assert idle in (out / "park.csp").read_text("utf-8")
    llm.script("Processes", {"text": PROCESSES})
    llm.requests.clear()
    assert (synthesize(out, "pat").code, llm.schemas) == (0, ["Processes"])
    assert "alarm" in llm.said()[0] and "alarm" not in (out / "park.csp").read_text("utf-8")


def test_a_killed_run_is_resumed_and_the_users_files_are_kept(llm, out):
    out.mkdir()
    mine = saved(out / "park_0.eventb", "mine, and secret")
    llm.script("Ambiguities", drafts.ONE_QUESTION)
    llm.script("Strategy", STRATEGY)
    llm.script("Step", first_step(), lambda: process.kill() or SILENCE)
    process = subprocess.Popen([sys.executable, "-m", "obligato", *arguments(out, "eventb")], stdin=subprocess.DEVNULL)
    assert process.wait() != 0
    edited = saved(out / "park2_0.eventb", (out / "park2_0.eventb").read_text("utf-8") + "// reviewed\n")
    llm.script("Step", failure(401, "expired"), second_step())
    stopped = synthesize(out, "eventb")
    assert stopped.code == 1 and "refused the API key" in stopped.json["remarks"][0]
    assert synthesize(out, "eventb").code == 0
    assert synthesize(out, "eventb").json["llm"]["calls"] == 0
    assert llm.schemas == ["Ambiguities", "Strategy", *["Step"] * 4]
    assert (mine.read_text("utf-8"), edited.read_text("utf-8")[-12:]) == ("mine, and secret", "// reviewed\n")
    assert "secret" not in json.dumps(llm.requests)


def test_a_model_that_is_edited_during_the_run_is_left_alone(llm, out):
    llm.script("Ambiguities", NO_QUESTIONS)
    llm.script("Plan", PLAN)
    llm.script(
        "Processes", {"text": "System() = No();"}, lambda: saved(out / "park.csp", "P = Skip;") and {"text": PROCESSES}
    )
    done = synthesize(out, "pat")
    assert (done.code, (out / "park.csp").read_text("utf-8")) == (1, "P = Skip;")
    assert "was edited meanwhile" in done.json["remarks"][0]


def test_a_folder_with_another_run_is_refused(llm, out):
    assert synthesize(out, "pat").code == 1
    assert "holds a run for pat" in synthesize(out, "uclid").errors
    saved(out.parent / "park.md", "FUN-1: Something else.")
    assert "holds a run on other requirements" in synthesize(out, "pat").errors
    saved(out / "obligato-run.json", '{"version": 2}')
    assert synthesize(out, "pat")[:2] == (2, "")
    assert (len(llm.requests), (out / "obligato-run.json").read_text("utf-8")) == (1, '{"version": 2}')


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_at_a_terminal_the_user_is_asked(llm, out):
    llm.script("Ambiguities", {"questions": drafts.ONE_QUESTION["questions"] * 3})
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"2\nWith one car.\n\n")
    command = [sys.executable, "-m", "obligato", *arguments(out, "pat")]
    subprocess.run(command, stdin=terminal, stderr=terminal, stdout=subprocess.DEVNULL)
    shown = os.read(keyboard, 10_000).decode()
    os.close(keyboard), os.close(terminal)
    assert "Looking for ambiguities (call 1 of 100" in shown and "2. It may not." in shown
    answers = (out / "park-assumptions.md").read_text("utf-8").splitlines()[3::2]
    assert answers == [
        "  **Answered:** It may not.",
        "  **Answered:** With one car.",
        "  **Assumed:** It starts empty.",
    ]
