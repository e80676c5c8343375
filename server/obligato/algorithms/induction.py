"""Bounded checking and k-induction of many claims at once, over any system that can be unrolled step by step."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Protocol, TypeVar

Claim = TypeVar("Claim", contravariant=True)
Failure = TypeVar("Failure", covariant=True)


class Unroller(Protocol[Claim, Failure]):
    def step(
        self, checked: Sequence[Claim], sites: Collection[int], assumed: Sequence[Claim] = ()
    ) -> Mapping[int, Failure]:
        """Take a step, check some claims and the system's own assertions there, and then assume some claims."""


def bounded_steps(
    system: Unroller[Claim, Failure], claims: Sequence[Claim], sites: Collection[int], last: int
) -> Iterator[Mapping[int, Failure]]:
    """Yield what fails at each step from 0. No claim is assumed, so one failure hides no other."""
    return (system.step(claims, sites) for _ in range(last + 1))


def induction_steps(
    system: Unroller[Claim, Failure], checked: Sequence[Claim], assumed: Sequence[Claim], sites: Collection[int], k: int
) -> Iterator[Mapping[int, Failure]]:
    """Yield what fails at each step of a system that starts in any state.

    The claims are assumed at steps 0 to k − 1, and checked at step k.
    """
    return (system.step(checked, sites) if step == k else system.step((), sites, assumed) for step in range(k + 1))
