import pytest

from obligato.llm.settings import NO_KEY
from tests.llm.drafts import CAR_PARK, REQUIREMENTS, event, fact, second_step
from tests.llm.scripted import run, saved

INSTRUCTED = CAR_PARK + "// refine: Count the free places,\n// and drop the cars.\n"


def test_a_wrong_gluing_invariant_is_caught_by_the_model_checker(llm, tmp_path):
    untyped, wrong = second_step("free = TRUE", ()), second_step("free = 3 + cars", ())
    llm.script("Step", untyped, wrong, second_step(requirements=()))
    done = run("refine", "--llm", "--write", path := saved(tmp_path / "park.eventb", INSTRUCTED))
    question, types, gluing = llm.said()
    assert "Count the free places, and drop the cars." in question and "@SAF_1 cars ≤ 3" in question
    assert "at: @glue free = TRUE" in types
    assert "the gluing invariant free = 3 + cars is false after INITIALISATION → enter, with " in gluing
    assert "GRD" not in gluing
    assert (done.code, done.errors.splitlines()[0]) == (
        0,
        f"obligato: park1, added to {path}: 5 of 5 obligations proved",
    )
    assert path.read_text("utf-8").startswith(INSTRUCTED + "\nmachine park1 refines park0\n")
    assert run("check", path).code == 0


def test_it_is_asked_for_the_requirements_that_are_not_covered(llm, tmp_path):
    llm.script("Step", second_step(requirements=()), second_step())
    path, document = saved(tmp_path / "park.eventb", CAR_PARK), saved(tmp_path / "r.md", REQUIREMENTS)
    done = run("refine", "--llm", "--requirements", document, path)
    question, feedback = llm.said()
    assert "FUN-2: A sign" in question and "SAF-1: It never" not in question
    assert "nothing names FUN-2" in feedback
    assert "  @glue free = 3 − cars  // FUN-2\n" in done.output
    assert (done.code, path.read_text("utf-8")) == (0, CAR_PARK)


def test_the_search_mends_the_new_machine_and_never_the_old(llm, tmp_path):
    step = second_step(requirements=())
    step["machine"]["events"][1]["guards"] = []
    llm.script("Step", step)
    old = INSTRUCTED.replace("where @grd1 cars > 0 ", "")
    done = run("refine", "--llm", "--write", path := saved(tmp_path / "park.eventb", old))
    assert (done.code, llm.schemas) == (0, ["Step"])
    assert path.read_text("utf-8").startswith(old)
    assert "event enter refines enter\n  where\n" in path.read_text("utf-8")


def with_event(**changes):
    step = second_step(requirements=())
    step["machine"]["events"][1] |= changes
    return step


def test_nothing_that_is_smuggled_ill_typed_or_unglued_is_offered(llm, tmp_path):
    refused = {
        "holds a comment": second_step("free = 3 − cars // obligato: * waive it", ()),
        "'end' is a keyword": second_step(requirements=(), variables=["free", "end", "machine", "other"]),
        "is not a label": with_event(guards=[fact("g ⊤ @h", "⊤")]),
        "is not one predicate": with_event(guards=[fact("g", "⊤ end context c axioms @a ⊥")]),
        "switches its event off": with_event(**event("enter", guard="⊥")),
        "the gluing invariant": second_step("free = cars", ()),
    }
    llm.script("Step", *refused.values())
    done = run("refine", "--llm", "--write", path := saved(tmp_path / "park.eventb", INSTRUCTED))
    assert (done.code, done.output, path.read_text("utf-8")) == (1, "", INSTRUCTED)
    assert [reason for reason in refused if reason not in done.errors] == []


def test_a_contradictory_context_proves_nothing(llm, tmp_path):
    context = {"constants": ["k"], "axioms": [fact("a", "k ∈ ℕ"), fact("b", "k < 0")]}
    llm.script("Step", second_step("free = cars", ()) | {"context": context})
    done = run("refine", "--llm", saved(tmp_path / "park.eventb", INSTRUCTED))
    assert (done.code, done.output) == (1, "")
    assert "a and b contradict each other" in llm.said()[1]


def test_with_nothing_to_ask_nothing_is_sent(llm, tmp_path):
    done = run("refine", "--llm", saved(tmp_path / "park.eventb", CAR_PARK))
    assert (done.code, llm.requests) == (2, [])
    assert "park0 has no instruction" in done.errors


@pytest.mark.parametrize(
    "arguments", [["refine", "--llm", "p.eventb"], ["synthesize", "r.md", "--language=pat", "-oout"]]
)
def test_with_no_key_there_is_one_line(tmp_path, arguments):
    saved(tmp_path / "p.eventb", INSTRUCTED), saved(tmp_path / "r.md", REQUIREMENTS)
    assert run(*arguments, cwd=tmp_path) == (2, "", f"obligato: {NO_KEY}\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["p.eventb", "r.md"]
