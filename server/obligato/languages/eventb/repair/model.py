"""Presents some Event-B files to the search for fixes and to the gate, through the protocol in `obligato.repair`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from obligato.core.checks import Check
from obligato.core.look_alikes import LookAlike
from obligato.core.messages import shortened
from obligato.core.problems import Problem
from obligato.core.repair_rules import Features
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.checks.hint_comments import HintSet
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.checks.obligations.effect import new_values
from obligato.languages.eventb.checks.obligations.hypotheses import axioms_of, facts_and_guards
from obligato.languages.eventb.checks.obligations.obligation import Obligation, Statement
from obligato.languages.eventb.engine.explore.system import System, assumed_in
from obligato.languages.eventb.engine.prover.decide import find_model, proves
from obligato.languages.eventb.repair import (
    actions,
    behaviour,
    functions,
    hints,
    proof_functions,
    properties,
    questions,
)
from obligato.languages.eventb.repair.assumptions import missing_axiom
from obligato.languages.eventb.repair.changes import changes_between
from obligato.languages.eventb.repair.discoveries import discoveries
from obligato.languages.eventb.repair.excerpts import excerpt
from obligato.languages.eventb.repair.features import features_of
from obligato.languages.eventb.repair.guards import guard_plans
from obligato.languages.eventb.repair.harm import Comparison, harm_of_invariants
from obligato.languages.eventb.repair.progress import new_deadlock, stalled_events
from obligato.languages.eventb.repair.static_fixes import static_fixes_for
from obligato.languages.eventb.repair.variants import variant_plans
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.semantics.typed import Clause, Component, Context, Machine
from obligato.languages.eventb.syntax.formula.make import TRUTH
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula, assigned
from obligato.languages.eventb.syntax.look_alikes import look_alikes_in
from obligato.repair.costs import Cost, CostKind
from obligato.repair.functions import AtomicFunction, CorrectName, Plan, functions_in
from obligato.repair.protocol import Behaviour, Branch, Change, Discovered, Rewriting

FUNCTIONS: Sequence[type[AtomicFunction]] = (
    *functions_in(functions),
    *functions_in(proof_functions),
    *functions_in(questions),
    CorrectName,
)
_STRATEGIES = {
    "strengthenGuard": guard_plans,
    "strengthenInvariant": properties.strengthening_plans,
    "weakenInvariant": properties.weakening_plans,
    "addAction": actions.addition_plans,
    "updateAction": actions.update_plans,
    "addWitness": actions.witness_plans,
    "setVariant": variant_plans,
}
# These obligations are not generated for a formula that needs none, or for an action that repeats the abstract one.
_SINGLE_FORMULA_KINDS = ("WD", "FIS", "SIM", "WWD", "WFIS", "VWD", "FIN", "NAT")


class EventBModel(EventBAnalysis):
    @cached_property
    def _missing_axioms(self) -> dict[Obligation, Formula | None]:
        return {}

    @cached_property
    def facts(self) -> dict[str, tuple[Component, Clause]]:
        return {f"{fact.label} of {part.name}": (part, fact) for part in self.given for fact in part.facts}

    @cached_property
    def properties(self) -> dict[str, str]:
        """Return a key for each claim of the model, by name, so that the gate can tell whether an edit changes one."""
        statements = {name: f"{fact.theorem} {fact.formula.key}" for name, (_, fact) in self.facts.items()}
        for machine in self.machines:
            statements |= {f"variant {number} of {machine.name}": "" for number, _ in enumerate(machine.variants, 1)}
            for event in machine.events:
                owner = f"{event.name} of {machine.name}"
                convergence = event.syntax.convergence if event.syntax else None
                statements[owner] = repr((convergence, [other.name for other in event.abstract]))
                statements |= {
                    f"{guard.label} of {owner}": guard.formula.key for guard in event.guards if guard.theorem
                }
        return statements

    @cached_property
    def assumed(self) -> list[str]:
        """Return a description of each axiom and waiver."""
        axioms = (fact for part, fact in self.facts.values() if isinstance(part, Context) and not fact.theorem)
        waived = (
            f"a waiver of {obligation.name}" for obligation, hint_set in self.hint_sets.items() if hint_set.waiver
        )
        return [*(f"the axiom {show(axiom.formula)}" for axiom in axioms), *waived]

    @cached_property
    def branches(self) -> dict[Branch, str]:
        """Return a key for what each event does, and for what it does to each variable."""
        keys = {}
        for machine in self.machines:
            for event in machine.events:
                branch, values = self.branch(machine, event.name), new_values(event.actions)
                keys[branch] = " ".join(clause.formula.key for clause in (*event.guards, *event.actions))
                for action in actions.written_actions(event):
                    for use in assigned(action.formula):
                        keys[branch._replace(effect=use.value)] = values.get(f"{use.value}'", action.formula).key
        return keys

    def branch(self, machine: Machine, event: str) -> Branch:
        return Branch(self.units[machine].path, machine.name, event)

    @cached_property
    def given_systems(self) -> dict[tuple[str, str], System]:
        """Return the transition system of each given machine that has one, by its path and name."""
        return {
            (self.units[machine].path, machine.name): system
            for machine in self.machines
            if (system := self.system(machine))
        }

    def features(self, check: ObligationCheck) -> Features:
        return features_of(check.obligation)

    def excerpt(self, check: ObligationCheck) -> str:
        return excerpt(check.obligation)

    def plans(self, function: str, check: ObligationCheck, verdict: Verdict, budget: Budget) -> Iterable[Plan]:
        if function == "addInvariant":
            return properties.invariant_plans(self, check.obligation, verdict.triage, budget)
        if function == "addAxiom":
            return properties.axiom_plans(check.obligation, self.missing_axiom(check.obligation, budget), budget)
        if function in hints.GUESSES:
            return hints.Hints(check, budget).plans(function)
        if function == "addTheoremAndUse":
            return hints.Hints(check, budget).theorem_plans()
        return _STRATEGIES[function](self, check.obligation, budget) if function in _STRATEGIES else ()

    def look_alikes(self, path: str) -> Iterable[LookAlike]:
        return look_alikes_in(self.project.sources[path], self.linker.file_at(path))

    def static_fixes(self, problem: Problem, budget: Budget) -> Iterator[Plan]:
        return static_fixes_for(self, problem, budget)

    def discover(self, path: str, bad: Sequence[str], is_proved: Callable[[Check], bool], budget: Budget) -> Discovered:
        return discoveries(self, path, bad, is_proved, budget)

    def related_checks(self, check: ObligationCheck) -> Sequence[Check]:
        """Return the checks of the same event."""
        event, checks = check.obligation.event, self.checks_of(check.obligation.component)
        return [other for other in checks if other.obligation.event is event] if event else []

    def may_be_spurious(self, check: Check) -> bool:
        return False

    def missing_assumption(self, check: ObligationCheck, budget: Budget) -> str | None:
        axiom = self.missing_axiom(check.obligation, budget)
        return shortened(show(axiom), 100) if axiom else None

    def missing_axiom(self, obligation: Obligation, budget: Budget) -> Formula | None:
        if obligation not in self._missing_axioms:
            self._missing_axioms[obligation] = missing_axiom(obligation, budget)
        return self._missing_axioms[obligation]

    def with_siblings(self, check: Check) -> Sequence[Check]:
        return [check]

    def stand_in(self, vanished: ObligationCheck) -> Check | None:
        """Return a check in the place of one that an edit made vanish: the old goal, with the event's new guards."""
        old = vanished.obligation
        component = next(
            (
                part
                for part in self.given
                if self.units[part].path == old.location.path and part.name == old.component.name
            ),
            None,
        )
        events = component.events if isinstance(component, Machine) else ()
        event = next((event for event in events if old.event and event.name == old.event.name), None)
        if not component or bool(event) != bool(old.event) or old.kind not in ("GRD", "MRG", *_SINGLE_FORMULA_KINDS):
            return None
        goal = old.goal._replace(formula=TRUTH) if old.kind in _SINGLE_FORMULA_KINDS else old.goal
        replacement = replace(
            old, statement=Statement(facts_and_guards(component, event), goal), component=component, event=event
        )
        return ObligationCheck(replacement, HintSet(), self.system)

    def rewriting(self, before: "EventBModel", name: str, budget: Budget) -> Rewriting:
        if name not in self.facts or name not in before.facts:
            return Rewriting.WEAKER
        (component, new), old = self.facts[name], before.facts[name][1].formula
        axioms = axioms_of(component)
        if proves([*axioms, Hypothesis(new.label, new.formula)], old, budget):
            return Rewriting.STRONGER
        return Rewriting.VOID if proves(axioms, new.formula, budget) else Rewriting.WEAKER

    def is_satisfiable(self, budget: Budget) -> bool:
        return all(find_model((fact.formula for fact in assumed_in(part)), budget) for part in self.given)

    def is_enabled(self, branch: Branch, budget: Budget) -> bool:
        if not (system := self.given_systems.get(branch[:2])):
            return False
        step = next(step for step in (system.initialisation, *system.events) if step.name == branch.name)
        return behaviour.can_happen(system, step, branch.effect, budget)

    def behaviour_since(self, before: "EventBModel", edited: Collection[Branch], budget: Budget) -> Behaviour:
        losses = {
            place: behaviour.loss_between(old, new, budget)
            for place, old in before.given_systems.items()
            if (new := self.given_systems.get(place)) and not behaviour.same_runs(old, new)
        }
        return Behaviour(
            frozenset(Branch(*place, name) for place, loss in losses.items() for name in loss.events),
            sum(loss.explored for loss in losses.values()),
            sum(len(loss.removed) for loss in losses.values()),
            example=next((loss.example for loss in losses.values() if loss.example), ""),
            added=sum(loss.added for loss in losses.values()),
            fingerprint="".join(loss.fingerprint for loss in losses.values()),
        )

    def changes_since(self, before: "EventBModel") -> Sequence[Change]:
        return list(changes_between(before.machines, self.machines))

    def _abstraction_of(self, place: tuple[str, str]) -> System | None:
        machine = next(machine for machine in self.machines if self.branch(machine, "")[:2] == place)
        return self.system(machine.abstract) if machine.abstract else None

    def harm_since(self, before: "EventBModel", target: ObligationCheck | None, budget: Budget) -> Iterator[Cost]:
        obligation = target.obligation if target else None
        failing_in = obligation.component if obligation else None
        abstractions = failing_in.chain()[:-1] if isinstance(failing_in, Machine) else []
        for change in changes_between(abstractions, self.machines):
            yield Cost(CostKind.CHANGES_REQUIREMENTS, f"it alters the abstract {change.owner}")
        restores_guard = obligation is not None and obligation.kind == "GRD"
        for place, old in before.given_systems.items():
            _, machine_name = place
            if not (new := self.given_systems.get(place)):
                continue
            if not behaviour.same_runs(old, new):
                comparison = Comparison(old, new, budget)
                yield from comparison.costs()
                if (
                    obligation
                    and obligation.kind == "INV"
                    and obligation.clause
                    and obligation.component.name == machine_name
                ):
                    yield from comparison.avoided_premises(obligation.clause)
                abstraction = self._abstraction_of(place) if restores_guard else None
                yield from new_deadlock(comparison, machine_name, abstraction, budget)
                # A counter that the abstract event limits is meant to stop.
                if not abstraction:
                    yield from stalled_events(comparison, budget)
            elif obligation and obligation.event and obligation.component.name == machine_name and old.key != new.key:
                yield from harm_of_invariants(old, new, obligation.event.name, budget)
