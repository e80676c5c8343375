"""Reads the Rodin projects in a folder or a zip. No name in a zip is ever used as a path on the disk."""

import lzma
import os
import re
import stat
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from obligato.core import files
from obligato.core.exchanges import BadFile
from obligato.core.source import Source
from obligato.languages.eventb.rodin.exchange import RodinProject
from obligato.languages.eventb.syntax.components import PROOF_EXTENSIONS
from obligato.languages.eventb.syntax.reader import XML_EXTENSIONS

LARGEST_ZIP = 200_000_000
LARGEST_UNPACKED = 2_000_000_000
MOST_MEMBERS = 20_000
_UTF8_FLAG = 0x800
_ESCAPING = re.compile(r"\A/|:|(\A|/)\.\.[. ]*(/|\Z)")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)


def read_source(path: str, stored_at: str | None = None) -> Source:
    """Read a file, or raise BadFile. If it is `stored_at` another place, `path` is only what messages call it."""
    try:
        return Source(path, files.read(stored_at or path).text)
    except files.Unreadable as error:
        raise BadFile(path, str(error), error.readable) from None


def paths_below(folder: str) -> list[str]:
    """Return the files in the folder and in those below it, or raise BadFile."""
    errors: list[OSError] = []
    paths = list(files.files_below(folder, errors))
    if errors:
        raise BadFile(errors[0].filename, f"cannot read this folder: {errors[0].strerror}")
    return paths


def projects_at(path: str) -> list[RodinProject]:
    """Return the projects in a folder or a zip, or raise BadFile if there is none."""
    if os.path.isdir(path):
        projects = _projects_among(paths_below(path), read_source, is_zipped=False)
    else:
        projects = _projects_in_zip(path)
    if not projects:
        raise BadFile(path, "this holds no Rodin project: there is no .bum or .buc file")
    return projects


def _projects_among(paths: Iterable[str], read: Callable[[str], Source], is_zipped: bool) -> list[RodinProject]:
    """Return a project for each folder that has a .bum or .buc file among the paths."""
    folders, projects = defaultdict(list), []
    for path in sorted(paths):
        folders[os.path.dirname(path)].append(path)
    for folder, members in folders.items():
        if components := [path for path in members if path.lower().endswith(XML_EXTENSIONS)]:
            sources = {path: read(path) for path in components}
            others = [os.path.basename(path) for path in members if path not in sources]
            unread = []
            for path in (path for path in members if path.lower().endswith(PROOF_EXTENSIONS)):
                try:
                    sources[path] = read(path)
                except BadFile as error:
                    unread.append(f"{os.path.basename(path)} ({error})")
            projects.append(RodinProject(folder, sources, [*others, *unread], is_zipped))
    return projects


def _projects_in_zip(path: str) -> list[RodinProject]:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise BadFile(path, "this is neither a folder nor a zip")
        if status.st_size > LARGEST_ZIP:
            raise BadFile(path, f"this zip is larger than {LARGEST_ZIP // 10**6} MB: unpack it, and import the folder")
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch:
            members = _members_of(path, archive.infolist())

            def read(name: str) -> Source:
                with archive.open(members[name]) as member:
                    # It goes through a file so that it is decoded, or refused, as any other is.
                    copy = Path(scratch, "member")
                    copy.write_bytes(member.read(files.LARGEST_FILE + 1))
                return read_source(name, str(copy))

            return _projects_among(members, read, is_zipped=True)
    except _ZIP_FAULTS as error:
        reason = getattr(error, "strerror", None) or error
        raise BadFile(path, f"cannot read this as a folder or a zip: {reason}") from None


def _members_of(path: str, entries: Sequence[zipfile.ZipInfo]) -> dict[str, zipfile.ZipInfo]:
    """Return the zip's files by the path that messages show, without hidden ones. Raise BadFile if it is unsafe."""
    if len(entries) > MOST_MEMBERS:
        raise BadFile(path, f"this zip has more than {MOST_MEMBERS:,} members")
    if sum(entry.file_size for entry in entries) > LARGEST_UNPACKED:
        raise BadFile(path, f"this zip unpacks to more than {LARGEST_UNPACKED // 10**6:,} MB")
    members: dict[str, zipfile.ZipInfo] = {}
    for entry in entries:
        name = _name_of(entry)
        if _ESCAPING.search(name) or stat.S_ISLNK(entry.external_attr >> 16):
            raise BadFile(path, f"the member '{name}' is a link, or has a path that could lead out of the zip")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        is_wanted = parts and not name.endswith("/") and not any(part.startswith(".") for part in parts)
        if is_wanted and members.setdefault(os.path.join(path, *parts), entry) is not entry:
            raise BadFile(path, f"this zip has two members called '{name}'")
    return members


def _name_of(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):  # Many tools write UTF-8 without saying so.
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")
