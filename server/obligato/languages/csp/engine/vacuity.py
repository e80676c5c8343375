"""Finds out whether a decided assertion has its verdict for no reason, such as a trigger that never happens."""

from typing import TypeAlias

from obligato.core.frozen import FrozenValue
from obligato.languages.csp.engine.idleness import is_idle, unassigned_variables
from obligato.languages.csp.engine.moves import TAU
from obligato.languages.csp.engine.refinement import RefinementSearch
from obligato.languages.csp.engine.system import Exhausted, Failed, System
from obligato.languages.csp.engine.tautologies import is_tautology
from obligato.languages.csp.engine.temporal import TemporalSearch
from obligato.languages.csp.semantics.formula_trees import BinaryFormula, Formula, StateAtom, UnaryFormula, negation
from obligato.languages.csp.semantics.process_trees import Call, Process
from obligato.languages.csp.semantics.program import Assertion, Implication, Program, Reaches, Refines, Satisfies
from obligato.languages.csp.semantics.trees import ModelError
from obligato.languages.csp.semantics.value_trees import TRUE, Not, Operation, Value
from obligato.search.formulas import BinaryOperator, UnaryOperator
from obligato.search.ltl import Fairness

_LEAST_ROOM = 20_000
"""The search for a trigger may visit so many states, even if the assertion itself took fewer."""


class Meaningful(FrozenValue):
    """Every trigger happens, and the verdict is not known to be the same on every model."""


class Trivial(FrozenValue):
    """The verdict is the same on every model."""


class DeadTriggers(FrozenValue):
    implications: tuple[Implication, ...]


class SpecificationDiverges(FrozenValue):
    """The specification diverges from its start, and so allows everything."""


class NoEventHappens(FrozenValue):
    """The implementation has only the empty trace, which every specification has, and no refusal was compared."""


class NothingHappens(FrozenValue):
    """The process does no visible event and changes no variable."""


class NeverAssigned(FrozenValue):
    """The assertion reads only these variables, and the text of the process assigns none of them."""

    variables: tuple[str, ...]


class Unsettled(FrozenValue):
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
    """Judge an assertion that is no refinement, and whose own search has visited so many states."""
    vacuity: Vacuity = Meaningful()
    if isinstance(assertion, Satisfies):
        vacuity = _vacuity_of_formula(system, assertion, holds, states)
    elif isinstance(assertion, Reaches):
        vacuity = _vacuity_of_goal(system, assertion, holds)
    if not isinstance(vacuity, Meaningful | Unsettled):
        return vacuity
    is_about_all_runs = not holds if isinstance(assertion, Reaches) else holds
    if is_about_all_runs and is_idle(system):
        return NothingHappens()
    if variables := unassigned_variables(system.program, assertion):
        return NeverAssigned(variables)
    return vacuity


def _vacuity_of_formula(system: System, assertion: Satisfies, holds: bool, states: int) -> Vacuity:
    """Judge a formula. A trigger is dead if the formula would hold even if nothing satisfied what follows from it."""
    formula = assertion.formula
    if not holds:
        return Trivial() if is_tautology(negation(formula)) else Meaningful()
    if is_tautology(formula, may_start_with_event=True):
        return Trivial()
    claims = [(implication, _without_consequence(formula, implication)) for implication in assertion.implications]
    vacuity = _dead_triggers(system, claims, assertion.fairness, max(_LEAST_ROOM, 2 * states))
    # That no event holds in the initial state is better told as a dead trigger, where there is one.
    if not isinstance(vacuity, DeadTriggers) and is_tautology(formula):
        return Trivial()
    return vacuity


def _vacuity_of_goal(system: System, assertion: Reaches, is_reached: bool) -> Vacuity:
    goal = StateAtom(assertion.condition)
    if not is_reached:
        return Trivial() if is_tautology(negation(goal)) else Meaningful()
    if not assertion.optimum and is_tautology(goal):
        return Trivial()
    claims: list[tuple[Implication, Formula]] = []
    for implication in assertion.implications:
        untriggered: Formula = StateAtom(TRUE)
        for copy in implication.copies:
            untriggered = BinaryFormula(BinaryOperator.AND, untriggered, _as_formula(copy.untriggered))
        claims.append((implication, UnaryFormula(UnaryOperator.ALWAYS, untriggered)))
    return _dead_triggers(system, claims, Fairness.NONE, _LEAST_ROOM)


def vacuity_of_refinement(search: RefinementSearch, assertion: Refines, holds: bool) -> Vacuity:
    if not holds:
        return Meaningful()
    program = search.implementation.program
    if _without_aliases(assertion.process, program) == _without_aliases(assertion.specification, program):
        return Trivial()
    if search.compares_divergence and search.allows_all(search.start):
        return SpecificationDiverges()
    # To refine a process that does nothing is a way to say that nothing must happen.
    allows_events = any(move.kind != TAU for state in search.start for move, _ in search.specified_edges(state))
    if allows_events and not search.has_compared_an_event and not search.has_compared_offers:
        return NoEventHappens()
    return Meaningful()


def _without_aliases(process: Process, program: Program) -> Process:
    """Follow the definitions that only call another. A circle of those is a static error, so this ends."""
    while isinstance(process, Call) and not process.arguments:
        body = program.definitions[process.name].body
        if not isinstance(body, Call):
            break
        process = body
    return process


def _dead_triggers(system: System, claims: list[tuple[Implication, Formula]], fairness: Fairness, room: int) -> Vacuity:
    """Find the dead triggers. Each implication comes with a formula that holds if its trigger is dead."""
    dead = []
    obstacle = ""
    for implication, formula in claims:
        try:
            if not TemporalSearch(system, formula, fairness, room).violation():
                dead.append(implication)
        except Exhausted as limit:
            obstacle = f"{limit} ran out in the search for a trigger"
        except (Failed, ModelError):
            obstacle = "the search for a trigger met an error"
    if dead:
        return DeadTriggers(tuple(dead))
    return Unsettled(obstacle) if obstacle else Meaningful()


def _as_formula(part: Formula | Value) -> Formula:
    return part if isinstance(part, Formula) else StateAtom(part)


def _without_consequence(formula: Formula, implication: Implication) -> Formula:
    for copy in implication.copies:
        formula = _replaced_in_formula(formula, copy.path, copy.untriggered)
    return formula


def _replaced_in_formula(formula: Formula, path: tuple[int, ...], part: Formula | Value) -> Formula:
    if not path:
        return _as_formula(part)
    match formula:
        case StateAtom():
            return StateAtom(_replaced_in_condition(formula.condition, path[1:], part))
        case UnaryFormula():
            return UnaryFormula(formula.operator, _replaced_in_formula(formula.operand, path[1:], part))
        case BinaryFormula() if path[0] == 0:
            left = _replaced_in_formula(formula.left, path[1:], part)
            return BinaryFormula(formula.operator, left, formula.right, formula.site)
        case BinaryFormula():
            right = _replaced_in_formula(formula.right, path[1:], part)
            return BinaryFormula(formula.operator, formula.left, right, formula.site)
    raise AssertionError("the path of an implication leaves its formula")


def _replaced_in_condition(condition: Value, path: tuple[int, ...], part: Formula | Value) -> Value:
    if not path and not isinstance(part, Formula):
        return part
    match condition:
        case Not():
            return Not(_replaced_in_condition(condition.operand, path[1:], part))
        case Operation() if path[0] == 0:
            left = _replaced_in_condition(condition.left, path[1:], part)
            return Operation(condition.operator, left, condition.right, condition.site)
        case Operation():
            right = _replaced_in_condition(condition.right, path[1:], part)
            return Operation(condition.operator, condition.left, right, condition.site)
    raise AssertionError("the path of an implication leaves its condition")
