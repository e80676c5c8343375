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
