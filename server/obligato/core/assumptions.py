"""Describes what a run takes on trust. Every report lists these."""

from dataclasses import dataclass
from enum import StrEnum

from obligato.core.source import Location


class AssumptionKind(StrEnum):
    AXIOM = "axiom"
    ASSUME = "assume"
    """This is an `assume` statement, or a precondition that no caller is checked against."""
    CONTRACT = "contract"
    """This is the contract of a procedure that has no body."""
    FAIRNESS = "fairness"
    IMPORTED_PROOF = "imported-proof"
    WAIVER = "waiver"
    BASELINE = "baseline"


@dataclass(frozen=True)
class Assumption:
    """An assumption is something that the user has accepted in so many words, and that nothing proves."""

    kind: AssumptionKind
    name: str
    location: Location
    description: str
    """This is a phrase that can stand alone in a list, such as "weak fairness, for S |= []<> a"."""
