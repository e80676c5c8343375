"""The tests that a new guard may be made of."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations
from typing import Any

from obligato.algorithms.mining import mask_of
from obligato.languages.csp.repair.graph import Graph, Mark
from obligato.languages.csp.repair.outline import TESTED, TOKEN, Outline, is_comparison, negated
from obligato.languages.csp.semantics.program import ModelError, Tree, literal, size_of, substitute
from obligato.repair.proposers.texts import operands

MOST_TERMS, MOST_VALUES, MOST_CELLS_NAMED = 24, 6, 8
COST_OF_A_TEST = 20
Row = tuple[tuple[int, ...], Mark]
"""The cells before a step, and its mark at one event."""


class Atoms:
    """What a guard at one event could say, and in which of some steps each is true."""

    def __init__(
        self, outline: Outline, graph: Graph, number: int, rows: Sequence[Row], focus: Collection[str]
    ) -> None:
        self.outline, self.graph, self.rows, self.focus = outline, graph, rows, focus
        self.node, self.bound = outline.nodes[number], outline.instrumented[0].bound_at[number]
        self.own = outline.names_in(outline.block_of(self.node) or self.node[0] or self.node)

    def column(self, text: str) -> list[Any] | None:
        if not (tree := self.outline.lowered(text, self.bound)):
            return None
        functions: dict[Mark, Callable[..., Any]] = {}
        try:
            for mark in {mark for _, mark in self.rows}:
                values: dict[str, Tree] = {
                    name[1]: literal(v) for name, v in zip(self.bound.values(), mark[1:], strict=True)
                }
                functions[mark] = self.graph.system.compiler.values((substitute(tree, values),))
            return [functions[mark](cells)[0] for cells, mark in self.rows]
        except (ModelError, TypeError):
            return None

    def terms(self) -> list[str]:
        outline, variables = self.outline, self.outline.model.scope.program.variables
        written = [outline.plain(node) for node in outline.owner(self.node).walk() if node.kind == "name"]
        found = [text for text in written if text.partition("[")[0].strip() in variables]
        for name, place in variables.items():
            found += [name] if place[0] == "cell" else [f"{name}[{index}]" for index in self.bound]
            if place[0] == "row" and size_of(place) <= MOST_CELLS_NAMED:
                found += [f"{name}[{index}]" for index in range(size_of(place))]
        return sorted(dict.fromkeys([*found, *self.bound]), key=lambda text: self.remoteness(text))[: 2 * MOST_TERMS]

    def remoteness(self, text: str) -> int:
        name = text.partition("[")[0].lstrip("!( ").split(" ")[0]
        return (name not in self.focus) + (name not in self.own)

    def texts(self) -> Iterator[str]:
        outline = self.outline
        tests = [node[TESTED[node.kind]] for node in outline.of_kind(*TESTED)]
        defines = [node for node in outline.declarations if node.kind == "define" and node[1].kind != "block"]
        for test in (*tests, *(node[1] for node in defines)):
            parts = operands(test, "&&", "||")
            yield from (outline.plain(part) for part in parts if is_comparison(part) or part.kind == "prefix_operator")
        columns = {term: column for term in self.terms() if (column := self.column(term)) and len(set(column)) > 1}
        numeric, named = list[str](), list[tuple[str, set[str]]]()
        for term, column in list(columns.items())[:MOST_TERMS]:
            name, values = term.partition("[")[0], sorted(set(column))
            if outline.is_boolean(name):
                yield term
                continue
            if outline.is_named(name):
                yield from (f"{term} == {value}" for value in outline.values_of[name].values())
                named.append((term, set(outline.values_of[name].values())))
                continue
            numeric.append(term)
            for value in dict.fromkeys(
                [*outline.values_of[name], *values[: MOST_VALUES // 2], *values[-MOST_VALUES // 2 :]]
            ):
                yield from (f"{term} {sign} {outline.spelt(name, value)}" for sign in ("==", "<", ">"))
        yield from (f"{a} {sign} {b}" for a, b in combinations(numeric[:8], 2) for sign in ("==", "<", ">"))
        yield from (f"{a} == {b}" for (a, own), (b, other) in combinations(named, 2) if own & other)
        yield from (f"{term} == {name}" for term in numeric for name in self.bound if name != term)

    def literals(self) -> dict[int, str]:
        """By the rows in which each is true. Of those that agree, the one that is nearest and shortest."""
        found: dict[int, str] = {}
        everywhere = (1 << len(self.rows)) - 1
        for text in dict.fromkeys(self.texts()):
            if (column := self.column(text)) and 0 < (mask := mask_of(column)) < everywhere:
                for rows, spelling in ((mask, text), (everywhere ^ mask, negated(text))):
                    found[rows] = min(found.get(rows, spelling), spelling, key=self.cost)
        return found

    def cost(self, text: str) -> int:
        """Of a test that the guard will deny."""
        awkwardness = ("==" in text) + 2 * ("<" in text or ">" in text) + any(map(str.isdecimal, text))
        return COST_OF_A_TEST + len(TOKEN.findall(text)) + 2 * self.remoteness(text) + awkwardness
