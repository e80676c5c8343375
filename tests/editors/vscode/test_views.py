"""The tree, the goal panel and the trace panel."""

import re
from itertools import combinations

from playwright.sync_api import expect

from tests.editors.vscode.code_server import ROOT
from tests.editors.vscode.window import plain
from tests.models import BROKEN_BRIDGE, EXAMPLES

MARKUP = "<img/src=x/onerror=document.title='run'>"
LINK = "[x](command:obligato.ui.showLog)"
HOSTILE = f"""machine m
variables n  // <b>bold</b> ![picture](picture.png) {LINK}
invariants
  @type n ∈ ℕ
  @{MARKUP}{LINK} n ≤ 1
events
  event INITIALISATION then @a n ≔ 0 end
  event up then @a n ≔ n + 1 end
end
"""
# Which pixels an icon covers, whatever their colour.
SILHOUETTE = """async svg => {
    const image = new Image(16, 16), canvas = new OffscreenCanvas(16, 16).getContext("2d");
    image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    await image.decode();
    canvas.drawImage(image, 0, 0, 16, 16);
    return [...canvas.getImageData(0, 0, 16, 16).data].filter((_, index) => index % 4 === 3).map(alpha => alpha > 127);
}"""


def cells(trace, column):
    return trace.locator(f"tbody td:nth-child({column})")


def test_the_marks_differ_in_shape(browser):
    with browser.new_context() as context:
        page, icons = context.new_page(), (ROOT / "clients/vscode/media/marks").glob("*.svg")
        shapes = {icon.stem: page.evaluate(SILHOUETTE, icon.read_text("utf-8")) for icon in icons}
    assert set(shapes) == {"proved", "conditional", "bounded", "failed", "unknown", "pending"}
    for one, other in combinations(shapes, 2):
        assert sum(a != b for a, b in zip(shapes[one], shapes[other], strict=True)) >= 25, (one, other)


def test_the_tree_can_show_only_what_is_open_and_leads_to_the_goal(window):
    window.open("bridge.eventb", BROKEN_BRIDGE)
    expect(window.counts).to_have_text(re.compile(r"1 failed, 3 conditional, 2 proved"))
    window.counts.click()
    labels = window.rows.locator(".label-name")
    expect(labels).to_have_text(
        ["bridge.eventb", "island", "INITIALISATION", "ML_out", "inv1/INV", "inv2/INV", "ML_in"]
    )
    window.run("Obligato: Show Only Open Obligations")
    expect(labels).to_have_text(["bridge.eventb", "island", "ML_out", "inv2/INV"])
    expect(window.rows.last).to_contain_text("refuted")
    window.rows.last.click()
    window.expect_cursor_on(window.line_of("event ML_out"))
    expect(window.panel("goal").locator(".name")).to_have_text(["ML_out/inv2/INV"])
    window.run("Obligato: Show All Obligations")
    expect(labels).to_have_count(7)


def test_the_tree_does_not_tick_a_theorem_that_rests_on_a_failure(window):
    window.open("c.eventb", "context c constants d axioms @a d > 0\ntheorem @wrong d > 5\ntheorem @next d > 4\nend\n")
    window.expect_mark("@wrong", "failed")
    window.expect_mark("@next", "conditional")
    window.run("Obligato: Show Obligations")
    expect(window.rows.filter(has_text="next")).to_contain_text("proved, if wrong/THM holds")
    window.photograph("tree")


def test_the_goal_follows_the_cursor_and_applies_its_fix(window):
    window.open("bridge.eventb", BROKEN_BRIDGE)
    window.run("Obligato: Show Goal")
    window.go_to("event ML_in")
    first = window.panel("goal").locator(".goal").first
    expect(first.locator("summary").first).to_have_text(re.compile(r"ML_in/inv1/INV\s*conditional"))
    expect(first.locator(".hypotheses")).to_contain_text("n > 0")

    window.go_to("event ML_out")
    expect(first.locator("summary").first).to_have_text(re.compile(r"ML_out/inv2/INV\s*refuted"))
    expect(first.locator(".claim code")).to_have_text("n + 1 ≤ d")
    expect(first.locator(".counterexample dt")).to_have_text(["d", "n"])
    fix = first.locator(".fix").first
    expect(fix).to_contain_text("Add guard n < d to ML_out")
    expect(fix.locator(".receipt")).to_contain_text("still holds")
    first.get_by_role("button", name="Show trace").click()
    expect(cells(window.panel("trace"), 2).last).to_have_text("ML_out")
    window.photograph("event-b")
    fix.get_by_role("button", name="Apply").dblclick()
    window.expect_all_proved()
    expect(first.locator(".standing")).to_have_text("proved")
    expect(window.panel("trace").locator(".outdated")).to_contain_text("The text has changed")
    expect(window.page.locator(".notification-toast")).to_have_count(0)
    window.panel("trace").get_by_role("button", name="Run again").click()
    expect(window.panel("trace").locator(".outdated")).to_have_count(0)
    expect(cells(window.panel("trace"), 2).nth(1)).to_have_text("ML_out")
    window.photograph("run-again")


def test_a_trace_marks_changes_links_to_the_source_and_goes_on_from_any_state(window):
    window.open("bridge.eventb", BROKEN_BRIDGE.replace("d > 0", "d = 2"))
    expect(window.counts).to_contain_text("1 failed")
    window.run("Obligato: Show Trace")
    trace = window.panel("trace")
    expect(cells(trace, 2)).to_have_text(["INITIALISATION", "ML_out", "ML_out", "ML_out"])
    expect(trace.locator("tbody tr").last.locator("mark")).to_have_text(["3"])
    expect(trace.locator(".note")).to_contain_text("inv2")
    trace.locator("tbody").get_by_role("button", name="ML_out").first.click()
    window.expect_cursor_on(window.line_of("event ML_out"))

    cells(trace, 1).nth(1).click()
    expect(trace.locator(".next h3")).to_have_text("Go on from step 1")
    expect(trace.locator(".next")).not_to_contain_text("inv2")
    trace.locator(".next").get_by_role("button", name="ML_in").click()
    expect(cells(trace, 2)).to_have_text(["INITIALISATION", "ML_out", "ML_in"])
    expect(trace.locator("tbody tr").last.locator("mark")).to_have_text(["0"])
    expect(trace.locator(".next button")).to_have_text(["ML_out"])
    trace.get_by_role("button", name="Start over").click()
    expect(cells(trace, 2)).to_have_count(4)


def test_a_process_is_animated_from_its_start(window):
    window.open("p.csp", "var n = 0;\nP = [n < 1] up{n++} -> P [] [n > 0] down{n--} -> P;\n#assert P deadlockfree;\n")
    window.expect_all_proved()
    window.go_to("P = ")
    window.run("Obligato: Animate")
    trace = window.panel("trace")
    for event in ("up", "down"):
        expect(trace.locator(".next button")).to_have_text([re.compile(f"^{event}")])
        trace.locator(".next button").click()
        expect(cells(trace, 2).last).to_have_text(event)
    window.go_to("[n > 0")
    window.keyboard.insert_text(" + 5")
    expect(trace.locator(".run")).to_have_attribute("inert", "")
    trace.get_by_role("button", name="Run again").click()
    expect(cells(trace, 2)).to_have_text(["init", "up"])


def test_a_lens_opens_the_goal_and_the_trace_of_a_module(window):
    window.open("crossing.ucl", (EXAMPLES / "traffic-light/crossing.ucl").read_text("utf-8"))
    window.go_to("invariant safe")
    window.expect_mark("invariant safe", "failed")
    window.expect_mark("property[LTL]", "bounded")
    window.editor.locator(".codelens-decoration a", has_text="Show goal and trace").first.click()
    expect(window.panel("goal").locator(".name").first).to_contain_text("safe")
    trace = window.panel("trace")
    expect(trace.locator("th")).to_contain_text(["cars", "walk"])
    expect(trace.locator("tbody tr")).to_have_count(6)
    window.photograph("uclid")


def test_a_click_counts_when_the_goal_is_drawn_again_meanwhile(window):
    window.open("m.eventb", HOSTILE)
    window.run("Obligato: Show Goal")
    goal = window.panel("goal")
    goal.evaluate("() => addEventListener('message', ({ data }) => (window.received = data))")
    window.go_to("event up")
    expect(goal.get_by_role("button", name="Apply").first).to_be_visible()
    # The page that is clicked on is then an earlier one, and another comes while the button is down.
    again = "dispatchEvent(new MessageEvent('message', { data: { ...window.received, serial: -1 } }))"
    goal.evaluate(f"() => {{ {again}; addEventListener('mousedown', () => {again}) }}")
    goal.get_by_role("button", name="Show trace").click()
    expect(window.panel("trace").locator("header")).to_contain_text(MARKUP)


def test_text_from_a_model_stays_text(window):
    window.open("m.eventb", HOSTILE)
    window.run("Obligato: Show Goal")
    window.go_to("event up")
    goal = window.panel("goal")
    expect(goal.locator(".name").first).to_contain_text(MARKUP)
    expect(goal.locator(".hypotheses").first).to_contain_text(MARKUP)
    goal.get_by_role("button", name="Show trace").click()
    trace = window.panel("trace")
    expect(trace).to_contain_text(MARKUP)
    for panel in (goal, trace):
        assert panel.locator("img, a").count() == 0
        policy = panel.evaluate("() => document.querySelector('meta[http-equiv]').content")
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy

    hover = window.editor.locator(".monaco-hover:visible")
    for place, quoted in (("event up", MARKUP), ("@type n", f"<b>bold</b> ![picture](picture.png) {LINK}")):
        window.go_to(place)
        window.run("Show or Focus Hover")
        window.until(lambda quoted=quoted: quoted in plain("".join(hover.all_inner_texts())), "the hover")
        assert hover.locator("img, b, a[data-href^='command:']").count() == 0
        window.keyboard.press("Escape")


def test_a_message_from_the_server_holds_no_link(window):
    window.open("m.eventb", HOSTILE)
    expect(window.counts).to_contain_text("failed")
    window.open(f"{LINK}.md", "")
    window.run("Obligato: Synthesize a Model from Requirements…")
    window.choice(window.path.name).click()
    window.choice("CSP#").click()
    window.answer("The folder to write", "out")
    message = window.notification("[x]")
    assert LINK in plain(message.inner_text())
    assert message.locator(".notification-list-item-message a").count() == 0


def test_a_refused_rename_holds_no_link(window):
    window.open("m.eventb", HOSTILE)
    expect(window.counts).to_contain_text("failed")
    window.go_to("@type n")
    window.keyboard.press("F2")
    window.page.locator(".rename-box input").fill(LINK)
    window.keyboard.press("Enter")
    message = window.notification("[x]")
    assert LINK in plain(message.inner_text())
    assert message.locator(".notification-list-item-message a").count() == 0
