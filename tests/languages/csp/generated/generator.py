"""Makes small random models that use the features of CSP# together.

Every value stays in 0..2 unless the model is one of the few that are given mistakes. Processes recur only where no
operator stays around the call, so every model is finite.
"""

from enum import Enum, auto

from tests.languages.csp.generated import tree
from tests.languages.csp.generated.tree import Binary, Operator

SYSTEM, SPECIFICATION = "System", "Spec"
CONDITIONS = ("p", "q")
_VALUES = tree.Range(0, 2)
# A macro is named m, and all of these are bound in it and around its uses, so that a capture would show.
_BOUND_NAMES = ("i", "i", "k", "im")
_CHOICES = (Operator.CHOICE, Operator.CHOICE, Operator.EXTERNAL, Operator.INTERNAL)
_SIDE_BY_SIDE = (Operator.INTERLEAVE, Operator.PARALLEL)


class Mistake(Enum):
    """A model has at most one kind, since the first error that a search meets would hide any other."""

    INDEX = auto()
    VARIABLE_RANGE = auto()
    PARAMETER_RANGE = auto()
    ARITHMETIC = auto()
    GUARD = auto()
    ASSERT = auto()


def _wrapped(value, modulus=3):
    return Binary("%", value, modulus)


class Generator:
    """Methods take `bound`, the names that are bound around the text that they make."""

    def __init__(self, rng):
        self.rng, self.model = rng, tree.Model()
        self.mistake = None
        self.output_share = 0.5
        self.scalars, self.has_array, self.macros, self.workers = [], False, set(), {}
        self.shares = self.chance(0.5)
        """Only a model with `||` needs the parts of its plain events to be known in advance."""

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, **weights):
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def slips(self, mistake, probability=0.4):
        return self.mistake is mistake and self.chance(probability)

    def whole_model(self):
        self.declare_data()
        self.mistake = self.rng.choice(list(Mistake)) if self.chance(0.33) else None
        names = ["A", "B", "C"][: self.rng.choice((2, 2, 3))]
        self.workers = {name: self.parameters() for name in names}
        self.model.definitions.append(tree.Definition("Task", self.action((), lambda _: tree.Skip())))
        for name, parameters in self.workers.items():
            # An output seldom meets an input by chance alone.
            self.output_share = {"A": 0.9, "B": 0.1}.get(name, 0.5)
            self.model.definitions.append(self.worker(name, parameters))
        system = self.system()
        self.model.definitions.append(tree.Definition(SYSTEM, system))
        self.model.definitions.append(tree.Definition(SPECIFICATION, self.specification(system)))
        return self.model

    # Data

    def declare_data(self):
        rng, model = self.rng, self.model
        model.defines.append(tree.Define("N", rng.choice((1, 2))))
        is_any = self.chance(0.2)
        bounds = _VALUES if is_any or self.chance(0.6) else None
        model.variables.append(tree.Variable("x", None if is_any else rng.choice((0, 0, 1)), bounds))
        self.scalars.append("x")
        if self.chance(0.5):
            start = rng.choice((0, "N", "x", Binary("-", 2, "x")))
            model.variables.append(tree.Variable("y", start, rng.choice((_VALUES, None))))
            self.scalars.append("y")
        if self.chance(0.4):
            model.variables.append(tree.Variable("row", (0, rng.choice((0, 1, "x")), 1), rng.choice((_VALUES, None))))
            self.has_array = True
        if self.chance(0.15):
            # Its values need wider cells than machine code starts with.
            model.variables.append(tree.Variable("wide", 0))
        if self.chance(0.4):
            model.channels.append(tree.Channel("wire", 0))
        if self.chance(0.25):
            model.channels.append(tree.Channel("post", rng.choice((1, 1, 2))))
        if self.chance(0.1):
            model.channels.append(tree.Channel("lines", rng.choice((0, 1)), count=3))
        if self.chance(0.4):
            test = Binary("&&", Binary(rng.choice(("==", ">=")), "i", "k"), self.comparison(("i",)))
            test = test if self.chance(0.5) else Binary("&&", Binary("==", "i", "k"), Binary("!=", "i", "x"))
            body = tree.Fold(rng.choice(("||", "||", "xor")), tree.Index("i", 0, 2), test)
            model.defines.append(tree.Define("m", body, ("k",)))
            self.macros.add("m")
        if self.chance(0.25):
            model.defines.append(tree.Define("put", (self.assignment(("k",)),), ("k",)))
            self.macros.add("put")
        model.defines += [tree.Define(name, self.condition((), on_state=True)) for name in CONDITIONS]

    def known(self, bound):
        """Return a value that reads no variable."""
        return self.rng.choice((*bound, *bound, 0, 1, "N"))

    def place(self, bound):
        if self.has_array and self.chance(0.35):
            index = self.known(bound) if self.chance(0.6) else self.rng.choice(self.scalars)
            return tree.Element("row", Binary("+", index, 1) if self.slips(Mistake.INDEX) else index)
        return self.rng.choice(self.scalars)

    def number(self, bound):
        if self.slips(Mistake.ARITHMETIC, 0.2):
            overflow = _wrapped(Binary("+", self.place(bound), 2**31 - 2))
            return self.rng.choice((Binary("/", 2, self.place(bound)), overflow))
        match self.pick(known=3, place=3, sum=3, other=1):
            case "known":
                return self.known(bound)
            case "place":
                return self.place(bound)
            case "sum":
                total = Binary(self.rng.choice("++-"), self.place(bound), self.rng.choice((1, 1, *bound)))
                return total if self.slips(Mistake.VARIABLE_RANGE) else _wrapped(total)
        sign = self.rng.choice("*&|^/")
        right = 2 if sign == "/" else self.number(bound)
        return _wrapped(Binary(sign, Binary("-", self.place(bound), 1), right))

    def comparison(self, bound):
        sign = self.rng.choice(("==", "==", "!=", "!=", "<", ">", "<=", ">="))
        return Binary(sign, self.place(bound), self.known(bound) if self.chance(0.7) else self.number(bound))

    def condition(self, bound, on_state=False):
        has_buffer = any(channel.name == "post" for channel in self.model.channels)
        weights = {"comparison": 8, "joined": 2, "negation": 1, "fold": 1, "macro": 4 if "m" in self.macros else 0}
        match self.pick(**weights, query=2 if has_buffer else 0, named=0 if on_state else 1, bound=len(bound)):
            case "joined":
                return Binary(self.rng.choice(("&&", "||", "xor")), self.condition(bound, True), self.comparison(bound))
            case "negation":
                return tree.Not(self.comparison(bound))
            case "fold":
                name = self.rng.choice(_BOUND_NAMES)
                index = tree.Index(name, 0, self.known(bound))
                return tree.Fold(self.rng.choice(("&&", "||")), index, self.comparison((*bound, name)))
            case "macro":
                return tree.MacroCall("m", (self.known(bound) if self.chance(0.7) else self.number(bound),))
            case "query":
                count = Binary("<", tree.Query("ccount", "post"), tree.Query("csize", "post"))
                return self.rng.choice((tree.Query("cempty", "post"), tree.Query("cfull", "post"), count))
            case "named":
                return self.rng.choice(CONDITIONS)
            case "bound":
                return Binary(self.rng.choice(("==", "!=")), self.rng.choice(bound), self.rng.randrange(3))
        return self.comparison(bound)

    def assignment(self, bound):
        return tree.Assign(self.place(bound), self.number(bound))

    def block(self, bound):
        is_wide = any(variable.name == "wide" for variable in self.model.variables)
        weights = {"plain": 8, "two": 1, "branch": 1, "loop": 0.5, "increment": 1}
        match self.pick(**weights, macro=4 if "put" in self.macros else 0, wide=5 if is_wide else 0):
            case "two":
                return self.assignment(bound), self.assignment(bound)
            case "branch":
                otherwise = (self.assignment(bound),) if self.chance(0.5) else ()
                return (tree.Branch(self.condition(bound), (self.assignment(bound),), otherwise),)
            case "loop":
                body = tree.Assign(self.place(bound), _wrapped(Binary("+", "x", "t"))), tree.Increment("t")
                return tree.Local("t", self.number(bound)), tree.While(Binary("<", "t", 2), body)
            case "increment":
                place = self.place(bound)
                increment = (tree.Increment(place),)
                return (
                    increment
                    if self.slips(Mistake.VARIABLE_RANGE)
                    else (tree.Branch(Binary("<", place, 2), increment, ()),)
                )
            case "macro":
                return (tree.MacroCall("put", (self.number(bound),)),)
            case "wide":
                # Cut down to a narrower cell, either of these would be 0.
                is_set = tree.Assign("x", _wrapped(Binary("/", "wide", 256)))
                return is_set, tree.Assign("wide", self.rng.choice((256, 65_536)))
        return (self.assignment(bound),)

    # Processes

    def parameters(self):
        if self.chance(0.5):
            return ()
        return (tree.Parameter(self.rng.choice(_BOUND_NAMES), _VALUES if self.chance(0.5) else None),)

    def worker(self, name, parameters):
        bound = tuple(parameter.name for parameter in parameters)

        def again(bound):
            match self.pick(itself=12, other=2, skip=2, stop=1):
                case "itself":
                    return self.call(name, bound)
                case "other":
                    return self.call(self.rng.choice(list(self.workers)), bound)
                case "skip":
                    return tree.Skip()
            return tree.Stop()

        branches = [self.guarded(bound, again) for _ in range(self.rng.choice((1, 2, 2)))]
        body = tree.Join(self.rng.choice(_CHOICES), tuple(branches)) if len(branches) > 1 else branches[0]
        alphabet = self.listed_events() if self.shares and self.chance(0.12) else None
        return tree.Definition(name, body, parameters, alphabet)

    def call(self, name, bound):
        if not self.workers[name]:
            return tree.Call(name)
        argument = self.known(bound)
        if self.chance(0.3):
            argument = _wrapped(Binary("+", argument, 1), 4 if self.slips(Mistake.PARAMETER_RANGE, 0.9) else 3)
        elif not self.shares and self.chance(0.25):
            argument = self.number(bound)
        return tree.Call(name, (argument,))

    def event(self, bound):
        name = self.pick(a=3, b=3, c=1, e=3)
        if name != "e":
            return tree.Event(name)
        is_known = self.chance(0.97 if self.shares else 0.6)
        listable = tuple(one for one in bound if one != "v" or not is_known)
        return tree.Event(name, (self.known(listable) if is_known else self.number(bound),))

    def listed_events(self):
        events = [tree.Event(name) for name in ("a", "b", "c", "set")]
        events += [tree.Event("e", (number,)) for number in (0, 1, "N")]
        if any(channel.name == "wire" for channel in self.model.channels):
            events += [tree.Event("wire", (number,)) for number in (0, 1)]
        return tuple(self.rng.sample(events, self.rng.choice((1, 2, 3))))

    def action(self, bound, then):
        """Return one step, and after it what `then` makes from the names that are bound by then."""
        match self.pick(event=6, operation=6, tau=0.7, message=7 if self.model.channels else 0):
            case "event":
                return tree.Prefix(self.event(bound), None, then(bound))
            case "operation":
                event = tree.Event("set") if self.chance(0.7) else self.event(bound)
                return tree.Prefix(event, self.block(bound), then(bound))
            case "tau":
                return tree.Prefix(None, self.block(bound) if self.chance(0.6) else None, then(bound))
        return self.communication(bound, then)

    def communication(self, bound, then):
        channel = self.rng.choice(self.model.channels)
        index = self.rng.choice((0, self.known(bound), "x"))
        reference = tree.Element(channel.name, _wrapped(index)) if channel.count else channel.name
        fields = 2 if self.chance(0.08) else 1
        if self.chance(self.output_share):
            block = self.block(bound) if self.chance(0.25) else None
            return tree.Output(reference, tuple(self.number(bound) for _ in range(fields)), block, then(bound))
        patterns = tuple("v" if self.chance(0.75) else self.known(bound) for _ in range(fields))
        inner = (*bound, "v") if "v" in patterns else bound
        test = self.condition(inner) if self.chance(0.2) else None
        return tree.Input(reference, patterns, test, self.block(inner) if self.chance(0.5) else None, then(inner))

    def guarded(self, bound, then):
        """Return a process that takes a step before it comes to what `then` makes."""

        def step(bound=bound):
            return self.action(bound, then)

        match self.pick(step=7, two=4, guard=4, conditional=2.5, indexed=2, sequence=5):
            case "step":
                return step()
            case "two":
                return self.action(bound, step)
            case "guard":
                return tree.Guard(self.condition(bound), step())
            case "conditional":
                keyword = self.rng.choice(("if", "ifa", "ifb", "case"))
                arms = tuple(tree.Arm(self.condition(bound), step()) for _ in range(2 if keyword == "case" else 1))
                return tree.Conditional(keyword, arms, step() if keyword != "ifb" and self.chance(0.8) else None)
            case "indexed":
                name = self.rng.choice(_BOUND_NAMES)
                high = "x" if not self.shares and self.chance(0.3) else self.known(self._listable(bound))
                inner = (*bound, name)
                test = tree.MacroCall("m", (name,)) if "m" in self.macros else self.condition(inner)
                body = tree.Guard(test, step(inner)) if self.chance(0.6) else step(inner)
                return tree.Indexed(self.rng.choice(_CHOICES), tree.Index(name, self.rng.choice((0, 0, 1)), high), body)
        return tree.Join(Operator.SEQUENCE, (self.finite(bound), then(bound)))

    def _listable(self, bound):
        return tuple(name for name in bound if name != "v")

    def finite(self, bound, depth=1):
        """Return a process that does not recur."""
        if self.slips(Mistake.ASSERT):
            return self.check(bound)
        if self.slips(Mistake.GUARD):
            return self.failing_guard(bound)

        def part():
            if depth and self.chance(0.2):
                return self.finite(bound, depth - 1)
            return self.action(bound, lambda _: tree.Skip())

        match self.pick(fork=4, atomic=3, check=2, interrupt=1.5, hide=1, task=1, choice=1, indexed=0.7, guard=0.7):
            case "fork":
                return tree.Join(self.side_by_side(), (part(), part()))
            case "atomic":
                return tree.Atomic(self.action(bound, lambda _: part()))
            case "check":
                return self.check(bound)
            case "interrupt":
                return tree.Join(Operator.INTERRUPT, (part(), part()))
            case "hide":
                return tree.Hide(part(), self.listed_events())
            case "task":
                return tree.Call("Task")
            case "choice":
                return tree.Join(self.rng.choice(_CHOICES), (part(), tree.Skip() if self.chance(0.3) else part()))
            case "indexed":
                name = self.rng.choice(_BOUND_NAMES)
                body = self.action((*bound, name), lambda _: tree.Skip())
                return tree.Indexed(self.side_by_side(), tree.Index(name, 0, 1), body)
        return tree.Guard(self.condition(bound), part())

    def check(self, bound):
        test = self.condition(bound) if self.mistake is Mistake.ASSERT else Binary("<=", self.place(bound), 2)
        return self.action(bound, lambda _: tree.Assert(test)) if self.chance(0.7) else tree.Assert(test)

    def failing_guard(self, bound):
        """Its error counts even if what it guards cannot move, or has no partner."""
        body = self.rng.choice((tree.Skip(), tree.Stop(), self.action(bound, lambda _: tree.Skip())))
        return tree.Guard(Binary(">", Binary("/", 2, self.place(bound)), 0), body)

    def side_by_side(self):
        return self.rng.choice((*_SIDE_BY_SIDE, Operator.PARALLEL)) if self.shares else Operator.INTERLEAVE

    def component(self, name):
        match self.pick(call=12, indexed=2 if self.workers[name] else 0, hide=1, interrupt=1, finite=1, check=0.7):
            case "indexed":
                index = self.rng.choice(_BOUND_NAMES)
                return tree.Indexed(self.side_by_side(), tree.Index(index, 0, 1), tree.Call(name, (index,)))
            case "hide":
                return tree.Hide(self.call(name, ()), self.listed_events())
            case "interrupt":
                return tree.Join(Operator.INTERRUPT, (self.call(name, ()), self.finite(())))
            case "finite":
                return self.finite(())
            case "check":
                return self.check(())
        return self.call(name, ())

    def system(self):
        components = [self.component(name) for name in self.workers]
        if self.mistake in (Mistake.GUARD, Mistake.ASSERT) and self.chance(0.5):
            components.append(self.failing_guard(()) if self.mistake is Mistake.GUARD else self.check(()))
        if len(components) > 2 and self.chance(0.5):
            components[:2] = [tree.Join(self.side_by_side(), tuple(components[:2]))]
        whole = tree.Join(self.side_by_side(), tuple(components))
        match self.pick(plain=12, hide=4, interrupt=1, sequence=1):
            case "hide":
                return tree.Hide(whole, self.listed_events())
            case "interrupt":
                return tree.Join(Operator.INTERRUPT, (whole, self.finite(())))
            case "sequence":
                return tree.Join(Operator.SEQUENCE, tuple(self.rng.sample([whole, self.finite(())], 2)))
        return whole

    def specification(self, system):
        """Return a process that is close enough to the system for a refinement to hold now and then."""
        match self.pick(joined=5, hidden=1, swapped=2 if isinstance(system, tree.Join) else 0, other=1):
            case "joined":
                operator = self.rng.choice((*_CHOICES, Operator.INTERNAL, Operator.INTERRUPT, Operator.SEQUENCE))
                spin = tree.Hide(self.call("A", ()), self.listed_events())
                return tree.Join(operator, (system, spin if self.chance(0.3) else self.finite(())))
            case "hidden":
                return tree.Hide(system, self.listed_events())
            case "swapped":
                return tree.Join(self.side_by_side(), system.operands[::-1])
        return self.system()


def random_formula(rng, labels):
    """It speaks of the conditions and of those events."""

    def atom():
        if labels and rng.random() < 0.65:
            return tree.Happens(rng.choice(labels) if rng.random() < 0.95 else "e.2")
        return tree.Holds(rng.choice(CONDITIONS))

    def apply(sign, *operands):
        return tree.Formula(sign, operands)

    def free(depth):
        if depth == 0 or rng.random() < 0.15:
            return atom()
        if rng.random() < 0.55:
            return apply(rng.choice(("!", "X", "[]", "<>")), free(depth - 1))
        return apply(rng.choice(("&&", "||", "->", "<->", "U", "U", "R")), free(depth - 1), free(depth - 1))

    shapes = [
        lambda: apply("<>", atom()),
        lambda: apply("[]", apply("<>", atom())),
        lambda: apply("[]", apply("->", atom(), apply("<>", atom()))),
        lambda: apply("[]", apply("||", apply("!", atom()), atom())),
        lambda: apply("<>", apply("[]", apply("!", atom()))),
        lambda: free(2),
    ]
    return rng.choices(shapes, (3, 3, 2, 1, 1, 4))[0]()


def random_assertions(rng, labels, keywords):
    """`keywords` are those of the assertions with no argument that may be used."""
    found = [tree.Sanity(SYSTEM, keyword) for keyword in rng.sample(keywords, rng.choice((0, 1, 1, 2)))]
    if rng.random() < 0.6:
        optimum = tree.Optimum(rng.choice(("min", "max")), Binary("-", "x", 1)) if rng.random() < 0.25 else None
        found.append(tree.Reaches(SYSTEM, rng.choice(CONDITIONS), optimum))
    if rng.random() < 0.45:
        sides = (SYSTEM, SPECIFICATION) if rng.random() < 0.75 else (SPECIFICATION, SYSTEM)
        found.append(tree.Refines(*sides, rng.choice(("T", "F", "FD"))))
    for _ in range(rng.choice((0, 1, 2) if found else (1, 2))):
        found.append(tree.Satisfies(SYSTEM, random_formula(rng, labels), rng.choice(("none", "weak", "strong"))))
    return found
