"""The atomic functions that mend static errors, and the guesses that call them."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from obligato.core.codes import Code
from obligato.core.edits import Edit, insertion
from obligato.core.messages import counted, listing, shortened
from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span
from obligato.core.tasks import Budget
from obligato.languages.uclid.repair.functions import NAME, AddModifies, checked, into
from obligato.languages.uclid.repair.outline import Outline
from obligato.languages.uclid.repair.retyping import SWAPS, TYPE_NODES, Constraints
from obligato.languages.uclid.semantics.effects import written
from obligato.languages.uclid.syntax.parser import parse
from obligato.repair.functions import AtomicFunction, Place, Placed, corrections, place_of
from obligato.repair.protocol import InvalidEdit, Plan
from obligato.syntax.trees import Node

if TYPE_CHECKING:
    from obligato.languages.uclid.repair.model import UclidModel

COMPOUND = ("application", "member", "select", "store", "update", "slice", "binary", "prefix", "trace", "tuple")


def checked_type(text: str) -> str:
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
        text = (
            listing(steps)
            if len(steps) < 3
            else f"mend the types of {self.module} with {counted(len(steps), 'change')}"
        )
        return text[:1].upper() + text[1:]

    @property
    def is_guess(self) -> bool:
        retypes = any(change.is_type and change.old != "??" for change in self.changes)
        return retypes or any(new.kind == "input" for new in self.declarations)

    def edits(self, model: "UclidModel") -> Iterator[Edit]:
        if not any(problem.is_error for lowered in model.lowered for problem in lowered.problems):
            raise InvalidEdit("the model has no error to mend")
        project, module = model.project, model.module(self.module)
        nodes = [node for part in model.modules(self.module) for node in part.walk()]
        for change in self.changes:
            same = (
                node for node in nodes if node.path and project.sources[node.path][node.location.span] == change.old
            )
            node = change.among(same, project, f"'{change.old}'")
            is_operator = SWAPS.get(change.old) == change.new
            yield Edit(
                node.location, change.new if is_operator else (checked_type if change.is_type else checked)(change.new)
            )
        if lines := [f"{new.kind} {new.name} : {checked_type(new.type)};" for new in self.declarations]:
            yield into(project.sources[module.path], module, module[1].of_kind("variables"), lines)


class CorrectPrime(Placed):
    """Adds the prime that a target in `next` lacks, or removes one that does not belong."""

    is_static_fix: ClassVar[bool] = True
    function: Literal["correctPrime"] = "correctPrime"
    primed: bool

    @property
    def title(self) -> str:
        return f"{'Add' if self.primed else 'Remove'} the prime on line {self.line}"

    def edits(self, model: "UclidModel") -> list[Edit]:
        places = (Node("", p.location.path, *p.location.span) for p in model.problems if p.code is Code.PRIME)
        node = self.among(places, model.project, "misplaced prime")
        text = model.project.sources[node.path][node.location.span]
        if not re.fullmatch(r"\w+" + "'" * (not self.primed), text):
            raise InvalidEdit(f"'{text}' is not a plain name")
        return [
            insertion(node.path, node.end, "'")
            if self.primed
            else Edit(Location(node.path, Span(node.end - 1, node.end)), "")
        ]


def static_fixes_for(model: "UclidModel", problem: Problem, budget: Budget) -> Iterator[Plan]:
    yield from corrections(problem, model.project)
    path, span = problem.location
    text = model.project.sources[path][span]
    around = (
        (o, m) for o in model.outlines for m in o.lowered.modules if m.path == path and m.start <= span.start < m.end
    )
    for outline, module in list(around)[:1]:
        scope = outline.lowered.scopes[module[0].text]
        if problem.code is Code.MODIFIES:
            procedure, own = scope.module.procedures[text], scope.module
            changed = written(procedure.body, own, own.macros, {procedure})
            names = [
                n for n in changed if n not in procedure.modifies and n in scope.names_of("instance", "var", "output")
            ]
            yield (AddModifies(module=own.name, procedure=text, variables=tuple(names)),)
        elif problem.code is Code.PRIME:
            yield (CorrectPrime(**place_of(problem.location, model.project), primed=not text.endswith("'")),)
        else:
            yield from ((call,) for call in dict.fromkeys(retypings(outline, module[0].text, budget)))
            yield from hole_at(outline, module, problem)


def hole_at(outline: Outline, module: Node, problem: Problem) -> Iterator[Plan]:
    """For a fault that is not in the choice of a type, such as a wrong number of arguments."""
    start, end = problem.location.span
    inside = [node for node in module.walk() if node.kind in COMPOUND and node.start <= start and end <= node.end]
    for node in inside[-1:] if problem.code is not Code.HOLE else ():
        change = Change(**place_of(node.location, outline.project), old=outline.text(node), new="??")
        yield (RepairTypes(module=module[0].text, changes=(change,)),)


def retypings(outline: Outline, module: str, budget: Budget) -> Iterator[RepairTypes]:
    """The least of all, and the least that leaves the declared types alone."""
    scope, problems = outline.lowered.scopes[module], list(outline.lowered.problems)
    assigned = {name for node in scope.declarations for name in outline.assigned(node)}
    # A name that is close to a declared one is more likely misspelt than missing.
    unknown = {
        outline.project.sources[p.location.path][p.location.span]: p.similar_names
        for p in problems
        if p.code is Code.UNKNOWN_IDENTIFIER
    }
    for keeps_declarations in (False, True):
        found = Constraints(scope, keeps_declarations).solve(budget.share(0.3))
        outline.lowered.problems[:] = problems
        if not found:
            continue
        changes = [
            Change(
                **place_of(node.location, outline.project),
                old=outline.text(node),
                new=new,
                is_type=node.kind in TYPE_NODES,
            )
            for node, new in found.changes
        ]
        declarations = [
            Declaration(kind="var" if name in assigned else "input", name=name, type=type_)
            for name, type_ in found.declarations
            if name in unknown and (name in assigned or not unknown[name])
        ]
        if changes or declarations:
            yield RepairTypes(module=module, changes=tuple(changes), declarations=tuple(declarations))
