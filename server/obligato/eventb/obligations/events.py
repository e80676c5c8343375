"""The obligations of one event."""

from collections.abc import Iterable, Iterator, Sequence

from obligato.core.source import Location
from obligato.eventb.formula import make
from obligato.eventb.formula.tree import Formula, Op, assigned, right_sides
from obligato.eventb.formula.types import INT
from obligato.eventb.formula.welldefined import well_definedness
from obligato.eventb.model.machines import DEFAULT_VARIANT_LABEL
from obligato.eventb.model.typed import Clause, Event, Machine, witness_value
from obligato.eventb.obligations.effect import Effect
from obligato.eventb.obligations.obligation import Obligation, is_trivial
from obligato.eventb.sequent import Hypothesis, Sequent
from obligato.eventb.syntax import Convergence


def variant_prefix(machine: Machine, variant: Clause) -> str:
    return "" if len(machine.syntax.variants) == 1 and variant.label == DEFAULT_VARIANT_LABEL else f"{variant.label}/"


class EventObligations:
    def __init__(self, machine: Machine, event: Event, facts: tuple[Hypothesis, ...]) -> None:
        self.machine, self.event, self.facts = machine, event, facts
        self.effect = Effect(machine, event)
        self.guards = tuple(Hypothesis(guard.label, guard.formula) for guard in event.guards)
        self.guard_formulas = {guard.formula for guard in event.guards}

    def generate(self) -> Iterator[Obligation]:
        yield from self.guards_make_sense()
        yield from self.witnesses_make_sense()
        yield from self.guards_strengthen()
        yield from self.actions_make_sense()
        yield from self.invariants_hold()
        yield from self.actions_simulate()
        yield from self.variants_decrease()

    def mark_of(self, clause: Clause) -> Location:
        """An inherited element is marked on the event that inherits it."""
        inherited = any(clause in event.guards or clause in event.actions for event in self.event.abstract)
        return self.event.mark if inherited else clause.mark

    def obligation(
        self, name: str, hypotheses: Iterable[Hypothesis], goal: Formula, clause: Clause | None, mark: Location
    ) -> Obligation:
        sequent = Sequent((*self.facts, *hypotheses), goal)
        return Obligation(f"{self.event.name}/{name}", sequent, self.machine, self.event, clause, mark)

    def on_event(self, name: str, goal: Formula, clause: Clause | None, given: Sequence[Formula] = ()) -> Obligation:
        local = self.effect.local_hypotheses(make.conjunction([*given, goal]))
        hypotheses = (*self.guards, *local, *(Hypothesis("earlier variant", formula) for formula in given))
        return self.obligation(name, hypotheses, goal, clause, self.event.mark)

    def guards_make_sense(self) -> Iterator[Obligation]:
        earlier: set[Formula] = set()
        for index, guard in enumerate(self.event.guards):
            twins = list(self.abstract_twins(guard, earlier))
            goals = {} if twins else {"WD": well_definedness(guard.formula)}
            if guard.theorem and not any(twin.theorem for twin in twins):
                goals["THM"] = guard.formula
            for kind, goal in goals.items():
                yield self.obligation(f"{guard.label}/{kind}", self.guards[:index], goal, guard, self.mark_of(guard))
            earlier.add(guard.formula)

    def abstract_twins(self, guard: Clause, earlier: set[Formula]) -> Iterator[Clause]:
        """The same guard in an abstract event, where it had no hypothesis that it lacks here."""
        for event in self.event.abstract:
            for other in event.guards:
                if other.formula == guard.formula:
                    yield other
                if other.formula not in earlier:
                    break

    def witnesses_make_sense(self) -> Iterator[Obligation]:
        for witness in self.event.witnesses:
            goals = {"WWD": well_definedness(witness.formula)}
            if not witness_value(witness) and not is_trivial(witness.formula):
                subject = [use for name, use in witness.formula.free.items() if name == witness.label]
                goals["WFIS"] = make.quantified(Op.EXISTS, subject, witness.formula).at(witness.formula.span)
            for kind, condition in goals.items():
                goal = make.substitute(condition, self.effect.concrete)
                hypotheses = (*self.guards, *self.effect.action_hypotheses(set(goal.free)))
                yield self.obligation(f"{witness.label}/{kind}", hypotheses, goal, witness, witness.mark)

    def guards_strengthen(self) -> Iterator[Obligation]:
        missing = [
            [g for g in event.guards if not (g.theorem or g.formula in self.guard_formulas or is_trivial(g.formula))]
            for event in self.event.abstract
        ]
        if len(missing) == 1:
            for guard in missing[0]:
                yield self.on_event(f"{guard.label}/GRD", self.effect.resolve(guard.formula), guard)
        elif missing and all(missing):
            cases = (make.conjunction(guard.formula for guard in guards) for guards in missing)
            yield self.on_event("MRG", self.effect.resolve(make.disjunction(cases)), None)

    def actions_make_sense(self) -> Iterator[Obligation]:
        lent = self.effect.abstract_hypotheses()
        abstract = {action.formula for action in self.effect.abstract_actions}
        for action in self.event.actions:
            formula, repeated = action.formula, action.formula in abstract
            goals = {} if repeated else {"WD": well_definedness(formula)}
            if formula.op is not Op.BECOMES and not (repeated and lent):
                goals["FIS"] = feasibility(formula)
            for kind, goal in goals.items():
                yield self.obligation(
                    f"{action.label}/{kind}", (*self.guards, *lent), goal, action, self.mark_of(action)
                )

    def invariants_hold(self) -> Iterator[Obligation]:
        for invariant in self.machine.facts:
            touched = self.event.is_initialisation or not self.effect.changed.keys().isdisjoint(invariant.formula.free)
            if touched and not invariant.theorem:
                yield self.on_event(f"{invariant.label}/INV", self.effect.after(invariant.formula), invariant)

    def actions_simulate(self) -> Iterator[Obligation]:
        abstract, concrete = self.effect.abstract_actions, {action.formula for action in self.event.actions}
        visible = [(action, part) for action in abstract if (part := self.kept_part(action.formula))]
        # Rodin decides on the abstract action at the same index instead, which can be another one. Asking both
        # keeps its needless obligations, so that names match, and loses none of the needed ones.
        for (action, part), at_same_index in zip(visible, abstract, strict=False):
            if action.formula not in concrete or at_same_index.formula not in concrete:
                yield self.on_event(f"{action.label}/SIM", self.effect.resolve(make.before_after(part)), action)
        above = self.machine.abstract.variables if self.machine.abstract else {}
        for name, variable in self.event.assigned.items():
            if name in above and not any(name in event.assigned for event in self.event.abstract):
                unchanged = make.predicate(Op.EQUAL, make.primed(variable), variable)
                yield self.on_event(f"{name}/EQL", self.effect.resolve(unchanged), None)

    def kept_part(self, action: Formula) -> Formula | None:
        if action.op is not Op.BECOMES:
            return action
        pairs = zip(assigned(action), right_sides(action), strict=True)
        kept = [(variable, value) for variable, value in pairs if variable.value in self.machine.variables]
        return action.with_args(*(pair[side] for side in (0, 1) for pair in kept)) if kept else None

    def variants_decrease(self) -> Iterator[Obligation]:
        event, convergent = self.event, self.event.convergence is Convergence.CONVERGENT
        settled = event.abstract and all(other.convergence is Convergence.CONVERGENT for other in event.abstract)
        if event.convergence is Convergence.ORDINARY or (convergent and settled) or not self.machine.variants_intact:
            return
        steps = [(variant, self.effect.after(variant.formula)) for variant in self.machine.variants]
        changing = [(variant, after) for variant, after in steps if after != variant.formula]
        changing = changing or (steps[-1:] if convergent else [])
        unchanged: list[Formula] = []
        for variant, after in changing:
            before, prefix, last = variant.formula, variant_prefix(self.machine, variant), variant is changing[-1][0]
            strict, lax = (Op.LESS, Op.AT_MOST) if before.type == INT else (Op.PROPER_SUBSET, Op.SUBSET)
            goal = make.predicate(strict if last and convergent else lax, after, before).at(before.span)
            yield self.on_event(f"{prefix}VAR", goal, variant, unchanged)
            if before.type == INT and (convergent or not last):
                natural = make.predicate(Op.IN, before, make.NATURALS).at(before.span)
                yield self.on_event(f"{prefix}NAT", natural, variant, unchanged)
            unchanged.append(make.predicate(Op.EQUAL, after, before))


def feasibility(action: Formula) -> Formula:
    (side,) = right_sides(action)
    if action.op is Op.BECOMES_IN:
        return make.predicate(Op.NOT_EQUAL, side, make.empty(side.type)).at(side.span)
    return make.quantified(Op.EXISTS, map(make.primed, assigned(action)), side).at(side.span)
