"""How each machine, context, module or file stands as a whole, and what it builds on."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from obligato.core.checks import Check, Subject, Summary
from obligato.core.names import Declaration, Names, Sort
from obligato.core.problems import Problem
from obligato.core.source import Location
from obligato.workspace.summaries import Summaries, standing
from obligato.workspace.verification import Verification

CONDITIONAL, EMPTY = "proved, if …", "nothing to prove"
# From worst to best. A component has the worst of its checks and claims.
STATUSES = (
    *("errors", "refuted", "unexpectedly valid", "vacuous", "unknown", "cut short", "skipped", "baseline", "waived"),
    *("imported", "bounded", CONDITIONAL, "expected", "proved", EMPTY),
)
SOUND = ("expected", "proved", EMPTY)


@dataclass(eq=False)
class Component:
    name: str
    location: Location
    is_given: bool
    checks: dict[Check, str] = field(default_factory=dict)
    """Each with its standing, or `baseline`."""
    subjects: list[tuple[Subject, Summary]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    parents: list["Component"] = field(default_factory=list)
    """What it refines or builds on."""
    used: list["Component"] = field(default_factory=list)
    """The others that it names, such as the contexts that it sees."""
    doubts: list["Component"] = field(default_factory=list)
    """Those below it, however far, that are not proved."""

    @property
    def counts(self) -> Counter[str]:
        return Counter(self.checks.values())

    @property
    def own_status(self) -> str:
        found = {EMPTY, *self.checks.values()}
        found |= {"errors" for problem in self.problems if problem.is_error}
        found |= {"vacuous" for problem in self.problems if problem.code == "vacuous"}
        for subject, (sign, _) in self.subjects:
            if sign != "✓":
                found.add("skipped" if sign == "?" and not subject.checks else CONDITIONAL)
        return min(found, key=STATUSES.index)

    @property
    def status(self) -> str:
        own = self.own_status
        return CONDITIONAL if self.doubts and own in SOUND and (self.checks or self.subjects) else own

    @cached_property
    def foundation(self) -> list["Component"]:
        """For when all are linked."""
        found = [self]
        for component in found:
            found += [other for other in (*component.parents, *component.used) if other not in found]
        return found[1:]


class Components:
    def __init__(self, verification: Verification, excused: Collection[Check]) -> None:
        self.verification, analysis = verification, verification.analysis
        self.names: Names = verification.language.names(analysis)
        self.found: dict[tuple[str, str], Component] = {}
        self.declared: dict[str, list[Declaration]] = defaultdict(list)
        for path in self.names.paths:
            self.declared[path] = [found for found in self.names.outline(path) if found.sort is Sort.COMPONENT]
            for declaration in self.declared[path]:
                self.named(declaration.name, declaration.location)
        for check in (*analysis.checks, *analysis.supporting):
            word = "baseline" if check in excused else standing(verification, check)
            self.around(check.location).checks[check] = "skipped" if word == "pending" else word
        summaries = Summaries(verification)
        for subject in analysis.subjects:
            self.around(subject.location).subjects.append((subject, summaries.of(subject)))
        for problem in verification.problems:
            self.around(problem.location).problems.append(problem)
        self.link()

    def __iter__(self) -> Iterator[Component]:
        return iter(self.found.values())

    def named(self, name: str, location: Location) -> Component:
        is_given = location.path in self.verification.project.given
        return self.found.setdefault((location.path, name), Component(name, location, is_given))

    def around(self, location: Location) -> Component:
        """The file stands for what is in no component, as an assertion of CSP# is."""
        for declaration in self.declared[location.path]:
            if declaration.extent.encloses(location):
                return self.named(declaration.name, declaration.location)
        return self.named(os.path.basename(location.path), location)

    def link(self) -> None:
        for declaration in [one for found in self.declared.values() for one in found]:
            component = self.named(declaration.name, declaration.location)
            component.parents += self.others(component, declaration.parents)
            # A process that only calls another states nothing that rests on it.
            if component.checks or component.subjects:
                uses = (use.declaration for use in self.names.uses(*declaration.extent))
                component.used += self.others(component, [used for used in uses if used.sort is Sort.COMPONENT])
        unsound = {component for component in self if component.own_status not in SOUND}
        for component in self:
            component.doubts = [other for other in component.foundation if other in unsound]

    def others(self, component: Component, declarations: list[Declaration]) -> list[Component]:
        found = dict.fromkeys(self.named(one.name, one.location) for one in declarations)
        return [other for other in found if other not in (component, *component.parents, *component.used)]
