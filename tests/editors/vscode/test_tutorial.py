"""The steps that docs/tutorial.md gives for VS Code."""

from playwright.sync_api import expect

from tests.models import EXAMPLES


def start(window, name):
    window.open(name, (EXAMPLES / "tutorial" / name).read_text("utf-8"))
    expect(window.counts).to_contain_text("1 failed")


def test_the_car_park_is_mended_and_its_header_completes_to_a_refinement(window):
    start(window, "park.eventb")
    window.go_to("event enter")
    window.run("Obligato: Show Goal")
    window.panel("goal").get_by_role("button", name="Apply: Add guard cars < spaces").click()
    window.saved("@grd1 cars < spaces")
    window.expect_mark("event enter", "proved")

    window.editor.click()
    window.keyboard.press("Control+End")
    window.keyboard.insert_text("\nmachine park1 refines park0")
    window.keyboard.press("Control+Space")
    window.page.locator(".suggest-widget .monaco-list-row", has_text="replace the counter cars by a set").click()
    assert "\nmachine park1 refines park0\n" in window.saved("cars = card(cars_set)")
    expect(window.counts).to_have_text(" 16 proved")


def test_the_sign_gets_its_invariant(window):
    start(window, "sign.ucl")
    window.go_to("invariant fits")
    window.quick_fix("Add invariant cars + free == 3")
    expect(window.counts).to_have_text(" 4 proved")


def test_the_race_is_played_and_mended(window):
    start(window, "gates.csp")
    window.go_to("Park =")
    window.run("Obligato: Animate")
    trace = window.panel("trace")
    for event in ("look.0", "enter.0", "look.0", "look.1", "enter.0", "enter.1"):
        trace.locator(".next").get_by_role("button", name=event).click()
        expect(trace.locator("tbody .step").last).to_have_text(event)
    expect(trace.locator("tbody mark")).to_have_text(["1", "2", "3"])
    expect(trace.locator(".note")).to_contain_text("This state breaks []")
    window.photograph("csp")
    window.go_to("#assert")
    window.quick_fix("Guard enter with")
    expect(window.counts).to_have_text(" 2 proved")
