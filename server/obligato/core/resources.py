"""Data files that ship inside the wheel, and a place for what is derived from them."""

import os
import sys
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path


def resource_folder(folder: str) -> Traversable:
    packaged = files("obligato") / folder
    # In an editable install the data folders are at the root of the checkout.
    return packaged if packaged.is_dir() else Path(__file__).parents[3] / folder


def read_resource(folder: str, name: str) -> str:
    return (resource_folder(folder) / name).read_text("utf-8")


def cache_file(name: str) -> str | None:
    """In the user's own cache folder, since what is there gets unpickled. None if that cannot be made."""
    try:
        base = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME") or Path.home() / ".cache"
        (folder := Path(base, "obligato")).mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return str(folder / name) if os.access(folder, os.W_OK) else None
