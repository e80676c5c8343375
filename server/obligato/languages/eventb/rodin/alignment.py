"""Works out which old element each new one is an edit of."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from obligato.languages.eventb.rodin.tree import EVENT, Node, keyed


class Step(NamedTuple):
    new: Node
    old: Node | None
    stays: bool
    """The old one is where the new one belongs."""


def align(old: Sequence[Node], new: Sequence[Node]) -> list[Step]:
    """Of siblings of one kind."""
    unpaired = keyed(old)
    pairs = [unpaired.pop(key, None) for key in keyed(new)]
    spare = list(unpaired.values())
    for index, node in enumerate(new):
        if not pairs[index] and spare:
            before = pairs[index - 1] if index else None
            place = old.index(before) + 1 if before else len(old) * bool(index)
            scores = [likeness(other, node, other in old[place : place + 1]) for other in spare]
            pairs[index] = spare.pop(scores.index(max(scores))) if max(scores) else None
    blocks = SequenceMatcher(None, old, pairs, autojunk=False).get_matching_blocks()
    staying = {index for block in blocks for index in range(block.b, block.b + block.size)}
    return [Step(node, pairs[index], index in staying) for index, node in enumerate(new)]


def likeness(old: Node, new: Node, is_in_its_place: bool) -> int:
    """Zero unless the one may be the other under a new name."""
    if old.kind == EVENT and (old.children or new.children):
        shared = set(old.fingerprint.children) & set(new.fingerprint.children)
        return len(shared) if 2 * len(shared) >= max(len(old.children), len(new.children)) else 0
    return (old.words == new.words) * (1 + is_in_its_place) if old.kind.formula_attribute else is_in_its_place


def is_regrouped(old: Sequence[Node], new: Sequence[Node]) -> bool:
    """If so, an element with no label might come to be numbered differently."""
    return [node.name for node in old] != [node.name for node in new]
