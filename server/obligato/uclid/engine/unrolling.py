"""A system unrolled in one solver, as the shared algorithms need it."""

from collections.abc import Collection, Sequence

from obligato.core.tasks import Budget
from obligato.smt.solvers import Answer
from obligato.uclid.effects import executed, expressions_of
from obligato.uclid.engine.execution import Event, OutOfTime
from obligato.uclid.engine.solving import Result, Solving
from obligato.uclid.engine.temporal import lassos, refutation
from obligato.uclid.plan import copies_for
from obligato.uclid.program import Command, Expression, Program, Property, While

# A temporal property has two checks. This is added to its site for the second.
LIVENESS = 1 << 30


def memory_of(model: Program, properties: Sequence[Property]) -> int:
    """How many steps back the model may look."""
    main = model.main
    claims = [stated.claim for stated in properties] + main.axioms
    read: list[Expression] = []
    for statement, callee in executed(main.next, main, main.macros):
        read += expressions_of(statement)
        claims += (
            statement.on_entry if isinstance(statement, While) else callee.requires + callee.ensures if callee else ()
        )
    read += [claim.condition for claim in claims]
    return max((part.value for e in read for part in e.walk() if part.op in ("old", "history")), default=0)


class Unrolling(Solving):
    def __init__(self, model: Program, command: Command, budget: Budget, initialised: bool) -> None:
        super().__init__(model, command, budget, copies_for(model, command))
        self.initialised, self.started = initialised, False

    def extend(self) -> None:
        """Raises OutOfTime."""
        if self.started:
            self.run.advance()
        else:
            self.run.start(self.initialised)
        self.started = True

    def suppose(self, properties: Sequence[Property]) -> None:
        for stated in properties:
            self.run.assume(stated.claim._replace(site=-1), self.run.top)

    def require(self, properties: Sequence[Property]) -> None:
        run = self.run
        for stated in properties:
            site, formula = stated.claim.site, stated.claim.condition
            if not stated.temporal:
                run.check(stated.claim, run.top)
                continue
            cases = lassos(run, formula, run.step, memory_of(self.model, properties))
            self.loops[any_case := self.terms.any_of(*cases.values())] = cases
            run.events += [
                Event("check", site, refutation(run, formula, run.step, None)),
                Event("check", site + LIVENESS, any_case),
            ]

    def step(
        self, checked: Sequence[Property], sites: Collection[int], assumed: Sequence[Property] = ()
    ) -> dict[int, Result]:
        """Takes one more step. The results are for those of the sites that do not pass in it."""
        try:
            self.extend()
            self.require(checked)
            self.suppose(assumed)
            return self.decide(sites)
        except OutOfTime:
            return dict.fromkeys(sites, Result(Answer.UNKNOWN, "time ran out before this step"))
