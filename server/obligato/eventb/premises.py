"""Which other obligations each obligation rests on.

This follows from the hypotheses that an obligation is given, and not from those that its proof happens to use.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from obligato.core.checks import Check, Premise
from obligato.eventb.checks import ObligationCheck
from obligato.eventb.model.typed import Clause, Component, Machine

# These are about termination. No invariant rests on them.
VARIANT_KINDS = ("VAR", "NAT", "FIN", "VWD")


class Premises:
    def __init__(self, checks: Mapping[Component, Sequence[ObligationCheck]], faulty: Collection[Component]) -> None:
        """`checks` must have every component that one of them builds on. `faulty` are those with static errors."""
        self._faulty = faulty
        self.of_check: dict[Check, tuple[Premise, ...]] = {}
        self.of_component: dict[Component, Premise] = {}
        """Each says that the facts of the component, and of all that it builds on, are well defined and hold."""
        self._of_start: dict[Machine, Premise] = {}
        for component in sorted(checks, key=_depth):
            self._add(component, checks[component])

    def _add(self, component: Component, checks: Sequence[ObligationCheck]) -> None:
        contexts = [self.of_component[context] for context in component.contexts]
        has_errors = component in self._faulty
        if not isinstance(component, Machine):
            self.of_component[component] = self._add_facts(component, checks, Premise((), contexts, has_errors))
            return
        abstract = component.abstract
        above = Premise((), [*contexts, self.of_component[abstract]] if abstract else contexts)
        self._add_facts(component, checks, above)
        whole = Premise([check for check in checks if check.kind not in VARIANT_KINDS], [above], has_errors)
        # INITIALISATION is given no invariant as a hypothesis, but its goals are taken to be well defined.
        first = [check for check in checks if _is_about_initialisation(check) or _is_definedness_of_fact(check)]
        start = Premise(first, [*contexts, self._of_start[abstract]] if abstract else contexts)
        self.of_component[component], self._of_start[component] = whole, start
        for check in checks:
            if _is_about_initialisation(check):
                self.of_check[check] = (start,)
            elif not _is_definedness_of_fact(check):
                self.of_check[check] = (whole,)

    def _add_facts(self, component: Component, checks: Sequence[ObligationCheck], earlier: Premise) -> Premise:
        """Let each obligation about a fact rest on those before it. Return the premise that they all make up."""
        by_fact: dict[Clause | None, list[ObligationCheck]] = defaultdict(list)
        for check in checks:
            if not check.obligation.event:
                by_fact[check.obligation.clause].append(check)
        for check in (check for fact in component.facts for check in by_fact[fact]):
            self.of_check[check] = (earlier,)
            earlier = Premise([check], [earlier])
        return earlier


def _depth(component: Component) -> tuple[int, int]:
    """Return a key that sorts each component after all that it builds on."""
    return len(component.chain()) if isinstance(component, Machine) else 0, len(component.contexts)


def _is_about_initialisation(check: ObligationCheck) -> bool:
    return bool(check.obligation.event and check.obligation.event.is_initialisation)


def _is_definedness_of_fact(check: ObligationCheck) -> bool:
    return not check.obligation.event and check.kind == "WD"
