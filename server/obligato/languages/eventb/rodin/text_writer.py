"""Writes the elements of `tree.py` as lines of Event-B text."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from obligato.languages.eventb.rodin.spelling import for_text
from obligato.languages.eventb.rodin.tree import CHILD_KINDS, EVENT, REFINES_EVENT, VARIANT, Kind, Node
from obligato.languages.eventb.semantics.machines import DEFAULT_VARIANT_LABEL
from obligato.languages.eventb.syntax.components import INITIALISATION, Convergence
from obligato.languages.eventb.syntax.formula.printer import Printer
from obligato.languages.eventb.syntax.keywords import SHORT, terminal_of
from obligato.languages.eventb.syntax.outline import LINE_BREAK_SIGNS, NAME

_WIDTH = 120
STEP = "  "
_PLAIN_LABEL = re.compile(r"(?:(?!//|/\*)[^\s`])+(?<!:)")
CASES: tuple[Callable[[str], str], ...] = (str.lower, str.upper, str.title)
"""A word is a keyword only in the case of the component's first word, so another case frees it to be a name."""


def _quoted(text: str) -> str:
    text = text.translate(str.maketrans(LINE_BREAK_SIGNS))
    return f"`{text.replace('`', '``')}`"


def _indented(lines: Sequence[str]) -> list[str]:
    return [STEP + line if line else "" for line in lines]


def comment_lines(lines: Sequence[str]) -> list[str]:
    return [f"// {line}".rstrip() for line in lines]


def _with_comments(node: Node, lines: Sequence[str], beside: int = -1) -> list[str]:
    """Return the lines with the node's comment and hints above them. A short comment goes on the line `beside`."""
    lines = list(lines)
    if len(node.comment) == 1 and len(lines[beside] + node.comment[0]) + 10 <= _WIDTH:
        lines[beside] += f"  // {node.comment[0]}"
        return [*comment_lines(node.hints), *lines]
    return [*comment_lines((*node.comment, *node.hints)), *lines]


@dataclass(frozen=True)
class TextWriter:
    case: Callable[[str], str] = str.lower
    printer: Printer = field(default_factory=Printer)
    has_colons: bool = False

    def name(self, node: Node) -> str:
        # A declared name is never quoted for being a keyword, as formulas could not quote it.
        is_keyword = node.kind.name_attribute != "identifier" and (terminal_of(node.name) or node.name in SHORT)
        return node.name if NAME.fullmatch(node.name) and not is_keyword else _quoted(node.name)

    def label(self, node: Node) -> str:
        label = node.name if _PLAIN_LABEL.fullmatch(node.name) else _quoted(node.name)
        keyword = self.case("theorem ") if node.theorem else ""
        colon = ":" if self.has_colons else ""
        return f"{keyword}@{label}{colon} "

    def formula(self, node: Node, lead: str) -> list[str]:
        """Return the lines of the node's formula, the first after `lead` and the others aligned with it."""
        first, *others = for_text(node.formula, self.printer).split("\n")
        return [(lead + first).rstrip(), *(" " * len(lead) + line for line in others)]

    def header(self, event: Node, with_targets: bool = True) -> str:
        status = [] if event.convergence is Convergence.ORDINARY else [event.convergence.name]
        words = [*map(self.case, (*status, "event")), self.name(event)]
        targets = [self.name(target) for target in event.of_kind(REFINES_EVENT)]
        if event.extended and event.name == INITIALISATION and not targets:
            return " ".join([*words, self.case("extends"), INITIALISATION])
        if targets and with_targets:
            words += [self.keyword(REFINES_EVENT, event), *targets]
        return " ".join(words)

    def keyword(self, kind: Kind, parent: Node) -> str:
        return self.case("extends" if kind == REFINES_EVENT and parent.extended else kind.keyword)

    def element(self, node: Node) -> list[str]:
        if node.kind != EVENT:
            lines = self.formula(node, self.label(node)) if node.kind.formula_attribute else [self.name(node)]
            return _with_comments(node, lines)
        # The refined events go in the header, unless one has a comment and so needs a line of its own.
        targets_in_header = not any(target.comment or target.hints for target in node.of_kind(REFINES_EVENT))
        kinds = [kind for kind in CHILD_KINDS[EVENT] if kind != REFINES_EVENT or not targets_in_header]
        clauses = (line for kind in kinds for line in self.clause(kind, node))
        return _with_comments(node, [self.header(node, targets_in_header), *clauses, self.case("end")], beside=0)

    def clause(self, kind: Kind, parent: Node) -> Iterator[str]:
        nodes, keyword = parent.of_kind(kind), self.keyword(kind, parent)
        if not nodes:
            return
        if kind == VARIANT and [node.name for node in nodes] == [DEFAULT_VARIANT_LABEL]:
            yield from _with_comments(nodes[0], self.formula(nodes[0], f"{keyword} "))
            return
        line = " ".join([keyword, *map(self.name, nodes)])
        if kind.name_attribute != "label" and len(line) < _WIDTH and not any(n.comment or n.hints for n in nodes):
            yield line
            return
        yield keyword
        for index, node in enumerate(nodes):
            if kind == EVENT and index > 0:
                yield ""
            yield from _indented(self.element(node))

    def component(self, node: Node) -> list[str]:
        opening = [*comment_lines(node.comment), f"{self.case(node.kind.keyword)} {self.name(node)}"]
        clauses = (line for kind in CHILD_KINDS[node.kind] for line in self.clause(kind, node))
        return [*opening, *comment_lines(node.hints), *clauses, self.case("end")]
