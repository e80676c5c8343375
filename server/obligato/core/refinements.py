"""Defines the values that a language with refinement offers to the front ends."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from obligato.core.source import Location, Span

PLAIN = "extend"
"""This is the key of the refinement that changes nothing."""


class Refinement(NamedTuple):
    """Holds the text of a machine that refines another."""

    key: str
    title: str
    name: str
    preamble: str
    """This is what has to come before the machine, such as a context."""
    header: str
    body: str
    """The body starts at the end of the header's line."""

    @property
    def text(self) -> str:
        return self.preamble + self.header + self.body


class Abstraction(Protocol):
    """An abstraction is a machine that can be refined."""

    @property
    def name(self) -> str: ...

    @property
    def location(self) -> Location: ...

    @property
    def obstacle(self) -> str:
        """Return why it cannot be refined as it is, or nothing."""

    @property
    def instruction(self) -> str:
        """Return what a comment asks of the next refinement."""

    @property
    def next_name(self) -> str: ...

    @property
    def ideas(self) -> Mapping[str, Location]:
        """Return the key of each refinement that applies, with the place of what it is about."""

    def refinement(self, key: str, name: str = "") -> Refinement | None:
        """Write the refinement that has the key. Return None if it would not type-check."""

    def is_free(self, name: str) -> bool:
        """Return whether a new component can have the name."""

    def home(self, name: str) -> str:
        """Return the path of the file to add a refinement to. It may not exist yet."""


class Opening(NamedTuple):
    """Holds the first words of a refinement, as far as they are typed."""

    span: Span
    """The span includes an `end` that closes nothing else."""
    name: str
    abstract: Span | None
    """This is None until the header has got that far."""
