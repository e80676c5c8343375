"""Finds the implications that an assertion claims, in its formula and in its conditions.

An expression has no `->`, so an implication is also `!a || b`, `x != 1 || b`, `x == 0 || y > 0` or `!(a && !b)`.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from obligato.languages.csp.semantics.formula_trees import BinaryFormula, Formula, StateAtom, UnaryFormula, negation
from obligato.languages.csp.semantics.program import Context, Implication, ImplicationCopy
from obligato.languages.csp.semantics.trees import NOWHERE
from obligato.languages.csp.semantics.value_trees import FALSE, Not, Operation, Operator, Value, cells_in, is_truth
from obligato.search.formulas import BinaryOperator, UnaryOperator

_Claim: TypeAlias = Formula | Value
_Path: TypeAlias = tuple[int, ...]
_Part = TypeVar("_Part")
_LOGICAL_OPERATORS = {Operator.AND: BinaryOperator.AND, Operator.OR: BinaryOperator.OR}


class _Top(NamedTuple):
    """This shows the top node of a formula and of a condition in one form."""

    operator: UnaryOperator | BinaryOperator | None = None
    operands: tuple[_Claim, ...] = ()
    site: int = -1


def _top(claim: _Claim) -> _Top:
    """Return the top node. It has no operands if the search for implications does not look inside it."""
    match claim:
        case Operation() if claim.operator in _LOGICAL_OPERATORS:
            return _Top(_LOGICAL_OPERATORS[claim.operator], (claim.left, claim.right), int(claim.site))
        case Not():
            return _Top(UnaryOperator.NOT, (claim.operand,))
        case StateAtom():
            return _Top(None, (claim.condition,))
        case UnaryFormula():
            return _Top(claim.operator, (claim.operand,))
        case BinaryFormula() if claim.operator not in (BinaryOperator.IFF, BinaryOperator.XOR):
            return _Top(claim.operator, (claim.left, claim.right), int(claim.site))
    return _Top()


def implications_in(claim: _Claim, folds: Collection[int]) -> tuple[Implication, ...]:
    """Return the implications in a formula or a condition. `folds` has the sites of operators that come from a fold."""
    is_formula = isinstance(claim, Formula)
    copies: dict[tuple[int, Context], list[ImplicationCopy]] = defaultdict(list)
    pending: list[tuple[_Claim, _Path, bool, Context]] = [(claim, (), True, Context.AT_THE_START)]
    while pending:
        part, path, is_claimed, context = pending.pop()
        top = _top(part)
        if top.operator is BinaryOperator.OR and top.site not in folds:
            operands = _disjuncts(part, path, folds)
        else:
            operands = [(operand, (*path, place)) for place, operand in enumerate(top.operands)]
        # What a goal denies is no claim about every run.
        counts = top.site not in folds and (is_claimed or is_formula)
        if counts and (untriggered := _untriggered(part, [operand for operand, _ in operands], is_claimed)):
            copies[top.site, context].append(ImplicationCopy(path, untriggered))
        inner = _context_inside(top, is_claimed, context)
        for place, (operand, operand_path) in reversed(list(enumerate(operands))):
            is_negated = top.operator is UnaryOperator.NOT or (top.operator is BinaryOperator.IMPLIES and place == 0)
            pending.append((operand, operand_path, is_claimed != is_negated, inner))
    return tuple(Implication(site, context, tuple(own)) for (site, context), own in copies.items())


def _context_inside(top: _Top, is_claimed: bool, context: Context) -> Context:
    conjunction = BinaryOperator.AND if is_claimed else BinaryOperator.OR
    always = UnaryOperator.ALWAYS if is_claimed else UnaryOperator.EVENTUALLY
    if top.operator in (None, UnaryOperator.NOT, conjunction):
        return context
    if top.operator is always and context is not Context.SOMEWHERE:
        return Context.EVERYWHERE
    return Context.SOMEWHERE


def _disjuncts(claim: _Claim, path: _Path, folds: Collection[int]) -> list[tuple[_Claim, _Path]]:
    top = _top(claim)
    if top.operator is not BinaryOperator.OR or top.site in folds:
        return [(claim, path)]
    return [part for place, operand in enumerate(top.operands) for part in _disjuncts(operand, (*path, place), folds)]


def _untriggered(claim: _Claim, operands: Sequence[_Claim], is_claimed: bool) -> _Claim | None:
    """Return what an implication comes to if what follows from its trigger is false, and None for any other claim."""
    operator = _top(claim).operator
    if not is_claimed:
        # To deny `a && !b` is to claim that a implies b.
        is_implication = operator is BinaryOperator.AND and _is_negation(operands[1]) and not _is_negation(operands[0])
        return operands[0] if is_implication else None
    if isinstance(claim, BinaryFormula) and operator is BinaryOperator.IMPLIES:
        return None if claim.right == StateAtom(FALSE) else negation(claim.left)
    if operator is not BinaryOperator.OR:
        return None
    denials = [operand for operand in operands if _is_denial(operand)][: len(operands) - 1]
    if denials:
        return _any_of(denials)
    return operands[0] if _is_about_other_variables(operands[0], operands[1:]) else None


def _is_negation(claim: _Claim) -> bool:
    return _top(claim).operator is UnaryOperator.NOT


def _is_denial(claim: _Claim) -> bool:
    return _is_negation(claim) or (isinstance(claim, Operation) and claim.operator is Operator.UNEQUAL)


def _is_about_other_variables(first: _Claim, rest: Sequence[_Claim]) -> bool:
    """Return whether the first disjunct compares variables that the rest does not read, unlike `x == 0 || x == 1`."""
    is_comparison = isinstance(first, Operation) and is_truth(first) and first.operator not in _LOGICAL_OPERATORS
    return is_comparison and cells_in(first).isdisjoint(cells_in(*rest))


def _any_of(parts: Sequence[_Claim]) -> _Claim:
    """Return the disjunction of some formulas, or of some conditions."""
    if formulas := [part for part in parts if isinstance(part, Formula)]:
        return _joined(formulas, lambda left, right: BinaryFormula(BinaryOperator.OR, left, right))
    conditions = [part for part in parts if not isinstance(part, Formula)]
    return _joined(conditions, lambda left, right: Operation(Operator.OR, left, right, NOWHERE))


def _joined(parts: Sequence[_Part], join: Callable[[_Part, _Part], _Part]) -> _Part:
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    return join(_joined(parts[:half], join), _joined(parts[half:], join))
