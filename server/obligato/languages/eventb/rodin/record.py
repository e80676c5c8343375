"""Converts to and from obligato-rodin.json, the record that is kept beside the text.

It holds the bases of merges, and the sequents that Rodin has proved. Users commit it, so its format must stay readable.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from obligato.core.digests import digest_of_parts
from obligato.languages.eventb.rodin.companions import RECORD_NAME
from obligato.languages.eventb.rodin.merge import Base
from obligato.languages.eventb.rodin.proofs import Hypotheses, Proof, Proofs
from obligato.languages.eventb.rodin.tree import Fingerprint

FORMAT_VERSION = 1
LAST_IMPORT = "(last import)"
"""This counts as a place, beside the Rodin folders. A copy of the project that comes later may go back to its state."""


class BadRecord(Exception):
    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset


@dataclass(frozen=True)
class Entry:
    bases: Mapping[str, Base] = field(default_factory=dict)
    """These are listed by the place of the Rodin project, relative to the record."""
    proofs: Proofs = field(default_factory=Proofs)


Record = Mapping[str, Entry]
"""A record has an entry for the name of each component."""


def record_text(record: Record) -> str:
    components = {name: _with_checksum(name, _stored_entry(record[name])) for name in sorted(record)}
    return json.dumps({"version": FORMAT_VERSION, "components": components}, ensure_ascii=False, indent=1) + "\n"


def _checksum(name: str, stored: Any) -> str:
    return digest_of_parts([name, json.dumps(stored, sort_keys=True)])


def _with_checksum(name: str, stored: dict[str, Any]) -> dict[str, Any]:
    """Add a checksum to an entry. Each has its own, so that version control can merge changes to different ones."""
    return {"checksum": _checksum(name, stored), **stored}


def _stored_entry(entry: Entry) -> dict[str, Any]:
    places: dict[Base, list[str]] = {}
    for place in sorted(entry.bases):
        places.setdefault(entry.bases[place], []).append(place)
    sequents = entry.proofs.sequents.items()
    return {
        "bases": [
            {"places": names, "hints": base.hints, "elements": _stored_fingerprint("component", base.elements)}
            for base, names in places.items()
        ],
        "hypotheses": {name: _stored_hypotheses(part) for name, part in sorted(entry.proofs.shared.items())},
        "proved": {
            name: {**_stored_hypotheses(proof.hypotheses), "goal": proof.goal} for name, proof in sorted(sequents)
        },
    }


def _stored_fingerprint(key: str, fingerprint: Fingerprint) -> Any:
    """Return a fingerprint as JSON, with one line for each element.

    The elements are in lists because their order matters, and tools for JSON sort the keys of objects.
    """
    own = f"{key} = {fingerprint.content} {fingerprint.comment}".rstrip()
    return [own, *(_stored_fingerprint(*child) for child in fingerprint.children)] if fingerprint.children else own


def _stored_hypotheses(hypotheses: Hypotheses) -> dict[str, Any]:
    return {name: value for name, value in hypotheses._asdict().items() if value}


def read_record(text: str) -> Record:
    """Parse the text of a record, or raise BadRecord."""
    record = _read_cached(text)
    if isinstance(record, BadRecord):
        raise BadRecord(str(record), record.offset)
    return record


@lru_cache(maxsize=16)
def _read_cached(text: str) -> Record | BadRecord:
    """Parse a record. An error is returned and not raised, so that it is cached too."""
    try:
        stored = json.loads(text)
        version = stored["version"]
        if version != FORMAT_VERSION:
            advice = f"and this Obligato reads {FORMAT_VERSION}: upgrade Obligato"
            return BadRecord(f"{RECORD_NAME} has format version {json.dumps(version)}, {advice}")
        return {name: _loaded_entry(name, entry) for name, entry in stored["components"].items()}
    except json.JSONDecodeError as error:
        return _damaged(f"line {error.lineno} is not JSON", error.pos)
    except BadRecord as error:
        return error
    except (KeyError, TypeError, AttributeError, ValueError, RecursionError):
        return _damaged("it lacks the fields of a record")


def _damaged(reason: str, offset: int = 0) -> BadRecord:
    return BadRecord(f"{RECORD_NAME} is damaged ({reason}): restore it, or delete it and import again", offset)


def _loaded_entry(name: str, stored: dict[str, Any]) -> Entry:
    if stored.pop("checksum") != _checksum(name, stored):
        raise _damaged(f"what it says of {name} does not match its checksum")
    bases = {
        place: Base(_loaded_fingerprint(base["elements"])[1], tuple(base["hints"]))
        for base in stored["bases"]
        for place in base["places"]
    }
    shared = {key: _loaded_hypotheses(part) for key, part in stored["hypotheses"].items()}
    sequents = {key: Proof(_loaded_hypotheses(proof), proof["goal"]) for key, proof in stored["proved"].items()}
    return Entry(bases, Proofs(shared, sequents))


def _loaded_fingerprint(stored: Any) -> tuple[str, Fingerprint]:
    own, *children = [stored] if isinstance(stored, str) else stored
    key, _, digests = own.rpartition(" = ")
    content, _, comment = digests.partition(" ")
    return key, Fingerprint(content, comment, tuple(map(_loaded_fingerprint, children)))


def _loaded_hypotheses(stored: dict[str, Any]) -> Hypotheses:
    return Hypotheses(stored.get("parent", ""), stored.get("types", {}), tuple(stored.get("predicates", ())))
