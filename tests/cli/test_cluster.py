import asyncio
import json
import shutil
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest

import obligato
from obligato.core.tasks import Limits
from obligato.executor.cluster import ClusterError, on_cluster
from obligato.executor.pool import Crashed
from tests.cli.dask_nodes import Nodes, descendants, has_ended, until
from tests.cli.running import CLOCK, FAULTY, command, put, results

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs process groups and memory limits")
LIMITS = Limits(600, 1, 100)
PATIENCE = 120


class Task:
    """Unpickles as a function of the budget, so that a worker can load it without these tests."""

    def __init__(self, expression):
        self.expression = expression

    def __reduce__(self):
        return eval, (f"lambda budget: {self.expression}", {})


def endless(file):
    return Task(f"(open({str(file)!r}, 'w').write(str(__import__('os').getpid())), __import__('time').sleep(600))")


async def solver_of(file):
    return psutil.Process(int(await asyncio.to_thread(until, lambda: file.exists() and file.read_text())))


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    started = Nodes(tmp_path_factory.mktemp("dask"))
    yield started
    started.close()


@pytest.fixture(scope="module")
def without_obligato(tmp_path_factory):
    put(folder := tmp_path_factory.mktemp("bare"), {"obligato.py": "raise ModuleNotFoundError('no obligato')"})
    return folder


@pytest.fixture(scope="module")
def cluster(nodes, without_obligato):
    """Provide the address of a cluster, and a worker under a nanny, as is usual."""
    address = nodes.scheduler(without_obligato)[1]
    nodes.await_joining(worker := nodes.worker(address, nanny=True))
    return address, worker


def verdicts(result):
    return [{key: value for key, value in check.items() if "seconds" not in key} for check in result["checks"]]


def refusal(folder, nodes, address, *paths, wait=PATIENCE):
    put(folder, {"clock.csp": CLOCK})
    code, result = results(folder, ".", "--scheduler", address, "--scheduler-wait", wait, **nodes.environment(*paths))
    (error,) = result["diagnostics"]
    assert (code, error["code"], result["checks"]) == (2, "cluster", [])
    return error["message"]


def test_the_verdicts_are_those_of_a_local_run_even_if_a_worker_is_killed(nodes, cluster, tmp_path):
    address, victim = cluster[0], nodes.worker(cluster[0])
    put(tmp_path, FAULTY)
    code, local = results(tmp_path, ".", "--no-cache")
    assert {check["status"] for check in local["checks"]} == {"proved", "bounded", "refuted"}
    nodes.await_joining(victim)
    arguments = command("check", ".", "--no-cache", "--format", "json", "--scheduler", address)
    for kills in (True, False):
        run = nodes.start(arguments, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        if kills:
            # It starts a solver's process only when it has a check to work on.
            until(partial(descendants, victim))
            nodes.end(victim)
            victim = nodes.worker(address)
        output, errors = run.communicate()
        remote = json.loads(output)
        assert (run.returncode, errors, remote["diagnostics"]) == (code, b"", local["diagnostics"])
        assert verdicts(remote) == verdicts(local)
        nodes.await_joining(victim)
    nodes.end(victim)


async def test_limits_are_hard_and_cancelling_ends_the_work(cluster, tmp_path):
    async def work(pool):
        late = psutil.Process((await pool.perform(Task("__import__('os').getpid()"), LIMITS)).value)
        with pytest.raises(TimeoutError):
            await pool.perform(endless(tmp_path / "late"), Limits(0.1, 1, 100))
        until(lambda: has_ended(late))
        assert "1024 MB of memory" in (await pool.perform(Task("bytearray(2 << 30)"), LIMITS)).failure
        with pytest.raises(ZeroDivisionError):
            await pool.perform(Task("1 / 0"), LIMITS)
        running = asyncio.create_task(pool.perform(endless(tmp_path / "cancelled"), LIMITS))
        solver = await solver_of(tmp_path / "cancelled")
        assert solver in descendants(cluster[1])
        running.cancel()
        await asyncio.to_thread(until, lambda: has_ended(solver))
        with pytest.raises(Crashed):
            await pool.perform(Task("__import__('os')._exit(1)"), LIMITS)
        return (await pool.perform(Task("budget.seconds"), LIMITS)).value

    assert await on_cluster(cluster[0], PATIENCE, None, work) == LIMITS.seconds


async def test_a_worker_of_another_build_is_refused_also_when_it_joins_later(nodes, cluster, tmp_path):
    shutil.copytree(Path(obligato.__file__).parent, package := tmp_path / "other/obligato")
    (package / "new.py").write_text("NEW = True\n")
    strangers = []

    async def work(pool):
        busy = asyncio.create_task(pool.perform(endless(tmp_path / "busy"), LIMITS))
        solver = await solver_of(tmp_path / "busy")
        strangers.extend([nodes.worker(cluster[0], package.parent), solver])
        await asyncio.to_thread(nodes.await_joining, strangers[0])
        await asyncio.gather(busy, pool.perform(Task("1"), LIMITS))

    with pytest.raises(ClusterError, match=r"this very build, obligato-.*, but tcp://127.0.0.1:\d+ has obligato-"):
        await on_cluster(cluster[0], PATIENCE, None, work)
    until(lambda: has_ended(strangers[1]))
    with pytest.raises(ClusterError, match="has obligato-"):
        await on_cluster(cluster[0], PATIENCE, None, pytest.fail)
    nodes.end(strangers[0])


async def test_a_worker_without_obligato_no_worker_and_a_lost_scheduler(nodes, without_obligato, tmp_path):
    scheduler, address = nodes.scheduler()
    with pytest.raises(ClusterError, match="had no worker for 2 s"):
        await on_cluster(address, 2, None, pytest.fail)
    good = nodes.worker(address)

    async def meet_a_stranger(pool):
        nodes.end(good)
        strangers.append(nodes.worker(address, without_obligato))
        await pool.perform(Task("1"), LIMITS)

    strangers = []
    with pytest.raises(ClusterError, match=r"tcp://127.0.0.1:\d+ cannot load Obligato"):
        await on_cluster(address, PATIENCE, None, meet_a_stranger)
    assert "cannot load Obligato" in refusal(tmp_path, nodes, address)
    nodes.end(strangers[0])
    nodes.await_joining(nodes.worker(address))

    async def lose_the_scheduler(pool):
        nodes.end(scheduler)
        await pool.perform(Task("1"), LIMITS)

    with pytest.raises(ClusterError, match=address):
        await on_cluster(address, 3, None, lose_the_scheduler)


def test_a_silent_scheduler_and_a_missing_extra(nodes, tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert f"no Dask scheduler answered at {address}" in refusal(tmp_path, nodes, address, wait=0.3)
        silent.listen()
        assert f"no Dask scheduler answered at {address}" in refusal(tmp_path, nodes, address, wait=0.3)
        put(tmp_path, {".bare/distributed.py": "raise ModuleNotFoundError('no distributed')"})
        assert "extra 'cluster'" in refusal(tmp_path, nodes, address, tmp_path / ".bare")


def test_the_address_comes_only_from_the_flag(nodes, cluster, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as decoy:
        address = f"tcp://127.0.0.1:{decoy.getsockname()[1]}"
        put(tmp_path, {"clock.csp": CLOCK, "dask.yaml": f"scheduler-address: {address}\n"})
        environment = nodes.environment() | {"DASK_CONFIG": str(tmp_path), "DASK_SCHEDULER_ADDRESS": address}
        assert results(tmp_path, ".", "--no-cache", "--scheduler", cluster[0], **environment)[0] == 1
        assert subprocess.run(command("check", tmp_path, "--scheduler", ""), capture_output=True).returncode == 2
        put(tmp_path, {"obligato.toml": f'[check]\nscheduler = "{address}"\n'})
        code, result = results(tmp_path, ".", **environment)
        assert (code, "no setting 'scheduler'" in result["diagnostics"][0]["message"]) == (2, True)
        decoy.setblocking(False)
        with pytest.raises(BlockingIOError):
            decoy.accept()
