"""Works out what an event does to the state, and to the abstract state through its witnesses."""

from collections.abc import Iterable

from obligato.languages.eventb.semantics.typed import Clause, Event, Machine, witness_value
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, assigned, right_sides


def new_values(actions: Iterable[Clause]) -> dict[str, Formula]:
    """Return a map from x' to E for each action x ≔ E."""
    return {
        variable.value + "'": value
        for action in actions
        if action.formula.op is Op.BECOMES
        for variable, value in zip(assigned(action.formula), right_sides(action.formula), strict=True)
    }


def choices(actions: Iterable[Clause]) -> list[Clause]:
    """Return the non-deterministic actions."""
    return [action for action in actions if action.formula.op is not Op.BECOMES]


class Effect:
    def __init__(self, machine: Machine, event: Event) -> None:
        self.abstract_actions = event.abstract[0].actions if event.abstract else ()
        self.changed = {**(event.abstract[0].assigned if event.abstract else {}), **event.assigned}
        """These are the variables that the event or its abstract event assigns."""
        self.concrete = new_values(event.actions)
        """This maps x' to its value, for each variable of the machine that is not chosen non-deterministically."""
        for name, type_ in machine.variables.items():
            if name not in event.assigned:
                self.concrete[name + "'"] = make.identifier(name, type_)
        abstract = new_values(self.abstract_actions)
        self.disappearing = {name: value for name, value in abstract.items() if name[:-1] not in machine.variables}
        """This maps x' to its value, for each dropped variable that an abstract action determines."""
        self.witnessed: dict[str, Formula] = {}
        """This holds the values that witnesses of the form x = E give."""
        self.loose_witnesses: list[Clause] = []
        """These witnesses only constrain their name, and give it no value."""
        for witness in event.witnesses:
            if value := witness_value(witness):
                self.witnessed[witness.label] = make.substitute(value, self.witnessed)
            else:
                self.loose_witnesses.append(witness)
        for_parameters = (witness for witness in event.witnesses if not witness.label.endswith("'"))
        self.results_in_parameters = {
            name for witness in for_parameters for name in witness.formula.free if name.endswith("'")
        }
        """These are the new values of variables that the witnesses of abstract parameters mention."""

    def resolve(self, formula: Formula) -> Formula:
        """Substitute the values of dropped parameters and primed variables, where the event determines them."""
        return make.substitute(make.substitute(formula, self.witnessed), self.concrete)

    def after(self, formula: Formula) -> Formula:
        """Return the formula as it reads in the state after the event."""
        primed = make.substitute(formula, {name: make.primed(use) for name, use in self.changed.items()})
        return self.resolve(make.substitute(primed, self.disappearing))
