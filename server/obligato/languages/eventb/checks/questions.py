"""What the sanity checks are asked, free of positions. Workers get these, and answer them with `explore`."""

from dataclasses import dataclass
from functools import cached_property

from obligato.languages.eventb.checks.sequent import Hypothesis, digest
from obligato.languages.eventb.engine.prover.hints import Hint
from obligato.languages.eventb.syntax.formula.tree import Formula


@dataclass(frozen=True)
class Theorem:
    """A theorem of a context, or a goal of an INITIALISATION. If it is proved and cannot hold, nor can the axioms."""

    statement: Hypothesis
    hints: tuple[Hint, ...]


@dataclass(frozen=True)
class Facts:
    """Some axioms or invariants that may contradict each other, and what could bring that to light."""

    assumed: tuple[Hypothesis, ...]
    are_complete: bool
    """None was lost to an error."""
    theorems: tuple[Theorem, ...] = ()
    terms: tuple[Formula, ...] = ()
    """Those of the goals that are proved from the facts. They choose the lemmas and instances that a proof gets."""

    @cached_property
    def key(self) -> str:
        theorems = (f"{theorem.statement.key} {theorem.hints}" for theorem in self.theorems)
        terms = (term.key for term in self.terms)
        return digest([str(self.are_complete), *(fact.key for fact in self.assumed), *theorems, *terms])


@dataclass(frozen=True)
class Trigger:
    """The left side of an invariant or theorem that is an implication."""

    fact: Hypothesis
    condition: Formula
