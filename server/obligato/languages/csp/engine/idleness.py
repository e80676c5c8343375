"""Recognises a process that does nothing, or nothing that an assertion looks at."""

from obligato.languages.csp.engine.moves import TAU, TICK
from obligato.languages.csp.engine.system import Failed, System
from obligato.languages.csp.semantics.formula_trees import EventAtom
from obligato.languages.csp.semantics.program import Assertion, Program, claim_and_measure
from obligato.languages.csp.semantics.trees import walk
from obligato.languages.csp.semantics.value_trees import Assignment, LibraryCall, Number, cells_in

_MOST_IDLE_STATES = 1_000


def is_idle(system: System) -> bool:
    """Return whether the process is shown to do no visible event and to change no variable."""
    seen = set(system.starts)
    queue = list(system.starts)
    for state in queue:
        try:
            edges = system.edges(state)
        except Failed:
            return False
        for move, after in edges:
            # A hidden event is something that happens, and hiding all of them is usual for `divergencefree`.
            if move.kind not in (TAU, TICK) or move.is_hidden_event or after[1] != state[1]:
                return False
            if after not in seen:
                seen.add(after)
                queue.append(after)
        if len(queue) > len(system.starts) + _MOST_IDLE_STATES:
            return False
    return True


def unassigned_variables(program: Program, assertion: Assertion) -> tuple[str, ...]:
    """Return the variables that the assertion reads, if it reads nothing else and each keeps its one initial value."""
    claims = claim_and_measure(assertion)
    if any(isinstance(part, EventAtom | LibraryCall) for part in walk(*claims)):
        return ()
    read = cells_in(*claims)
    names = tuple(name for name, variable in program.variables.items() if not read.isdisjoint(variable.cells))
    reads_a_buffer = not read <= cells_in(*program.variables.values())
    if not names or reads_a_buffer or not all(isinstance(program.initial[cell], Number) for cell in read):
        return ()
    bodies = [definition.body for definition in program.definitions_for(assertion.process).values()]
    assigned = cells_in(*(part.variable for part in walk(*bodies) if isinstance(part, Assignment)))
    return () if assigned & read else names
