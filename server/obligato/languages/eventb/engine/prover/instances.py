"""Instantiates ∀-facts on the applications in a goal, where a solver's triggers fail: f(n + 1) does match f(k)."""

from collections.abc import Iterable, Iterator, Sequence

from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts, preorder
from obligato.languages.eventb.syntax.formula.types import INT

_MOST_INSTANCES = 60
_ROUNDS = 2
Match = dict[str, Formula]


def _ground_applications(formulas: Iterable[Formula]) -> Iterator[Formula]:
    """Yield the function applications that are under no binder."""
    pending = list(formulas)[::-1]
    while pending:
        node = pending.pop()
        if node.op is Op.APPLY:
            yield node
        if not node.bound:
            pending += node.args


def _matches(pattern: Formula, term: Formula, variables: set[str], bindings: Match) -> bool:
    """Return whether the term roughly fits the pattern, and add the values of the variables to `bindings`.

    This is only a guide: any value of the right type gives a true instance.
    """
    if pattern.type != term.type:
        return False
    if variables.isdisjoint(pattern.free):
        return pattern == term or pattern.op not in (Op.IDENTIFIER, Op.APPLY) or not make.is_set(pattern)
    if pattern.op is Op.IDENTIFIER:
        bindings.setdefault(pattern.value, term)
        return True
    if pattern.op in (Op.PLUS, Op.MINUS) and len(pattern.args) == 2 and variables.isdisjoint(pattern.args[1].free):
        undone = make.closed(Op.MINUS if pattern.op is Op.PLUS else Op.PLUS, term, pattern.args[1])
        return _matches(pattern.args[0], undone, variables, bindings)
    if pattern.op is term.op and len(pattern.args) == len(term.args) and not pattern.bound:
        return all(_matches(part, arg, variables, bindings) for part, arg in zip(pattern.args, term.args, strict=True))
    return pattern.type == INT


def instances_near(goals: Sequence[Formula], facts: Sequence[Formula]) -> list[Formula]:
    """Return instances of the ∀-facts at the applications in the goals, and at those in the first instances."""
    rules = [rule for fact in reversed(facts) for rule in conjuncts(fact) if rule.op is Op.FORALL]
    instances: dict[Formula, None] = {}
    for _ in range(_ROUNDS):
        for term in dict.fromkeys(_ground_applications([*goals, *instances])):
            for rule in rules:
                variables = {variable.value for variable in rule.bound}
                inner = {variable.value for node in preorder(rule.args[0]) for variable in node.bound}
                for pattern in preorder(rule.args[0]):
                    bindings: Match = {}
                    usable = pattern.op is Op.APPLY and inner.isdisjoint(pattern.free)
                    if usable and _matches(pattern, term, variables, bindings) and bindings.keys() == variables:
                        instances[make.substitute(rule.args[0], bindings)] = None
                        if len(instances) == _MOST_INSTANCES:
                            return list(instances)
    return list(instances)
