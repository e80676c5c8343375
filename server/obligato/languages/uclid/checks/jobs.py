"""Binds a command to the program that it runs on, and makes the task that runs it."""

import pickle
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from obligato.core.digests import digest
from obligato.core.project import Project
from obligato.core.source import Location
from obligato.core.tasks import Task
from obligato.languages.uclid.checks.influence import Influence
from obligato.languages.uclid.checks.plan import Slot, sites_checked_by, slots, traces_for
from obligato.languages.uclid.engine import commands
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.semantics.program import Command, Program

# However many checks a command has, it is stopped after the time for this many.
_MOST_CHECKS_WORTH = 30


class Job:
    """One command. All its checks share a task, so that they share a solver."""

    def __init__(
        self, lowered: Lowered, program: Program, command: Command, all_commands: Sequence[Command], project: Project
    ) -> None:
        """Make the job. `all_commands` are those that run on the same program."""
        self.lowered, self.program, self.command, self.project = lowered, program, command, project
        self.identities: dict[int, Hashable] = {}
        self.is_asked = any(command is other for other in lowered.commands)
        """This is true of what running the model means: a command of its main module, or the default one."""
        namesakes = [other for other in all_commands if other.label == command.label]
        self.identity: Hashable = lowered.model.files, command.label, namesakes.index(command)
        if program is not lowered.program:
            self.identity = self.identity, program.main.name

    @cached_property
    def slots(self) -> list[Slot]:
        return list(slots(self.program, self.command))

    @cached_property
    def sites(self) -> set[int]:
        return sites_checked_by(self.program, self.command)

    @cached_property
    def traces(self) -> int:
        return traces_for(self.program, self.command)

    @property
    def location(self) -> Location:
        return self.lowered.sites[self.command.site].location

    @cached_property
    def influence(self) -> Influence:
        return Influence(self.program, self.command)

    @cached_property
    def packed(self) -> bytes:
        return pickle.dumps((self.program, self.command))

    @cached_property
    def task(self) -> Task[commands.Report]:
        worth = min(len(self.slots) + 1, _MOST_CHECKS_WORTH)
        return Task(digest(self.packed), partial(commands.perform, self.packed), checks=worth)

    @cached_property
    def recurring(self) -> set[int]:
        """Return the sites that are checked again at each step."""
        return {s.site for s in slots(self.program, replace(self.command, kind="auto", depth=0)) if s.phase == "beyond"}

    def shown_at(self, site: int) -> Location:
        """Return where a site is shown.

        One in a file that is not reported on is shown at the command, if that one is.
        """
        place, given = self.lowered.sites[site].location, self.project.given
        if place.path in given or self.command.is_further or self.location.path not in given:
            return place
        return self.location

    def text_at(self, location: Location) -> str:
        return " ".join(self.project.sources[location.path][location.span].split())
