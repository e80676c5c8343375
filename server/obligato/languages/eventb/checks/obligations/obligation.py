"""Defines a proof obligation, with the component, event and clause that it comes from."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from obligato.core.source import Location
from obligato.languages.eventb.checks.obligations.hypotheses import Assumed, Basis
from obligato.languages.eventb.semantics.sequent import Sequent
from obligato.languages.eventb.semantics.typed import Clause, Component, Event, Machine
from obligato.languages.eventb.syntax.formula.make import is_type_expression
from obligato.languages.eventb.syntax.formula.tree import Formula, Op

CONVERGENCE = "convergence"
"""Rodin lacks this kind of obligation: a claim to converge that no variant is checked against."""
TERMINATION_KINDS = ("VAR", "NAT", "FIN", "VWD", CONVERGENCE)


class Goal(NamedTuple):
    formula: Formula
    defined_by: Basis | None
    """These obligations show that the formula is well defined. With None, the prover may not assume that it is."""


@dataclass(frozen=True, eq=False)
class Statement:
    """A statement is what an obligation says. It holds no source positions, so it lasts through edits elsewhere."""

    assumed: tuple[Assumed, ...]
    goal: Goal

    @cached_property
    def sequent(self) -> Sequent:
        return Sequent(tuple(chain.from_iterable(part.hypotheses for part in self.assumed)), self.goal.formula)

    @cached_property
    def bases(self) -> frozenset[Basis]:
        """Return all that a proof of this statement rests on."""
        return frozenset(filter(None, [self.goal.defined_by, *(part.basis for part in self.assumed)]))


@dataclass(frozen=True, eq=False)
class Obligation:
    name: str
    statement: Statement
    component: Component
    event: Event | None
    clause: Clause | None
    """The goal was made from this clause, so its spans refer to this clause's text."""
    location: Location
    obstacle: str = ""
    """This says why no proof can be attempted, and is empty if one can."""

    @property
    def goal(self) -> Goal:
        return self.statement.goal

    @property
    def sequent(self) -> Sequent:
        return self.statement.sequent

    @property
    def kind(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def glues(self) -> bool:
        """Return whether this keeps a gluing invariant: one that mentions a variable which has disappeared."""
        machine = self.component
        if self.kind != "INV" or not self.clause or not isinstance(machine, Machine) or not machine.abstract:
            return False
        return any(
            name in machine.abstract.variables and name not in machine.variables for name in self.clause.formula.free
        )

    @property
    def complete(self) -> bool:
        """Return whether no hypothesis was lost to an error, so that a counterexample is a real one."""
        return self.component.complete and (not self.event or self.event.complete)


def is_trivial(goal: Formula) -> bool:
    """Return whether the goal is ⊤ or only states a type. No obligation is generated for such a goal."""
    return goal.op is Op.TRUTH or (goal.op in (Op.IN, Op.SUBSET) and is_type_expression(goal.args[1]))
