"""Unrolls a system in one solver, step by step, as the shared algorithms need it."""

from collections.abc import Collection, Sequence

from obligato.core.tasks import Budget
from obligato.languages.uclid.checks.plan import macros_for, traces_for
from obligato.languages.uclid.engine.events import Claimed
from obligato.languages.uclid.engine.execution import OutOfTime
from obligato.languages.uclid.engine.solving import Result, Solving
from obligato.languages.uclid.engine.temporal import lassos, refutation
from obligato.languages.uclid.semantics.effects import executed, expressions_of
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import Command, Expression, Program, Property, While
from obligato.smt.solvers import Answer

# A temporal property has two checks. This is added to its site for the second.
LIVENESS = 1 << 30


def memory_of(model: Program, command: Command, properties: Sequence[Property]) -> int:
    """Return how many steps back the model may look."""
    main = model.main
    claims = [stated.claim for stated in properties] + model.axioms()
    read: list[Expression] = []
    for statement, callee in executed(main.next, main, macros_for(model, command)):
        read += expressions_of(statement)
        if isinstance(statement, While):
            claims += statement.on_entry
        elif callee:
            claims += callee.requires + callee.ensures
    read += [claim.condition for claim in claims]
    return max((part.number for e in read for part in e.walk() if part.op in (Op.OLD, Op.HISTORY)), default=0)


class Unrolling(Solving):
    def __init__(self, model: Program, command: Command, budget: Budget, initialised: bool) -> None:
        super().__init__(model, command, budget, traces_for(model, command))
        self.initialised, self.started = initialised, False

    def extend(self) -> None:
        """Run the first step or one more, or raise OutOfTime."""
        if self.started:
            self.run.advance()
        else:
            self.run.start(self.initialised)
        self.started = True

    def suppose(self, properties: Sequence[Property]) -> None:
        """Assume the properties in the latest state."""
        for stated in properties:
            self.run.assume(stated.claim, self.run.top, Claimed(stated.claim.site))

    def require(self, properties: Sequence[Property]) -> None:
        """Log a check of each property in the latest state."""
        run = self.run
        for stated in properties:
            site, formula = stated.claim.site, stated.claim.condition
            if not stated.temporal:
                run.check(stated.claim, run.top)
                continue
            cases = lassos(run, formula, run.step, memory_of(self.model, self.command, properties))
            any_case = self.terms.any_of(*cases.values())
            self.loops[any_case] = cases
            run.log.check(site, refutation(run, formula, run.step))
            run.log.check(site + LIVENESS, any_case)

    def step(
        self, checked: Sequence[Property], sites: Collection[int], assumed: Sequence[Property] = ()
    ) -> dict[int, Result]:
        """Take one more step, and return the results for those of the sites that do not pass in it."""
        try:
            self.extend()
            self.require(checked)
            self.suppose(assumed)
            return self.decide(sites)
        except OutOfTime:
            return dict.fromkeys(sites, Result(Answer.UNKNOWN, "time ran out before this step"))
