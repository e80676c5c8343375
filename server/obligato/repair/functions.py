"""The base classes of the atomic functions, which are the edits that a fix is made of.

They are apart from the protocol, so that only a search for fixes waits for pydantic to load.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, StrEnum
from types import ModuleType
from typing import Any, ClassVar, Literal, Protocol, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from obligato.core.edits import Edit
from obligato.core.problems import Problem, UnknownName
from obligato.core.project import Project
from obligato.core.source import Location
from obligato.core.tasks import Budget
from obligato.syntax.trees import Node

_Node = TypeVar("_Node", bound=Node)


class InvalidEdit(Exception):
    """The arguments of a function do not fit the model."""


class Group(StrEnum):
    MODEL = "model"
    PROOF = "proof"
    JOINT = "joint"
    INFORMATION = "information"


class Reach(IntEnum):
    """How much of the model's behaviour a function may change, from least to most."""

    NONE = 0
    GUARD = 1
    NEW_ACTION = 2
    REWRITE = 3


class AtomicFunction(BaseModel):
    """A typed, deterministic edit."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)
    group: ClassVar[Group] = Group.MODEL
    reach: ClassVar[Reach] = Reach.NONE
    is_static_fix: ClassVar[bool] = False
    """If this is set, the function repairs only static errors."""
    may_be_repeated: ClassVar[bool] = False
    """One place may lack several of what it adds, so a fix that mends only some failures is given more calls of it."""
    function: str

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def is_guess(self) -> bool:
        """Return whether no check can tell that the edit is what the author means."""
        return False

    def edits(self, model: Any) -> Iterable[Edit]:
        """Return the edits to `model`, which is the language's Repairable. Raises InvalidEdit."""
        raise NotImplementedError

    @classmethod
    def name_in_rules(cls) -> str:
        return str(cls.model_fields["function"].default)


Plan: TypeAlias = tuple[AtomicFunction, ...]


def functions_in(module: ModuleType) -> list[type[AtomicFunction]]:
    """Return the atomic functions that the module defines, except those that only serve as a base."""
    classes = [item for item in vars(module).values() if getattr(item, "__module__", "") == module.__name__]
    functions = [item for item in classes if isinstance(item, type) and issubclass(item, AtomicFunction)]
    return [function for function in functions if not function.model_fields["function"].is_required()]


class Question(AtomicFunction):
    """A function that changes nothing, with which an LLM asks for information."""

    group: ClassVar[Group] = Group.INFORMATION

    def edits(self, model: Any) -> Iterable[Edit]:
        return ()

    def answer(self, model: Any, budget: Budget) -> str:
        raise NotImplementedError


class Place(BaseModel):
    """For a language whose statements have no labels."""

    model_config = AtomicFunction.model_config
    line: int = Field(ge=1)
    column: int | None = None
    """Needed only where the line has several."""
    file: str | None = None
    """Its name, in a model of several files."""

    def among(self, nodes: Iterable[_Node], project: Project, what: str) -> _Node:
        """Return the first of the nodes that starts at this place. Raises InvalidEdit."""
        for node in nodes:
            line, column = project.sources[node.path].position(node.start)
            in_file = self.file in (None, os.path.basename(node.path))
            if in_file and line + 1 == self.line and self.column in (None, column + 1):
                return node
        raise InvalidEdit(f"no {what} starts on line {self.line}")


class Placed(Place, AtomicFunction):
    pass


def place_of(location: Location, project: Project) -> dict[str, Any]:
    """Return the arguments with which a Placed function finds what starts at the location."""
    line, column = project.sources[location.path].position(location.span.start)
    return {"line": line + 1, "column": column + 1, "file": os.path.basename(location.path)}


class _AnalysedModel(Protocol):
    @property
    def project(self) -> Project: ...

    @property
    def problems(self) -> Sequence[Problem]: ...


class CorrectName(Placed):
    """Replaces a name that is not declared, wherever its file has that error."""

    is_static_fix: ClassVar[bool] = True
    function: Literal["correctName"] = "correctName"
    name: str = Field(pattern=r"^\w+'?$")

    @property
    def title(self) -> str:
        return f"Change the name to {self.name}"

    def edits(self, model: _AnalysedModel) -> Iterable[Edit]:
        unknown: dict[Node, Problem] = {}
        for problem in model.problems:
            if isinstance(problem.details, UnknownName):
                unknown[Node("", problem.location.path, *problem.location.span)] = problem
        chosen = unknown[self.among(unknown, model.project, "unknown name")]
        places = [
            problem.location
            for problem in unknown.values()
            if problem.message == chosen.message and problem.location.path == chosen.location.path
        ]
        return [Edit(location, self.name) for location in dict.fromkeys(places)]


def corrections(problem: Problem, project: Project) -> Iterator[Plan]:
    """Yield a plan for each declared name that an unknown one may be meant as."""
    names = (name for name in problem.similar_names if name.removesuffix("'").isidentifier())
    return ((CorrectName(**place_of(problem.location, project), name=name),) for name in names)
