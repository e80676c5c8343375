import pytest

from tests.llm.drafts import CAR_PARK
from tests.llm.scripted import run, saved
from tests.models import EXAMPLES


def test_standard_output_has_the_model_alone(tmp_path):
    done = run("refine", "--pick", "set:cars", path := saved(tmp_path / "park.eventb", CAR_PARK))
    assert (done.code, done.errors) == (0, "obligato: park1: 10 of 10 obligations proved\n")
    saved(tmp_path / "next.eventb", done.output)
    assert (run("check", tmp_path).code, path.read_text("utf-8")) == (0, CAR_PARK)


def test_the_list_says_how_many_obligations_of_each_are_proved():
    done = run("refine", "--list", "--machine", "island", "--format", "json", EXAMPLES / "bridge/bridge.eventb")
    counts = {
        refinement["key"]: (refinement["proved"], refinement["obligations"]) for refinement in done.json["refinements"]
    }
    assert (done.code, counts["extend"], counts["step:ML_in"]) == (0, (0, 0), (1, 1))


def test_write_adds_to_the_file_or_makes_one_beside_it(tmp_path):
    assert run("refine", "--write", path := saved(tmp_path / "park.eventb", CAR_PARK)).output == ""
    assert run("refine", "--write", "--name", "last", path).code == 0
    assert "\nend\n\nmachine last refines park1\n" in path.read_text("utf-8")
    (other := tmp_path / "other").mkdir()
    assert run("refine", "--write", single := saved(other / "park0.bumx", CAR_PARK)).code == 0
    assert (single.read_text("utf-8"), run("check", other / "park1.eventb").code) == (CAR_PARK, 0)


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("m.eventb", CAR_PARK, ["--pick", "split:enter"], "park0 has no refinement 'split:enter'"),
        ("m.eventb", CAR_PARK, ["--machine", "park"], "has no Event-B machine park: it has park0"),
        ("m.eventb", CAR_PARK, ["--name", "park0"], "the name park0 is taken"),
        ("m.eventb", CAR_PARK, ["--name", "a b"], "'a b' is not a name"),
        ("m.eventb", CAR_PARK.replace("≤ 3", "≤"), [], "m.eventb:5:"),
        ("m.csp", "P = Skip;", [], "has no Event-B machine"),
    ],
)
def test_bad_input_changes_nothing(tmp_path, name, text, options, message):
    done = run("refine", "--write", *options, path := saved(tmp_path / name, text))
    assert (done.code, path.read_text("utf-8")) == (2, text)
    assert message in done.output + done.errors
