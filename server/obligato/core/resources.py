"""Data files that ship inside the wheel, and a place for what is derived from them."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from obligato.core.digests import digest_bytes

CACHE_VARIABLE = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
SEAL_SIZE = 16


def resource_folder(folder: str) -> Path:
    packaged = Path(__file__).parents[1] / folder
    # In an editable install the data folders are at the root of the checkout.
    return packaged if packaged.is_dir() else Path(__file__).parents[3] / folder


def read_resource(folder: str, name: str) -> str:
    return (resource_folder(folder) / name).read_text("utf-8")


def distrust_cache_in(workspace: Iterable[str]) -> None:
    """Pass over a cache among the project's files, since whoever edits those could plant verdicts."""
    named = Path(os.environ.get(CACHE_VARIABLE) or os.sep)
    for place in (Path(os.path.realpath(path)) for path in workspace):
        folders = [place if place.is_dir() else place.parent, *(p for p in place.parents if (p / ".git").exists())]
        if any(Path(os.path.realpath(named)).is_relative_to(folder) for folder in folders):
            os.environ.pop(CACHE_VARIABLE, None)


def cache_file(name: str) -> str | None:
    """Return a path in the user's own cache folder, or None if that cannot be made. Its files get unpickled."""
    try:
        named = os.environ.get(CACHE_VARIABLE, "")
        base = named if os.path.isabs(named) else Path.home() / ".cache"
        (folder := Path(base, "obligato")).mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return str(folder / name) if os.access(folder, os.W_OK) else None


def seal(data: bytes) -> bytes:
    """Return a checksum to store beside data in the cache, which shows damage."""
    return digest_bytes(data, SEAL_SIZE)
