"""Compares the states of a process before and after an edit, for the harm that no assertion shows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from obligato.core.messages import listing, shortened
from obligato.core.tasks import Budget
from obligato.languages.csp.checks.assertion_check import AssertionCheck
from obligato.languages.csp.engine.system import Failed
from obligato.languages.csp.repair.behaviour import Branches
from obligato.languages.csp.repair.graph import MOST_STATES, Graph
from obligato.languages.csp.repair.outline import Outline
from obligato.languages.csp.semantics.formula_trees import EventAtom
from obligato.languages.csp.semantics.program import Refines, claim_of
from obligato.languages.csp.semantics.trees import ModelError, walk
from obligato.languages.csp.syntax import ast
from obligato.repair.costs import Cost, CostKind
from obligato.repair.proposers.texts import operands

_LONGEST_RUN_SHOWN = 12


def harm_between(before: Branches, after: Branches, budget: Budget) -> Iterator[Cost]:
    most = MOST_STATES if after.reached(budget).is_complete else 4 * MOST_STATES
    old_checks = {check.heading: check for check in before.one_check_per_process()}
    for check in after.one_check_per_process():
        old_check = old_checks.get(check.heading)
        if not old_check:
            continue
        old = before.graph(before.on_same_process(old_check), budget.share(0.3))
        new = after.graph(after.on_same_process(check), budget.share(0.3), most)
        if not old or not new or (not old.leaving and not old.starts_badly):
            yield Cost(CostKind.NOT_COMPARED, f"the states of {check.heading} could not be explored")
            continue
        yield from _new_deadlock(old, new, check.heading)
        yield from _lost_events(old, new, after, check, budget)
        yield from _settled_conditions(old, new, before.outline, after, check)
        if new.is_complete:
            yield from _stalled_events(old, new)
        elif not after.avoids_deadlock(check):
            yield Cost(
                CostKind.NOT_COMPARED, f"only the first {len(new.leaving):,} states of {check.heading} were explored"
            )
    yield from _frozen_variables(before, after, budget, most)


def _new_deadlock(old: Graph, new: Graph, process: str) -> Iterator[Cost]:
    """Yield a cost for a new deadlock.

    Where the process could stop before, it must not stop with values that it always went on from.
    """
    stuck = {old.cells(number) for number in old.deadlocks}
    live = {cells for _, cells in old.states} - stuck
    for number in new.deadlocks:
        if not stuck or new.cells(number) in live:
            yield Cost(CostKind.DEADLOCK, f"{process} stops after {_run_to(new, number)}")
            return


def _run_to(graph: Graph, number: int) -> str:
    labels = ["init", *(arc.label for arc in graph.path_to(number))]
    return " → ".join(labels[-_LONGEST_RUN_SHOWN:])


def _labels_of(graph: Graph) -> set[str]:
    return {arc.label for arc in graph.arcs() if not arc.is_bad}


def _lost_events(old: Graph, new: Graph, after: Branches, check: AssertionCheck, budget: Budget) -> Iterator[Cost]:
    lost, checks = _labels_of(old) - _labels_of(new), after.on_same_process(check)
    if _labels_of(new) - _labels_of(old):
        # Events carry other values than they did, so only those that an assertion names are missed.
        claims = [claim_of(other.assertion) for other in checks]
        lost &= {part.label for part in walk(*claims) if isinstance(part, EventAtom)}
    scope, assertions = after.outline.instrumented
    for other in checks:
        assertion = assertions[other.node]
        if lost and isinstance(assertion, Refines) and not other.expected_invalid:
            with suppress(ModelError):
                specification = Graph(scope.program, assertion.specification, (), budget.share(0.3))
                if specification.is_complete:
                    lost &= _labels_of(specification)
    if lost:
        yield Cost(CostKind.DISABLES, f"no run of {check.heading} has {listing(sorted(lost), 'or', limit=3)} any more")


def _settled_conditions(
    old: Graph, new: Graph, outline: Outline, after: Branches, check: AssertionCheck
) -> Iterator[Cost]:
    """Yield a cost if a part of an asserted condition was sometimes true and sometimes false, and is not any more."""
    names = {name for other in after.on_same_process(check) for name in after.outline.names_in(other.node.claim)}
    for node in outline.declarations:
        if isinstance(node, ast.Define) and node.name.text in names and not isinstance(node.body, ast.Block):
            for text in map(outline.plain, operands(node.body, "&&", "||")):
                if len(_truths(text, outline, old)) == 2 and len(truths := _truths(text, after.outline, new)) == 1:
                    yield Cost(
                        CostKind.DISABLES, f"{shortened(text)} is {'always' if True in truths else 'never'} true"
                    )


def _truths(condition: str, outline: Outline, graph: Graph) -> set[bool]:
    """Return the truth values that the condition has in the states of the graph."""
    truths = set[bool]()
    with suppress(ModelError, Failed, TypeError):
        if tree := outline.lowered(condition, {}):
            holds = graph.system.condition(tree)
            for state in graph.states:
                truths.add(bool(holds(state)))
                if len(truths) == 2:
                    break
    return truths


def _stalled_events(old: Graph, new: Graph) -> Iterator[Cost]:
    """Yield a cost if an event can never happen again from a state, though it could from all with those values."""
    bits = {label: 1 << index for index, label in enumerate(sorted(_labels_of(new)))}
    possible: dict[tuple[int, ...], int] = {}
    for (_, cells), future in zip(old.states, _futures(old, bits), strict=True):
        possible[cells] = possible.get(cells, future) & future
    for number, future in enumerate(_futures(new, bits)):
        if lost := possible.get(new.cells(number), 0) & ~future:
            label = next(label for label, bit in bits.items() if lost & bit)
            yield Cost(CostKind.STALLS, f"{label} never happens again after {_run_to(new, number)}")
            return


def _futures(graph: Graph, bits: Mapping[str, int]) -> list[int]:
    """Return, for each state, the bits of the labels that are known to be still possible."""
    futures, sources = [0] * len(graph.states), defaultdict(list)
    for arc in graph.arcs():
        futures[arc.source] |= bits.get(arc.label, 0)
        sources[arc.target].append(arc.source)
    pending = dict.fromkeys(range(len(futures)))
    while pending:
        target, _ = pending.popitem()
        for source in sources[target]:
            if futures[target] & ~futures[source]:
                futures[source] |= futures[target]
                pending[source] = None
    return futures


def _frozen_variables(before: Branches, after: Branches, budget: Budget, most: int) -> Iterator[Cost]:
    old, new = before.reached(budget), after.reached(budget, most)
    for branch in after.spellings:
        event = branch._replace(effect="")
        # What a failing step changes is not recorded, so an event that had such steps may have changed anything.
        is_edited = before.spellings.get(event) != after.spellings.get(event)
        could_change = branch in old.enabled or (is_edited and event in old.failing)
        if branch.effect and could_change and branch not in new.enabled:
            yield Cost(CostKind.FREEZES_STATE, f"no run was found in which {branch.name} changes {branch.effect}")
