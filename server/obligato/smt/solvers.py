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
    needs_assumption: bool = True
    """After `unsat`, this is False if the text is unsatisfiable even without the assumption."""


@dataclass(frozen=True)
class _Request:
    text: str
    options: dict[str, Any]
    steps: int
    milliseconds: int
    wanted: Sequence[Term]
    assumption: Term | None


@dataclass(frozen=True)
class Solver:
    """A solver with some options."""

    name: str
    options: tuple[tuple[str, Any], ...] = ()
    steps_per_effort: int = 2_000
    """The steps are the solver's own resource units."""

    def solve(
        self, text: str, effort: int, deadline: float, wanted: Sequence[Term] = (), assumption: Term | None = None
    ) -> Result:
        """Ask whether the text is satisfiable, with the Boolean constant `assumption` taken to be true.

        One unit of effort is about a millisecond's work, counted so that the machine's load does not change it.
        `deadline`, on the monotonic clock, is only a backstop.
        """
        # Counted work can be slow work: non-linear arithmetic, above all, is hardly counted.
        now = time.monotonic()
        # Solvers count whole milliseconds, and take 0 for no limit.
        stop = min(deadline, now + (300 + SLOWEST_PACE * effort) / 1000) - 0.001
        if has_passed(stop):
            return Result(Answer.UNKNOWN)
        steps, milliseconds = effort * self.steps_per_effort, math.ceil(1000 * (stop - now))
        request = _Request(text, dict(self.options), steps, milliseconds, wanted, assumption)
        result = _run_cvc5(request) if self.name == "cvc5" else _run_z3(request)
        if result.answer is Answer.UNKNOWN:
            note_if_passed(stop)
        return result


SLOWEST_PACE = 4
Z3 = Solver("z3")
Z3_TACTICS = Solver("z3", (("tactics", True),))
Z3_MATCHING = Solver("z3", (("smt.mbqi", False), ("smt.auto_config", False)))
CVC5 = Solver("cvc5", (("enum-inst", "true"),), 200)


def _run_z3(request: _Request) -> Result:
    import z3

    # A context of its own makes the answer independent of what this process solved before.
    context, options = z3.Context(), request.options
    solver = z3.Solver(ctx=context) if options.pop("tactics", False) else z3.SimpleSolver(ctx=context)
    for option, value in {**options, "rlimit": min(request.steps, 2**32 - 1), "timeout": request.milliseconds}.items():
        solver.set(option, value)
    solver.from_string(request.text)
    assumptions = [z3.Bool(request.assumption.text, context)] if request.assumption else []
    try:
        answer = Answer(str(solver.check(*assumptions)))
    except z3.Z3Exception:
        return Result(Answer.UNKNOWN)
    if answer is Answer.UNSAT and assumptions:
        return Result(answer, needs_assumption=len(solver.unsat_core()) > 0)
    if answer is not Answer.SAT or not request.wanted:
        return Result(answer)
    model, values = solver.model(), {}
    for term in request.wanted:
        if term.sort == BOOL:
            values[term] = int(z3.is_true(model.eval(z3.Bool(term.text, context), True)))
        else:
            values[term] = model.eval(z3.Int(term.text, context), True).as_long()
    return Result(answer, values)


def _run_cvc5(request: _Request) -> Result:
    try:
        import cvc5
    except ImportError:
        # Some platforms have no wheel of it. Only what Z3 proves is proved there.
        return Result(Answer.UNKNOWN)
    assert not request.wanted
    solver = cvc5.Solver(cvc5.TermManager())
    options = {**request.options, "rlimit-per": request.steps, "tlimit-per": request.milliseconds}
    if request.assumption:
        options["produce-unsat-assumptions"] = "true"
    for option, value in options.items():
        solver.setOption(option, str(value))
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic UFNIA)\n{request.text}", "query")
    symbols = parser.getSymbolManager()
    while not (command := parser.nextCommand()).isNull():
        if complaint := command.invoke(solver, symbols).strip():
            raise ValueError(complaint)
    if request.assumption:
        (assumption,) = (term for term in symbols.getDeclaredTerms() if term.getSymbol() == request.assumption.text)
        outcome = solver.checkSatAssuming(assumption)
        if outcome.isUnsat():
            return Result(Answer.UNSAT, needs_assumption=len(solver.getUnsatAssumptions()) > 0)
    else:
        outcome = solver.checkSat()
    if outcome.isUnsat():
        return Result(Answer.UNSAT)
    return Result(Answer.SAT if outcome.isSat() else Answer.UNKNOWN)
