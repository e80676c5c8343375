"""LTL assertions that only forbid some steps. A finite run breaks one, even in a model that has no end."""

from collections.abc import Callable

from obligato.core.verdicts import Counterexample
from obligato.languages.csp.engine.moves import TAU
from obligato.languages.csp.engine.system import State, System
from obligato.languages.csp.semantics.program import Tree

Test = Callable[[str | None, State], bool]
"""Of the event that has just happened, if any, and the state after it."""
CONNECTIVES: dict[str, Callable[..., bool]] = {
    "!": lambda a: not a,
    "&&": lambda a, b: a and b,
    "||": lambda a, b: a or b,
    "->": lambda a, b: b or not a,
    "<->": lambda a, b: a == b,
    "xor": lambda a, b: a != b,
}
NEAREST_STATES = 3_000


def is_timeless(formula: Tree) -> bool:
    return formula[0] in ("state", "event") or (formula[0] in CONNECTIVES and all(map(is_timeless, formula[1:])))


def forbidden_in(formula: Tree) -> Tree | None:
    """φ, for [] !φ or !<> φ where φ says nothing of time."""
    match formula:
        case ("[]", inner) if is_timeless(inner):
            return ("!", inner)
        case ("!", ("<>", tuple(inner))) if is_timeless(inner):
            return inner
    return None


def predicate_for(formula: Tree, system: System) -> Test:
    if formula[0] == "event":
        return lambda label, _: label == formula[1]
    if formula[0] == "state":
        holds = system.condition(formula[1])
        return lambda _, state: bool(holds(state))
    join, parts = CONNECTIVES[formula[0]], [predicate_for(part, system) for part in formula[1:]]
    return lambda label, state: join(*(part(label, state) for part in parts))


def nearby_breach(system: System, forbidden: Tree) -> tuple[Counterexample, int] | None:
    """A shortest run that ends in a forbidden step, and how many states were met. Raises Exhausted or Failed."""
    is_forbidden, parents = predicate_for(forbidden, system), dict[State, State | None](dict.fromkeys(system.starts))
    if first := next((state for state in parents if is_forbidden(None, state)), None):
        return system.trace(first[1], ()), len(parents)
    for state in (queue := list(parents)):
        system.spend(len(queue))
        for move, after in system.edges(state):
            if is_forbidden(None if move.kind == TAU else move.label, after):
                start, edges = system.path(parents, state)
                return system.trace(start, [*edges, (move, after)]), len(parents)
            if after not in parents and len(parents) < NEAREST_STATES:
                parents[after] = state
                queue.append(after)
    return None
