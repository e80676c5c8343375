"""Starts a worker process. It imports little, so that a command can start one first and load the rest meanwhile."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from obligato.executor.worker import serve_tasks


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Hold Ctrl-C back. A process that starts meanwhile inherits that, and so cannot print a traceback."""
    if sys.platform == "win32":
        yield
    else:
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


class WorkerProcess:
    def __init__(self, modules: Sequence[str], may_fork: bool) -> None:
        # A fork needs to load nothing again, but would inherit any lock that another thread holds.
        forks = may_fork and sys.platform == "linux" and threading.active_count() == 1
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=serve_tasks, args=(theirs, modules), daemon=True)
        with theirs, interrupts_held():
            self.process.start()
