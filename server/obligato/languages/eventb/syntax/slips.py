"""Finds slips in a text that leave it readable, but with less in it than its author meant."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from obligato.core.codes import Code
from obligato.core.problems import Problem
from obligato.languages.eventb.syntax.components import ComponentSyntax, Element

_ENDS_IN_OPERATOR = re.compile(r"(?:[¬∧∨⇒⇔&·]|=>|:not|:.*[-+−∗*÷∪∩∖])\Z")
_HAS_COMPARISON = re.compile(r"\s.*[=≠<≤>≥∈∉⊆⊂]")


def slips_in(components: Sequence[ComponentSyntax], code: str, known_events: Container[int]) -> Iterator[Problem]:
    """Yield a problem for each slip.

    `code` is the text with its comments blanked. The events that start at `known_events` have been read before.
    """
    for component in components:
        clauses = [component.facts, component.variants]
        events = (event for event in component.events if event.extent.span.start not in known_events)
        clauses += (clause for event in events for clause in (event.guards, event.witnesses, event.actions))
        for clause in clauses:
            yield from filter(None, (_label_with_formula(element, code) for element in clause))
            yield from filter(None, (_rest_of_theorem(first, second, code) for first, second in pairwise(clause)))


def _label_with_formula(element: Element, code: str) -> Problem | None:
    """Return a problem if the label seems to hold the start of its formula.

    A label runs to the next space or colon, so it takes the start of a formula that is not set apart from it.
    """
    label = element.label
    if not label or element.is_implied or code.startswith("@`", label.location.span.start):
        return None
    is_cut_at_minus = ":" in label.text and element.formula.text.startswith(("-", "−"))
    if not (is_cut_at_minus or _ENDS_IN_OPERATOR.search(label.text) or _HAS_COMPARISON.search(label.text)):
        return None
    message = "this label seems to hold part of a formula: set the two apart, or write the label in backticks"
    return Problem(Code.SYNTAX, label.location, message)


def _rest_of_theorem(first: Element, second: Element, code: str) -> Problem | None:
    """Return a problem if the second element seems to be the rest of the theorem before it.

    If the operator between two lines of a theorem is missing, the second line would be assumed and not proved.
    """
    if not (first.theorem and first.label) or second.theorem or second.label:
        return None
    if code[first.extent.span.end : second.extent.span.start].strip():  # Another clause has begun.
        return None
    message = f"expected an operator that joins this to the theorem {first.label.text}, or a label of its own"
    return Problem(Code.SYNTAX, second.formula.location, message)
