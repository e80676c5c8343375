"""Runs statements symbolically, on one or more copies of the system in lockstep."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from obligato.core.tasks import Budget
from obligato.languages.uclid.engine.events import Accepted, Claimed, EventLog, Ground, LoopGuard
from obligato.languages.uclid.engine.frames import Writes
from obligato.languages.uclid.engine.state import Evaluator, Frame, Primed, Store, View, WasPrimed
from obligato.languages.uclid.engine.terms import Term
from obligato.languages.uclid.semantics import program
from obligato.languages.uclid.semantics.effects import (
    Callee,
    Macros,
    frame_of,
    is_stateless,
    root_of,
    targets_of,
    within,
)
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import Block, Claim, Expression, Procedure, Program, Statement
from obligato.languages.uclid.semantics.types import BOOLEAN, Type


class OutOfTime(Exception):
    pass


class Context(NamedTuple):
    """Where a statement runs."""

    frame: Frame
    paths: tuple[Term, ...]
    """These are the conditions under which each copy gets here."""
    in_next: bool = False
    entry: list[Store] | None = None


class Execution(Evaluator):
    """A symbolic run. It asks no solver, and writes what it assumes, checks and reaches to `log`."""

    def __init__(self, model: Program, macros: Macros, traces: int, budget: Budget) -> None:
        """Make a copy for each trace. With 0 there is one, and all that names a trace is left out."""
        super().__init__(model.main, max(traces, 1))
        self.model, self.traces, self.budget = model, traces, budget
        self.writes = Writes({**model.main.macros, **macros})
        self.stores: list[Store] = []
        self.log = EventLog()
        self.step = 0
        self.notes_changes = False
        """If this is set, an assignment is reached where it changes something."""
        self.notes_loops = False
        """If this is set, the end of a round of a loop is reached, and so is the end of its last round."""
        self.top = Context(self.root, (self.terms.true,) * self.copies)

    def start(self, initialised: bool) -> None:
        """Make the state of step 0: the one after `init`, or else any that the axioms allow."""
        self.stores = [self.arbitrary(self.variables | self.inputs) for _ in range(self.copies)]
        for axiom in self.model.foreign_axioms:
            self.assume(axiom, self.top, Accepted(axiom.site))
        self.assume_axioms()
        if initialised:
            for frame in self.root.descendants():
                self.run(frame.module.init, self.top._replace(frame=frame))
            self.assume_axioms()
        self.states[0] = self.snapshot()

    def advance(self) -> None:
        """Take one step, with fresh inputs."""
        self.step += 1
        for store in self.stores:
            store |= self.arbitrary(self.inputs)
        self.assume_axioms()
        self._run_next(self.top)
        self.assume_axioms()
        self.states[self.step] = self.snapshot()

    def snapshot(self) -> list[Store]:
        return [dict(store) for store in self.stores]

    def assume_axioms(self) -> None:
        for frame in self.root.descendants():
            for axiom in frame.module.axioms:
                self.assume(axiom, self.top._replace(frame=frame), Accepted(axiom.site))

    def here(self, context: Context, copy: int) -> View:
        return View(context.frame, self.stores, copy, self.step, context.entry, bound={}, expansions={})

    def _each(self, expression: Expression, context: Context) -> list[Term]:
        """Return the value of the expression in each copy."""
        return [self.value(expression, self.here(context, copy)) for copy in range(self.copies)]

    def _instances(self, claim: Claim, context: Context) -> Iterable[tuple[Term, Term]]:
        """Return where the claim applies and what it says.

        That is for each copy, or once if it compares copies that there are.
        """
        if not claim.copies:
            return zip(context.paths, self._each(claim.condition, context), strict=True)
        if claim.traces > self.traces:
            return ()
        path = self.terms.all_of(*(context.paths[copy] for copy in claim.copies))
        return [(path, self.value(claim.condition, self.here(context, 0)))]

    def assume(self, claim: Claim, context: Context, ground: Ground) -> None:
        for path, fact in self._instances(claim, context):
            self.log.assume(self.terms.implies(path, fact), ground)

    def check(self, claim: Claim, context: Context) -> None:
        """Log where the claim fails in any copy.

        A hyperaxiom can tell the copies apart, so none of them can stand for the others.
        """
        terms = self.terms
        if failures := [terms.all_of(path, terms.negation(fact)) for path, fact in self._instances(claim, context)]:
            self.log.check(claim.site, terms.any_of(*failures))

    def _run_next(self, context: Context) -> None:
        """Run the `next` of one instance, and then give its variables their new values."""
        self.run(context.frame.module.next, context._replace(in_next=True, entry=None))
        for store in self.stores:
            for key in [key for key in store if isinstance(key, Primed) and key.instances == context.frame.path]:
                store[key.place] = self.new_value(store, key)
                del store[key]
                store.pop(WasPrimed(key), None)

    def _key(self, variable: Expression, frame: Frame) -> Any:
        """Return the key of the variable in a store."""
        if variable.op is Op.LOCAL:
            return variable.value
        place = frame.place(variable.path[0])
        return Primed(frame.path, place) if variable.op is Op.PRIMED else place

    def _assign(self, targets: Sequence[Expression], values: Sequence[Sequence[Term]], context: Context) -> None:
        """Assign the targets.

        `values` has, for each target, a value for each copy. Indices are read before anything is written.
        """
        for copy, store in enumerate(self.stores):
            indices: dict[Expression, Term] = {}
            for target in (target for target in targets if target.op is Op.SELECT):
                indices |= {index: self.value(index, self.here(context, copy)) for index in target.args[1:]}
            for target, value in zip(targets, values, strict=True):
                view = self.here(context, copy)
                if target.op is Op.SELECT:
                    array = self.value(target.args[0], view)
                    whole = self.terms.apply(
                        Op.STORE, array.type, (array, *(indices[i] for i in target.args[1:]), value[copy])
                    )
                else:
                    whole = self.updated(target, value[copy], view)
                _put(store, self._key(root_of(target), context.frame), whole)

    def _note_change(
        self, site: int, targets: Sequence[Expression], values: list[list[Term]], context: Context
    ) -> None:
        if self.notes_changes:
            terms, view = self.terms, self.here(context, 0)
            same = [terms.equal(self.value(old, view), new[0]) for old, new in zip(targets, values, strict=True)]
            self.log.reach(site, terms.all_of(context.paths[0], terms.negation(terms.all_of(*same))))

    def _havoc(self, keys: Mapping[Any, Type], where: Sequence[Term] | None = None) -> None:
        """Give the keys arbitrary values: in each copy always, or only where its condition holds."""
        for copy, store in enumerate(self.stores):
            for key, type_ in keys.items():
                fresh = self.terms.fresh(type_)
                _put(store, key, self.terms.ite(where[copy], fresh, store[key]) if where else fresh)

    def run(self, statement: Statement, context: Context) -> None:
        if self.budget.spent:
            raise OutOfTime
        frame = context.frame
        match statement:
            case Block(statements, variables, site):
                if site is not None:
                    self.log.reach(site, context.paths[0])
                self._havoc({variable.value: variable.type for variable in variables})
                for inner in statements:
                    self.run(inner, context)
                self._forget(variables)
            case program.Assign(targets, values, site):
                computed = [self._each(value, context) for value in values]
                self._note_change(site, targets, computed, context)
                self._assign(targets, computed, context)
            case program.Assert(claim):
                self.check(claim, context)
            case program.Assume(claim):
                self.assume(claim, context, Accepted(claim.site))
                self.log.reach(claim.site, context.paths[0])
            case program.Havoc(target):
                self._havoc({self._key(target, frame): target.type})
            case program.If(condition, then, otherwise):
                tests = (
                    self._each(condition, context) if condition else [self.terms.fresh(BOOLEAN) for _ in self.stores]
                )
                self._branch(tests, then, otherwise, context)
            case program.For(variable, values, body):
                for number in values:
                    self._assign([variable], [[self.terms.literal(variable.type, number)] * self.copies], context)
                    self.run(body, context)
                self._forget([variable])
            case program.While():
                self._loop(statement, context)
            case program.Call():
                self._call(statement, context)
            case program.Advance(instance):
                self._run_next(context._replace(frame=frame.children[instance]))
            case program.Paste(macro):
                self.run(self.writes.macros_of(frame)[macro], context)

    def _forget(self, variables: Iterable[Expression]) -> None:
        for variable in variables:
            for store in self.stores:
                del store[variable.value]

    def _branch(self, tests: list[Term], then: Block, otherwise: Block, context: Context) -> None:
        """Run both branches, and merge their stores."""
        terms, before, outcomes = self.terms, self.stores, []
        for block, conditions in ((then, tests), (otherwise, list(map(terms.negation, tests)))):
            self.stores = [dict(store) for store in before]
            if any(condition is not terms.false for condition in conditions):
                self.run(block, context._replace(paths=tuple(map(terms.all_of, context.paths, conditions))))
            outcomes.append(self.stores)
        for test, store, taken, other in zip(tests, before, *outcomes, strict=True):
            store |= self._merged(test, taken, other)
        self.stores = before

    def _merged(self, test: Term, taken: Store, other: Store) -> Store:
        terms, store = self.terms, Store()
        for key in taken | other:
            if isinstance(key, WasPrimed):
                continue
            if not isinstance(key, Primed):
                store[key] = terms.ite(test, taken[key], other[key])
                continue
            # A new value that one side did not assign is the variable's value on that side.
            one, two = (side[key] if key in side else side[key.place] for side in (taken, other))
            store[key] = terms.ite(test, one, two)
            # If an instance can still change that value, the new one must not hide the change.
            if key.place in self.root.at(key.instances).changed_by_instances:
                flags = (side.get(WasPrimed(key), terms.literal(BOOLEAN, key in side)) for side in (taken, other))
                store[WasPrimed(key)] = terms.ite(test, *flags)
        return store

    def _loop(self, loop: program.While, context: Context) -> None:
        """Run a loop by its invariants.

        What follows sees the end of some last round, or the untouched state. That rests on the invariants.
        """
        terms, frame = self.terms, context.frame
        for claim in loop.on_entry:
            self.check(claim, context)
        entered = self._each(loop.condition, context)
        targets = [target for inner in within(loop.body, self.writes.macros_of(frame)) for target in targets_of(inner)]
        changed = {t.value: t.type for t in targets if t.op is Op.LOCAL and t.value in self.stores[0]}
        self._havoc(changed | self.writes.of_statement(loop.body, frame), entered)
        active = list(map(terms.all_of, context.paths, entered))
        going = list(map(terms.all_of, entered, self._each(loop.condition, context)))
        # Copies may leave the loop in different rounds, so only one of them need still be in it.
        looping = terms.any_of(*active)
        still = terms.any_of(*map(terms.all_of, context.paths, going))
        self.log.assume(terms.implies(looping, still), LoopGuard())
        inside = context._replace(paths=tuple(terms.all_of(path, looping) for path in context.paths))
        for claim, again in zip(loop.on_entry, loop.on_iteration, strict=True):
            self.assume(claim, inside, Claimed(claim.site, (again.site,)))
        self._branch(going, loop.body, Block(), context)
        for claim in loop.on_iteration:
            self.check(claim, inside)
        if self.notes_loops:
            facts = (fact for claim in loop.on_iteration for _, fact in self._instances(claim, inside))
            self.log.reach(loop.round_site, terms.all_of(looping, *facts))
        for path, condition in zip(context.paths, self._each(loop.condition, context), strict=True):
            self.log.assume(terms.implies(path, terms.negation(condition)), LoopGuard())
        if self.notes_loops:
            self.log.reach(loop.exit_site, looping)

    def _enter(self, procedure: Procedure, arguments: Sequence[Sequence[Term]], context: Context) -> Context:
        """Bind the parameters and results, and return the context of the procedure's body."""
        self._havoc({result.value: result.type for result in procedure.results})
        self._assign(procedure.parameters, arguments, context)
        return context._replace(in_next=False, entry=self.snapshot())

    def _call(self, call: program.Call, context: Context) -> None:
        frame = context.frame.at(call.instances)
        procedure = frame.module.procedures[call.procedure]
        inner = self._enter(
            procedure, [self._each(value, context) for value in call.arguments], context._replace(frame=frame)
        )
        for claim in procedure.requires:
            self.check(claim, inner)
        if procedure.inline:
            self._run_body(procedure, inner)
        else:
            self.apply_contract(procedure, inner)
        results = [self._each(result, inner) for result in procedure.results]
        self._forget((*procedure.parameters, *procedure.results))
        if context.in_next and not call.instances:
            names = frame_of(procedure, frame.module, self.writes.macros_of(frame))
            # Two ports may be bound to one variable, which must be moved only once.
            places = dict.fromkeys(frame.place(name) for name in names if name not in frame.children)
            for store, before in zip(self.stores, inner.entry or (), strict=True):
                for place in places:
                    _put(store, Primed(frame.path, place), store[place])
                    store[place] = before[place]
        self._assign(call.targets, results, context)

    def _run_body(self, procedure: Procedure, context: Context) -> None:
        self.run(procedure.body, context)
        for claim in procedure.ensures:
            self.check(claim, context)

    def apply_contract(self, procedure: Procedure, context: Context) -> None:
        """Make all that the procedure may change arbitrary, and assume its postconditions."""
        self._havoc({result.value: result.type for result in procedure.results})
        self._havoc(self.writes.of_procedure(procedure, context.frame))
        plain_requires = tuple(claim.site for claim in procedure.requires if not claim.copies)
        all_requires = tuple(claim.site for claim in procedure.requires)
        # A relational postcondition is proved from all the preconditions, so it is about as many traces as any of them.
        traces = max((claim.traces for claim in (*procedure.requires, *procedure.ensures)), default=0)
        for claim in procedure.ensures:
            if claim.copies:
                self.assume(claim._replace(copies=tuple(range(traces))), context, Claimed(claim.site, all_requires))
            else:
                self.assume(claim, context, Claimed(claim.site, plain_requires))

    def verify(self, callee: Callee) -> None:
        """Run the procedure from any state that meets its preconditions, and check its postconditions."""
        context = self.enter_from_anywhere(callee)
        self._run_body(callee.procedure, context)
        self.step, self.states[1] = 1, self.snapshot()

    def enter_from_anywhere(self, callee: Callee) -> Context:
        """Start the procedure in all that a caller could have, with only the axioms that mention no state.

        The step stays 0, so that `past` is arbitrary: a caller may have changed a variable since its step began.
        """
        procedure = callee.procedure
        self.stores = [self.arbitrary(self.variables | self.inputs) for _ in range(self.copies)]
        own = [(axiom, frame) for frame in self.root.descendants() for axiom in frame.module.axioms]
        for axiom, frame in [*((axiom, self.root) for axiom in self.model.foreign_axioms), *own]:
            if is_stateless(axiom.condition):
                self.assume(axiom, self.top._replace(frame=frame), Accepted(axiom.site))
        self._prime_what_ports_read()
        arguments = [[self.terms.fresh(parameter.type) for _ in self.stores] for parameter in procedure.parameters]
        context = self._enter(procedure, arguments, self.top._replace(frame=self.root.at(callee.instances)))
        self.states[0] = self.snapshot()
        for claim in procedure.requires:
            self.assume(claim, context, Accepted(claim.site))
        return context

    def _prime_what_ports_read(self) -> None:
        """Give an arbitrary new value to each variable that a port reads primed.

        A port that is bound to x' may read a new value at the time of a call, or still the old one.
        """
        for frame in self.root.descendants():
            ports = (port for instance in frame.module.instances.values() for port in instance.ports.values())
            for variable in (part for port in ports for part in port.walk() if part.op is Op.PRIMED):
                key = self._key(variable, frame)
                if key.place in self.variables:
                    self._havoc({key: variable.type, WasPrimed(key): BOOLEAN})


def _put(store: Store, key: Any, value: Term) -> None:
    store[key] = value
    if isinstance(key, Primed):
        store.pop(WasPrimed(key), None)
