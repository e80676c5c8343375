"""Conjectures formulas that hold in every row of a table of sampled states. None is trusted until it is proved."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from heapq import nsmallest
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

from obligato.algorithms import mining
from obligato.languages.eventb.engine.evaluate.values import Rule
from obligato.languages.eventb.engine.explore.animation import State
from obligato.languages.eventb.engine.explore.concepts import (
    Concepts,
    Table,
    distinct,
    is_relation,
    renamed_to,
    size_of,
)
from obligato.languages.eventb.semantics.linear import plain_comparison
from obligato.languages.eventb.semantics.shapes import atoms, is_name
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts, preorder
from obligato.languages.eventb.syntax.formula.types import BOOL, INT, Basic, Power, Type, element_of, pair_of

_MOST_GUESSES = 40
_MOST_ROWS = 1_200
_MOST_PRODUCTS = 4
_LEADING_IN_THREES = 14
_INTEGER_SAMPLES = range(-1, 8)
# What is added to the size of a guess, so that the likelier ones come first.
_OFF_TOPIC, _WEAK_EVIDENCE = 4, 8


class Guess(NamedTuple):
    cost: float
    claim: Formula


def denial(literals: Sequence[Formula]) -> Formula:
    """Return a readable formula that says that the literals do not all hold."""
    *premises, last = literals
    conclusion = make.negation(last)
    if conclusion.op is Op.NOT_EQUAL and conclusion.args[1].op in (Op.TRUE, Op.FALSE):
        conclusion = plain(conclusion)
    if len(premises) == 1 and premises[0].op is Op.NOT_EQUAL and premises[0].args[0].type != BOOL:
        return make.disjunction([make.negation(premises[0]), conclusion])
    return make.implication(make.conjunction(map(plain, premises)), conclusion)


def plain(literal: Formula) -> Formula:
    """Return b = FALSE for b ≠ TRUE, and likewise the other way. Return any other literal as it is."""
    if literal.op is Op.NOT_EQUAL and literal.args[1].op in (Op.TRUE, Op.FALSE):
        return make.predicate(Op.EQUAL, literal.args[0], make.boolean(literal.args[1].op is Op.FALSE))
    return literal


class Theory:
    """Conjectures about whole states or, with `slots`, about all values of those quantified variables."""

    def __init__(self, concepts: Concepts, states: Sequence[State], slots: Sequence[Formula] = ()) -> None:
        self.concepts, self.slots = concepts, slots
        self.table = Table(self.rows(states[:: 1 + len(states) * 4 ** len(slots) // _MOST_ROWS]))
        self.sizes: dict[Formula, int] = {}

    def rows(self, states: Sequence[State]) -> list[State]:
        return [
            state.having({slot.value: value for slot, value in zip(self.slots, values, strict=True)})
            for state in states
            for values in product(*(_members_of(make.type_of(slot), state) for slot in self.slots))
        ]

    @cached_property
    def _leading(self) -> list[Formula]:
        """Return the atoms that may be premises."""
        return [*self.pointwise(), *self.concepts.modes] if self.slots else self.concepts.modes

    @cached_property
    def _trailing(self) -> list[Formula]:
        """Return the atoms that may only be conclusions."""
        return [] if self.slots or not self.table.states else [*self._laws(), *self.shapes(), *self.concepts.relations]

    def pointwise(self) -> list[Formula]:
        """Return atoms about the slots."""
        concepts, slots, claims = self.concepts, self.slots, []
        terms = [term for terms in concepts.terms.values() for term in terms]
        for slot in slots:
            for term in terms:
                if term.type == Power(make.type_of(slot)) and size_of(term) <= 3:
                    claims.append(make.predicate(Op.IN, slot, term))
                elif term.type == slot.type and term in concepts.changing:
                    orders = (Op.EQUAL, Op.AT_MOST, Op.LESS) if term.type == INT else (Op.EQUAL,)
                    claims += [make.predicate(op, slot, term) for op in orders]
        if len(slots) == 2:
            for pair in (slots, slots[::-1]):
                link = make.maplet(*pair)
                relations = [term for term in terms if term.type == Power(make.type_of(link)) and is_name(term)]
                claims += [make.predicate(Op.IN, link, relation) for relation in relations]
            if slots[0].type == slots[1].type:
                claims.append(make.predicate(Op.EQUAL, *slots))
        stated = dict.fromkeys(atom for formula in concepts.written for atom in atoms(formula, into_binders=True))
        claims += [new for atom in stated if size_of(atom) <= 12 for new in renamed_to(atom, slots, concepts.allowed)]
        return distinct(claims)

    def _laws(self) -> Iterator[Formula]:
        """Yield the linear equations and bounds that hold of the integer terms, and of some products of them."""
        concepts, table = self.concepts, self.table
        terms = [
            term
            for term in concepts.terms.get(INT, ())
            if term.op in (Op.IDENTIFIER, Op.CARD, Op.APPLY) and table.is_total(term)
        ]
        terms.sort(key=lambda term: (not is_name(term), not concepts.varies(term)))
        fixed = [term for term in terms if not concepts.varies(term) and len(set(table.column(term))) > 1]
        factors = [*filter(concepts.varies, terms)][: 2 * _MOST_PRODUCTS]
        pairs = [*product(factors, fixed[:_MOST_PRODUCTS]), *combinations_with_replacement(fixed[:_MOST_PRODUCTS], 2)]
        pairs += combinations_with_replacement(factors[:_MOST_PRODUCTS], 2)
        multiplies = any(node.op is Op.TIMES for formula in concepts.written for node in preorder(formula))
        products = [make.closed(Op.TIMES, *pair) for pair in pairs if multiplies or not concepts.varies(pair[1])]
        columns = [table.column(term) for term in (*terms, *products)]
        plain_laws = list(mining.conservation_laws(columns[: len(terms)]))
        # A product with a column that a law determines would only restate that law.
        determined = {(*terms, *products)[max(law.columns)] for law in plain_laws}
        kept = [*terms, *(term for term in products if determined.isdisjoint(term.args))]
        conserved = [*mining.conservation_laws(list(map(table.column, kept)))]
        for law in (*conserved, *mining.bounds(columns[: len(terms)], concepts.numbers)):
            claim = plain_comparison(Op.EQUAL if law.is_equation else Op.AT_MOST, *(total(s, kept) for s in law[::2]))
            if concepts.varies(claim) and len(law.columns) <= 6:
                yield claim

    def shapes(self) -> Iterator[Formula]:
        """Yield that a set is finite or holds no negative number, and which sets of functions a relation is in."""
        table = self.table
        for name in (name for name in self.concepts.changing if make.is_set(name)):
            yield make.predicate(Op.FINITE, name)
            if name.type == Power(INT):
                yield make.predicate(Op.SUBSET, name, make.NATURALS)
            if not is_relation(name):
                continue
            ends = []
            for end in (make.domain(name), make.range_of(name)):
                sets = [s for s in self.concepts.terms.get(make.type_of(end), ()) if name.value not in s.free]
                if end.type == Power(INT):
                    sets.append(make.NATURALS)
                covers = [s for s in sets if table.masks(make.predicate(Op.SUBSET, end, s))[0] == table.everywhere]
                covers.sort(key=lambda s: -table.masks(make.predicate(Op.EQUAL, end, s))[0].bit_count())
                ends.append([*covers[:2], make.type_expression(element_of(end.type))])
            for op in (Op.TOTAL_FUNCTION, Op.PARTIAL_FUNCTION, Op.PARTIAL_INJECTION):
                spaces = (Formula(op, pair, Power(make.type_of(name))) for pair in product(*ends))
                yield from (make.predicate(Op.IN, name, space) for space in spaces)

    def cost(self, literals: Sequence[Formula], focus: Collection[str]) -> float:
        """Return how unlikely the denial of the literals is: by size, names out of focus and weak evidence."""
        cost = 2.0 * len(self.slots)
        for literal in literals:
            if literal not in self.sizes:
                is_arrow = literal.op is Op.NOT_IN and literal.args[1].op is Op.TOTAL_FUNCTION
                discount = 2 if is_arrow and not literal.args[1].args[0].args else 0
                self.sizes[literal] = size_of(literal) - discount
            changing = self.concepts.changing_names.intersection(literal.free)
            cost += self.sizes[literal] + sum(_OFF_TOPIC / len(changing) for name in changing if name not in focus)
        if len(literals) > 1:
            expected = mining.expected_rows((self.table.masks(part)[0] for part in literals), len(self.table.states))
            cost += _WEAK_EVIDENCE / (1 + expected)
        return cost

    def claim(self, literals: Sequence[Formula]) -> Formula:
        """Return the denial of the literals.

        What one needs to be defined becomes a premise, unless that always holds.
        """
        ordered = sorted(literals, key=lambda part: (well_definedness(part) != make.TRUTH, part.op is Op.NOT_IN))
        spelt: list[Formula] = []
        for literal in ordered:
            for need in conjuncts(well_definedness(literal)):
                allowed = self.table.everywhere
                for earlier in spelt:
                    allowed &= self.table.masks(earlier)[0]
                if self.table.masks(need)[1] & allowed:
                    spelt.append(need)
            spelt.append(literal)
        return make.quantified(Op.FORALL, self.slots, denial(list(dict.fromkeys(spelt))))

    def _denials(
        self, leading: list[Formula], trailing: list[Formula], focus: Collection[str], threes: int
    ) -> Iterator[tuple[float, tuple[Formula, ...]]]:
        """Yield, with its cost, each small set of literals that hold together in no row."""
        literals = [*sorted(leading, key=lambda literal: self.cost([literal], focus)), *trailing]
        masks = [self.table.masks(literal)[0] for literal in literals]
        for indices in mining.exclusions(masks, len(leading), min(threes, len(leading))):
            chosen = tuple([literals[index] for index in indices])
            names = {name for literal in chosen for name in literal.free}
            if all(slot.value in names for slot in self.slots) and not self.concepts.changing_names.isdisjoint(names):
                yield self.cost(chosen, focus), chosen

    def excluding(self, state: State, focus: Collection[str]) -> list[Guess]:
        """Return the cheapest conjectures that are false in the state."""
        table = Table(self.rows([state]))
        if not self.table.states:
            return []
        costs: dict[tuple[Formula, ...], float] = {}
        for row in range(len(table.states)):
            cubes = [
                [
                    literal
                    for atom in group
                    for literal, mask in zip((atom, make.negation(atom)), table.masks(atom), strict=True)
                    if mask >> row & 1
                ]
                for group in (self._leading, self._trailing)
            ]
            threes = _LEADING_IN_THREES // (1 if self.slots else 2)
            costs |= {chosen: cost for cost, chosen in self._denials(cubes[0], cubes[1], focus, threes)}
        return [
            Guess(costs[chosen], self.claim(chosen)) for chosen in nsmallest(_MOST_GUESSES, costs, costs.__getitem__)
        ]

    def conjectures(self, focus: Collection[str], most: int) -> list[Guess]:
        """Return the conjectures of one or two literals that the table gives some reason to believe."""
        if not self.table.states:
            return []
        leading = [literal for atom in self._leading for literal in (atom, make.negation(atom))]
        trailing = [make.negation(atom) for atom in self._trailing]
        costs = {
            chosen: cost + 2 * len(chosen)
            for cost, chosen in self._denials(leading, trailing, focus, 0)
            if len(chosen) == 1 or (chosen[0] != make.negation(chosen[1]) and size_of(chosen[1]) <= 5)
        }
        return [Guess(costs[chosen], self.claim(chosen)) for chosen in nsmallest(most, costs, costs.__getitem__)]


def total(side: Sequence[tuple[int, int | None]], terms: Sequence[Formula]) -> Formula:
    def part(factor: int, column: int | None) -> Formula:
        if column is None:
            return make.number(factor)
        return terms[column] if factor == 1 else make.closed(Op.TIMES, make.number(factor), terms[column])

    parts = [part(*term) for term in side]
    if not parts:
        return make.number(0)
    return make.closed(Op.PLUS, *parts) if len(parts) > 1 else parts[0]


def _members_of(type_: Type, state: State) -> Sequence[Any]:
    if type_ == INT:
        return _INTEGER_SAMPLES
    members = state.value(make.type_expression(type_))
    return [] if members is None or isinstance(members, Rule) else sorted(members)[:6]


def slots_for(concepts: Concepts) -> list[tuple[Formula, ...]]:
    """Return variables to quantify over.

    There is one for each type that some variable is a set of, and a pair for each type of relation.
    """
    shapes: dict[tuple[Type, ...], None] = {}
    for variable in (variable for variable in concepts.changing if make.is_set(variable)):
        ends = tuple(pair_of(variable.type)) if is_relation(variable) else (element_of(variable.type),)
        shapes |= dict.fromkeys([*((end,) for end in ends), ends])
    taken = {name for formula in concepts.written for name in formula.free if name in concepts.allowed}
    names = [make.fresh_name(name, taken | concepts.allowed) for name in "xy"]
    usable = [shape for shape in shapes if all(isinstance(end, Basic) and end != BOOL for end in shape)]
    return [tuple(map(make.identifier, names, shape)) for shape in sorted(usable, key=len)]
