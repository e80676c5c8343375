"""Feeds an execution to one solver, step by step, and decides its checks in order."""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from obligato.core.tasks import Budget
from obligato.core.verdicts import Counterexample, Step
from obligato.languages.uclid.engine.events import Event, EventKind
from obligato.languages.uclid.engine.execution import Execution
from obligato.languages.uclid.engine.replay import Replay, Undecided
from obligato.languages.uclid.engine.smtlib import Writer
from obligato.languages.uclid.engine.state import Primed, WasPrimed
from obligato.languages.uclid.engine.terms import Term
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.payloads import Function, Local
from obligato.languages.uclid.semantics.program import Column, Command, Program
from obligato.languages.uclid.semantics.types import BOOLEAN
from obligato.smt.session import Session
from obligato.smt.solvers import Answer

# Of the time for one check, the incremental solver gets this share, and a fresh one the rest.
_INCREMENTAL_SHARE = 0.4
GLANCE_STEPS = 2_000_000


@dataclass(frozen=True)
class Result:
    answer: Answer
    """The answer is `sat` if the check fails."""
    reason: str = ""
    counterexample: Counterexample | None = None
    skipped: bool = False


PASSED = Result(Answer.UNSAT)


class Contradiction(NamedTuple):
    """The first assumption that cannot hold with those before it."""

    step: int
    site: int
    """It is -1 if no claim of the model is to blame."""


@dataclass
class Solving:
    """A symbolic run, and the solver that is told its assumptions and asked about its checks."""

    model: Program
    command: Command
    budget: Budget
    traces: int = 0
    assumptions: list[tuple[int, Event]] = field(default_factory=list)
    """Each assumption comes with its step."""
    obstacle: str = ""
    """If it is not empty, this says why an assumption could not be given to the solver."""

    def __post_init__(self) -> None:
        self.run = Execution(self.model, dict(self.command.macros), self.traces, self.budget)
        self.terms, self.session = self.run.terms, Session()
        self.definitions: list[str] = []
        self.writer = Writer(self.terms, self._define)
        self.assumed: set[Term] = {self.terms.true}
        self.excluded: list[Term] = []
        """These are the failures that the assumptions were shown to rule out."""
        self.loops: dict[Term, dict[int, Term]] = {}
        """For the failure of a liveness check, these are its cases, by the step that the run goes back to."""

    def _define(self, command: str) -> None:
        self.definitions.append(command)
        self.session.send(command)

    def _take_in(self, assumption: Event) -> None:
        term = assumption.term
        self.obstacle = self.obstacle or term.obstacle
        if term not in self.assumed and not term.obstacle:
            self.assumed.add(term)
            self.assumptions.append((self.run.step, assumption))
            self.session.send(f"(assert {self.writer.name(term)})")

    @contextmanager
    def supposing(self, term: Term, brief: bool = False) -> Iterator[Answer]:
        """Ask whether the term can hold under the assumptions. Inside the `with`, the solver's model can be read."""
        if term is self.terms.false:
            yield Answer.UNSAT
            return
        self.session.send(f"(push)(assert {self.writer.name(term)})")
        try:
            deadline = min(self.budget.deadline, time.monotonic() + self.budget.seconds)
            share = (deadline - time.monotonic()) * _INCREMENTAL_SHARE
            answer = self.session.check(share, GLANCE_STEPS if brief else 0)
            if answer is Answer.UNKNOWN and not brief:
                answer = self.session.check(deadline - time.monotonic(), tactic="default")
            yield answer
        finally:
            self.session.send("(pop)")

    def events(self) -> Iterator[tuple[EventKind, list[Event]]]:
        """Yield the checks, and the branches, in batches that the same assumptions precede. Assert those on the way."""

        def is_new_assumption(event: Event) -> bool:
            return event.kind is EventKind.ASSUME and event.term not in self.assumed

        for assumes, group in groupby(self.run.log.take(), is_new_assumption):
            batch = list(group)
            if assumes:
                for event in batch:
                    self._take_in(event)
            else:
                for kind in (EventKind.REACH, EventKind.CHECK):
                    yield kind, [event for event in batch if event.kind is kind]

    def decide(self, sites: Collection[int], traces: bool = True) -> dict[int, Result]:
        """Take in the events of the latest step, and decide its checks.

        A site that the result does not name has passed.
        """
        results: dict[int, Result] = {}
        for kind, events in self.events():
            if kind is not EventKind.CHECK:
                continue
            failures: dict[int, Term] = {}
            for _, site, term in events:
                if site in sites and not (site in results and results[site].answer is Answer.SAT):
                    failures[site] = self.terms.any_of(failures.get(site, self.terms.false), term)
            results |= self._decide_together(failures, traces)
        return results

    def _decide_together(self, failures: dict[int, Term], traces: bool) -> dict[int, Result]:
        """Decide some checks that have the same assumptions, and return the results of those that do not pass."""
        results = {}
        for site, term in list(failures.items()):
            if term is self.terms.false or term.obstacle or self.obstacle:
                del failures[site]
                if term is not self.terms.false:
                    results[site] = Result(Answer.UNKNOWN, term.obstacle or self.obstacle, skipped=True)
        rows = self.rows() if failures and traces else []
        # Most checks pass, and one question can show that of them all.
        pending = [failures] if failures else []
        while pending:
            group = pending.pop()
            with self.supposing(self.terms.any_of(*group.values())) as answer:
                refuted = self._confirmed(group, rows) if answer is Answer.SAT else {}
            results |= refuted
            if answer is Answer.UNSAT:
                self.excluded += group.values()
            elif refuted:
                if rest := {site: term for site, term in group.items() if site not in refuted}:
                    pending.append(rest)
            elif len(group) > 1:
                pending += [{site: term} for site, term in group.items()]
            else:
                if answer is Answer.SAT:
                    reason = "a counterexample did not stand up to replay"
                else:
                    reason = f"the solver did not decide it within {self.budget.seconds:g} s"
                results |= dict.fromkeys(group, Result(Answer.UNKNOWN, reason))
        return results

    def _confirmed(self, failures: dict[int, Term], rows: Sequence[dict[str, Term]]) -> dict[int, Result]:
        """Replay the solver's model, and return a counterexample for each failure that it shows.

        Where replay cannot tell, as under a quantifier, the solver's word counts: the encoding is exact.
        """
        replay = Replay(self.session, self.writer)
        # In order, so that no value has to be followed far back.
        for step in sorted(self.run.states):
            for term in (term for store in self.run.states[step] for term in store.values()):
                replay.holds(term)
        if any(replay.holds(event.term) is False for _, event in self.assumptions):
            return {}
        truths = {site: replay.holds(term) for site, term in failures.items()}
        broken = [site for site, truth in truths.items() if truth or (truth is None and len(truths) == 1)]
        return {site: Result(Answer.SAT, counterexample=self.trace(replay, failures[site], rows)) for site in broken}

    def rows(self) -> list[dict[str, Term]]:
        """Return what a trace shows of each step, by title."""
        rows = [self._row(step) for step in range(self.run.step + 1)]
        for term in (term for row in rows for term in row.values()):
            self.writer.name(term)
        return rows

    def _row(self, step: int) -> dict[str, Term]:
        run, row = self.run, {}
        for copy, store in enumerate(run.state(step)):
            suffix = f".{copy + 1}" if run.copies > 1 else ""
            for column in self.command.columns:
                if not _is_relational(column):
                    row[column.title + suffix] = run.value(column.expression, run.view(step, copy))
                elif copy == 0:
                    row[column.title] = run.value(column.expression, run.view(step, copy))
            if not self.command.columns:
                for key, term in store.items():
                    if isinstance(key, Local):
                        row[key.name + suffix] = term
                    elif not isinstance(key, Primed | WasPrimed):
                        row[".".join(key) + suffix] = term
        if not self.command.columns:
            row |= {".".join(filter(None, (module, *path))): term for (module, path), term in run.constants.items()}
        return row

    def trace(self, replay: Replay, failure: Term, rows: Sequence[dict[str, Term]]) -> Counterexample:
        """Return the counterexample, with the value of each row in the replayed run."""
        wanted, steps = replay.indices_in(failure), []
        for step, row in enumerate(rows):
            values = dict.fromkeys(row, "?")
            for title, term in row.items():
                with suppress(Undecided):
                    values[title] = replay.show(replay.value(term), term.type, wanted)
            name = ("entry", "exit")[step] if self.command.kind == "verify" else f"step {step}"
            steps.append(Step(name, values, {}))
        loop = next((start for start, case in self.loops.get(failure, {}).items() if replay.holds(case)), None)
        return Counterexample(steps[-1].values if steps else {}, trace=tuple(steps), loop=loop)

    def consistency(self) -> Answer:
        """Return `sat` if all the assumptions so far can hold together, and `unsat` if they cannot."""
        answer = self._glance() if self.assumptions else Answer.SAT
        if answer is Answer.UNKNOWN and self.excluded:
            # A proof may have found a contradiction through the terms of its goal, at which quantifiers were
            # instantiated. The proved goals follow from the assumptions, so they change nothing else.
            self._mention(self.excluded)
            proved = self.writer.name(self.terms.negation(self.terms.any_of(*self.excluded)))
            self.session.send(f"(push)(assert {proved})")
            answer = self._glance()
            self.session.send("(pop)")
        # What cannot be run was not asserted, and might be what contradicts the rest.
        return Answer.UNKNOWN if self.obstacle and answer is Answer.SAT else answer

    def _glance(self) -> Answer:
        """Ask the solver briefly whether what it has been told can hold."""
        deadline = self.budget.within(self.budget.seconds / 10).deadline
        return self.session.check(deadline - time.monotonic(), GLANCE_STEPS)

    def _mention(self, goals: Sequence[Term]) -> None:
        """Make the solver look at each application and array cell in the goals, by saying nothing about it."""
        pending, seen = list(goals), set(goals)
        for term in pending:
            new = [arg for arg in dict.fromkeys(term.args) if arg not in seen]
            pending += new
            seen.update(new)
            if term.op in (Op.FUNCTION, Op.SELECT) and not term.free_variables:
                # No function of a model has a name with a space in it.
                name = f"mention {self.writer.sort(term.type)}"
                mention = self.terms.node(Op.FUNCTION, BOOLEAN, (term,), Function(name, ""))
                self._define(f"(assert {self.writer.name(mention)})")

    def contradiction(self) -> Contradiction:
        """Find the assumption to blame, when they cannot all hold."""
        again = Session()
        again.pending += self.definitions
        for step, event in self.assumptions:
            again.send(f"(assert {event.term.name})")
            if again.check(self.budget.deadline - time.monotonic(), GLANCE_STEPS) is Answer.UNSAT:
                return Contradiction(step, event.site)
        return Contradiction(0, -1)

    def is_possible(self, *conditions: Term) -> bool | None:
        """Return whether they can all hold under the assumptions, or None if a brief search does not tell."""
        term = self.terms.all_of(*conditions)
        if term.obstacle:
            return None
        with self.supposing(term, brief=True) as answer:
            return None if answer is Answer.UNKNOWN else answer is Answer.SAT


def _is_relational(column: Column) -> bool:
    return any(part.op is Op.TRACE for part in column.expression.walk())
