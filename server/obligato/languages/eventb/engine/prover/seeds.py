"""Makes terms and instances for the proof of a contradiction, which has no goal to take them from.

Each formula that is made here follows from the facts, or only gives a meaning to a new name.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from obligato.languages.eventb.semantics.shapes import premises_of
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import (
    INJECTIVE_ARROWS,
    SURJECTIVE_ARROWS,
    Formula,
    Op,
    conjuncts,
    preorder,
)
from obligato.languages.eventb.syntax.formula.types import BOOL, INT, Power, Product, Type

_MOST_SIZES = 12
_MOST_OF_ONE_TYPE = 3
_MOST_INSTANCES_OF_ONE_FACT = 27
_MOST_INSTANCES = 100


def naming(terms: Iterable[Formula]) -> list[Formula]:
    """Return an equation with a new name for each term, which makes the solver and the lemmas take notice of it."""
    values = [term if term.type else Formula(Op.BOOL_OF, (term,), BOOL) for term in dict.fromkeys(terms)]
    return [make.predicate(Op.EQUAL, make.identifier(f"term@{n}", v.type), v) for n, v in enumerate(values)]


def size_terms(facts: Iterable[Formula]) -> list[Formula]:
    """Return the cardinalities that the facts relate without naming them, as an injection does."""
    sets: list[Formula] = []
    for fact in (part for whole in facts for part in conjuncts(whole)):
        if fact.op is Op.IN and fact.args[1].op in INJECTIVE_ARROWS | SURJECTIVE_ARROWS:
            sets += fact.args[1].args
    return [Formula(Op.CARD, (members,), INT) for members in islice(dict.fromkeys(sets), _MOST_SIZES)]


def small_instances(facts: Sequence[Formula]) -> list[Formula]:
    """Return instances of the ∀-facts at a few values, at the sets of just those values, and at the largest sets.

    A definition that forgets a side condition, such as x ∉ s in a sum or finite(s) in a maximum, goes wrong there.
    """
    instances: list[Formula] = []
    for number, rule in enumerate(part for fact in facts for part in conjuncts(fact) if part.op is Op.FORALL):
        pool = _Pool(rule, number)
        names = [variable.value for variable in rule.bound]
        choices = product(*(pool.of_type(make.type_of(variable)) for variable in rule.bound))
        instances += pool.definitions
        for values in islice(choices, _MOST_INSTANCES_OF_ONE_FACT):
            instances.append(make.substitute(rule.args[0], dict(zip(names, values, strict=True))))
        if len(instances) >= _MOST_INSTANCES:
            break
    return instances


class _Pool:
    """A few values of each type, for the variables of one ∀."""

    def __init__(self, rule: Formula, number: int) -> None:
        self.definitions: list[Formula] = []
        self._members: dict[Type, list[Formula]] = defaultdict(list)
        self._numbers = [make.number(1), *(node for node in preorder(rule) if node.op is Op.NUMBER)]
        for variable, members in dict(_ranges(rule)).items():
            member = make.identifier(f"{variable.value}@{number}", variable.type)
            is_inhabited = make.predicate(Op.NOT_EQUAL, members, make.empty(members.type))
            self.definitions.append(make.implication(is_inhabited, make.predicate(Op.IN, member, members)))
            self._members[make.type_of(variable)].append(member)

    def of_type(self, type_: Type) -> list[Formula]:
        if isinstance(type_, Power):
            singles = [make.extension([member], type_.element) for member in self.of_type(type_.element)]
            everything = [make.type_expression(type_.element)]
            if type_.element == INT:
                everything.append(make.NATURALS)
            return [*singles, make.empty(type_), *everything]
        if isinstance(type_, Product):
            values = [make.maplet(*pair) for pair in product(self.of_type(type_.left), self.of_type(type_.right))]
        elif type_ == INT:
            values = [self._numbers[0], *self._members[INT], *self._numbers[::-1]]
        elif type_ == BOOL:
            values = [make.boolean(True), make.boolean(False)]
        else:
            values = self._members[type_] or [make.identifier(f"any@{type_.name}", type_)]
        return list(dict.fromkeys(values))[:_MOST_OF_ONE_TYPE]


def _ranges(rule: Formula) -> Iterator[tuple[Formula, Formula]]:
    """Yield x and S for each premise x ∈ S in which S is the same for all values of the variables."""
    names = {variable.value for variable in rule.bound}
    for premise in premises_of(rule.args[0])[0]:
        if premise.op is Op.IN and premise.args[0] in rule.bound and names.isdisjoint(premise.args[1].free):
            yield premise.args[0], premise.args[1]
