"""Checks the LTL formulas in a model's text, and lowers them to trees."""

import re
from dataclasses import dataclass

from obligato.languages.csp.semantics.formula_trees import BinaryFormula, EventAtom, Formula, StateAtom, UnaryFormula
from obligato.languages.csp.semantics.scope import SymbolKind
from obligato.languages.csp.semantics.value_trees import FALSE, TRUE
from obligato.languages.csp.semantics.values import ValueLowering
from obligato.languages.csp.syntax import ast
from obligato.search.formulas import BinaryOperator, UnaryOperator
from obligato.syntax.trees import Node

_QUOTED_EVENT = re.compile(r"([A-Za-z_]\w*)((?:\[\w+\])*(?:[.!?](?:-?\d+|[A-Za-z_]\w*)?)*)")
_OTHER_SPELLINGS = {"/\\": "&&", "\\/": "||"}


@dataclass(frozen=True)
class FormulaLowering:
    values: ValueLowering
    events: list[tuple[str, Node]]
    """The label and the text of each event in the formula are added to this."""

    def formula(self, node: Node) -> Formula:
        match node:
            case ast.Bracketed():
                return self.formula(node.inner)
            case ast.Modality():
                return UnaryFormula(UnaryOperator(node.sign.text), self.formula(node.operand))
            case ast.Connective():
                site = self.values.scope.site(node)
                operator = BinaryOperator(_OTHER_SPELLINGS.get(node.sign.text, node.sign.text))
                return BinaryFormula(operator, self.formula(node.left), self.formula(node.right), site)
            case ast.Literal() if node.token.kind != "STRING":
                return StateAtom(TRUE if node.token.text == "true" else FALSE)
            case ast.Literal():
                return self._event(self._quoted_label(node.token), node)
            case ast.Proposition():
                return self._proposition(node)
        raise ValueError(f"a {node.kind} is no formula")

    def _proposition(self, node: ast.Proposition) -> Formula:
        symbol = self.values.scope.symbols.get(node.name.text)
        if symbol and symbol.kind in (SymbolKind.CONSTANT, SymbolKind.VARIABLE) and not node.suffixes:
            return StateAtom(self.values.test(ast.Name.in_place_of(node, node.name, *node.subscripts)))
        label = node.name.text + "".join(f"[{self.values.number(index)}]" for index in node.subscripts)
        for sign, part in node.suffixes:
            label += f"{sign.text}{self.values.number(part)}"
        return self._event(label, node)

    def _event(self, label: str, node: Node) -> EventAtom:
        self.events.append((label, node))
        return EventAtom(label)

    def _quoted_label(self, node: Node) -> str:
        """Return the label of an event in quotes, with each constant replaced by its number.

        Labels hold numbers only, so a name that was left in one would make it match nothing.
        """
        event = _QUOTED_EVENT.fullmatch(node.text.strip('"'))
        if not event:
            self.values.fail(node, 'expected an event, such as "eat.0" or "c[1]!2"')
            return ""
        name, rest = event.groups()

        def number(word: re.Match[str]) -> str:
            start = node.start + 1 + word.start() + len(name)
            is_literal = word[0].isdecimal() or word[0] in ("true", "false")
            token = Node("NAME", node.path, start, start + len(word[0]), word[0])
            value = (ast.Literal if is_literal else ast.Name).in_place_of(node, token)
            return str(self.values.number(value))

        return name + re.sub(r"\w+", number, rest)
