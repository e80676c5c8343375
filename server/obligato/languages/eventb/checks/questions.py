"""Defines the data that is sent to a worker for a proof or a sanity check.

It holds no source positions, so that an answer stays valid when an edit only moves the text.
"""

from dataclasses import dataclass
from functools import cached_property

from obligato.core.digests import digest_of_parts
from obligato.languages.eventb.engine.prover.hints import Hint
from obligato.languages.eventb.semantics.sequent import Hypothesis, Sequent
from obligato.languages.eventb.syntax.formula.tree import Formula


@dataclass(frozen=True)
class Job:
    """A sequent to prove or refute, with what the prover may assume about it."""

    sequent: Sequent
    goal_is_defined: bool = False
    """Other obligations show that the goal is well defined, so the prover may assume that."""
    complete: bool = True
    """No hypothesis was lost to an error, so a counterexample is a real one."""
    hints: tuple[Hint, ...] = ()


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
    """No fact was lost to an error."""
    theorems: tuple[Theorem, ...] = ()
    terms: tuple[Formula, ...] = ()
    """These terms come from the goals that are proved from the facts.

    They choose the lemmas and instances that a proof gets.
    """

    @cached_property
    def key(self) -> str:
        theorems = (f"{theorem.statement.key} {theorem.hints}" for theorem in self.theorems)
        terms = (term.key for term in self.terms)
        return digest_of_parts([str(self.are_complete), *(fact.key for fact in self.assumed), *theorems, *terms])


@dataclass(frozen=True)
class Trigger:
    """The left side of an invariant or theorem that is an implication."""

    fact: Hypothesis
    condition: Formula
