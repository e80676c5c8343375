import shutil
from itertools import count

import pytest
from playwright.sync_api import sync_playwright

from tests.editors.vscode.code_server import Profile
from tests.editors.vscode.window import SCREENSHOTS, opened

FOLDER_NUMBERS = count()
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A window is slow to open, so the tests that share one stay in one process."""
    for item in items:
        if "shared_window" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("window"))


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[*OFFLINE, "--disable-gpu"])


@pytest.fixture
def profile(tmp_path_factory):
    return Profile(tmp_path_factory.mktemp("profile"))


@pytest.fixture(scope="session")
def shared_window(browser, tmp_path_factory):
    profile = Profile(tmp_path_factory.mktemp("profile"))
    profile.put_server_on_path()
    with opened(browser, profile) as window:
        yield window


@pytest.fixture
def window(shared_window, request):
    """With a folder to itself, since a model reads its neighbours, and with the server found on PATH."""
    shared_window.folder = shared_window.profile.workspace / f"test{next(FOLDER_NUMBERS):02}"
    shared_window.folder.mkdir()
    failures = request.session.testsfailed
    yield shared_window
    if request.session.testsfailed > failures:
        shared_window.page.screenshot(path=SCREENSHOTS / f"failed-{request.node.originalname}.png")
    shared_window.tidy()
    # The server would go on verifying its models.
    shutil.rmtree(shared_window.folder)
