"""Says what tells one failure of an assertion from another, for the baseline."""

from collections.abc import Iterable, Sequence

from obligato.core.comments import without_comments
from obligato.core.project import Project
from obligato.core.source import Location
from obligato.core.verdicts import Counterexample, Status, Verdict
from obligato.languages.csp.engine.endings import RunTimeError, Stuck
from obligato.languages.csp.semantics.program import Assertion, Program, claim_of
from obligato.languages.csp.semantics.scope import Scope
from obligato.languages.csp.semantics.trees import Tree, walk
from obligato.languages.csp.semantics.value_trees import LibraryCall, Number, Variable


def failure_signature(assertion: Assertion, verdict: Verdict, scope: Scope, project: Project) -> Sequence[str]:
    """Return the steps of the run, how it ends, and the last values of the variables that bear on it."""
    run = verdict.counterexample
    if not run:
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
    return [
        *signature,
        *(f"{name} = {run.values[name]}" for name in sorted(_relevant_variables(assertion, run, scope))),
    ]


def _relevant_variables(assertion: Assertion, run: Counterexample, scope: Scope) -> set[str]:
    """Return the variables of the claim, and those of the process that may be why the run fails.

    Any variable of a process may be why it is stuck. In another run, one that keeps its declared value is not.
    """
    program = scope.program
    bodies = [definition.body for definition in program.definitions_for(assertion.process).values()]
    used = _variables_in([assertion.process, *bodies], program)

    def keeps_declared_value(name: str) -> bool:
        is_declared_constant = isinstance(program.initial[program.variables[name].offset], Number)
        return is_declared_constant and run.trace[0].values[name] == run.values[name]

    if not isinstance(run.replay, Stuck):
        used = {name for name in used if not keeps_declared_value(name)}
    return used | _variables_in([claim_of(assertion)], program)


def _variables_in(trees: Iterable[Tree], program: Program) -> set[str]:
    offsets = set[int]()
    for part in walk(*trees):
        if isinstance(part, Variable):
            offsets.add(part.offset)
        elif isinstance(part, LibraryCall) and part.object_offset is not None:
            offsets.add(part.object_offset)
    return {name for name, variable in program.variables.items() if not offsets.isdisjoint(variable.cells)}


def _without_comments(place: Location, project: Project) -> str:
    return without_comments(project.sources[place.path][place.span])
