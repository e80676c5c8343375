"""Guesses small changes to tests, updates and initial values."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from obligato.languages.csp.repair.fault_localisation import FaultLocalisation
from obligato.languages.csp.repair.functions import CorrectGuard, CorrectInitialValue, CorrectUpdate, RelaxGuard
from obligato.languages.csp.repair.outline import TESTED, TOKEN, negated
from obligato.repair.functions import place_of
from obligato.repair.proposers.mutations import C_OPERATORS, Mutator, in_turn
from obligato.repair.proposers.texts import operands
from obligato.repair.protocol import Plan
from obligato.syntax.trees import Node

OPERATORS = C_OPERATORS | {"++": ("--",), "--": ("++",)}
LOOSENING = Mutator(TOKEN, {"<": ("<=",), ">": (">=",)}, lambda _: ())
MOST_NEAR, MOST_FAR, MOST_FAR_AT_ONE_PLACE = 300, 100, 16
MOST_SIBLINGS = 8


class Rewritings:
    def __init__(self, suspects: FaultLocalisation) -> None:
        self.suspects, self.outline = suspects, suspects.outline

    def mutator(self, node: Node) -> Mutator:
        outline, symbols = self.outline, self.outline.model.scope.symbols
        kinds = {name: (at[0], outline.is_boolean(name)) for name, at in outline.model.scope.program.variables.items()}
        numeric = [word for word in TOKEN.findall(outline.plain(node)) if word in kinds and not kinds[word][1]]
        values = [text for name in numeric for text in outline.values_of[name].values()]

        def siblings(word: str) -> Iterator[str]:
            if word in kinds:
                yield from (name for name, kind in kinds.items() if kind == kinds[word])
            elif word in symbols or word.isdecimal():
                yield from values
            if word in symbols and symbols[word].declaration.kind == "enum":
                yield from (member.text for member in symbols[word].declaration[0].children)

        return Mutator(TOKEN, OPERATORS, lambda word: islice(dict.fromkeys(siblings(word)), MOST_SIBLINGS))

    def near(self, node: Node) -> Iterator[str]:
        return self.mutator(node).near(self.outline.text(node))

    def far(self, node: Node) -> Iterator[str]:
        return islice(self.mutator(node).far(self.outline.text(node)), MOST_FAR_AT_ONE_PLACE)

    def near_test(self, test: Node) -> Iterator[str]:
        outline, atoms = self.outline, operands(test, "&&", "||")
        yield from self.near(test)
        for atom in (atom for atom in atoms if atom.kind in ("name", "call")):
            yield outline.with_part(test, atom, negated(outline.text(atom)))
        if len(atoms) > 1:
            yield negated(outline.text(test))
        yield from outline.without_operands(test, "||")

    def ordered(self, nodes: Iterable[Node], near: Callable[[Node], Iterable[str]]) -> Iterator[tuple[Node, str]]:
        suspects = self.suspects.among(nodes)
        yield from islice(((node, text) for node in suspects for text in dict.fromkeys(near(node))), MOST_NEAR)
        yield from islice(((node, text) for node in suspects for text in self.far(node)), MOST_FAR)

    def relaxations(self) -> Iterator[Plan]:
        outline = self.outline
        for test in self.suspects.among(node[0] for node in outline.of_kind("guard")):
            text, place = outline.text(test), place_of(test.location, outline.project)
            # Under a negation, these would make it stronger.
            looser = [] if "!(" in text else [*LOOSENING.near(text), *outline.without_operands(test, "&&")]
            yield from ((RelaxGuard(**place, condition=guess),) for guess in (*looser, "true"))

    def tests(self) -> Iterator[Plan]:
        tests = (node[TESTED[node.kind]] for node in self.outline.of_kind(*TESTED))
        for test, text in self.ordered(tests, self.near_test):
            yield (CorrectGuard(**place_of(test.location, self.outline.project), condition=text),)

    def updates(self) -> Iterator[Plan]:
        for node, text in self.ordered(self.outline.updates(), self.near):
            yield (CorrectUpdate(**place_of(node.location, self.outline.project), update=text),)

    def initial_values(self) -> Iterator[Plan]:
        nodes = [node for node in self.outline.declarations if node.kind == "variable" and not node[0]]
        nodes.sort(key=lambda node: node[1].text not in self.suspects.focus)
        return islice(in_turn(map(self.starts_for, nodes)), MOST_FAR)

    def starts_for(self, variable: Node) -> Iterator[Plan]:
        start, name = variable.children[-1], variable[1].text
        guesses = list(self.near(start)) if start else []
        if self.outline.model.scope.program.variables[name][0] == "cell":
            guesses += self.outline.values_of[name].values()
        for text in dict.fromkeys(guesses):
            if not start or text != self.outline.text(start):
                yield (CorrectInitialValue(variable=name, value=text),)
