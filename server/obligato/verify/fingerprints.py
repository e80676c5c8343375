"""Hashes what stays of a check when lines move, or when the project is checked out somewhere else.

Baselines store these hashes, so a change to what is hashed needs a new format version.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from obligato.core.checks import Check
from obligato.core.digests import digest
from obligato.core.messages import legible
from obligato.core.names import Declaration, Names, SymbolKind
from obligato.core.project import Project
from obligato.core.source import Location
from obligato.languages.api import names_in
from obligato.verify.verification import Verification

WORD = re.compile(r"\w+|\S")
DEFINITIONS = (SymbolKind.CONSTANT, SymbolKind.FUNCTION)


def relative(path: str, folder: str) -> str:
    """Return the path from the folder, with forward slashes, whichever links the two were reached through."""
    real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    try:
        return Path(os.path.relpath(real, os.path.realpath(folder))).as_posix()
    except ValueError:
        # They are on different drives.
        return Path(real).as_posix()


def digest_of_words(parts: Iterable[str]) -> str:
    """Return a hash of the words of the parts. Layout does not count."""
    text = "\n".join(" ".join(WORD.findall(part)) for part in parts)
    return digest(text, size=8)


def identity_of(check: Check, project: Project, folder: str) -> list[str]:
    """Return the parts of the check's identity, with its paths relative to the folder."""
    parts, pending = [], [check.identity, check.component]
    while pending:
        if isinstance(part := pending.pop(), tuple):
            pending += part
        else:
            is_path = isinstance(part, str) and part in project.sources
            parts.append(relative(str(part), folder) if is_path else legible(str(part)))
    return parts


class Claims:
    """Tells whether a check still asks the same, which its name does not."""

    def __init__(self, verification: Verification, folder: str) -> None:
        self.verification, self.folder = verification, folder
        self.definitions: dict[Location, list[Declaration]] = {}

    @cached_property
    def names(self) -> Names:
        return names_in(self.verification.language, self.verification.analysis)

    @cached_property
    def guards(self) -> dict[Check, set[str]]:
        labels = defaultdict(set)
        for guard in self.verification.analysis.guards:
            for check in guard.checks:
                labels[check].add(guard.label)
        return labels

    def of(self, check: Check) -> str:
        """Hash what the check asks. Other hypotheses are left out, or each new invariant would change every claim."""
        guards = sorted(text for label, text in check.hypotheses() if label in self.guards.get(check, ()))
        specification = sorted(check.specification.values())
        # A comment inside a claim hashes alike in Latin-1 and in UTF-8.
        texts = map(legible, [check.goal, *guards, *specification])
        identity = identity_of(check, self.verification.project, self.folder)
        return digest_of_words([*identity, *texts, *self.definitions_behind(check)])

    def failure_of(self, check: Check) -> str:
        """Return a hash of how the check fails, or nothing if it has no counterexample."""
        signature = check.failure_signature(self.verification.verdicts[check])
        return digest_of_words(signature) if signature else ""

    def definitions_behind(self, check: Check) -> list[str]:
        """Return the definitions that the check uses, since a claim of `safe` changes when `safe` does."""
        places, seen = [check.location, *(note.location for note in check.related)], set[Location]()
        while places:
            if (place := places.pop()) not in self.definitions:
                used = (use.declaration for use in self.names.uses(*place) if place.span.holds(use.span.start))
                self.definitions[place] = [declaration for declaration in used if declaration.kind in DEFINITIONS]
            new = {definition.extent for definition in self.definitions[place]} - seen
            seen |= new
            places += new
        return sorted(map(self.without_comments, seen))

    def without_comments(self, place: Location) -> str:
        text, (start, end), pieces = self.verification.project.sources[place.path].text, place.span, []
        for comment in sorted(span for span in self.names.comments(place.path) if start <= span.start < end):
            pieces.append(text[start : comment.start])
            start = comment.end
        return " ".join(WORD.findall(" ".join([*pieces, text[start:end]])))
