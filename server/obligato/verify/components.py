"""Works out the status of each machine, context, module or file as a whole, and what it builds on."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from obligato.core.check_groups import CheckGroup, Summary
from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.names import Declaration, Names, SymbolKind
from obligato.core.problems import Problem
from obligato.core.source import Location
from obligato.core.statuses import DisplayStatus, worst
from obligato.languages.api import names_in
from obligato.verify.summaries import summary_of
from obligato.verify.verification import Verification


@dataclass(eq=False)
class Component:
    name: str
    location: Location
    is_given: bool
    checks: dict[Check, DisplayStatus] = field(default_factory=dict)
    check_groups: list[tuple[CheckGroup, Summary]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    parents: list["Component"] = field(default_factory=list)
    """These are the components that it refines or extends."""
    used: list["Component"] = field(default_factory=list)
    """These are the others that it names, such as the contexts that it sees."""
    unproved_dependencies: list["Component"] = field(default_factory=list)
    """These are the components that it builds on, however indirectly, and that are not proved."""

    @property
    def counts(self) -> Counter[DisplayStatus]:
        return Counter(self.checks.values())

    @property
    def own_status(self) -> DisplayStatus:
        """Return the worst status of its checks and claims."""
        statuses = {*self.checks.values(), *(summary.status for _, summary in self.check_groups)}
        if any(problem.is_error for problem in self.problems):
            statuses.add(DisplayStatus.ERRORS)
        if any(problem.code is Code.VACUOUS for problem in self.problems):
            statuses.add(DisplayStatus.VACUOUS)
        return worst(statuses)

    @property
    def status(self) -> DisplayStatus:
        if self.unproved_dependencies and self.own_status.is_conclusive and (self.checks or self.check_groups):
            return DisplayStatus.CONDITIONAL
        return self.own_status

    @cached_property
    def all_dependencies(self) -> list["Component"]:
        """Return all that it builds on, however indirectly. Call this only when all components are linked."""
        reached = [self]
        for component in reached:
            reached += [other for other in (*component.parents, *component.used) if other not in reached]
        return reached[1:]


class Components:
    def __init__(self, verification: Verification) -> None:
        self.verification, analysis = verification, verification.analysis
        self.names: Names = names_in(verification.language, analysis)
        self._components: dict[tuple[str, str], Component] = {}
        self.declared: dict[str, list[Declaration]] = defaultdict(list)
        for path in self.names.paths:
            self.declared[path] = [one for one in self.names.outline(path) if one.kind is SymbolKind.COMPONENT]
            for declaration in self.declared[path]:
                self.named(declaration.name, declaration.location)
        for check in verification.all_checks:
            self.around(check.location).checks[check] = verification.outcomes.status(check)
        # That axioms are satisfiable proves nothing, and a contradiction among them is a problem anyway.
        for subject in (subject for subject in analysis.check_groups if not subject.sanity_check):
            self.around(subject.location).check_groups.append((subject, summary_of(subject, verification)))
        for problem in verification.problems:
            self.around(problem.location).problems.append(problem)
        self.link()

    def __iter__(self) -> Iterator[Component]:
        return iter(self._components.values())

    def named(self, name: str, location: Location) -> Component:
        is_given = location.path in self.verification.project.given
        return self._components.setdefault((location.path, name), Component(name, location, is_given))

    def around(self, location: Location) -> Component:
        """Return the component that holds the location. The file stands for what is in no component."""
        for declaration in self.declared[location.path]:
            if declaration.extent.encloses(location):
                return self.named(declaration.name, declaration.location)
        return self.named(os.path.basename(location.path), location)

    def link(self) -> None:
        for declaration in [one for in_file in self.declared.values() for one in in_file]:
            component = self.named(declaration.name, declaration.location)
            component.parents += self.others(component, declaration.parents)
            # A process that only calls another states nothing that rests on it.
            if component.checks or component.check_groups:
                uses = (use.declaration for use in self.names.uses(*declaration.extent))
                component.used += self.others(component, [used for used in uses if used.kind is SymbolKind.COMPONENT])
        unsound = {component for component in self if not component.own_status.is_conclusive}
        for component in self:
            component.unproved_dependencies = [other for other in component.all_dependencies if other in unsound]

    def others(self, component: Component, declarations: list[Declaration]) -> list[Component]:
        named = dict.fromkeys(self.named(one.name, one.location) for one in declarations)
        return [other for other in named if other not in (component, *component.parents, *component.used)]
