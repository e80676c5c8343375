"""Writes the SMT-LIB text that asks whether some facts entail a goal."""

from collections.abc import Sequence
from functools import lru_cache

from obligato.languages.eventb.engine.encode.first_order import FirstOrder
from obligato.languages.eventb.engine.prover.lemmas import Instance, lemmas_for
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula
from obligato.smt.script import Script, merged


@lru_cache(maxsize=10_000)
def _encoded(instance: Instance, functions: frozenset[str], extensional: bool) -> Script:
    encoder = FirstOrder(functions, extensional)
    encoder.script.require(encoder.lemma(*instance))
    return encoder.script


def query(
    facts: Sequence[Formula], goal: Formula, functions: frozenset[str], rounds: int, extensional: bool = False
) -> str:
    """Return a query that is unsatisfiable only if the goal follows.

    It assumes the facts, and that the identifiers in `functions` are functions. `rounds` limits lemma instantiation.
    """
    stated = [Instance((), (), formula) for formula in (*facts, make.negation(goal))]
    instances = lemmas_for([goal, *reversed(facts)], rounds) + stated
    return merged(_encoded(one, functions.intersection(one.claim.free), extensional) for one in instances).text
