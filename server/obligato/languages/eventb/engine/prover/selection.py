"""Picks the hypotheses that are likely to matter. Leaving one out can lose a proof, but cannot make a false one."""

from collections import Counter
from collections.abc import Sequence

from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.syntax.formula.tree import Formula, Op

# How much commoner than a fact's rarest name another may be, and still bring the fact in.
_TOLERANCE = 2.0


def _names_in(formula: Formula) -> set[str]:
    names = {name for name, use in formula.free.items() if is_name(use)}
    return names or set(formula.free)


def relevant(facts: Sequence[Formula], seeds: Sequence[Formula], relevance_depth: int) -> list[Formula]:
    """Return the facts that are relevant to the seeds, in their own order.

    Depth 0 takes the facts about nothing but the seeds' names. Each further depth follows rare names one step.
    """
    names = [_names_in(fact) for fact in facts]
    uses = Counter(name for mentioned in names for name in mentioned)
    known = {name for seed in seeds for name in seed.free}
    chosen: set[int] = set()
    for step in range(relevance_depth + 1):
        for index, (fact, mentioned) in enumerate(zip(facts, names, strict=True)):
            rarest = min((uses[name] for name in mentioned), default=0)
            linked = step > 0 and any(uses[name] <= _TOLERANCE * rarest for name in mentioned & known)
            if linked or mentioned <= known or _declares(fact, known):
                chosen.add(index)
        known = known.union(*(facts[index].free for index in chosen))
    return [fact for index, fact in enumerate(facts) if index in chosen]


def _declares(fact: Formula, names: set[str]) -> bool:
    """Return whether the fact gives the type or the value of one of the names."""
    if fact.op is Op.PARTITION:
        return not names.isdisjoint(fact.free)
    return fact.op in (Op.IN, Op.SUBSET, Op.EQUAL) and fact.args[0].op is Op.IDENTIFIER and fact.args[0].value in names
