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
