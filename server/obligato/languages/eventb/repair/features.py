"""Lists the features of an obligation by which the repair rules are chosen."""

from collections.abc import Iterator

from obligato.core.repair_rules import Features
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.engine.prover.goals import split
from obligato.languages.eventb.semantics.shapes import equations, is_name
from obligato.languages.eventb.semantics.typed import Context, Machine
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import QUANTIFIERS, Op, conjuncts, preorder
from obligato.languages.eventb.syntax.formula.types import INT

_SHAPES = {Op.FALSITY: "false", Op.EXISTS: "existential", Op.EQUAL: "equality", Op.IN: "membership"}
_SHAPES |= {Op.SUBSET: "membership", Op.FINITE: "finite"}


def features_of(obligation: Obligation) -> Features:
    return {
        "goal": set(_goal_features(obligation)),
        "place": set(_place_features(obligation)),
        "hypotheses": set(_hypothesis_features(obligation)),
    }


def _goal_features(obligation: Obligation) -> Iterator[str]:
    sequent, component = obligation.sequent, obligation.component
    goals = [part.goal for part in split(sequent)]
    yield from (_SHAPES[goal.op] for goal in goals if goal.op in _SHAPES)
    if any(not goal.free and not goal.bound for goal in goals):
        yield "false"
    if any(node.op in QUANTIFIERS for node in preorder(sequent.goal)):
        yield "quantified"
    if any(goal.args and goal.args[0].type == INT for goal in goals):
        yield "arithmetic"
    defined = {name.value for name, _ in equations(fact.formula for fact in sequent.hypotheses)}
    if not defined.isdisjoint(sequent.goal.free):
        yield "defined names"
    constants = {name for part in (*component.contexts, component) if isinstance(part, Context) for name in part.types}
    names = {name for name, use in sequent.goal.free.items() if is_name(use)}
    if names <= constants:
        yield "constants only"
    witnesses = obligation.event.witnesses if obligation.event else ()
    if any(witness.label in names and witness.formula == make.TRUTH for witness in witnesses):
        yield "no witness"
    if witnesses:
        yield "witness"


def _place_features(obligation: Obligation) -> Iterator[str]:
    event, clause, component = obligation.event, obligation.clause, obligation.component
    if not isinstance(component, Machine):
        yield "context"
    elif not event:
        yield "variant" if clause in component.variants else "invariant"
    else:
        yield "initialisation" if event.is_initialisation else "event"


def _hypothesis_features(obligation: Obligation) -> Iterator[str]:
    names = set(obligation.sequent.goal.free)
    if obligation.component.contexts:
        yield "constants"
    for fact in obligation.sequent.hypotheses:
        if any(part.op is Op.FORALL and names & part.free.keys() for part in conjuncts(fact.formula)):
            yield "universal"
