"""Decides whether each event can happen, and whether the left side of each implication can hold."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, islice

from obligato.algorithms.bmc import NoRun, shortest_run
from obligato.algorithms.minimise import minimal_subset
from obligato.core.messages import counted, listing, shortened
from obligato.core.sanity_checks import Clear, Finding, SanityResult, Undecided
from obligato.core.tasks import Budget
from obligato.languages.eventb.checks.questions import Trigger
from obligato.languages.eventb.engine.encode.scope import Scope
from obligato.languages.eventb.engine.explore.animation import state_of
from obligato.languages.eventb.engine.explore.instances import plain_instance, varied_instances
from obligato.languages.eventb.engine.explore.invariants import invariants_among
from obligato.languages.eventb.engine.explore.runs import Run, Unrolling
from obligato.languages.eventb.engine.explore.state_search import MOST_VARIABLES_EXPLORED, StateSearch, only_instance
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.engine.prover.decide import SEARCH_EFFORT, is_valid, proves
from obligato.languages.eventb.engine.prover.goals import Subgoal
from obligato.languages.eventb.engine.prover.models import Model, Search
from obligato.languages.eventb.engine.prover.portfolio import Attempt, Prover
from obligato.languages.eventb.engine.prover.selection import relevant
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.semantics.welldefined import well_definedness
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts
from obligato.smt.solvers import Z3

_BRIEF = Attempt(Z3, 25, defined=False, rounds=1)
_MOST_INSTANCES = 3
_LONGEST_SOLVED_RUN = 3
_MOST_MODELS_SOUGHT = 8
_MOST_NAMED = 3


def dead_events_and_triggers(
    system: System, guards: Mapping[str, Sequence[Hypothesis]], triggers: Sequence[Trigger], budget: Budget
) -> tuple[SanityResult, SanityResult]:
    """Return one result for the events that have those guards, and one for the triggers.

    The details of a finding say why each event or trigger never occurs.
    """
    open_cases = _OpenCases(system, guards, triggers, budget)
    is_small = len(system.variables) <= MOST_VARIABLES_EXPLORED
    # Where the solver finds no first state, each of the dearer searches would fail too, and slowly.
    if is_small and (first := plain_instance(system, budget)):
        open_cases.search_states(first)
        open_cases.prove_impossible(with_new_invariants=True)
        open_cases.solve_for_runs()
    else:
        open_cases.prove_impossible(with_new_invariants=False)
    obstacle = "no run was found that"
    if not is_small:
        obstacle = f"with over {MOST_VARIABLES_EXPLORED} variables, no run is sought that"
    return (
        _result(
            open_cases.dead_events, open_cases.events, f"{obstacle} takes", "a run takes each that is not switched off"
        ),
        _result(open_cases.idle_facts, _labels(open_cases.triggers), f"{obstacle} triggers", "a run triggers each"),
    )


def impossible_triggers(axioms: Sequence[Hypothesis], triggers: Sequence[Trigger], budget: Budget) -> SanityResult:
    """Decide whether the axioms allow the left side of each theorem of a context."""

    def model_of(*claims: Formula) -> Model | None:
        search = Search([*(axiom.formula for axiom in axioms), *claims], is_valid)
        outcome = search.within(Scope(3), SEARCH_EFFORT, budget.deadline, shrink=False)
        return outcome if isinstance(outcome, Model) else None

    first = model_of()
    reasons, unseen, sought = {}, [], 0
    for trigger in triggers:
        if first and state_of(first).value(trigger.condition):
            continue
        if reason := _why_impossible([_left_side(trigger)], axioms, (), budget):
            reasons[trigger.fact.label] = _never_holds(trigger, reason)
            continue
        sought += 1
        if not (first and sought <= _MOST_MODELS_SOUGHT and model_of(trigger.condition)):
            unseen.append(trigger)
    return _result(reasons, _labels(unseen), "no values were found that trigger", "some values trigger each")


class _OpenCases:
    """The events and triggers of a machine that have been neither seen in a run nor proved impossible."""

    def __init__(
        self, system: System, guards: Mapping[str, Sequence[Hypothesis]], triggers: Sequence[Trigger], budget: Budget
    ) -> None:
        self._system, self._guards, self._budget = system, guards, budget
        self.events, self.triggers = list(guards), list(triggers)
        self.dead_events: dict[str, str] = {}
        self.idle_facts: dict[str, str] = {}

    def search_states(self, first: Model) -> None:
        conditions = [trigger.condition for trigger in self.triggers]
        search = StateSearch(self._system, conditions)

        def is_done() -> bool:
            return search.enabled.issuperset(self.events) and not search.unseen

        if instance := only_instance(self._system, self._budget, conditions):
            search.explore(instance, self._budget, is_done)
        if not search.states:
            instance = None
            for model in islice(chain([first], varied_instances(self._system, self._budget)), _MOST_INSTANCES):
                search.explore(state_of(model), self._budget, is_done)
                if is_done():
                    break
        self.events = [name for name in self.events if name not in search.enabled]
        self.triggers = [trigger for trigger in self.triggers if trigger.condition in search.unseen]
        if instance and search.is_complete:
            # A proof names the guards and invariants at fault, which tells the user more.
            self.prove_impossible(with_new_invariants=True)
            reason = f"all of the {counted(search.states, 'reachable state')} were searched"
            self.dead_events |= dict.fromkeys(self.events, reason)
            self.idle_facts |= {trigger.fact.label: _never_holds(trigger, reason) for trigger in self.triggers}
            self.events, self.triggers = [], []

    def prove_impossible(self, with_new_invariants: bool) -> None:
        if not self.events and not self.triggers:
            return
        system, budget = self._system, self._budget
        new_invariants = self._excluding_invariants() if with_new_invariants else []
        relevance_depth = 1 if with_new_invariants else 0
        for name in list(self.events):
            if reason := _why_impossible(self._guards[name], system.facts, new_invariants, budget, relevance_depth):
                self.dead_events[name] = reason
                self.events.remove(name)
        for trigger in list(self.triggers):
            # An invariant that is false could rule out its own left side.
            others = [fact for fact in system.facts if fact != trigger.fact]
            if reason := _why_impossible([_left_side(trigger)], others, new_invariants, budget, relevance_depth):
                self.idle_facts[trigger.fact.label] = _never_holds(trigger, reason)
                self.triggers.remove(trigger)

    def _excluding_invariants(self) -> list[Hypothesis]:
        """Return what is proved to last: that a guard or trigger is false, or that a variable has its first value."""
        system = self._system
        lasting = {name for fact in system.facts for name in fact.formula.free}
        conditions = [guard for event in system.events for guard in event.guards]
        conditions += (trigger.condition for trigger in self.triggers)
        parts = [part for condition in conditions for part in conjuncts(condition)]
        parts += (trigger.condition for trigger in self.triggers)
        guesses = list(map(make.negation, parts))
        for variable in system.concrete:
            if first := system.initialisation.values.get(make.primed(variable).value):
                guesses.append(make.predicate(Op.EQUAL, variable, first))
        usable = (
            guess
            for guess in guesses
            if guess.free and lasting.issuperset(guess.free) and well_definedness(guess) == make.TRUTH
        )
        return [Hypothesis("", claim) for claim in invariants_among(system, list(dict.fromkeys(usable)), self._budget)]

    def solve_for_runs(self) -> None:
        """Close the cases that the solver finds a run for.

        The solver can choose the constants and arguments that one case needs, but only for a short run.
        """
        enabled, length = {event.name: event.enabled for event in self._system.events}, 0

        def run_of_length(length: int) -> Run | NoRun:
            cases = [*(enabled[name] for name in self.events), *(trigger.condition for trigger in self.triggers)]
            return Unrolling(self._system, length).run_to([make.disjunction(cases)], self._budget, shrink=False)

        while self.events or self.triggers:
            run = shortest_run(run_of_length, _LONGEST_SOLVED_RUN, length).run
            if not run:
                return
            state, length = state_of(run.model), len(run.steps) - 1
            events = [name for name in self.events if not state.value(enabled[name])]
            triggers = [trigger for trigger in self.triggers if not state.value(trigger.condition)]
            if (events, triggers) == (self.events, self.triggers):
                return
            self.events, self.triggers = events, triggers


def _why_impossible(
    own: Sequence[Hypothesis],
    facts: Sequence[Hypothesis],
    new_invariants: Sequence[Hypothesis],
    budget: Budget,
    relevance_depth: int = 1,
) -> str:
    """Return why the `own` conditions never hold together, or nothing if that is not proved."""
    near = set(relevant([fact.formula for fact in facts], [condition.formula for condition in own], relevance_depth))
    known = [*own, *(fact for fact in facts if fact.formula in near), *new_invariants]
    if not own or not Prover(known, Subgoal(make.FALSITY), budget, []).run([_BRIEF]):
        return ""
    blamed = minimal_subset(known, lambda some: proves(some, make.FALSITY, budget))
    if set(blamed).isdisjoint(own):  # It is the facts that contradict each other.
        return ""
    if kept := [show(fact.formula) for fact in blamed if fact in new_invariants]:
        return f"every run keeps {listing(kept)}"
    return f"{listing(fact.label for fact in blamed)} {'cannot hold together' if len(blamed) > 1 else 'cannot hold'}"


def _left_side(trigger: Trigger) -> Hypothesis:
    return Hypothesis("it", trigger.condition)


def _never_holds(trigger: Trigger, reason: str) -> str:
    return f"{shortened(show(trigger.condition), 100)} is never true, since {reason}"


def _labels(triggers: Iterable[Trigger]) -> list[str]:
    return list(dict.fromkeys(trigger.fact.label for trigger in triggers))


def _result(impossible: Mapping[str, str], unseen: Collection[str], failure: str, success: str) -> SanityResult:
    if impossible:
        return Finding(listing(impossible), details=impossible)
    return Undecided(f"{failure} {listing(unseen, 'or', _MOST_NAMED)}") if unseen else Clear(success)
