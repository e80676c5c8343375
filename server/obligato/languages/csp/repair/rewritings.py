"""Guesses small changes to tests, updates and initial values."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from obligato.languages.csp.repair.expressions import negated
from obligato.languages.csp.repair.fault_localisation import FaultLocalisation
from obligato.languages.csp.repair.functions import CorrectGuard, CorrectInitialValue, CorrectUpdate, RelaxGuard
from obligato.languages.csp.repair.outline import TOKEN
from obligato.languages.csp.semantics.value_trees import ArrayVariable, Cell
from obligato.languages.csp.syntax import ast
from obligato.repair.functions import Plan, place_of
from obligato.repair.proposers.mutations import C_OPERATORS, Mutator, in_turn
from obligato.repair.proposers.texts import operands
from obligato.syntax.trees import Node

_OPERATORS = C_OPERATORS | {"++": ("--",), "--": ("++",)}
_LOOSENING = Mutator(TOKEN, {"<": ("<=",), ">": (">=",)}, lambda _: ())
_MOST_NEAR = 300
_MOST_FAR = 100
_MOST_FAR_AT_ONE_PLACE = 16
_MOST_SIBLINGS = 8


class _VariableKind(NamedTuple):
    is_array: bool
    is_boolean: bool


class Rewritings:
    def __init__(self, suspects: FaultLocalisation) -> None:
        self._suspects = suspects
        self._outline = suspects.outline

    def _mutator(self, node: Node) -> Mutator:
        outline, scope = self._outline, self._outline.model.scope
        kinds = {
            name: _VariableKind(isinstance(variable, ArrayVariable), outline.is_boolean(name))
            for name, variable in scope.program.variables.items()
        }
        numeric = [word for word in TOKEN.findall(outline.plain(node)) if word in kinds and not kinds[word].is_boolean]
        values = [text for name in numeric for text in outline.values_of[name].values()]

        def siblings(word: str) -> Iterator[str]:
            """Yield the words that may have been meant in the place of this one."""
            symbol = scope.symbols.get(word)
            if word in kinds:
                yield from (name for name, kind in kinds.items() if kind == kinds[word])
            elif symbol or word.isdecimal():
                yield from values
            if symbol and isinstance(symbol.declaration, ast.Enum):
                yield from (member.text for member in symbol.declaration.members)

        return Mutator(TOKEN, _OPERATORS, lambda word: islice(dict.fromkeys(siblings(word)), _MOST_SIBLINGS))

    def _near(self, node: Node) -> Iterator[str]:
        return self._mutator(node).near(self._outline.text(node))

    def _far(self, node: Node) -> Iterator[str]:
        return islice(self._mutator(node).far(self._outline.text(node)), _MOST_FAR_AT_ONE_PLACE)

    def _near_test(self, test: Node) -> Iterator[str]:
        outline, atoms = self._outline, operands(test, "&&", "||")
        yield from self._near(test)
        for atom in atoms:
            if isinstance(atom, ast.Name | ast.Call):
                yield outline.with_part(test, atom, negated(outline.text(atom)))
        if len(atoms) > 1:
            yield negated(outline.text(test))
        yield from outline.without_operands(test, "||")

    def _guesses(self, nodes: Iterable[Node], near: Callable[[Node], Iterable[str]]) -> Iterator[tuple[Node, str]]:
        """Yield new texts for the suspect nodes: first the small changes to all of them, and then the larger ones."""
        suspects = self._suspects.among(nodes)
        yield from islice(((node, text) for node in suspects for text in dict.fromkeys(near(node))), _MOST_NEAR)
        yield from islice(((node, text) for node in suspects for text in self._far(node)), _MOST_FAR)

    def relaxations(self) -> Iterator[Plan]:
        outline = self._outline
        for test in self._suspects.among(guard.test for guard in outline.of_kind(ast.Guard)):
            text, place = outline.text(test), place_of(test.location, outline.project)
            # Under a negation, these would make it stronger.
            looser = [] if "!(" in text else [*_LOOSENING.near(text), *outline.without_operands(test, "&&")]
            yield from ((RelaxGuard(**place, condition=guess),) for guess in (*looser, "true"))

    def tests(self) -> Iterator[Plan]:
        for test, text in self._guesses(self._outline.tests(), self._near_test):
            yield (CorrectGuard(**place_of(test.location, self._outline.project), condition=text),)

    def updates(self) -> Iterator[Plan]:
        for node, text in self._guesses(self._outline.updates(), self._near):
            yield (CorrectUpdate(**place_of(node.location, self._outline.project), update=text),)

    def initial_values(self) -> Iterator[Plan]:
        nodes = [node for node in self._outline.declarations if isinstance(node, ast.Variable) and not node.type]
        nodes.sort(key=lambda node: node.name.text not in self._suspects.focus)
        return islice(in_turn(map(self._initial_values_of, nodes)), _MOST_FAR)

    def _initial_values_of(self, variable: ast.Variable) -> Iterator[Plan]:
        start, name = variable.initial, variable.name.text
        guesses = list(self._near(start)) if start else []
        if isinstance(self._outline.model.scope.program.variables[name], Cell):
            guesses += self._outline.values_of[name].values()
        for text in dict.fromkeys(guesses):
            if not start or text != self._outline.text(start):
                yield (CorrectInitialValue(variable=name, value=text),)
