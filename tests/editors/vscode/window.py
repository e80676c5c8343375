"""Works a window of VS Code as its user does, by keys and clicks."""

import re
from contextlib import contextmanager, suppress
from urllib.parse import unquote

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import expect

from tests.editors.vscode.code_server import CLOSING_KEY, PATIENCE_SECONDS, ROOT, eventually

SCREENSHOTS = ROOT / "build/screenshots"
TRYING_MILLISECONDS = 3000
# Pairs the icon of each gutter mark with the number of the line that it is level with.
READ_GUTTER = r"""editor => {
    const top = element => Math.round(element.getBoundingClientRect().top);
    const numbers = new Map([...editor.querySelectorAll(".line-numbers")].map(n => [top(n), Number(n.textContent)]));
    return [...editor.querySelectorAll(".glyph-margin-widgets > *")].flatMap(glyph => {
        const icon = /marks(?:\/|%2F)(\w+)\.svg/.exec(getComputedStyle(glyph).backgroundImage);
        return icon ? [[numbers.get(top(glyph)), icon[1]]] : [];
    });
}"""
READ_VERDICT_TEXTS = r"""editor => [...editor.querySelectorAll(".view-line span[class*='TextEditorDecorationType']")]
    .map(span => getComputedStyle(span, "::after").content)
    .filter(text => text !== "none").map(text => JSON.parse(text))"""
TICK = """async ([count, milliseconds]) => {
    const start = performance.now();
    for (let number = 0; number < count; number++) {
        await new Promise(resolve => setTimeout(resolve, start + number * milliseconds - performance.now()));
        console.log(number);
    }
}"""

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


def plain(text):
    return text.replace("\u00a0", " ").replace("\u200b", "")


class Window:
    def __init__(self, page, profile):
        self.page, self.profile, self.keyboard = page, profile, page.keyboard
        self.folder = self.path = profile.workspace
        self.editor = page.locator(".editor-group-container.active .editor-instance > .monaco-editor")
        self.counts = page.locator("[id='obligato.obligato.counts']")
        self.all_counts = page.locator("[id='obligato.obligato.workspace']")
        self.spelling = page.locator("[id='obligato.obligato.spelling']")
        self.picker = page.locator(".quick-input-widget")
        self.preview = page.locator(".monaco-diff-editor .editor.modified")
        self.rows = page.locator(".sidebar .pane", has_text="Obligations").get_by_role("treeitem")

    def until(self, condition, what="a condition"):
        return eventually(condition, what, lambda seconds: self.page.wait_for_timeout(1000 * seconds))

    def choice(self, text):
        return self.picker.locator(".monaco-list-row", has_text=text).first

    def search(self, text, wanted):
        """Enters that in Quick Open, anew until it offers what is wanted: its list does not update."""

        def is_offered():
            if self.picker.is_visible():
                self.keyboard.press("Escape")
            self.keyboard.press("Control+p")
            with suppress(PlaywrightError):
                self.picker.locator(".quick-input-box input").fill(text, timeout=TRYING_MILLISECONDS)
                wanted.click(timeout=TRYING_MILLISECONDS, trial=True)
                return True

        self.until(is_offered, text)
        wanted.click()

    def appears(self, locator):
        with suppress(PlaywrightError):
            locator.wait_for(timeout=TRYING_MILLISECONDS)
        return locator.is_visible()

    def run(self, command):
        label = self.picker.locator(".label-name").get_by_text(command, exact=True).first
        self.search(f">{command}", label)

    def answer(self, title, text):
        expect(self.picker).to_contain_text(title)
        self.picker.locator(".quick-input-box input").fill(text)
        self.keyboard.press("Enter")

    def open(self, name, text=None):
        self.path = self.folder / name
        if text is not None:
            self.path.write_text(text, "utf-8")
        # The list also has the files of that name that earlier tests have opened.
        folder = "" if self.folder == self.profile.workspace else self.folder.name
        self.search(str(self.path), self.choice(re.compile(f"{re.escape(self.path.name)}.*{folder}", re.DOTALL)))
        self.expect_file(name)

    def expect_file(self, name):
        self.path = self.folder / name
        self.until(lambda: unquote(self.editor.get_attribute("data-uri") or "").endswith(str(self.path)), name)

    def line_of(self, text):
        whole = self.path.read_text("utf-8")
        return whole[: whole.index(text)].count("\n") + 1

    def go_to(self, text):
        """Puts the cursor just after that text, as the file was last saved."""
        line = self.line_of(text)
        column = self.path.read_text("utf-8").split("\n")[line - 1].index(text) + len(text) + 1
        self.search(f":{line}:{column}", self.choice(f"line {line}"))
        self.expect_cursor_on(line)

    def expect_cursor_on(self, line):
        expect(self.page.locator("[id='status.editor.selection']")).to_contain_text(f"Ln {line},")

    def type_at_pace(self, keys, milliseconds):
        """Sends each key when its time has come, whether or not the editor has dealt with those before it."""
        session, answered = self.page.context.new_cdp_session(self.page), []

        def send(message):
            key = keys[int(message.text)]
            event = {"key": key, "text": key}
            if key == "\n":
                event = {"key": "Enter", "code": "Enter", "text": "\r", "windowsVirtualKeyCode": 13}
            answered.append(session.send("Input.dispatchKeyEvent", event | {"type": "keyDown"}))

        # Playwright's own `type` waits for each key. Its listeners do not wait for each other, so a clock calls one.
        with self.page.context.browser.new_context() as context:
            clock = context.new_page()
            clock.on("console", send)
            clock.evaluate(TICK, [len(keys), milliseconds])
            self.until(lambda: len(answered) == len(keys), "the last key")
        session.detach()

    def text(self):
        """What the editor shows of the file, with any hints."""
        return plain(self.editor.locator(".view-lines").first.inner_text())

    def saved(self, text):
        """The file, once it holds that text."""

        def holds_it():
            self.keyboard.press("Control+s")
            return text in self.path.read_text("utf-8")

        self.until(holds_it, f"{text!r} in {self.path.name}")
        return self.path.read_text("utf-8")

    def gutter(self):
        return dict(self.editor.evaluate(READ_GUTTER))

    def verdict_texts(self):
        return sorted(self.editor.evaluate(READ_VERDICT_TEXTS))

    def expect_mark(self, text, mark):
        line = self.line_of(text)
        self.until(lambda: self.gutter().get(line) == mark, f"the mark '{mark}' beside {text!r}")

    def expect_all_proved(self):
        expect(self.counts).to_have_text(re.compile(r"^\s*\d+ proved\s*$"))

    def quick_fix(self, title):
        """The list has only what is ready, so it is opened until that fix is."""
        row = self.page.locator(".action-widget .monaco-list-row", has_text=title).first

        def is_offered():
            self.keyboard.press("Escape")
            self.keyboard.press("Control+.")
            return self.appears(row)

        self.until(is_offered, title)
        # The list ignores a click until the mouse has moved.
        box = row.bounding_box()
        self.page.mouse.move(box["x"] + 40, box["y"] + box["height"] / 2, steps=3)
        row.click()

    def notification(self, text):
        return self.page.locator(".notification-toast", has_text=text).first

    def panel(self, name):
        """The content of that webview."""

        def found():
            frames = [frame for frame in self.page.frames if frame.name in ("active-frame", "pending-frame")]
            return next((frame for frame in frames if self.holds(frame, name)), None)

        return self.until(found, f"the {name} panel").locator(f"main#{name}")

    def holds(self, frame, name):
        try:
            return frame.locator(f"main#{name}").is_visible()
        except PlaywrightError:  # A frame can go away while it is asked.
            return False

    def photograph(self, name):
        for scheme, theme in (("dark", "vs-dark"), ("light", "vs")):
            self.page.emulate_media(color_scheme=scheme)
            expect(self.page.locator(f".monaco-workbench.{theme}")).to_be_visible()
            # Only so that the picture shows the new colours: nothing is asserted about it.
            self.page.wait_for_timeout(700)
            self.page.screenshot(path=SCREENSHOTS / f"{name}-{scheme}.png")

    def tidy(self):
        self.keyboard.press("Escape")
        while tabs := self.page.locator(".tabs-container .tab").count():
            self.keyboard.press(CLOSING_KEY)
            expect(self.page.locator(".tabs-container .tab")).not_to_have_count(tabs)
        if self.page.locator(".notification-toast").count():
            self.run("Notifications: Clear All Notifications")
        if self.page.locator(".part.panel").is_visible():
            self.run("View: Toggle Panel Visibility")


@contextmanager
def opened(browser, profile, *extensions, **options):
    with profile.serving(*extensions, **options) as address:
        page = browser.new_page(viewport={"width": 1280, "height": 860}, color_scheme="light")
        try:
            page.set_default_timeout(PATIENCE_SECONDS * 1000)
            page.goto(address)
            page.locator(".explorer-viewlet").wait_for()
            # With no GPU, a spinner costs more than the proofs do.
            page.add_style_tag(content="*, ::before, ::after { animation: none !important }")
            yield Window(page, profile)
        finally:
            page.context.close()
