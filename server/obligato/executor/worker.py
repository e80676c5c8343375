"""Runs tasks inside a worker process, within their limits of time and memory."""

import ctypes
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import parent_process
from typing import TYPE_CHECKING, TypeVar

from obligato.core.clock import count_time_outs
from obligato.core.tasks import Budget, Limits, TaskResult

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

if sys.platform != "win32":
    import resource

Result = TypeVar("Result")
_PR_SET_PDEATHSIG = 1
_SMALLEST_CAP = 1_024


def serve_tasks(connection: "Connection") -> None:
    """Run the tasks that come over the connection, until it is closed."""
    with suppress(EOFError, ConnectionError):
        connection.send(True)
        while True:
            run, limits = connection.recv()
            connection.send(True)
            try:
                connection.send(_perform(run, limits))
            except Exception as error:
                connection.send(_portable(error))


def _portable(error: Exception) -> Exception:
    """Return a copy of the error that can be pickled, with its traceback as a note."""
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(repr(error))
    copy.add_note("".join(traceback.format_exception(error)))
    return copy


def attach_to_parent() -> None:
    """Set up a new worker, so that it is quiet and ends with its parent."""
    # Ctrl-C reaches every process of a terminal, and the parent deals with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What a solver prints must not end up among the results.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if sys.platform == "linux":
        # The thread below never gets to run while cvc5 is solving.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _cap_memory(megabytes: int) -> int:
    """Limit this process's memory, and return the limit in megabytes.

    It is twice what a search may store, since a table that grows is briefly there twice.
    """
    cap = max(2 * megabytes, _SMALLEST_CAP)
    if sys.platform != "win32":
        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (cap << 20 if hard < 0 else min(cap << 20, hard), hard))
    return cap


def _perform(run: Callable[[Budget], Result], limits: Limits) -> TaskResult[Result]:
    """Run one task within its limits."""
    start, cap, time_outs = time.monotonic(), _cap_memory(limits.megabytes), count_time_outs()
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
