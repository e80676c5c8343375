"""Presents a proof obligation as a `Check`, which the scheduler runs and the editor and reports show."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from obligato.core.checks import Check
from obligato.core.digests import digest_of_parts
from obligato.core.lazy import lazy_module
from obligato.core.problems import Note
from obligato.core.source import Location
from obligato.core.tasks import Budget, Task
from obligato.core.verdicts import Counterexample, Status, Triage, Verdict
from obligato.languages.eventb.checks.hint_comments import HintSet
from obligato.languages.eventb.checks.jobs import decide_obligation, find_unsat_core
from obligato.languages.eventb.checks.obligations.obligation import CONVERGENCE, Obligation
from obligato.languages.eventb.checks.questions import Job
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.engine.prover.goals import split
from obligato.languages.eventb.semantics.typed import Machine
from obligato.languages.eventb.syntax.formula.lexicon import displayable
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import NOWHERE

if TYPE_CHECKING:
    from obligato.languages.eventb.engine.explore import triage
    from obligato.languages.eventb.engine.prover import portfolio
else:
    triage = lazy_module("obligato.languages.eventb.engine.explore.triage")
    portfolio = lazy_module("obligato.languages.eventb.engine.prover.portfolio")

_DEFINEDNESS_KINDS = ("WD", "WWD", "VWD")
_REFINEMENT_KINDS = ("GRD", "MRG", "SIM", "EQL", "WWD", "WFIS")
_ROLES = {"INV": "invariant", "GRD": "abstract guard", "SIM": "abstract action", "VAR": "variant", "NAT": "variant"}


class ObligationCheck(Check):
    is_sequent = True

    def __init__(
        self,
        obligation: Obligation,
        hint_set: HintSet,
        system: Callable[[Machine], System | None],
        foreign_proof: Callable[[Obligation], str] = lambda _: "",
    ) -> None:
        self.obligation = obligation
        self.hint_set = hint_set
        self.system = system
        self.foreign_proof = foreign_proof
        self.component = obligation.component.name
        self.name = obligation.name
        self.kind = obligation.kind
        self.location = obligation.location
        self.waiver = hint_set.waiver
        self.sequent = obligation.sequent
        self.urgency = _urgency(obligation)
        self.extent = obligation.event.syntax.extent if obligation.event and obligation.event.syntax else None
        self.is_about_definedness = self.kind in _DEFINEDNESS_KINDS
        self.is_about_refinement = self.kind in _REFINEMENT_KINDS or obligation.glues
        clause = obligation.clause
        if clause and clause.element and clause.location != obligation.location:
            text = " ".join(clause.element.formula.text.split())
            message = f"{_ROLES.get(self.kind, 'inherited')} {clause.label}: {text}"
            self.related = (Note(clause.element.formula.location, displayable(message)),)

    @cached_property
    def imported(self) -> str:  # type: ignore[override]
        return self.foreign_proof(self.obligation)

    @cached_property
    def goal(self) -> str:
        event = self.obligation.event
        if self.kind == CONVERGENCE and event and event.syntax:
            return f"{event.name} is {event.syntax.convergence.name.lower()}"
        return show(self.sequent.goal)

    @property
    def heading(self) -> str:
        if self.obligation.event:
            return self.obligation.event.name
        return "invariants" if isinstance(self.obligation.component, Machine) else "axioms"

    def hypotheses(self) -> list[tuple[str, str]]:
        return [(hypothesis.title, hypothesis.text) for hypothesis in self.sequent.hypotheses]

    @property
    def claim(self) -> str:
        return self.obligation.clause.formula.key if self.obligation.clause else ""

    @property
    def specification(self) -> Mapping[str, str]:
        events = self.obligation.event.abstract if self.obligation.event and self.is_about_refinement else ()
        return {f"the abstract {event.name}": " ".join(a.formula.key for a in event.actions) for event in events}

    @cached_property
    def job(self) -> Job:
        goal_is_defined = self.obligation.goal.defined_by is not None
        return Job(self.sequent, goal_is_defined, self.obligation.complete, tuple(self.hint_set.hints))

    def key(self, purpose: str) -> str:
        """Return a cache key that covers everything on which the prover's answer depends."""
        job = self.job
        hinted = (formula.wording for hint in job.hints for formula in hint.formulas)
        return digest_of_parts(
            [purpose, self.sequent.key, repr((job.goal_is_defined, job.complete, job.hints)), *hinted]
        )

    @cached_property
    def task(self) -> Task[Verdict] | Verdict:
        event = self.obligation.event
        if event and not event.intact:
            return Verdict(Status.SKIPPED, f"errors hide some of what {event.name} does")
        if self.obligation.obstacle:
            return Verdict(Status.UNKNOWN, self.obligation.obstacle)
        return Task(self.key("decide"), partial(decide_obligation, self.job), self.hint_set.seconds)

    def triage(self) -> Task[Triage]:
        component, event = self.obligation.component, self.obligation.event
        system = self.system(component) if isinstance(component, Machine) else None
        if not system:
            answer = triage.HIDDEN if isinstance(component, Machine) else triage.IN_CONTEXT
            return Task(answer.summary, partial(triage.known, answer))
        name = event.name if event else None
        return Task(self.key(f"triage {system.key} {name}"), partial(triage.triage, system, name, self.sequent))

    def unsat_core(self) -> Task[tuple[str, ...] | None]:
        return Task(self.key("needs"), partial(find_unsat_core, self.job), self.hint_set.seconds, checks=3)

    def culprit(self, counterexample: Counterexample) -> Location | None:
        clause = self.obligation.clause
        if not clause or not clause.element:
            return None
        span = split(self.sequent)[counterexample.part_index].goal.span
        text = clause.element.formula
        return text.location if span == NOWHERE else text.locate(span)

    def failure_signature(self, verdict: Verdict) -> Sequence[str]:
        """Return only the false subgoal. Which run is found first depends on the time that triage is given."""
        return [verdict.counterexample.false_part] if verdict.counterexample else []

    def statement(self) -> list[str]:
        width = max((len(hypothesis.title) for hypothesis in self.sequent.hypotheses), default=1)
        lines = [f"{hypothesis.title:{width}}  {hypothesis.text}" for hypothesis in self.sequent.hypotheses]
        return [*lines, f"{'⊢':{width}}  {self.goal}"]

    def smt_lib(self) -> str:
        queries = []
        for part in split(self.sequent):
            text = portfolio.Prover(self.sequent.hypotheses, part, Budget.of(0), []).text(portfolio.FAST)
            queries.append(f"; unsat proves: {show(part.goal)}\n(set-logic UFNIA)\n{text}\n(check-sat)")
        return "\n(reset)\n".join(queries)

    def follows_from(self, other: Check) -> bool:
        if not isinstance(other, ObligationCheck) or isinstance(self.task, Verdict):
            return False
        formulas = {hypothesis.formula for hypothesis in self.sequent.hypotheses}
        return self.sequent.goal == other.sequent.goal and all(h.formula in formulas for h in other.sequent.hypotheses)


def _urgency(obligation: Obligation) -> int:
    """Rank well-definedness first, then gluing invariants, then all other obligations."""
    if obligation.kind in _DEFINEDNESS_KINDS:
        return 0
    return 1 if obligation.glues else 2
