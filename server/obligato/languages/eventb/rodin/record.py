"""The file beside the text that holds the bases of merges, and the sequents that Rodin has proved."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from obligato.core.project import Project
from obligato.languages.api import Disk
from obligato.languages.eventb.checks.sequent import digest
from obligato.languages.eventb.rodin.merge import Base
from obligato.languages.eventb.rodin.proofs import Hypotheses, Proof, Proofs
from obligato.languages.eventb.rodin.tree import Fingerprint
from obligato.languages.eventb.syntax.reader import XML_EXTENSIONS
from obligato.languages.eventb.syntax.rodin import PROOF_EXTENSIONS

RECORD_NAME = "obligato-rodin.json"
FORMAT_VERSION = 1
LAST_IMPORT = "(last import)"
"""A place, beside those of Rodin folders. A copy of the project that is sent later may go back to that state."""


class BadRecord(Exception):
    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset


@dataclass(frozen=True)
class Entry:
    bases: Mapping[str, Base] = field(default_factory=dict)
    """By the place of the Rodin project, relative to the record."""
    proofs: Proofs = field(default_factory=Proofs)


Record = Mapping[str, Entry]
"""By component."""


def record_beside(path: str) -> str:
    return os.path.join(os.path.dirname(path), RECORD_NAME)


def dependency_files(given: Sequence[str], disk: Disk) -> Iterator[str]:
    """Those that may hold proofs. A fix can affect any component of a folder, so those of all are named."""
    for folder, is_xml in dict.fromkeys((os.path.dirname(p), p.lower().endswith(XML_EXTENSIONS)) for p in given):
        if is_xml:
            paths = [path for path in disk.files_in(folder) if path.lower().endswith(PROOF_EXTENSIONS)]
            stems = Counter(os.path.splitext(path)[0] for path in paths)
            yield from (path for path in paths if stems[os.path.splitext(path)[0]] > 1)
        else:
            yield os.path.join(folder, RECORD_NAME)


def models_of(project: Project) -> Project:
    """Without the files that are read only for the proofs in them."""
    sources = {
        path: source
        for path, source in project.sources.items()
        if path in project.given or not path.lower().endswith((RECORD_NAME, *PROOF_EXTENSIONS))
    }
    return replace(project, sources=sources)


def record_text(record: Record) -> str:
    components = {name: sealed(name, stored_entry(record[name])) for name in sorted(record)}
    return json.dumps({"version": FORMAT_VERSION, "components": components}, ensure_ascii=False, indent=1) + "\n"


def checksum(name: str, stored: Any) -> str:
    return digest([name, json.dumps(stored, sort_keys=True)])


def sealed(name: str, stored: dict[str, Any]) -> dict[str, Any]:
    """Each component by itself, so that version control can merge changes to different ones."""
    return {"checksum": checksum(name, stored), **stored}


def stored_entry(entry: Entry) -> dict[str, Any]:
    places: dict[Base, list[str]] = {}
    for place in sorted(entry.bases):
        places.setdefault(entry.bases[place], []).append(place)
    sequents = entry.proofs.sequents.items()
    return {
        "bases": [
            {"places": names, "hints": base.hints, "elements": stored_fingerprint("component", base.elements)}
            for base, names in places.items()
        ],
        "hypotheses": {name: stored_hypotheses(part) for name, part in sorted(entry.proofs.shared.items())},
        "proved": {
            name: {**stored_hypotheses(proof.hypotheses), "goal": proof.goal} for name, proof in sorted(sequents)
        },
    }


def stored_fingerprint(key: str, fingerprint: Fingerprint) -> Any:
    """A line an element. They are in lists, as their order matters, and tools for JSON sort the keys of objects."""
    own = f"{key} = {fingerprint.content} {fingerprint.comment}".rstrip()
    return [own, *(stored_fingerprint(*child) for child in fingerprint.children)] if fingerprint.children else own


def stored_hypotheses(hypotheses: Hypotheses) -> dict[str, Any]:
    return {name: value for name, value in hypotheses._asdict().items() if value}


def read_record(text: str) -> Record:
    """Raises BadRecord."""
    if isinstance(found := remembered_record(text), BadRecord):
        raise BadRecord(str(found), found.offset)
    return found


@lru_cache(maxsize=16)
def remembered_record(text: str) -> Record | BadRecord:
    try:
        stored = json.loads(text)
        if (version := stored["version"]) != FORMAT_VERSION:
            advice = f"and this Obligato reads {FORMAT_VERSION}: upgrade Obligato"
            return BadRecord(f"{RECORD_NAME} has format version {json.dumps(version)}, {advice}")
        return {name: loaded_entry(name, entry) for name, entry in stored["components"].items()}
    except json.JSONDecodeError as error:
        return damaged(f"line {error.lineno} is not JSON", error.pos)
    except BadRecord as error:
        return error
    except (KeyError, TypeError, AttributeError, ValueError, RecursionError):
        return damaged("it lacks the fields of a record")


def damaged(reason: str, offset: int = 0) -> BadRecord:
    return BadRecord(f"{RECORD_NAME} is damaged ({reason}): restore it, or delete it and import again", offset)


def loaded_entry(name: str, stored: dict[str, Any]) -> Entry:
    if stored.pop("checksum") != checksum(name, stored):
        raise damaged(f"what it says of {name} does not match its checksum")
    bases = {
        place: Base(loaded_fingerprint(base["elements"])[1], tuple(base["hints"]))
        for base in stored["bases"]
        for place in base["places"]
    }
    shared = {key: loaded_hypotheses(part) for key, part in stored["hypotheses"].items()}
    sequents = {key: Proof(loaded_hypotheses(proof), proof["goal"]) for key, proof in stored["proved"].items()}
    return Entry(bases, Proofs(shared, sequents))


def loaded_fingerprint(stored: Any) -> tuple[str, Fingerprint]:
    own, *children = [stored] if isinstance(stored, str) else stored
    key, _, digests = own.rpartition(" = ")
    content, _, comment = digests.partition(" ")
    return key, Fingerprint(content, comment, tuple(map(loaded_fingerprint, children)))


def loaded_hypotheses(stored: dict[str, Any]) -> Hypotheses:
    return Hypotheses(stored.get("parent", ""), stored.get("types", {}), tuple(stored.get("predicates", ())))
