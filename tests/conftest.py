import sys

from obligato.workspace.workers import RECURSION_LIMIT

sys.setrecursionlimit(RECURSION_LIMIT)
