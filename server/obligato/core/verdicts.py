"""Defines what an engine finds out about a check. It holds no position, so it stays valid while text moves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Status(StrEnum):
    PROVED = "proved"
    BOUNDED = "bounded"
    """It holds up to a bound that the user asked for."""
    CUT_SHORT = "cut short"
    """A search found nothing wrong, but stopped at a limit of its own."""
    REFUTED = "refuted"
    UNKNOWN = "unknown"
    IMPORTED = "imported"
    """It is not proved here, but another tool holds a proof."""
    SKIPPED = "skipped"


class Reachability(StrEnum):
    REACHABLE = "reachable"
    UNREACHABLE = "unreachable"
    UNKNOWN = "unknown"


class Step(NamedTuple):
    name: str
    values: Mapping[str, str]
    """This is the state after the step."""
    arguments: Mapping[str, str]
    site: int = -1
    """`Check.locate` turns this into the step's place in the text."""

    def __str__(self) -> str:
        return f"{self.name}({bindings(self.arguments)})" if self.arguments else self.name


def changed_values(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
    """Return the values of the later state that the earlier one lacks, or has differently."""
    return {name: value for name, value in after.items() if before.get(name) != value}


def steps_with_changes(trace: Sequence[Step]) -> Iterator[tuple[Step, str]]:
    """Yield each step with a text such as "n = 1" for the values that it changes. The first step sets them all."""
    before: Mapping[str, str] = {}
    for step in trace:
        yield step, bindings(changed_values(before, step.values))
        before = step.values


def bindings(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


@dataclass(frozen=True)
class Counterexample:
    values: Mapping[str, str]
    false_part: str = ""
    """This is the part of the goal that is false. It is empty if the trace is all there is to say."""
    part_index: int = 0
    trace: tuple[Step, ...] = ()
    loop: int | None = None
    """In a run that goes on for ever, this is the index of the step that follows the last."""
    replay: object = field(default=None, compare=False, repr=False)
    """This is what its language needs, besides the trace, to go on from a step."""


@dataclass(frozen=True)
class Triage:
    """Says whether a counterexample can really happen."""

    reachability: Reachability
    summary: str
    counterexample: Counterexample | None = None
    """This counterexample comes with a run."""
    missing: tuple[str, ...] = ()
    """These invariants were proved to exclude the counterexample."""


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str = ""
    counterexample: Counterexample | None = None
    """This can also be the witness of a claim that something can happen, or the way to an error."""
    triage: Triage | None = None
    attempts: tuple[str, ...] = ()
    seconds: float = 0.0
    solver_seconds: float | None = None
    states: int | None = None
    depth: int | None = None
    """For a search in steps, this is the last step up to which it found no failure."""
    assumed: frozenset[int] = frozenset()
    """These are the sites of the claims that the engine assumed, where that is known only once it has run."""
    is_goal_free: bool = False
    """Some part was proved with no use of its goal, so something that the proof assumed is contradictory."""

    @property
    def holds(self) -> bool:
        return self.status in (Status.PROVED, Status.BOUNDED)

    @property
    def is_open(self) -> bool:
        """Return whether more time might change the verdict."""
        return self.status in (Status.BOUNDED, Status.CUT_SHORT, Status.UNKNOWN, Status.IMPORTED)
