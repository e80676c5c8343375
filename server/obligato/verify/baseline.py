"""Reads and writes the file in which a team records the failing checks that it accepts for now.

Its first line is a header, and each further line is one entry.
"""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from obligato.core.codes import Code
from obligato.core.messages import listing
from obligato.core.outcomes import Failure, Outcome, Refuted, display_status
from obligato.core.problems import Problem
from obligato.core.source import Location, Source
from obligato.core.verdicts import Reachability, Verdict

FORMAT_VERSION = 2
HEADER = "obligato-baseline"
# An entry excuses nothing graver than what it records. Which limit a check runs into may vary from run to run.
GRAVITY = {"cut short": 0, "unknown": 0, "skipped": 1, "refuted": 2, "unexpectedly valid": 2, "refuted by a run": 3}


class Entry(NamedTuple):
    file: str
    """The path is relative to the baseline."""
    component: str
    name: str
    """The name is only for people. UCLID5 renumbers names, so it is `claim` that is matched."""
    status: str
    claim: str
    failure: str = ""
    """This is a hash of how the check fails. It is empty with no counterexample, and in a file of version 1."""

    @property
    def check(self) -> tuple[str, str, str]:
        return self.file, self.component, self.name

    def excuses(self, other: "Entry") -> bool:
        if self.failure and other.failure and self.failure != other.failure:
            return False
        return (self.file, self.claim) == (other.file, other.claim) and GRAVITY[self.status] >= GRAVITY[other.status]


FIELDS = {1: ("file", "component", "name", "status", "claim"), 2: Entry._fields}
"""The fields of an entry, by format version."""


class BadBaseline(Exception):
    def __init__(self, location: Location, message: str) -> None:
        super().__init__(message)
        self.problem = Problem(Code.BASELINE, location, message)


def status_for(outcome: Outcome, verdict: Verdict) -> str | None:
    """Return None for what needs no excuse, and for what can have none, such as a vacuous proof."""
    if isinstance(outcome, Refuted) and verdict.triage and verdict.triage.reachability is Reachability.REACHABLE:
        return "refuted by a run"
    return display_status(outcome).label if isinstance(outcome, Failure) else None


def text_of(entries: Iterable[Entry], newline: str = "\n") -> str:
    lines = [{HEADER: FORMAT_VERSION}, *(entry._asdict() for entry in sorted(entries))]
    text = "".join(json.dumps(line, ensure_ascii=False) + newline for line in lines)
    # What is left of a file name that is not UTF-8 becomes a JSON escape.
    return text.encode("utf-8", "backslashreplace").decode()


def entries_in(source: Source) -> list[tuple[Entry, Location]]:
    """Return each entry with its place. Raises BadBaseline."""
    spans = (source.line_span(line) for line in range(len(source.line_starts)))
    places = [Location(source.path, span) for span in spans if source[span].strip()]
    first = places[0] if places else Location(source.path, source.line_span(0))
    if type(version := object_in(source[first.span]).get(HEADER)) is not int:
        raise BadBaseline(first, f"this is not a baseline: it must start with {text_of(()).strip()}")
    if version not in FIELDS:
        raise BadBaseline(
            first, f"this has format version {version}, and this Obligato reads {listing(map(str, FIELDS))}"
        )
    return [(entry_at(source, place, FIELDS[version]), place) for place in places[1:]]


def object_in(line: str) -> dict[str, object]:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def entry_at(source: Source, place: Location, names: Sequence[str]) -> Entry:
    fields = object_in(source[place.span])
    if fields.keys() != set(names) or not all(isinstance(value, str) for value in fields.values()):
        raise BadBaseline(place, f"this line is damaged: expected a JSON object with {listing(names)}")
    if (entry := Entry(**{name: str(value) for name, value in fields.items()})).status not in GRAVITY:
        raise BadBaseline(place, f"this status cannot be excused: expected {listing(map(repr, GRAVITY), 'or')}")
    return entry
