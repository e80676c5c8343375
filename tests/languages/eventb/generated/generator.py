"""Makes small whole models from a seed: contexts, and a chain of up to three machines.

Nearly all random models are wrong in many ways at once, and then a missed fault changes no exit code. So each part is
drawn until the interpreter finds it sound, and in about half of the models one part is then given a slip.
"""

from dataclasses import replace
from random import Random

from tests.languages.eventb.generated import interpreter
from tests.languages.eventb.generated.events import Events, Glue
from tests.languages.eventb.generated.formulas import SORTS, Formulas, Sort, definedness
from tests.languages.eventb.generated.tree import Binding, Clause, Context, Machine, names_in, node

_TRIES = 25
_CONSTANTS = {
    "k": Binding("has_k", "k", "∈", node("‥", 1, 2)),
    "n": Binding("has_n", "n", "=", 2),
    "g": Binding("has_g", "g", "∈", node("→", node("‥", 0, 1), node("‥", 1, 2)), node("=", node("apply", "g", 0), 1)),
}
_VARIABLES = {
    "x": Binding("has_x", "x", "∈", node("‥", 0, 3)),
    "y": Binding("has_y", "y", "∈", node("‥", 0, 2)),
    "b": Binding("has_b", "b", "∈", "BOOL"),
    "s": Binding("has_s", "s", "⊆", "S"),
    "t": Binding("has_t", "t", "⊆", node("‥", 1, 2)),
    "f": Binding("has_f", "f", "∈", node("⇸", node("‥", 0, 1), node("‥", 0, 1))),
}


def generate(seed):
    """Return the most concrete machine, which leads to all the other components."""
    return _Generator(Random(seed)).machines()


class _Generator:
    def __init__(self, random):
        self._random = random
        self._depth = random.choices([1, 2, 3], [3, 6, 1])[0]
        self._faulty_level = random.choice([self._depth - 1, random.randrange(self._depth)])
        places = {None: 42, "axiom": 1, "context": 2, "fact": 4, "initialisation": 4, "event": 47}
        self._slip = random.choices(list(places), list(places.values()))[0]
        self._variables = ["x", random.choice("yybstf")]
        self._constants = []

    def _chance(self, probability):
        return self._random.random() < probability

    def _first(self, draw, is_wanted):
        return next(filter(is_wanted, (draw() for _ in range(_TRIES))), None)

    def machines(self):
        context, machine = self._contexts(), None
        for level in range(self._depth):
            machine = self._machine(level, context, machine)
        if self._slip == "axiom":
            context = self._with_context_fact(context, "slip", False, lambda c: not any(interpreter.instances(c)))
        if self._slip == "context":
            context = self._with_context_fact(context, "slip", self._chance(0.6), lambda c: interpreter.instances(c)[1])
        return _seeing(machine, context)

    def _contexts(self):
        random, members = self._random, None
        if "s" in self._variables:
            members = random.choice([(), ("red", "green")])
        names = random.choice(["k", "k", "n", "n", "n", "kn", "g"])
        self._constants = [*(members or ()), names[0]]
        context = Context("c0", None, members, (_CONSTANTS[names[0]],), ())
        if names[1:]:
            self._constants.append(names[1])
            context = Context("c1", context, None, (_CONSTANTS[names[1]],), ())
        for label, is_theorem, chance in (("axm", False, 0.25), ("thm", True, 0.3)):
            if self._chance(chance):
                context = self._with_context_fact(context, label, is_theorem, _is_sound_context)
        return context

    def _with_context_fact(self, context, label, is_theorem, is_wanted):
        def draw():
            fact = Clause(label, Formulas(self._random, self._constants).predicate(), is_theorem)
            return replace(context, facts=(*context.facts, fact))

        return self._first(draw, is_wanted) or context

    def _machine(self, level, context, abstract):
        slip = self._slip if level == self._faulty_level else None
        machine, glue = self._variables_of(level, context, abstract)
        first = self._event(machine, Events(self._random, machine, self._constants, glue).initialisation)
        if not first:
            return abstract or self._machine(level, context, abstract)
        machine = self._with_variants(self._with_facts(machine, first, slip == "fact"))
        events = Events(self._random, machine, self._constants, glue)
        drafts = [(first, events.initialisation)]
        for draw in self._draws(machine, events):
            if event := self._event(machine, draw):
                drafts.append((event, draw))
        if not abstract and len(drafts) > 1 and self._depth > 1 and self._chance(0.3):
            original = drafts[-1][0]
            if twin := self._event(machine, lambda: events.twin(original, "twin")):
                drafts[1:] = [*drafts[1:][-2:], (twin, lambda: events.twin(original, "twin"))]
        chosen = [event for event, _ in drafts]
        if slip in ("initialisation", "event"):
            weights = [1 + 3 * len(event.witnesses) + 3 * (len(event.abstract) > 1) for event in chosen[1:]]
            index = self._random.choices(range(1, len(chosen)), weights)[0] if slip == "event" and weights else 0
            sound, draw = drafts[index]
            chosen[index] = self._faulty_event(machine, sound, draw, events) or sound
        return replace(machine, events=tuple(chosen))

    def _variables_of(self, level, context, abstract):
        if not abstract:
            return Machine(
                "m0", context, None, tuple(self._variables), tuple(map(_VARIABLES.get, self._variables))
            ), None
        variables, declarations, facts, glue = list(abstract.variables), [], [], None
        if self._chance(0.6):
            old = self._random.choice([name for name in variables if SORTS[name] is Sort.NUMBER])
            glue, members = self._glue(abstract, old, f"u{level}")
            variables[variables.index(old)] = glue.new
            declarations.append(Binding(f"has_{glue.new}", glue.new, "∈", members))
            facts.append(Clause(f"glue{level}", node("=", old, glue.old_value)))
        if self._chance(0.4 if glue else 0.8):
            variables.append(f"w{level}")
            declarations.append(Binding(f"has_w{level}", f"w{level}", "∈", node("‥", 0, 2 if level == 1 else 1)))
        return Machine(f"m{level}", context, abstract, tuple(variables), tuple(declarations), tuple(facts)), glue

    def _glue(self, abstract, old, new):
        (declared,) = (binding for level in abstract.chain for binding in level.declarations if binding.name == old)
        low, high = declared.right.args
        if self._chance(0.5):
            return Glue(old, new, node("−", high, new), node("−", high, old)), node("‥", 0, high - low)
        return Glue(old, new, node("−", new, 1), node("+", old, 1)), node("‥", low + 1, high + 1)

    def _with_facts(self, machine, initialisation, has_slip):
        formulas = Formulas(self._random, [*self._constants, *machine.variables, *machine.variables])
        level = len(machine.chain) - 1

        def adding(label, is_theorem, is_wanted):
            def draw():
                claim = formulas.predicate()
                if "i" not in names_in(claim) and self._chance(0.8):
                    for condition in reversed(list(definedness(claim))):
                        claim = node("⇒", condition, claim)
                return replace(machine, facts=(*machine.facts, Clause(f"{label}{level}", claim, is_theorem)))

            return self._first(draw, is_wanted) or machine

        def is_sound(candidate):
            if names_in(candidate.facts[-1].formula).isdisjoint(machine.variables) or interpreter.states(candidate)[1]:
                return False
            return _is_sound(candidate, initialisation, interpreter.instances(machine.context)[0])

        if self._chance(0.3 if machine.abstract else 0.7):
            machine = adding("inv", False, is_sound)
        if self._chance(0.15):
            machine = adding("thm", True, is_sound)
        if has_slip:
            machine = adding("slip", self._chance(0.5), lambda candidate: interpreter.states(candidate)[1])
        return machine

    def _with_variants(self, machine):
        if not machine.declarations or self._chance(0.6):
            return machine
        random, options = self._random, []
        for binding in machine.declarations:
            name = binding.name
            if SORTS[name] is Sort.NUMBER:
                options += [name, node("−", random.randint(1, 3), name)]
            elif SORTS[name] is not Sort.FLAG:
                options += [name] if name == "f" else [name, node("card", name)]
        if self._slip == "fact" and self._chance(0.5):
            options = [Formulas(random, machine.variables).number()]
        chosen = random.sample(options, min(len(options), random.choice([1, 1, 1, 2])))
        return replace(machine, variants=tuple(Clause(f"vrn{n}", variant) for n, variant in enumerate(chosen, 1)))

    def _draws(self, machine, events):
        """Yield a function for each event to be, which draws a candidate for it."""
        level = len(machine.chain) - 1
        if machine.abstract:
            groups = [[event] for event in machine.abstract.events[1:]]
            if len(groups) > 1 and _can_merge(groups[-2][0], groups[-1][0]) and self._chance(0.7):
                groups[-2:] = [groups[-2] + groups[-1]]
            for group in groups:
                yield lambda group=group: events.refined(group)
        can_add = not machine.abstract or f"w{level}" in machine.variables
        for number in range(self._random.choice([0, 0, 1]) if machine.abstract else self._random.choice([1, 1, 2])):
            claims = ["convergent", "convergent", "anticipated"] if machine.variants else ["ordinary"] * 5
            convergence = self._random.choice([*claims, "ordinary" if machine.variants else "anticipated"])
            if can_add:
                yield lambda name=f"go{level}{number}", convergence=convergence: events.new(name, convergence)

    def _event(self, machine, draw):
        """Return an event that can happen and has no fault, if one is drawn."""
        instances, states = interpreter.instances(machine.context)[0], interpreter.states(machine)[0]
        return self._first(draw, lambda event: _is_sound(machine, event, _starts(event, instances, states)))

    def _faulty_event(self, machine, sound, draw, events):
        starts = _starts(sound, interpreter.instances(machine.context)[0], interpreter.states(machine)[0])

        def is_faulty(event):
            steps = (step for state in starts for step in interpreter.steps(machine, event, state))
            return interpreter.lacks_variant(machine, event) or any(_own_faults(machine, step) for step in steps)

        return self._first(draw if self._chance(0.3) else lambda: events.with_slip(sound), is_faulty)


def _is_sound_context(context):
    instances, faults = interpreter.instances(context)
    return instances and not faults


def _starts(event, instances, states):
    return instances if event.name == interpreter.INITIALISATION else states


def _own_faults(machine, step):
    return [fault for fault in step.faults if fault.component == machine.name]


def _is_sound(machine, event, starts):
    happens = False
    for state in starts:
        for step in interpreter.steps(machine, event, state):
            if _own_faults(machine, step):
                return False
            happens = True
    return happens


def _can_merge(first, second):
    def shape(event):
        return event.all_actions, [parameter.name for parameter in event.all_parameters], event.convergence

    return shape(first) == shape(second)


def _seeing(machine, context):
    return machine and replace(machine, context=context, abstract=_seeing(machine.abstract, context))
