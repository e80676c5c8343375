"""Says how large a search for values may go, and reads from the facts what shape those values have.

No proof of a sequent rests on this file. But `Shapes.enumerations` and `Shapes.definitions` must follow from the facts:
sanity checks trust them to tell that a machine has only one instance.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from obligato.languages.eventb.semantics.shapes import declared_functions, equations, is_name
from obligato.languages.eventb.syntax.formula.make import is_type_expression
from obligato.languages.eventb.syntax.formula.tree import TOTAL_ARROWS, Formula, Op, conjuncts, preorder
from obligato.languages.eventb.syntax.formula.types import Basic, Power, basic_types, is_carrier


class Scope(NamedTuple):
    size: int
    """This is the most members of a carrier set, or the most listed members of a set of integers.

    A carrier set with n named members may have n + size - 1. An enumeration has just its named members.
    """
    infinite: bool = False
    """If this is set, carrier sets are infinite unless the facts say otherwise, and other sets may be."""


@dataclass(frozen=True)
class Shapes:
    carriers: dict[str, int]
    """This gives for each carrier set the most names that one fact lists as its members."""
    enumerations: dict[str, list[str]]
    """These carrier sets are partitioned into named members."""
    listed_names: list[Formula]
    """A fact lists these constants as the members of a set. They make good names for values."""
    finite: frozenset[str]
    """A fact lists all the members of these carrier sets, calls them finite, or gives their cardinality."""
    functions: dict[str, Formula]
    """This gives for each name the first set of functions, such as S → T, that a fact puts it in."""
    definitions: dict[str, tuple[Formula, Formula]]
    """These are the equations x = E that do not depend on each other in a circle."""
    domains: dict[str, Formula]
    """These are the domains of the total functions, also with no circle of dependencies."""


def carriers_in(formulas: Iterable[Formula]) -> list[str]:
    types = {part.type: None for formula in formulas for node in preorder(formula) for part in (node, *node.bound)}
    return list({basic.name: None for type_ in types if type_ for basic in basic_types(type_) if is_carrier(basic)})


def shapes_of(facts: Sequence[Formula]) -> Shapes:
    carriers = dict.fromkeys(carriers_in(facts), 1)
    enumerations: dict[str, list[str]] = {}
    listed_names, finite = [], set()
    for fact in (part for whole in facts for part in conjuncts(whole)):
        subject = _subject_of(fact)
        match subject.type:
            case Power(Basic(carrier)) if carrier in carriers and fact.op in (Op.PARTITION, Op.EQUAL, Op.FINITE):
                listings = [part.args for part in fact.args[1:] if part.op is Op.EXTENSION]
                names = [member for listing in listings for member in listing if is_name(member)]
                carriers[carrier] = max(carriers[carrier], len(names))
                if fact.op is Op.PARTITION or is_type_expression(subject):
                    listed_names += names
                # The fact is finite(S) or lists the whole of S, or else its first operand is card(S).
                if is_type_expression(subject) and (len(listings) == len(fact.args) - 1 or subject is not fact.args[0]):
                    finite.add(carrier)
                    singles = all(len(listing) == 1 for listing in listings)
                    if fact.op is Op.PARTITION and singles and len(set(names)) == len(listings) > 0:
                        enumerations.setdefault(carrier, [name.value for name in names])
    depends: dict[str, set[str]] = {name: set() for names in enumerations.values() for name in names}

    def admit(name: str, source: Formula) -> bool:
        """Record that the name depends on the source, unless it is defined already or that would close a circle."""
        reached, pending = set(), list(source.free)
        while pending:
            other = pending.pop()
            if other not in reached:
                reached.add(other)
                pending += depends.get(other, ())
        if name in depends or name in reached:
            return False
        depends[name] = set(source.free)
        return True

    definitions = {name.value: (name, value) for name, value in equations(facts) if admit(name.value, value)}
    functions = declared_functions(facts)
    total = {name: arrow.args[0] for name, arrow in functions.items() if arrow.op in TOTAL_ARROWS}
    domains = {name: domain for name, domain in total.items() if admit(name, domain)}
    return Shapes(carriers, enumerations, listed_names, frozenset(finite), functions, definitions, domains)


def _subject_of(fact: Formula) -> Formula:
    """Return the fact's first operand, or S if that is card(S). A fact with no operand is its own subject."""
    if not fact.args:
        return fact
    first = fact.args[0]
    return first.args[0] if first.op is Op.CARD else first
