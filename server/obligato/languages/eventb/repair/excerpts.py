"""Writes the part of a model that bears on one obligation, for the prompt of an LLM."""

from collections.abc import Iterator

from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.engine.prover.selection import relevant
from obligato.languages.eventb.semantics.shapes import is_name
from obligato.languages.eventb.semantics.typed import Event, Machine
from obligato.languages.eventb.syntax.formula.printer import show

_MOST_HYPOTHESES, _MOST_OTHER_EVENTS = 60, 6


def event_lines(event: Event) -> Iterator[str]:
    syntax = event.syntax
    link = "extends" if syntax and syntax.extended else "refines"
    yield f"event {event.name}" + "".join(f" {link} {above.name}" for above in event.abstract)
    if event.parameters:
        yield f"  any {' '.join(event.parameters)}"
    own = (*syntax.guards, *syntax.witnesses, *syntax.actions) if syntax else ()
    for keyword, clauses in (("where", event.guards), ("with", event.witnesses), ("then", event.actions)):
        for clause in (clause for clause in clauses if clause.element):
            note = "" if clause.element in own else " (inherited)"
            yield f"  {keyword} @{clause.label} {show(clause.formula)}{note}"


def excerpt(obligation: Obligation) -> str:
    component, event, sequent = obligation.component, obligation.event, obligation.sequent
    stated = [fact.formula for fact in sequent.hypotheses if fact.owner]
    near = dict.fromkeys(formula for depth in (0, 1) for formula in relevant(stated, [sequent.goal], depth))
    chosen = set(list(near)[:_MOST_HYPOTHESES])
    facts = [fact for fact in sequent.hypotheses if fact.formula in chosen or not fact.owner]
    names = {name: use for part in (sequent.goal, *(fact.formula for fact in facts)) for name, use in part.free.items()}
    lines = [f"{component.syntax.kind} {component.name}"]
    if component.contexts:
        lines.append(f"contexts: {', '.join(context.name for context in component.contexts)}")
    lines += [f"{name} has type {use.type}" for name, use in names.items() if is_name(use)]
    lines += ["", f"hypotheses ({len(facts)} of {len(sequent.hypotheses)}):"]
    lines += [f"  {fact.title}: {show(fact.formula)}" for fact in facts]
    if clause := obligation.clause:
        lines += ["", f"the goal comes from {clause.label}: {show(clause.formula)}"]
    if isinstance(component, Machine):
        lines += [f"variant {show(variant.formula)}" for variant in component.variants]
        others = [e for e in component.events if e is not event and not e.assigned.keys().isdisjoint(sequent.goal.free)]
        shown = [*filter(None, [event]), *others[:_MOST_OTHER_EVENTS]]
        lines += [line for one in shown for line in ("", *event_lines(one))]
    return "\n".join(lines)
