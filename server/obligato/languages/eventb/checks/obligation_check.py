"""A proof obligation as a check."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial

from obligato.core.checks import Check
from obligato.core.problems import Note
from obligato.core.source import Location
from obligato.core.tasks import Budget, Task
from obligato.core.verdicts import Counterexample, Status, Triage, Verdict
from obligato.languages.eventb.checks.hint_comments import Advice
from obligato.languages.eventb.checks.jobs import Job
from obligato.languages.eventb.checks.obligations.obligation import CONVERGENCE, Obligation
from obligato.languages.eventb.checks.sequent import digest
from obligato.languages.eventb.engine.explore.system import System
from obligato.languages.eventb.engine.prover.goals import split
from obligato.languages.eventb.semantics.typed import Machine
from obligato.languages.eventb.syntax.formula.lexicon import displayable
from obligato.languages.eventb.syntax.formula.printer import show
from obligato.languages.eventb.syntax.formula.tree import NOWHERE

DEFINEDNESS = ("WD", "WWD", "VWD")
REFINEMENT = ("GRD", "MRG", "SIM", "EQL", "WWD", "WFIS")
ROLES = {"INV": "invariant", "GRD": "abstract guard", "SIM": "abstract action", "VAR": "variant", "NAT": "variant"}


class ObligationCheck(Check):
    is_sequent = True

    def __init__(
        self,
        obligation: Obligation,
        advice: Advice,
        system: Callable[[Machine], System | None],
        foreign_proof: Callable[[Obligation], str] = lambda _: "",
    ) -> None:
        self.obligation, self.advice, self.system, self.foreign_proof = obligation, advice, system, foreign_proof
        self.component, self.name, self.kind = obligation.component.name, obligation.name, obligation.kind
        self.location, self.waiver, self.sequent = obligation.mark, advice.waiver, obligation.sequent
        self.urgency = 0 if self.kind in DEFINEDNESS else 1 if obligation.glues else 2
        self.extent = obligation.event.syntax.extent if obligation.event and obligation.event.syntax else None
        self.is_about_definedness = self.kind in DEFINEDNESS
        self.is_about_refinement = self.kind in REFINEMENT or obligation.glues
        if (clause := obligation.clause) and clause.element and clause.mark != obligation.mark:
            text = " ".join(clause.element.formula.text.split())
            message = f"{ROLES.get(self.kind, 'inherited')} {clause.label}: {text}"
            self.related = (Note(clause.element.formula.location, displayable(message)),)

    @cached_property
    def imported(self) -> str:  # type: ignore[override]
        return self.foreign_proof(self.obligation)

    @cached_property
    def goal(self) -> str:
        if self.kind == CONVERGENCE and (event := self.obligation.event) and event.syntax:
            return f"{event.name} is {event.syntax.convergence.name.lower()}"
        return show(self.sequent.goal)

    @property
    def heading(self) -> str:
        event = self.obligation.event
        return event.name if event else "invariants" if isinstance(self.obligation.component, Machine) else "axioms"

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
        return Job(self.sequent, goal_is_defined, self.obligation.complete, tuple(self.advice.hints))

    def key(self, purpose: str) -> str:
        job = self.job
        hinted = (formula.wording for hint in job.hints for formula in hint.formulas)
        return digest([purpose, self.sequent.key, repr((job.goal_is_defined, job.complete, job.hints)), *hinted])

    @cached_property
    def task(self) -> Task[Verdict] | Verdict:
        if (event := self.obligation.event) and not event.intact:
            return Verdict(Status.SKIPPED, f"errors hide some of what {event.name} does")
        if self.obligation.obstacle:
            return Verdict(Status.UNKNOWN, self.obligation.obstacle)
        return Task(self.key("decide"), self.job.decide, self.advice.seconds)

    def triage(self) -> Task[Triage]:
        from obligato.languages.eventb.engine.explore import triage

        component, event = self.obligation.component, self.obligation.event
        if not isinstance(component, Machine) or not (system := self.system(component)):
            answer = triage.HIDDEN if isinstance(component, Machine) else triage.IN_CONTEXT
            return Task(answer.summary, partial(triage.known, answer))
        name = event.name if event else None
        return Task(self.key(f"triage {system.key} {name}"), partial(triage.triage, system, name, self.sequent))

    def unsat_core(self) -> Task[tuple[str, ...] | None]:
        return Task(self.key("needs"), self.job.needs, self.advice.seconds, checks=3)

    def culprit(self, counterexample: Counterexample) -> Location | None:
        if not (clause := self.obligation.clause) or not clause.element:
            return None
        span, text = split(self.sequent)[counterexample.part_index].goal.span, clause.element.formula
        return text.location if span == NOWHERE else text.locate(span)

    def failure_signature(self, verdict: Verdict) -> Sequence[str]:
        """Leave out the run, since which one is found first depends on the time that triage is given."""
        return [verdict.counterexample.false_part] if verdict.counterexample else []

    def statement(self) -> list[str]:
        width = max((len(hypothesis.title) for hypothesis in self.sequent.hypotheses), default=1)
        lines = [f"{hypothesis.title:{width}}  {hypothesis.text}" for hypothesis in self.sequent.hypotheses]
        return [*lines, f"{'⊢':{width}}  {self.goal}"]

    def smt_lib(self) -> str:
        from obligato.languages.eventb.engine.prover.portfolio import GLANCE, Prover

        queries = []
        for part in split(self.sequent):
            text = Prover(self.sequent.hypotheses, part, Budget.of(0), []).text(GLANCE)
            queries.append(f"; unsat proves: {show(part.goal)}\n(set-logic UFNIA)\n{text}\n(check-sat)")
        return "\n(reset)\n".join(queries)

    def follows_from(self, other: Check) -> bool:
        if not isinstance(other, ObligationCheck) or isinstance(self.task, Verdict):
            return False
        formulas = {hypothesis.formula for hypothesis in self.sequent.hypotheses}
        return self.sequent.goal == other.sequent.goal and all(h.formula in formulas for h in other.sequent.hypotheses)
