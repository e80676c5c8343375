"""Encodes when the steps so far refute or confirm a formula of linear temporal logic (LTL)."""

from functools import cache

from obligato.languages.uclid.engine.state import Evaluator
from obligato.languages.uclid.engine.terms import Term
from obligato.languages.uclid.semantics.effects import is_temporal
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import TEMPORAL, Expression
from obligato.languages.uclid.semantics.types import BOOLEAN

_CONNECTIVES = (Op.NOT, Op.AND, Op.OR, Op.IMPLIES, Op.EQUAL, Op.DISTINCT, Op.ITE)


def _is_readable(formula: Expression) -> bool:
    """Return whether the formula's temporal operators are only ever under Boolean ones."""
    if formula.op in TEMPORAL or (formula.op in _CONNECTIVES and all(arg.type == BOOLEAN for arg in formula.args)):
        return all(map(_is_readable, formula.args))
    return not is_temporal(formula)


def refutation(run: Evaluator, formula: Expression, last: int) -> Term:
    """Return the term that says that the formula is false of some copy, whatever follows the last step."""
    return run.terms.any_of(*(_is_surely(run, formula, False, last, None, copy) for copy in range(run.copies)))


def confirmation(run: Evaluator, formula: Expression, last: int) -> Term:
    """Return the term that says that the formula is true of every copy, whatever follows the last step."""
    return run.terms.all_of(*(_is_surely(run, formula, True, last, None, copy) for copy in range(run.copies)))


def conjuncts(formula: Expression) -> list[tuple[Expression, bool]]:
    """Split a formula at `&&` and `G`. Return each part, and whether it is claimed of every step or only the first."""
    if formula.op is Op.AND and is_temporal(formula):
        return [part for side in formula.args for part in conjuncts(side)]
    if formula.op is Op.ALWAYS:
        return [(part, True) for part, _ in conjuncts(formula.args[0])]
    return [(formula, False)]


def _is_surely(run: Evaluator, formula: Expression, truth: bool, last: int, loop: int | None, copy: int) -> Term:
    """Return the term that says that the formula has that truth value.

    With a loop, step `loop` follows the last for ever. With none, it must be so whatever follows.
    """
    terms = run.terms
    if not _is_readable(formula):
        return terms.unsupported(BOOLEAN, "a temporal operator is an argument of something else than a connective")
    nodes = {id(part): part for part in formula.walk()}

    def future(step: int) -> list[int]:
        return [*range(step, last + 1), *(range(loop, step) if loop is not None else ())]

    def has(part: Expression, truth: bool, step: int) -> Term:
        return surely(id(part), truth, step)

    @cache
    def surely(node: int, truth: bool, step: int) -> Term:
        part = nodes[node]
        op, args = part.op, part.args
        if not is_temporal(part):
            value = run.value(part, run.view(step, copy))
            return value if truth else terms.negation(value)
        match op:
            case Op.NOT:
                return has(args[0], not truth, step)
            case Op.AND | Op.OR | Op.IMPLIES:
                truths = [not truth, truth] if op is Op.IMPLIES else [truth] * len(args)
                sides = [has(arg, wanted, step) for arg, wanted in zip(args, truths, strict=True)]
                return terms.junction(Op.AND if (op is Op.AND) == truth else Op.OR, sides)
            case Op.EQUAL | Op.DISTINCT | Op.ITE:
                same = truth == (op is not Op.DISTINCT)
                cases = [(True, args[1], same), (False, args[-1], same if op is Op.ITE else not same)]
                both = (terms.all_of(has(args[0], test, step), has(arg, wanted, step)) for test, arg, wanted in cases)
                return terms.any_of(*both) if len(args) == 2 or op is Op.ITE else terms.literal(BOOLEAN, not truth)
            case Op.NEXT:
                following = step + 1 if step < last else loop
                return terms.false if following is None else has(args[0], truth, following)
        # Each of the rest is "keep until goal", which the weak ones also satisfy by keeping for ever.
        weak = (op in (Op.ALWAYS, Op.WEAK_UNTIL, Op.RELEASE)) == truth
        rest = terms.literal(BOOLEAN, weak and loop is not None)
        for at in reversed(future(step)):
            first, second = has(args[0], truth, at), has(args[-1], truth, at)
            if op in (Op.ALWAYS, Op.EVENTUALLY):
                rest = terms.all_of(first, rest) if weak else terms.any_of(first, rest)
            elif (op is Op.RELEASE) == truth:
                rest = terms.all_of(second, terms.any_of(first, rest))
            else:
                rest = terms.any_of(second, terms.all_of(first, rest))
        return rest

    return has(formula, truth, 0)


def repetition(run: Evaluator, twin: int, last: int, memory: int, copy: int) -> Term:
    """Return the term that says that a copy is in the same state after two steps.

    `memory` is how many earlier states the model can look back on. Inputs are chosen afresh, so only remembered
    ones need to repeat.
    """
    places = run.variables | run.inputs if memory else run.variables
    return run.terms.all_of(
        *(
            run.terms.equal(run.state(twin - back)[copy][place], run.state(last - back)[copy][place])
            for back in range(max(memory, 1))
            for place in places
        )
    )


def lassos(run: Evaluator, formula: Expression, last: int, memory: int) -> dict[int, Term]:
    """Return a term for each step that the run could go back to.

    It says that some copy can go back there, and that the formula is then false of that copy.
    """
    terms, by_start = run.terms, {}
    for twin in range(last):
        cases = []
        for copy in range(run.copies):
            repeats = repetition(run, twin, last, memory, copy)
            if repeats is not terms.false:
                cases.append(terms.all_of(repeats, _is_surely(run, formula, False, last, twin + 1, copy)))
        by_start[twin + 1] = terms.any_of(*cases)
    return by_start
