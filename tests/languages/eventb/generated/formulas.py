"""Draws well-typed formulas, which need not be well defined, and makes small slips in them."""

from enum import Enum, auto

from tests.languages.eventb.generated.tree import Node, node, parts_of


class Sort(Enum):
    NUMBER = auto()
    FLAG = auto()
    MEMBER = auto()
    MEMBERS = auto()
    NUMBERS = auto()
    FUNCTION = auto()


# A name always has one sort.
SORTS = {
    **dict.fromkeys(["k", "n", "x", "y", "u1", "u2", "w1", "w2", "p", "q", "r", "i"], Sort.NUMBER),
    **dict.fromkeys(["red", "green", "e"], Sort.MEMBER),
    **dict.fromkeys(["f", "g"], Sort.FUNCTION),
    "b": Sort.FLAG,
    "s": Sort.MEMBERS,
    "t": Sort.NUMBERS,
}
_ALIKE = (
    ("+", "−"),
    ("<", "≤"),
    (">", "≥"),
    ("=", "≠"),
    ("∈", "∉"),
    ("∧", "∨"),
    ("∪", "∖"),
    ("min", "max"),
    ("∀", "∃"),
)


class Formulas:
    def __init__(self, random, names):
        self._random, self._names = random, list(names)

    def of_sort(self, sort):
        return [name for name in self._names if SORTS[name] is sort]

    def _one(self, sort):
        return self._random.choice(self.of_sort(sort))

    def _pick(self, options):
        """Each option is a weight, a sort that some name must have or None, and a function that draws."""
        usable = [(weight, draw) for weight, sort, draw in options if weight and (not sort or self.of_sort(sort))]
        return self._random.choices([draw for _, draw in usable], [weight for weight, _ in usable])[0]()

    def number(self, depth=1):
        random, deeper = self._random, 1 if depth else 0

        def leaf():
            return self.number(depth - 1)

        return self._pick(
            [
                (2, None, lambda: random.randint(0, 3)),
                (5, Sort.NUMBER, lambda: self._one(Sort.NUMBER)),
                (4 * deeper, Sort.NUMBER, lambda: node(random.choice("+−"), self._one(Sort.NUMBER), leaf())),
                (deeper, Sort.NUMBER, lambda: node("÷", random.randint(2, 3), self._one(Sort.NUMBER))),
                (deeper, None, lambda: node(random.choice(["÷", "mod", "∗"]), leaf(), random.randint(2, 3))),
                (4 * deeper, Sort.FUNCTION, lambda: node("apply", self._one(Sort.FUNCTION), leaf())),
                (2 * deeper, Sort.MEMBERS, lambda: node("card", "s")),
                (2 * deeper, Sort.NUMBERS, lambda: node(random.choice(["min", "max", "card"]), "t")),
            ]
        )

    def numbers(self):
        random = self._random
        return self._pick(
            [
                (3, None, lambda: node("‥", random.randint(0, 1), self.number(0))),
                (2, None, lambda: node("set", self.number(0), self.number(0))),
                (4, Sort.NUMBERS, lambda: "t"),
                (3, Sort.FUNCTION, lambda: node(random.choice(["dom", "ran"]), self._one(Sort.FUNCTION))),
                (1, Sort.FUNCTION, lambda: node("image", self._one(Sort.FUNCTION), node("set", self.number(0)))),
            ]
        )

    def atom(self):
        random = self._random
        return self._pick(
            [
                (6, None, self._comparison),
                (1, None, lambda: node(random.choice("∈∉"), self.number(0), self.numbers())),
                (3, Sort.FLAG, lambda: node("=", "b", random.choice(["TRUE", "FALSE"]))),
                (1, Sort.MEMBERS, lambda: node(random.choice("=≠"), "s", random.choice("∅S"))),
                (1, Sort.NUMBERS, lambda: node(random.choice("=≠"), "t", "∅")),
                (3 if self.of_sort(Sort.MEMBERS) else 0, Sort.MEMBER, self._membership),
            ]
        )

    def _comparison(self):
        left, right = self.number(), self.number(0)
        if isinstance(left, int) and self.of_sort(Sort.NUMBER):
            left = self._one(Sort.NUMBER)
        return node(self._random.choice("<≤>≥=≠"), left, self._random.randint(0, 3) if left == right else right)

    def _membership(self):
        return node(self._random.choice("∈∉"), self._one(Sort.MEMBER), "s")

    def predicate(self):
        random = self._random

        def quantified():
            body = node(random.choice("<≤≥≠"), "i", self.number())
            return node(random.choice("∀∀∃"), "i", self.numbers(), body)

        return self._pick(
            [
                (6, None, self.atom),
                (4, None, lambda: node(random.choice("⇒⇒∨∧⇔"), self.atom(), self.atom())),
                (1, None, quantified),
            ]
        )

    def new_value(self, variable):
        """Return an expression that could be assigned to the variable."""
        random = self._random
        match SORTS[variable]:
            case Sort.NUMBER:
                is_step = variable in self._names and random.random() < 0.4
                return node(random.choice("+−"), variable, 1) if is_step else self.number()
            case Sort.FLAG:
                return random.choice(["TRUE", "FALSE", node("bool", self.atom())])
        if variable not in self._names:
            return "S" if variable == "s" and random.random() < 0.3 else "∅"
        if variable == "f":
            if random.random() < 0.7:
                return node("update", "f", self.number(0), self.number(0))
            return node("⩤", node("set", self.number(0)), "f")
        if variable == "s" and not self.of_sort(Sort.MEMBER):
            return random.choice(["∅", node("∖", "S", "s")])
        member = self._one(Sort.MEMBER) if variable == "s" else self.number(0)
        return node(random.choice("∪∖"), variable, node("set", member))


def definedness(formula):
    """Yield guards that tend to make the formula well defined."""
    for part in reversed(list(parts_of(formula))):
        match part:
            case Node("÷", (_, str() | Node() as divisor)):
                yield node("≠", divisor, 0)
            case Node("apply", (function, argument)):
                yield node("∈", argument, node("dom", function))
            case Node("min" | "max", (members,)):
                yield node("≠", members, "∅")


def slipped(random, formula):
    """Return the formula with one number off by one, or one operator mistaken for another."""

    def slips(part):
        if isinstance(part, int):
            yield from (part - 1, part + 1)
        elif isinstance(part, Node):
            yield from (Node(op, part.args) for pair in _ALIKE if part.op in pair for op in pair if op != part.op)
            for index, arg in enumerate(part.args):
                for other in slips(arg):
                    yield Node(part.op, (*part.args[:index], other, *part.args[index + 1 :]))

    return random.choice(list(slips(formula)) or [formula])
