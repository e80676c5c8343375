"""Results as SARIF 2.1.0: every diagnostic, and every check that does not hold."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from obligato import __version__
from obligato.cli.exit_codes import ExitCode
from obligato.cli.output.closing_lists import closing_lists
from obligato.cli.output.json_output import accounts, print_as_json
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
from obligato.core.verdicts import Counterexample, bindings
from obligato.languages.api import names_in
from obligato.verify.fingerprints import digest, identity_of, relative
from obligato.verify.summaries import reason_for
from obligato.verify.verification import Verification

Json = dict[str, Any]
SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
ROOT = "%SRCROOT%"
# GitHub shows no more, and refuses a whole file for a result with ten times as many.
MOST_STEPS = 1_000
LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFORMATION: "note"}
# In a message, brackets make a link and braces a placeholder.
ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
MARKDOWN_LINK = re.compile(r"\[([^\]]+)\]\([^)]+\)")


def print_sarif(report: Report) -> None:
    print_as_json({"$schema": SCHEMA, "version": "2.1.0", "runs": [Run(report).whole()]})


def repository_root() -> Path:
    """Code scanning looks files up from there, in whichever folder the command ran."""
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)


def message(text: str, links: str = "") -> Json:
    return {"text": printable(text).translate(ESCAPES) + links}


def level_of(status: DisplayStatus) -> str:
    return LEVELS[status.severity or Severity.INFORMATION]


def rule(code: Code, level: str) -> Json:
    explanation = explanations()[code]
    # The links lead to other pages of the manual, which a viewer of SARIF does not have.
    meaning, remedy = (MARKDOWN_LINK.sub(r"\1", text) for text in (explanation.meaning, explanation.remedy))
    return {
        "id": code,
        "shortDescription": {"text": code.replace("-", " ").capitalize()},
        "fullDescription": {"text": meaning},
        "help": {"text": remedy, "markdown": f"{meaning}\n\n{remedy}"},
        "helpUri": reference_uri(code),
        "defaultConfiguration": {"level": level},
    }


def suppression_of(row: Row) -> Json | None:
    match row.outcome:
        case Waived():
            return {"kind": "inSource", "justification": row.check.waiver}
        case Expected():
            return {"kind": "inSource", "justification": "it is marked as invalid"}
        case InBaseline():
            return {"kind": "external", "justification": "it is in the baseline"}
        case _:
            return None


class Run:
    def __init__(self, report: Report) -> None:
        self.report, self.root = report, repository_root()
        self.owners = {check: part for part in report.verifications for check in part.all_checks}
        self.seen: Counter[str] = Counter()
        self.events = cache(events_in)

    def whole(self) -> Json:
        report = self.report
        expected = [row for row in report.rows() if isinstance(row.outcome, Expected)]
        failures = [*report.failures(), *expected]
        results = [*map(self.diagnostic, report.problems), *map(self.failure, failures)]
        levels = {result["ruleId"]: result["level"] for result in results}
        # An excused failure is only a note, but its rule keeps the level of the others.
        levels |= {row.unexcused_status.code: level_of(row.unexcused_status) for row in failures}
        names, code = sorted(levels), report.exit_code
        driver = {"name": "Obligato", "version": __version__, "rules": [rule(name, levels[name]) for name in names]}
        notes = [
            {"level": "note", "message": message(f"{title}: {entry}")}
            for title, entries in closing_lists(report)
            for entry in entries
        ]
        invocation = {"executionSuccessful": code < ExitCode.BAD_INPUT, "exitCode": code}
        return {
            "tool": {"driver": driver},
            "invocations": [invocation | {"toolExecutionNotifications": notes}],
            "properties": accounts(report),
            "originalUriBaseIds": {ROOT: {"uri": self.root.as_uri().removesuffix("/") + "/"}},
            "columnKind": "unicodeCodePoints",
            "results": [result | {"ruleIndex": names.index(result["ruleId"])} for result in results],
        }

    def diagnostic(self, problem: Problem) -> Json:
        source, span = self.report.source(problem.location), problem.location.span
        marks = [source[source.line_around(span.start)], source[span]]
        level = LEVELS[problem.severity]
        return self.result(problem.code, level, problem.message, problem.location, problem.related, marks)

    def failure(self, row: Row) -> Json:
        check, verdict, status = row.check, row.verdict, row.unexcused_status
        name, level, text = status.code, level_of(status), f"{check.name} is {status.label}: {reason_for(verdict)}"
        if suppression := suppression_of(row):
            level, text = "note", f"{text} (excused: {suppression['justification']})"
        marks = identity_of(check, self.owners[check].project, str(self.root))
        result = self.result(name, level, text, check.location, check.related, marks)
        result["locations"][0]["logicalLocations"] = [{"fullyQualifiedName": f"{check.component}/{check.name}"}]
        if (found := verdict.counterexample) and found.trace:
            result["codeFlows"] = [{"threadFlows": [{"locations": list(self.steps(check, found))[-MOST_STEPS:]}]}]
        if suppression:
            result["suppressions"] = [suppression]
        return result

    def result(self, name: Code, level: str, text: str, at: Location, notes: Sequence[Note], marks: list[str]) -> Json:
        """`marks` are what tells it from others of its rule and file, and hold no position."""
        self.seen[key := digest([name, relative(at.path, str(self.root)), *marks])] += 1
        # GitHub shows a related location only where the message links to it.
        links = "".join(f"\n[{message(note.message)['text']}]({number})" for number, note in enumerate(notes, 1))
        result = {
            "ruleId": name,
            "level": level,
            "message": message(text, links),
            "locations": [self.located(at)],
            "partialFingerprints": {"primaryLocationLineHash": f"{key}:{self.seen[key]}"},
        }
        related = [self.located(n.location) | {"id": i, "message": message(n.message)} for i, n in enumerate(notes, 1)]
        return result | {"relatedLocations": related} if related else result

    def steps(self, check: Check, found: Counterexample) -> Iterator[Json]:
        events = self.events(self.owners[check], check.location.path)
        for index, step in enumerate(found.trace):
            before = found.trace[index - 1].values if index else {}
            changes = bindings({name: value for name, value in step.values.items() if before.get(name) != value})
            text = f"{step}{': ' * bool(changes)}{changes}" + " (the loop starts here)" * (index == found.loop)
            place = check.locate(step.site) or events.get((check.component, step.name), check.location)
            yield {"location": self.located(place) | {"message": message(text)}}

    def located(self, location: Location) -> Json:
        start, end = self.report.place(location), self.report.place(location, end=True)
        path = relative(location.path, str(self.root))
        if path.split("/")[0] == ".." or os.path.isabs(path):
            artifact = {"uri": Path(location.path).as_uri()}
        else:
            artifact = {"uri": quote(os.fsencode(path)), "uriBaseId": ROOT}
        region = {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column}
        return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def events_in(verification: Verification, path: str) -> dict[tuple[str, str], Location]:
    """By component and name, for traces whose steps have no place of their own."""
    outline = names_in(verification.language, verification.analysis).outline(path)
    return {
        (top.name, one.name): one.location for top in outline for one in top.children if one.sort is SymbolKind.EVENT
    }
