import asyncio
import multiprocessing
import time
from dataclasses import replace

import pytest

from obligato.core.tasks import Task
from obligato.core.verdicts import Status
from obligato.executor.cache import ResultCache
from obligato.executor.scheduler import Scheduler
from obligato.executor.store import Store
from obligato.languages.eventb.language import EventB
from obligato.verify.summaries import summary_of
from obligato.verify.verification import Verification
from tests.executor import misbehaving
from tests.models import BROKEN_BRIDGE, PATH, machine, project_of


@pytest.fixture
def scheduler():
    yield (pool := Scheduler(1, 10))
    pool.close()


@pytest.mark.parametrize(
    ("task", "reason"), [(misbehaving.crash, "crashed"), (misbehaving.hang, "limit"), (misbehaving.fail, "fault")]
)
async def test_a_bad_solver_run_costs_only_its_own_check(scheduler, monkeypatch, task, reason):
    verification = Verification(EventB(), project_of(BROKEN_BRIDGE), scheduler)
    victim, *others = verification.analysis.checks
    # With no checks' worth of time, only the grace period is waited for.
    monkeypatch.setattr(victim, "task", replace(victim.task, run=task, checks=task is not misbehaving.hang))
    await verification.decide_all()
    assert verification.verdicts[victim].status is Status.UNKNOWN
    assert reason in verification.verdicts[victim].reason
    assert sorted(verification.verdicts[check].status for check in others) == ["proved"] * 4 + ["refuted"]
    assert verification.has_fault == (task is misbehaving.fail)


async def test_cancelling_kills_the_process(scheduler):
    first = await scheduler.run(Task("first", misbehaving.pid))
    hanging = asyncio.create_task(scheduler.run(Task("hang", misbehaving.hang, seconds=600)))
    await asyncio.sleep(0.2)
    hanging.cancel()
    assert (await scheduler.run(Task("second", misbehaving.pid))).value not in (None, first.value)
    assert await scheduler.run(Task("first", misbehaving.crash)) is first


async def summaries(scheduler, files, given=(PATH,)):
    verification = Verification(EventB(), replace(project_of(files), given=given), scheduler)
    await verification.verify()
    return {subject.name: summary_of(subject, verification).text for subject in verification.analysis.check_groups}


async def test_an_invariant_holds_only_if_what_it_rests_on_does(scheduler):
    found = await summaries(scheduler, BROKEN_BRIDGE)
    assert (found["inv1"], found["inv2"]) == ("proved, if ML_out/inv2/INV holds", "2 proved, 1 refuted")
    model = machine("n", ["n ∈ ℕ"], "n ≔ 0", "").replace("machine m", "machine m sees c")
    for theorem, text in (
        ("1 = 2", "proved, if t/THM of c holds"),
        ("1 = 1", "proved"),
        ("1 =", "proved, if the errors"),
    ):
        files = {PATH: model, "c.eventb": f"context c axioms theorem @t {theorem} end"}
        assert (await summaries(scheduler, files))["inv1"].startswith(text)


async def test_vacuous_and_waived_are_not_shown_as_proved(scheduler):
    model = machine("n", ["n ∈ ℕ"], "n ≔ −1", "", "axioms @a 1 = 2")
    assert (await summaries(scheduler, model))["inv1"] == "1 vacuous"
    model = machine("n", ["n ∈ ℕ"], "n ≔ −1", "// obligato: */inv1/INV waive later")
    assert (await summaries(scheduler, model))["inv1"] == "1 waived"


def test_closing_a_pool_whose_processes_are_still_starting_is_silent(capfd):
    for milliseconds in range(0, 400, 40):
        (pool := Scheduler(2, 10)).pool.start(["z3"])
        time.sleep(milliseconds / 1000)
        pool.close()
    assert (multiprocessing.active_children(), capfd.readouterr().err) == ([], "")


@pytest.mark.parametrize("work", [misbehaving.hang, misbehaving.run_out_of_time, misbehaving.ask_the_solver_too_late])
async def test_what_the_clock_cut_short_is_not_stored(tmp_path, work):
    def results():
        return ResultCache(Store(str(tmp_path / "cache")))

    late, timely = Task("late", work, checks=work is not misbehaving.hang), Task("timely", misbehaving.pid)
    first = Scheduler(1, 60, results())
    try:
        assert ((await first.run(late)).timed_out, (await first.run(timely)).timed_out) == (True, False)
    finally:
        first.close()
    second = Scheduler(1, 60, results())
    assert (bool(second.cached(late)), bool(second.cached(timely))) == (False, True)
    assert first.cached(late)
    first.results.forget_time_outs()
    assert (bool(first.cached(late)), bool(first.cached(timely))) == (False, True)
