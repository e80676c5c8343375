"""Instantiates ∀-facts on the applications in a goal, where a solver's triggers fail: f(n + 1) does match f(k)."""

from collections.abc import Iterable, Iterator, Sequence

from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts, preorder
from obligato.languages.eventb.syntax.formula.types import INT

MOST_INSTANCES = 60
ROUNDS = 2
Match = dict[str, Formula]


def ground_applications(formulas: Iterable[Formula]) -> Iterator[Formula]:
    pending = list(formulas)[::-1]
    while pending:
        if (node := pending.pop()).op is Op.APPLY:
            yield node
        pending += () if node.bound else node.args


def matches(pattern: Formula, term: Formula, variables: set[str], found: Match) -> bool:
    """Only a guide: any value of the right type gives a true instance."""
    if pattern.type != term.type:
        return False
    if variables.isdisjoint(pattern.free):
        return pattern == term or pattern.op not in (Op.IDENTIFIER, Op.APPLY) or not make.is_set(pattern)
    if pattern.op is Op.IDENTIFIER:
        found.setdefault(pattern.value, term)
        return True
    if pattern.op in (Op.PLUS, Op.MINUS) and len(pattern.args) == 2 and variables.isdisjoint(pattern.args[1].free):
        undone = make.closed(Op.MINUS if pattern.op is Op.PLUS else Op.PLUS, term, pattern.args[1])
        return matches(pattern.args[0], undone, variables, found)
    if pattern.op is term.op and len(pattern.args) == len(term.args) and not pattern.bound:
        return all(matches(part, arg, variables, found) for part, arg in zip(pattern.args, term.args, strict=True))
    return pattern.type == INT


def instances_near(seeds: Sequence[Formula], facts: Sequence[Formula]) -> list[Formula]:
    rules = [rule for fact in reversed(facts) for rule in conjuncts(fact) if rule.op is Op.FORALL]
    instances: dict[Formula, None] = {}
    for _ in range(ROUNDS):
        for term in dict.fromkeys(ground_applications([*seeds, *instances])):
            for rule in rules:
                variables = {variable.value for variable in rule.bound}
                inner = {variable.value for node in preorder(rule.args[0]) for variable in node.bound}
                for pattern in preorder(rule.args[0]):
                    found: Match = {}
                    usable = pattern.op is Op.APPLY and inner.isdisjoint(pattern.free)
                    if usable and matches(pattern, term, variables, found) and found.keys() == variables:
                        instances[make.substitute(rule.args[0], found)] = None
                        if len(instances) == MOST_INSTANCES:
                            return list(instances)
    return list(instances)
