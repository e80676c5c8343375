"""Runs a module on every value of every choice. It knows only the generator's tree.

A *world* has one store for each trace. The traces run in lockstep, and `active` names those that take the branch.
"""

import operator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from tests.languages.uclid.generated import tree
from tests.languages.uclid.generated.tree import Kind

OPERATORS = {
    "&&": operator.and_,
    "||": operator.or_,
    "==>": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    "<_u": operator.lt,
    "<=_u": operator.le,
    "<": lambda left, right: left ^ 2 < right ^ 2,
    "+": lambda left, right: (left + right) % 4,
    "-": lambda left, right: (left - right) % 4,
    "&": operator.and_,
}
ENTRY, ITERATION = "entry", "iteration"


class Fault(NamedTuple):
    claim: tree.Claim
    where: str = ""
    """The instance that states a property, or the half of a loop invariant."""


@dataclass
class Outcome:
    """What some code leads to."""

    states: set = field(default_factory=set)
    faults: set = field(default_factory=set)


class Context(NamedTuple):
    instance: str
    active: tuple
    faults: set
    entry: tuple = ()
    """The world in which the procedure was entered."""
    in_next: bool = False


class Primed(NamedTuple):
    instance: str
    place: str


class Interpreter:
    """With `is_modular`, loops and `noinline` calls follow their invariants and contracts. Otherwise they run."""

    def __init__(self, main, traces, is_modular):
        self.main, self.traces, self.is_modular = main, traces, is_modular
        self.everyone = tuple(range(traces))
        self.scopes = [*main.instances, ""]
        self.variables = self._places(Kind.VAR, Kind.OUTPUT, Kind.SHARED)
        self.inputs, self.constants = self._places(Kind.INPUT), self._places(Kind.CONSTANT)
        self._lasting = [*self.variables, *self.constants]
        self._order = [*self._lasting, *self.inputs]
        self._compiled, self._steps = {}, {}
        self.loops_with_a_round, self.loops_with_an_exit = set(), set()

    def _places(self, *kinds):
        return {
            self.place(scope, name.name): name.type
            for scope in self.scopes
            for name in self.main.inside(scope).of_kind(*kinds)
            if not (scope and name.name in self.main.instances[scope].ports)
        }

    def place(self, instance, name):
        if not instance:
            return name
        bound = self.main.instances[instance].ports.get(name)
        return bound.name if bound else f"{instance}.{name}"

    def state_of(self, world):
        return tuple(tuple(store[place] for place in self._order) for store in world)

    def world_of(self, state):
        return tuple(dict(zip(self._order, values, strict=True)) for values in state)

    def without_inputs(self, state):
        return tuple(values[: len(self._lasting)] for values in state)

    def value(self, expression, instance, world, trace, entry=()):
        key = id(expression), instance
        if key not in self._compiled:
            self._compiled[key] = self._compile(expression, instance, {})
        return self._compiled[key](world, trace, entry)

    def _compile(self, expression, instance, arguments):
        """Return a function of a world, a trace and the world at the entry. This is only for speed."""
        match expression:
            case tree.Literal(_, value):
                return lambda *_: value
            case tree.Name():
                return arguments.get(expression) or self._compile_name(expression, instance)
            case tree.Use(define, argument):
                given = {define.parameter: self._compile(argument, instance, arguments)}
                return self._compile(define.body, instance, given)
        parts = [self._compile(operand, instance, arguments) for operand in expression.operands]
        if expression.sign == "!":
            return lambda *at: not parts[0](*at)
        if expression.sign == "if":
            return lambda *at: parts[1](*at) if parts[0](*at) else parts[2](*at)
        function, (left, right) = OPERATORS[expression.sign], parts
        return lambda *at: function(left(*at), right(*at))

    def _compile_name(self, name, instance):
        if name.trace is not None:
            inner = self._compile_name(replace(name, trace=None), instance)
            return lambda world, _, entry: inner(world, name.trace, entry)
        if name.is_old:
            inner = self._compile_name(replace(name, is_old=False), instance)
            return lambda _, trace, entry: inner(entry, trace, entry)
        owner = name.instance or instance
        bound = self.main.instances[owner].ports.get(name.name) if owner else None
        if bound and tree.Name(name.name, name.type) in self.main.inside(owner).of_kind(Kind.INPUT):
            return self._compile(bound, "", {})
        place = self.place(owner, name.name)
        if name.is_primed:
            key = Primed(instance, place)
            return lambda world, trace, _: world[trace].get(key, world[trace][place])
        return lambda world, trace, _: world[trace][place]

    def holds(self, claim, world, context):
        if claim.is_relational and len(context.active) < 2:
            return True
        traces = (0,) if claim.is_relational else context.active
        return all(self.value(claim.condition, context.instance, world, trace, context.entry) for trace in traces)

    def _check(self, claims, worlds, context, where=""):
        for claim in claims:
            fault = Fault(claim, where)
            if fault not in context.faults and not all(self.holds(claim, world, context) for world in worlds):
                context.faults.add(fault)

    def _assume(self, claims, worlds, context):
        for claim in claims:
            worlds = [world for world in worlds if self.holds(claim, world, context)]
        return worlds

    def _havoc(self, places, worlds, traces):
        choices = [dict(zip(places, values, strict=True)) for values in product(*map(_values, places.values()))]
        for trace in traces:
            worlds = [_changed(world, trace, choice) for world in worlds for choice in choices]
        return worlds

    def _key(self, target, instance):
        place = self.place(instance, target.name)
        return Primed(instance, place) if target.is_primed else place

    def _assign(self, key, expression, world, context):
        """Assign the value that the expression has in the context. It names no trace, so the traces stay apart."""
        for trace in context.active:
            world = _changed(world, trace, {key: self.value(expression, context.instance, world, trace, context.entry)})
        return world

    def _where(self, condition, world, context):
        return tuple(trace for trace in context.active if self.value(condition, context.instance, world, trace))

    def run(self, block, worlds, context):
        if not context.active:
            return worlds
        for statement in block:
            worlds = self._execute(statement, worlds, context)
        return worlds

    def _execute(self, statement, worlds, context):
        match statement:
            case tree.Assign(target, value):
                key = self._key(target, context.instance)
                return [self._assign(key, value, world, context) for world in worlds]
            case tree.Havoc(target):
                places = {self._key(target, context.instance): target.type}
                return _distinct(self._havoc(places, worlds, context.active))
            case tree.Asserts(claims):
                self._check(claims, worlds, context)
                return worlds
            case tree.Assume(claim):
                return self._assume([claim], worlds, context)
            case tree.If():
                return _distinct([after for world in worlds for after in self._branch(statement, world, context)])
            case tree.Twice(body):
                return self.run([*body, *body], worlds, context)
            case tree.While():
                self._check(statement.invariants, worlds, context, ENTRY)
                loop = self._loop_by_invariants if self.is_modular else self._loop
                return _distinct(loop(statement, worlds, context))
            case tree.Call():
                return _distinct([after for world in worlds for after in self._call(statement, world, context)])
            case tree.Step(instance):
                return self._run_next(worlds, context._replace(instance=instance))
        raise TypeError(statement)

    def _branch(self, branch, world, context):
        if branch.condition:
            ways = [self._where(branch.condition, world, context)]
        else:
            flags = product((False, True), repeat=len(context.active))
            ways = [tuple(trace for trace, flag in zip(context.active, one, strict=True) if flag) for one in flags]
        for taking in ways:
            others = tuple(trace for trace in context.active if trace not in taking)
            worlds = self.run(branch.then, [world], context._replace(active=taking))
            yield from self.run(branch.otherwise, worlds, context._replace(active=others))

    def _loop(self, loop, worlds, context):
        pending, seen, ends = list(worlds), set(), []
        for world in pending:
            if (key := _frozen(world)) in seen:
                continue
            seen.add(key)
            if going := self._where(loop.condition, world, context):
                after = self.run(loop.body, [world], context._replace(active=going))
                self._check(loop.invariants, after, context, ITERATION)
                pending += after
            else:
                ends.append(world)
        return ends

    def _loop_by_invariants(self, loop, worlds, context):
        """UCLID5's rule: what follows sees the untouched state, or the end of a round from any allowed state."""
        ends, starts = [], []
        places = self._written(loop.body, context.instance)
        for world in worlds:
            if entering := self._where(loop.condition, world, context):
                starts += self._havoc(places, [world], entering)
            else:
                ends.append(world)
        for world in self._assume(loop.invariants, _distinct(starts), context):
            if going := self._where(loop.condition, world, context):
                after = self.run(loop.body, [world], context._replace(active=going))
                self._check(loop.invariants, after, context, ITERATION)
                if self._assume(loop.invariants, after, context):
                    self.loops_with_a_round.add(loop)
                if exits := [one for one in after if not self._where(loop.condition, one, context)]:
                    self.loops_with_an_exit.add(loop)
                    ends += exits
        return ends

    def _written(self, block, instance):
        places = {}
        for statement in tree.statements_in(block):
            if isinstance(statement, tree.Assign | tree.Havoc | tree.Call) and statement.target:
                places[self.place(instance, statement.target.name)] = statement.target.type
            if isinstance(statement, tree.Call):
                places |= self._frame(statement.procedure, statement.instance or instance)
        return places

    def _frame(self, procedure, instance):
        places = {self.place(instance, name.name): name.type for name in procedure.modifies}
        written = self._written(procedure.body, instance)
        return places | {place: type_ for place, type_ in written.items() if place in self.variables}

    def _own(self, names, instance):
        return {self.place(instance, name.name): name.type for name in names if name}

    def _call(self, call, world, context):
        procedure, instance = call.procedure, call.instance or context.instance
        if procedure.parameter:
            world = self._assign(self.place(instance, procedure.parameter.name), call.argument, world, context)
        inner = context._replace(instance=instance, entry=world, in_next=False)
        self._check(procedure.requires, [world], inner)
        if procedure.is_trusted or (self.is_modular and not procedure.is_inline):
            ends = self._apply_contract(procedure, world, inner)
        else:
            ends = self._run_body(procedure, world, inner)
        own = self._own([procedure.parameter, procedure.result, *procedure.locals], instance)
        for end in ends:
            stores = [dict(store) for store in end]
            for trace in context.active:
                store = stores[trace]
                if context.in_next and not call.instance:
                    for place in self._own(procedure.modifies, instance):
                        store[Primed(instance, place)], store[place] = store[place], world[trace][place]
                if call.target:
                    store[self._key(call.target, context.instance)] = store[self.place(instance, procedure.result.name)]
                for place in own:
                    store.pop(place, None)
            yield tuple(stores)

    def _run_body(self, procedure, world, context):
        """Run from any value of the result. The generator assigns each other local variable before it reads it."""
        starts = self._havoc(self._own([procedure.result], context.instance), [world], context.active)
        ends = self.run(procedure.body, starts, context)
        self._check(procedure.ensures, ends, context)
        return ends

    def _apply_contract(self, procedure, world, context):
        places = self._own([procedure.result], context.instance) | self._frame(procedure, context.instance)
        return self._assume(procedure.ensures, self._havoc(places, [world], context.active), context)

    def _run_next(self, worlds, context):
        ends = self.run(self.main.inside(context.instance).next, worlds, context._replace(in_next=True))
        return [tuple(_committed(store, context.instance) for store in world) for world in ends]

    def _with_axioms(self, worlds, only_stateless=False):
        for scope in self.scopes:
            module = self.main.inside(scope)
            constants = set(module.of_kind(Kind.CONSTANT))
            axioms = [a for a in module.axioms if not only_stateless or constants >= set(tree.names_in(a.condition))]
            worlds = self._assume(axioms, worlds, Context(scope, self.everyone, set()))
        return worlds

    @cached_property
    def all_worlds(self):
        """Return every world. The traces share the constants."""
        single = self._havoc(self.constants, [({},)], (0,))
        return self._havoc(self.variables | self.inputs, [world * self.traces for world in single], self.everyone)

    @cached_property
    def all_states(self):
        """Return the states that the axioms allow."""
        return set(map(self.state_of, self._with_axioms(self.all_worlds)))

    @cached_property
    def start(self):
        faults, worlds = set(), self._with_axioms(self.all_worlds)
        for scope in self.scopes:
            worlds = _distinct(self.run(self.main.inside(scope).init, worlds, Context(scope, self.everyone, faults)))
        return Outcome(set(map(self.state_of, self._with_axioms(worlds))), faults)

    def step(self, state):
        key = self.without_inputs(state)
        if key not in self._steps:
            faults = set()
            worlds = self._with_axioms(self._havoc(self.inputs, [self.world_of(state)], self.everyone))
            worlds = self._with_axioms(self._run_next(worlds, Context("", self.everyone, faults)))
            self._steps[key] = Outcome(set(map(self.state_of, worlds)), faults)
        return self._steps[key]

    def _entries(self, instance, procedure):
        worlds = self._with_axioms(self.all_worlds, only_stateless=True)
        for world in self._havoc(self._own([procedure.parameter], instance), worlds, self.everyone):
            context = Context(instance, self.everyone, set(), world)
            if all(self.holds(claim, world, context) for claim in procedure.requires):
                yield world, context

    def verify(self, instance, procedure):
        outcome = Outcome()
        for world, context in self._entries(instance, procedure):
            ends = self._run_body(procedure, world, context._replace(faults=outcome.faults))
            outcome.states.update(map(self.state_of, ends))
        return outcome

    def can_meet_contract(self, instance, procedure):
        return any(self._apply_contract(procedure, *entry) for entry in self._entries(instance, procedure))


def _values(type_):
    return range(type_.value)


def _changed(world, trace, changes):
    return (*world[:trace], world[trace] | changes, *world[trace + 1 :])


def _committed(store, instance):
    new = {key: value for key, value in store.items() if isinstance(key, Primed) and key.instance == instance}
    kept = {key: value for key, value in store.items() if key not in new}
    return kept | {key.place: value for key, value in new.items()}


def _frozen(world):
    return tuple(frozenset(store.items()) for store in world)


def _distinct(worlds):
    return worlds if len(worlds) < 2 else list({_frozen(world): world for world in worlds}.values())
