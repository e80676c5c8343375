"""Defines the atomic functions that change an Event-B model.

The docstrings of the classes and their fields are sent to the LLM as its schema.
"""

from typing import ClassVar, Literal

from pydantic import Field

from obligato.core.edits import Edit
from obligato.core.messages import listing
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.repair import lookup
from obligato.languages.eventb.repair.layout import next_label
from obligato.languages.eventb.repair.lookup import formula_in, layout_of
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, conjuncts
from obligato.repair.functions import AtomicFunction, Reach

NAME = r"^\w+'?$"


class StrengthenGuard(AtomicFunction):
    """Adds a guard to an event."""

    reach: ClassVar[Reach] = Reach.GUARD
    may_be_repeated: ClassVar[bool] = True
    function: Literal["strengthenGuard"] = "strengthenGuard"
    machine: str
    event: str
    predicate: str
    before: str | None = None
    """The label of a guard that needs the new one."""

    @property
    def title(self) -> str:
        return f"Add guard {self.predicate} to {self.event}"

    def label(self, model: EventBAnalysis) -> str:
        event, syntax = lookup.event_in(lookup.machine_in(model, self.machine), self.event)
        return lookup.label_for_event(model, event, syntax.guards, "grd")

    def edits(self, model: EventBAnalysis) -> list[Edit]:
        machine = lookup.machine_in(model, self.machine)
        event, syntax = lookup.event_in(machine, self.event)
        before = lookup.anchor(event.guards, syntax.guards, self.before)
        return [layout_of(model, machine).add("guard", self.label(model), formula_in(self.predicate), syntax, before)]


class AddInvariant(AtomicFunction):
    """Adds invariants to a machine."""

    function: Literal["addInvariant"] = "addInvariant"
    machine: str
    predicates: tuple[str, ...] = Field(min_length=1)
    before: str | None = None
    """The label of an invariant or theorem that needs the new ones."""

    @property
    def title(self) -> str:
        noun = "invariants" if len(self.predicates) > 1 else "invariant"
        return f"Add {noun} {listing(self.predicates, limit=3)} to {self.machine}"

    def edits(self, model: EventBAnalysis) -> list[Edit]:
        machine, edits = lookup.machine_in(model, self.machine), []
        syntax, taken, layout = machine.syntax, lookup.labels_in(machine), layout_of(model, machine)
        before = lookup.anchor(machine.facts, syntax.facts, self.before)
        for predicate in self.predicates:
            label = next_label(syntax.facts, "inv", taken)
            taken.add(label)
            edits.append(layout.add("invariant", label, formula_in(predicate), syntax, before))
        if layout.file.is_xml or syntax.facts:
            return edits
        # The machine has no `invariants` keyword yet, and each edit adds one. Keep only the first.
        first, *others = edits
        opening = first.text[: first.text.index("@")].rstrip()
        return [first, *(Edit(place, text.removeprefix(opening).lstrip("\r\n")) for place, text in others)]


class RewriteInvariant(AtomicFunction):
    machine: str
    label: str
    predicate: str

    def rewritten(self, old: Formula) -> Formula:
        return formula_in(self.predicate)

    def edits(self, model: EventBAnalysis) -> list[Edit]:
        machine = lookup.machine_in(model, self.machine)
        element = lookup.element_in(machine.facts, machine.syntax.facts, self.label)
        old = next(fact.formula for fact in machine.facts if fact.element is element)
        return [layout_of(model, machine).rewrite(element, self.rewritten(old))]


class StrengthenInvariant(RewriteInvariant):
    """Puts a further conjunct at the front of an invariant."""

    function: Literal["strengthenInvariant"] = "strengthenInvariant"

    @property
    def title(self) -> str:
        return f"Strengthen {self.label} with {self.predicate}"

    def rewritten(self, old: Formula) -> Formula:
        return Formula(Op.AND, (formula_in(self.predicate), *(conjuncts(old) or [old])))


class WeakenInvariant(RewriteInvariant):
    """Replaces an invariant by a weaker one. This changes the requirements."""

    function: Literal["weakenInvariant"] = "weakenInvariant"

    @property
    def title(self) -> str:
        return f"Weaken {self.label} to {self.predicate}"


class AddAction(AtomicFunction):
    """Adds an action, for a variable that the event leaves alone."""

    reach: ClassVar[Reach] = Reach.NEW_ACTION
    function: Literal["addAction"] = "addAction"
    machine: str
    event: str
    assignment: str

    @property
    def title(self) -> str:
        return f"Add action {self.assignment} to {self.event}"

    def edits(self, model: EventBAnalysis) -> list[Edit]:
        machine = lookup.machine_in(model, self.machine)
        event, syntax = lookup.event_in(machine, self.event)
        label, action = lookup.label_for_event(model, event, syntax.actions, "act"), self.assignment
        return [layout_of(model, machine).add("action", label, formula_in(action, "assignment"), syntax, None)]


class UpdateAction(AtomicFunction):
    """Replaces an action."""

    reach: ClassVar[Reach] = Reach.REWRITE
    function: Literal["updateAction"] = "updateAction"
    machine: str
    event: str
    label: str
    assignment: str

    @property
    def title(self) -> str:
        return f"Change {self.label} of {self.event} to {self.assignment}"

    def edits(self, model: EventBAnalysis) -> list[Edit]:
        machine = lookup.machine_in(model, self.machine)
        event, syntax = lookup.event_in(machine, self.event)
        element = lookup.element_in(event.actions, syntax.actions, self.label)
        return [layout_of(model, machine).rewrite(element, formula_in(self.assignment, "assignment"))]


class AddWitness(AtomicFunction):
    """Gives the witness for an abstract parameter, or for x' of an abstract variable, in the place of any other."""

    may_be_repeated: ClassVar[bool] = True
    function: Literal["addWitness"] = "addWitness"
    machine: str
    event: str
    name: str = Field(pattern=NAME)
    predicate: str

    @property
    def title(self) -> str:
        return f"Give {self.event} the witness {self.predicate}"

    def edits(self, model: EventBAnalysis) -> list[Edit]:
        machine = lookup.machine_in(model, self.machine)
        event, syntax = lookup.event_in(machine, self.event)
        layout, formula = layout_of(model, machine), formula_in(self.predicate)
        old = lookup.anchor(event.witnesses, syntax.witnesses, self.name)
        return [layout.rewrite(old, formula) if old else layout.add("witness", self.name, formula, syntax, None)]


class SetVariant(AtomicFunction):
    """Gives a machine its variant, in the place of its last one."""

    function: Literal["setVariant"] = "setVariant"
    machine: str
    expression: str

    @property
    def title(self) -> str:
        return f"Set the variant of {self.machine} to {self.expression}"

    def edits(self, model: EventBAnalysis) -> list[Edit]:
        machine, formula = lookup.machine_in(model, self.machine), formula_in(self.expression, "expression")
        layout, syntax = layout_of(model, machine), machine.syntax
        if syntax.variants:
            return [layout.rewrite(syntax.variants[-1], formula)]
        return [layout.add("variant", "", formula, syntax, None)]


class AddFact(AtomicFunction):
    is_theorem: ClassVar[bool] = False
    context: str
    predicate: str
    before: str | None = None
    """The label of an axiom or theorem that needs it."""

    @property
    def title(self) -> str:
        return f"Add {'theorem' if self.is_theorem else 'axiom'} {self.predicate} to {self.context}"

    def label(self, model: EventBAnalysis) -> str:
        context, stem = lookup.context_in(model, self.context), "thm" if self.is_theorem else "axm"
        return next_label(context.syntax.facts, stem, lookup.labels_in(context), self.is_theorem)

    def edits(self, model: EventBAnalysis) -> list[Edit]:
        context, formula = lookup.context_in(model, self.context), formula_in(self.predicate)
        syntax, layout = context.syntax, layout_of(model, context)
        before = lookup.anchor(context.facts, syntax.facts, self.before)
        return [layout.add("axiom", self.label(model), formula, syntax, before, self.is_theorem)]


class AddAxiom(AddFact):
    """Adds an axiom to a context. This changes the requirements."""

    function: Literal["addAxiom"] = "addAxiom"


class Declare(AtomicFunction):
    """Declares a constant of a context, a variable of a machine, or a parameter of an event."""

    function: Literal["declare"] = "declare"
    component: str
    name: str = Field(pattern=NAME)
    event: str | None = None

    @property
    def title(self) -> str:
        return f"Declare {self.name} in {self.event or self.component}"

    def edits(self, model: EventBAnalysis) -> list[Edit]:
        component = lookup.component_in(model, self.component)
        layout = layout_of(model, component)
        if self.event:
            _, syntax = lookup.event_in(lookup.machine_in(model, self.component), self.event)
            return [layout.declare("parameter", self.name, syntax)]
        return [layout.declare("variable" if component.syntax.is_machine else "constant", self.name, component.syntax)]
