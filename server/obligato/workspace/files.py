"""Reads and writes model files, keeping their encoding and line ends."""

import codecs
import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

LARGEST_FILE = 50_000_000
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Unreadable(Exception):
    def __init__(self, message: str, readable: str = "") -> None:
        """`readable` is the text before the fault."""
        super().__init__(message)
        self.readable = readable


class Stored(NamedTuple):
    text: str
    encoding: str = "utf-8"
    mark: bytes = b""


def read(path: str) -> Stored:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("this is not a regular file")
        if status.st_size > LARGEST_FILE:
            raise Unreadable(f"this file is larger than {LARGEST_FILE // 10**6} MB")
        data = Path(path).read_bytes()
    except (OSError, ValueError) as error:
        raise Unreadable(f"cannot read this file: {getattr(error, 'strerror', None) or error}") from None
    mark, encoding = next(((mark, name) for mark, name in MARKS if data.startswith(mark)), (b"", "utf-8"))
    data = data[len(mark) :]
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        # A guess at another encoding could turn one operator into another.
        message = f"the byte 0x{data[error.start]:02X} is not {encoding.upper()} text: save the file as UTF-8"
        raise Unreadable(message, data[: error.start].decode(encoding)) from None
    if "\0" in text:
        raise Unreadable(
            "this file holds a NUL character: it is binary, or UTF-16 with no byte order mark", text.partition("\0")[0]
        )
    return Stored(text, encoding, mark)


def write(path: str, old_text: str | None, text: str) -> None:
    """All or nothing. Raises OSError, also if the file has changed since it was read. None is for a new file."""
    if old_text is None:
        with open(path, "xb") as new:
            new.write(text.encode())
    else:
        replace_all([(path, old_text, text)])


def replace_all(changes: Iterable[tuple[str, str, str]]) -> None:
    """Of each path, its old text by its new. None is replaced until all are ready. Raises OSError, with the path."""
    with ExitStack() as cleanup:
        ready = []
        for path, old_text, text in changes:
            try:
                ready.append((prepared(target := os.path.realpath(path), old_text, text, cleanup), target))
            except (OSError, Unreadable) as error:
                raise OSError(0, getattr(error, "strerror", None) or str(error), path) from None
        for temporary, target in ready:
            os.replace(temporary, target)


def prepared(target: str, old_text: str, text: str, cleanup: ExitStack) -> str:
    """The path of a new file beside the target, to take its place."""
    if (stored := read(target)).text != old_text:
        raise OSError("it was changed by another program meanwhile")
    if not os.access(target, os.W_OK):
        raise OSError("it is read-only")
    handle, temporary = tempfile.mkstemp(dir=os.path.dirname(target), prefix=".obligato-")
    cleanup.callback(Path(temporary).unlink, missing_ok=True)
    with os.fdopen(handle, "wb") as file:
        file.write(stored.mark + text.encode(stored.encoding))
        file.flush()
        os.fsync(file.fileno())
    shutil.copymode(target, temporary)
    return temporary


def files_in(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.path for entry in entries if not entry.name.startswith(".") and not entry.is_dir())
    except (OSError, ValueError):
        return []


def files_below(folder: str, unreadable: list[OSError]) -> Iterator[str]:
    """Hidden files and folders are left out."""
    for parent, folders, names in os.walk(folder, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (os.path.join(parent, name) for name in sorted(names) if not name.startswith("."))
