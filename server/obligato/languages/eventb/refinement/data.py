"""Drafts the data refinements, which replace a Boolean by an enumeration, or a counter by a set."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from obligato.languages.eventb.checks.obligations.effect import new_values
from obligato.languages.eventb.refinement.basis import (
    Basis,
    Pattern,
    added_action,
    added_guard,
    copied_guards,
    plain_label,
    refining_event,
)
from obligato.languages.eventb.refinement.drafts import Action, ContextDraft, EventDraft, Fact, Step, Witness
from obligato.languages.eventb.semantics.typed import Clause, Event
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, assigned, right_sides
from obligato.languages.eventb.syntax.formula.types import BOOL, INT, Basic, Power

_ZERO, _ONE = make.number(0), make.number(1)


class Replacement(ABC):
    """A refinement in which a new variable takes the place of an old one."""

    new: Formula

    def __init__(self, basis: Basis, old: Formula) -> None:
        self.basis, self.old = basis, old

    @abstractmethod
    def old_value(self, new: Formula) -> Formula:
        """Return the expression that the old variable equals, by the gluing invariant."""

    @abstractmethod
    def comparisons(self, old: Formula, new: Formula) -> dict[Formula, Formula]:
        """Return plainer ways to say what is most often asked of the old variable."""

    @abstractmethod
    def assignment(self, event: Event, value: Formula) -> Formula:
        """Return the action that takes the place of old ≔ value."""

    @abstractmethod
    def declarations(self) -> tuple[ContextDraft, list[str]]:
        """Return the new context and the new invariants."""

    def rewritten(self, formula: Formula) -> Formula:
        """Return the formula in terms of the new variable."""
        pairs = [(self.old, self.new), (make.primed(self.old), make.primed(self.new))]
        plainer = {old: new for pair in pairs for old, new in self.comparisons(*pair).items()}

        def tidied(part: Formula) -> Formula:
            names = {use.value for pair in pairs for use in pair}
            if names.isdisjoint(part.free) or any(variable.value in names for variable in part.bound):
                return part
            return plainer.get(part) or part.with_args(*map(tidied, part.args))

        return make.substitute(tidied(formula), {old.value: self.old_value(new) for old, new in pairs})

    def actions(self, event: Event, action: Clause) -> Iterator[Action]:
        formula, label = action.formula, plain_label(action.label)
        targets, sides = assigned(formula), right_sides(formula)
        if self.old not in targets:
            yield Action(label=label, assignment=show(formula.with_args(*targets, *map(self.rewritten, sides))))
        elif formula.op is Op.BECOMES:
            others = [(t, self.rewritten(side)) for t, side in zip(targets, sides, strict=True) if t != self.old]
            own = show(self.assignment(event, sides[targets.index(self.old)]))
            if others:
                variables, values = zip(*others, strict=True)
                yield Action(label=label, assignment=show(formula.with_args(*variables, *values)))
                yield added_action(event, own)
            else:
                yield Action(label=label, assignment=own)
        else:
            names = [self.new if target == self.old else target for target in targets]
            choice = Formula(Op.BECOMES_SUCH, (*names, self.rewritten(make.before_after(formula))))
            if formula.op is Op.BECOMES_IN and make.is_type_expression(sides[0]):
                choice = Formula(Op.BECOMES_IN, (self.new, make.type_expression(make.type_of(self.new))))
            yield Action(label=label, assignment=show(choice))

    def event(self, event: Event) -> EventDraft:
        name = self.old.value
        written = [a for a in event.actions if a.element or self.old in assigned(a.formula)]
        is_chosen = name in event.assigned and f"{name}'" not in new_values(event.actions)
        witness = Witness(name=f"{name}'", predicate=f"{name}' = {show(self.old_value(make.primed(self.new)))}")
        return refining_event(
            event,
            extends=False,
            parameters=tuple(event.parameters),
            guards=copied_guards(event, self.rewritten),
            witnesses=(witness,) if is_chosen else (),
            actions=tuple(new for action in written for new in self.actions(event, action)),
        )

    def step(self) -> Step:
        machine, name, (context, invariants) = self.basis.machine, self.old.value, self.declarations()
        users = [e for e in machine.events if any(name in c.formula.free for c in (*e.guards, *e.actions))]
        draft = self.basis.draft(
            {event: [self.event(event)] for event in users},
            variables=tuple(self.new.value if variable == name else variable for variable in machine.variables),
            invariants=tuple(Fact(label=f"inv{number}", predicate=text) for number, text in enumerate(invariants, 1)),
        )
        return Step(context=context, machine=draft)


class Enumeration(Replacement):
    """Replaces a Boolean by a variable of a new carrier set with two members."""

    def __init__(self, basis: Basis, old: Formula) -> None:
        super().__init__(basis, old)
        self.carrier = Basic(basis.fresh(f"{old.value.upper()}_STATES"))
        self.new, self.on, self.off = (
            make.identifier(basis.fresh(f"{old.value}_{ending}"), self.carrier) for ending in ("state", "on", "off")
        )

    def old_value(self, new: Formula) -> Formula:
        return Formula(Op.BOOL_OF, (make.predicate(Op.EQUAL, new, self.on),), BOOL)

    def comparisons(self, old: Formula, new: Formula) -> dict[Formula, Formula]:
        return {
            make.predicate(op, old, make.boolean(truth)): make.predicate(op, new, self.on if truth else self.off)
            for op in (Op.EQUAL, Op.NOT_EQUAL)
            for truth in (True, False)
        }

    def assignment(self, event: Event, value: Formula) -> Formula:
        if value.op in (Op.TRUE, Op.FALSE):
            return Formula(Op.BECOMES, (self.new, self.on if value.op is Op.TRUE else self.off))
        is_true = value.args[0] if value.op is Op.BOOL_OF else make.predicate(Op.EQUAL, value, make.boolean(True))
        is_on = make.predicate(Op.EQUAL, make.primed(self.new), self.on)
        return Formula(Op.BECOMES_SUCH, (self.new, Formula(Op.IFF, (is_on, self.rewritten(is_true)))))

    def declarations(self) -> tuple[ContextDraft, list[str]]:
        carrier, old, new, on, off = self.carrier.name, *(use.value for use in (self.old, self.new, self.on, self.off))
        axiom = Fact(label=f"{new}_values", predicate=f"partition({carrier}, {{{on}}}, {{{off}}})")
        invariants = [f"{new} ∈ {carrier}", f"{old} = TRUE ⇔ {new} = {on}"]
        return ContextDraft(sets=(carrier,), constants=(on, off), axioms=(axiom,)), invariants


def _change_of(counter: Formula, event: Event) -> int | None:
    """Return 1 or −1 if the event steps the counter, 0 if it resets it, and None for anything else."""
    steps = {make.closed(Op.PLUS, counter, _ONE): 1, make.closed(Op.PLUS, _ONE, counter): 1, _ZERO: 0}
    value = new_values(event.actions).get(f"{counter.value}'")
    return (steps | {make.closed(Op.MINUS, counter, _ONE): -1}).get(value) if value else None


class Members(Replacement):
    """Replaces a counter by a finite set whose size it is."""

    def __init__(self, basis: Basis, old: Formula) -> None:
        super().__init__(basis, old)
        self.carrier = Basic(basis.fresh(f"{old.value.upper()}_ITEMS"))
        self.new = make.identifier(basis.fresh(f"{old.value}_set"), Power(self.carrier))
        self.item = make.identifier(basis.fresh("item"), self.carrier)

    def old_value(self, new: Formula) -> Formula:
        return Formula(Op.CARD, (new,), INT)

    def comparisons(self, old: Formula, new: Formula) -> dict[Formula, Formula]:
        is_empty = make.predicate(Op.EQUAL, new, make.empty(new.type))
        some = [(Op.GREATER, old, _ZERO), (Op.LESS, _ZERO, old), (Op.NOT_EQUAL, old, _ZERO)]
        non_empty = {make.predicate(*test): make.negation(is_empty) for test in some}
        return non_empty | {make.predicate(Op.EQUAL, old, _ZERO): is_empty}

    def assignment(self, event: Event, value: Formula) -> Formula:
        change = _change_of(self.old, event)
        op = Op.UNION if change == 1 else Op.SET_MINUS
        moved = make.closed(op, self.new, make.extension([self.item], self.carrier))
        return Formula(Op.BECOMES, (self.new, moved if change else make.empty(self.new.type)))

    def event(self, event: Event) -> EventDraft:
        draft, item = super().event(event), self.item.value
        if not (change := _change_of(self.old, event)):
            return draft
        guard = added_guard(event, f"{item} {'∉' if change == 1 else '∈'} {self.new.value}")
        return draft.model_copy(update={"parameters": (*draft.parameters, item), "guards": (*draft.guards, guard)})

    def declarations(self) -> tuple[ContextDraft, list[str]]:
        carrier, old, new = self.carrier.name, self.old.value, self.new.value
        return ContextDraft(sets=(carrier,)), [f"{new} ⊆ {carrier}", f"finite({new})", f"{old} = card({new})"]


def data_patterns(basis: Basis) -> Iterator[tuple[str, Pattern]]:
    for name, type_ in basis.machine.variables.items():
        old, place = make.identifier(name, type_), basis.place_of(name)
        changes = {_change_of(old, event) for event in basis.machine.events if name in event.assigned and type_ == INT}
        if type_ == BOOL:
            title = f"Replace the Boolean {name} by an enumeration"
            yield f"enumerate:{name}", Pattern(title, place, Enumeration(basis, old).step)
        elif 1 in changes and None not in changes:
            yield f"set:{name}", Pattern(f"Replace the counter {name} by a set", place, Members(basis, old).step)
