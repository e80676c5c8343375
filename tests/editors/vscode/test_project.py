"""The models that are not open, and Rodin's files."""

import re

from playwright.sync_api import expect

from tests.cli.running import put
from tests.editors.vscode.window import opened
from tests.models import BROKEN_BRIDGE

ABSTRACT = """machine park0
variables cars
invariants
  @inv1 cars ∈ 0‥3
events
  event INITIALISATION then @act1 cars ≔ 0 end
  event enter then @act1 cars ≔ cars + 1 end
end
"""
CONCRETE = """machine park1 refines park0
variables cars
invariants
  @inv1 cars ≥ 0
events
  event INITIALISATION extends INITIALISATION end
  event enter extends enter end
end
"""
PROJECT = {
    "bridge/bridge.eventb": BROKEN_BRIDGE,
    "gate.csp": "P = a -> P;\n#assert P deadlockfree;\n",
    "sign.ucl": "module main {\n  var n : integer;\n  init { m = 0; }\n}\n",
}


def test_a_failure_in_a_file_that_was_never_opened_shows_and_a_click_goes_to_it(browser, profile):
    profile.put_server_on_path()
    put(profile.workspace, PROJECT)
    with opened(browser, profile) as window:
        expect(window.all_counts).to_contain_text("3 models: 1 error, 1 failed, 3 conditional, 3 proved")
        expect(window.page.locator(".tabs-container .tab")).to_have_count(0)
        window.all_counts.click()
        window.run("View: Focus Problems (Errors, Warnings, Infos)")
        expect(window.page.locator(".markers-panel")).to_contain_text("ML_out/inv2/INV is refuted")
        window.photograph("project")
        window.rows.filter(has_text="refuted").click()
        window.path = profile.workspace / "bridge/bridge.eventb"
        window.expect_cursor_on(window.line_of("event ML_out"))
        expect(window.panel("goal").locator(".name")).to_have_text(["ML_out/inv2/INV"])

        (profile.workspace / "sign.ucl").unlink()
        expect(window.all_counts).to_contain_text("2 models: 1 failed")
        put(profile.workspace, {"new/gate.csp": "P = a -> Stop;\n#assert P deadlockfree;\n"})
        expect(window.all_counts).to_contain_text("3 models: 2 failed")
        (profile.workspace / "new").rename(profile.workspace / "moved")
        expect(window.rows.filter(has_text=re.compile("moved/gate.csp.*1 failed"))).to_be_visible()
        expect(window.all_counts).to_contain_text("3 models: 2 failed")

        # A file that a click has opened goes with its tab, like any other.
        window.tidy()
        window.path.unlink()
        expect(window.all_counts).to_contain_text("2 models: 1 failed, 1 proved")


def test_a_condition_names_its_component_and_leads_to_it(window):
    put(window.folder, {"park0.eventb": ABSTRACT})
    window.open("park1.eventb", CONCRETE)
    window.expect_mark("event enter", "conditional")
    window.run("Obligato: Show Goal")
    window.go_to("event ent")
    window.run("Show or Focus Hover")
    hover_link = window.editor.locator(".monaco-hover:visible a", has_text="enter/inv1/INV of park0")
    link = window.panel("goal").get_by_role("button", name="enter/inv1/INV of park0 (refuted)")
    expect(link).to_be_visible()
    expect(hover_link).to_be_visible()
    window.photograph("condition")
    for way in (hover_link, link):
        way.click()
        window.expect_file("park0.eventb")
        window.expect_cursor_on(window.line_of("event enter"))
        window.open("park1.eventb")
        window.go_to("event enter")


def test_a_rodin_file_is_shown_as_text_and_its_project_is_imported_and_exported(window):
    window.open("park0.eventb", ABSTRACT)
    expect(window.counts).to_contain_text("1 failed")
    window.run("Obligato: Export to Rodin Project…")
    window.answer("The Rodin project for", "rodin")
    expect(window.notification("2 files written")).to_be_visible()

    window.open("rodin/park0.bum")
    window.editor.locator(".codelens-decoration a", has_text="Show as text").click()
    window.until(lambda: "@act1 cars ≔ cars + 1" in window.text(), "the text")
    window.photograph("rodin")
    window.editor.locator(".codelens-decoration a", has_text="Import the project").click()
    expect(window.picker).to_contain_text("The folder for the text")
    window.keyboard.press("Enter")
    window.expect_file("rodin/text/park0.eventb")
    window.go_to("0‥3")
    window.keyboard.type("7")
    window.saved("0‥37")
    window.run("Obligato: Export to Rodin Project…")
    expect(window.picker).to_contain_text("The Rodin project for")
    window.keyboard.press("Enter")
    window.until(lambda: "0‥37" in (window.folder / "rodin/park0.bum").read_text("utf-8"), "the change in the XML")
