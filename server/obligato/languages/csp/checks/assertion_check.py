"""Presents an `#assert` as a check, and groups the assertions that one search decides."""

import os
import pickle
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property, partial

from obligato.core.check_groups import Summary
from obligato.core.checks import Check, Element
from obligato.core.digests import digest
from obligato.core.outcomes import Outcomes
from obligato.core.problems import Note, QuickFix
from obligato.core.project import Project
from obligato.core.source import Location
from obligato.core.statuses import DisplayStatus, worst
from obligato.core.tasks import Task
from obligato.core.verdicts import Status, Verdict
from obligato.languages.csp.checks.signatures import failure_signature
from obligato.languages.csp.engine import assertions
from obligato.languages.csp.semantics.lowering import program_for
from obligato.languages.csp.semantics.program import Assertion, Reaches, Refines, claim_of
from obligato.languages.csp.semantics.scope import Scope
from obligato.languages.csp.syntax import ast
from obligato.languages.csp.syntax.marks import Marks, expecting_invalid
from obligato.repair.proposers.texts import Texts
from obligato.syntax.trees import Node

_UNMARKED_GOAL = "the state may be one to avoid: if it is a goal, mark the assertion 'expect valid'"


class Job:
    """A job holds the assertions that one search decides."""

    def __init__(self, scope: Scope, project: Project, root: str) -> None:
        self.scope = scope
        self.project = project
        self.root = root
        self.assertions: list[Assertion] = []

    @cached_property
    def task(self) -> Task[assertions.Report]:
        trees = [tree for assertion in self.assertions for tree in (assertion.process, claim_of(assertion))]
        packed = pickle.dumps((program_for(self.scope, *trees), self.assertions, self.project.options.memory << 20))
        return Task(digest(packed), partial(assertions.perform, packed))


class AssertionCheck(Check):
    def __init__(
        self, node: ast.Assertion, assertion: Assertion, marks: Marks, job: Job, location: Location, foreign: str
    ) -> None:
        """Add the assertion to the job, unless it needs `foreign`, which is a name from an unsupported library."""
        self.node = node
        self.assertion = assertion
        self.marks = marks
        self.job = job
        self.location = location
        self.foreign = foreign
        self.source = job.project.sources[node.path]
        self.index = len(job.assertions)
        """This is the place of its verdict in the job's report."""
        self.component = os.path.basename(job.root)
        self.kind = assertion.kind.value
        self.name = self.goal
        self.related = () if location == node.location else (Note(node.location, "the assertion"),)
        self.expected_invalid = marks.expected == "invalid"
        self.doubt = _UNMARKED_GOAL if isinstance(assertion, Reaches) and not marks.expected else ""
        if not foreign:
            job.assertions.append(assertion)

    @cached_property
    def goal(self) -> str:
        return " ".join(self.source.text[self.node.process.start : self.node.end].split())

    @property
    def heading(self) -> str:
        """Return the asserted process, as it is written."""
        return " ".join(self.source[self.node.process.location.span].split())

    @property
    def identity(self) -> Hashable:
        return self.job.root, self.node.path, self.goal, self.expected_invalid

    @property
    def specification(self) -> Mapping[str, str]:
        if not isinstance(self.assertion, Refines):
            return {}
        scope, texts = self.job.scope, Texts(self.job.project)
        implementing = scope.program.definitions_for(self.assertion.process)
        specifying = scope.program.definitions_for(self.assertion.specification)
        return {name: texts.plain(scope.symbols[name].declaration) for name in specifying if name not in implementing}

    @cached_property
    def task(self) -> Task[Verdict] | Verdict:
        if self.foreign:
            return Verdict(Status.SKIPPED, f"it needs {self.foreign}, from a C# library that is not supported")
        return self.job.task.picking(lambda report: report.verdicts[self.index])

    def statement(self) -> list[str]:
        return [self.goal]

    def locate(self, site: int) -> Location | None:
        return self.job.scope.sites[site] if site >= 0 else None

    def failure_signature(self, verdict: Verdict) -> Sequence[str]:
        return failure_signature(self.assertion, verdict, self.job.scope, self.job.project)

    def quick_fixes(self, verdict: Verdict) -> Sequence[QuickFix]:
        markable = verdict.status is Status.REFUTED and not self.expected_invalid and not self.related
        return [expecting_invalid(self.source, self.node)] if markable else []


def elements_of(declarations: Sequence[Node], is_checked: bool, checks: Sequence[AssertionCheck]) -> Iterator[Element]:
    """Yield the elements that requirements can be traced to. The assertions that name an element speak for it."""
    mentions = defaultdict(list)
    for check in checks:
        for word in {part.text for part in check.node.walk()}:
            mentions[word].append(check.location)
    for node in declarations:
        name = "".join(part.text for part in node.name_tokens[-1:])
        users = mentions[name] if name else []
        is_declaration = not isinstance(node, ast.Assertion | ast.Definition) and not users
        yield Element(name, node.location, is_checked, tuple(users), is_declaration=is_declaration)
        events = (prefix.event for prefix in node.find_all(ast.Prefix))
        yield from (Element(event.name.text, event.location, is_checked) for event in events)


def summary_of(checks: Sequence[AssertionCheck], outcomes: Outcomes) -> Summary:
    """Summarise the worst of the checks. An included file's assertion has one for each model that includes it."""
    shown = worst(map(outcomes.status, checks))
    check = next(check for check in checks if outcomes.status(check) is shown)
    verdict = outcomes.verdicts.get(check)
    if not verdict:
        return Summary(shown, "checking")
    if verdict.status not in (Status.PROVED, Status.REFUTED):
        return Summary(shown, f"{shown.label}: {verdict.reason}")
    answer = "valid" if verdict.status is Status.PROVED else "invalid"
    remarks = {
        DisplayStatus.EXPECTED: ", as expected",
        DisplayStatus.UNEXPECTEDLY_VALID: ", but expected to be invalid",
    }
    return Summary(shown, f"{answer}{remarks.get(shown, '')}: {verdict.reason}")
