"""Respells the quantifiers, comprehensions and functions of other notations, such as ∀x ∈ S·P and {x ∈ S ∣ P}."""

from collections.abc import Iterator
from typing import NamedTuple

from obligato.languages.eventb.habits.draft import CLOSE, CONNECTIVES, OPEN, Change, Draft, Step

_BOUNDS = ("IN", "SUBSET", "PROPER_SUBSET", "LESS", "AT_MOST", "GREATER", "AT_LEAST")


class _Head(NamedTuple):
    """A head is the `x, y ∈ S, z ∈ T` that follows a binder."""

    names: list[str]
    conditions: list[str]
    end: int
    """This is the token after it."""


def _head_at(draft: Draft, first: int, is_one_group: bool = False) -> _Head | None:
    """Return the head that starts at a token. There is none if a set mentions a name that it would now bind."""
    names: list[str] = []
    conditions: list[str] = []
    mentioned: set[str] = set()
    index, waiting = first, []
    while draft.kind(index) == "IDENTIFIER":
        waiting.append(draft.token(index).text)
        if draft.kind(index + 1) == "_COMMA":
            index += 2
            continue
        last = draft.last_before(index + 2, "_COMMA", "_DOT", "_BAR", "IN", *CONNECTIVES)
        if draft.kind(index + 1) not in _BOUNDS or last < index + 2:
            return None
        mentioned.update(token.text for token in draft.tokens[index + 2 : last + 1])
        if not mentioned.isdisjoint(waiting) or not set(names).isdisjoint(waiting):
            return None
        sign = draft.spelt("∈") if draft.kind(index + 1) == "IN" else draft.token(index + 1).text
        conditions += [f"{name} {sign} {draft.between(index + 2, last)}" for name in waiting]
        names, waiting, index = names + waiting, [], last + 2
        if is_one_group or draft.kind(last + 1) != "_COMMA":
            return _Head(names, conditions, last + 1)
    return None


def _ends_head(draft: Draft, index: int, *kinds: str) -> bool:
    """Return whether the token is of one of the kinds, or is the colon that TLA+ has there."""
    return draft.kind(index) in kinds or draft.token(index).text == ":"


def _with_body(draft: Draft, first: int, separator: int, head: str, last: int) -> tuple[Change, ...]:
    """Return the changes that write a new head, and keep the body after the separator together."""
    space = " " if draft.token(separator + 1).start == draft.token(separator).end else ""
    new_head = Change(draft.token(first).start, draft.token(separator).end, head + space)
    return new_head, draft.before(separator + 1, OPEN), draft.after(last, CLOSE)


def bounded_quantifiers(draft: Draft) -> Iterator[Step]:
    for index in draft.indices("FORALL", "EXISTS"):
        head = _head_at(draft, index + 1)
        if not head or not _ends_head(draft, head.end, "_DOT"):
            # Mathematics has a comma before the body.
            head = _head_at(draft, index + 1, is_one_group=True)
        if not head or not _ends_head(draft, head.end, "_DOT", "_COMMA"):
            continue
        last = draft.last_before(head.end + 1, "_BAR")
        if last > head.end:
            joint = draft.spelt("⇒" if draft.kind(index) == "FORALL" else "∧")
            text = f"{', '.join(head.names)}{draft.spelt('·')}{draft.spelt(' ∧ ').join(head.conditions)} {joint}"
            message = f"a quantifier lists only names: write '{draft.token(index).text}{text} …'"
            changes = _with_body(draft, index + 1, head.end, text, last)
            yield Step(draft.span(index, head.end), message, changes, is_certain=draft.kind(head.end) == "_DOT")


def bounded_comprehensions(draft: Draft) -> Iterator[Step]:
    for index in draft.indices("LBRACE"):
        head, closer = _head_at(draft, index + 1), draft.closer_of(index)
        if head and closer and len(head.names) == 1 and _ends_head(draft, head.end, "_BAR") and head.end < closer - 1:
            text = f"{head.names[0]} {draft.spelt('∣')} {head.conditions[0]} {draft.spelt('∧')}"
            message = f"the set that a member is from goes after the bar: write '{{{text} …}}'"
            yield Step(draft.span(index, head.end), message, _with_body(draft, index + 1, head.end, text, closer - 1))


def bounded_functions(draft: Draft) -> Iterator[Step]:
    for index in draft.indices("LAMBDA"):
        head = _head_at(draft, index + 1)
        if head and len(head.names) == 1 and draft.kind(head.end) == "_DOT":
            text = f"{head.names[0]}{draft.spelt('·')}{head.conditions[0]} {draft.spelt('∣')}"
            message = f"the domain of a function goes after the dot: write '{draft.token(index).text}{text} …'"
            change = Change(*draft.span(index + 1, head.end), text)
            yield Step(draft.span(index, head.end), message, (change,))


def classical_binders(draft: Draft) -> Iterator[Step]:
    """Yield steps for the parentheses that classical B has in !(x, y).(P) and %x.(P | E)."""
    for index in draft.indices("FORALL", "EXISTS", "LAMBDA", "BIG_UNION", "BIG_INTER"):
        closer = draft.closer_of(index + 1) if draft.kind(index + 1) == "LPAR" else None
        dot = closer + 1 if closer else index + 2
        if draft.kind(dot) != "_DOT":
            continue
        body_end = draft.closer_of(dot + 1) if draft.kind(dot + 1) == "LPAR" else None
        if not body_end:
            continue
        # In classical B, the binder ends with its parentheses. In Event-B, it would reach further.
        changes = [draft.before(index, OPEN)]
        if closer and draft.kind(index) != "LAMBDA":
            changes += [draft.replace(index + 1, ""), draft.replace(closer, "")]
        if any(draft.kind(inner) == "_BAR" for inner in draft.level(dot + 2)):
            changes += [draft.replace(dot + 1, ""), draft.replace(body_end, "")]
        if len(changes) > 1:
            message = "Event-B has no parentheses around the names of a binder, or around its bar"
            yield Step(draft.span(index, body_end), message, (*changes, draft.after(body_end, CLOSE)))
