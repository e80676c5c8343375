"""Finds the infinite functions that facts define point by point, which a search through small values cannot find.

The search in `models.py` takes them as given, and then never concludes that the facts have no model at all. It does not
evaluate a definition's own facts again, so a mistake here can make a false counterexample.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from obligato.languages.eventb.semantics.shapes import declared_functions, is_name, premises_of
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import LAMBDA, TOTAL_ARROWS, Formula, Op, preorder
from obligato.languages.eventb.syntax.formula.types import Power, Product

_UNBOUNDED = (Op.NATURALS, Op.POSITIVES, Op.INTEGERS)


class Definition(NamedTuple):
    value: Formula
    """This is a λ with no free name. Its arguments are the condition P and the maplet x ↦ E."""
    facts: tuple[Formula, ...]
    """These facts are proved to hold of the value."""


def definitions_in(facts: Sequence[Formula], is_valid: Callable[[Formula], bool]) -> dict[str, Definition]:
    """Return a definition of each f with facts f ∈ A → B and ∀x·P ⇒ f(x) = E, where A is infinite.

    A counts as infinite if it mentions ℕ, ℕ1 or ℤ. `is_valid` must prove both facts with the λ in place of f.
    """
    definitions, arrows = {}, declared_functions(facts)
    for fact in (fact for fact in facts if fact.op is Op.FORALL and len(fact.free) == 1):
        premises, equation = premises_of(fact.args[0])
        (function,) = fact.free.values()
        arrow = arrows.get(function.value)
        if not arrow or arrow.op not in TOTAL_ARROWS or not any(n.op in _UNBOUNDED for n in preorder(arrow.args[0])):
            continue
        if equation.op is not Op.EQUAL or equation.args[0].op is not Op.APPLY or equation.args[0].args[0] != function:
            continue
        pattern, result, condition = equation.args[0].args[1], equation.args[1], make.conjunction(premises)
        names = [node for node in preorder(pattern) if node.op is not Op.MAPLET]
        is_recursive = function.value in result.free or function.value in condition.free
        if sorted(names, key=repr) == sorted(fact.bound, key=repr) and not is_recursive:
            value = Formula(Op.SET_OF, (condition, make.maplet(pattern, result)), function.type, LAMBDA, fact.bound)
            own_facts = (make.predicate(Op.IN, function, arrow), fact)
            if all(is_valid(make.substitute(claim, {function.value: value})) for claim in own_facts):
                definitions[function.value] = Definition(value, own_facts)
    return definitions


def reduced(formula: Formula, definitions: Mapping[str, Definition]) -> Formula:
    """Return the formula with the definitions unfolded. It has the same meaning wherever it is well defined."""
    if definitions.keys().isdisjoint(formula.free):
        return formula

    def defined(part: Formula) -> Formula | None:
        return definitions[part.value].value if is_name(part) and part.value in definitions else None

    if value := defined(formula):
        return value
    first, last = formula.args[0], formula.args[-1]
    if formula.op is Op.APPLY and (value := defined(first)):
        return make.substitute(value.args[1].args[1], dict(_matched(value.args[1].args[0], reduced(last, definitions))))
    if formula.op is Op.IN and last.op is Op.DOMAIN and (value := defined(last.args[0])):
        return make.substitute(value.args[0], dict(_matched(value.args[1].args[0], reduced(first, definitions))))
    is_any_function = last.op is Op.PARTIAL_FUNCTION and all(map(make.is_type_expression, last.args))
    if formula.op is Op.IN and defined(first) and is_any_function:
        return make.TRUTH
    visible = {name: known for name, known in definitions.items() if all(name != v.value for v in formula.bound)}
    return formula.with_args(*(reduced(arg, visible) for arg in formula.args))


def _matched(pattern: Formula, term: Formula) -> Iterator[tuple[str, Formula]]:
    """Yield each name in a pattern of maplets, with the part of the term that it stands for."""
    pair = pattern.type
    if not isinstance(pair, Product) or pattern.op is not Op.MAPLET:
        yield pattern.value, term
        return
    for index, (op, end) in enumerate(zip((Op.FIRST, Op.SECOND), pair, strict=True)):
        projection = Formula(Op.APPLY, (Formula(op, (), Power(Product(pair, end))), term), end)
        yield from _matched(pattern.args[index], term.args[index] if term.op is Op.MAPLET else projection)
