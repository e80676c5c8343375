"""Defines a machine and its context before they are text.

This is also the schema that an LLM fills, so the docstrings of the classes and fields are sent to it.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Draft(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Fact(Draft):
    label: str
    predicate: str
    theorem: bool = False
    requirements: tuple[str, ...] = ()
    """The ids of those that it states."""


class Action(Draft):
    label: str
    assignment: str


class Witness(Draft):
    name: str
    """An abstract parameter that is dropped, or x' for a dropped variable that the abstract event chooses."""
    predicate: str


class EventDraft(Draft):
    name: str
    status: Literal["ordinary", "convergent", "anticipated"] = "ordinary"
    refines: tuple[str, ...] = ()
    """Abstract events. Empty for a new event, and for INITIALISATION."""
    extends: bool = False
    """It inherits the abstract event's parameters, guards and actions, and lists only further ones."""
    parameters: tuple[str, ...] = ()
    guards: tuple[Fact, ...] = ()
    witnesses: tuple[Witness, ...] = ()
    actions: tuple[Action, ...] = ()
    requirements: tuple[str, ...] = ()


class ContextDraft(Draft):
    """Only what earlier contexts do not declare. It may be empty."""

    sets: tuple[str, ...] = ()
    constants: tuple[str, ...] = ()
    axioms: tuple[Fact, ...] = ()


class MachineDraft(Draft):
    variables: tuple[str, ...] = ()
    """All of them, with the abstract ones that it keeps."""
    invariants: tuple[Fact, ...] = ()
    """Only the new ones."""
    variant: str | None = None
    events: tuple[EventDraft, ...] = Field(min_length=1)


class Step(Draft):
    context: ContextDraft = ContextDraft()
    machine: MachineDraft
