import shlex
import subprocess
import sys
import tomllib

import pytest

from obligato.core.codes import Code
from obligato.core.explanations import Explanation, explanations
from obligato.core.resources import read_resource
from obligato.core.statuses import DisplayStatus
from obligato.languages.registry import language_of
from tests.cli.running import put
from tests.docs.diagnostics_page import PAGE, page_text
from tests.runs import Checked

OF_CHECKS = {status.code: status for status in DisplayStatus if status.severity and status.code is not Code.BASELINE}


def test_the_page_is_up_to_date():
    assert PAGE.read_text("utf-8") == page_text(), "run `make docs`"


def test_nothing_is_explained_that_has_no_code():
    assert list(tomllib.loads(read_resource("vocabulary", "diagnostics.toml"))) == sorted(Code)


@pytest.mark.parametrize("code", Code)
def test_the_example_has_its_code(code, tmp_path):
    example = explanations()[code]
    if example.command == Explanation.command and all(map(language_of, example.files)):
        checked = Checked(example.files)
        reported = [diagnostic["code"] for diagnostic in checked.json["diagnostics"]]
        reported += [check["outcome"].replace(" ", "-") for check in checked.all_checks]
        assert code in reported, checked.text
    else:
        put(tmp_path, example.files)
        command = [sys.executable, "-m", "obligato", *shlex.split(example.command)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        wanted = f"1 {OF_CHECKS[code].label}" if code in OF_CHECKS else f"[{code}]"
        assert wanted in done.stdout + done.stderr
