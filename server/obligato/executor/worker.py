"""The code that runs inside a worker process."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pkgutil import resolve_name
from typing import TYPE_CHECKING, TypeVar

from obligato.core.clock import count_time_outs
from obligato.core.tasks import Budget, Limits, TaskResult

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Result = TypeVar("Result")
# Formulas nest at most a hundred deep, and each level takes several calls.
RECURSION_LIMIT = 10_000
# A model is many small objects that last. At the usual pace, looking for garbage takes a third of the time.
OBJECTS_BETWEEN_COLLECTIONS = 20_000
PR_SET_PDEATHSIG = 1
SMALLEST_CAP = 1_024


def raise_limits() -> None:
    sys.setrecursionlimit(RECURSION_LIMIT)
    # A wide bit-vector has more digits than Python will otherwise write.
    sys.set_int_max_str_digits(0)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


@contextmanager
def loading() -> Iterator[None]:
    """Keep the garbage collector away from all that is loaded inside. It lasts, and a fork would have to copy it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def serve_tasks(connection: "Connection", modules: Iterable[str]) -> None:
    """Run the tasks that come over the connection. `modules` are loaded first, so that no task pays for that."""
    with loading():
        settle_in()
        for name in modules:
            if callable(loaded := resolve_name(name)):
                loaded()
    with suppress(EOFError, ConnectionError):
        connection.send(True)
        while True:
            run, limits = connection.recv()
            connection.send(True)
            try:
                connection.send(perform(run, limits))
            except Exception as error:
                connection.send(portable(error))


def portable(error: Exception) -> Exception:
    """Return a copy of the error that can be pickled, with its traceback as a note."""
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(repr(error))
    copy.add_note("".join(traceback.format_exception(error)))
    return copy


def settle_in() -> None:
    """Set up a new worker, so that it is quiet and ends with its parent."""
    from multiprocessing import parent_process

    # Ctrl-C reaches every process of a terminal, and the parent deals with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise_limits()
    # What a solver prints must not end up among the results.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if sys.platform == "linux":
        import ctypes

        # The thread below never gets to run while cvc5 is solving.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def cap_memory(megabytes: int) -> int:
    """Limit this process's memory, and return the limit in megabytes.

    It is twice what a search may store, since a table that grows is briefly there twice.
    """
    cap = max(2 * megabytes, SMALLEST_CAP)
    if sys.platform != "win32":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (cap << 20 if hard < 0 else min(cap << 20, hard), hard))
    return cap


def perform(run: Callable[[Budget], Result], limits: Limits) -> TaskResult[Result]:
    """Run one task within its limits."""
    start, cap, time_outs = time.monotonic(), cap_memory(limits.megabytes), count_time_outs()
    try:
        value = run(Budget(limits.seconds, start + limits.seconds * limits.checks))
        return TaskResult(value, time.monotonic() - start, timed_out=count_time_outs() > time_outs)
    except RecursionError:
        failure = "it is too large to be worked on"
    except Exception as error:
        # Z3 has no exception of its own for this.
        if not isinstance(error, MemoryError) and "out of memory" not in str(error):
            raise
        failure = f"it is too large to be worked on in {cap} MB of memory"
    return TaskResult(None, time.monotonic() - start, failure)
