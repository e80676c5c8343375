"""Builds the well-definedness condition of a typed formula, in the form that Rodin gives it.

A proof relies on this: a condition that is too weak would let an undefined formula pass.
"""

from collections.abc import Mapping, Sequence

from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.make import TRUTH, conjunction, predicate, quantified
from obligato.languages.eventb.syntax.formula.tree import (
    ASSOCIATIVE,
    QUANTIFIERS,
    TOTAL_CONSTANTS,
    Formula,
    Op,
    assigned,
    conjuncts,
    right_sides,
)
from obligato.languages.eventb.syntax.formula.types import INT, Power, pair_of

# Longer chains are halved, so that the condition's depth stays logarithmic.
_LONGEST_NESTED_CHAIN = 30
_ZERO = make.number(0)


def well_definedness(formula: Formula) -> Formula:
    """Return the condition under which the formula has a meaning, and cache it on the formula."""
    if formula.condition is None:
        raw = _raw_condition(formula)
        formula.condition = raw if raw.op is Op.TRUTH else _flatten(_without_repeats(_flatten(raw)))
    return formula.condition


def _implies(premise: Formula, conclusion: Formula) -> Formula:
    """Return an implication, with P ⇒ (Q ⇒ R) written as P ∧ Q ⇒ R."""
    if conclusion.op is Op.TRUTH or premise == conclusion:
        return TRUTH
    if conclusion.op is Op.IMPLIES:
        inner, last = conclusion.args
        return _implies(conjunction([premise, *conjuncts(inner)]), last)
    return make.implication(premise, conclusion)


def _raw_condition(formula: Formula) -> Formula:
    """Return the condition before it is flattened and its repeats are dropped."""
    op, args = formula.op, formula.args
    if not args:
        return TRUTH
    if op in (Op.AND, Op.IMPLIES, Op.OR):
        return _left_to_right(Op.OR if op is Op.OR else Op.AND, args)
    if op is Op.BECOMES_SUCH:
        return quantified(Op.FORALL, map(make.primed, assigned(formula)), _raw_condition(right_sides(formula)[0]))
    if formula.bound:
        inside = quantified(Op.FORALL, formula.bound, _left_to_right(Op.AND, args))
        some = Formula(Op.EXISTS, args[:1], bound=formula.bound, span=formula.span) if op is Op.BIG_INTER else TRUTH
        return conjunction([inside, some])
    return conjunction([*map(_raw_condition, args), *(own.at(formula.span) for own in _own_conditions(formula))])


def _left_to_right(op: Op, parts: Sequence[Formula]) -> Formula:
    """Return the condition for the operands of ∧ or ∨.

    A later operand need be defined only where the earlier ones leave the result open.
    """

    def after(earlier: Formula, condition: Formula) -> Formula:
        if op is Op.AND:
            return _implies(earlier, condition)
        return TRUTH if Op.TRUTH in (earlier.op, condition.op) else predicate(Op.OR, earlier, condition)

    if len(parts) > _LONGEST_NESTED_CHAIN:
        first, second = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        return conjunction([_left_to_right(op, first), after(predicate(op, *first), _left_to_right(op, second))])
    condition = TRUTH
    for part in reversed(parts):
        condition = conjunction([_raw_condition(part), after(part, condition)])
    return condition


def _own_conditions(formula: Formula) -> list[Formula]:
    """Return what the outermost operator demands of its operands."""
    first, last = formula.args[0], formula.args[-1]
    match formula.op:
        case Op.APPLY if first.op not in TOTAL_CONSTANTS:
            ends = tuple(map(make.type_expression, pair_of(first.type)))
            functions = Formula(Op.PARTIAL_FUNCTION, ends, Power(make.type_of(first)))
            return [predicate(Op.IN, last, make.domain(first)), predicate(Op.IN, first, functions)]
        case Op.DIVIDE:
            return [predicate(Op.NOT_EQUAL, last, _ZERO)]
        case Op.MOD:
            return [predicate(Op.AT_MOST, _ZERO, first), predicate(Op.LESS, _ZERO, last)]
        case Op.POWER:
            return [predicate(Op.AT_MOST, _ZERO, first), predicate(Op.AT_MOST, _ZERO, last)]
        case Op.CARD:
            return [predicate(Op.FINITE, first)]
        case Op.INTER_OF:
            return [predicate(Op.NOT_EQUAL, first, make.empty(first.type))]
        case Op.MIN | Op.MAX:
            bound, member = (make.identifier(make.fresh_name(name, first.free), INT) for name in "bx")
            order = predicate(Op.AT_MOST if formula.op is Op.MIN else Op.AT_LEAST, bound, member)
            bounds = quantified(Op.FORALL, [member], predicate(Op.IMPLIES, predicate(Op.IN, member, first), order))
            return [predicate(Op.NOT_EQUAL, first, make.empty(first.type)), quantified(Op.EXISTS, [bound], bounds)]
    return []


def _flatten(formula: Formula) -> Formula:
    """Merge nested associative operators, fold negated numbers, and drop unused quantified variables."""
    if not formula.args:
        return formula
    op, args = formula.op, [_flatten(arg) for arg in formula.args]
    if op in QUANTIFIERS:
        return quantified(op, formula.bound, args[0]).at(formula.span)
    if op is Op.NEGATE and args[0].op is Op.NUMBER:
        return make.number(-int(args[0].value))
    if op in ASSOCIATIVE:
        nested, args = args, []
        for arg in nested:
            if arg.op is op:
                args += arg.args
            else:
                args.append(arg)
    return formula.with_args(*args)


_Premises = frozenset[str]
"""These are the keys of the premises under which a leaf stands."""
_Path = tuple[int, ...]
"""A path leads from the root of a condition to a part of it, by the index of each operand."""


def _without_repeats(condition: Formula) -> Formula:
    """Drop each leaf of the ∧ ⇒ ∀ skeleton that its premises, or a leaf with fewer premises, already state."""
    pruner = _Pruner()
    pruner.visit(condition, (), frozenset(), {}, {})
    return pruner.rebuild(condition, ())


class _Pruner:
    def __init__(self) -> None:
        self.dropped: set[_Path] = set()

    def visit(
        self,
        node: Formula,
        path: _Path,
        context: _Premises,
        levels: Mapping[str, int],
        kept: dict[str, list[tuple[_Premises, _Path]]],
    ) -> None:
        """Add the paths of the redundant leaves below the node to `dropped`.

        `levels` numbers the variables that are bound around the node. `kept` lists, for the key of each leaf, the
        occurrences that have been kept so far, with their premises.
        """
        if node.op is Op.AND:
            for index, part in enumerate(node.args):
                self.visit(part, (*path, index), context, levels, kept)
        elif node.op is Op.FORALL:
            first = max(levels.values(), default=-1) + 1
            inner = {**levels, **{variable.value: first + index for index, variable in enumerate(node.bound)}}
            self.visit(node.args[0], (*path, 0), context, inner, kept)
        elif node.op is Op.IMPLIES:
            premise, conclusion = node.args
            premises = premise.args if premise.op is Op.AND else (premise,)
            keys = [_leaf_key(part, levels) for part in premises]
            for index, key in enumerate(keys):
                # Unlike Rodin, never let a premise delete an obligation: it is assumed, not proved.
                if key in context or key in keys[:index] or any(not known for known, _ in kept.get(key, ())):
                    self.dropped.add((*path, 0, index) if premise.op is Op.AND else (*path, 0))
            needed = {key for key in keys if not any(not known for known, _ in kept.get(key, ()))}
            self.visit(conclusion, (*path, 1), context | needed, levels, kept)
        else:
            key = _leaf_key(node, levels)
            earlier = kept.setdefault(key, [])
            if key in context or any(known <= context for known, _ in earlier):
                self.dropped.add(path)
            else:
                self.dropped.update(place for known, place in earlier if known >= context)
                earlier[:] = [*((known, place) for known, place in earlier if not known >= context), (context, path)]

    def rebuild(self, node: Formula, path: _Path) -> Formula:
        """Return the node without the leaves that were dropped."""
        if path in self.dropped:
            return TRUTH
        if node.op not in (Op.AND, Op.FORALL, Op.IMPLIES):
            return node
        parts = [self.rebuild(part, (*path, index)) for index, part in enumerate(node.args)]
        if node.op is Op.AND:
            return conjunction(parts)
        return quantified(Op.FORALL, node.bound, parts[0]) if node.op is Op.FORALL else _implies(*parts)


def _leaf_key(leaf: Formula, levels: Mapping[str, int]) -> str:
    """Return a key for a leaf that includes the types of its bound variables.

    Without them, a leaf under ∀x⦂S could stand in for one under ∀x⦂T.
    """
    return leaf.key_under(levels) + "".join(f" {use.type}" for name, use in leaf.free.items() if name in levels)
