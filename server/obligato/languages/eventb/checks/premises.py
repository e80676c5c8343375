"""Works out which other obligations each obligation depends on.

This follows from the hypotheses that an obligation is given, and not from those that its proof happens to use. A
dependency that is missed here would let a conditional proof be shown as a full one.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import assert_never

from obligato.core.checks import Check, Premise
from obligato.languages.eventb.checks.obligation_check import ObligationCheck
from obligato.languages.eventb.checks.obligations.hypotheses import Basis
from obligato.languages.eventb.checks.obligations.obligation import TERMINATION_KINDS
from obligato.languages.eventb.semantics.typed import Component, Event, Machine

# Premises are followed anew after each verdict, so those that another one includes are left out.
_WITHIN_INVARIANTS = frozenset({Basis.CONTEXTS, Basis.EARLIER_FACTS, Basis.DEFINED_INVARIANTS, Basis.EVENT})


class Premises:
    def __init__(self, checks: Mapping[Component, Sequence[ObligationCheck]], faulty: Collection[Component]) -> None:
        """Build the premises of all the checks.

        `checks` must have every component that one of them builds on. `faulty` are the components with static errors.
        """
        self._faulty = faulty
        self.of_check: dict[Check, tuple[Premise, ...]] = {}
        self.of_component: dict[Component, Premise] = {}
        """Each says that the facts of the component, and of all that it builds on, are well defined and hold."""
        self._of_event: dict[Event | None, Premise] = {}
        for component in sorted(checks, key=_depth):
            self._add(component, checks[component])

    def _add(self, component: Component, checks: Sequence[ObligationCheck]) -> None:
        has_errors = component in self._faulty
        contexts = Premise((), [self.of_component[context] for context in component.contexts])
        about: dict[Event | None, list[ObligationCheck]] = defaultdict(list)
        safety = [check for check in checks if check.kind not in TERMINATION_KINDS]
        for check in safety:
            about[check.obligation.event].append(check)
        if isinstance(component, Machine):
            above = contexts
            if component.abstract:
                above = Premise((), [contexts, self.of_component[component.abstract]])
            before, _ = _in_order(about[None], above)
            self.of_component[component] = Premise(safety, [above], has_errors)
            for event in component.events:
                self._of_event[event] = Premise(about[event], [self._of_event[other] for other in event.abstract])
        else:
            before, self.of_component[component] = _in_order(about[None], Premise((), [contexts], has_errors))
        defined_invariants = Premise([check for check in about[None] if check.is_about_definedness])
        defined_variants = Premise([check for check in checks if check.kind == "VWD"])

        def premise_for(check: ObligationCheck, basis: Basis) -> Premise:
            match basis:
                case Basis.CONTEXTS:
                    return contexts
                case Basis.EARLIER_FACTS:
                    return before[check]
                case Basis.INVARIANTS:
                    return self.of_component[component]
                case Basis.DEFINED_INVARIANTS:
                    return defined_invariants
                case Basis.DEFINED_VARIANTS:
                    return defined_variants
                case Basis.EVENT:
                    return self._of_event[check.obligation.event]
                case _:
                    assert_never(basis)

        for check in checks:
            bases = _essential(check.obligation.statement.bases)
            self.of_check[check] = tuple([premise_for(check, basis) for basis in bases])


@cache
def _essential(bases: frozenset[Basis]) -> list[Basis]:
    """Return the bases in order, without those that another one includes."""
    return sorted(bases - _WITHIN_INVARIANTS if Basis.INVARIANTS in bases else bases)


def _in_order(checks: Sequence[Check], first: Premise) -> tuple[dict[Check, Premise], Premise]:
    """Return for each check the premise that all before it hold, and then the premise that they all do."""
    before, earlier = {}, first
    for check in checks:
        before[check], earlier = earlier, Premise([check], [earlier])
    return before, earlier


def _depth(component: Component) -> tuple[int, int]:
    """Return a key that sorts each component after all that it builds on."""
    machine_depth = len(component.chain()) if isinstance(component, Machine) else 0
    return machine_depth, len(component.contexts)
