"""Prints a report as SARIF 2.1.0, with a result for every diagnostic and for every check that does not hold."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from urllib.parse import quote

from obligato import __version__
from obligato.cli.exit_codes import ExitCode
from obligato.cli.output.closing_lists import closing_lists
from obligato.cli.output.json_output import Json, print_as_json, scope_as_json
from obligato.cli.report import Report, Row
from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.explanations import explanations, reference_uri
from obligato.core.messages import printable
from obligato.core.names import SymbolKind
from obligato.core.outcomes import Expected, InBaseline, Waived
from obligato.core.problems import Note, Problem, Severity
from obligato.core.source import Location
from obligato.core.statuses import DisplayStatus
from obligato.core.verdicts import Counterexample, steps_with_changes
from obligato.languages.api import names_in
from obligato.verify.fingerprints import digest_of_words, identity_of, relative
from obligato.verify.summaries import reason_for
from obligato.verify.verification import Verification

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ROOT_ID = "%SRCROOT%"
# GitHub shows no more steps than this, and refuses the whole file if a result has ten times as many.
_MAX_STEPS = 1_000
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFORMATION: "note"}
# In a SARIF message, brackets make a link and braces make a placeholder.
_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
_MARKDOWN_LINK = re.compile(r"\[([^\]]+)\]\([^)]+\)")


def print_sarif(report: Report) -> None:
    print_as_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [_RunBuilder(report).build()]})


class _RunBuilder:
    """Builds the SARIF `run` object for one report."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._root = _repository_root()
        self._verification_of = {
            check: verification for verification in report.verifications for check in verification.all_checks
        }
        self._fingerprint_counts: Counter[str] = Counter()
        self._event_locations = cache(_event_locations)

    def build(self) -> Json:
        report = self._report
        expected = [row for row in report.rows() if isinstance(row.outcome, Expected)]
        failures = [*report.failures(), *expected]
        results = [*map(self._problem_result, report.problems), *map(self._check_result, failures)]
        rule_levels = {result["ruleId"]: result["level"] for result in results}
        # An excused failure is only a note, but its rule keeps the level of the other failures.
        rule_levels |= {row.unexcused_status.code: _level(row.unexcused_status) for row in failures}
        rule_ids = sorted(rule_levels)
        rules = [_rule(rule_id, rule_levels[rule_id]) for rule_id in rule_ids]
        return {
            "tool": {"driver": {"name": "Obligato", "version": __version__, "rules": rules}},
            "invocations": [self._invocation()],
            "properties": scope_as_json(report),
            "originalUriBaseIds": {_ROOT_ID: {"uri": self._root.as_uri().removesuffix("/") + "/"}},
            "columnKind": "unicodeCodePoints",
            "results": [result | {"ruleIndex": rule_ids.index(result["ruleId"])} for result in results],
        }

    def _invocation(self) -> Json:
        exit_code = self._report.exit_code
        notifications = [
            {"level": "note", "message": _message(f"{title}: {entry}")}
            for title, entries in closing_lists(self._report)
            for entry in entries
        ]
        return {
            "executionSuccessful": exit_code < ExitCode.BAD_INPUT,
            "exitCode": exit_code,
            "toolExecutionNotifications": notifications,
        }

    def _problem_result(self, problem: Problem) -> Json:
        source = self._report.source(problem.location)
        span = problem.location.span
        identity = [source[source.line_around(span.start)], source[span]]
        level = _LEVELS[problem.severity]
        return self._result(problem.code, level, problem.message, problem.location, problem.related, identity)

    def _check_result(self, row: Row) -> Json:
        check, status = row.check, row.unexcused_status
        level = _level(status)
        text = f"{check.name} is {status.label}: {reason_for(row.verdict)}"
        suppression = _suppression(row)
        if suppression:
            level = "note"
            text += f" (excused: {suppression['justification']})"
        identity = identity_of(check, self._verification_of[check].project, str(self._root))
        result = self._result(status.code, level, text, check.location, check.related, identity)
        result["locations"][0]["logicalLocations"] = [{"fullyQualifiedName": f"{check.component}/{check.name}"}]
        counterexample = row.verdict.counterexample
        if counterexample and counterexample.trace:
            steps = list(self._flow_steps(check, counterexample))
            result["codeFlows"] = [{"threadFlows": [{"locations": steps[-_MAX_STEPS:]}]}]
        if suppression:
            result["suppressions"] = [suppression]
        return result

    def _result(
        self, code: Code, level: str, text: str, location: Location, notes: Sequence[Note], identity: list[str]
    ) -> Json:
        """Return a SARIF result.

        `identity` tells it from other results of its rule and file. It holds no position, so that the fingerprint
        survives edits that move the line.
        """
        fingerprint = digest_of_words([code, relative(location.path, str(self._root)), *identity])
        self._fingerprint_counts[fingerprint] += 1
        occurrence = self._fingerprint_counts[fingerprint]
        # GitHub shows a related location only if the message links to it.
        links = "".join(f"\n[{_escape(note.message)}]({number})" for number, note in enumerate(notes, 1))
        result: Json = {
            "ruleId": code,
            "level": level,
            "message": {"text": _escape(text) + links},
            "locations": [self._location(location)],
            "partialFingerprints": {"primaryLocationLineHash": f"{fingerprint}:{occurrence}"},
        }
        if notes:
            result["relatedLocations"] = [
                self._location(note.location) | {"id": number, "message": _message(note.message)}
                for number, note in enumerate(notes, 1)
            ]
        return result

    def _flow_steps(self, check: Check, counterexample: Counterexample) -> Iterator[Json]:
        events = self._event_locations(self._verification_of[check], check.location.path)
        for index, (step, changes) in enumerate(steps_with_changes(counterexample.trace)):
            text = f"{step}: {changes}" if changes else str(step)
            if index == counterexample.loop:
                text += " (the loop starts here)"
            location = check.locate(step.site) or events.get((check.component, step.name), check.location)
            yield {"location": self._location(location) | {"message": _message(text)}}

    def _location(self, location: Location) -> Json:
        path = relative(location.path, str(self._root))
        is_outside_root = path.split("/")[0] == ".." or os.path.isabs(path)
        if is_outside_root:
            artifact = {"uri": Path(location.path).as_uri()}
        else:
            artifact = {"uri": quote(os.fsencode(path)), "uriBaseId": _ROOT_ID}
        start = self._report.place(location)
        end = self._report.place(location, end=True)
        region = {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column}
        return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _repository_root() -> Path:
    """Return the git repository around the current folder, or else that folder.

    Code scanning looks files up from the root of the repository, in whichever folder the command ran.
    """
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / ".git").exists():
            return folder
    return here


def _escape(text: str) -> str:
    return printable(text).translate(_ESCAPES)


def _message(text: str) -> Json:
    return {"text": _escape(text)}


def _level(status: DisplayStatus) -> str:
    return _LEVELS[status.severity or Severity.INFORMATION]


def _rule(code: Code, level: str) -> Json:
    explanation = explanations()[code]
    # The links lead to other pages of the manual, which a viewer of SARIF does not have.
    meaning = _MARKDOWN_LINK.sub(r"\1", explanation.meaning)
    remedy = _MARKDOWN_LINK.sub(r"\1", explanation.remedy)
    return {
        "id": code,
        "shortDescription": {"text": code.replace("-", " ").capitalize()},
        "fullDescription": {"text": meaning},
        "help": {"text": remedy, "markdown": f"{meaning}\n\n{remedy}"},
        "helpUri": reference_uri(code),
        "defaultConfiguration": {"level": level},
    }


def _suppression(row: Row) -> Json | None:
    match row.outcome:
        case Waived():
            return {"kind": "inSource", "justification": row.check.waiver}
        case Expected():
            return {"kind": "inSource", "justification": "it is marked as invalid"}
        case InBaseline():
            return {"kind": "external", "justification": "it is in the baseline"}
        case _:
            return None


def _event_locations(verification: Verification, path: str) -> dict[tuple[str, str], Location]:
    """Return where each event of a file is, by component and name, for steps that have no location of their own."""
    outline = names_in(verification.language, verification.analysis).outline(path)
    return {
        (component.name, member.name): member.location
        for component in outline
        for member in component.children
        if member.kind is SymbolKind.EVENT
    }
