"""Finds which variables each test and assignment of a model reads and writes.

A name is qualified by its module, so the instances of one module share their names.
"""

from collections.abc import Iterator
from functools import cached_property

from obligato.core.messages import shortened
from obligato.languages.uclid.repair.outline import Outline, Spot, declared_in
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
        self._instances = {(module, node[0].text): node[1].text for module, node in outline.declarations("instance")}
        self._defines = {(module, node[0].text): node for module, node in outline.declarations("define")}
        self._procedures = {(module, node[1].text): node for module, node in outline.declarations("procedure")}
        self._kinds = {
            f"{module}.{name.text}": node[0].text
            for module, node in outline.declarations("variables")
            for name in node[1].children
        }
        self.given = {name for name, kind in self._kinds.items() if kind == "const"}
        """The values of these names come from outside: constants, arguments, and inputs that no port binds."""
        inner = set(self._instances.values())
        self.given |= {n for n, kind in self._kinds.items() if kind == "input" and n.partition(".")[0] not in inner}
        for (module, name), node in self._procedures.items():
            self.given |= {f"{module}.{name}.{parameter}" for parameter in declared_in(node[2])}

    def names_in(self, node: Node, module: str, owner: Node | None = None) -> Names:
        """Return the variables that some text mentions, also through defines. `owner` is the code around it."""
        local_names = _locals_of(owner) if owner else set()
        names, pending, expanded = set[str](), [node], set[str]()
        while pending:
            part = pending.pop()
            if part.kind == "member" and part[0].kind == "name" and (module, part[0][0].text) in self._instances:
                names.add(f"{self._instances[module, part[0][0].text]}.{part[1].text}")
            elif part.kind == "member":
                pending.append(part[0])
            elif part.kind != "NAME":
                pending += filter(None, part.children)
            elif owner and part.text in local_names:
                names.add(f"{module}.{_name_of(owner)}.{part.text}")
            elif f"{module}.{part.text}" in self._kinds:
                names.add(f"{module}.{part.text}")
            elif (module, part.text) in self._defines and part.text not in expanded:
                expanded.add(part.text)
                pending.append(self._defines[module, part.text][-1])
        return frozenset(names)

    @cached_property
    def statements(self) -> list[Statement]:
        statements = [statement for spot in self._outline.spots for statement in self._statements_at(spot)]
        return [*statements, *self._ports()]

    def _statements_at(self, spot: Spot) -> Iterator[Statement]:
        outline, node = self._outline, spot.node
        owner = f"{spot.owner[1].text} of {spot.module}" if spot.owner.kind == "procedure" else spot.module

        def names(*nodes: Node) -> Names:
            return frozenset().union(*(self.names_in(part, spot.module, spot.owner) for part in nodes))

        def assignment(text: str, reads: Names, writes: Names) -> Statement:
            conditions = tuple(self._conditions(spot))
            return Statement(
                owner, text, False, reads, writes, conditions, names(*spot.tests), spot.owner.kind == "init"
            )

        if node.kind in ("if", "arm", "while") and node[0].kind not in ("free_choice", "default"):
            yield from (Statement(owner, outline.plain(part), True, names(part)) for part in operands(node[0], "&&"))
        elif node.kind == "assignment":
            for target, value in zip(node[0].children, node[1].children, strict=False):
                written = names(_root_of(target))
                indices = names(target) - written
                yield assignment(f"{outline.plain(target)} = {outline.plain(value)}", names(value) | indices, written)
        elif node.kind == "havoc":
            yield assignment(outline.plain(node), frozenset(), names(node))
        elif node.kind == "call":
            results, modified = self._effects_of(node[1], spot.module)
            targets = names(node[0]) if node[0] else frozenset()
            yield assignment(outline.plain(node), names(node[2]) | results, targets | modified)

    def _conditions(self, spot: Spot) -> Iterator[str]:
        for outer, inner in zip(spot.around, (*spot.around[1:], spot.node), strict=True):
            if outer.kind in ("if", "arm", "while"):
                is_else = outer.kind == "if" and inner is not outer[1]
                yield f"!{self._outline.plain(outer[0])}" if is_else else self._outline.plain(outer[0])

    def _effects_of(self, callee: Node, module: str) -> tuple[Names, Names]:
        """Return the results of a procedure, and the variables that it may change."""
        for instance in callee.children[:-1]:
            module = self._instances.get((module, instance.text), module)
        if not (procedure := self._procedures.get((module, callee[-1].text))):
            return frozenset(), frozenset()
        results = frozenset(f"{module}.{callee[-1].text}.{name}" for name in declared_in(procedure[3]))
        modified = (self.names_in(clause, module) for clause in procedure[4].of_kind("modifies"))
        return results, frozenset().union(*modified)

    def _ports(self) -> Iterator[Statement]:
        for module, instance in self._outline.declarations("instance"):
            for port in (port for port in instance.of_kind("port") if port[1]):
                name = f"{instance[1].text}.{port[0].text}"
                inner, outer, text = frozenset({name}), self.names_in(port[1], module), self._outline.plain(port)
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
        owner = next((node for node in module[1].children if node.location.encloses(claim.location)), None)

        def variables(node: Node) -> Names:
            return self.names_in(node, module[0].text, owner) - self.given

        yield from joined_parts(self.parts, after.parts, variables(claim))
        # A secret that starts at a known value leaks nothing, and a symbolic value that is fixed shows one case alone.
        if pinned := after.initialised - self.initialised - variables(claim):
            yield Cost(CostKind.PINS_VALUE, f"{names_text(pinned)} could start with any value")
        edited = edited_variables(self.statements, after.statements)
        for node in claim.walk():
            if node.kind != "binary" or node[1].text not in ("==", "<==>"):
                continue
            sides = variables(node[0]), variables(node[2])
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
    return owner[1].text if owner.kind == "procedure" else owner.kind


def _locals_of(owner: Node) -> set[str]:
    names = {name.text for node in owner.walk() if node.kind == "local" for name in node[1].children}
    return names.union(declared_in(owner[2]), declared_in(owner[3])) if owner.kind == "procedure" else names


def _root_of(target: Node) -> Node:
    while target.kind != "name":
        target = target[0]
    return target
