"""Says what fairness a check assumes, and where the user asked for it."""

import os

from obligato.core.assumptions import Assumption, AssumptionKind
from obligato.core.project import Project
from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.options import FAIRNESS
from obligato.languages.csp.semantics.program import Satisfies
from obligato.search.ltl import Fairness


def fairness_assumed_by(check: AssertionCheck, project: Project) -> Assumption | None:
    """Return the fairness that the check's result depends on, if any.

    A fair run that breaks a formula is a run all the same, so what is meant to be invalid assumes nothing.
    """
    assertion = check.assertion
    if not isinstance(assertion, Satisfies) or assertion.fairness is Fairness.NONE or check.expected_invalid:
        return None
    description = f"{assertion.fairness} fairness, for {check.name}, from {_origin(check, project)}"
    return Assumption(AssumptionKind.FAIRNESS, check.name, check.location, description)


def _origin(check: AssertionCheck, project: Project) -> str:
    if check.marks.fairness:
        return "its mark"
    if FAIRNESS.name in project.options.set_by_flags:
        return "--fairness on the command line"
    folder = os.path.dirname(check.location.path)
    files = [path for path, names in project.settings_made.items() if FAIRNESS.name in names]
    above = [path for path in files if (folder + os.sep).startswith(os.path.dirname(path).rstrip(os.sep) + os.sep)]
    if not above:
        return "the editor's settings"
    return os.path.relpath(max(above, key=len), folder)
