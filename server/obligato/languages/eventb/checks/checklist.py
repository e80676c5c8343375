"""What has to be proved of one component. It outlives the edits that leave the component as it was."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from obligato.core.memo import Memo
from obligato.core.problems import Problem
from obligato.core.sanity_checks import SanityCheck
from obligato.languages.eventb.checks.contradictions import constant_terms
from obligato.languages.eventb.checks.hint_comments import Advice, marks, read_hints
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.checks.obligations.components import obligations_in
from obligato.languages.eventb.checks.obligations.hypotheses import stated_by
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.checks.questions import Theorem
from obligato.languages.eventb.checks.sanity_checks import behaviour_probes, tautology_probes, theorem_probes
from obligato.languages.eventb.checks.sequent import Hypothesis
from obligato.languages.eventb.engine.explore.system import System, Transition, is_whole, system_of, transition_of
from obligato.languages.eventb.rodin.evidence import Evidence, rodin_proof
from obligato.languages.eventb.semantics.typed import Component, Event, Machine
from obligato.languages.eventb.syntax.components import Snippet
from obligato.languages.eventb.syntax.formula.tree import Formula


class Duties:
    """Checks refer to this and not to their list, so that no cycle keeps an old version from being freed at once."""

    def __init__(self, component: Component) -> None:
        self.component = component
        self.parts: list[Event | None] = [None, *(component.events if isinstance(component, Machine) else ())]
        self.generated: dict[Event | None, list[Obligation]] = {}
        self.transitions: dict[Event, Transition] = {}

    def obligations_in(self, part: Event | None) -> list[Obligation]:
        if part not in self.generated:
            self.generated.setdefault(part, obligations_in(self.component, part))
        return self.generated[part]

    def steps(self) -> Iterator[object]:
        return map(self.obligations_in, self.parts)

    @cached_property
    def obligations(self) -> list[Obligation]:
        return [obligation for part in self.parts for obligation in self.obligations_in(part)]

    def system_steps(self) -> Iterator[object]:
        if isinstance(machine := self.component, Machine) and is_whole(machine):
            for event in (event for event in machine.events if event not in self.transitions):
                yield self.transitions.setdefault(event, transition_of(machine, event, self.obligations_in(event))).key

    @cached_property
    def system(self) -> System | None:
        """None when errors hide some of what the machine does."""
        list(self.system_steps())
        machine = self.component
        return system_of(machine, self.transitions) if isinstance(machine, Machine) and self.transitions else None


class Checklist:
    def __init__(self, component: Component, hints: Sequence[Snippet], evidence: Evidence) -> None:
        """`hints` are the comments in it that may hold some."""
        self.duties, self.evidence = Duties(component), evidence
        self.advice: dict[Obligation, Advice] = {}
        self.mismatches: list[Problem] = []
        if found := list(marks(hints)):
            self.advice, self.mismatches = read_hints(found, self.duties.obligations)

    @cached_property
    def checks(self) -> list[ObligationCheck]:
        duties, proof, plain = self.duties, partial(rodin_proof, self.evidence), Advice()
        return [
            ObligationCheck(o, self.advice.get(o, plain), lambda _: duties.system, proof) for o in duties.obligations
        ]

    @cached_property
    def sanity_checks(self) -> list[SanityCheck]:
        """Return all but the searches for a contradiction, which several components can share."""
        component = self.duties.component
        if not isinstance(component, Machine):
            return list(theorem_probes(component))
        system = self.duties.system
        return [*tautology_probes(component), *(behaviour_probes(component, system) if system else ())]

    @cached_property
    def theorems(self) -> list[Theorem]:
        """Return the claims that are to be proved from the axioms alone."""
        component, advice = self.duties.component, self.advice.items()
        if isinstance(component, Machine):
            first = next(event for event in component.events if event.is_initialisation)
            return [
                Theorem(Hypothesis(goal.name, goal.sequent.goal), tuple(self.advice.get(goal, Advice()).hints))
                for goal in self.duties.obligations_in(first)
            ]
        hints = {about.clause: tuple(given.hints) for about, given in advice if about.kind == "THM"}
        facts = zip(component.facts, stated_by(component), strict=True)
        return [Theorem(statement, hints.get(fact, ())) for fact, statement in facts if fact.theorem]

    @cached_property
    def constant_terms(self) -> list[Formula]:
        return constant_terms(self.duties.component, self.duties.obligations)


CHECKLISTS = Memo[Checklist]()


def checklist_for(component: Component, hints: Sequence[Snippet], evidence: Evidence) -> Checklist:
    inputs = (component, hints, evidence)
    return CHECKLISTS.get((component.syntax.extent.path, component.name), inputs, partial(Checklist, *inputs))
