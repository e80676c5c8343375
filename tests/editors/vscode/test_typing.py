"""Typing Event-B, with no regard for what the editor or the server is doing meanwhile."""

import re
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from tests.editors.typed_models import AWKWARD, CAR_PARK, CAR_PARK_KEYS, busy_core, random_axioms

AXIOMS = "context c\nconstants a b\naxioms\n  @axm1 a ∈ ℕ\n  @axm2 b ∈ ℕ\nend\n"


def start(window, name, text=""):
    window.open(name, text)
    expect(window.spelling).to_be_visible()
    window.editor.click()


def expect_saved(window, text):
    """Saves once, as a user would."""
    window.keyboard.press("Control+s")
    with suppress(AssertionError):
        window.until(lambda: window.path.read_text("utf-8") == text)
    assert window.path.read_text("utf-8") == text


def test_a_model_typed_straight_through_on_a_busy_machine_is_laid_out_and_proved(window):
    start(window, "park.eventb")
    with busy_core():
        window.type_at_pace(CAR_PARK_KEYS, milliseconds=30)
        expect_saved(window, CAR_PARK)
    window.expect_all_proved()
    window.photograph("typed")


@pytest.mark.parametrize(("name", "keys", "text"), [*AWKWARD, ("c.eventb", *random_axioms(1))], ids=range(4))
def test_symbols_convert_when_the_keys_come_all_at_once(window, name, keys, text):
    start(window, name)
    window.type_at_pace(keys, milliseconds=0)
    expect_saved(window, text)


def test_one_undo_takes_a_conversion_back_and_several_cursors_convert(window):
    start(window, "c.eventb", AXIOMS)
    window.go_to("@axm1 a ∈ ℕ")
    window.keyboard.type(" & a")
    window.until(lambda: "∧ a" in window.text(), "the conversion")
    window.keyboard.type(" <= ")
    window.until(lambda: "∧ a ≤ " in window.text(), "the conversion")
    window.keyboard.press("Control+z")
    window.until(lambda: "a <= " in window.text(), "the undo")
    window.keyboard.type("9")
    window.keyboard.press("Alt+Shift+ArrowDown")
    window.keyboard.press("End")
    window.keyboard.type(" & 1 : NAT1")
    expect_saved(window, AXIOMS.replace("a ∈ ℕ", "a ∈ ℕ ∧ a <= 9 ∧ 1 ∈ ℕ1").replace("b ∈ ℕ", "b ∈ ℕ ∧ 1 ∈ ℕ1"))


def test_enter_gives_a_new_line_while_suggestions_are_shown(window):
    start(window, "c.eventb", AXIOMS)
    window.expect_mark("context c", "proved")
    window.go_to("@axm2 b ∈ ℕ")
    window.keyboard.type(" & a < b")
    expect(window.page.locator(".suggest-widget.visible .monaco-list-row").first).to_be_visible()
    window.keyboard.type("\n@axm3 b > 1")
    expect_saved(window, AXIOMS.replace("b ∈ ℕ", "b ∈ ℕ ∧ a < b\n  @axm3 b > 1"))


def test_the_status_bar_shows_the_spelling_and_a_click_changes_it(window):
    start(window, "slip.eventb", "context slip\naxioms\n  @a 1 <= 2\nend\n")
    expect(window.spelling).to_contain_text("Unicode")
    start(window, "c.eventb", in_ascii := AXIOMS.replace("∈ ℕ", ": NAT"))
    expect(window.spelling).to_contain_text("ASCII")
    window.go_to("b : NAT")
    window.keyboard.type(" & b /= 1")
    window.spelling.click()
    expect(window.spelling).to_contain_text("Unicode")
    expect(window.editor).to_have_class(re.compile("focused"))
    window.keyboard.type(" & b /= 2")
    expect_saved(window, in_ascii.replace("b : NAT", "b : NAT & b /= 1 ∧ b ≠ 2"))


def test_converting_to_ascii_is_not_taken_for_typing(window):
    text = "context c\nsets S\nconstants a\naxioms\n  @a a ∈ S\nend\n"
    start(window, "c.eventb", text)
    window.expect_mark("context c", "proved")
    window.run("Obligato: Convert Symbols to ASCII")
    window.until(lambda: "a : S" in window.text(), "the conversion")
    expect_saved(window, text.replace("∈", ":"))
