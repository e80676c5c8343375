"""Checks formulas of LTL, and builds them as (operator, formula…), ("state", value) or ("event", label)."""

import re
from dataclasses import dataclass, field

from obligato.languages.csp.semantics.program import FALSE, TRUE, Tree
from obligato.languages.csp.semantics.values import Values
from obligato.syntax.trees import Node

_QUOTED_EVENT = re.compile(r"([A-Za-z_]\w*)((?:\[\w+\])*(?:[.!?](?:-?\d+|[A-Za-z_]\w*)?)*)")
_CONNECTIVES = {"/\\": "&&", "\\/": "||"}


@dataclass(frozen=True)
class Formulas:
    values: Values
    events: list[tuple[str, Node]]
    """It gets the label and the text of each event."""
    sites: dict[tuple[int, ...], int] = field(default_factory=dict)
    """It gets the site of each connective, by its path in the formula."""

    def formula(self, node: Node, path: tuple[int, ...] = ()) -> Tree:
        match node.kind:
            case "bracketed":
                return self.formula(node[0], path)
            case "modality":
                return (node[0].text, self.formula(node[1], (*path, 1)))
            case "connective":
                self.sites[path] = int(self.values.scope.site(node))
                sign = _CONNECTIVES.get(node[1].text, node[1].text)
                return (sign, self.formula(node[0], (*path, 1)), self.formula(node[2], (*path, 2)))
            case "literal" if node[0].kind != "STRING":
                return ("state", TRUE if node[0].text == "true" else FALSE)
            case "literal":
                return self._event(self._quoted_label(node[0]), node)
        symbol = self.values.scope.symbols.get(node[0].text)
        if symbol and symbol.kind in ("constant", "variable") and len(node.children) == 2:
            name = Node("name", node.path, node.start, node.end, "", [node[0], *node[1].children])
            return ("state", self.values.test(name))
        label = node[0].text + "".join(f"[{self.values.number(index)}]" for index in node[1].children)
        for sign, part in zip(node.children[2::2], node.children[3::2], strict=True):
            label += f"{sign.text}{self.values.number(part)}"
        return self._event(label, node)

    def _event(self, label: str, node: Node) -> Tree:
        self.events.append((label, node))
        return ("event", label)

    def _quoted_label(self, node: Node) -> str:
        """Labels hold numbers only, so a name that was left in one would make it match nothing."""
        if not (event := _QUOTED_EVENT.fullmatch(node.text.strip('"'))):
            self.values.fail(node, 'expected an event, such as "eat.0" or "c[1]!2"')
            return ""

        def number(word: re.Match[str]) -> str:
            start = node.start + 1 + word.start() + len(event[1])
            is_literal = word[0].isdecimal() or word[0] in ("true", "false")
            token = Node("NAME", node.path, start, start + len(word[0]), word[0])
            value = Node("literal" if is_literal else "name", node.path, node.start, node.end, "", [token])
            return str(self.values.number(value))

        return event[1] + re.sub(r"\w+", number, event[2])
