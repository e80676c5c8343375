import math

import pytest

from obligato.smt.solvers import CVC5, Z3, Z3_MATCHING, Z3_TACTICS, Answer
from obligato.smt.terms import BOOL, Term

DECLARATIONS = "(declare-fun switch () Bool)(declare-fun x () Int)(assert (> x 5))"


@pytest.mark.parametrize("solver", [Z3, Z3_TACTICS, Z3_MATCHING, CVC5])
@pytest.mark.parametrize(
    ("text", "answer", "needs_assumption"),
    [
        ("(assert (=> switch (< x 3)))", Answer.UNSAT, True),
        ("(assert (< x 3))(assert (=> switch (< x 9)))", Answer.UNSAT, False),
        ("(assert (=> switch (< x 9)))", Answer.SAT, True),
    ],
)
def test_a_solver_says_whether_it_needed_the_assumption(solver, text, answer, needs_assumption):
    result = solver.solve(DECLARATIONS + text, 100, math.inf, assumption=Term("switch", BOOL))
    assert (result.answer, result.needs_assumption) == (answer, needs_assumption)
