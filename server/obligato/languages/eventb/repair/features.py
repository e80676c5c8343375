"""What the rules may ask about an obligation."""

from collections.abc import Iterator

from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.engine.prover.goals import split
from obligato.languages.eventb.semantics.shapes import equations, is_name
from obligato.languages.eventb.semantics.typed import Context, Machine
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import QUANTIFIERS, Op, conjuncts, preorder
from obligato.languages.eventb.syntax.formula.types import INT
from obligato.repair.protocol import Features

SHAPES = {Op.FALSITY: "false", Op.EXISTS: "existential", Op.EQUAL: "equality", Op.IN: "membership"}
SHAPES |= {Op.SUBSET: "membership", Op.FINITE: "finite"}


def features_of(obligation: Obligation) -> Features:
    return {
        "goal": set(goal_features(obligation)),
        "place": set(place_features(obligation)),
        "hypotheses": set(hypothesis_features(obligation)),
    }


def goal_features(obligation: Obligation) -> Iterator[str]:
    sequent, component = obligation.sequent, obligation.component
    goals = [part.goal for part in split(sequent)]
    yield from (SHAPES[goal.op] for goal in goals if goal.op in SHAPES)
    yield from ["false"] * any(not goal.free and not goal.bound for goal in goals)
    yield from ["quantified"] * any(node.op in QUANTIFIERS for node in preorder(sequent.goal))
    yield from ["arithmetic"] * any(goal.args and goal.args[0].type == INT for goal in goals)
    defined = {name.value for name, _ in equations(fact.formula for fact in sequent.hypotheses)}
    yield from ["defined names"] * (not defined.isdisjoint(sequent.goal.free))
    constants = {name for part in (*component.contexts, component) if isinstance(part, Context) for name in part.types}
    names = {name for name, use in sequent.goal.free.items() if is_name(use)}
    yield from ["constants only"] * (names <= constants)
    witnesses = obligation.event.witnesses if obligation.event else ()
    yield from ["no witness"] * any(w.label in names and w.formula == make.TRUTH for w in witnesses)
    yield from ["witness"] * bool(witnesses)


def place_features(obligation: Obligation) -> Iterator[str]:
    event, clause, component = obligation.event, obligation.clause, obligation.component
    if not isinstance(component, Machine):
        yield "context"
    elif not event:
        yield "variant" if clause in component.variants else "invariant"
    else:
        yield "initialisation" if event.is_initialisation else "event"


def hypothesis_features(obligation: Obligation) -> Iterator[str]:
    names = set(obligation.sequent.goal.free)
    if obligation.component.contexts:
        yield "constants"
    for fact in obligation.sequent.hypotheses:
        if any(part.op is Op.FORALL and names & part.free.keys() for part in conjuncts(fact.formula)):
            yield "universal"
