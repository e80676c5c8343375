"""The condition under which a formula has a meaning, in the form that Rodin gives it."""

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
LONGEST_NESTED_CHAIN = 30
ZERO = make.number(0)


def well_definedness(formula: Formula) -> Formula:
    if formula.condition is None:
        raw = raw_condition(formula)
        formula.condition = raw if raw.op is Op.TRUTH else flatten(without_repeats(flatten(raw)))
    return formula.condition


def implies(premise: Formula, conclusion: Formula) -> Formula:
    if conclusion.op is Op.TRUTH or premise == conclusion:
        return TRUTH
    if conclusion.op is Op.IMPLIES:
        inner, last = conclusion.args
        return implies(conjunction([premise, *conjuncts(inner)]), last)
    return make.implication(premise, conclusion)


def raw_condition(formula: Formula) -> Formula:
    op, args = formula.op, formula.args
    if not args:
        return TRUTH
    if op in (Op.AND, Op.IMPLIES, Op.OR):
        return left_to_right(Op.OR if op is Op.OR else Op.AND, args)
    if op is Op.BECOMES_SUCH:
        return quantified(Op.FORALL, map(make.primed, assigned(formula)), raw_condition(right_sides(formula)[0]))
    if formula.bound:
        inside = quantified(Op.FORALL, formula.bound, left_to_right(Op.AND, args))
        some = Formula(Op.EXISTS, args[:1], bound=formula.bound, span=formula.span) if op is Op.BIG_INTER else TRUTH
        return conjunction([inside, some])
    return conjunction([*map(raw_condition, args), *(own.at(formula.span) for own in own_conditions(formula))])


def left_to_right(op: Op, parts: Sequence[Formula]) -> Formula:
    """A later operand of ∧ or ∨ need be defined only where the earlier ones leave the result open."""

    def after(earlier: Formula, condition: Formula) -> Formula:
        if op is Op.AND:
            return implies(earlier, condition)
        return TRUTH if Op.TRUTH in (earlier.op, condition.op) else predicate(Op.OR, earlier, condition)

    if len(parts) > LONGEST_NESTED_CHAIN:
        first, second = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        return conjunction([left_to_right(op, first), after(predicate(op, *first), left_to_right(op, second))])
    condition = TRUTH
    for part in reversed(parts):
        condition = conjunction([raw_condition(part), after(part, condition)])
    return condition


def own_conditions(formula: Formula) -> list[Formula]:
    first, last = formula.args[0], formula.args[-1]
    match formula.op:
        case Op.APPLY if first.op not in TOTAL_CONSTANTS:
            ends = tuple(map(make.type_expression, pair_of(first.type)))
            functions = Formula(Op.PARTIAL_FUNCTION, ends, Power(make.type_of(first)))
            return [predicate(Op.IN, last, make.domain(first)), predicate(Op.IN, first, functions)]
        case Op.DIVIDE:
            return [predicate(Op.NOT_EQUAL, last, ZERO)]
        case Op.MOD:
            return [predicate(Op.AT_MOST, ZERO, first), predicate(Op.LESS, ZERO, last)]
        case Op.POWER:
            return [predicate(Op.AT_MOST, ZERO, first), predicate(Op.AT_MOST, ZERO, last)]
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


def flatten(formula: Formula) -> Formula:
    if not formula.args:
        return formula
    op, args = formula.op, [flatten(arg) for arg in formula.args]
    if op in QUANTIFIERS:
        return quantified(op, formula.bound, args[0]).at(formula.span)
    if op is Op.NEGATE and args[0].op is Op.NUMBER:
        return make.number(-int(args[0].value))
    if op in ASSOCIATIVE:
        args = [part for arg in args for part in (arg.args if arg.op is op else [arg])]
    return formula.with_args(*args)


Context = frozenset[str]
Path = tuple[int, ...]


def without_repeats(condition: Formula) -> Formula:
    """Drops each leaf of the ∧ ⇒ ∀ skeleton that its premises, or a leaf with fewer premises, already state."""
    pruner = Pruner()
    pruner.visit(condition, (), frozenset(), {}, {})
    return pruner.rebuild(condition, ())


class Pruner:
    def __init__(self) -> None:
        self.dropped: set[Path] = set()

    def visit(
        self,
        node: Formula,
        path: Path,
        context: Context,
        levels: Mapping[str, int],
        kept: dict[str, list[tuple[Context, Path]]],
    ) -> None:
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
            keys = [leaf_key(part, levels) for part in premises]
            for index, key in enumerate(keys):
                # Unlike Rodin, never let a premise delete an obligation: it is assumed, not proved.
                if key in context or key in keys[:index] or any(not known for known, _ in kept.get(key, ())):
                    self.dropped.add((*path, 0, index) if premise.op is Op.AND else (*path, 0))
            needed = {key for key in keys if not any(not known for known, _ in kept.get(key, ()))}
            self.visit(conclusion, (*path, 1), context | needed, levels, kept)
        else:
            key = leaf_key(node, levels)
            earlier = kept.setdefault(key, [])
            if key in context or any(known <= context for known, _ in earlier):
                self.dropped.add(path)
            else:
                self.dropped.update(place for known, place in earlier if known >= context)
                earlier[:] = [*((known, place) for known, place in earlier if not known >= context), (context, path)]

    def rebuild(self, node: Formula, path: Path) -> Formula:
        if path in self.dropped:
            return TRUTH
        if node.op not in (Op.AND, Op.FORALL, Op.IMPLIES):
            return node
        parts = [self.rebuild(part, (*path, index)) for index, part in enumerate(node.args)]
        if node.op is Op.AND:
            return conjunction(parts)
        return quantified(Op.FORALL, node.bound, parts[0]) if node.op is Op.FORALL else implies(*parts)


def leaf_key(leaf: Formula, levels: Mapping[str, int]) -> str:
    # With the types of the bound variables, or a leaf under ∀x⦂S could stand in for one under ∀x⦂T.
    return leaf.key_under(levels) + "".join(f" {use.type}" for name, use in leaf.free.items() if name in levels)
