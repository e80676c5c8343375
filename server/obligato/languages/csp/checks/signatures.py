"""What tells one failure of an assertion from another, for the baseline."""

from collections.abc import Iterable, Sequence

from obligato.core.project import Project
from obligato.core.source import Location
from obligato.core.verdicts import Counterexample, Status, Verdict
from obligato.languages.csp.engine.endings import RunTimeError, Stuck
from obligato.languages.csp.semantics.lowering import reachable_definitions
from obligato.languages.csp.semantics.program import Assertion, Tree, size_of, walk
from obligato.languages.csp.semantics.scope import Scope
from obligato.repair.proposers.texts import COMMENT


def failure_signature(assertion: Assertion, verdict: Verdict, scope: Scope, project: Project) -> Sequence[str]:
    """Return the steps of the run, how it ends, and the last values of the variables that bear on it."""
    if not (run := verdict.counterexample):
        # An error in the initial state has no run.
        return [verdict.reason] if verdict.status is Status.UNKNOWN and verdict.states is not None else []
    signature = [step.name for step in run.trace]
    if run.loop is not None:
        signature.append(f"loop {run.loop}")
    if isinstance(run.replay, Stuck):
        signature += ["stuck", *run.replay.waiting_for]
    if isinstance(run.replay, RunTimeError):
        signature.append(run.replay.message)
        if run.replay.site >= 0:
            signature.append(_without_comments(scope.sites[run.replay.site], project))
    return [*signature, *(f"{name} = {run.values[name]}" for name in sorted(_relevant(assertion, run, scope)))]


def _relevant(assertion: Assertion, run: Counterexample, scope: Scope) -> set[str]:
    """Any variable of a process may be why it is stuck. In another run, one that keeps its declared value is not."""
    bodies = [definition.body for definition in reachable_definitions(scope, assertion.process).values()]
    used = _variables_in([assertion.process, *bodies], scope)
    if not isinstance(run.replay, Stuck):
        first, variables, initial = run.trace[0].values, scope.program.variables, scope.program.initial
        used = {name for name in used if first[name] != run.values[name] or initial[variables[name][1]][0] != "n"}
    return used | _variables_in([assertion.condition], scope)


def _variables_in(trees: Iterable[Tree], scope: Scope) -> set[str]:
    offsets = set[int]()
    for part in walk(tuple(trees)):
        if part[0] in ("cell", "row"):
            offsets.add(part[1])
        elif part[0] == "library" and "." in part[1]:
            # A method's first argument is the offset of its object.
            offsets.add(part[2][0][1])
    return {
        name
        for name, place in scope.program.variables.items()
        if any(0 <= offset - place[1] < (size_of(place) if place[0] == "row" else 1) for offset in offsets)
    }


def _without_comments(place: Location, project: Project) -> str:
    return COMMENT.sub(" ", project.sources[place.path][place.span])
