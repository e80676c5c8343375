"""Small models, analysed and decided in this process."""

from pathlib import Path

from obligato.core.project import Project
from obligato.core.source import Source
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.languages.eventb.language import EventB

EXAMPLES = Path(__file__).parents[1] / "examples"
BROKEN_BRIDGE = (EXAMPLES / "bridge-broken/bridge.eventb").read_text("utf-8")
PATH = "m.eventb"


def project_of(files):
    files = {PATH: files} if isinstance(files, str) else files
    return Project({path: Source(path, text) for path, text in files.items()}, tuple(files))


def analyse(files):
    return EventB().analyse(project_of(files))


def errors(files):
    """Each as (code, the text that it marks, message)."""
    analysis = analyse(files)
    marked = [(p, analysis.project.sources[p.location.path][p.location.span]) for p in analysis.problems]
    return [(problem.code, text, problem.message) for problem, text in marked if problem.is_error]


def checks(files):
    assert errors(files) == []
    return {check.name: check for check in analyse(files).checks}


def goals(files, component=None):
    assert errors(files) == []
    return {check.name: check.goal for check in analyse(files).checks if component in (None, check.component)}


def run(task):
    # The clock is far off, so that a slow machine changes no result.
    if isinstance(task, Verdict):
        return task
    result = task.run(Budget(10, float("inf")))
    return task.pick(result) if task.pick else result


def theorem(claim, constants="", axioms=(), comment=""):
    facts = "".join(f"@axm{number} {axiom}\n" for number, axiom in enumerate(axioms, 1))
    declared = f"constants {constants}" * bool(constants)
    return f"context c sets S T {declared}\naxioms\n{facts}{comment}\ntheorem @thm {claim}\nend"


def decided(claim, constants="", axioms=(), kind="THM", comment=""):
    return run(checks(theorem(claim, constants, axioms, comment))[f"thm/{kind}"].task)


def machine(variables, invariants, initialisation, events, context=""):
    facts = "".join(f"  @inv{number} {invariant}\n" for number, invariant in enumerate(invariants, 1))
    opening = f"context c {context} end\nmachine m sees c" if context else "machine m"
    start = f"event INITIALISATION then @act {initialisation} end"
    return f"{opening}\nvariables {variables}\ninvariants\n{facts}events\n{start}\n{events}\nend\n"
