"""Defines the atomic functions that fix static errors.

The docstring of each class is part of the schema that an LLM is given.
"""

import re
from collections.abc import Iterator
from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from obligato.core.codes import Code
from obligato.core.edits import Edit, insertion
from obligato.core.messages import counted, listing, shortened
from obligato.core.source import Location, Source, Span
from obligato.languages.uclid.repair.editable import EditableModel
from obligato.languages.uclid.repair.functions import NAME, checked
from obligato.languages.uclid.repair.insertions import into
from obligato.languages.uclid.repair.retyping import SWAPS
from obligato.languages.uclid.syntax import ast
from obligato.languages.uclid.syntax.parser import parse
from obligato.repair.functions import AtomicFunction, InvalidEdit, Place, Placed
from obligato.syntax.trees import Node


def _checked_type(text: str) -> str:
    """Return the text if it is one type, or raise InvalidEdit."""
    file = parse(Source("argument", f"module m {{ var v : {text}; }}"))
    if file.problems or re.search(r";|/[/*]", text):
        raise InvalidEdit(f"'{text}' is not one type")
    return text


class Change(Place):
    old: str
    new: str
    is_type: bool = False


class Declaration(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    kind: Literal["var", "input"]
    name: str = Field(pattern=NAME)
    type: str


class RepairTypes(AtomicFunction):
    """Changes literals, operators and types, puts holes for expressions, and declares variables."""

    is_static_fix: ClassVar[bool] = True
    function: Literal["repairTypes"] = "repairTypes"
    module: str
    changes: tuple[Change, ...] = ()
    declarations: tuple[Declaration, ...] = ()

    @property
    def title(self) -> str:
        steps = [f"declare {new.kind} {new.name} : {new.type}" for new in self.declarations]
        steps += [f"change {shortened(change.old, 24)} to {change.new}" for change in self.changes]
        if len(steps) < 3:
            text = listing(steps)
        else:
            text = f"fix the types of {self.module} with {counted(len(steps), 'change')}"
        return text[:1].upper() + text[1:]

    @property
    def is_guess(self) -> bool:
        retypes = any(change.is_type and change.old != "??" for change in self.changes)
        return retypes or any(new.kind == "input" for new in self.declarations)

    def edits(self, model: EditableModel) -> Iterator[Edit]:
        if not any(problem.is_error for lowered in model.lowered for problem in lowered.problems):
            raise InvalidEdit("the model has no error to fix")
        project, module = model.project, model.module(self.module)
        nodes = [node for part in model.modules(self.module) for node in part.walk()]
        for change in self.changes:
            same = (
                node for node in nodes if node.path and project.sources[node.path][node.location.span] == change.old
            )
            node = change.among(same, project, f"'{change.old}'")
            if SWAPS.get(change.old) == change.new:
                yield Edit(node.location, change.new)
            else:
                yield Edit(node.location, _checked_type(change.new) if change.is_type else checked(change.new))
        if lines := [f"{new.kind} {new.name} : {_checked_type(new.type)};" for new in self.declarations]:
            yield into(project.sources[module.path], module, module.declaration_list.of_kind(ast.Variables), lines)


class CorrectPrime(Placed):
    """Adds the prime that a target in `next` lacks, or removes one that does not belong."""

    is_static_fix: ClassVar[bool] = True
    function: Literal["correctPrime"] = "correctPrime"
    primed: bool

    @property
    def title(self) -> str:
        return f"{'Add' if self.primed else 'Remove'} the prime on line {self.line}"

    def edits(self, model: EditableModel) -> list[Edit]:
        places = (Node("", p.location.path, *p.location.span) for p in model.problems if p.code is Code.PRIME)
        node = self.among(places, model.project, "misplaced prime")
        text = model.project.sources[node.path][node.location.span]
        if not re.fullmatch(r"\w+" if self.primed else r"\w+'", text):
            raise InvalidEdit(f"'{text}' is not a plain name")
        if self.primed:
            return [insertion(node.path, node.end, "'")]
        return [Edit(Location(node.path, Span(node.end - 1, node.end)), "")]
