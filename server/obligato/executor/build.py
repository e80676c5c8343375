"""Tells one build of Obligato and its solvers from another."""

import os
import sys
from functools import cache
from pathlib import Path

from obligato import __version__
from obligato.core.digests import digest
from obligato.core.resources import resource_folder

_SOLVERS = ("z3_solver-", "cvc5-", "llvmlite-")
_CODE = (".py", ".txt", ".ll", ".lark")


def _solver_versions() -> list[str]:
    """Return the installed solvers with their versions, from the names of their metadata folders.

    importlib.metadata takes longer to load than a small check takes to run.
    """
    names = (name for folder in sys.path if os.path.isdir(folder) for name in os.listdir(folder))
    return sorted({name.removesuffix(".dist-info") for name in names if name.startswith(_SOLVERS)})


@cache
def build_id() -> str:
    """Return a name for this very build. It hashes the code, which changes while the version number does not."""
    contents = []
    for root in (str(Path(__file__).parents[1]), str(resource_folder("grammars"))):
        for parent, folders, names in os.walk(root):
            # A wheel has the grammars inside the package, and a checkout has a link, which the walk does not follow.
            folders[:] = sorted(set(folders) - {"__pycache__", "grammars"})
            for name in sorted(name for name in names if name.endswith(_CODE)):
                # Every run reads these hundreds of files, and pathlib would take twice as long.
                with open(os.path.join(parent, name), "rb", buffering=0) as file:
                    contents.append(file.read())
    code = digest(b"".join(contents).replace(b"\r\n", b"\n"), size=8)
    python = f"python-{sys.version_info.major}.{sys.version_info.minor}"
    return " ".join([f"obligato-{__version__}+{code}", python, *_solver_versions()])
