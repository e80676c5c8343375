"""A real Dask scheduler and workers, each a process, all on 127.0.0.1."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil

# Every Python process that a test starts gets this. Dask can look for its own address by connecting to a public one.
GUARD = """
import os, sys

def guard(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto") and isinstance(arguments[1], tuple):
        if arguments[1][0] != "127.0.0.1":
            with open(os.path.join(os.path.dirname(__file__), "strays"), "a") as file:
                print(event, arguments[1], file=file)
            raise RuntimeError("only 127.0.0.1 may be used")

sys.addaudithook(guard)
"""
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def until(condition):
    """Wait for the condition. The time limit only keeps a failure from hanging."""
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


class Nodes:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        (folder / "sitecustomize.py").write_text(GUARD)

    def environment(self, *first):
        paths = [*first, self.folder, *filter(None, [os.environ.get("PYTHONPATH")])]
        return {"PYTHONPATH": os.pathsep.join(map(str, paths)), "DASK_TEMPORARY_DIRECTORY": str(self.folder)}

    def start(self, command, *paths, **options):
        environment = os.environ | self.environment(*paths)
        self.processes.append(subprocess.Popen(command, env=environment, start_new_session=True, **options))
        return self.processes[-1]

    def dask(self, arguments, *paths):
        with (log := self.folder / f"{len(self.processes)}.log").open("w") as file:
            process = self.start([sys.executable, "-m", "dask", *arguments, *LOOPBACK], *paths, stderr=file)
        process.log = log
        return process

    def scheduler(self, *paths):
        file = self.folder / f"{len(self.processes)}.json"
        process = self.dask(["scheduler", "--port", "0", "--scheduler-file", file], *paths)
        until(lambda: file.exists() and file.read_text().rstrip().endswith("\n}"))
        return process, json.loads(file.read_text())["address"]

    def worker(self, address, *paths, nanny=False):
        return self.dask(["worker", address, "--nthreads", "1", "--nanny" if nanny else "--no-nanny"], *paths)

    def await_joining(self, *workers):
        until(lambda: all("Registered to" in worker.log.read_text() for worker in workers))

    def end(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self.processes[self.processes.index(process)] = None

    def close(self):
        for process in filter(None, self.processes):
            self.end(process)
        assert not (strays := self.folder / "strays").exists(), strays.read_text()


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
