"""Writes the SMT-LIB text that asks whether some facts entail a goal."""

from collections.abc import Container, Sequence
from functools import lru_cache

from obligato.languages.eventb.engine.encode.first_order import FirstOrder
from obligato.languages.eventb.engine.prover.lemmas import Instance, lemmas_for
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula
from obligato.smt import terms
from obligato.smt.script import Script, merged

# No name of a model is spelt with a lone %.
GOAL_SWITCH = terms.Term("%goal", terms.BOOL)


@lru_cache(maxsize=10_000)
def _encoded(instance: Instance, functions: frozenset[str], extensional: bool, is_switched: bool) -> Script:
    encoder = FirstOrder(functions, extensional)
    claim = encoder.lemma(*instance)
    if is_switched:
        switch = encoder.script.call(GOAL_SWITCH.head, GOAL_SWITCH.sort)
        claim = terms.Term("=>", terms.BOOL, (switch, claim))
    encoder.script.require(claim)
    return encoder.script


def query(
    facts: Sequence[Formula],
    goal: Formula,
    functions: frozenset[str],
    rounds: int,
    extensional: bool = False,
    background: Container[Formula] | None = None,
) -> str:
    """Return a query that is unsatisfiable only if the goal follows.

    It assumes the facts, and that the identifiers in `functions` are functions. `rounds` limits lemma instantiation.
    If `background` is given, the negated goal and all the other facts count only where GOAL_SWITCH is true. So the
    solver can tell whether it needed more than the background.
    """

    def script(instance: Instance, is_switched: bool) -> Script:
        return _encoded(instance, functions.intersection(instance.claim.free), extensional, is_switched)

    scripts = [script(lemma, False) for lemma in lemmas_for([goal, *reversed(facts)], rounds)]
    scripts += [script(Instance((), (), fact), background is not None and fact not in background) for fact in facts]
    scripts.append(script(Instance((), (), make.negation(goal)), background is not None))
    return merged(scripts).text
