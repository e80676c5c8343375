"""What an event does to the state, and to the abstract state through its witnesses."""

from collections.abc import Iterable

from obligato.eventb.formula import make
from obligato.eventb.formula.tree import Formula, Op, assigned, right_sides
from obligato.eventb.model.typed import Clause, Event, Machine, witness_value
from obligato.eventb.sequent import Hypothesis


def new_values(actions: Iterable[Clause]) -> dict[str, Formula]:
    """x' ↦ E for each x ≔ E."""
    return {
        variable.value + "'": value
        for action in actions
        if action.formula.op is Op.BECOMES
        for variable, value in zip(assigned(action.formula), right_sides(action.formula), strict=True)
    }


def choices(actions: Iterable[Clause]) -> list[Clause]:
    return [action for action in actions if action.formula.op is not Op.BECOMES]


class Effect:
    def __init__(self, machine: Machine, event: Event) -> None:
        self.event = event
        self.abstract_actions = event.abstract[0].actions if event.abstract else ()
        self.changed = {**(event.abstract[0].assigned if event.abstract else {}), **event.assigned}
        self.concrete = new_values(event.actions)
        for name, type_ in machine.variables.items():
            if name not in event.assigned:
                self.concrete[name + "'"] = make.identifier(name, type_)
        abstract = new_values(self.abstract_actions)
        self.disappearing = {name: value for name, value in abstract.items() if name[:-1] not in machine.variables}
        self.witnessed: dict[str, Formula] = {}
        self.loose_witnesses: list[Clause] = []
        for witness in event.witnesses:
            if value := witness_value(witness):
                self.witnessed[witness.label] = make.substitute(value, self.witnessed)
            else:
                self.loose_witnesses.append(witness)

    def resolve(self, formula: Formula) -> Formula:
        """Puts in the values of dropped parameters and primed variables, where the event determines them."""
        return make.substitute(make.substitute(formula, self.witnessed), self.concrete)

    def after(self, formula: Formula) -> Formula:
        """The formula in the state after the event."""
        primed = make.substitute(formula, {name: make.primed(use) for name, use in self.changed.items()})
        return self.resolve(make.substitute(primed, self.disappearing))

    def local_hypotheses(self, goal: Formula) -> list[Hypothesis]:
        """What constrains the names that `resolve` left in the goal."""
        wanted = set(goal.free)
        witnesses: list[Hypothesis] = []
        for witness in reversed(self.loose_witnesses):
            if witness.label in wanted and witness.formula.op is not Op.TRUTH:
                witnesses.insert(0, Hypothesis(witness.label, self.resolve(witness.formula)))
                wanted.update(witnesses[0].formula.free)
        return witnesses + self.action_hypotheses(wanted)

    def action_hypotheses(self, names: set[str]) -> list[Hypothesis]:
        return [
            Hypothesis(action.label, make.before_after(action.formula))
            for action in choices(self.event.actions)
            if action.element and any(variable.value + "'" in names for variable in assigned(action.formula))
        ]

    def abstract_hypotheses(self) -> list[Hypothesis]:
        """What the abstract event's feasibility lends to the proofs about concrete actions."""
        for_parameters = [witness for witness in self.event.witnesses if not witness.label.endswith("'")]
        if any(name.endswith("'") for witness in for_parameters for name in witness.formula.free):
            return []
        values = {name: value for name, value in self.witnessed.items() if not name.endswith("'")}
        facts = [(w.label, w.formula) for w in for_parameters if w.label not in values]
        facts += [(action.label, make.before_after(action.formula)) for action in choices(self.abstract_actions)]
        return [Hypothesis(label, make.substitute(fact, values)) for label, fact in facts if fact.op is not Op.TRUTH]
