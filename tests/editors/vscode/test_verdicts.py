"""When verdicts come, and that none outlives its text or its server."""

import os
import re
import signal
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.models import machine

COUNTER = machine("n", ["n ∈ 0‥3"], "n ≔ 0", "event up where @g n < 3 then @a n ≔ n + 1 end")
FERMAT = "context c\naxioms\n  theorem @fermat ∀x,y,z·x > 0 ∧ y > 0 ∧ z > 0 ⇒ x∗x∗x + y∗y∗y ≠ z∗z∗z\nend\n"


@contextmanager
def frozen_server(window):
    server = window.profile.runs("obligato")[-1]
    os.kill(server, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(server, signal.SIGCONT)


@contextmanager
def configured(window, **settings):
    window.profile.configure(**settings)
    try:
        yield
    finally:
        window.profile.configure()


def test_an_edit_takes_the_green_marks_away_without_waiting_for_the_server(window):
    window.open("m.eventb", COUNTER)
    window.expect_all_proved()
    window.run("Obligato: Show Goal")
    window.go_to("@g n < 3")
    goal = window.panel("goal")
    expect(goal.locator(".standing")).to_have_text(["proved"])
    before = window.until(lambda: set((marks := window.gutter()).values()) == {"proved"} and marks, "green marks")
    window.until(lambda: window.verdict_texts() == ["1 proved", "1 proved", "proved"], "the verdicts in words")
    with frozen_server(window):
        window.keyboard.type("0\n")
        window.until(lambda: window.verdict_texts() == [], "the words to go")
        window.until(lambda: window.gutter() == dict.fromkeys(before, "pending"), "pending marks")
        expect(window.counts).to_have_text(re.compile(r"^\s*2 pending\s*$"))
        expect(goal.locator(".standing")).to_have_text(["pending"])
        expect(window.rows.filter(has_text="proved")).to_have_count(0)
    window.expect_mark("event up", "failed")
    expect(window.editor.locator(".codelens-decoration")).to_have_text(["Show goal and trace"] * 2)


def test_a_change_to_another_file_takes_the_marks_of_those_that_rest_on_it(window):
    (context := window.folder / "c.EVENTB").write_text("context c constants d axioms @a d = 4 end", "utf-8")
    window.open("m.eventb", COUNTER.replace("machine m", "machine m sees c").replace("n < 3", "n < d"))
    window.expect_mark("event up", "failed")
    context.write_text("context c constants d axioms @a d = 3 end", "utf-8")
    window.expect_all_proved()

    window.run("Obligato: Show Obligations")
    window.open(context.name)
    window.go_to("d = 3")
    row = window.rows.filter(has_text="m.eventb")
    expect(row).to_have_text(re.compile(r"m\.eventb\s*2 proved"))
    with frozen_server(window):
        window.keyboard.type("0")
        expect(row).to_have_text(re.compile(r"m\.eventb\s*2 pending"))
    expect(row).to_contain_text("1 failed")


def test_verification_can_be_paused_and_resumed(window):
    window.open("m.eventb", COUNTER)
    window.expect_all_proved()
    window.run("Obligato: Pause Verification")
    expect(window.counts).to_contain_text("(paused)")
    window.go_to("@g n < 3")
    window.keyboard.type("1")
    expect(window.counts).to_have_text(re.compile(r"pending.*\(paused\)"))
    window.run("Obligato: Resume Verification")
    expect(window.counts).to_contain_text("1 failed")


def test_settings_change_without_a_restart_and_an_unknown_check_runs_without_a_limit(window):
    window.open("m.eventb", COUNTER)
    window.expect_all_proved()
    starts = window.profile.runs("obligato")
    with configured(window, verify="onDemand", timeout=1):
        window.go_to("@g n < 3")

        def waits_after_an_edit():
            window.keyboard.type("2")
            return window.appears(window.counts.locator(".codicon-play"))

        window.until(waits_after_an_edit, "the setting")
        window.open("c.eventb", FERMAT)
        expect(window.counts.locator(".codicon-play")).to_be_visible()
        window.run("Obligato: Verify")
        window.expect_mark("@fermat", "unknown")
        window.run("Obligato: Run Without a Limit")
        expect(window.counts.locator(".codicon-sync")).to_be_visible()
        window.run("Obligato: Stop Verification")
        expect(window.counts.locator(".codicon-sync")).to_have_count(0)
    assert window.profile.runs("obligato") == starts


def test_a_server_that_dies_is_started_again(window):
    window.open("m.eventb", COUNTER)
    window.expect_all_proved()
    os.kill(window.profile.runs("obligato")[-1], signal.SIGKILL)
    window.go_to("@g n < 3")
    window.keyboard.type("3")
    window.expect_mark("event up", "failed")


def test_a_model_that_was_never_saved_is_verified(window):
    window.run("File: New Untitled Text File")
    window.run("Change Language Mode")
    window.answer("languages", "CSP#")
    window.editor.click()
    window.keyboard.insert_text("P = a -> Stop; #assert P deadlockfree;")
    expect(window.counts).to_contain_text("1 failed")


def test_marks_go_with_the_server_and_the_setting_wins_over_path(window):
    window.open("m.eventb", COUNTER)
    window.expect_all_proved()
    with configured(window, server_command=[str(window.folder / "nowhere"), "lsp"]):
        expect(window.counts).to_contain_text("Obligato: stopped")
        window.until(lambda: window.gutter() == {}, "an empty gutter")
        assert "nowhere, from the setting" in window.profile.log()
    window.expect_all_proved()
