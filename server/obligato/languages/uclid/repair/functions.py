"""Defines the atomic functions of UCLID5: the typed edits of which every fix is made.

The docstring of each class is part of the schema that an LLM is given.
"""

import re
from itertools import count
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field

from obligato.core.edits import Edit, insertion
from obligato.core.messages import listing, shortened
from obligato.languages.uclid.repair.insertions import after, indent_of, into
from obligato.languages.uclid.repair.outline import LEAVES, bracketed, expression_in
from obligato.languages.uclid.syntax import ast
from obligato.repair.functions import AtomicFunction, InvalidEdit, Placed, Reach
from obligato.syntax.trees import Node

if TYPE_CHECKING:
    from obligato.languages.uclid.repair.editable import EditableModel

NAME = r"^[A-Za-z_]\w*$"


def checked(text: str) -> str:
    """Return the text if it is one expression, or raise InvalidEdit."""
    expression_in(text)
    return text


def unbracketed(test: Node) -> Node:
    """Return a condition without the one pair of parentheses that is usual around it."""
    return test.inner if isinstance(test, ast.Bracketed) else test


class GuardBranch(Placed):
    """Adds a conjunct to the condition of an `if` or a `case` arm, or puts a statement under an `if`."""

    reach: ClassVar[Reach] = Reach.GUARD
    may_be_repeated: ClassVar[bool] = True
    function: Literal["guardBranch"] = "guardBranch"
    condition: str

    @property
    def title(self) -> str:
        return f"Guard line {self.line} with {shortened(self.condition)}"

    def edits(self, model: "EditableModel") -> list[Edit]:
        node = self.among(model.nodes(ast.If, ast.Arm, *LEAVES), model.project, "branch or statement")
        source, condition = model.project.sources[node.path], checked(self.condition)
        if not isinstance(node, ast.Branching) or not node.has_test:
            if isinstance(node, ast.Arm):
                return [Edit(node.condition.location, f"({condition})")]
            return [insertion(node.path, node.start, f"if ({condition}) {{ "), insertion(node.path, node.end, " }")]
        test = unbracketed(node.condition)
        return [Edit(test.location, f"{bracketed(source[test.location.span])} && {bracketed(condition)}")]


class CorrectCondition(Placed):
    """Replaces the condition of an `if`, a `case` arm or a `while`."""

    reach: ClassVar[Reach] = Reach.REWRITE
    function: Literal["correctCondition"] = "correctCondition"
    condition: str

    @property
    def title(self) -> str:
        return f"Change the condition on line {self.line} to {shortened(self.condition)}"

    def edits(self, model: "EditableModel") -> list[Edit]:
        test = self.among(model.nodes(ast.Branching), model.project, "branch or loop").condition
        return [Edit(unbracketed(test).location, checked(self.condition))]


class CorrectAssignment(Placed):
    """Replaces the value that an assignment gives to a target."""

    reach: ClassVar[Reach] = Reach.REWRITE
    function: Literal["correctAssignment"] = "correctAssignment"
    target: str
    value: str

    @property
    def title(self) -> str:
        return f"Change line {self.line} to {self.target} = {shortened(self.value)}"

    def edits(self, model: "EditableModel") -> list[Edit]:
        node = self.among(model.nodes(ast.Assignment), model.project, "assignment")
        source = model.project.sources[node.path]
        for target, value in node.pairs:
            if source[target.location.span].split() == self.target.split():
                return [Edit(value.location, checked(self.value))]
        raise InvalidEdit(f"line {self.line} does not assign {self.target}")


class CorrectInitialValue(AtomicFunction):
    """Sets a variable in `init`, in the place of the last assignment to it there."""

    reach: ClassVar[Reach] = Reach.REWRITE
    function: Literal["correctInitialValue"] = "correctInitialValue"
    module: str
    variable: str = Field(pattern=NAME)
    value: str

    @property
    def title(self) -> str:
        return f"Start {self.variable} at {shortened(self.value)}"

    def edits(self, model: "EditableModel") -> list[Edit]:
        module, line = model.module(self.module), f"{self.variable} = {checked(self.value)};"
        source, blocks = (
            model.project.sources[module.path],
            [node.body for node in module.declaration_list.of_kind(ast.Init)],
        )
        for node in reversed([node for block in blocks for node in block.of_kind(ast.Assignment)]):
            for target, value in node.pairs:
                if source[target.location.span] == self.variable:
                    return [Edit(value.location, self.value)]
        if blocks:
            return [into(source, blocks[-1], blocks[-1].statements or blocks[-1].locals, [line])]
        return [into(source, module, module.declaration_list.of_kind(ast.Variables), [f"init {{ {line} }}"])]


class AddInvariant(AtomicFunction):
    """Adds invariants to a module."""

    function: Literal["addInvariant"] = "addInvariant"
    module: str
    predicates: tuple[str, ...] = Field(min_length=1)

    @property
    def title(self) -> str:
        noun = "invariants" if len(self.predicates) > 1 else "invariant"
        return f"Add {noun} {listing(self.predicates, limit=3)} to {self.module}"

    def edits(self, model: "EditableModel") -> list[Edit]:
        module = model.module(self.module)
        taken = {word for source in model.project.sources.values() for word in re.findall(r"\binv\d+", source.text)}
        names = (f"inv{number}" for number in count(1) if f"inv{number}" not in taken)
        lines = [f"invariant {next(names)} : {checked(predicate)};" for predicate in self.predicates]
        return [
            into(
                model.project.sources[module.path],
                module,
                module.declaration_list.of_kind(ast.Property) or module.declarations,
                lines,
            )
        ]


class AddLoopInvariant(Placed):
    """Adds invariants to a `while` loop."""

    function: Literal["addLoopInvariant"] = "addLoopInvariant"
    predicates: tuple[str, ...] = Field(min_length=1)

    @property
    def title(self) -> str:
        noun = "invariants" if len(self.predicates) > 1 else "invariant"
        return f"Add loop {noun} {listing(self.predicates, limit=3)}"

    def edits(self, model: "EditableModel") -> list[Edit]:
        loop = self.among(model.nodes(ast.While), model.project, "loop")
        source, old = model.project.sources[loop.path], loop.invariants
        lines = [f"invariant {checked(predicate)};" for predicate in self.predicates]
        if old:
            return [after(source, loop.invariant_list.end, lines, indent_of(source, old[-1]))]
        return [after(source, loop.condition.end, lines, indent_of(source, loop, deeper=True))]


class AddClause(AtomicFunction):
    keyword: ClassVar[str]
    module: str
    procedure: str

    def clauses(self) -> list[str]:
        raise NotImplementedError

    @property
    def title(self) -> str:
        return f"Add {self.keyword} {listing(self.clauses(), limit=3)} to {self.procedure}"

    def edits(self, model: "EditableModel") -> list[Edit]:
        nodes = [
            node for module in model.modules(self.module) for node in module.declaration_list.of_kind(ast.Procedure)
        ]
        node = next((node for node in nodes if node.name.text == self.procedure), None)
        if not node:
            raise InvalidEdit(f"{self.module} has no procedure {self.procedure}")
        source, clauses = model.project.sources[node.path], node.contract.clauses
        old = [clause for clause in clauses if clause.kind == self.keyword] or clauses
        lines = [f"{self.keyword} {clause};" for clause in self.clauses()]
        if old:
            return [after(source, old[-1].end, lines, indent_of(source, old[-1]))]
        return [after(source, node.signature_end.end, lines, indent_of(source, node, deeper=True))]


class AddRequires(AddClause):
    """Adds a precondition. This changes the requirements."""

    keyword: ClassVar[str] = "requires"
    function: Literal["addRequires"] = "addRequires"
    predicate: str

    def clauses(self) -> list[str]:
        return [checked(self.predicate)]


class AddEnsures(AddClause):
    """Adds postconditions, and the command that verifies them if the control block lacks it."""

    keyword: ClassVar[str] = "ensures"
    function: Literal["addEnsures"] = "addEnsures"
    predicates: tuple[str, ...] = Field(min_length=1)

    def clauses(self) -> list[str]:
        return list(map(checked, self.predicates))

    def edits(self, model: "EditableModel") -> list[Edit]:
        edits, controls = (
            super().edits(model),
            [module.control for module in model.modules(self.module) if module.control],
        )
        if controls and (self.module, self.procedure) not in model.verified_procedures:
            source, first = model.project.sources[controls[0].path], controls[0].commands[:1]
            indent = indent_of(source, first[0]) if first else indent_of(source, controls[0], deeper=True)
            edits.append(
                after(source, source.text.index("{", controls[0].start) + 1, [f"verify({self.procedure});"], indent)
            )
        return edits


class AddModifies(AddClause):
    """Lets a procedure change these variables."""

    keyword: ClassVar[str] = "modifies"
    function: Literal["addModifies"] = "addModifies"
    variables: tuple[str, ...] = Field(min_length=1)

    def clauses(self) -> list[str]:
        if odd := [name for name in self.variables if not re.fullmatch(NAME, name)]:
            raise InvalidEdit(f"'{odd[0]}' is not a name")
        return [", ".join(self.variables)]
