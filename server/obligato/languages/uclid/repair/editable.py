"""Lets an atomic function find the parts of a model that it edits."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from obligato.core.checks import Check
from obligato.languages.uclid.checks.analysis import UclidAnalysis
from obligato.languages.uclid.checks.command_check import UclidCheck
from obligato.languages.uclid.repair.outline import Outline
from obligato.languages.uclid.syntax import ast
from obligato.repair.functions import InvalidEdit
from obligato.syntax.trees import Node

_Kind = TypeVar("_Kind", bound=Node)


class EditableModel(UclidAnalysis):
    """Some analysed files, with their statements."""

    @cached_property
    def checks(self) -> Sequence[UclidCheck]:
        """Return all the checks, since an edit to a library must not break the models that use it."""
        return self.all_checks

    @cached_property
    def further_checks(self) -> Sequence[UclidCheck]:
        return ()

    @cached_property
    def outlines(self) -> list[Outline]:
        return [Outline(lowered, self.project) for lowered in self.lowered]

    def modules(self, name: str) -> list[ast.Module]:
        """Return the parts of the module, since modules of one name are one module, or raise InvalidEdit."""
        parts = [module for lowered in self.lowered for module in lowered.modules if module.name.text == name]
        if not parts:
            raise InvalidEdit(f"there is no module {name}")
        return parts

    def module(self, name: str) -> ast.Module:
        """Return the part of the module that new text goes into."""
        return max(self.modules(name), key=lambda module: (module.path in self.project.given, len(module.declarations)))

    def nodes(self, *kinds: type[_Kind]) -> Iterator[_Kind]:
        return (spot.node for outline in self.outlines for spot in outline.of_kind(*kinds))

    @cached_property
    def verified_procedures(self) -> set[tuple[str, str]]:
        return {(job.program.main.name, job.command.procedure) for job in self.jobs}

    def with_siblings(self, check: UclidCheck) -> Sequence[Check]:
        """Return the checks of the same claim in the same command."""
        return [other for other in self.checks if other.job is check.job and other.slot.site == check.slot.site]
