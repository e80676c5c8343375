"""What happens inside a worker process."""

import ctypes
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from obligato.core.tasks import Budget, Limits, Outcome
from obligato.smt.solvers import load_solver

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


def start_worker() -> None:
    from multiprocessing import parent_process

    # Pebble's own handler cannot interrupt a solver.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    raise_limits()
    # What a solver prints must not end up among the results.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if sys.platform == "linux":
        # The thread below never gets to run while cvc5 is solving.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    load_solver()


def cap_memory(megabytes: int) -> int:
    """At twice what a search may store, since a table that grows is briefly there twice. Gives the cap."""
    cap = max(2 * megabytes, SMALLEST_CAP)
    if sys.platform != "win32":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (cap << 20 if hard < 0 else min(cap << 20, hard), hard))
    return cap


def perform(run: Callable[[Budget], Result], limits: Limits) -> Outcome[Result]:
    start, cap = time.monotonic(), cap_memory(limits.megabytes)
    try:
        return Outcome(run(Budget(limits.seconds, start + limits.seconds * limits.checks)), time.monotonic() - start)
    except RecursionError:
        failure = "it is too large to be worked on"
    except Exception as error:
        # Z3 has no exception of its own for this.
        if not isinstance(error, MemoryError) and "out of memory" not in str(error):
            raise
        failure = f"it is too large to be worked on in {cap} MB of memory"
    return Outcome(None, time.monotonic() - start, failure)
