"""Tasks for the workers to survive."""

import os
import time


def crash(budget):
    os._exit(9)


def hang(budget):
    time.sleep(600)


def fail(budget):
    raise KeyError("bug")


def pid(budget):
    print("noise")
    return os.getpid()


def hoard(budget):
    return len(bytearray(1_500 << 20))


def hoard_in_solver(budget):
    import z3

    wide = z3.BitVec("wide", 2**31)
    return str(z3.simplify(wide + (z3.BitVecVal(1, 2**31) << (2**31 - 1)) * wide).sort())


def run_out_of_time(budget):
    """Give up on one part of the work, with time left for the rest."""
    part = budget.within(0.01)
    while not part.spent:
        time.sleep(0.01)
    return "gave up"


def ask_the_solver_too_late(budget):
    from obligato.smt.solvers import Z3

    return Z3.solve("(assert false)", 100, time.monotonic()).answer
