"""Small CSP# models, analysed and searched in this process."""

import pytest

from obligato.core.project import Options, Project
from obligato.core.source import Source
from obligato.core.tasks import Budget
from obligato.languages.csp.engine.assertions import decide
from obligato.languages.csp.language import Csp
from obligato.languages.registry import updated_options
from tests.runs import Checked

PATH = "m.csp"
ENGINES = pytest.mark.parametrize("patience", [10**9, 0], ids=["python", "machine code"])


def analyse(text, **options):
    return Csp().analyse(Project({PATH: Source(PATH, text)}, (PATH,), options=updated_options(Options(), options)))


def errors(text):
    """Each as (the text that it marks, message)."""
    return [(text[slice(*p.location.span)], p.message) for p in analyse(text).problems if p.is_error]


def verdicts(text, patience=500, memory=1 << 28, **options):
    """`patience` is the number of states after which the search goes on in machine code."""
    assert errors(text) == [], text
    checks, reports = analyse(text, **options).checks, {}
    for job in {check.job for check in checks}:
        reports[job] = decide(job.scope.program, job.assertions, memory, Budget(60, float("inf")), patience)
    return [reports[check.job].verdicts[check.index] for check in checks]


def valid(text, **options):
    return [{"proved": True, "refuted": False}[verdict.status] for verdict in verdicts(text, **options)]


def events(verdict):
    return [step.name for step in verdict.counterexample.trace[1:]]


def warnings(text):
    """Each as (the text that it marks, message)."""
    assert errors(text) == [], text
    return [(text[slice(*p.location.span)], p.message) for p in analyse(text).problems]


def checked(text, **options):
    return Checked({PATH: text}, **options)


def codes(run):
    return [problem["code"] for problem in run.json["diagnostics"]]
