"""Works out what an edit does to the tests and assignments of a model, and to the flow of data between variables."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from obligato.core.messages import listing, shortened
from obligato.repair.costs import Cost, CostKind
from obligato.repair.protocol import Change, ChangeKind

Names = frozenset[str]


@dataclass(frozen=True)
class Statement:
    """An assignment, or one conjunct of a test."""

    owner: str
    """This names the module, procedure or process that the statement is in."""
    text: str
    is_test: bool
    reads: Names
    writes: Names = frozenset()
    conditions: tuple[str, ...] = ()
    """These are the tests that an assignment is under."""
    controls: Names = frozenset()
    """These are the variables that those tests read."""
    is_initial: bool = False


def changes_between(before: Sequence[Statement], after: Sequence[Statement]) -> Iterator[Change]:
    for owner, (removed, added) in _differences(before, after).items():
        if any(statement.is_initial for statement in (*removed, *added)):
            yield Change(ChangeKind.FIRST_VALUE, owner)
        removed, added = ([one for one in side if not one.is_initial] for side in (removed, added))
        old_tests, new_tests = (sum(statement.is_test for statement in side) for side in (removed, added))
        old_assignments, new_assignments = len(removed) - old_tests, len(added) - new_tests
        if old_tests:
            yield Change(ChangeKind.CHANGED_TEST, owner)
        if new_tests > old_tests:
            yield Change(ChangeKind.GUARD, owner)
        yield from (Change(ChangeKind.REWRITE, owner) for _ in range(old_assignments))
        if new_assignments > old_assignments:
            yield Change(ChangeKind.NEW_ACTION, owner)


def discarded_state(before: Sequence[Statement], after: Sequence[Statement]) -> Iterator[Cost]:
    """Yield a cost for each rewritten statement that ignores some of what it read, and reads nothing in its place."""
    for removed, added in _differences(before, after).values():
        for old in removed:
            heirs = [new for new in added if (new.is_test, new.writes) == (old.is_test, old.writes)]
            read = frozenset().union(*(new.reads for new in heirs))
            if read < old.reads:
                ignored = listing(sorted(map(_plain_name, old.reads - read)))
                yield Cost(CostKind.DISCARDS_STATE, f"what replaces {shortened(old.text)} ignores {ignored}")


def edited_variables(before: Sequence[Statement], after: Sequence[Statement]) -> set[str]:
    """Return the variables that are assigned otherwise, or under other conditions."""
    return {name for statement in set(before) ^ set(after) for name in statement.writes}


def _differences(
    before: Sequence[Statement], after: Sequence[Statement]
) -> dict[str, tuple[list[Statement], list[Statement]]]:
    """Return, by owner, the statements that are gone and those that are new."""
    differences: dict[str, tuple[list[Statement], list[Statement]]] = defaultdict(lambda: ([], []))
    for side, (own, others) in enumerate([(before, after), (after, before)]):
        unmatched = Counter((other.owner, other.text) for other in others)
        for statement in own:
            unmatched[statement.owner, statement.text] -= 1
            if unmatched[statement.owner, statement.text] < 0:
                differences[statement.owner][side].append(statement)
    return differences


def _plain_name(name: str) -> str:
    return name.rpartition(".")[2]


def names_text(names: Iterable[str]) -> str:
    return listing(sorted(set(map(_plain_name, names))), limit=3)


def influences_on(names: Iterable[str], statements: Sequence[Statement]) -> set[str]:
    """Return the names, and all that their values come from after the start."""
    influences, size = set(names), -1
    while size < len(influences):
        size = len(influences)
        for statement in statements:
            if not statement.is_initial and not influences.isdisjoint(statement.writes):
                influences |= statement.reads | statement.controls
    return influences


def parts_of(links: Iterable[Collection[str]]) -> list[set[str]]:
    """Return the largest groups of names that the links join, directly or through others."""
    parts: list[set[str]] = []
    for link in filter(None, links):
        touched = [part for part in parts if not part.isdisjoint(link)]
        parts = [*(part for part in parts if part.isdisjoint(link)), set(link).union(*touched)]
    return parts


def joined_parts(before: Sequence[set[str]], after: Sequence[set[str]], related: Collection[str]) -> Iterator[Cost]:
    """Yield a cost if variables of one property were in separate parts, and are now in one."""
    for whole in after:
        pieces = [part.intersection(related) for part in before if not whole.isdisjoint(part.intersection(related))]
        if len(pieces) > 1:
            yield Cost(CostKind.JOINS_PARTS, f"{names_text(pieces[0])} had nothing to do with {names_text(pieces[1])}")
