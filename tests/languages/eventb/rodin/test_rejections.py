"""An export refuses, or warns of, all that Rodin would reject."""

import pytest

from tests.languages.eventb.rodin.projects import TANK, Pair, contents, edit, element, machine_file, run, saved


def exported(tmp_path, text, code):
    saved(tmp_path / "text", {"m.eventb": text})
    return run("export", tmp_path / "text", "-o", tmp_path / "rodin", code=code)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("context c constants x₁ axioms @a x₁ ∈ ℕ end", "'₁' in a name: rename 'x₁'"),
        ("context c sets R² end", "'²' in a name"),
        ("context c axioms @a ∀y₂·y₂ > 0 end", "rename 'y₂'"),
        ("machine m event e any p½ where @g p½ = 1 end end", "rename 'p½'"),
        ("machine m variables n invariants @vrn n ∈ ℕ variant n end", "the label of an invariant too"),
        ("machine m variant 1 event vrn end end", "the label of an event too"),
        ("context c axioms @a 2 ∗ − 1 < 0 end", "remove the space"),
        ("context c axioms @a ∀(x)·x > 0 end", "around the bound name 'x'"),
    ],
)
def test_what_only_rodin_rejects_is_refused(tmp_path, text, reason):
    output = exported(tmp_path, text, code=2)
    assert reason in output
    assert "1 error, so nothing was written" in output
    assert not (tmp_path / "rodin").exists()


def test_the_relatives_of_those_are_exported_with_no_word(tmp_path):
    text = """context c constants é x_1 axioms @a₁ é = 2 ∗ −1 − 1 ∧ x_1 = λ(x)·x > 0 ∣ − 1 end
machine m variables n invariants @vrn n ∈ ℕ variant @size n end"""
    assert "Rodin" not in exported(tmp_path, text, code=0)


@pytest.mark.parametrize(
    ("text", "place", "reason"),
    [
        ("context c constants k axioms\n@a k ∈ ℕ\n@b k = TRUE end", "3:1", "is a Boolean"),
        ("context c axioms\n@a 1 = 1\n@a 2 = 2 end", "3:1", "already in use"),
        ("context c constants\nk end", "2:1", "has no type"),
        ("machine m sees\nc end", "2:1", "no component 'c'"),
        (
            "machine a event e any p where @g p = 1 end end machine m refines a variables\np invariants @i p = 1 end",
            "2:1",
            "a parameter of 'e' in a",
        ),
    ],
)
def test_a_static_error_is_exported_with_a_warning_in_the_text(tmp_path, text, place, reason):
    (warning,) = (line for line in exported(tmp_path, text, code=0).splitlines() if "warning" in line)
    assert f"m.eventb:{place}: warning: Rodin will reject this" in warning
    assert reason in warning


def test_a_component_that_only_rodin_has_is_warned_of_when_an_export_breaks_it(tmp_path):
    pair = Pair(tmp_path)
    fact = element("invariant", "i", label="low", predicate="top > 1")
    saved(pair.rodin, {"gauge.bum": machine_file(element("seesContext", "s", target="limits"), fact)})
    for path in pair.text.glob("*.eventb"):
        path.write_text(path.read_text("utf-8").replace("top", "brim"), "utf-8")
    (warning,) = (line for line in pair.send_out().splitlines() if "warning" in line)
    assert "gauge.bum:4:" in warning
    assert "'top' is not declared" in warning


def test_an_error_that_rodin_has_already_is_not_repeated(tmp_path):
    pair = Pair(tmp_path, TANK | {"limits.buc": TANK["limits.buc"].replace("top ∈ ℕ1", "top ∈ ℕ1 ∧ x₁ = 1")})
    edit(pair.text / "limits.eventb", "In litres.", "In gallons.")
    assert "warning" not in pair.send_out()


@pytest.mark.parametrize("label", ["inv1&#10;", "a&#13;&#10;b"])
def test_a_label_with_a_line_break_comes_back_as_it_was(tmp_path, label):
    pair = Pair(tmp_path, TANK | {"tank.bum": TANK["tank.bum"].replace('"inv1"', f'"{label}"')})
    before = contents(pair.rodin)
    assert "␊" in pair.model.read_text("utf-8")
    pair.send_out()
    assert contents(pair.rodin) == before
