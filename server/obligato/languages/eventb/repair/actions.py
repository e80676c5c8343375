"""Guesses actions, initial values and witnesses."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from obligato.core.tasks import Budget
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.checks.obligations.effect import Effect
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.engine.explore.concepts import Concepts, is_relation
from obligato.languages.eventb.engine.explore.system import identifiers
from obligato.languages.eventb.repair.functions import AddAction, AddWitness, UpdateAction
from obligato.languages.eventb.repair.guards import disallowed_names
from obligato.languages.eventb.semantics.shapes import equations
from obligato.languages.eventb.semantics.typed import Clause, Event, Machine
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import TOTAL_ARROWS, Formula, Op, assigned, conjuncts, right_sides
from obligato.languages.eventb.syntax.formula.types import BOOL, INT, Power, Type, element_of
from obligato.repair.functions import Plan
from obligato.repair.proposers.mutations import Mutator, in_turn

_MOST_GUESSES = 40
_TOKEN = re.compile(r"\w+'?|\S")
_OPERATORS = {"+": ("−",), "−": ("+",), "∗": ("+",), "∪": ("∖", "∩"), "∖": ("∪",), "∩": ("∪",), "TRUE": ("FALSE",)}
_OPERATORS |= {"FALSE": ("TRUE",), "⩤": ("◁",), "◁": ("⩤",), "⩥": ("▷",), "▷": ("⩥",), "min": ("max",), "max": ("min",)}
_OPERATORS |= {"<": ("≤",), "≤": ("<",), ">": ("≥",), "≥": (">",)}


class Vocabulary:
    """The names and terms that the actions of an event may use."""

    def __init__(self, machine: Machine, event: Event) -> None:
        self.machine, self.event = machine, event
        self.parameters = identifiers(event.parameters)
        constants = identifiers({name: type_ for context in machine.contexts for name, type_ in context.types.items()})
        variables = () if event.is_initialisation else identifiers(machine.variables)
        self.names = [*self.parameters, *variables, *constants]
        self.facts = [fact.formula for level in reversed(machine.chain()) for fact in level.facts]
        written = [*(clause.formula for clause in (*event.actions, *event.guards)), *self.facts]
        self.concepts = Concepts(written, self.names, ())

    def of_type(self, type_: Type | None) -> list[Formula]:
        simple = []
        if type_ == BOOL:
            simple = [make.boolean(False), make.boolean(True)]
        elif type_ == INT:
            simple = [make.number(0), make.number(1)]
        elif isinstance(type_, Power):
            simple = [make.empty(type_)]
        terms = [*self.parameters, *simple, *self.names, *self.concepts.pieces]
        return [term for term in dict.fromkeys(terms) if term.type == type_]

    def actions_for(self, variable: Formula) -> Iterator[Formula]:
        """Yield guesses at an action for the variable, the likeliest first."""
        abstract = [action.formula for other in self.event.abstract[:1] for action in other.actions]
        yield from (
            a
            for a in abstract
            if assigned(a) == (variable,) and not disallowed_names(a, self.visible | {variable.value})
        )
        for value in dict.fromkeys([*self._forced(variable), *self.steps(variable), *self.of_type(variable.type)]):
            if value != variable and not disallowed_names(value, self.visible):
                yield Formula(Op.BECOMES, (variable, value))
        if self.event.is_initialisation:
            for space in self._spaces(variable):
                yield Formula(Op.BECOMES_IN, (variable, space))

    @property
    def visible(self) -> set[str]:
        return {use.value for use in self.names}

    def _spaces(self, variable: Formula) -> list[Formula]:
        """Return each S of an invariant x ∈ S about the variable."""
        parts = (part for fact in self.facts for part in conjuncts(fact) if part.op is Op.IN)
        return [p.args[1] for p in parts if p.args[0] == variable and not disallowed_names(p.args[1], self.visible)]

    def _forced(self, variable: Formula) -> Iterator[Formula]:
        """Yield the values that an invariant x = E suggests, and constant functions for a total function."""
        effect = Effect(self.machine, self.event)
        yield from (effect.after(value) for name, value in equations(self.facts) if name == variable)
        for space in (space for space in self._spaces(variable) if space.op in TOTAL_ARROWS):
            element = element_of(space.args[1].type)
            ends = self.of_type(element)
            yield from (make.product(space.args[0], make.extension([end], element)) for end in ends[:4])

    def steps(self, variable: Formula) -> Iterator[Formula]:
        """Yield small changes to the variable, such as x + 1 and s ∪ {p}."""
        if self.event.is_initialisation:
            return
        if variable.type == INT:
            amounts = [make.number(1), *(use for use in self.parameters if use.type == INT)]
            yield from (make.closed(op, variable, amount) for amount in amounts for op in (Op.PLUS, Op.MINUS))
        elif isinstance(variable.type, Power):
            element = variable.type.element
            pairs = [make.maplet(a, b) for a in self.parameters for b in self.names if is_relation(variable)]
            for member in (member for member in (*self.parameters, *pairs) if member.type == element):
                ways = (Op.OVERRIDE, Op.UNION, Op.SET_MINUS) if is_relation(variable) else (Op.UNION, Op.SET_MINUS)
                yield from (make.closed(op, variable, make.extension([member], element)) for op in ways)
            if not is_relation(variable):
                return
            for use in self.parameters:
                if Power(make.type_of(use)) == make.domain(variable).type:
                    yield Formula(
                        Op.DOMAIN_SUBTRACT, (make.extension([use], make.type_of(use)), variable), variable.type
                    )

    def mutator(self) -> Mutator:
        def siblings(word: str) -> list[str]:
            type_ = INT if word.isdecimal() else next((use.type for use in self.names if use.value == word), None)
            return [show(term) for term in self.of_type(type_) if not term.args] if type_ else []

        return Mutator(_TOKEN, _OPERATORS, siblings)

    def witnesses_for(self, subject: Formula) -> Iterator[Formula]:
        machine, is_primed = self.machine, subject.value.endswith("'")
        after = {use.value: make.primed(use) for use in identifiers(machine.variables)}
        if is_primed:
            glue = (
                part for fact in machine.facts for part in conjuncts(fact.formula) if subject.value[:-1] in part.free
            )
            yield from (make.substitute(part, after | {subject.value[:-1]: subject}) for part in glue)
        olds = identifiers(machine.abstract.variables) if machine.abstract and not self.event.is_initialisation else ()
        changed = [after[name] for name in self.event.assigned if name in after]
        preferred = changed if is_primed else []
        terms = [*self.parameters, *preferred, *self.of_type(subject.type), *changed, *olds]
        yield from (
            make.predicate(Op.EQUAL, subject, term) for term in dict.fromkeys(terms) if term.type == subject.type
        )


def _concerned_variables(obligation: Obligation, machine: Machine) -> list[Formula]:
    """Return the variables whose new values the obligation may be about."""
    names = set(obligation.clause.formula.free if obligation.clause else obligation.name.split("/"))
    if obligation.kind == "SIM" and names - machine.variables.keys():
        # The invariants lead from an abstract variable to the concrete ones that it is glued to.
        for fact in machine.facts:
            if not names.isdisjoint(fact.formula.free):
                names.update(fact.formula.free)
    return [variable for variable in identifiers(machine.variables) if variable.value in names]


def written_actions(event: Event) -> list[Clause]:
    return [action for action in event.actions if action.element]


def addition_plans(model: EventBAnalysis, obligation: Obligation, budget: Budget) -> Iterator[Plan]:
    machine, event = obligation.component, obligation.event
    if isinstance(machine, Machine) and event:
        taken = {use for action in written_actions(event) for use in assigned(action.formula)}
        vocabulary = Vocabulary(machine, event)
        guesses = in_turn(
            vocabulary.actions_for(use) for use in _concerned_variables(obligation, machine) if use not in taken
        )
        for action in islice(guesses, _MOST_GUESSES):
            yield (AddAction(machine=machine.name, event=event.name, assignment=show(action)),)


def update_plans(model: EventBAnalysis, obligation: Obligation, budget: Budget) -> Iterator[Plan]:
    machine, event = obligation.component, obligation.event
    if not isinstance(machine, Machine) or not event or not event.syntax:
        return
    vocabulary, variables = Vocabulary(machine, event), _concerned_variables(obligation, machine)
    own = [action for action in event.actions if action.element in event.syntax.actions]
    guesses = in_turn(
        [(action.label, text) for text in dict.fromkeys(_rewritings(action.formula, variables, vocabulary))]
        for action in own
    )
    for label, text in islice(guesses, _MOST_GUESSES):
        yield (UpdateAction(machine=machine.name, event=event.name, label=label, assignment=text),)


def _rewritings(action: Formula, variables: Sequence[Formula], vocabulary: Vocabulary) -> Iterator[str]:
    mutator, targets, sides = vocabulary.mutator(), assigned(action), [show(side) for side in right_sides(action)]
    places = [index for index, use in enumerate(targets) if use in variables]
    if places and action.op is not Op.BECOMES:
        places = [0]  # A non-deterministic action has one right side for all its variables.

    def written(index: int, side: str) -> str:
        values = ", ".join([*sides[:index], side, *sides[index + 1 :]])
        return f"{', '.join(map(show, targets))} {action.op.value} {values}"

    yield from (written(index, side) for index in places for side in mutator.near(sides[index]))
    if action.op is not Op.BECOMES:
        return
    for index in places:
        others = (other for other in vocabulary.actions_for(targets[index]) if other.op is Op.BECOMES)
        values = [show(other.args[1]) for other in others if other.args[1] != right_sides(action)[index]]
        yield from (written(index, side) for side in in_turn([values, mutator.far(sides[index])]))


def witness_plans(model: EventBAnalysis, obligation: Obligation, budget: Budget) -> Iterator[Plan]:
    machine, event = obligation.component, obligation.event
    if isinstance(machine, Machine) and event:
        mentioned = {*obligation.sequent.goal.free, *(obligation.clause.formula.free if obligation.clause else ())}
        labels = [
            witness.label
            for witness in event.witnesses
            if not mentioned.isdisjoint((witness.label, witness.label.rstrip("'")))
        ]
        yield from islice(in_turn(plans_for_witness(machine, event, label) for label in labels), _MOST_GUESSES // 2)


def plans_for_witness(machine: Machine, event: Event, label: str) -> Iterator[Plan]:
    types = {name: type_ for other in event.abstract for name, type_ in other.parameters.items()}
    if machine.abstract:
        types |= {f"{name}'": type_ for name, type_ in machine.abstract.variables.items()}
    for witness in Vocabulary(machine, event).witnesses_for(make.identifier(label, types[label])):
        yield (AddWitness(machine=machine.name, event=event.name, name=label, predicate=show(witness)),)
