"""Seeded, well-typed formulas over every operator, with values for their identifiers."""

import random

from obligato.languages.eventb.engine.evaluate.values import Member
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import ARROWS, COMPARISONS, Formula, Op
from obligato.languages.eventb.syntax.formula.types import BOOL, INT, Basic, Power, Product

S = Basic("S")
CARRIER_SIZE = 3
MEMBERS = {f"s{index}": Member("S", index) for index in range(CARRIER_SIZE)}
SCALARS = [INT, INT, S, S, BOOL]
SUBSETS = [Op.SUBSET, Op.NOT_SUBSET, Op.PROPER_SUBSET, Op.NOT_PROPER_SUBSET]


def relation(left, right):
    return Power(Product(left, right))


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.definitions = {}
        """A literal for each identifier that was made up."""
        self.bound = []

    def some_type(self, depth=1):
        roll = self.random.random()
        if depth and roll < 0.2:
            return Product(self.some_type(0), self.some_type(0))
        return Power(self.some_type(depth - 1)) if depth and roll < 0.4 else self.pick(SCALARS)

    def literal(self, type_):
        if isinstance(type_, Product):
            return make.maplet(self.literal(type_.left), self.literal(type_.right))
        if isinstance(type_, Power):
            return make.extension(
                [self.literal(type_.element) for _ in range(self.pick([0, 1, 2, 2, 3]))], type_.element
            )
        if type_ == S:
            return make.identifier(self.pick(sorted(MEMBERS)), S)
        return make.number(self.pick([-2, -1, 0, 0, 1, 1, 2, 3])) if type_ == INT else make.boolean(self.pick([0, 1]))

    def leaf(self, type_):
        inner = [variable for variable in self.bound if variable.type == type_]
        known = [name for name in self.definitions if name.type == type_]
        if inner and self.random.random() < 0.8:
            return self.pick(inner)
        if known and self.random.random() < 0.5:
            return self.pick(known)
        if self.random.random() < 0.3:
            return self.literal(type_)
        name = make.identifier(f"k{len(self.definitions)}", type_)
        self.definitions[name] = self.literal(type_)
        return name

    def binder(self, op, depth, type_, body):
        variables = [make.identifier(f"v{len(self.bound) + i}", self.some_type()) for i in range(self.pick([1, 1, 2]))]
        ranges = [make.predicate(Op.IN, variable, self.expression(Power(variable.type), 0)) for variable in variables]
        self.bound += variables
        condition = make.conjunction([*ranges, *[self.predicate(depth - 1) for _ in range(self.pick([0, 1]))]])
        inside = body()
        del self.bound[-len(variables) :]
        joined = Formula(Op.IMPLIES if op is Op.FORALL else Op.AND, (condition, inside))
        return Formula(op, (condition, inside) if type_ else (joined,), type_, bound=tuple(variables))

    def predicate(self, depth):
        depth, type_ = max(depth - 1, 0), self.some_type()

        def on(op, *types):
            return Formula(op, tuple(self.expression(operand, depth) for operand in types))

        def joined(op, count):
            return Formula(op, tuple(self.predicate(depth) for _ in range(count)))

        pairs = relation(self.pick(SCALARS), self.pick(SCALARS))
        options = [
            lambda: on(self.pick([Op.EQUAL, Op.NOT_EQUAL]), type_, type_),
            lambda: on(Op.EQUAL, pairs, pairs),
            lambda: on(self.pick([Op.IN, Op.NOT_IN]), type_, Power(type_)),
            lambda: on(Op.IN, pairs, Power(pairs)),
            lambda: on(self.pick(sorted(COMPARISONS)), INT, INT),
            lambda: on(self.pick(SUBSETS), Power(type_), Power(type_)),
            lambda: on(self.pick([Op.FINITE, Op.PARTITION]), Power(type_)),
            lambda: on(Op.PARTITION, *[Power(type_)] * 3),
        ]
        if depth:
            options += [
                lambda: joined(self.pick([Op.AND, Op.OR, Op.IMPLIES, Op.IFF]), 2),
                lambda: self.pick([joined(Op.NOT, 1), make.TRUTH, make.FALSITY]),
                lambda: self.binder(self.pick([Op.FORALL, Op.EXISTS]), depth, None, lambda: self.predicate(depth)),
            ]
        return self.pick(options)()

    def expression(self, type_, depth):
        if depth <= 0:
            return self.leaf(type_)

        def on(op, *types):
            return lambda: Formula(op, tuple(self.expression(t, depth - self.pick([1, 1, 2])) for t in types), type_)

        other = self.pick(SCALARS)
        options = [on(Op.APPLY, relation(other, type_), other), lambda: self.leaf(type_)]
        if type_ == INT:
            options += [on(op, INT, INT) for op in (Op.PLUS, Op.MINUS, Op.TIMES, Op.DIVIDE, Op.MOD, Op.POWER)]
            options += [on(Op.NEGATE, INT), on(Op.MIN, Power(INT)), on(Op.MAX, Power(INT))]
            options += [on(Op.CARD, Power(self.some_type()))] * 2
        elif type_ == BOOL:
            options.append(lambda: Formula(Op.BOOL_OF, (self.predicate(depth - 1),), BOOL))
        elif isinstance(type_, Product):
            options += [on(Op.MAPLET, *type_)] * 3
        elif isinstance(type_, Power):
            options += self.set_options(type_, on, other, depth)
        return self.pick(options)()

    def set_options(self, type_, on, other, depth):
        element = type_.element
        options = [on(op, type_, type_) for op in (Op.UNION, Op.INTER, Op.SET_MINUS)]
        options += [on(Op.EXTENSION, element, element), on(Op.UNION_OF, Power(type_)), on(Op.INTER_OF, Power(type_))]
        options += [on(Op.DOMAIN, relation(element, other)), on(Op.RANGE, relation(other, element))]
        options += [on(Op.IMAGE, relation(other, element), Power(other))]
        for op, member in ((Op.SET_OF, element), (self.pick([Op.BIG_UNION, Op.BIG_INTER]), type_)):
            options.append(lambda op=op, t=member: self.binder(op, depth, type_, lambda: self.expression(t, depth - 1)))
        if element == INT:
            options += [on(Op.INTERVAL, INT, INT)] * 2 + [on(self.pick([Op.NATURALS, Op.POSITIVES, Op.INTEGERS]))]
        elif isinstance(element, Basic):
            options.append(lambda: make.type_expression(element))
        elif isinstance(element, Power):
            options += [on(op, element) for op in (Op.POWERSET, Op.POWERSET1)] * 2
            if isinstance(element.element, Product):
                options += [on(op, *map(Power, element.element)) for op in sorted(ARROWS)] * 3
        else:
            options += self.relation_options(type_, on, other)
        return options

    def relation_options(self, type_, on, other):
        left, right = type_.element
        near, far = relation(left, other), relation(other, right)
        options = [on(Op.PRODUCT, Power(left), Power(right)), on(Op.INVERSE, relation(right, left))]
        options += [on(Op.OVERRIDE, type_, type_), on(Op.COMPOSE, near, far), on(Op.BACK_COMPOSE, far, near)]
        options += [on(op, Power(left), type_) for op in (Op.DOMAIN_RESTRICT, Op.DOMAIN_SUBTRACT)]
        options += [on(op, type_, Power(right)) for op in (Op.RANGE_RESTRICT, Op.RANGE_SUBTRACT)]
        special = [on(Op.IDENTITY)] if left == right else []
        special += [on(Op.PRED), on(Op.SUCC)] if left == right == INT else []
        if isinstance(right, Product):
            special += [on(Op.DIRECT_PRODUCT, relation(left, right.left), relation(left, right.right))] * 4
        if isinstance(left, Product):
            special += [on(op) for op, half in zip((Op.FIRST, Op.SECOND), left, strict=True) if half == right] * 4
        if isinstance(left, Product) and isinstance(right, Product):
            special += [on(Op.PARALLEL_PRODUCT, relation(left.left, right.left), relation(left.right, right.right))] * 9
        return options + special

    def claim(self):
        """Half are about relations between pairs, which chance alone seldom gives."""
        if self.random.random() < 0.5:
            return self.predicate(self.pick([2, 3, 3]))
        ends = [self.pick([self.pick(SCALARS), Product(self.pick(SCALARS), self.pick(SCALARS))]) for _ in range(2)]
        member, members = self.expression(Product(*ends), 0), self.expression(relation(*ends), 2)
        if self.random.random() < 0.5:
            return make.predicate(self.pick([Op.SUBSET, Op.EQUAL]), members, self.expression(relation(*ends), 1))
        return make.predicate(Op.IN, member, members)

    def facts(self):
        """What fixes the carrier set and every identifier."""
        singles = [make.extension([make.identifier(name, S)], S) for name in MEMBERS]
        partition = make.predicate(Op.PARTITION, make.type_expression(S), *singles)
        return [partition, *(make.predicate(Op.EQUAL, *sides) for sides in self.definitions.items())]

    def values(self, evaluator):
        return MEMBERS | {name.value: evaluator.compute(literal, MEMBERS) for name, literal in self.definitions.items()}
