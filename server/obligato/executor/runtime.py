"""Tunes the interpreter, and starts worker processes. Every trick that makes start-up fast is here.

Each stays only while `benchmarks/command_line.py start` shows that it pays. This module imports little, so that a
command can give a worker its head start before it loads the rest of Obligato.
"""

import gc
import multiprocessing
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from obligato.executor.worker import attach_to_parent, serve_tasks

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

SECONDS_ALONE = 0.4
"""For so long, the first worker does all the work. A small run is over before a second one could have loaded."""
# Formulas nest at most a hundred deep, and each level takes several calls.
_RECURSION_LIMIT = 10_000
# A model is many small objects that last. At the usual pace, looking for garbage takes a third of the time.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
# A collection of older objects halts the server for a tenth of a second, and seldom finds any garbage.
_SERVER_THRESHOLDS = (10_000, 100)
# A message to the server passes through three threads, and each waits this long for one that is busy.
_THREAD_SWITCH_SECONDS = 0.0005


def raise_limits() -> None:
    """Set up this interpreter for large models."""
    sys.setrecursionlimit(_RECURSION_LIMIT)
    # A wide bit-vector has more digits than Python will otherwise write.
    sys.set_int_max_str_digits(0)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def tune_for_server() -> None:
    """Keep pauses short in the language server, which has been loaded by now."""
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    gc.freeze()
    gc.set_threshold(*_SERVER_THRESHOLDS)


@contextmanager
def loading() -> Iterator[None]:
    """Keep the garbage collector away from all that is loaded inside. It lasts, and a fork would have to copy it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def skip_final_collection() -> None:
    """Spare the interpreter a search for garbage as it exits."""
    gc.freeze()


class WorkerProcess:
    """Starts a process that imports some modules, and then runs the tasks that come over `connection`."""

    def __init__(self, modules: Sequence[str], may_fork: bool) -> None:
        # A fork needs to load nothing again, but would inherit any lock that another thread holds.
        forks = may_fork and sys.platform == "linux" and threading.active_count() == 1
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_run_worker, args=(theirs, modules), daemon=True)
        with theirs, _interrupts_held():
            self.process.start()


def head_start(modules: Sequence[str]) -> WorkerProcess:
    """Start a worker early, so that it loads its solver while this process imports the rest of Obligato."""
    return WorkerProcess(modules, may_fork=True)


def _run_worker(connection: "Connection", modules: Sequence[str]) -> None:
    """Load the modules first, so that no task pays for that. For `module:function`, call the function too."""
    with loading():
        attach_to_parent()
        raise_limits()
        for name in modules:
            if callable(loaded := resolve_name(name)):
                loaded()
    serve_tasks(connection)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Hold Ctrl-C back. A process that starts meanwhile inherits that, and so cannot print a traceback."""
    if sys.platform == "win32":
        yield
    else:
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
