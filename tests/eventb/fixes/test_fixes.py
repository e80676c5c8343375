from dataclasses import replace

import pytest

from obligato.core.tasks import Budget
from obligato.eventb.language import EventB
from obligato.repair.search import find_fixes
from tests.eventb.explore.test_exploring import LAMP
from tests.eventb.text.test_reading import RODIN
from tests.models import BROKEN_BRIDGE, PATH, checks, machine, project_of, run

PEOPLE = "sets P R constants limit axioms @a finite(P) @b limit ∈ ℕ1"


def repairs(files, name):
    check = checks(files)[name]
    verdict = replace(run(check.task), triage=run(check.triage()))
    return find_fixes(EventB().analyse, project_of(files), check.id, verdict, {}, Budget(10, float("inf")))


def repaired(files, name, path=PATH):
    return project_of(files).edited(repairs(files, name).fixes[0].proposal.edits).sources[path].text


@pytest.mark.parametrize(
    ("invariant", "start", "event", "guard"),
    [
        ("v ∈ ℕ", "1", "then @a v ≔ v − 1", "v > 0"),
        ("v ∈ 0‥limit", "0", "any k where @g k ∈ ℕ then @a v ≔ v + k", "v + k ≤ limit"),
        ("v ⊆ P ∧ card(v) ≤ limit", "∅", "any p where @g p ∈ P ∖ v then @a v ≔ v ∪ {p}", "card(v) < limit"),
        ("v ∈ P ⇸ R", "∅", "any p r where @g p ∈ P ∧ r ∈ R then @a v ≔ v ∪ {p ↦ r}", "p ∉ dom(v)"),
        ("v ∈ P → ℕ", "P × {1}", "any p where @g p ∈ P then @a v(p) ≔ v(p) − 1", "v(p) > 0"),
        ("v ⊆ ℤ ∧ (∀x·x ∈ v ⇒ x < 9)", "∅", "any k where @g k ∈ ℤ then @a v ≔ v ∪ {k}", "k < 9"),
    ],
)
def test_the_guard_is_what_a_person_would_write(invariant, start, event, guard):
    text = machine("v", [invariant], f"v ≔ {start}", f"event e {event} end", PEOPLE)
    assert repairs(text, "e/inv1/INV").fixes[0].proposal.title == f"Add guard {guard} to e"


def test_the_bridge_gets_exactly_its_guard():
    (fix,) = repairs(BROKEN_BRIDGE, "ML_out/inv2/INV").fixes
    assert [call.model_dump(exclude_none=True) for call in fix.proposal.calls] == [
        {"function": "strengthenGuard", "machine": "island", "event": "ML_out", "predicate": "n < d"}
    ]


def test_a_missing_invariant_comes_before_a_guard():
    assert "  @inv2 n ∈ 0‥1\n  @inv3 n = 1 ⇒ on = TRUE\nevents" in repaired(LAMP, "up/inv2/INV")


def test_a_guard_for_well_definedness_goes_first():
    text = machine("n", ["n ∈ ℤ"], "n :∈ ℤ", "event e where\n  @g1 6 ÷ n = 1\nend")
    assert "where\n  @g2 n ≠ 0\n  @g1 6 ÷ n = 1\n" in repaired(text, "e/g1/WD")


def test_a_refinement_gets_its_guard_in_its_own_variables():
    abstract = machine("n", ["n ∈ ℕ"], "n ≔ 1", "event e where @g n > 0 then @a n ≔ n − 1 end")
    concrete = """machine r refines m variables k invariants @j n = k + 1
    events event INITIALISATION then @a k ≔ 0 end event e refines e then @a k ≔ k − 1 end end"""
    (fix,) = repairs(abstract + concrete, "e/g/GRD").fixes
    assert fix.proposal.title == "Add guard k ≥ 0 to e"
    assert fix.caveats[0].startswith("new deadlock in r")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("where\r\n\t@c1: n /= 7 // why\r\nthen", "where\r\n\t@c1: n /= 7 // why\r\n\t@c2: n < 3\r\nthen"),
        ("where @c09: n /= 7 then", "where @c09: n /= 7 @c10: n < 3 then"),
        ("where @c1: n /= 7 /* why\r\n */ then", "where @c1: n /= 7 @c2: n < 3 /* why\r\n */ then"),
        ("then", "where @grd1: n < 3 then"),
    ],
)
def test_edits_keep_the_style_of_the_file(before, after):
    def text(guards):
        opening = "machine m variables n\r\ninvariants @i: n : 0..3\r\nevent INITIALISATION then @a: n := 0 end\r\n"
        return f"{opening}event e {guards} @a: n := n + 1 end\r\nend"

    assert repaired(text(before), "e/i/INV") == text(after)


def test_rodin_files_are_repaired_in_place():
    files = RODIN | {"m.bum": RODIN["m.bum"].replace("d ∈ 1‥n", "d ∈ ℕ1")}
    guard = '<org.eventb.core.guard name="guard1" org.eventb.core.label="grd1" org.eventb.core.predicate="d ≤ n"/>'
    text = repaired(files, "down/i/INV", "m.bum")
    assert text.replace(f" {guard}", "") == files["m.bum"]
    assert run(checks(files | {"m.bum": text})["down/i/INV"].task).holds
