"""Defines the atomic functions that write proof hints, alone or with a new fact.

The docstrings of the classes and their fields are sent to the LLM as its schema.
"""

import re
from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from obligato.core.edits import Edit
from obligato.core.messages import listing
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.repair import lookup
from obligato.languages.eventb.repair.functions import NAME, AddFact, StrengthenGuard
from obligato.languages.eventb.repair.layout import Layout
from obligato.languages.eventb.repair.lookup import formula_in
from obligato.languages.eventb.syntax.components import Element, EventSyntax
from obligato.repair.functions import AtomicFunction, Group, InvalidEdit, Reach


class Binding(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    variable: str = Field(pattern=NAME)
    value: str

    def __str__(self) -> str:
        return f"{self.variable} = {self.value}"


def _spelt(values: tuple[Binding, ...], layout: Layout) -> str:
    return ", ".join(
        f"{binding.variable} = {layout.spelt(formula_in(binding.value, 'expression'))}" for binding in values
    )


def _words(names: tuple[str, ...]) -> str:
    if invalid := [name for name in names if not re.fullmatch(r"[^\s*,]+", name)]:
        raise InvalidEdit(f"a hint cannot name '{invalid[0]}'")
    return " ".join(names)


class AboutObligation(AtomicFunction):
    component: str
    obligation: str

    def _hint(self, model: EventBAnalysis, text: str) -> Edit:
        obligation = lookup.check_in(model, self.component, self.obligation).obligation
        owner: EventSyntax | Element | None = None
        if obligation.event:
            owner = obligation.event.syntax
        elif obligation.clause:
            owner = obligation.clause.element
        if not owner:
            raise InvalidEdit(f"{self.obligation} has no text to put a hint on")
        name = re.sub(r"[\s*]", "?", obligation.name)
        return self.layout(model).comment(owner.extent, f"obligato: {name} {text}")

    def layout(self, model: EventBAnalysis) -> Layout:
        return lookup.layout_of(model, lookup.component_in(model, self.component))


class Hinting(AboutObligation):
    group: ClassVar[Group] = Group.PROOF

    def text(self, layout: Layout) -> str:
        raise NotImplementedError

    def edits(self, model: EventBAnalysis) -> list[Edit]:
        return [self._hint(model, self.text(self.layout(model)))]


class Instantiate(Hinting):
    """Adds an instance of a ∀ hypothesis."""

    function: Literal["instantiate"] = "instantiate"
    hypothesis: str
    values: tuple[Binding, ...] = Field(min_length=1)

    @property
    def title(self) -> str:
        return f"Prove {self.obligation} from {self.hypothesis} with {listing(map(str, self.values))}"

    def text(self, layout: Layout) -> str:
        return f"instantiate {_words((self.hypothesis,))} with {_spelt(self.values, layout)}"


class ProvideWitness(Hinting):
    """Proves an ∃ in the goal with these values."""

    function: Literal["provideWitness"] = "provideWitness"
    values: tuple[Binding, ...] = Field(min_length=1)

    @property
    def title(self) -> str:
        return f"Prove {self.obligation} with {listing(map(str, self.values))}"

    def text(self, layout: Layout) -> str:
        return f"witness {_spelt(self.values, layout)}"


class CaseDistinction(Hinting):
    """Proves the goal once with the predicate and once with its negation."""

    function: Literal["caseDistinction"] = "caseDistinction"
    predicate: str

    @property
    def title(self) -> str:
        return f"Prove {self.obligation} by cases on {self.predicate}"

    def text(self, layout: Layout) -> str:
        return f"cases {layout.spelt(formula_in(self.predicate))}"


class AddLemma(Hinting):
    """Proves the predicate, and then assumes it."""

    function: Literal["addLemma"] = "addLemma"
    predicate: str

    @property
    def title(self) -> str:
        return f"Prove {self.obligation} from the lemma {self.predicate}"

    def text(self, layout: Layout) -> str:
        return f"lemma {layout.spelt(formula_in(self.predicate))}"


class UnfoldDefinition(Hinting):
    """Replaces each name x by E, for a hypothesis x = E."""

    function: Literal["unfoldDefinition"] = "unfoldDefinition"
    names: tuple[str, ...] = Field(min_length=1)

    @property
    def title(self) -> str:
        return f"Prove {self.obligation} by unfolding {listing(self.names)}"

    def text(self, layout: Layout) -> str:
        return f"unfold {_words(self.names)}"


class SelectHypotheses(Hinting):
    """Keeps only the hypotheses with these labels."""

    function: Literal["selectHypotheses"] = "selectHypotheses"
    labels: tuple[str, ...] = Field(min_length=1)

    @property
    def title(self) -> str:
        return f"Prove {self.obligation} from {listing(self.labels, limit=4)} alone"

    def text(self, layout: Layout) -> str:
        return f"using {_words(self.labels)}"


class Using(AboutObligation):
    group: ClassVar[Group] = Group.JOINT
    values: tuple[Binding, ...] = ()
    """For a new ∀: the instance that the proof needs."""
    labels: tuple[str, ...] = ()
    """Otherwise: the other hypotheses that the proof needs."""

    def use(self, model: EventBAnalysis, label: str) -> Edit:
        if self.values:
            return self._hint(model, f"instantiate {_words((label,))} with {_spelt(self.values, self.layout(model))}")
        return self._hint(model, f"using {_words((label, *self.labels))}")


class UsedFact(AddFact, Using):
    group: ClassVar[Group] = Group.JOINT

    @property
    def title(self) -> str:
        return f"{super().title}, and use it for {self.obligation}"

    def edits(self, model: EventBAnalysis) -> list[Edit]:
        return [*super().edits(model), self.use(model, f"{self.context}.{self.label(model)}")]


class AddTheoremAndUse(UsedFact):
    """Adds a theorem to a context, and uses it in a proof."""

    is_theorem: ClassVar[bool] = True
    function: Literal["addTheoremAndUse"] = "addTheoremAndUse"


class AddAxiomAndUse(UsedFact):
    """Adds an axiom to a context, and uses it in a proof. This changes the requirements."""

    function: Literal["addAxiomAndUse"] = "addAxiomAndUse"


class AddGuardAndUse(Using):
    """Adds a guard to the event of an obligation, and uses it in the proof."""

    reach: ClassVar[Reach] = Reach.GUARD
    function: Literal["addGuardAndUse"] = "addGuardAndUse"
    predicate: str

    @property
    def title(self) -> str:
        return f"Add guard {self.predicate}, and use it for {self.obligation}"

    def edits(self, model: EventBAnalysis) -> list[Edit]:
        if not (event := lookup.check_in(model, self.component, self.obligation).obligation.event):
            raise InvalidEdit(f"{self.obligation} belongs to no event")
        guard = StrengthenGuard(machine=self.component, event=event.name, predicate=self.predicate)
        return [*guard.edits(model), self.use(model, guard.label(model))]
