"""Asks whether an assertion that has its verdict has it for no reason."""

from dataclasses import dataclass
from typing import TypeAlias

from obligato.languages.csp.engine.idleness import is_idle, unassigned_variables
from obligato.languages.csp.engine.moves import TAU
from obligato.languages.csp.engine.refinement import Refinement
from obligato.languages.csp.engine.system import Exhausted, Failed, System
from obligato.languages.csp.engine.tautologies import is_tautology
from obligato.languages.csp.engine.temporal import Temporal
from obligato.languages.csp.semantics.program import TRUE, Assertion, Implication, ModelError, Program, Tree

_LEAST_ROOM = 20_000
"""How many states the search for a trigger may visit, if the assertion itself took fewer."""


@dataclass(frozen=True)
class Meaningful:
    """Every trigger happens, and the verdict is not known to be the same on every model."""


@dataclass(frozen=True)
class Trivial:
    """The verdict is the same on every model."""


@dataclass(frozen=True)
class DeadTriggers:
    implications: tuple[Implication, ...]


@dataclass(frozen=True)
class SpecificationDiverges:
    """It does so from the start, and so allows everything."""


@dataclass(frozen=True)
class NoEventHappens:
    """The implementation has only the empty trace, which every specification has, and no refusal was compared."""


@dataclass(frozen=True)
class NothingHappens:
    """The process does no visible event and changes no variable."""


@dataclass(frozen=True)
class NeverAssigned:
    """The assertion reads only these variables, and the text of the process assigns none of them."""

    variables: tuple[str, ...]


@dataclass(frozen=True)
class Unsettled:
    reason: str


Vacuity: TypeAlias = (
    Meaningful
    | Trivial
    | DeadTriggers
    | SpecificationDiverges
    | NoEventHappens
    | NothingHappens
    | NeverAssigned
    | Unsettled
)


def vacuity_of(system: System, assertion: Assertion, holds: bool, states: int) -> Vacuity:
    """The assertion is no refinement, and its search has visited so many states."""
    found: Vacuity = Meaningful()
    if assertion.kind == "ltl":
        found = _vacuity_of_formula(system, assertion, holds, states)
    elif assertion.kind == "reaches":
        found = _vacuity_of_goal(system, assertion, holds)
    if not isinstance(found, Meaningful | Unsettled):
        return found
    is_about_all_runs = holds != (assertion.kind == "reaches")
    if is_about_all_runs and is_idle(system):
        return NothingHappens()
    if variables := unassigned_variables(system.program, assertion):
        return NeverAssigned(variables)
    return found


def _vacuity_of_formula(system: System, assertion: Assertion, holds: bool, states: int) -> Vacuity:
    """A trigger is dead if the formula would hold even if nothing could satisfy what follows from it."""
    formula = assertion.condition
    if not holds:
        return Trivial() if is_tautology(("!", formula)) else Meaningful()
    if is_tautology(formula, may_start_with_event=True):
        return Trivial()
    claims = [(implication, _without_consequence(formula, implication)) for implication in assertion.implications]
    found = _dead_triggers(system, claims, assertion.detail, max(_LEAST_ROOM, 2 * states))
    # That no event holds in the initial state is better told as a dead trigger, where there is one.
    return Trivial() if not isinstance(found, DeadTriggers) and is_tautology(formula) else found


def _vacuity_of_goal(system: System, assertion: Assertion, is_reached: bool) -> Vacuity:
    goal = ("state", assertion.condition)
    if not is_reached:
        return Trivial() if is_tautology(("!", goal)) else Meaningful()
    if assertion.detail is None and is_tautology(goal):
        return Trivial()
    claims = []
    for implication in assertion.implications:
        untriggered: Tree = ("state", TRUE)
        for _, value in implication.untriggered:
            untriggered = ("&&", untriggered, ("state", value))
        claims.append((implication, ("[]", untriggered)))
    return _dead_triggers(system, claims, "none", _LEAST_ROOM)


def vacuity_of_refinement(refinement: Refinement, assertion: Assertion, holds: bool) -> Vacuity:
    if not holds:
        return Meaningful()
    program = refinement.implementation.program
    if _without_aliases(assertion.process, program) == _without_aliases(assertion.condition, program):
        return Trivial()
    if refinement.model == "FD" and refinement.allows_all(refinement.start):
        return SpecificationDiverges()
    # To refine a process that does nothing is a way to say that nothing must happen.
    allows_events = any(move.kind != TAU for state in refinement.start for move, _ in refinement.offers(state))
    if allows_events and not refinement.has_compared_an_event and not refinement.has_compared_offers:
        return NoEventHappens()
    return Meaningful()


def _without_aliases(call: Tree, program: Program) -> Tree:
    """A circle of aliases is a static error, so this ends."""
    while not call[2] and (body := program.definitions[call[1]].body)[0] == "call":
        call = body
    return call


def _dead_triggers(system: System, claims: list[tuple[Implication, Tree]], fairness: str, room: int) -> Vacuity:
    """Each claim is a formula that holds if the trigger of its implication is dead."""
    dead, obstacle = [], ""
    for implication, formula in claims:
        try:
            if not Temporal(system, formula, fairness, room).violation():
                dead.append(implication)
        except Exhausted as limit:
            obstacle = f"{limit} ran out in the search for a trigger"
        except (Failed, ModelError):
            obstacle = "the search for a trigger met an error"
    if dead:
        return DeadTriggers(tuple(dead))
    return Unsettled(obstacle) if obstacle else Meaningful()


def _without_consequence(formula: Tree, implication: Implication) -> Tree:
    for path, untriggered in implication.untriggered:
        formula = _replaced(formula, path, untriggered)
    return formula


def _replaced(tree: Tree, path: tuple[int, ...], part: Tree) -> Tree:
    if not path:
        return part
    index = path[0]
    return (*tree[:index], _replaced(tree[index], path[1:], part), *tree[index + 1 :])
