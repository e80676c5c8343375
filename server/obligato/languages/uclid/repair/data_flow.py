"""Finds which variables each test and assignment of a model reads and writes.

A name is qualified by its module, so the instances of one module share their names.
"""

from collections.abc import Iterator
from functools import cached_property

from obligato.core.messages import shortened
from obligato.languages.uclid.repair.outline import Outline, Spot, declared_in
from obligato.languages.uclid.syntax import ast
from obligato.repair.costs import Cost, CostKind
from obligato.repair.gate.statements import (
    Names,
    Statement,
    edited_variables,
    influences_on,
    joined_parts,
    names_text,
    parts_of,
)
from obligato.repair.proposers.texts import operands
from obligato.syntax.trees import Node


class DataFlow:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._instances = {
            (module, node.name.text): node.module.text for module, node in outline.declarations(ast.Instance)
        }
        self._defines = {(module, node.name.text): node for module, node in outline.declarations(ast.Define)}
        self._procedures = {(module, node.name.text): node for module, node in outline.declarations(ast.Procedure)}
        self._kinds = {
            f"{module}.{name.text}": node.keyword.text
            for module, node in outline.declarations(ast.Variables)
            for name in node.names
        }
        self.given = {name for name, kind in self._kinds.items() if kind == "const"}
        """The values of these names come from outside: constants, arguments, and inputs that no port binds."""
        inner = set(self._instances.values())
        self.given |= {n for n, kind in self._kinds.items() if kind == "input" and n.partition(".")[0] not in inner}
        for (module, name), node in self._procedures.items():
            self.given |= {f"{module}.{name}.{parameter}" for parameter in declared_in(node.parameters)}

    def names_in(self, node: Node, module: str, owner: Node | None = None) -> Names:
        """Return the variables that some text mentions, also through defines. `owner` is the code around it."""
        local_names = _locals_of(owner) if owner else set()
        names, pending, expanded = set[str](), [node], set[str]()
        while pending:
            part = pending.pop()
            if isinstance(part, ast.Member) and (module, ast.name_in(part.whole)) in self._instances:
                names.add(f"{self._instances[module, ast.name_in(part.whole)]}.{part.name.text}")
            elif isinstance(part, ast.Member):
                pending.append(part.whole)
            elif part.kind != "NAME":
                pending += filter(None, part.children)
            elif owner and part.text in local_names:
                names.add(f"{module}.{_name_of(owner)}.{part.text}")
            elif f"{module}.{part.text}" in self._kinds:
                names.add(f"{module}.{part.text}")
            elif (module, part.text) in self._defines and part.text not in expanded:
                expanded.add(part.text)
                pending.append(self._defines[module, part.text].body)
        return frozenset(names)

    @cached_property
    def statements(self) -> list[Statement]:
        statements = [statement for spot in self._outline.spots for statement in self._statements_at(spot)]
        return [*statements, *self._ports()]

    def _statements_at(self, spot: Spot[Node]) -> Iterator[Statement]:
        outline, node = self._outline, spot.node
        owner = f"{spot.owner.name.text} of {spot.module}" if isinstance(spot.owner, ast.Procedure) else spot.module

        def names(*nodes: Node) -> Names:
            return frozenset().union(*(self.names_in(part, spot.module, spot.owner) for part in nodes))

        def assignment(text: str, reads: Names, writes: Names) -> Statement:
            conditions = tuple(self._conditions(spot))
            return Statement(
                owner, text, False, reads, writes, conditions, names(*spot.tests), isinstance(spot.owner, ast.Init)
            )

        if isinstance(node, ast.Branching) and node.has_test:
            yield from (
                Statement(owner, outline.plain(part), True, names(part)) for part in operands(node.condition, "&&")
            )
        elif isinstance(node, ast.Assignment):
            for target, value in node.pairs:
                written = names(ast.root_of(target))
                indices = names(target) - written
                yield assignment(f"{outline.plain(target)} = {outline.plain(value)}", names(value) | indices, written)
        elif isinstance(node, ast.Havoc):
            yield assignment(outline.plain(node), frozenset(), names(node))
        elif isinstance(node, ast.Call):
            results, modified = self._effects_of(node.callee, spot.module)
            targets = names(*node.targets)
            yield assignment(outline.plain(node), names(node.argument_list) | results, targets | modified)

    def _conditions(self, spot: Spot[Node]) -> Iterator[str]:
        for outer, inner in zip(spot.around, (*spot.around[1:], spot.node), strict=True):
            if isinstance(outer, ast.Branching):
                is_else = isinstance(outer, ast.If) and inner is not outer.body
                yield f"!{self._outline.plain(outer.condition)}" if is_else else self._outline.plain(outer.condition)

    def _effects_of(self, callee: ast.Callee, module: str) -> tuple[Names, Names]:
        """Return the results of a procedure, and the variables that it may change."""
        for instance in callee.instances:
            module = self._instances.get((module, instance.text), module)
        if not (procedure := self._procedures.get((module, callee.name.text))):
            return frozenset(), frozenset()
        results = frozenset(f"{module}.{callee.name.text}.{name}" for name in declared_in(procedure.results))
        modified = (self.names_in(name, module) for name in procedure.modified)
        return results, frozenset().union(*modified)

    def _ports(self) -> Iterator[Statement]:
        for module, instance in self._outline.declarations(ast.Instance):
            for port in instance.ports:
                if not port.value:
                    continue
                name = f"{instance.module.text}.{port.name.text}"
                inner, outer, text = frozenset({name}), self.names_in(port.value, module), self._outline.plain(port)
                if self._kinds.get(name) != "output":
                    yield Statement(module, text, False, outer, inner)
                if self._kinds.get(name) != "input":
                    yield Statement(module, text, False, inner, outer)

    @cached_property
    def parts(self) -> list[set[str]]:
        """Return the groups of variables that depend on each other, or that one branch changes together."""
        assignments = [one for one in self.statements if not one.is_test and not one.is_initial]
        links = [{*one.writes, *one.reads, *one.controls} - self.given for one in assignments]
        for branch in {(one.owner, one.conditions) for one in assignments if one.conditions}:
            links.append({name for one in assignments if (one.owner, one.conditions) == branch for name in one.writes})
        return parts_of(links)

    @property
    def initialised(self) -> set[str]:
        return {name for statement in self.statements if statement.is_initial for name in statement.writes}

    def harm_to_claim(self, claim: Node, after: "DataFlow") -> Iterator[Cost]:
        """Yield the costs of an edit that meets the claim by tampering with what it relates or compares."""
        module = next(m for m in self._outline.lowered.modules if m.location.encloses(claim.location))
        owner = next((node for node in module.declarations if node.location.encloses(claim.location)), None)

        def variables(node: Node) -> Names:
            return self.names_in(node, module.name.text, owner) - self.given

        yield from joined_parts(self.parts, after.parts, variables(claim))
        # A secret that starts at a known value leaks nothing, and a symbolic value that is fixed shows one case alone.
        if pinned := after.initialised - self.initialised - variables(claim):
            yield Cost(CostKind.PINS_VALUE, f"{names_text(pinned)} could start with any value")
        edited = edited_variables(self.statements, after.statements)
        for node in claim.find_all(ast.Binary):
            if node.sign.text not in ("==", "<==>"):
                continue
            sides = variables(node.left), variables(node.right)
            left, right = (influences_on(side, self.statements) for side in sides)
            # If one side is computed from the other, the claim does not compare two designs.
            if not sides[0] - right or not sides[1] - left:
                continue
            comparison = shortened(self._outline.plain(node))
            new_left, new_right = (influences_on(side, after.statements) for side in sides)
            if (new_left & right) - left - self.given or (new_right & left) - right - self.given:
                yield Cost(CostKind.JOINS_PARTS, f"one side of {comparison} reads the other")
            if edited and (edited.isdisjoint(left) or edited.isdisjoint(right)):
                yield Cost(CostKind.EDITS_COMPARED_SIDE, comparison)


def _name_of(owner: Node) -> str:
    return owner.name.text if isinstance(owner, ast.Procedure) else owner.kind


def _locals_of(owner: Node) -> set[str]:
    names = set(declared_in(owner.find_all(ast.Local)))
    if isinstance(owner, ast.Procedure):
        names.update(declared_in(owner.parameters), declared_in(owner.results))
    return names
