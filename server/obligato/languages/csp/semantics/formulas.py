"""Checks the LTL formulas in a model's text, and lowers them to trees."""

import re
from dataclasses import dataclass

from obligato.languages.csp.semantics.formula_trees import BinaryFormula, EventAtom, Formula, StateAtom, UnaryFormula
from obligato.languages.csp.semantics.scope import SymbolKind
from obligato.languages.csp.semantics.value_trees import FALSE, TRUE
from obligato.languages.csp.semantics.values import ValueLowering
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
        match node.kind:
            case "bracketed":
                return self.formula(node[0])
            case "modality":
                return UnaryFormula(UnaryOperator(node[0].text), self.formula(node[1]))
            case "connective":
                site = self.values.scope.site(node)
                operator = BinaryOperator(_OTHER_SPELLINGS.get(node[1].text, node[1].text))
                return BinaryFormula(operator, self.formula(node[0]), self.formula(node[2]), site)
            case "literal" if node[0].kind != "STRING":
                return StateAtom(TRUE if node[0].text == "true" else FALSE)
            case "literal":
                return self._event(self._quoted_label(node[0]), node)
        symbol = self.values.scope.symbols.get(node[0].text)
        if symbol and symbol.kind in (SymbolKind.CONSTANT, SymbolKind.VARIABLE) and len(node.children) == 2:
            name = Node("name", node.path, node.start, node.end, "", [node[0], *node[1].children])
            return StateAtom(self.values.test(name))
        label = node[0].text + "".join(f"[{self.values.number(index)}]" for index in node[1].children)
        for sign, part in zip(node.children[2::2], node.children[3::2], strict=True):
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
            value = Node("literal" if is_literal else "name", node.path, node.start, node.end, "", [token])
            return str(self.values.number(value))

        return name + re.sub(r"\w+", number, rest)
