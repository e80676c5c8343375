"""Collects the obligations and sanity checks of one component. They are kept across edits that leave it as it was."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from obligato.core.memo import Cache
from obligato.core.problems import Problem
from obligato.core.sanity_checks import SanityCheck
from obligato.languages.eventb.checks.contradictions import MOST_TERMS, constant_terms
from obligato.languages.eventb.checks.hint_comments import HintSet, hint_comments_in, read_hints
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.checks.obligations.kept import Unplaced, generate, place, surroundings_of
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.checks.questions import Theorem
from obligato.languages.eventb.checks.sanity_checks import behaviour_checks, tautology_checks, theorem_checks
from obligato.languages.eventb.engine.explore.system import System, Transition, is_error_free, system_of, transition_of
from obligato.languages.eventb.rodin.evidence import Evidence, rodin_proof
from obligato.languages.eventb.semantics.sequent import Hypothesis
from obligato.languages.eventb.semantics.typed import Component, Event, Machine
from obligato.languages.eventb.syntax.components import Snippet
from obligato.languages.eventb.syntax.formula.tree import Formula


@dataclass
class _Kept:
    """This is what has been made of one event, or of no event, in a form that does not depend on its place."""

    obligations: list[Unplaced] | None = None
    transition: Transition | None = None
    constant_terms: list[Formula] | None = None


class Obligations:
    """Generates the obligations and the transition system of a component, one event at a time.

    Checks refer to this and not to their `Checklist`, so that no reference cycle keeps an old version from being freed
    at once.
    """

    def __init__(self, component: Component, earlier: "Obligations | None") -> None:
        """Prepare to generate them. Those of an `earlier` version save time, and never change the result."""
        self.component = component
        self._events: list[Event | None] = [None, *(component.events if isinstance(component, Machine) else ())]
        """None stands for the obligations that belong to no event."""
        self._generated: dict[Event | None, list[Obligation]] = {}
        self._transitions: dict[Event, Transition] = {}
        self._surroundings: Hashable = surroundings_of(component)
        reusable = earlier._kept if earlier and earlier._surroundings == self._surroundings else {}
        meanings = (event and event.meaning for event in self._events)
        self._kept: dict[object, _Kept] = {meaning: reusable.get(meaning) or _Kept() for meaning in meanings}

    def of_event(self, event: Event | None) -> list[Obligation]:
        if event not in self._generated:
            kept = self._kept[event and event.meaning]
            if kept.obligations is None:
                kept.obligations = generate(self.component, event)
            self._generated.setdefault(event, place(kept.obligations, self.component, event))
        return self._generated[event]

    def steps(self) -> Iterator[object]:
        """Generate the obligations in small steps, between which the caller may do other work."""
        return map(self.of_event, self._events)

    @cached_property
    def all(self) -> list[Obligation]:
        return [obligation for event in self._events for obligation in self.of_event(event)]

    def constant_terms(self) -> Iterator[Formula]:
        for event in self._events:
            kept = self._kept[event and event.meaning]
            if kept.constant_terms is None:
                kept.constant_terms = constant_terms(self.component, self.of_event(event))
            yield from kept.constant_terms

    def system_steps(self) -> Iterator[object]:
        """Build the transitions and their keys in small steps, one for each event."""
        machine = self.component
        if not isinstance(machine, Machine) or not is_error_free(machine):
            return
        for event in machine.events:
            if event not in self._transitions:
                kept = self._kept[event.meaning]
                if not kept.transition:
                    kept.transition = transition_of(machine, event, self.of_event(event))
                yield self._transitions.setdefault(event, kept.transition).key

    @cached_property
    def system(self) -> System | None:
        """Return the transition system, or None for a context and for a machine that errors partly hide."""
        list(self.system_steps())
        machine = self.component
        return system_of(machine, self._transitions) if isinstance(machine, Machine) and self._transitions else None


class Checklist:
    def __init__(
        self, component: Component, hints: Sequence[Snippet], evidence: Evidence, earlier: "Checklist | None"
    ) -> None:
        """Read the proof hints. `hints` are the comments in the component that may hold some."""
        self.obligations: Obligations = Obligations(component, earlier.obligations if earlier else None)
        self.evidence = evidence
        self.hint_sets: dict[Obligation, HintSet] = {}
        self.mismatches: list[Problem] = []
        if comments := list(hint_comments_in(hints)):
            self.hint_sets, self.mismatches = read_hints(comments, self.obligations.all)

    @cached_property
    def checks(self) -> list[ObligationCheck]:
        # The lambda must not refer to `self`: see `Obligations`.
        obligations = self.obligations
        proof = partial(rodin_proof, self.evidence)
        no_hints = HintSet()
        return [
            ObligationCheck(obligation, self.hint_sets.get(obligation, no_hints), lambda _: obligations.system, proof)
            for obligation in obligations.all
        ]

    @cached_property
    def sanity_checks(self) -> list[SanityCheck]:
        """Return all but the searches for a contradiction, which several components can share."""
        component = self.obligations.component
        if not isinstance(component, Machine):
            return list(theorem_checks(component))
        system = self.obligations.system
        return [*tautology_checks(component), *(behaviour_checks(component, system) if system else ())]

    @cached_property
    def theorems(self) -> list[Theorem]:
        """Return the claims that are to be proved from the axioms alone."""
        component, hint_sets = self.obligations.component, self.hint_sets.items()
        if isinstance(component, Machine):
            initialisation = next(event for event in component.events if event.is_initialisation)
            return [
                Theorem(Hypothesis(goal.name, goal.sequent.goal), tuple(self.hint_sets.get(goal, HintSet()).hints))
                for goal in self.obligations.of_event(initialisation)
            ]
        hints = {obligation.clause: tuple(given.hints) for obligation, given in hint_sets if obligation.kind == "THM"}
        facts = zip(component.facts, component.hypotheses, strict=True)
        return [Theorem(statement, hints.get(fact, ())) for fact, statement in facts if fact.theorem]

    @cached_property
    def constant_terms(self) -> list[Formula]:
        return list(dict.fromkeys(self.obligations.constant_terms()))[:MOST_TERMS]


def checklist_for(component: Component, hints: Sequence[Snippet], evidence: Evidence, cache: Cache) -> Checklist:
    """Return the checklist of the component, reusing the last one if its inputs are unchanged."""
    inputs = (component, hints, evidence)
    memo, key = cache.memo(Checklist), (component.syntax.extent.path, component.name)
    return memo.get(key, inputs, lambda: Checklist(*inputs, memo.latest(key)))
