"""Conjectures that hold in every row of a table. None is trusted."""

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

MOST_GUESSES = 40
MOST_ROWS = 1_200
MOST_PRODUCTS = 4
LEADING_IN_THREES = 14
INTEGER_SAMPLES = range(-1, 8)
# What is added to the size of a guess, so that the likelier ones come first.
OFF_TOPIC, WEAK_EVIDENCE = 4, 8


class Guess(NamedTuple):
    cost: float
    claim: Formula


def denial(literals: Sequence[Formula]) -> Formula:
    """That they do not all hold."""
    *premises, last = literals
    conclusion = make.negation(last)
    if conclusion.op is Op.NOT_EQUAL and conclusion.args[1].op in (Op.TRUE, Op.FALSE):
        conclusion = plain(conclusion)
    if len(premises) == 1 and premises[0].op is Op.NOT_EQUAL and premises[0].args[0].type != BOOL:
        return make.disjunction([make.negation(premises[0]), conclusion])
    return make.implication(make.conjunction(map(plain, premises)), conclusion)


def plain(literal: Formula) -> Formula:
    if literal.op is Op.NOT_EQUAL and literal.args[1].op in (Op.TRUE, Op.FALSE):
        return make.predicate(Op.EQUAL, literal.args[0], make.boolean(literal.args[1].op is Op.FALSE))
    return literal


class Theory:
    """Its conjectures are about whole states, or with `slots`, about all values of those."""

    def __init__(self, concepts: Concepts, states: Sequence[State], slots: Sequence[Formula] = ()) -> None:
        self.concepts, self.slots = concepts, slots
        self.table = Table(self.rows(states[:: 1 + len(states) * 4 ** len(slots) // MOST_ROWS]))
        self.sizes: dict[Formula, int] = {}

    def rows(self, states: Sequence[State]) -> list[State]:
        return [
            state.having({slot.value: value for slot, value in zip(self.slots, values, strict=True)})
            for state in states
            for values in product(*(members_of(make.type_of(slot), state) for slot in self.slots))
        ]

    @cached_property
    def leading(self) -> list[Formula]:
        """The atoms that may be premises."""
        return [*self.pointwise(), *self.concepts.modes] if self.slots else self.concepts.modes

    @cached_property
    def trailing(self) -> list[Formula]:
        return [] if self.slots or not self.table.states else [*self.laws(), *self.shapes(), *self.concepts.relations]

    def pointwise(self) -> list[Formula]:
        concepts, slots, found = self.concepts, self.slots, []
        terms = [term for terms in concepts.terms.values() for term in terms]
        for slot in slots:
            for term in terms:
                if term.type == Power(make.type_of(slot)) and size_of(term) <= 3:
                    found.append(make.predicate(Op.IN, slot, term))
                elif term.type == slot.type and term in concepts.changing:
                    orders = (Op.EQUAL, Op.AT_MOST, Op.LESS) if term.type == INT else (Op.EQUAL,)
                    found += [make.predicate(op, slot, term) for op in orders]
        for pair in (slots, slots[::-1]) if len(slots) == 2 else ():
            link = make.maplet(*pair)
            found += [
                make.predicate(Op.IN, link, r) for r in terms if r.type == Power(make.type_of(link)) and is_name(r)
            ]
        found += [make.predicate(Op.EQUAL, *slots)] if len(slots) == 2 and slots[0].type == slots[1].type else []
        stated = dict.fromkeys(atom for formula in concepts.written for atom in atoms(formula, into_binders=True))
        found += [new for atom in stated if size_of(atom) <= 12 for new in renamed_to(atom, slots, concepts.allowed)]
        return distinct(found)

    def laws(self) -> Iterator[Formula]:
        concepts, table = self.concepts, self.table
        terms = [
            t for t in concepts.terms.get(INT, ()) if t.op in (Op.IDENTIFIER, Op.CARD, Op.APPLY) and table.is_total(t)
        ]
        terms.sort(key=lambda term: (not is_name(term), not concepts.varies(term)))
        fixed = [term for term in terms if not concepts.varies(term) and len(set(table.column(term))) > 1]
        factors = [*filter(concepts.varies, terms)][: 2 * MOST_PRODUCTS]
        pairs = [*product(factors, fixed[:MOST_PRODUCTS]), *combinations_with_replacement(fixed[:MOST_PRODUCTS], 2)]
        pairs += combinations_with_replacement(factors[:MOST_PRODUCTS], 2)
        multiplies = any(node.op is Op.TIMES for formula in concepts.written for node in preorder(formula))
        products = [make.closed(Op.TIMES, *pair) for pair in pairs if multiplies or not concepts.varies(pair[1])]
        columns = [table.column(term) for term in (*terms, *products)]
        plain_laws = list(mining.conservation_laws(columns[: len(terms)]))
        # A product with a column that a law determines would only restate that law.
        determined = {(*terms, *products)[max(law.columns)] for law in plain_laws}
        kept = [*terms, *(term for term in products if determined.isdisjoint(term.args))]
        found = [*mining.conservation_laws(list(map(table.column, kept)))]
        for law in (*found, *mining.bounds(columns[: len(terms)], concepts.numbers)):
            claim = plain_comparison(Op.EQUAL if law.is_equation else Op.AT_MOST, *(total(s, kept) for s in law[::2]))
            if concepts.varies(claim) and len(law.columns) <= 6:
                yield claim

    def shapes(self) -> Iterator[Formula]:
        """That a set is finite or holds no negative number, and which arrows a relation is in."""
        table = self.table
        for name in (name for name in self.concepts.changing if make.is_set(name)):
            yield make.predicate(Op.FINITE, name)
            yield from [make.predicate(Op.SUBSET, name, make.NATURALS)] * (name.type == Power(INT))
            if not is_relation(name):
                continue
            ends = []
            for end in (make.domain(name), make.range_of(name)):
                sets = [s for s in self.concepts.terms.get(make.type_of(end), ()) if name.value not in s.free]
                sets += [make.NATURALS] * (end.type == Power(INT))
                covers = [s for s in sets if table.masks(make.predicate(Op.SUBSET, end, s))[0] == table.everywhere]
                covers.sort(key=lambda s: -table.masks(make.predicate(Op.EQUAL, end, s))[0].bit_count())
                ends.append([*covers[:2], make.type_expression(element_of(end.type))])
            for op in (Op.TOTAL_FUNCTION, Op.PARTIAL_FUNCTION, Op.PARTIAL_INJECTION):
                spaces = (Formula(op, pair, Power(make.type_of(name))) for pair in product(*ends))
                yield from (make.predicate(Op.IN, name, space) for space in spaces)

    def cost(self, literals: Sequence[Formula], focus: Collection[str]) -> float:
        cost = 2.0 * len(self.slots)
        for literal in literals:
            if literal not in self.sizes:
                is_arrow = literal.op is Op.NOT_IN and literal.args[1].op is Op.TOTAL_FUNCTION
                self.sizes[literal] = size_of(literal) - 2 * (is_arrow and len(literal.args[1].args[0].args) == 0)
            subjects = self.concepts.subjects.intersection(literal.free)
            cost += self.sizes[literal] + sum(OFF_TOPIC / len(subjects) for name in subjects if name not in focus)
        if len(literals) > 1:
            expected = mining.expected_rows((self.table.masks(part)[0] for part in literals), len(self.table.states))
            cost += WEAK_EVIDENCE / (1 + expected)
        return cost

    def claim(self, literals: Sequence[Formula]) -> Formula:
        """What a literal needs to be defined is a premise, unless that always holds."""
        ordered = sorted(literals, key=lambda part: (well_definedness(part) != make.TRUTH, part.op is Op.NOT_IN))
        spelt: list[Formula] = []
        for literal in ordered:
            for need in conjuncts(well_definedness(literal)):
                allowed = self.table.everywhere
                for earlier in spelt:
                    allowed &= self.table.masks(earlier)[0]
                spelt += [need] if self.table.masks(need)[1] & allowed else []
            spelt.append(literal)
        return make.quantified(Op.FORALL, self.slots, denial(list(dict.fromkeys(spelt))))

    def denials(
        self, leading: list[Formula], trailing: list[Formula], focus: Collection[str], threes: int
    ) -> Iterator[tuple[float, tuple[Formula, ...]]]:
        literals = [*sorted(leading, key=lambda literal: self.cost([literal], focus)), *trailing]
        masks = [self.table.masks(literal)[0] for literal in literals]
        for indices in mining.exclusions(masks, len(leading), min(threes, len(leading))):
            chosen = tuple([literals[index] for index in indices])
            names = {name for literal in chosen for name in literal.free}
            if all(slot.value in names for slot in self.slots) and not self.concepts.subjects.isdisjoint(names):
                yield self.cost(chosen, focus), chosen

    def excluding(self, state: State, focus: Collection[str]) -> list[Guess]:
        """Those that are false in the state."""
        table, found = Table(self.rows([state])), dict[tuple[Formula, ...], float]()
        for row in range(len(table.states)) if self.table.states else ():
            cubes = [
                [
                    literal
                    for atom in group
                    for literal, mask in zip((atom, make.negation(atom)), table.masks(atom), strict=True)
                    if mask >> row & 1
                ]
                for group in (self.leading, self.trailing)
            ]
            threes = LEADING_IN_THREES // (1 if self.slots else 2)
            found |= {chosen: cost for cost, chosen in self.denials(cubes[0], cubes[1], focus, threes)}
        return [
            Guess(found[chosen], self.claim(chosen)) for chosen in nsmallest(MOST_GUESSES, found, found.__getitem__)
        ]

    def conjectures(self, focus: Collection[str], most: int) -> list[Guess]:
        """Those of one or two literals that the table gives some reason to believe."""
        if not self.table.states:
            return []
        leading = [literal for atom in self.leading for literal in (atom, make.negation(atom))]
        trailing = [make.negation(atom) for atom in self.trailing]
        found = {
            chosen: cost + 2 * len(chosen)
            for cost, chosen in self.denials(leading, trailing, focus, 0)
            if len(chosen) == 1 or (chosen[0] != make.negation(chosen[1]) and size_of(chosen[1]) <= 5)
        }
        return [Guess(found[chosen], self.claim(chosen)) for chosen in nsmallest(most, found, found.__getitem__)]


def total(side: Sequence[tuple[int, int | None]], terms: Sequence[Formula]) -> Formula:
    def part(factor: int, column: int | None) -> Formula:
        if column is None:
            return make.number(factor)
        return terms[column] if factor == 1 else make.closed(Op.TIMES, make.number(factor), terms[column])

    parts = [part(*term) for term in side]
    return make.closed(Op.PLUS, *parts) if len(parts) > 1 else parts[0] if parts else make.number(0)


def members_of(type_: Type, state: State) -> Sequence[Any]:
    if type_ == INT:
        return INTEGER_SAMPLES
    members = state.value(make.type_expression(type_))
    return [] if members is None or isinstance(members, Rule) else sorted(members)[:6]


def slots_for(concepts: Concepts) -> list[tuple[Formula, ...]]:
    """One for each type that some variable is a set of, and a pair for each type of relation."""
    shapes: dict[tuple[Type, ...], None] = {}
    for variable in (variable for variable in concepts.changing if make.is_set(variable)):
        ends = tuple(pair_of(variable.type)) if is_relation(variable) else (element_of(variable.type),)
        shapes |= dict.fromkeys([*((end,) for end in ends), ends])
    taken = {name for formula in concepts.written for name in formula.free if name in concepts.allowed}
    names = [make.fresh_name(name, taken | concepts.allowed) for name in "xy"]
    usable = [shape for shape in shapes if all(isinstance(end, Basic) and end != BOOL for end in shape)]
    return [tuple(map(make.identifier, names, shape)) for shape in sorted(usable, key=len)]
