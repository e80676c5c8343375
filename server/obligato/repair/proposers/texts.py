"""Reads and rewrites the text of expressions, for the grammars that have `Bracketed` and `Binary` nodes."""

from collections import Counter
from collections.abc import Iterator

from obligato.core.comments import without_comments
from obligato.core.project import Project
from obligato.syntax.trees import Binary, Bracketed, Node


def bare(node: Node) -> Node:
    """Return the expression without the brackets around it."""
    return bare(node.inner) if isinstance(node, Bracketed) else node


def operands(node: Node, *signs: str) -> list[Node]:
    """Return the operands that those operators join, at any depth."""
    node = bare(node)
    if isinstance(node, Binary) and node.sign.text in signs:
        return [*operands(node.left, *signs), *operands(node.right, *signs)]
    return [node]


class Texts:
    def __init__(self, project: Project) -> None:
        self.project = project

    def text(self, node: Node) -> str:
        return self.project.sources[node.path].text[node.start : node.end]

    def plain(self, node: Node) -> str:
        """Return the node's text on one line, with no comments."""
        return " ".join(without_comments(self.text(node)).split())

    def with_part(self, node: Node, part: Node, new: str) -> str:
        """Return the node's text, with new text in the place of one of its parts."""
        text = self.text(node)
        return text[: part.start - node.start] + new + text[part.end - node.start :]

    def without_operands(self, node: Node, *signs: str) -> Iterator[str]:
        """Yield the node's text once for each way to drop one operand of one of those operators."""
        for part in node.find_all(Binary):
            if part.sign.text in signs:
                yield from (self.with_part(node, part, self.text(side)) for side in (part.left, part.right))


class Namer:
    """Makes names unique, by numbering each from its second use."""

    def __init__(self) -> None:
        self.uses: Counter[str] = Counter()

    def __call__(self, name: str) -> str:
        self.uses[name] += 1
        return name if self.uses[name] == 1 else f"{name} ({self.uses[name]})"
