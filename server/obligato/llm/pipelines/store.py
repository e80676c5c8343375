"""Writes the folder of a synthesis. It replaces no file but one that it wrote, and that nobody has edited."""

import os
import re
from itertools import count
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from obligato.core import files
from obligato.core.digests import digest
from obligato.core.messages import legible
from obligato.llm.schemas import faults_in
from obligato.requirements.document import Document

_RUN_FILE = "obligato-run.json"


class RunFolderError(Exception):
    """The folder cannot be used. The message says why."""


class Decision(BaseModel):
    question: str
    answer: str
    is_assumed: bool

    def __str__(self) -> str:
        return f"{self.question} {self.answer}"


class Run(BaseModel):
    """Holds the contents of obligato-run.json, from which a run can be resumed."""

    model_config = ConfigDict(extra="forbid")
    version: Literal[1] = 1
    language: str
    requirements: str
    """This is a digest of the requirements."""
    stem: str
    decisions: list[Decision] | None = None
    plan: dict[str, Any] | None = None
    finished: list[str] = []
    written: list[str] = []
    """These are the digests of the texts that this run wrote."""


def _digest_as_written(text: str) -> str:
    """Return the hash of a text as a new file would hold it."""
    return digest(legible(text))


def _stem_for(name: str, folder: str) -> str:
    """Return an identifier, made from the name, with which no file name in the folder starts."""
    word = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:40]
    word = word if word[:1].isalpha() else f"model_{word}".rstrip("_")
    taken = [entry.lower() for entry in os.listdir(folder)]
    stems = (f"{word}{n + 1 if n else ''}" for n in count())
    return next(s for s in stems if not any(re.match(rf"{s.lower()}([-.]|_[0-9]+\.)", entry) for entry in taken))


class RunFolder:
    """Reads and writes the folder of one run. Every method may raise RunFolderError."""

    def __init__(self, folder: str, language: str, name: str, document: Document) -> None:
        self.folder = os.path.abspath(folder)
        wanted = _digest_as_written(repr([*map(tuple, document.requirements), document.background]))
        try:
            os.makedirs(self.folder, exist_ok=True)
            self.saved = self.text(_RUN_FILE)
            if self.saved is None:
                self.run = Run(language=language, requirements=wanted, stem=_stem_for(name, self.folder))
            else:
                self.run = Run.model_validate_json(self.saved)
        except OSError as error:
            raise RunFolderError(f"cannot write to {folder}: {error.strerror}") from None
        except ValidationError as error:
            raise self.unreadable(faults_in(error)) from None
        if not re.fullmatch(r"[A-Za-z]\w*", self.run.stem):
            raise self.unreadable("its stem is not a name")
        if (self.run.language, self.run.requirements) != (language, wanted):
            other = f"a run for {self.run.language}" if self.run.language != language else "a run on other requirements"
            raise RunFolderError(f"{folder} holds {other}: choose another folder")
        self.save()

    def unreadable(self, reason: str) -> RunFolderError:
        return RunFolderError(f"{self.path(_RUN_FILE)} cannot be resumed ({reason}): choose another folder")

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def text(self, name: str) -> str | None:
        try:
            return files.read(self.path(name)).text if os.path.lexists(self.path(name)) else None
        except files.Unreadable as error:
            raise RunFolderError(f"{self.path(name)}: {error}") from None

    def is_finished(self, name: str) -> bool:
        """Return whether the file needs no more work. One that the user has edited is theirs, and needs none."""
        text = self.text(name)
        return text is not None and (name in self.run.finished or _digest_as_written(text) not in self.run.written)

    def put(self, name: str, old: str | None, text: str) -> None:
        try:
            files.write(self.path(name), old, text)
        except OSError as error:
            raise RunFolderError(f"cannot write {self.path(name)}: {error.strerror or error}") from None

    def save(self) -> None:
        if (text := self.run.model_dump_json(indent=1) + "\n") != self.saved:
            self.put(_RUN_FILE, self.saved, text)
            self.saved = text

    def write(self, name: str, text: str) -> None:
        if (old := self.text(name)) is not None and _digest_as_written(old) not in self.run.written:
            raise RunFolderError(
                f"{self.path(name)} was edited meanwhile, and is left as it is: run again to go on from it"
            )
        if old != text:
            # Noted first, so that a run that is killed in between still knows the file for its own.
            self.run.written.append(_digest_as_written(text))
            self.save()
            self.put(name, old, text)

    def finish(self, name: str) -> None:
        if name not in self.run.finished:
            self.run.finished.append(name)
        self.save()
