"""Builds the sanity checks that ask whether axioms and invariants are satisfiable, and reports their findings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from obligato.core.assumptions import Assumption, AssumptionKind
from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.digests import digest_of_parts
from obligato.core.messages import listing
from obligato.core.problems import Note, Problem, Severity
from obligato.core.sanity_checks import Finding, SanityCheck, SanityCheckKind, SanityResult
from obligato.core.tasks import Task
from obligato.languages.eventb.checks.jobs import decide_consistency, find_contradiction_behind
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.checks.questions import Facts, Theorem
from obligato.languages.eventb.engine.explore.system import assumed_by, assumed_in
from obligato.languages.eventb.semantics.typed import Clause, Component, Context, Machine, with_dependencies
from obligato.languages.eventb.syntax.formula.tree import Formula, Op

_LEMMA_OPERATORS = frozenset({Op.CARD, Op.FINITE, Op.MIN, Op.MAX, Op.POWER, Op.APPLY})
MOST_TERMS = 24
_MOST_NOTES = 12


def constant_terms(component: Component, obligations: Iterable[Obligation]) -> list[Formula]:
    """Return the terms of the goals that bring lemmas or instances into a proof, and that mention only constants."""
    constants = {name for part in with_dependencies(component) if isinstance(part, Context) for name in part.types}
    terms: dict[Formula, None] = {}
    pending = [obligation.goal.formula for obligation in obligations][::-1]
    while pending and len(terms) < MOST_TERMS:
        node = pending.pop()
        if node.op in _LEMMA_OPERATORS and node.free and constants.issuperset(node.free):
            terms[node] = None
        if not constants.isdisjoint(node.free) and constants.isdisjoint(variable.value for variable in node.bound):
            pending += reversed(node.args)
    return list(terms)


class ContradictionChecks:
    def __init__(
        self,
        components: Sequence[Component],
        given: Sequence[Component],
        theorems: Mapping[Component, Sequence[Theorem]],
        terms: Mapping[Component, Sequence[Formula]],
    ) -> None:
        """Build a check for each distinct set of contexts with axioms, and for each given machine with invariants.

        Each of the components must come after those that it builds on.
        """
        self._given = given
        self.of_axioms: dict[Component, SanityCheck] = {}
        """There is one for each context with axioms, and for each component that is the first to put several together.
        """
        users: dict[frozenset[Context], list[Component]] = {}
        for component in components:
            if contexts := frozenset(filter(assumed_by, _contexts_in(component))):
                users.setdefault(contexts, []).append(component)
        for first, *others in users.values():
            parts = _contexts_in(first)
            names = {name for context in parts for name in context.types}
            # A context with only theorems adds no question of its own, but its theorems may help to answer this one.
            stating = dict.fromkeys(part for user in (first, *others) for part in (*_contexts_in(user), user))
            claims = (claim for part in stating for claim in theorems[part])
            wanted = (term for user in (first, *others) for term in terms[user] if names.issuperset(term.free))
            facts = Facts(
                tuple(axiom for context in parts for axiom in assumed_by(context)),
                all(context.complete for context in parts),
                tuple(claim for claim in claims if names.issuperset(claim.statement.formula.free)),
                tuple(dict.fromkeys(wanted))[:MOST_TERMS],
            )
            self.of_axioms[first] = self._axioms_check(first, facts)
        machines = (part for part in given if isinstance(part, Machine) and assumed_by(part))
        self.all = [*self.of_axioms.values(), *map(self._invariants_check, machines)]

    def _axioms_check(self, component: Component, facts: Facts) -> SanityCheck:
        name, labels = component.syntax.name, listing((axiom.label for axiom in facts.assumed), limit=3)
        is_own = isinstance(component, Context) and bool(assumed_by(component))
        axioms = f"the axioms of {name.text}" if is_own else f"the axioms that {name.text} puts together"
        description = f"{axioms} ({labels}) are satisfiable: no values were confirmed, and no contradiction was found"
        return SanityCheck(
            SanityCheckKind.AXIOMS,
            name.text,
            name.location,
            f"whether {axioms} are satisfiable",
            _task(facts),
            partial(_report, component, self._given),
            partial(_makes_vacuous, component),
            [Assumption(AssumptionKind.AXIOM, name.text, name.location, description)],
            follow_up=partial(_follow_up, _contexts_in(component), facts),
        )

    def _invariants_check(self, machine: Machine) -> SanityCheck:
        name, facts = machine.syntax.name, Facts(assumed_in(machine), machine.complete)
        return SanityCheck(
            SanityCheckKind.CONSISTENCY,
            name.text,
            name.location,
            f"whether the invariants of {name.text} are consistent",
            _task(facts),
            partial(_report, machine, self._given),
            partial(_makes_vacuous, machine),
            follow_up=partial(_follow_up, [machine], facts),
        )


def _contexts_in(component: Component) -> list[Context]:
    return [part for part in with_dependencies(component) if isinstance(part, Context)]


def _task(facts: Facts) -> Task[SanityResult]:
    return Task(digest_of_parts(["consistency", facts.key]), partial(decide_consistency, facts), checks=2)


def _follow_up(owners: Sequence[Component], facts: Facts, check: Check) -> Task[SanityResult] | None:
    """Return the search for a contradiction behind the check's proof, or None if that builds on none of the owners."""
    if not isinstance(check, ObligationCheck):
        return None
    if set(owners).isdisjoint(with_dependencies(check.obligation.component)):
        return None
    search = partial(find_contradiction_behind, check.job, facts)
    return Task(check.key(f"contradiction {facts.key}"), search, check.hint_set.seconds, checks=3)


def _blamed_in(component: Component, finding: Finding) -> dict[Clause, Component]:
    titles = set(finding.blamed)
    facts = ((fact, part) for part in with_dependencies(component) for fact in part.facts if not fact.theorem)
    return {fact: part for fact, part in facts if f"{part.name}.{fact.label}" in titles}


def _report(component: Component, given: Sequence[Component], finding: Finding) -> Iterator[Problem]:
    """Warn in each given component that has all of the contradiction."""
    blamed = _blamed_in(component, finding)
    notes = tuple(Note(fact.location, f"{fact.label} is part of the contradiction") for fact in blamed)[:_MOST_NOTES]
    for user in given:
        if set(blamed.values()).issubset(with_dependencies(user)):
            own = [fact.location for fact, part in blamed.items() if part is user]
            message = f"{finding.message}, so whatever is proved from that in {user.name} is vacuous"
            yield Problem(Code.VACUOUS, own[-1] if own else user.syntax.name.location, message, Severity.WARNING, notes)


def _makes_vacuous(component: Component, finding: Finding, check: Check) -> bool:
    """Return whether the check has all the contradictory facts among its hypotheses."""
    if not isinstance(check, ObligationCheck):
        return False
    # Components in different folders can have one name, so a title alone does not tell a fact.
    shared = set(with_dependencies(component)).intersection(with_dependencies(check.obligation.component))
    owners = {part.name for part in shared}
    return {fact.title for fact in check.sequent.hypotheses if fact.owner in owners}.issuperset(finding.blamed)
