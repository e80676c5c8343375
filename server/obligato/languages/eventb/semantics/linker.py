"""Finds the components that a component names, and checks each statically after those that it depends on.

It reads only the sources of the project that it is given, and parses a file only if that may be needed.
"""

import sys
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from os.path import basename, dirname
from typing import NamedTuple

from obligato.core.codes import Code
from obligato.core.memo import Cache
from obligato.core.messages import listing
from obligato.core.problems import Note, Problem, Severity, UnknownName
from obligato.core.project import Project
from obligato.core.source import Location, Span
from obligato.core.suggestions import Suggestions
from obligato.languages.eventb.semantics.contexts import NameClash, check_context
from obligato.languages.eventb.semantics.formula_cache import FormulaCache
from obligato.languages.eventb.semantics.kept_events import KeptEvents
from obligato.languages.eventb.semantics.machines import check_machine
from obligato.languages.eventb.semantics.scope import Scope
from obligato.languages.eventb.semantics.typed import Component, Context, Machine, with_dependencies
from obligato.languages.eventb.syntax.components import ComponentSyntax, Element, FileSyntax, Name
from obligato.languages.eventb.syntax.formula.parser import Category
from obligato.languages.eventb.syntax.reader import read_file

_THEORY_EXTENSIONS = (".tuf", ".tul")
MOST_DEPENDENCIES = 200
"""A component has all the facts of those that it builds on, so the time for a chain grows with its square."""
_LONGEST_CYCLE_SHOWN = 10
_MOST_NOTES = 12
_MOST_SEARCHES = 200


class _Checked(NamedTuple):
    model: Component | None
    """This is None after a clash of names."""
    problems: list[Problem]
    kept_events: KeptEvents


@dataclass(eq=False)
class Unit:
    """A unit is a component on its way through the checker."""

    syntax: ComponentSyntax
    file: FileSyntax
    end: int
    """This is where the next component of the file starts, or else an offset past its end."""
    problems: list[Problem] = field(default_factory=list)
    links: list[tuple[Name, "Unit | None"]] | None = None
    """These are the names that it sees, extends or refines, with what each resolves to. It is None until then."""
    done: bool = False
    model: Component | None = None
    """This is the typed component. It stays None if an error prevents the checking."""

    @property
    def path(self) -> str:
        return self.syntax.extent.path

    def errors(self) -> list[Problem]:
        """Return its errors. Those after its end count too, since an `end` too many may have cut that text off."""
        inside = self.file.problems_from(self.syntax.extent.span.start, self.end)
        return [problem for problem in (*inside, *self.problems) if problem.is_error]


class Linker:
    """Making a linker checks every component in the project's given files, and all that those depend on."""

    def __init__(self, project: Project, cache: Cache) -> None:
        self.project, self.cache = project, cache
        self._files: dict[str, FileSyntax] = {}
        self.units: dict[str, list[Unit]] = {}
        self.checked: list[Unit] = []
        """These are the units that have been checked, each after its dependencies."""
        self.given = set(project.given)
        self._in_file: dict[tuple[str, str], list[Unit]] = defaultdict(list)
        self._in_folder: dict[tuple[str, str], list[Unit]] = defaultdict(list)
        self._in_run: dict[str, list[Unit]] = defaultdict(list)
        """These three list the units of the files that have been read: by path and name, folder and name, and name."""
        self._named_in_run = set(project.named_in_run)
        self._folders: dict[str, list[str]] = defaultdict(list)
        for path in project.sources:
            self._folders[dirname(path)].append(path)
        self._searches: Counter[str] = Counter()
        """This counts, for each folder, the names that its unread files have been searched for."""
        self._unread_elsewhere = deque(project.given_elsewhere)
        self._suggestions = Suggestions()
        self.theories = {dirname(p): basename(p) for p in project.companions if p.lower().endswith(_THEORY_EXTENSIONS)}
        for unit in [unit for path in project.given for unit in self.units_in(path)]:
            self._check(unit)

    def file_at(self, path: str) -> FileSyntax:
        if path not in self._files:
            self._files[path] = read_file(self.project.sources[path], self.cache)
        return self._files[path]

    def units_in(self, path: str) -> list[Unit]:
        if path not in self.units:
            file = self.file_at(path)
            ends = [*(component.extent.span.start for component in file.components[1:]), sys.maxsize]
            self.units[path] = [
                Unit(component, file, end) for component, end in zip(file.components, ends, strict=False)
            ]
            for unit in self.units[path]:
                name = unit.syntax.name.text
                self._in_file[path, name].append(unit)
                self._in_folder[dirname(path), name].append(unit)
                if path in self._named_in_run:
                    self._in_run[name].append(unit)
        return self.units[path]

    def beside(self, path: str) -> Iterator[Unit]:
        """Yield all the units in the file's folder."""
        for other in self._folders[dirname(path)]:
            yield from self.units_in(other)

    def problems(self) -> Iterator[Problem]:
        in_folder: dict[tuple[str, str], Unit] = {}
        for path in self.project.given:
            file = self.file_at(path)
            yield from file.problems
            if not file.components and not file.problems:
                severity = Severity.WARNING if self.checked else Severity.ERROR
                yield Problem(
                    Code.NOTHING_TO_CHECK, Location(path, Span(0, 0)), "this file has no context or machine", severity
                )
            for unit in self.units_in(path):
                yield from unit.problems
                name = unit.syntax.name
                twin = in_folder.setdefault((dirname(path), name.text), unit)
                if twin.path != path:
                    message = f"{basename(twin.path)} also defines '{name.text}', so no other file can refer to it"
                    yield Problem(Code.DUPLICATE_COMPONENT, name.location, message, Severity.WARNING)

    def _check(self, root: Unit) -> None:
        """Check a unit after its dependencies, depth first and without recursion."""
        trail, on_trail = [root], {root}
        while trail and not root.done:
            unit = trail[-1]
            if unit.links is None:
                syntax = unit.syntax
                unit.links = [(name, self._resolve(name, unit, machine=False)) for name in syntax.contexts]
                unit.links += [(name, self._resolve(name, unit, machine=True)) for name in syntax.refines[:1]]
            waiting = next((target for _, target in unit.links if target and not target.done), None)
            if not waiting:
                self._finish(trail.pop())
            elif waiting in on_trail:
                self._break_cycle(trail[trail.index(waiting) :])
            else:
                trail.append(waiting)
                on_trail.add(waiting)

    def _break_cycle(self, cycle: Sequence[Unit]) -> None:
        """Report the cycle on each of its units, and remove the links that form it."""
        for index, unit in enumerate(cycle):
            shown = range(index, index + min(len(cycle), _LONGEST_CYCLE_SHOWN))
            names = [cycle[step % len(cycle)].syntax.name.text for step in shown]
            if len(cycle) > _LONGEST_CYCLE_SHOWN:
                names.append("…")
            names.append(unit.syntax.name.text)
            links = unit.links or []
            place = next(i for i, (_, target) in enumerate(links) if target is cycle[(index + 1) % len(cycle)])
            name = links[place][0]
            unit.problems.append(Problem(Code.CYCLE, name.location, f"these depend on each other: {' → '.join(names)}"))
            links[place] = (name, None)

    def _resolve(self, name: Name, unit: Unit, machine: bool) -> Unit | None:
        """Return the machine or context that the unit means by a name, or report why there is none."""
        kind = "machine" if machine else "context"
        for namesakes in self._candidates(unit.path, name.text):
            fitting = [other for other in namesakes if other.syntax.is_machine == machine]
            if len(fitting) == 1 or (fitting and fitting[0].path == unit.path):
                return fitting[0]
            if fitting:
                notes = tuple(Note(other.syntax.name.location, "defined here") for other in fitting[:_MOST_NOTES])
                files = listing(basename(other.path) for other in fitting)
                message = f"'{name.text}' is defined more than once, in {files}"
                unit.problems.append(Problem(Code.DUPLICATE_COMPONENT, name.location, message, related=notes))
                return None
            if namesakes:
                message = f"'{name.text}' is a {namesakes[0].syntax.kind}, but a {kind} is needed here"
                unit.problems.append(Problem(Code.UNKNOWN_COMPONENT, name.location, message))
                return None
        if name.text:
            others = (other.syntax for other in self.beside(unit.path) if other is not unit)
            known = (other.name.text for other in others if other.is_machine == machine)
            similar = self._suggestions.similar(name.text, known, 1, 0.7)
            advice = f": did you mean '{similar[0]}'?" if similar else ""
            message = f"no {kind} '{name.text}' is in this file, its folder or the other files given{advice}"
            unit.problems.append(Problem(Code.UNKNOWN_COMPONENT, name.location, message, details=UnknownName(similar)))
        return None

    def _candidates(self, path: str, name: str) -> Iterator[list[Unit]]:
        """Yield three lists of units with the name: those in the file, in its folder, and in the files of the run."""
        yield self._in_file[path, name]
        self._read_those_that_may_define(name, dirname(path))
        yield self._in_folder[dirname(path), name]
        while self._unread_elsewhere:
            self.units_in(self._unread_elsewhere.popleft())
        yield self._in_run[name]

    def _read_those_that_may_define(self, name: str, folder: str) -> None:
        """Parse the files of a folder that contain the name. After many searches, it is quicker to parse them all."""
        self._searches[folder] += 1
        if self._searches[folder] > _MOST_SEARCHES:
            return
        reads_all = not name.isascii() or self._searches[folder] == _MOST_SEARCHES
        for path in self._folders[folder]:
            if path not in self.units and (
                reads_all or name in self.project.sources[path].text or name in basename(path)
            ):
                self.units_in(path)

    def _finish(self, unit: Unit) -> None:
        """Check a unit whose dependencies are done. If it cannot be typed, only its syntax errors are reported."""
        syntax, links = unit.syntax, unit.links or []
        scope = Scope(unit.file, unit.problems, self.cache.table(FormulaCache))
        first = self._in_file[unit.path, syntax.name.text][0]
        if first is not unit and syntax.name.text:
            note = Note(first.syntax.name.location, "it is first defined here")
            scope.error(Code.DUPLICATE_COMPONENT, syntax.name.location, f"'{syntax.name.text}' is defined twice", note)
        if len(syntax.refines) > 1:
            scope.error(Code.REFINEMENT, syntax.refines[1].location, "a machine refines at most one machine")
        for name, target in links:
            errors = target.errors() if target else []
            if target and errors and (not target.model or target.path not in self.given):
                note = Note(errors[0].location, errors[0].message)
                scope.error(Code.BROKEN_DEPENDENCY, name.location, f"'{name.text}' has errors: fix those first", note)
        models = [target.model for _, target in links if target and target.model]
        unsupported = any(problem.code is Code.UNSUPPORTED for problem in unit.errors())
        if len({part for model in models for part in with_dependencies(model)}) > MOST_DEPENDENCIES:
            message = f"this {syntax.kind} builds on more than {MOST_DEPENDENCIES} contexts and machines"
            scope.error(Code.LIMIT, syntax.name.location, message)
        elif len(models) == len(links) and first is unit and syntax.name.text and not unsupported:
            checked = self._checked(unit, models)
            unit.model = checked.model
            unit.problems += checked.problems
        elif not unsupported:
            for element, category in formulas_of(syntax):
                scope.parse(element, category)
        self._report_theories(unit)
        unit.done = True
        self.checked.append(unit)

    def _checked(self, unit: Unit, models: list[Component]) -> _Checked:
        """Check a unit whose dependencies have these `models`, unless the cache has the result."""
        syntax, memo = unit.syntax, self.cache.memo(_Checked)
        file = FileSyntax(
            gaps=tuple(unit.file.gaps_in(syntax.extent.span)), is_xml=unit.file.is_xml, is_ascii=unit.file.is_ascii
        )
        place = (unit.path, syntax.name.text)

        def check() -> _Checked:
            earlier = memo.latest(place)
            scope = Scope(file, [], self.cache.table(FormulaCache))
            return _check_component(syntax, models, scope, KeptEvents(earlier.kept_events if earlier else None))

        return memo.get(place, (syntax, file, models), check)

    def _report_theories(self, unit: Unit) -> None:
        """Report Rodin's Theory plug-in, if the unit's folder uses it.

        A theory can define any operator, so what looks like an error in its project need not be one.
        """
        theory = self.theories.get(dirname(unit.path))
        if not theory:
            return
        place = unit.syntax.name.location
        message = f"this project uses Rodin's Theory plug-in ({theory}), whose operators and types are not supported"
        if any(problem.code in (Code.SYNTAX, Code.UNKNOWN_IDENTIFIER) for problem in unit.problems):
            unit.problems.insert(0, Problem(Code.UNSUPPORTED, place, message))
        else:
            message = f"this project uses Rodin's Theory plug-in ({theory}), and its theories are not checked"
            unit.problems.append(Problem(Code.PLUG_IN, place, message, Severity.WARNING))


def _check_component(syntax: ComponentSyntax, models: list[Component], scope: Scope, kept: KeptEvents) -> _Checked:
    contexts = [model for model in models if isinstance(model, Context)]
    abstract = next((model for model in models if isinstance(model, Machine)), None)
    try:
        if syntax.is_machine:
            return _Checked(check_machine(syntax, contexts, abstract, scope, kept), scope.problems, kept)
        return _Checked(check_context(syntax, contexts, scope), scope.problems, kept)
    except NameClash:
        return _Checked(None, scope.problems, kept)


def formulas_of(syntax: ComponentSyntax) -> Iterator[tuple[Element, Category]]:
    """Return each element with the category of its formula: predicates, then expressions, then assignments."""
    groups: dict[Category, list[Element]] = defaultdict(list)
    groups["predicate"] += syntax.facts
    groups["expression"] += syntax.variants
    for event in syntax.events:
        groups["predicate"] += event.guards + event.witnesses
        groups["assignment"] += event.actions
    return ((element, category) for category, elements in groups.items() for element in elements)
