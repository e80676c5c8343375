"""Finds the models in and below a folder, and accounts for what looks like a model and is passed over."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from obligato.languages.registry import language_of

_THEORY = "Rodin's Theory plug-in is not supported"
_CLASSICAL_B = "classical B is not supported"
_OTHER_MODULE = "of PAT's languages, only CSP# is supported"
_UNSUPPORTED = {
    **dict.fromkeys((".tuf", ".tul"), _THEORY),
    **dict.fromkeys((".mch", ".imp"), _CLASSICAL_B),
    **dict.fromkeys((".pcsp", ".rts", ".prts", ".lts"), _OTHER_MODULE),
    ".cspm": "CSPM is not supported",
    ".uclid": "a UCLID5 model is found only if its name ends in .ucl",
}
_VERSION_CONTROL = (".git", ".hg", ".svn")


class SkippedFile(NamedTuple):
    path: str
    reason: str


@dataclass
class FolderContents:
    models: list[str] = field(default_factory=list)
    skipped: list[SkippedFile] = field(default_factory=list)
    errors: list[OSError] = field(default_factory=list)


def search_folder(root: str, follows_links: bool = True) -> FolderContents:
    """Walk the folder, and then the folders that its links lead to. No folder is walked twice."""
    contents, walked, starts = FolderContents(), set[str](), [root]
    for start in starts:
        for parent, folders, names in os.walk(start, onerror=contents.errors.append):
            if os.path.realpath(parent) in walked:
                folders.clear()
                continue
            walked.add(os.path.realpath(parent))
            for name in sorted(names):
                _add_file(contents, os.path.join(parent, name))
            folders.sort()
            for name in list(folders):
                path = os.path.join(parent, name)
                if name.startswith("."):
                    folders.remove(name)
                    if name not in _VERSION_CONTROL and any(map(language_of, _names_below(path))):
                        contents.skipped.append(SkippedFile(path, "it is a hidden folder"))
                elif follows_links and os.path.islink(path):
                    if Path(path).resolve() in Path(root).resolve().parents:
                        contents.skipped.append(SkippedFile(path, "it is a link to a folder above the one given"))
                    else:
                        starts.append(path)
    return contents


def _add_file(contents: FolderContents, path: str) -> None:
    name = os.path.basename(path)
    if name.startswith((".#", "._")):
        # These are the lock files of Emacs and the resource forks of macOS.
        return
    if not language_of(name):
        if reason := _UNSUPPORTED.get(os.path.splitext(name)[1].lower()):
            contents.skipped.append(SkippedFile(path, reason))
    elif name.startswith("."):
        contents.skipped.append(SkippedFile(path, "it is a hidden file"))
    else:
        contents.models.append(path)


def _names_below(folder: str) -> Iterator[str]:
    for _, _, names in os.walk(folder):
        yield from names
