"""What a language with refinement offers."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from obligato.core.source import Location, Span

PLAIN = "extend"
"""The key of the refinement that changes nothing."""


class Refinement(NamedTuple):
    key: str
    title: str
    name: str
    preamble: str
    """What has to come before it, such as a context."""
    header: str
    body: str
    """From the end of the header's line."""

    @property
    def text(self) -> str:
        return self.preamble + self.header + self.body


class Abstraction(Protocol):
    """Something that can be refined."""

    @property
    def name(self) -> str: ...

    @property
    def mark(self) -> Location: ...

    @property
    def obstacle(self) -> str:
        """Why it cannot be refined as it is."""

    @property
    def instruction(self) -> str:
        """What a comment asks of the next refinement."""

    @property
    def next_name(self) -> str: ...

    @property
    def ideas(self) -> Mapping[str, Location]:
        """The key of each refinement that applies, with the place of what it is about."""

    def refinement(self, key: str, name: str = "") -> Refinement | None:
        """None if it would not type-check."""

    def is_free(self, name: str) -> bool: ...

    def home(self, name: str) -> str:
        """The path of the file to add a refinement to. It may not exist yet."""


class Opening(NamedTuple):
    """The first words of a refinement, as far as they are typed."""

    span: Span
    """With an `end` that closes nothing else."""
    name: str
    abstract: Span | None
    """None before the header has got that far."""
