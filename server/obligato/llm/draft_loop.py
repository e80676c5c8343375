"""Compiles, checks and repairs each text that an LLM drafts, and keeps the best so far."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace

from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.messages import counted, listing, shortened
from obligato.core.problems import Problem, Severity
from obligato.core.statuses import DisplayStatus
from obligato.llm.client import Client
from obligato.llm.conversation import Conversation, Refused, Reply
from obligato.llm.idleness import unconfirmed_activity
from obligato.llm.prompts import bullets, prompt
from obligato.llm.repair import LlmRepairer, failure
from obligato.repair.functions import InvalidEdit, Reach
from obligato.repair.protocol import Fix, Repairs
from obligato.requirements.document import Requirement
from obligato.requirements.traceability import trace_requirements
from obligato.verify.additions import Addition
from obligato.verify.fix_all import FixAll, Policy
from obligato.verify.repairs import FixFinder
from obligato.verify.verification import Verification

# With more failures than this, a new draft costs less than a search for each.
_MOST_REPAIRED = 8
_MOST_ASKED_ABOUT, _ROUNDS_FOR_ONE_CHECK = 3, 4
_MOST_COMPLAINTS = 8


@dataclass(frozen=True)
class Candidate:
    """Holds one draft, with what is wrong with it."""

    text: str
    errors: Sequence[str] = ()
    obstacles: Sequence[str] = ()
    """These have to be repaired before the other checks mean anything."""
    failures: Sequence[str] = ()
    idle: Sequence[str] = ()
    """These complain of code that is never reached, and of warnings."""
    statuses: Counter[DisplayStatus] = field(default_factory=Counter)
    searched_edits: Sequence[str] = ()
    """These are the titles of the fixes that the search, and not the LLM, has applied to the draft."""

    @property
    def rank(self) -> tuple[int, ...]:
        """Return a key by which the best draft sorts first."""
        return len(self.errors), len(self.obstacles), len(self.failures), len(self.idle)

    @property
    def is_usable(self) -> bool:
        return not (self.errors or self.obstacles)

    @property
    def complaints(self) -> Sequence[str]:
        return self.errors or self.obstacles or [*self.failures, *self.idle]


def _complaint(verification: Verification, problem: Problem) -> str:
    """Describe a problem for the LLM, with the line that has it."""
    source = verification.project.sources[problem.location.path]
    return f"{problem.message}, at: {shortened(source[source.line_around(problem.location.span.start)], 160)}"


def refuse_unknown(names: Sequence[str], known: Sequence[Requirement]) -> None:
    ids = [requirement.id for requirement in known]
    if unknown := [name for name in names if name not in ids]:
        raise InvalidEdit(
            f"there is no requirement {shortened(unknown[0])}: the ids are {listing(ids, limit=99) or 'none'}"
        )


class DraftLoop:
    def __init__(self, client: Client, addition: Addition, requirements: Sequence[Requirement] = ()) -> None:
        """Start a loop in which some element of the new text has to name each of the requirements."""
        self.client, self.addition, self.requirements = client, addition, requirements
        self.best: Candidate | None = None
        self.keep: Callable[[Candidate], None] = lambda _: None
        self.account: list[str] = []
        """These lines tell the user how the drafting went."""
        self._searched_edits: list[str] = []

    def errors(self, verification: Verification) -> list[str]:
        return [_complaint(verification, p) for p in self.addition.problems_in(verification) if p.is_error]

    def consider(self, candidate: Candidate) -> Candidate:
        """Keep the candidate if it is the best so far, and return it."""
        if not self.best or candidate.rank < self.best.rank:
            self.best = replace(candidate, searched_edits=tuple(self._searched_edits))
            self.keep(candidate)
        return candidate

    def _stays_inside(self, fix: Fix) -> bool:
        return all(self.addition.owns(edit.location) for edit in fix.proposal.edits)

    async def fixed(self, verification: Verification, policy: Policy) -> Verification:
        """Apply the fixes that the policy accepts, and return the verification of the result."""
        async for step in (work := FixAll(verification, policy)).steps():
            self.client.report(f"verified and applied: {step.fix.proposal.title}")
            if not step.fix.by_llm:
                self._searched_edits.append(step.fix.proposal.title)
        return work.verification

    async def compiled(self, text: str, guesses: bool = False) -> Verification:
        """Analyse a draft, and apply its static fixes. Only with `guesses` may one change a type or leave a hole."""
        verification = await self.addition.analysed(text)
        if not 0 < len(self.errors(verification)) <= _MOST_REPAIRED:
            return verification
        policy = Policy(
            lambda target: isinstance(target, Problem) and self.addition.owns(target.location),
            lambda fix: (guesses or fix.is_automatic) and self._stays_inside(fix),
            persistent=False,
        )
        return await self.fixed(verification, policy)

    async def failures(self, verification: Verification, wanted: Callable[[Check], bool] = lambda _: True) -> list[str]:
        """Decide the wanted checks of the new text, and describe those that fail."""
        checks = dict.fromkeys(filter(wanted, self.addition.checks_in(verification)))
        await verification.decide_all(checks)
        failing = [check for check in verification.worth_showing() if check in checks]
        refuted = [c for c in verification.refuted() if c in failing and not verification.verdicts[c].triage]
        await verification.each(verification.explain, refuted[:_MOST_COMPLAINTS])
        return [failure(check, verification.verdicts[check]) for check in failing]

    async def repaired(
        self, verification: Verification, wanted: Callable[[Check], bool] = lambda _: True
    ) -> Verification:
        """Repair failing checks by the search, and then by the LLM, which alone may rewrite an action."""
        if not 0 < len(await self.failures(verification, wanted)) <= _MOST_REPAIRED:
            return verification
        repairer = LlmRepairer(self.client, _ROUNDS_FOR_ONE_CHECK)

        async def helper(fix_finder: FixFinder, check: Check) -> Repairs:
            return await repairer.find(fix_finder, check) if len(repairer.asked) < _MOST_ASKED_ABOUT else Repairs()

        policy = Policy(
            lambda target: isinstance(target, Check) and self.addition.owns(target.location) and wanted(target),
            lambda fix: fix.is_automatic and self._stays_inside(fix) and (fix.by_llm or fix.reach < Reach.REWRITE),
            helper,
            persistent=False,
        )
        return await self.fixed(verification, policy)

    def omissions(self, verification: Verification) -> list[str]:
        """Describe what the draft leaves out, so that it cannot do better by saying less."""
        traces = trace_requirements(verification.analysis.contents, verification.project, self.requirements)
        return [
            f"nothing names {name}"
            for name, trace in traces.items()
            if not any(self.addition.owns(element.extent) for element in trace.elements)
        ]

    async def scored(self, verification: Verification) -> Candidate:
        """Return the draft as a candidate with all its faults, and keep it if it is the best so far."""
        addition, text = self.addition, self.addition.text_in(verification)
        if not self.errors(verification):
            await verification.each(verification.run_sanity_check, verification.analysis.sanity_checks)
        if errors := self.errors(verification):
            return self.consider(Candidate(text, errors))
        failures = await self.failures(verification)
        # The proofs can reveal a contradiction that the sanity checks alone have missed.
        await verification.find_contradictions()
        problems = addition.problems_in(verification)
        obstacles = [_complaint(verification, problem) for problem in problems if problem.code is Code.VACUOUS]
        failures += self.omissions(verification)
        idle = [_complaint(verification, p) for p in problems if p.severity is Severity.WARNING or p.unnecessary]
        idle += [
            text for sanity_check, text in unconfirmed_activity(verification) if addition.owns(sanity_check.location)
        ]
        if not failures and not all(status.passes for status in addition.statuses(verification)):
            failures.append("not every check was decided")
        return self.consider(Candidate(text, (), obstacles, failures, idle, addition.statuses(verification)))

    async def developed(self, verification: Verification) -> Candidate:
        """Repair the draft and score it. It is scored before the repair too, in case time runs out."""
        if not (candidate := await self.scored(verification)).is_usable or not candidate.failures:
            return candidate
        return await self.scored(await self.repaired(verification))

    async def develop(
        self, purpose: str, question: str, schema: type[Reply], build: Callable[[Reply], Awaitable[Candidate]]
    ) -> None:
        """Ask for drafts until one has no fault."""

        async def judge(answer: Reply) -> Candidate:
            self._searched_edits = []
            if complaints := (candidate := await build(answer)).complaints:
                unlisted = len(complaints) - _MOST_COMPLAINTS
                more = f"\nand {unlisted} more" if unlisted > 0 else ""
                raise Refused(f"{counted(len(complaints), 'fault')}\n{bullets(complaints[:_MOST_COMPLAINTS])}{more}")
            return candidate

        if best := self.best:
            if not best.complaints:
                return
            question += "\n\n" + prompt("resume", text=best.text, faults=bullets(best.complaints[:_MOST_COMPLAINTS]))
        conversation = Conversation(self.client, purpose, question, schema)
        if not await conversation.until(judge):
            self.account += conversation.account
        if self.best:
            self.account += [f"The search edited the LLM's draft: {title}." for title in self.best.searched_edits]
