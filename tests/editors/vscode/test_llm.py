"""The LLM commands, against a scripted server on loopback."""

from playwright.sync_api import expect

from tests.llm import drafts
from tests.llm.scripted import KEY, failure, saved
from tests.llm.test_mending import FACTORS


def restarting(window, change):
    before = window.profile.runs("obligato")
    change()
    window.until(lambda: window.profile.runs("obligato") != before, "a new server")


def set_up(window, llm):
    window.answer("(1/3)", llm.url)
    window.answer("(2/3)", "scripted")
    restarting(window, lambda: window.answer("(3/3)", KEY))


def refine_by_llm(window):
    window.expect_all_proved()
    window.run("Obligato: Refine Machine…")
    window.choice("by LLM").click()


def test_the_key_is_kept_secret_and_reaches_the_llm_until_it_is_forgotten(window, llm):
    saved(window.folder / "requirements.md", drafts.REQUIREMENTS)
    window.open("park.eventb", drafts.CAR_PARK)
    refine_by_llm(window)
    window.notification("none is set up").get_by_role("button", name="Set Up the LLM").click()
    set_up(window, llm)

    llm.script("Step", drafts.second_step())
    refine_by_llm(window)
    window.choice("Add park1").click()
    expect(window.preview).to_contain_text("park1")
    window.choice("Apply").click()
    window.saved("machine park1")
    assert [(request["authorization"], request["model"]) for request in llm.requests] == [(f"Bearer {KEY}", "scripted")]
    files = (path for path in window.profile.folder.rglob("*") if path.is_file())
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []

    llm.script("Repair", failure(401, "no"))
    window.open("factors.eventb", FACTORS)
    window.run("Obligato: Show Obligations")
    window.rows.filter(has_text="refuted").first.click()
    window.panel("goal").get_by_role("button", name="Ask the LLM").click()
    toast = window.notification("The LLM failed")
    expect(toast.locator(".codicon-error")).to_be_visible()
    expect(toast.get_by_role("button", name="Set Up the LLM")).to_be_visible()
    assert "refused the API key" in toast.inner_text() and "OPENAI" not in toast.inner_text()
    window.photograph("llm-error")

    window.open("park.eventb")
    window.expect_all_proved()
    restarting(window, lambda: window.run("Obligato: Forget the API Key"))
    window.expect_all_proved()
    llm.script("Ambiguities", drafts.ONE_QUESTION)
    llm.script("Plan", drafts.PLAN)
    llm.script("Processes", {"text": drafts.PROCESSES})
    window.open("requirements.md")
    window.run("Obligato: Synthesize a Model from Requirements…")
    window.choice("requirements.md").click()
    window.choice("CSP#").click()
    window.answer("The folder to write", "out")
    expect(window.picker).to_contain_text("Does it start empty?")
    window.keyboard.press("Enter")
    expect(window.notification("PDR 100%")).to_be_visible()
    assert list(window.folder.glob("out/*.csp"))
    assert not any(KEY in (request["authorization"] or "") for request in llm.requests[2:])
    restarting(window, window.profile.configure)
