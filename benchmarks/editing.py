"""Times the language server on a folder of Event-B text, whatever the extension of its files.

editing.py keystrokes FOLDER   diagnostics, hover and completion after one character, while verification runs
editing.py guards FOLDER       all new verdicts after one guard is changed, beside a cold run
editing.py memory FOLDER       the server's size over 1,000 edits

The largest files are edited, at seeded places. With --all-open, every file is open meanwhile.
With --workspace, `keystrokes` first has the whole project verified in the background, as the editor plug-ins do. Each
edit sets that work off again, and the pauses are long enough for it to be under way when the next edit comes.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import product
from pathlib import Path

from lsp_client import Client

from obligato.core.user_folders import CACHE_VARIABLE

GUARD = re.compile(r"^\s*@grd\w* +([^\n/]*[^\s/])(?=\s*\n\s*(?:@|then|end))", re.MULTILINE)
EDITED_FILES = 4
PAUSE_SECONDS = (0.08, 0.3)
# The background work starts after half a second.
PAUSE_SECONDS_WITH_WORKSPACE = (0.08, 1.2)
COLD_PARSE = """
import sys, time
from obligato.core.project import Options
from obligato.languages.eventb.checks import analysis
from obligato.project.loading import load
start = time.monotonic()
[language.analyse(project) for language, project in load(sys.argv[1:], Options()).projects]
print(time.monotonic() - start)
"""


def spread(seconds):
    ordered = sorted(1000 * one for one in seconds)
    high = ordered[round(0.95 * (len(ordered) - 1))]
    return (
        f"median {statistics.median(ordered):.0f} ms, 95% {high:.0f} ms, most {ordered[-1]:.0f} ms, of {len(ordered)}"
    )


def is_decided(status):
    return sum(status["counts"].values()) > 0 == status["counts"]["pending"] or status["state"] == "done"


def is_done(status):
    return status["state"] == "done"


def name_in_a_guard(text, dice):
    while not (
        names := list(re.compile(r"[a-z]\w{3,}").finditer(text, *dice.choice(list(GUARD.finditer(text))).span(1)))
    ):
        pass
    return dice.choice(names)


def keystrokes(folder, edited, opened, workspace=False):
    """A letter is added to a name, and then removed. A request follows at once, or else the diagnostics."""
    parses = [float(subprocess.check_output([sys.executable, "-c", COLD_PARSE, folder])) for _ in range(5)]
    print(f"cold parse and type check of the project: {1000 * statistics.median(parses):.0f} ms")
    dice, times, running = random.Random(1), defaultdict(list), []
    everything = [path.as_uri() for path in folder.iterdir()]
    flags, pause = ([], PAUSE_SECONDS_WITH_WORKSPACE) if workspace else (["--no-cache"], PAUSE_SECONDS)
    for path in edited:
        with Client(folder, *flags, verifies_workspace=workspace) as client:
            start = time.monotonic()
            *_, uri = [client.open(one) for one in (*(other for other in opened if other != path), path)]
            if workspace:
                seconds = client.until_each(everything, is_done) - start
                print(f"with {path.name} open, all {len(everything)} models were verified in {seconds:.1f} s")
            else:
                client.until_each([uri], lambda status: status["counts"]["proved"])
            client.ask("textDocument/completion", client.at(uri, 0))
            for request, at_once in [*product(("hover", "completion"), (False, True))] * 8:
                name = name_in_a_guard(client.texts[uri], dice)
                for change in ((name.end(), name.end(), "x"), (name.end(), name.end() + 1, "")):
                    time.sleep(dice.uniform(*pause))
                    # Takes in the statuses that have come meanwhile.
                    client.ask("textDocument/signatureHelp", client.at(uri, 0))
                    is_unread = workspace and len(client.statuses) < len(everything)
                    running.append(
                        is_unread or any(status["state"] == "running" for status in client.statuses.values())
                    )
                    sent = client.edit(uri, *change)
                    if not at_once:
                        times["diagnostics"].append(client.until(client.diagnosed(uri))[0] - sent)
                        time.sleep(dice.uniform(0, 0.2))
                        sent = time.monotonic()
                    answered = client.ask(f"textDocument/{request}", client.at(uri, name.start() + 1))[0]
                    times[request + ", sent with the edit" * at_once].append(answered - sent)
    for kind, seconds in sorted(times.items()):
        print(f"{kind}: {spread(seconds)}")
    print(f"verification was running at {sum(running)} of {len(running)} edits")


def guards(folder, edited, opened):
    """A guard gets one more conjunct, which is true. Each edit is made once the last is fully verified."""
    with Client(folder, "--no-cache") as client:
        start, uris = time.monotonic(), [client.open(path) for path in sorted(folder.iterdir())]
        cold = client.until_each(uris, is_decided) - start
        verdicts = sum(len(status["checks"]) for status in client.statuses.values())
        print(f"cold: {verdicts} verdicts in {cold:.1f} s")
        dice, seconds = random.Random(1), []
        for path in edited:
            for uri in uris:
                client.send("textDocument/didClose", {"textDocument": {"uri": uri}})
            uris = [client.open(one) for one in dict.fromkeys((*opened, path))]
            client.until_each(uris, is_done)
            for number in range(5):
                end = dice.choice(list(GUARD.finditer(client.texts[path.as_uri()]))).span(1)
                text = f"({client.texts[path.as_uri()][slice(*end)]}) ∧ 0 ≤ {number}"
                sent = client.edit(path.as_uri(), *end, text)
                seconds.append(client.until_each(uris, is_decided) - sent)
                while not all(is_done(client.statuses[uri]) for uri in uris):
                    client.until(bool)
    print(f"after one guard: {spread(seconds)}")
    print(f"of the cold run: median {statistics.median(seconds) / cold:.1%}, most {max(seconds) / cold:.1%}")


def memory(folder, edited, opened):
    """Each edit gives a guard a text that it has not had."""
    with Client(folder, "--no-cache") as client:
        *_, uri = [client.open(one) for one in (*(other for other in opened if other != edited[0]), edited[0])]
        dice, sizes = random.Random(1), []
        for number in range(500):
            end = dice.choice(list(GUARD.finditer(client.texts[uri]))).end(1)
            for change in ((end, end, text := f" ∧ 0 ≤ {number}"), (end, end + len(text), "")):
                client.edit(uri, *change)
                client.until_each([uri], lambda status: status["checks"] or status["errors"])
                sizes.append(client.megabytes())
    print("most MB in each hundred edits:", *(f"{max(sizes[i : i + 100]):.0f}" for i in range(0, len(sizes), 100)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("keystrokes", "guards", "memory"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--all-open", action="store_true")
    parser.add_argument("--workspace", action="store_true")
    options = parser.parse_args()
    if options.workspace and options.measure != "keystrokes":
        parser.error("--workspace goes with keystrokes")
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as cache:
        for original in options.folder.iterdir():
            Path(scratch, f"{original.stem}.eventb").write_text(original.read_text("utf-8"), "utf-8")
        paths = sorted(Path(scratch).iterdir(), key=lambda path: -path.stat().st_size)
        arguments = Path(scratch), paths[:EDITED_FILES], paths if options.all_open else []
        if options.workspace:
            # The background process shares its verdicts through the cache, which starts empty.
            os.environ[CACHE_VARIABLE] = cache
            keystrokes(*arguments, workspace=True)
        else:
            globals()[options.measure](*arguments)
