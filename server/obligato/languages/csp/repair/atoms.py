"""Proposes the tests that a new guard may be made of."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import Any

from obligato.algorithms.mining import mask_of
from obligato.languages.csp.engine.system import Cells
from obligato.languages.csp.repair.expressions import is_comparison, negated
from obligato.languages.csp.repair.graph import Graph, Visit
from obligato.languages.csp.repair.outline import TOKEN, Outline
from obligato.languages.csp.semantics.folding import Bindings, literal, substitute
from obligato.languages.csp.semantics.trees import ModelError
from obligato.languages.csp.semantics.value_trees import Cell, Parameter
from obligato.languages.csp.syntax import ast
from obligato.repair.proposers.texts import operands

_MOST_TERMS = 24
_MOST_TERMS_COMPARED = 8
_MOST_EXTREME_VALUES = 3
_MOST_CELLS_NAMED = 8
_COST_OF_A_TEST = 20
_SIGNS = ("==", "<", ">")
Row = tuple[Cells, Visit]
"""A row is the cells before a step, and the step's visit to one event."""


class Atoms:
    """This finds what a guard at one event could say, and in which of some steps each such test is true."""

    def __init__(
        self, outline: Outline, graph: Graph, number: int, rows: Sequence[Row], focus: Collection[str]
    ) -> None:
        """Prepare for the watched event that has this number. Tests on the names in `focus` are preferred."""
        self._outline = outline
        self._graph = graph
        self._rows = rows
        self._focus = focus
        self.event = outline.nodes[number]
        scope, _ = outline.instrumented
        self._bound = scope.bound_at[number]
        self._own_names = outline.names_in(outline.block_of(self.event) or self.event.leading_part)

    def _bindings_at(self, visit: Visit) -> Bindings:
        pairs = zip(self._bound.values(), visit.bound_values, strict=True)
        return {bound.name: literal(value) for bound, value in pairs if isinstance(bound, Parameter)}

    def _column(self, text: str) -> list[Any] | None:
        """Return the value of the expression in each row, or None if it has no meaning or an error."""
        value = self._outline.lowered(text, self._bound)
        if not value:
            return None
        compiler = self._graph.system.compiler
        try:
            visits = {visit for _, visit in self._rows}
            functions = {visit: compiler.values((substitute(value, self._bindings_at(visit)),)) for visit in visits}
            return [functions[visit](cells)[0] for cells, visit in self._rows]
        except (ModelError, TypeError):
            return None

    def _terms(self) -> list[str]:
        """Return the variables, elements and bound names that a test may read, the nearest first."""
        outline, variables = self._outline, self._outline.model.scope.program.variables
        written = [outline.plain(node) for node in outline.owner(self.event).walk() if isinstance(node, ast.Name)]
        terms = [text for text in written if text.partition("[")[0].strip() in variables]
        for name, variable in variables.items():
            if isinstance(variable, Cell):
                terms.append(name)
                continue
            terms += [f"{name}[{index}]" for index in self._bound]
            if variable.size <= _MOST_CELLS_NAMED:
                terms += [f"{name}[{index}]" for index in range(variable.size)]
        return sorted(dict.fromkeys([*terms, *self._bound]), key=self.remoteness)[: 2 * _MOST_TERMS]

    def remoteness(self, text: str) -> int:
        """Count which of the assertion and the event do not use the first name in the text."""
        name = text.partition("[")[0].lstrip("!( ").split(" ")[0]
        return sum(name not in names for names in (self._focus, self._own_names))

    def _written_tests(self) -> Iterator[str]:
        """Yield the comparisons and negations in the model's own tests and conditions."""
        outline = self._outline
        conditions = [
            node.body
            for node in outline.declarations
            if isinstance(node, ast.Define) and not isinstance(node.body, ast.Block)
        ]
        for test in (*outline.tests(), *conditions):
            parts = operands(test, "&&", "||")
            yield from (
                outline.plain(part) for part in parts if is_comparison(part) or isinstance(part, ast.PrefixOperator)
            )

    def _new_tests(self) -> Iterator[str]:
        """Yield comparisons of the terms that vary between the rows, with values and with each other."""
        outline = self._outline
        columns = {term: column for term in self._terms() if (column := self._column(term)) and len(set(column)) > 1}
        numeric: list[str] = []
        enumerated: dict[str, set[str]] = {}
        for term, column in list(columns.items())[:_MOST_TERMS]:
            name = term.partition("[")[0]
            if outline.is_boolean(name):
                yield term
            elif outline.is_enumerated(name):
                yield from (f"{term} == {value}" for value in outline.values_of[name].values())
                enumerated[term] = set(outline.values_of[name].values())
            else:
                numeric.append(term)
                seen = sorted(set(column))
                extremes = [*seen[:_MOST_EXTREME_VALUES], *seen[-_MOST_EXTREME_VALUES:]]
                for value in dict.fromkeys([*outline.values_of[name], *extremes]):
                    yield from (f"{term} {sign} {outline.spelt(name, value)}" for sign in _SIGNS)
        yield from (f"{a} {sign} {b}" for a, b in combinations(numeric[:_MOST_TERMS_COMPARED], 2) for sign in _SIGNS)
        yield from (f"{a} == {b}" for a, b in combinations(enumerated, 2) if enumerated[a] & enumerated[b])
        yield from (f"{term} == {name}" for term in numeric for name in self._bound if name != term)

    def literals(self) -> dict[int, str]:
        """Return tests and their negations, by the mask of the rows in which each is true.

        Of those that have one mask, the nearest and shortest is kept.
        """
        cheapest: dict[int, str] = {}
        everywhere = (1 << len(self._rows)) - 1
        for text in dict.fromkeys([*self._written_tests(), *self._new_tests()]):
            column = self._column(text)
            mask = mask_of(column) if column else 0
            if 0 < mask < everywhere:
                for rows, spelling in ((mask, text), (everywhere ^ mask, negated(text))):
                    cheapest[rows] = min(cheapest.get(rows, spelling), spelling, key=self.cost)
        return cheapest

    def cost(self, text: str) -> int:
        """Return the cost of a test that the guard will deny."""
        cost = _COST_OF_A_TEST + len(TOKEN.findall(text)) + 2 * self.remoteness(text)
        if "==" in text:
            cost += 1
        if "<" in text or ">" in text:
            cost += 2
        if any(map(str.isdecimal, text)):
            cost += 1
        return cost
