"""Runs a solver on SMT-LIB text, in this process. Only workers call this: a solver may hang or crash."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from obligato.core.clock import has_passed, note_if_passed
from obligato.smt.terms import BOOL, Term


class Answer(StrEnum):
    UNSAT = "unsat"
    SAT = "sat"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Result:
    answer: Answer
    values: Mapping[Term, int] = field(default_factory=dict)
    """After `sat`, these are the values of the constants that were asked for. A Boolean is 0 or 1."""


@dataclass(frozen=True)
class Solver:
    """A solver with some options."""

    name: str
    options: tuple[tuple[str, Any], ...] = ()
    steps_per_effort: int = 2_000
    """The steps are the solver's own resource units."""

    def solve(self, text: str, effort: int, deadline: float, wanted: Sequence[Term] = ()) -> Result:
        """Ask whether the text is satisfiable.

        One unit of effort is about a millisecond's work, counted so that the machine's load does not change it.
        `deadline`, on the monotonic clock, is only a backstop.
        """
        # Counted work can be slow work: non-linear arithmetic, above all, is hardly counted.
        now = time.monotonic()
        # Solvers count whole milliseconds, and take 0 for no limit.
        stop = min(deadline, now + (300 + SLOWEST_PACE * effort) / 1000) - 0.001
        if has_passed(stop):
            return Result(Answer.UNKNOWN)
        run = run_cvc5 if self.name == "cvc5" else run_z3
        result = run(text, dict(self.options), effort * self.steps_per_effort, math.ceil(1000 * (stop - now)), wanted)
        if result.answer is Answer.UNKNOWN:
            note_if_passed(stop)
        return result


SLOWEST_PACE = 4
Z3 = Solver("z3")
Z3_TACTICS = Solver("z3", (("tactics", True),))
Z3_MATCHING = Solver("z3", (("smt.mbqi", False), ("smt.auto_config", False)))
CVC5 = Solver("cvc5", (("enum-inst", "true"),), 200)


def run_z3(text: str, options: dict[str, Any], steps: int, milliseconds: int, wanted: Sequence[Term]) -> Result:
    import z3

    # A context of its own makes the answer independent of what this process solved before.
    context = z3.Context()
    solver = z3.Solver(ctx=context) if options.pop("tactics", False) else z3.SimpleSolver(ctx=context)
    for option, value in {**options, "rlimit": min(steps, 2**32 - 1), "timeout": milliseconds}.items():
        solver.set(option, value)
    solver.from_string(text)
    try:
        answer = Answer(str(solver.check()))
    except z3.Z3Exception:
        return Result(Answer.UNKNOWN)
    if answer is not Answer.SAT or not wanted:
        return Result(answer)
    model, values = solver.model(), {}
    for term in wanted:
        if term.sort == BOOL:
            values[term] = int(z3.is_true(model.eval(z3.Bool(term.text, context), True)))
        else:
            values[term] = model.eval(z3.Int(term.text, context), True).as_long()
    return Result(answer, values)


def run_cvc5(text: str, options: dict[str, Any], steps: int, milliseconds: int, wanted: Sequence[Term]) -> Result:
    import cvc5

    assert not wanted
    solver = cvc5.Solver(cvc5.TermManager())
    for option, value in {**options, "rlimit-per": steps, "tlimit-per": milliseconds}.items():
        solver.setOption(option, str(value))
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic UFNIA)\n{text}", "query")
    while not (command := parser.nextCommand()).isNull():
        if complaint := command.invoke(solver, parser.getSymbolManager()).strip():
            raise ValueError(complaint)
    outcome = solver.checkSat()
    if outcome.isUnsat():
        return Result(Answer.UNSAT)
    return Result(Answer.SAT if outcome.isSat() else Answer.UNKNOWN)
