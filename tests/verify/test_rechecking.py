"""Which checks reach a solver after an edit, and in what order."""

from pathlib import Path

import pytest

from obligato.core.project import Options
from obligato.executor.pool import ProcessPool
from obligato.executor.scheduler import Scheduler
from obligato.languages.registry import language_of
from obligato.project.loading import project_for
from obligato.verify.verification import Verification

EXAMPLES = Path(__file__).parents[2] / "examples"
BRIDGE = EXAMPLES / "bridge-broken/bridge.eventb"


class Counting(ProcessPool):
    runs = 0

    async def perform(self, run, limits):
        self.runs += 1
        return await super().perform(run, limits)


@pytest.fixture
def scheduler():
    yield (pool := Scheduler(Counting(1), 10))
    pool.close()


def verification_of(path, text, scheduler):
    language = language_of(str(path))
    verification = Verification(language, project_for(language, [str(path)], {str(path): text}, Options()), scheduler)
    list(verification.load_cached())
    return verification


@pytest.mark.parametrize("name", [BRIDGE, "traffic-light/crossing.ucl", "philosophers/philosophers.csp"])
async def test_a_comment_or_layout_edit_runs_no_solver(scheduler, name):
    text = (path := EXAMPLES / name).read_text("utf-8")
    await (first := verification_of(path, text, scheduler)).verify()
    runs = scheduler.pool.runs
    second = verification_of(path, "// A remark.\n\n" + text.replace("\n  ", " /* here */\n\n\t "), scheduler)
    await second.verify()
    assert scheduler.pool.runs == runs > 0
    assert sorted(v.status for v in second.verdicts.values()) == sorted(v.status for v in first.verdicts.values())


async def test_editing_a_guard_runs_only_the_checks_of_its_event(scheduler):
    await verification_of(BRIDGE, text := BRIDGE.read_text("utf-8"), scheduler).decide_all()
    runs, second = scheduler.pool.runs, verification_of(BRIDGE, text.replace("n > 0", "n ≥ 1"), scheduler)
    assert [c.name for c in second.analysis.checks if c not in second.verdicts] == ["ML_in/inv1/INV", "ML_in/inv2/INV"]
    await second.decide_all()
    assert scheduler.pool.runs == runs + 2


@pytest.mark.parametrize("event", ["ML_in", "ML_out", "INITIALISATION"])
async def test_the_checks_nearest_the_cursor_go_first(scheduler, event):
    verification = verification_of(BRIDGE, text := BRIDGE.read_text("utf-8"), scheduler)
    await verification.decide_near(text.index("≔", text.index(f"event {event}")))
    assert [check.heading for check in verification.verdicts][:2] == [event, event]
    assert len(verification.verdicts) == len(verification.analysis.checks)
