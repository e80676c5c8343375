"""Finds the statements that can affect a failing claim, and the names and values that a fix for it may use."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from obligato.languages.uclid.checks.command_check import UclidCheck
from obligato.languages.uclid.repair.outline import TOKEN, Outline, Spot, words_of
from obligato.languages.uclid.semantics.types import BOOLEAN, INTEGER, Bits, Enum, Type
from obligato.languages.uclid.syntax import ast
from obligato.repair.functions import place_of
from obligato.repair.proposers.mutations import in_turn
from obligato.syntax.trees import Node

_MOST_NUMBERS, _MOST_NAMES = 5, 6
_Kind = TypeVar("_Kind", bound=Node)
Flow = tuple[set[str], set[str]]
"""A flow is some names, and those that their values come from."""


def is_whole_number(type_: Type | None) -> bool:
    return type_ == INTEGER or isinstance(type_, Bits)


def literals_for(type_: Type, written: Iterable[str]) -> list[str]:
    """Return the plainest literals of the type, and those among the written words."""
    if isinstance(type_, Enum):
        return list(type_.members)
    if not is_whole_number(type_):
        return ["false", "true"] if type_ == BOOLEAN else []
    suffix = str(type_) if isinstance(type_, Bits) else ""
    numbers = dict.fromkeys(word for word in written if re.fullmatch(rf"(0x[0-9A-Fa-f]+|[0-9]+){suffix}", word))
    return list(dict.fromkeys([f"0{suffix}", *islice(numbers, _MOST_NUMBERS), f"1{suffix}"]))


def comparisons(name: str, type_: Type, others: Iterable[str]) -> Iterator[str]:
    """Yield the ways to test the name, and to compare it with each of the others."""
    if type_ == BOOLEAN:
        yield from (name, f"!{name}")
    suffix = "_u" if isinstance(type_, Bits) else ""
    orders = [sign + suffix for sign in ("<", ">", "<=", ">=")] if is_whole_number(type_) else []
    for other in (other for other in others if other not in (name, "true", "false")):
        yield from (f"{name} {sign} {other}" for sign in (*orders, "!=", "=="))


def _flows_in(outline: Outline) -> Iterator[Flow]:
    """Yield the flows of data in the model. Only spelling is followed, not scopes."""

    def words(*nodes: Node) -> set[str]:
        return {word for node in nodes for word in words_of(outline.text(node))}

    for spot in outline.of_kind(ast.Assignment, ast.Call, ast.Havoc):
        targets = set(outline.assigned(spot.node))
        yield (
            targets | (words(spot.node.callee) if isinstance(spot.node, ast.Call) else set()),
            words(spot.node, *spot.tests),
        )
        if isinstance(spot.owner, ast.Procedure):
            yield targets, {spot.owner.name.text}
    yield from (({node.name.text}, words(node)) for _, node in outline.declarations(ast.Define))
    for _, procedure in outline.declarations(ast.Procedure):
        signature = words(procedure.name, *procedure.parameters, *procedure.results)
        yield signature, signature
    for _, instance in outline.declarations(ast.Instance):
        yield from ((words(port), words(port)) for port in instance.ports)


class FaultLocalisation:
    """A failing claim, and how far each name and statement of the model is from it."""

    def __init__(self, outline: Outline, check: UclidCheck) -> None:
        self.outline, self.check, (path, span) = outline, check, check.site.location
        nodes = (node for module in outline.lowered.modules if module.path == path for node in module.walk())
        claim = next(node for node in nodes if (node.start, node.end) == span)
        self.claim = claim.condition if isinstance(claim, ast.Assert) else claim
        tests = [test for spot in outline.spots if spot.node is claim for test in spot.tests]
        self.distances = dict.fromkeys(words_of(" ".join(map(outline.text, [self.claim, *tests]))), 0)
        """This says how many statements lie between each name and the claim."""
        flows = list(_flows_in(outline))
        for distance in range(1, len(flows) + 1):
            new = {name for sinks, sources in flows if not sinks.isdisjoint(self.distances) for name in sources}
            new -= self.distances.keys()
            if not new:
                break
            self.distances |= dict.fromkeys(sorted(new), distance)

    @cached_property
    def words(self) -> list[str]:
        """Return the tokens of the model, those of the claim first."""
        nodes = (
            node for _, node in self.outline.declarations(ast.Define, ast.Property, ast.Next, ast.Init, ast.Procedure)
        )
        return list(dict.fromkeys(w for node in (self.claim, *nodes) for w in TOKEN.findall(self.outline.text(node))))

    def _distance(self, node: Node) -> int | None:
        """Return how far the statement is from the claim, or None if it cannot affect it."""
        if node.path == self.claim.path and node.start <= self.claim.start < node.end:
            return 0
        called = [part.name.text for part in node.walk() if isinstance(part, ast.Callee | ast.Step)]
        known = [self.distances[name] for name in (*self.outline.assigned(node), *called) if name in self.distances]
        return min(known, default=len(self.distances) if called else None)

    def nearest(self, *kinds: type[_Kind]) -> list[Spot[_Kind]]:
        """Return the statements of these kinds that can affect the claim, the nearest first."""
        spots = self.outline.of_kind(*kinds)
        if self.check.job.command.kind == "verify":
            spots = [spot for spot in spots if isinstance(spot.owner, ast.Procedure | ast.Macro)]
        distances = {spot: distance for spot in spots if (distance := self._distance(spot.node)) is not None}
        return sorted(distances, key=distances.__getitem__)

    def place(self, spot: Spot[Node]) -> dict[str, Any]:
        return place_of(spot.node.location, self.outline.project)

    def alike(self, type_: Type, names: Mapping[str, Type]) -> list[str]:
        """Return literals and names of the type."""
        same = [name for name, own in names.items() if own == type_]
        same.sort(key=lambda name: self.distances.get(name, len(self.distances)))
        return list(dict.fromkeys(in_turn([literals_for(type_, self.words), same[:_MOST_NAMES]])))
