"""Runs statements symbolically, on one or more copies of the system in lockstep."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from obligato.core.tasks import Budget
from obligato.uclid import program
from obligato.uclid.effects import Macros, frame_of, is_stateless, root_of, targets_of, within, written
from obligato.uclid.engine.state import Evaluator, Frame, Path, Store, View
from obligato.uclid.engine.terms import Term
from obligato.uclid.program import Block, Claim, Expression, Procedure, Program, Statement
from obligato.uclid.types import BOOLEAN, Type


class OutOfTime(Exception):
    pass


class Event(NamedTuple):
    kind: str
    """assume: the term holds from here on. check: it is true where the claim fails. reach: where a branch is taken."""
    site: int
    term: Term


@dataclass(frozen=True)
class Context:
    frame: Frame
    paths: tuple[Term, ...]
    """For each copy, the condition under which it gets here."""
    in_next: bool = False
    entry: list[Store] | None = None


class Execution(Evaluator):
    def __init__(self, model: Program, macros: Macros, copies: int, budget: Budget) -> None:
        super().__init__(model.main, copies)
        self.model, self.macros, self.budget = model, {**model.main.macros, **macros}, budget
        self.stores: list[Store] = []
        self.events: list[Event] = []
        self.step = 0
        self.notes_changes = False
        """An assignment is reached where it changes something."""
        self.top = Context(self.root, (self.terms.true,) * copies)

    def start(self, initialised: bool) -> None:
        self.stores = [self.arbitrary(self.variables | self.inputs) for _ in range(self.copies)]
        for axiom in self.model.foreign_axioms:
            self.assume(axiom, self.top)
        self.assume_axioms()
        if initialised:
            for frame in self.root.descendants():
                self.run(frame.module.init, replace(self.top, frame=frame))
            self.assume_axioms()
        self.states[0] = self.snapshot()

    def advance(self) -> None:
        self.step += 1
        for store in self.stores:
            store |= self.arbitrary(self.inputs)
        self.assume_axioms()
        self.run_next(self.top)
        self.assume_axioms()
        self.states[self.step] = self.snapshot()

    def snapshot(self) -> list[Store]:
        return [dict(store) for store in self.stores]

    def assume_axioms(self) -> None:
        for frame in self.root.descendants():
            for axiom in frame.module.axioms:
                self.assume(axiom, replace(self.top, frame=frame))

    def here(self, context: Context, copy: int) -> View:
        return View(context.frame, self.stores, copy, self.step, context.entry)

    def each(self, expression: Expression, context: Context) -> list[Term]:
        return [self.value(expression, self.here(context, copy)) for copy in range(self.copies)]

    def instances(self, claim: Claim, context: Context) -> Iterable[tuple[Term, Term]]:
        """Where it applies and what it says: for each copy, or once if it compares copies that there are."""
        if not claim.copies:
            return zip(context.paths, self.each(claim.condition, context), strict=True)
        if claim.copies[-1] >= self.copies:
            return ()
        path = self.terms.all_of(*(context.paths[copy] for copy in claim.copies))
        return [(path, self.value(claim.condition, self.here(context, 0)))]

    def assume(self, claim: Claim, context: Context) -> None:
        for path, fact in self.instances(claim, context):
            self.events.append(Event("assume", claim.site, self.terms.implies(path, fact)))

    def check(self, claim: Claim, context: Context) -> None:
        # The first copy stands for them all.
        for path, fact in list(self.instances(claim, context))[:1]:
            self.events.append(Event("check", claim.site, self.terms.all_of(path, self.terms.negation(fact))))

    def run_next(self, context: Context) -> None:
        self.run(context.frame.module.next, replace(context, in_next=True, entry=None))
        for store in self.stores:
            for key in [key for key in store if key[:2] == ("'", context.frame.path)]:
                store[key[2]] = store.pop(key)

    def key(self, variable: Expression, frame: Frame) -> Any:
        if variable.op == "local":
            return variable.value
        place = frame.place(variable.value[0])
        return ("'", frame.path, place) if variable.op == "primed" else place

    def assign(self, targets: Sequence[Expression], values: Sequence[Sequence[Term]], context: Context) -> None:
        """`values` has, for each target, a value for each copy. Indices are read before anything is written."""
        for copy, store in enumerate(self.stores):
            indices: dict[Expression, Term] = {}
            for target in (target for target in targets if target.op == "select"):
                indices |= {index: self.value(index, self.here(context, copy)) for index in target.args[1:]}
            for target, value in zip(targets, values, strict=True):
                view = self.here(context, copy)
                if target.op == "select":
                    array = self.value(target.args[0], view)
                    whole = self.terms.apply(
                        "store", array.type, (array, *(indices[i] for i in target.args[1:]), value[copy])
                    )
                else:
                    whole = self.updated(target, value[copy], view)
                store[self.key(root_of(target), context.frame)] = whole

    def note_change(self, site: int, targets: Sequence[Expression], values: list[list[Term]], context: Context) -> None:
        if self.notes_changes:
            terms, view = self.terms, self.here(context, 0)
            same = [terms.equal(self.value(old, view), new[0]) for old, new in zip(targets, values, strict=True)]
            self.events.append(
                Event("reach", site, terms.all_of(context.paths[0], terms.negation(terms.all_of(*same))))
            )

    def havoc(self, keys: Mapping[Any, Type], where: Sequence[Term] | None = None) -> None:
        for copy, store in enumerate(self.stores):
            for key, type_ in keys.items():
                fresh = self.terms.fresh(type_)
                store[key] = self.terms.ite(where[copy], fresh, store[key]) if where else fresh

    def macros_of(self, frame: Frame) -> Macros:
        return self.macros if frame is self.root else frame.module.macros

    def places_of(self, names: Iterable[str], frame: Frame) -> dict[Path, Type]:
        places: dict[Path, Type] = {}
        for name in names:
            if name in frame.children:
                places |= frame.children[name].places("var", "output", "sharedvar")
            else:
                places[frame.place(name)] = frame.module.variables[name].type
        return places

    def run(self, statement: Statement, context: Context) -> None:
        if self.budget.spent:
            raise OutOfTime
        frame = context.frame
        match statement:
            case Block(statements, variables, site):
                if site is not None:
                    self.events.append(Event("reach", site, context.paths[0]))
                self.havoc({variable.value: variable.type for variable in variables})
                for inner in statements:
                    self.run(inner, context)
                self.forget(variables)
            case program.Assign(targets, values, site):
                computed = [self.each(value, context) for value in values]
                self.note_change(site, targets, computed, context)
                self.assign(targets, computed, context)
            case program.Assert(claim):
                self.check(claim, context)
            case program.Assume(claim):
                self.assume(claim, context)
                self.events.append(Event("reach", claim.site, context.paths[0]))
            case program.Havoc(target):
                self.havoc({self.key(target, frame): target.type})
            case program.If(condition, then, otherwise):
                tests = self.each(condition, context) if condition else [self.terms.fresh(BOOLEAN) for _ in self.stores]
                self.branch(tests, then, otherwise, context)
            case program.For(variable, values, body):
                for number in values:
                    self.assign([variable], [[self.terms.literal(variable.type, number)] * self.copies], context)
                    self.run(body, context)
                self.forget([variable])
            case program.While():
                self.loop(statement, context)
            case program.Call():
                self.call(statement, context)
            case program.Advance(instance):
                self.run_next(replace(context, frame=frame.children[instance]))
            case program.Paste(macro):
                self.run(self.macros_of(frame)[macro], context)

    def forget(self, variables: Iterable[Expression]) -> None:
        for variable in variables:
            for store in self.stores:
                del store[variable.value]

    def branch(self, tests: list[Term], then: Block, otherwise: Block, context: Context) -> None:
        terms, before, outcomes = self.terms, self.stores, []
        for block, conditions in ((then, tests), (otherwise, list(map(terms.negation, tests)))):
            self.stores = [dict(store) for store in before]
            if any(condition is not terms.false for condition in conditions):
                self.run(block, replace(context, paths=tuple(map(terms.all_of, context.paths, conditions))))
            outcomes.append(self.stores)
        for test, store, taken, other in zip(tests, before, *outcomes, strict=True):
            for key in taken | other:
                # A primed value that one side did not assign is the variable's value on that side.
                one = taken[key] if key in taken else taken[key[2]]
                two = other[key] if key in other else other[key[2]]
                store[key] = one if one is two else terms.ite(test, one, two)
        self.stores = before

    def loop(self, loop: program.While, context: Context) -> None:
        """What follows sees the end of some last round, or the untouched state. That rests on the invariants."""
        terms, frame, macros = self.terms, context.frame, self.macros_of(context.frame)
        for claim in loop.on_entry:
            self.check(claim, context)
        entered = self.each(loop.condition, context)
        targets = [target for inner in within(loop.body, macros) for target in targets_of(inner)]
        changed = {t.value: t.type for t in targets if t.op == "local" and t.value in self.stores[0]}
        self.havoc(changed | self.places_of(written(loop.body, frame.module, macros), frame), entered)
        active = list(map(terms.all_of, context.paths, entered))
        going = list(map(terms.all_of, entered, self.each(loop.condition, context)))
        # Copies may leave the loop in different rounds, so only one of them need still be in it.
        looping = terms.any_of(*active)
        still = terms.any_of(*map(terms.all_of, context.paths, going))
        self.events.append(Event("assume", -1, terms.implies(looping, still)))
        inside = replace(context, paths=tuple(terms.all_of(path, looping) for path in context.paths))
        for claim in loop.on_entry:
            self.assume(claim, inside)
        self.branch(going, loop.body, Block(), context)
        for claim in loop.on_iteration:
            self.check(claim, inside)
        for path, condition in zip(context.paths, self.each(loop.condition, context), strict=True):
            self.events.append(Event("assume", -1, terms.implies(path, terms.negation(condition))))

    def enter(self, procedure: Procedure, arguments: Sequence[Sequence[Term]], context: Context) -> Context:
        self.havoc({result.value: result.type for result in procedure.results})
        self.assign(procedure.parameters, arguments, context)
        return replace(context, in_next=False, entry=self.snapshot())

    def call(self, call: program.Call, context: Context) -> None:
        frame = context.frame.at(call.instances)
        procedure = frame.module.procedures[call.procedure]
        inner = self.enter(
            procedure, [self.each(value, context) for value in call.arguments], replace(context, frame=frame)
        )
        names = frame_of(procedure, frame.module, self.macros_of(frame))
        for claim in procedure.requires:
            self.check(claim, inner)
        if procedure.inline:
            self.run(procedure.body, inner)
        else:
            self.havoc(self.places_of(names, frame))
        for claim in procedure.ensures:
            (self.check if procedure.inline else self.assume)(claim, inner)
        results = [self.each(result, inner) for result in procedure.results]
        self.forget((*procedure.parameters, *procedure.results))
        if context.in_next and not call.instances:
            for store, before in zip(self.stores, inner.entry or (), strict=True):
                for place in (frame.place(name) for name in names if name not in frame.children):
                    store["'", frame.path, place], store[place] = store[place], before[place]
        self.assign(call.targets, results, context)

    def verify(self, procedure: Procedure) -> None:
        """From any state, with only the axioms that mention none."""
        self.stores = [self.arbitrary(self.variables | self.inputs) for _ in range(self.copies)]
        own = [(axiom, frame) for frame in self.root.descendants() for axiom in frame.module.axioms]
        for axiom, frame in [*((axiom, self.root) for axiom in self.model.foreign_axioms), *own]:
            if is_stateless(axiom.condition):
                self.assume(axiom, replace(self.top, frame=frame))
        arguments = [[self.terms.fresh(parameter.type) for _ in self.stores] for parameter in procedure.parameters]
        context = self.enter(procedure, arguments, self.top)
        self.states[0], self.step = self.snapshot(), 1
        for claim in procedure.requires:
            self.assume(claim, context)
        self.run(procedure.body, context)
        for claim in procedure.ensures:
            self.check(claim, context)
        self.states[1] = self.snapshot()
