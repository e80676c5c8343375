"""Generates the obligations of one event. An obligation that is missing here is a fault that no check will find."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from obligato.core.source import Location
from obligato.languages.eventb.checks.obligations import hypotheses
from obligato.languages.eventb.checks.obligations.effect import Effect
from obligato.languages.eventb.checks.obligations.hypotheses import Assumed, Basis, EventHypotheses
from obligato.languages.eventb.checks.obligations.obligation import CONVERGENCE, Goal, Obligation, Statement, is_trivial
from obligato.languages.eventb.semantics.machines import DEFAULT_VARIANT_LABEL
from obligato.languages.eventb.semantics.typed import Clause, Event, Machine, witness_value
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.components import Convergence
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, assigned, right_sides
from obligato.languages.eventb.syntax.formula.types import INT


def variant_prefix(machine: Machine, variant: Clause) -> str:
    """Return what an obligation's name says of the variant: nothing, if it is the only one and has no label."""
    return "" if len(machine.syntax.variants) == 1 and variant.label == DEFAULT_VARIANT_LABEL else f"{variant.label}/"


class EventObligations:
    def __init__(self, machine: Machine, event: Event) -> None:
        self.machine, self.event = machine, event
        self.facts = hypotheses.axioms(machine) if event.is_initialisation else hypotheses.invariants(machine)
        self.effect = Effect(machine, event)
        self.local = EventHypotheses(event, self.effect)
        self.guard_formulas = {guard.formula for guard in event.guards}

    def generate(self) -> Iterator[Obligation]:
        yield from self._guard_obligations()
        yield from self._witness_obligations()
        yield from self._guard_strengthening()
        yield from self._action_obligations()
        yield from self._invariant_preservation()
        yield from self._simulation()
        yield from self._variant_obligations()
        yield from self._unchecked_convergence()

    def _location_of(self, clause: Clause) -> Location:
        """Return where a clause is reported. An inherited one is reported on the event that inherits it."""
        inherited = any(clause in event.guards or clause in event.actions for event in self.event.abstract)
        return self.event.location if inherited else clause.location

    def obligation(
        self, name: str, local: Sequence[Assumed], goal: Goal, clause: Clause | None, location: Location
    ) -> Obligation:
        statement = Statement((self.facts, *local), goal)
        return Obligation(f"{self.event.name}/{name}", statement, self.machine, self.event, clause, location)

    def _on_event(
        self, name: str, claim: Formula, clause: Clause | None, defined_by: Basis = Basis.EVENT
    ) -> Obligation:
        """Return an obligation that assumes all guards, and what constrains the chosen values in the claim."""
        local = (self.local.guards(), self.local.choices_in(claim))
        return self.obligation(name, local, Goal(claim, defined_by), clause, self.event.location)

    def _on_variant(self, kind: str, claim: Formula, variant: Clause, unchanged: Sequence[Formula]) -> Obligation:
        choices = self.local.choices_in(make.conjunction([*unchanged, claim]))
        local = (self.local.guards(), choices, hypotheses.unchanged_variants(unchanged))
        name = variant_prefix(self.machine, variant) + kind
        return self.obligation(name, local, Goal(claim, Basis.DEFINED_VARIANTS), variant, self.event.location)

    def _guard_obligations(self) -> Iterator[Obligation]:
        """Yield WD and THM for each guard, from the guards before it."""
        earlier: set[Formula] = set()
        for index, guard in enumerate(self.event.guards):
            same_guards = list(self._same_abstract_guards(guard, earlier))
            goals = {}
            if not same_guards:
                goals["WD"] = Goal(well_definedness(guard.formula), defined_by=None)
            if guard.theorem and not any(other.theorem for other in same_guards):
                goals["THM"] = Goal(guard.formula, Basis.EVENT)
            for kind, goal in goals.items():
                local = [self.local.guards(index)]
                yield self.obligation(f"{guard.label}/{kind}", local, goal, guard, self._location_of(guard))
            earlier.add(guard.formula)

    def _same_abstract_guards(self, guard: Clause, earlier: set[Formula]) -> Iterator[Clause]:
        """Yield the same guard in each abstract event where it had no hypothesis that it lacks here."""
        for event in self.event.abstract:
            for other in event.guards:
                if other.formula == guard.formula:
                    yield other
                if other.formula not in earlier:
                    break

    def _witness_obligations(self) -> Iterator[Obligation]:
        """Yield WWD and WFIS: each witness is well defined, and some value satisfies it."""
        for witness in self.event.witnesses:
            condition = make.substitute(well_definedness(witness.formula), self.effect.concrete)
            goals = {"WWD": Goal(condition, defined_by=None)}
            if not witness_value(witness) and not is_trivial(witness.formula):
                subject = [use for name, use in witness.formula.free.items() if name == witness.label]
                some_value = make.quantified(Op.EXISTS, subject, witness.formula).at(witness.formula.span)
                goals["WFIS"] = Goal(make.substitute(some_value, self.effect.concrete), Basis.EVENT)
            for kind, goal in goals.items():
                local = (self.local.guards(), self.local.choices_before(witness, goal.formula))
                yield self.obligation(f"{witness.label}/{kind}", local, goal, witness, witness.location)

    def _guard_strengthening(self) -> Iterator[Obligation]:
        """Yield GRD for each abstract guard that the event does not repeat, or MRG if it merges events."""
        missing = [
            [
                guard
                for guard in event.guards
                if not (guard.theorem or guard.formula in self.guard_formulas or is_trivial(guard.formula))
            ]
            for event in self.event.abstract
        ]
        if len(missing) == 1:
            for guard in missing[0]:
                yield self._on_event(f"{guard.label}/GRD", self.effect.resolve(guard.formula), guard)
        elif missing and all(missing):
            cases = (make.conjunction(guard.formula for guard in guards) for guards in missing)
            yield self._on_event("MRG", self.effect.resolve(make.disjunction(cases)), None)

    def _action_obligations(self) -> Iterator[Obligation]:
        """Yield WD and FIS: each action is well defined, and has some outcome."""
        lent = self.local.abstract_choices()
        abstract = {action.formula for action in self.effect.abstract_actions}
        for action in self.event.actions:
            formula, repeated = action.formula, action.formula in abstract
            goals = {}
            # A repeated action is well defined wherever the abstract guards hold. That cannot be relied on if the proof
            # of those guards uses the action's own result.
            results = {make.primed(variable).value for variable in assigned(formula)}
            if not repeated or results & self.effect.results_in_parameters:
                goals["WD"] = Goal(well_definedness(formula), defined_by=None)
            if formula.op is not Op.BECOMES and not (repeated and lent.hypotheses):
                goals["FIS"] = Goal(_feasibility(formula), Basis.EVENT)
            for kind, goal in goals.items():
                local = (self.local.guards(), lent)
                yield self.obligation(f"{action.label}/{kind}", local, goal, action, self._location_of(action))

    def _invariant_preservation(self) -> Iterator[Obligation]:
        """Yield INV for each invariant that mentions a variable which the event changes."""
        for invariant in self.machine.facts:
            touched = self.event.is_initialisation or not self.effect.changed.keys().isdisjoint(invariant.formula.free)
            if touched and not invariant.theorem:
                claim = self.effect.after(invariant.formula)
                yield self._on_event(f"{invariant.label}/INV", claim, invariant, Basis.DEFINED_INVARIANTS)

    def _simulation(self) -> Iterator[Obligation]:
        """Yield SIM for the abstract actions, and EQL for each kept variable that only the concrete event assigns."""
        abstract, concrete = self.effect.abstract_actions, {action.formula for action in self.event.actions}
        parts = ((action, self._kept_part(action.formula)) for action in abstract)
        visible = [(action, part) for action, part in parts if part]
        # Rodin decides on the abstract action at the same index instead, which can be another one. Asking both
        # keeps its needless obligations, so that names match, and loses none of the needed ones.
        for (action, part), at_same_index in zip(visible, abstract, strict=False):
            if action.formula not in concrete or at_same_index.formula not in concrete:
                yield self._on_event(f"{action.label}/SIM", self.effect.resolve(make.before_after(part)), action)
        above = self.machine.abstract.variables if self.machine.abstract else {}
        for name, variable in self.event.assigned.items():
            if name in above and not any(name in event.assigned for event in self.event.abstract):
                unchanged = make.predicate(Op.EQUAL, make.primed(variable), variable)
                yield self._on_event(f"{name}/EQL", self.effect.resolve(unchanged), None)

    def _kept_part(self, action: Formula) -> Formula | None:
        """Return the abstract action without its `≔` assignments to dropped variables, or None if nothing is left."""
        if action.op is not Op.BECOMES:
            return action
        pairs = zip(assigned(action), right_sides(action), strict=True)
        kept = [(variable, value) for variable, value in pairs if variable.value in self.machine.variables]
        if not kept:
            return None
        variables, values = zip(*kept, strict=True)
        return action.with_args(*variables, *values)

    def _variant_obligations(self) -> Iterator[Obligation]:
        """Yield VAR and NAT for the variants that the event changes, which are ordered lexicographically."""
        event, convergent = self.event, self.event.convergence is Convergence.CONVERGENT
        settled = event.abstract and all(other.convergence is Convergence.CONVERGENT for other in event.abstract)
        if event.convergence is Convergence.ORDINARY or (convergent and settled) or not self.machine.variants_intact:
            return
        steps = [(variant, self.effect.after(variant.formula)) for variant in self.machine.variants]
        changing = [(variant, after) for variant, after in steps if after != variant.formula]
        if not changing and convergent:
            changing = steps[-1:]
        unchanged: list[Formula] = []
        for variant, after in changing:
            before, last = variant.formula, variant is changing[-1][0]
            strict, lax = (Op.LESS, Op.AT_MOST) if before.type == INT else (Op.PROPER_SUBSET, Op.SUBSET)
            goal = make.predicate(strict if last and convergent else lax, after, before).at(before.span)
            yield self._on_variant("VAR", goal, variant, unchanged)
            if before.type == INT and (convergent or not last):
                natural = make.predicate(Op.IN, before, make.NATURALS).at(before.span)
                yield self._on_variant("NAT", natural, variant, unchanged)
            unchanged.append(make.predicate(Op.EQUAL, after, before))

    def _unchecked_convergence(self) -> Iterator[Obligation]:
        """Yield an obligation that stays undecided, if the event claims to converge and nothing checks that.

        Rodin checks such an event as an ordinary one.
        """
        event = self.event
        claimed = event.syntax.convergence if event.syntax else Convergence.ORDINARY
        if claimed is event.convergence or event.is_initialisation or _is_checked_to_converge(event):
            return
        if claimed is Convergence.ANTICIPATED and not self.machine.variants:
            return
        if ordinary := [other.name for other in event.abstract if other.convergence is Convergence.ORDINARY]:
            obstacle = f"it refines {ordinary[0]}, which is checked as an ordinary event: make that one anticipated"
        else:
            obstacle = f"{self.machine.name} has no variant: add one that {event.name} decreases"
        never_happens = Goal(make.FALSITY, defined_by=None)
        claim = self.obligation(CONVERGENCE, [self.local.guards()], never_happens, None, event.location)
        yield replace(claim, obstacle=f"nothing shows that {event.name} is {claimed.name.lower()}, because {obstacle}")


def _is_checked_to_converge(event: Event) -> bool:
    """Return whether the event is convergent, or refines only events that are checked to converge.

    It does not matter what the machines in between call those.
    """
    if event.convergence is Convergence.CONVERGENT:
        return True
    return bool(event.abstract) and all(map(_is_checked_to_converge, event.abstract))


def _feasibility(action: Formula) -> Formula:
    """Return the claim that a non-deterministic action has some outcome."""
    (side,) = right_sides(action)
    if action.op is Op.BECOMES_IN:
        return make.predicate(Op.NOT_EQUAL, side, make.empty(side.type)).at(side.span)
    return make.quantified(Op.EXISTS, map(make.primed, assigned(action)), side).at(side.span)
