"""The fixes that are worth putting to the gate, for one failing obligation."""

from collections.abc import Iterator, Sequence

from obligato.core.prose import listing
from obligato.core.tasks import Budget
from obligato.core.verdicts import Verdict
from obligato.eventb.fixes.functions import AddInvariant, StrengthenGuard
from obligato.eventb.fixes.guards import guard_candidates
from obligato.eventb.fixes.layout import Layout
from obligato.eventb.formula.printer import show
from obligato.eventb.model.typed import Machine
from obligato.eventb.obligations.obligation import Obligation
from obligato.repair.protocol import Proposal


def proposals_for(
    obligation: Obligation, verdict: Verdict, layout: Layout, machines: Sequence[Machine], budget: Budget
) -> Iterator[Proposal]:
    machine, event, clause = obligation.component, obligation.event, obligation.clause
    if not isinstance(machine, Machine):
        return
    # An invariant that is true anyway comes first: unlike a guard, it changes no behaviour.
    if verdict.triage and (missing := verdict.triage.missing):
        needing = clause.label if clause and not event else None
        invariant = AddInvariant(machine=machine.name, predicates=missing, before=needing)
        title = f"Add {'invariant' if len(missing) == 1 else 'invariants'} {listing(missing)} to {machine.name}"
        yield Proposal(title, (invariant,), tuple(invariant.edits(layout, machine)))
    if not event or event.is_initialisation:
        return
    allowed = {*machine.variables, *event.parameters, *(name for c in machine.contexts for name in c.types)}
    before = clause.label if clause and clause in event.guards and obligation.kind in ("WD", "THM") else None
    for guard in guard_candidates(obligation.sequent, allowed, budget):
        call = StrengthenGuard(machine=machine.name, event=event.name, predicate=show(guard), before=before)
        yield Proposal(f"Add guard {call.predicate} to {event.name}", (call,), (call.edit(layout, machine, machines),))
