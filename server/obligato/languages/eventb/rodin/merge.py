"""Merges three ways: carries the changes that the source has made since a base over to the destination.

Throughout, "theirs" is the source's version and "ours" is the destination's.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from obligato.languages.eventb.rodin.tree import CHILD_KINDS, REFINES, REFINES_EVENT, Fingerprint, Kind, Node, keyed


class Base(NamedTuple):
    """A base is a state of a component that both sides have taken in."""

    elements: Fingerprint
    hints: tuple[str, ...]

    @staticmethod
    def of(component: Node) -> "Base":
        return Base(component.fingerprint, tuple(sorted(component.all_hints)))


class Conflict(NamedTuple):
    place: Node
    """This is an element of the destination."""
    message: str


class Merged(NamedTuple):
    component: Node
    """Where there is a conflict, this has the source's version."""
    conflicts: list[Conflict]


def distance(one: Fingerprint, other: Fingerprint) -> int:
    """Return the number of differences in content, comments, order and children."""
    left, right = dict(one.children), dict(other.children)
    own_differences = [
        one.content != other.content,
        one.comment != other.comment,
        [key for key in left if key in right] != [key for key in right if key in left],
    ]
    in_shared_children = sum(distance(left[key], right[key]) for key in left.keys() & right.keys())
    return own_differences.count(True) + in_shared_children + len(left.keys() ^ right.keys())


def merge(bases: Sequence[Base], source: Node, destination: Node, may_drop_hints: bool) -> Merged:
    """Return the destination with the source's changes.

    With no base, or with several that lead to different results, every difference is a conflict.
    """
    results = [_merge_from(base, source, destination, may_drop_hints) for base in bases]
    if conflicting := next((result for result in results if result.conflicts), None):
        return conflicting
    if results and all(result.component.fingerprint == results[0].component.fingerprint for result in results):
        return results[0]
    conflicts = [
        Conflict(place, f"{title} differs, and nothing records which side changed it")
        for place, title in _differences(source, destination, "")
    ]
    return Merged(_with_hints(source, destination, source, (), may_drop=False), conflicts)


def _merge_from(base: Base, source: Node, destination: Node, may_drop_hints: bool) -> Merged:
    merger = _Merger()
    merged = merger.element(base.elements, source, destination, "")
    return Merged(_with_hints(merged, destination, source, base.hints, may_drop_hints), merger.conflicts)


def _title_of(node: Node, within: str) -> str:
    """Return what a message calls the element, such as "guard grd1 of event inc"."""
    title = f"{node.kind.noun} {node.name}"
    return f"{title} of {within}" if within else title


def _differences(source: Node, destination: Node, within: str) -> Iterator[tuple[Node, str]]:
    """Yield the innermost elements that differ, each as its place in the destination and its title."""
    if source.fingerprint == destination.fingerprint:
        return
    title, theirs, ours = _title_of(destination, within), keyed(source.children), keyed(destination.children)
    inner = [
        (ours.get(key, destination), _title_of((ours | theirs)[key], title)) for key in sorted(ours.keys() ^ theirs)
    ]
    inner += (difference for key in ours if key in theirs for difference in _differences(theirs[key], ours[key], title))
    yield from inner or [(destination, title)]


class _Merger:
    def __init__(self) -> None:
        self.conflicts: list[Conflict] = []

    def takes_source(self, base: object, source: object, destination: object, place: Node, title: str) -> bool:
        """Return whether the source has a change to carry over. Note a conflict if the destination has another."""
        if source in (base, destination):
            return False
        if destination != base:
            self.conflicts.append(Conflict(place, f"both sides have changed {title}"))
        return True

    def element(self, base: Fingerprint, source: Node, destination: Node, within: str) -> Node:
        """Merge an element that both sides and the base have."""
        theirs, ours, title = source.fingerprint, destination.fingerprint, _title_of(destination, within)
        if theirs in (base, ours):
            return destination
        merged = destination
        if self.takes_source(base.content, theirs.content, ours.content, destination, title):
            merged = replace(source, comment=destination.comment, hints=destination.hints)
        if self.takes_source(base.comment, theirs.comment, ours.comment, destination, f"the comment on {title}"):
            merged = replace(merged, comment=source.comment)
        kinds = CHILD_KINDS.get(destination.kind, ())
        children = (child for kind in kinds for child in self.group(kind, base, source, destination, title))
        return replace(merged, children=tuple(children))

    def group(self, kind: Kind, base: Fingerprint, source: Node, destination: Node, title: str) -> list[Node]:
        """Merge the children of one kind, and their order."""
        old = {key: child for key, child in base.children if key.startswith((f"{kind.noun}:", f"{kind.noun} ("))}
        theirs, ours = keyed(source.of_kind(kind)), keyed(destination.of_kind(kind))
        if kind in (REFINES, REFINES_EVENT) and list(theirs) != list(ours):
            # To join two choices of abstraction would make a third, which nobody chose.
            taken = self.takes_source(list(old), list(theirs), list(ours), destination, f"what {title} refines")
            return [*(theirs if taken else ours).values()]
        kept = {}
        for key in ours | theirs:
            if node := self.member(old.get(key), theirs.get(key), ours.get(key), destination, title):
                kept[key] = node
        shared = [key for key in old if key in theirs and key in ours]
        their_order, our_order = (
            [key for key in side if key in old and key in theirs and key in ours] for side in (theirs, ours)
        )
        reordered = self.takes_source(shared, their_order, our_order, destination, f"the order within {title}")
        order = _interleaved(theirs, ours, kept) if reordered else _interleaved(ours, theirs, kept)
        return [kept[key] for key in order]

    def member(
        self, base: Fingerprint | None, source: Node | None, destination: Node | None, parent: Node, within: str
    ) -> Node | None:
        """Merge one child, which either side may have added or deleted. Return None if it is deleted."""
        if source and destination and base:
            return self.element(base, source, destination, within)
        theirs = source.fingerprint if source else None
        ours = destination.fingerprint if destination else None
        if theirs in (base, ours):
            return destination
        if ours != base:
            title = _title_of(source or destination or parent, within)
            added = f"both sides have added {title}, differently"
            message = f"one side has changed {title}, and the other has deleted or renamed it" if base else added
            self.conflicts.append(Conflict(destination or parent, message))
        return source


def _interleaved(leading: Mapping[str, Node], other: Mapping[str, Node], kept: Collection[str]) -> list[str]:
    """Return the kept keys in the leading order. A key that only the other has follows what it follows there."""
    followers: dict[str | None, list[str]] = {}
    previous = None
    for key in (key for key in other if key in kept):
        if key in leading:
            previous = key
        else:
            followers.setdefault(previous, []).append(key)
    rest = (part for key in leading if key in kept for part in (key, *followers.get(key, ())))
    return [*followers.get(None, ()), *rest]


def _with_hints(merged: Node, destination: Node, source: Node, old: Collection[str], may_drop: bool) -> Node:
    """Return the merged component with the hints of both sides. `old` are those of the base.

    A hint names its obligation, so it outlives the element that it was written on.
    """
    dropped = set(old) - set(source.all_hints) if may_drop else set()
    added = set(source.all_hints) - set(old) - set(destination.all_hints)

    def visit(node: Node, ours: Node | None, theirs: Node | None) -> Node:
        hints = [hint for hint in ours.hints if hint not in dropped] if ours else []
        if theirs:
            hints += (hint for hint in theirs.hints if hint in added)
        here, there = (keyed(side.children) if side else {} for side in (ours, theirs))
        children = (visit(child, here.get(key), there.get(key)) for key, child in keyed(node.children).items())
        return replace(node, hints=tuple(hints), children=tuple(children))

    placed = visit(merged, destination, source)
    homeless = (set(destination.all_hints) - dropped | added) - set(placed.all_hints)
    orphans = (hint for hint in dict.fromkeys((*destination.all_hints, *source.all_hints)) if hint in homeless)
    return replace(placed, hints=(*placed.hints, *orphans))
