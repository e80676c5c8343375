"""Finds which procedures of a module call themselves, and how deep the calls of each go."""

from obligato.algorithms.graphs import on_cycles, strong_components
from obligato.languages.uclid.semantics.effects import Macros, within
from obligato.languages.uclid.semantics.program import Call, Module, Procedure

DEEPEST_CALLS = 100
"""What a procedure changes and checks is worked out through all its callees, so a longer chain would be slow."""


class CallGraph:
    """The calls between the procedures of one module. Those into its instances are left out."""

    def __init__(self, module: Module, macros: Macros) -> None:
        self._callees: dict[Procedure, list[Procedure]] = {}
        for procedure in module.procedures.values():
            calls = (one for one in within(procedure.body, macros) if isinstance(one, Call) and not one.instances)
            self._callees[procedure] = [module.procedures[call.procedure] for call in calls]
        self.recursive = on_cycles(self._callees)
        self.depths: dict[Procedure, int] = {}
        """This counts the procedures in the longest chain that each starts. A cycle counts with all its members."""
        for component in reversed(strong_components(self._callees)):
            below = (self.depths.get(callee, 0) for member in component for callee in self._callees[member])
            self.depths |= dict.fromkeys(component, len(component) + max(below, default=0))
