"""Asks Z3's Spacer for an inductive invariant. What it answers is only a guess, to be proved elsewhere."""

from collections.abc import Sequence
from typing import Any

from obligato.smt.session import Sexpr

STEPS = 6_000_000


def solve_for(relation: str, declarations: str, clauses: Sequence[str], seconds: float) -> Sexpr | None:
    """Return a meaning of the relation under which the clauses hold for all values of the declared constants.

    In the answer, argument k of the relation is ["argument", k].
    """
    import z3

    context = z3.Context()
    try:
        parsed = z3.parse_smt2_string(declarations + "".join(f"(assert {c})" for c in clauses), ctx=context)
        solver = z3.SolverFor("HORN", ctx=context)
        solver.set("timeout", max(1, int(min(seconds, 1e6) * 1000)))
        solver.set("rlimit", STEPS)
        # Or the relation may be optimised away, and its meaning given with quantifiers.
        for option in ("xform.inline_eager", "xform.inline_linear", "xform.slice"):
            solver.set(f"fp.{option}", False)
        for clause in parsed:
            constants = constants_in(z3, clause)
            solver.add(z3.ForAll(constants, clause) if constants else clause)
        if solver.check() != z3.sat:
            return None
        model = solver.model()
        meaning = next((model[symbol] for symbol in model.decls() if symbol.name() == relation), None)
        return None if meaning is None else as_lists(z3, meaning.else_value())
    except z3.Z3Exception:
        return None


def constants_in(z3: Any, root: Any) -> list[Any]:
    constants, seen, pending = [], set(), [root]
    while pending:
        term = pending.pop()
        if term.get_id() not in seen:
            seen.add(term.get_id())
            if z3.is_const(term) and term.decl().kind() == z3.Z3_OP_UNINTERPRETED:
                constants.append(term)
            pending += term.children()
    return constants


def as_lists(z3: Any, term: Any) -> Sexpr:
    """Return a term of Z3 as nested lists."""
    if z3.is_var(term):
        return ["argument", z3.get_var_index(term)]
    if z3.is_quantifier(term):
        return ["quantifier"]
    if z3.is_bv_value(term) or z3.is_int_value(term):
        return ["number", term.as_long(), term.size() if z3.is_bv(term) else 0]
    indices = [str(parameter) for parameter in term.decl().params()]
    return [term.decl().name(), *(as_lists(z3, child) for child in term.children()), *indices]
