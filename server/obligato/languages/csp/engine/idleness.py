"""Recognises a process that does nothing, or nothing that an assertion looks at."""

from collections.abc import Iterable

from obligato.languages.csp.engine.moves import TAU, TICK
from obligato.languages.csp.engine.system import Failed, System
from obligato.languages.csp.semantics.program import Assertion, Program, Tree, size_of, walk

_MOST_IDLE_STATES = 1_000


def is_idle(system: System) -> bool:
    """Return whether the process is shown to do no visible event and to change no variable."""
    seen = set(system.starts)
    for state in (queue := list(system.starts)):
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
    measure = assertion.detail if isinstance(assertion.detail, tuple) else ()
    parts = list(walk((assertion.condition, measure)))
    if any(part[0] in ("event", "library") for part in parts):
        return ()
    read = _cells_of(part for part in parts if part[0] in ("cell", "row"))
    cells = {name: _cells_of([place]) for name, place in program.variables.items()}
    names = tuple(name for name, own in cells.items() if own & read)
    reads_a_buffer = not read <= set().union(*cells.values())
    if not names or reads_a_buffer or any(program.initial[cell][0] != "n" for cell in read):
        return ()
    bodies = tuple(definition.body for definition in program.definitions_for(assertion.process).values())
    targets = (part[1] for part in walk(bodies) if part[0] == "set")
    assigned = _cells_of({target[1] if target[0] == "at" else target for target in targets})
    return () if assigned & read else names


def _cells_of(places: Iterable[Tree]) -> set[int]:
    return {place[1] + k for place in places for k in range(size_of(place) if place[0] == "row" else 1)}
