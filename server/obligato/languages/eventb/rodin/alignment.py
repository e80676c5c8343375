"""Works out which old element each new one is an edit of."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from obligato.languages.eventb.rodin.tree import EVENT, Node, keyed


class Step(NamedTuple):
    """A step pairs a new element with the old one that it is an edit of, if there is one."""

    new: Node
    old: Node | None
    stays: bool
    """This says that the old element is already where the new one belongs."""


def align(old: Sequence[Node], new: Sequence[Node]) -> list[Step]:
    """Return a step for each new element. All the elements must be siblings of one kind.

    Elements are paired by name, and those that are left by likeness.
    """
    unpaired = keyed(old)
    pairs = [unpaired.pop(key, None) for key in keyed(new)]
    spare = list(unpaired.values())
    for index, node in enumerate(new):
        if not pairs[index] and spare:
            before = pairs[index - 1] if index else None
            place = old.index(before) + 1 if before else len(old)
            if index == 0:
                place = 0
            scores = [_likeness(other, node, other in old[place : place + 1]) for other in spare]
            pairs[index] = spare.pop(scores.index(max(scores))) if max(scores) else None
    blocks = SequenceMatcher(None, old, pairs, autojunk=False).get_matching_blocks()
    staying = {index for block in blocks for index in range(block.b, block.b + block.size)}
    return [Step(node, pairs[index], index in staying) for index, node in enumerate(new)]


def _likeness(old: Node, new: Node, is_in_its_place: bool) -> int:
    """Return how likely it is that the new element is the old one renamed, or 0 if it cannot be."""
    if old.kind == EVENT and (old.children or new.children):
        shared = set(old.fingerprint.children) & set(new.fingerprint.children)
        return len(shared) if 2 * len(shared) >= max(len(old.children), len(new.children)) else 0
    if not old.kind.formula_attribute:
        return 1 if is_in_its_place else 0
    if old.words != new.words:
        return 0
    return 2 if is_in_its_place else 1


def is_regrouped(old: Sequence[Node], new: Sequence[Node]) -> bool:
    """Return whether the names or their order differ. If so, an element with no label might get another number."""
    return [node.name for node in old] != [node.name for node in new]
