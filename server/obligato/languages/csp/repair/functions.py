"""Defines the atomic functions of CSP#: the typed edits that a fix is made of.

A function only returns edits; the gate then verifies them. A `Placed` function has a `line` and a `column`, and
`among` picks the node that starts there. An LLM reads the docstring of each function as its description.
"""

import re
from collections.abc import Sequence
from itertools import count
from typing import ClassVar, Literal, Protocol

from pydantic import Field

from obligato.core.edits import Edit, insertion
from obligato.core.messages import listing, shortened
from obligato.core.project import Project
from obligato.core.source import Location, Source, Span
from obligato.languages.csp.repair.expressions import conjunct, expression_in
from obligato.languages.csp.repair.outline import Outline
from obligato.languages.csp.syntax import ast
from obligato.repair.functions import AtomicFunction, InvalidEdit, Placed, Reach

_NAME = r"^[A-Za-z_]\w*$"
_PROCESS_CALL = r"^[A-Za-z_]\w*(\([-+*\w, ]*\))?$"


class _Model(Protocol):
    """This is what an edit needs to know of the files that it changes."""

    @property
    def project(self) -> Project: ...

    @property
    def outlines(self) -> Sequence[Outline]: ...

    def source_called(self, name: str) -> Source | None: ...


def _checked(text: str) -> str:
    """Return the text, or raise InvalidEdit if it is not one expression."""
    expression_in(text)
    return text


class StrengthenGuard(Placed):
    """Lets the event at this line and column happen only under a further condition."""

    reach: ClassVar[Reach] = Reach.GUARD
    may_be_repeated: ClassVar[bool] = True
    function: Literal["strengthenGuard"] = "strengthenGuard"
    event: str = Field(pattern=_NAME)
    condition: str

    @property
    def title(self) -> str:
        return f"Guard {self.event} with {shortened(self.condition, 100)}"

    def edits(self, model: _Model) -> list[Edit]:
        outline_of = {
            node: outline
            for outline in model.outlines
            for node in outline.of_kind(ast.Step)
            if outline.event_name(node) == self.event
        }
        event = self.among(outline_of, model.project, f"event {self.event}")
        outline = outline_of[event]
        parent = outline.parents[event]
        if not isinstance(parent, ast.Guard):
            return [insertion(event.path, event.start, f"[{_checked(self.condition)}] ")]
        test = parent.test
        return [Edit(test.location, f"{conjunct(outline.text(test))} && {conjunct(self.condition)}")]


class ReplaceTest(Placed):
    condition: str

    def edits(self, model: _Model) -> list[Edit]:
        tests = (test for outline in model.outlines for test in outline.tests())
        return [Edit(self.among(tests, model.project, "test").location, _checked(self.condition))]


class RelaxGuard(ReplaceTest):
    """Replaces the test at this line and column by a weaker one."""

    reach: ClassVar[Reach] = Reach.REWRITE
    function: Literal["relaxGuard"] = "relaxGuard"

    @property
    def title(self) -> str:
        return f"Relax the guard on line {self.line} to {shortened(self.condition, 100)}"


class CorrectGuard(ReplaceTest):
    """Replaces the test at this line and column: of a guard, an `if`, a `case` or a `while`."""

    reach: ClassVar[Reach] = Reach.REWRITE
    function: Literal["correctGuard"] = "correctGuard"

    @property
    def title(self) -> str:
        return f"Change the test on line {self.line} to {shortened(self.condition, 100)}"


class CorrectUpdate(Placed):
    """Replaces the assignment at this line and column, or an argument of a process."""

    reach: ClassVar[Reach] = Reach.REWRITE
    function: Literal["correctUpdate"] = "correctUpdate"
    update: str

    @property
    def title(self) -> str:
        return f"Change the update on line {self.line} to {shortened(self.update, 100)}"

    def edits(self, model: _Model) -> list[Edit]:
        updates = (node for outline in model.outlines for node in outline.updates())
        return [Edit(self.among(updates, model.project, "update").location, _checked(self.update))]


class CorrectInitialValue(AtomicFunction):
    """Sets the value that a variable starts with."""

    reach: ClassVar[Reach] = Reach.REWRITE
    function: Literal["correctInitialValue"] = "correctInitialValue"
    variable: str = Field(pattern=_NAME)
    value: str

    @property
    def title(self) -> str:
        return f"Start {self.variable} at {shortened(self.value)}"

    def edits(self, model: _Model) -> list[Edit]:
        nodes = (node for outline in model.outlines for node in outline.declarations if isinstance(node, ast.Variable))
        node = next((node for node in nodes if node.name.text == self.variable), None)
        if not node:
            raise InvalidEdit(f"there is no variable {self.variable}")
        old, value = node.initial, _checked(self.value)
        return [Edit(old.location, value) if old else insertion(node.path, node.end, f" = {value}")]


class DeclareVariable(Placed):
    """Declares the variable that is used at this line and column, after the file's other variables."""

    is_static_fix: ClassVar[bool] = True
    function: Literal["declareVariable"] = "declareVariable"
    variable: str = Field(pattern=_NAME)
    value: str

    @property
    def title(self) -> str:
        return f"Declare var {self.variable} = {self.value}"

    @property
    def is_guess(self) -> bool:
        return True

    def edits(self, model: _Model) -> list[Edit]:
        outline_of = {
            node: outline
            for outline in model.outlines
            for node in outline.parents
            if node.kind == "NAME" and node.text == self.variable
        }
        use = self.among(outline_of, model.project, f"use of {self.variable}")
        outline, source = outline_of[use], model.project.sources[use.path]
        line = f"var {self.variable} = {_checked(self.value)};"
        if others := [
            node for node in outline.declarations if isinstance(node, ast.Variable) and node.path == use.path
        ]:
            # A declaration's node ends before its semicolon, which may be on a later line, or missing.
            end = source.line_around(max(source.text.find(";", others[-1].end), others[-1].end)).end
            return [insertion(use.path, end, source.newline + line)]
        return [insertion(use.path, outline.owner(use).start, line + source.newline)]


class AddInvariant(AtomicFunction):
    """Asserts, at the end of a file, that every state of a process satisfies each predicate."""

    function: Literal["addInvariant"] = "addInvariant"
    file: str
    process: str = Field(pattern=_PROCESS_CALL)
    predicates: tuple[str, ...] = Field(min_length=1)

    @property
    def title(self) -> str:
        return f"Assert {listing(self.predicates, limit=3)} of {self.process}"

    def edits(self, model: _Model) -> list[Edit]:
        source = model.source_called(self.file)
        if not source:
            raise InvalidEdit(f"there is no file {self.file}")
        taken = {word for other in model.project.sources.values() for word in re.findall(r"\binv\d+", other.text)}
        names = (f"inv{number}" for number in count(1) if f"inv{number}" not in taken)
        text = "" if source.text.endswith(("\r", "\n")) else source.newline
        for predicate, name in zip(self.predicates, names, strict=False):
            text += f"#define {name} ({_checked(predicate)});{source.newline}"
            text += f"#assert {self.process} |= [] {name};{source.newline}"
        end = Location(source.path, Span(len(source.text), len(source.text)))
        return [Edit(end, text)]
