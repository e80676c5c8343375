"""Verifies new text for the end of a file, such as a refinement, while it is only in memory. Only `save` writes."""

import asyncio
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from obligato.core import files
from obligato.core.checks import Check
from obligato.core.messages import counted
from obligato.core.outcomes import display_status
from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.source import Location, Source
from obligato.core.statuses import DisplayStatus, tally
from obligato.executor.scheduler import Scheduler
from obligato.languages.api import Language
from obligato.repair.repairer import Repairer
from obligato.verify.verification import Verification


@dataclass(frozen=True)
class Addition:
    """The place at the end of a file where new text may go. Each method is given the text to try there."""

    language: Language
    project: Project
    scheduler: Scheduler
    path: str
    """The file need not exist yet."""

    @cached_property
    def old(self) -> Source:
        return self.project.sources.get(self.path) or Source(self.path, "")

    @cached_property
    def prefix(self) -> str:
        """Return what the file has before the new text: its old text, and an empty line."""
        text, newline = self.old.text, self.old.newline
        if not text or text.endswith(2 * newline):
            return text
        return text + newline if text.endswith(newline) else text + 2 * newline

    def owns(self, location: Location) -> bool:
        """Return whether the location is in the new text."""
        return location.path == self.path and location.span.start >= len(self.prefix)

    def text_in(self, verification: Verification) -> str:
        return verification.project.sources[self.path].text[len(self.prefix) :]

    def checks_in(self, verification: Verification) -> list[Check]:
        return [check for check in verification.own_checks if self.owns(check.location)]

    def problems_in(self, verification: Verification) -> list[Problem]:
        return [problem for problem in verification.problems if self.owns(problem.location)]

    async def analysed(self, text: str) -> Verification:
        """Analyse the file with the text added, and the files that depend on it if the language can tell which."""

        def analyse() -> Verification:
            sources = {**self.project.sources, self.path: Source(self.path, self.prefix + text)}
            if isinstance(self.language, Repairer):
                project = self.language.with_dependents(replace(self.project, sources=sources), [self.path])
            else:
                project = replace(self.project, sources=sources, given=(self.path,))
            return Verification(self.language, project, self.scheduler)

        return await asyncio.to_thread(analyse)

    async def verified(self, text: str) -> Verification:
        """Decide the checks in the text, and look for contradictory assumptions that would make them vacuous."""
        verification = await self.analysed(text)
        await verification.decide_all(self.checks_in(verification))
        await verification.find_contradictions()
        return verification

    def save(self, text: str) -> None:
        """Write the file. Raises OSError, also if the file has appeared or changed meanwhile."""
        expected_on_disk = self.old.text if self.path in self.project.sources else None
        files.write(self.path, expected_on_disk, self.prefix + text)

    def statuses(self, verification: Verification) -> Counter[DisplayStatus]:
        """Count the outcomes of the new checks, as if the older checks that they rest on were all proved."""
        return Counter(display_status(verification.outcomes.own(check)) for check in self.checks_in(verification))


def proof_summary_of(statuses: Counter[DisplayStatus]) -> str:
    if not (total := statuses.total()):
        return "no obligation to prove"
    text = f"{statuses[DisplayStatus.PROVED]} of {counted(total, 'obligation')} proved"
    others = tally(Counter({status: count for status, count in statuses.items() if status is not DisplayStatus.PROVED}))
    return f"{text}; {others}" if others else text
