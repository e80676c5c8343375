"""Picks the hypotheses that are likely to matter."""

from collections import Counter
from collections.abc import Sequence

from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.syntax.formula.tree import Formula, Op

# How much commoner than a fact's rarest name another may be, and still bring the fact in.
TOLERANCE = 2.0


def names_in(formula: Formula) -> set[str]:
    names = {name for name, use in formula.free.items() if is_name(use)}
    return names or set(formula.free)


def relevant(facts: Sequence[Formula], seeds: Sequence[Formula], ring: int) -> list[Formula]:
    """Ring 0 is the facts about nothing but the seeds' names. Each further ring follows rare names one step."""
    names = [names_in(fact) for fact in facts]
    uses = Counter(name for mentioned in names for name in mentioned)
    known = {name for seed in seeds for name in seed.free}
    chosen: set[int] = set()
    for step in range(ring + 1):
        for index, (fact, mentioned) in enumerate(zip(facts, names, strict=True)):
            rarest = min((uses[name] for name in mentioned), default=0)
            linked = step and any(uses[name] <= TOLERANCE * rarest for name in mentioned & known)
            if linked or mentioned <= known or declares(fact, known):
                chosen.add(index)
        known = known.union(*(facts[index].free for index in chosen))
    return [fact for index, fact in enumerate(facts) if index in chosen]


def declares(fact: Formula, names: set[str]) -> bool:
    if fact.op is Op.PARTITION:
        return not names.isdisjoint(fact.free)
    return fact.op in (Op.IN, Op.SUBSET, Op.EQUAL) and fact.args[0].op is Op.IDENTIFIER and fact.args[0].value in names
