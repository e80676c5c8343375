"""The atomic functions of CSP#."""

import re
from itertools import count
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field

from obligato.core.edits import Edit, insertion
from obligato.core.messages import listing, shortened
from obligato.core.source import Location, Span
from obligato.languages.csp.repair.outline import EVENTS, TESTED, conjunct, expression_in
from obligato.repair.functions import AtomicFunction, Placed, Reach
from obligato.repair.protocol import InvalidEdit

if TYPE_CHECKING:
    from obligato.languages.csp.repair.model import PatModel

NAME = r"^[A-Za-z_]\w*$"


def checked(text: str) -> str:
    expression_in(text)
    return text


class StrengthenGuard(Placed):
    """Lets the event that starts there happen only under a further condition."""

    reach: ClassVar[Reach] = Reach.GUARD
    may_be_repeated: ClassVar[bool] = True
    function: Literal["strengthenGuard"] = "strengthenGuard"
    event: str = Field(pattern=NAME)
    condition: str

    @property
    def title(self) -> str:
        return f"Guard {self.event} with {shortened(self.condition, 100)}"

    def edits(self, model: "PatModel") -> list[Edit]:
        events = {n: o for o in model.outlines for n in o.of_kind(*EVENTS) if o.event_name(n) == self.event}
        node = self.among(events, model.project, f"event {self.event}")
        if (guard := events[node].parents[node]).kind != "guard":
            return [insertion(node.path, node.start, f"[{checked(self.condition)}] ")]
        return [Edit(guard[0].location, f"{conjunct(events[node].text(guard[0]))} && {conjunct(self.condition)}")]


class ReplaceTest(Placed):
    condition: str

    def edits(self, model: "PatModel") -> list[Edit]:
        tests = (node[TESTED[node.kind]] for outline in model.outlines for node in outline.of_kind(*TESTED))
        return [Edit(self.among(tests, model.project, "test").location, checked(self.condition))]


class RelaxGuard(ReplaceTest):
    """Replaces the test that starts there by a weaker one."""

    reach: ClassVar[Reach] = Reach.REWRITE
    function: Literal["relaxGuard"] = "relaxGuard"

    @property
    def title(self) -> str:
        return f"Relax the guard on line {self.line} to {shortened(self.condition, 100)}"


class CorrectGuard(ReplaceTest):
    """Replaces the test that starts there: of a guard, an `if`, a `case` or a `while`."""

    reach: ClassVar[Reach] = Reach.REWRITE
    function: Literal["correctGuard"] = "correctGuard"

    @property
    def title(self) -> str:
        return f"Change the test on line {self.line} to {shortened(self.condition, 100)}"


class CorrectUpdate(Placed):
    """Replaces the assignment that starts there, or an argument of a process."""

    reach: ClassVar[Reach] = Reach.REWRITE
    function: Literal["correctUpdate"] = "correctUpdate"
    update: str

    @property
    def title(self) -> str:
        return f"Change the update on line {self.line} to {shortened(self.update, 100)}"

    def edits(self, model: "PatModel") -> list[Edit]:
        return [
            Edit(
                self.among(
                    (node for outline in model.outlines for node in outline.updates()), model.project, "update"
                ).location,
                checked(self.update),
            )
        ]


class CorrectInitialValue(AtomicFunction):
    """Sets the value that a variable starts with."""

    reach: ClassVar[Reach] = Reach.REWRITE
    function: Literal["correctInitialValue"] = "correctInitialValue"
    variable: str = Field(pattern=NAME)
    value: str

    @property
    def title(self) -> str:
        return f"Start {self.variable} at {shortened(self.value)}"

    def edits(self, model: "PatModel") -> list[Edit]:
        nodes = (node for outline in model.outlines for node in outline.declarations if node.kind == "variable")
        if not (node := next((node for node in nodes if node[1].text == self.variable), None)):
            raise InvalidEdit(f"there is no variable {self.variable}")
        old, value = node.children[-1], checked(self.value)
        return [Edit(old.location, value) if old else insertion(node.path, node.end, f" = {value}")]


class DeclareVariable(Placed):
    """Declares a variable, before the declaration that has that line."""

    is_static_fix: ClassVar[bool] = True
    function: Literal["declareVariable"] = "declareVariable"
    variable: str = Field(pattern=NAME)
    value: str

    @property
    def title(self) -> str:
        return f"Declare var {self.variable} = {self.value}"

    @property
    def is_guess(self) -> bool:
        return True

    def edits(self, model: "PatModel") -> list[Edit]:
        names = {n: o for o in model.outlines for n in o.parents if n.kind == "NAME" and n.text == self.variable}
        use = self.among(names, model.project, f"use of {self.variable}")
        source, line = model.project.sources[use.path], f"var {self.variable} = {checked(self.value)};"
        if others := [node for node in names[use].declarations if node.kind == "variable" and node.path == use.path]:
            end = source.line_around(source.text.index(";", others[-1].end)).end
            return [insertion(use.path, end, source.newline + line)]
        return [insertion(use.path, names[use].owner(use).start, line + source.newline)]


class AddInvariant(AtomicFunction):
    """Asserts, at the end of a file, that every state of a process satisfies each predicate."""

    function: Literal["addInvariant"] = "addInvariant"
    file: str
    process: str = Field(pattern=r"^[A-Za-z_]\w*(\([-+*\w, ]*\))?$")
    predicates: tuple[str, ...] = Field(min_length=1)

    @property
    def title(self) -> str:
        return f"Assert {listing(self.predicates, limit=3)} of {self.process}"

    def edits(self, model: "PatModel") -> list[Edit]:
        if not (source := model.source_called(self.file)):
            raise InvalidEdit(f"there is no file {self.file}")
        taken = {word for other in model.project.sources.values() for word in re.findall(r"\binv\d+", other.text)}
        lines, names = (
            [""] * (not source.text.endswith(("\r", "\n"))),
            (f"inv{n}" for n in count(1) if f"inv{n}" not in taken),
        )
        for predicate, name in zip(self.predicates, names, strict=False):
            lines += [f"#define {name} ({checked(predicate)});", f"#assert {self.process} |= [] {name};"]
        end = Location(source.path, Span(len(source.text), len(source.text)))
        return [Edit(end, source.newline.join([*lines, ""]))]
