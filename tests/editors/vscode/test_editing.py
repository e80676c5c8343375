"""Writing and mending models."""

import re

import pytest
from playwright.sync_api import expect

from tests.languages.uclid.test_fixes import COUNTER, main
from tests.llm.drafts import CAR_PARK
from tests.models import BROKEN_BRIDGE, machine

TANK = """var level = 0;
Tank = fill{level++} -> Tank [] [level > 0] drain{level--} -> Tank;
#define safe level <= 3;
#assert Tank |= [] safe;
"""
UP_AND_DOWN = "event up\nthen\n  @a n ≔ n + 1\nend\nevent down\nthen\n  @a n ≔ n − 1\nend"
TWO_FAULTS = machine("n", ["n ∈ 0‥3"], "n ≔ 0", UP_AND_DOWN)


@pytest.mark.parametrize(
    ("name", "text", "failing", "fix", "written"),
    [
        ("bridge.eventb", BROKEN_BRIDGE, "event ML_out", "Add guard n < d to ML_out", "@grd1 n < d"),
        ("counter.ucl", main(COUNTER, "induction;"), "invariant small : n", "Guard line 9 with n < 3", "up && n < 3"),
        ("tank.csp", TANK, "#assert Tank", "Guard fill with", "3] fill"),
    ],
    ids=["eventb", "uclid", "pat"],
)
def test_a_quick_fix_takes_a_broken_model_to_proved(window, name, text, failing, fix, written):
    window.open(name, text)
    expect(window.editor.locator(".squiggly-error").first).to_be_visible()
    window.expect_mark(failing, "failed")
    window.go_to(failing)
    window.quick_fix(fix)
    window.saved(written)
    window.expect_all_proved()
    window.expect_mark(failing, "proved")
    expect(window.editor.locator(".squiggly-error")).to_have_count(0)


def test_fix_all_is_previewed_and_applied_only_to_the_text_that_it_was_verified_on(window):
    window.open("m.eventb", TWO_FAULTS)
    expect(window.counts).to_contain_text("2 failed")
    window.run("Obligato: Fix All")
    expect(window.preview).to_contain_text(re.compile(r"@grd1\sn\s>\s0"))
    window.choice("Discard").click()
    expect(window.preview).to_have_count(0)
    assert "@grd1" not in window.text()

    window.run("Obligato: Fix All")
    expect(window.choice("Apply")).to_be_visible()
    window.path.write_text(f"// Changed by another program.\n{TWO_FAULTS}", "utf-8")
    expect(window.notification("The text has changed since then")).to_be_visible()
    expect(window.picker).to_be_hidden()
    assert "@grd1" not in window.text()

    expect(window.counts).to_contain_text("2 failed")
    window.run("Obligato: Fix All")
    expect(window.preview).to_contain_text("@grd1")
    window.photograph("preview")
    window.choice("Apply").click()
    assert window.saved("@grd1").count("@grd1") == 2
    window.expect_all_proved()


def test_a_machine_is_refined_from_a_list_with_figures(window):
    window.open("park.eventb", CAR_PARK)
    window.expect_all_proved()
    window.run("Obligato: Refine Machine…")
    expect(window.choice("replace the counter cars by a set")).to_contain_text("10 of 10 obligations proved")
    window.choice("replace the counter cars by a set").click()
    expect(window.preview).to_contain_text("cars_set")
    window.choice("Apply").click()
    window.saved("machine park1 refines park0")
    window.expect_cursor_on(window.line_of("machine park1"))


def test_discovered_invariants_are_added(window):
    window.open(
        "m.eventb", machine("a b", ["a ∈ ℕ ∧ b ∈ ℕ"], "a, b ≔ 0, 0", "event up then @a a, b ≔ a + 1, b + 2 end")
    )
    window.expect_all_proved()
    window.run("Obligato: Discover Invariants")
    window.page.locator(".monaco-dialog-box, .quick-input-widget").get_by_text(re.compile(r"Add \d+ proved")).click()
    window.saved("2 ∗ a = b")
    window.expect_all_proved()


def test_typed_ascii_becomes_unicode_and_a_file_converts(window):
    window.open("c.eventb", "context c\nconstants 𝔹\naxioms\n  @a 𝔹 ∈ ℕ\n  @b 1\nend\n")
    expect(window.counts).to_contain_text("error")
    window.go_to("@b 1")
    window.keyboard.type(" : ")
    window.saved("@b 1 ∈ ")
    window.keyboard.insert_text("ℕ")
    window.run("Obligato: Convert Symbols to ASCII")
    window.saved("@a 𝔹 : NAT\n  @b 1 : NAT")
    window.run("Obligato: Convert Symbols to Unicode")
    window.saved("@a 𝔹 ∈ ℕ\n  @b 1 ∈ ℕ")
