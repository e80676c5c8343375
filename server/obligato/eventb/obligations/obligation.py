"""A proof obligation, and where it comes from."""

from dataclasses import dataclass

from obligato.core.source import Location
from obligato.eventb.formula.make import is_type_expression
from obligato.eventb.formula.tree import Formula, Op
from obligato.eventb.model.typed import Clause, Component, Event, Machine
from obligato.eventb.sequent import Sequent


@dataclass(frozen=True, eq=False)
class Obligation:
    name: str
    sequent: Sequent
    component: Component
    event: Event | None
    clause: Clause | None
    """What the goal was made from, and so what its spans refer to."""
    mark: Location

    @property
    def kind(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def glues(self) -> bool:
        """It keeps an invariant that mentions a variable which has disappeared."""
        machine = self.component
        if self.kind != "INV" or not self.clause or not isinstance(machine, Machine) or not machine.abstract:
            return False
        return any(
            name in machine.abstract.variables and name not in machine.variables for name in self.clause.formula.free
        )

    @property
    def complete(self) -> bool:
        """No hypothesis was lost to an error, so a counterexample is a real one."""
        return self.component.complete and (not self.event or self.event.complete)


def is_trivial(goal: Formula) -> bool:
    return goal.op is Op.TRUTH or (goal.op in (Op.IN, Op.SUBSET) and is_type_expression(goal.args[1]))
