"""Decides which modules run as a main module, and with which commands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from obligato.core.project import Project
from obligato.core.source import Location
from obligato.languages.uclid.checks.further import Covered, Planner
from obligato.languages.uclid.checks.jobs import Job
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.semantics.program import Command, Program


@dataclass(eq=False)
class System:
    """A module with its instances, and all the commands that run on it."""

    lowered: Lowered
    program: Program
    jobs: Sequence[Job]
    restated: dict[int, int]
    """For the site of a property of an instance, this gives the site of one of the main module that says the same."""

    @property
    def location(self) -> Location:
        return self.lowered.sites[self.lowered.module_sites[self.program.main.name]].location


def systems_of(models: Sequence[Lowered], project: Project) -> list[System]:
    """Return the main module of each model, and then each other module of the given files that has to run by itself.

    That is one with commands of its own, or one whose claims no instance and no `import` gets checked.
    """
    covered, systems = Covered(), list[System]()

    def add(lowered: Lowered, program: Program, asked: Sequence[Command], is_main: bool) -> None:
        planner = Planner(lowered, program, asked, project.given)
        commands = [*asked, *planner.commands(covered, is_main)]
        jobs = [Job(lowered, program, command, commands, project) for command in commands]
        if jobs or is_main:
            systems.append(System(lowered, program, jobs, planner.restated))

    for lowered in models:
        if lowered.program and lowered.commands:
            add(lowered, lowered.program, lowered.commands, is_main=True)
    planned = {system.location for system in systems}
    others = sorted(_given_modules(models, project), key=lambda one: not one[0].controls[one[1]])
    for lowered, name, location in others:
        if location not in planned:
            planned.add(location)
            add(lowered, lowered.program_of(name), lowered.controls[name], is_main=False)
    return systems


def _given_modules(models: Sequence[Lowered], project: Project) -> Iterator[tuple[Lowered, str, Location]]:
    """Yield each module before those that it may hold instances of."""
    for lowered in models:
        if lowered.program:
            for name in reversed(lowered.scopes):
                location = lowered.sites[lowered.module_sites[name]].location
                if location.path in project.given:
                    yield lowered, name, location
