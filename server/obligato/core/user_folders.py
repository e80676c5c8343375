"""Finds the user's own folders for settings and for the cache."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

import platformdirs
from platformdirs.unix import Unix

from obligato.core.digests import digest_bytes

CACHE_VARIABLE = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
SEAL_SIZE = 16
_APPLICATION = "obligato"


def _platform_folders() -> platformdirs.PlatformDirsABC:
    if sys.platform != "win32":
        # Like most command-line tools, Obligato follows the XDG convention on macOS too.
        return Unix(_APPLICATION)
    # platformdirs would ask Windows, which takes no notice of these variables. It ignores an empty override.
    for variable in ("APPDATA", "LOCALAPPDATA"):
        os.environ[f"WIN_PD_OVERRIDE_{variable}"] = os.environ.get(variable, "")
    return platformdirs.PlatformDirs(_APPLICATION, appauthor=False, roaming=True, opinion=False)


def settings_file(name: str) -> Path | None:
    """Return a path in the user's settings folder, or None if the user has no home folder."""
    try:
        return _platform_folders().user_config_path / name
    except RuntimeError:
        return None


def cache_file(name: str) -> str | None:
    """Return a path in the user's own cache folder, or None if that cannot be made. Its files get unpickled."""
    try:
        folder = _platform_folders().user_cache_path
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return str(folder / name) if os.access(folder, os.W_OK) else None


def distrust_cache_in(workspace: Iterable[str]) -> None:
    """Pass over a cache among the project's files, since whoever edits those could plant verdicts."""
    named = Path(os.environ.get(CACHE_VARIABLE) or os.sep)
    for place in (Path(os.path.realpath(path)) for path in workspace):
        folders = [place if place.is_dir() else place.parent, *(p for p in place.parents if (p / ".git").exists())]
        if any(Path(os.path.realpath(named)).is_relative_to(folder) for folder in folders):
            os.environ.pop(CACHE_VARIABLE, None)


def seal(data: bytes) -> bytes:
    """Return a checksum to store beside data in the cache, which shows damage."""
    return digest_bytes(data, SEAL_SIZE)
