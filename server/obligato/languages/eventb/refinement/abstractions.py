"""Offers the refinements of one machine: lists the patterns that apply, and names, writes and type-checks each."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import count, zip_longest
from pathlib import PurePath

from obligato.core.refinements import PLAIN, Refinement
from obligato.core.source import Location, Source
from obligato.languages.eventb.checks.analysis import EventBAnalysis
from obligato.languages.eventb.refinement.basis import Basis, Pattern
from obligato.languages.eventb.refinement.control import control_patterns
from obligato.languages.eventb.refinement.data import data_patterns
from obligato.languages.eventb.refinement.drafts import Step
from obligato.languages.eventb.refinement.writer import Links, Style, Writer
from obligato.languages.eventb.repair.layout import Layout
from obligato.languages.eventb.rodin.companions import models_of
from obligato.languages.eventb.semantics.contexts import NameClash, check_context
from obligato.languages.eventb.semantics.formula_cache import FormulaCache
from obligato.languages.eventb.semantics.kept_events import KeptEvents
from obligato.languages.eventb.semantics.machines import check_machine
from obligato.languages.eventb.semantics.scope import Scope
from obligato.languages.eventb.semantics.typed import Machine, with_dependencies
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.outline import read_text
from obligato.repair.functions import InvalidEdit

_INSTRUCTION = re.compile(r"\s*refine:(.*)", re.DOTALL | re.IGNORECASE)


class AbstractMachine:
    def __init__(self, analysis: EventBAnalysis, machine: Machine) -> None:
        self.analysis, self.machine, self.project = analysis, machine, analysis.project
        self.name, self.location, self.unit = machine.name, machine.syntax.name.location, analysis.units[machine]
        self.source, self.basis = self.project.sources[self.location.path], Basis(machine)
        self.written: dict[tuple[str, str], Refinement | None] = {}

    @cached_property
    def obstacle(self) -> str:
        """Return why the machine cannot be refined, or an empty string if it can."""
        faulty = [part.name for part in with_dependencies(self.machine) if self.analysis.units[part].errors()]
        return f"{faulty[0]} has errors: fix those first" if faulty else ""

    @cached_property
    def instruction(self) -> str:
        """Return the text of the last comment that starts with 'refine:', in the machine or just after it.

        Comments on the lines that follow it are part of it.
        """
        start = self.machine.syntax.extent.span.start
        later = [part.extent.span.start for part in self.unit.file.components if part.extent.span.start > start]
        end, lines, reached = min(later, default=len(self.source.text)), list[str](), 0
        for comment in sorted(self.unit.file.comments, key=lambda comment: comment.location):
            span = comment.location.span
            if start <= span.start < end:
                if match := _INSTRUCTION.match(comment.text):
                    lines, reached = [match[1]], span.end
                elif lines and re.fullmatch(r"(\r\n|\r|\n)[ \t]*//", self.source.text[reached : span.start]):
                    lines, reached = [*lines, comment.text], span.end
        return " ".join(" ".join(lines).split())

    def _is_declared(self, name: str) -> bool:
        models = models_of(self.project).sources
        paths = (path for path, source in models.items() if name in source.text or name in path)
        return any(part.name.text == name for path in paths for part in self.analysis.linker.file_at(path).components)

    def is_free(self, name: str) -> bool:
        """Return whether no component and no file has this name."""
        paths = (*self.project.sources, *self.project.companions)
        return name.lower() not in {PurePath(path).stem.lower() for path in paths} and not self._is_declared(name)

    def numbered(self, name: str) -> Iterator[str]:
        """Yield the name with each later number in the place of its last one."""
        match = re.fullmatch(r"(.*?)([0-9]{1,9})(\D*)", name)
        stem, digits, ending = match.groups() if match else (f"{name}_", "0", "")
        if "_" in ending:  # Words that follow the number describe the old machine.
            ending = ""
        return (f"{stem}{number:0{len(digits)}}{ending}" for number in count(int(digits) + 1))

    @cached_property
    def next_name(self) -> str:
        return next(filter(self.is_free, self.numbered(self.name)))

    def home(self, name: str) -> str:
        """Return the file for the new machine. It is a new file where the old format has one component to a file."""
        if self.location.path.lower().endswith((".bum", ".bumx")) or self.unit.file.is_xml or self.unit.file.problems:
            return os.path.join(os.path.dirname(self.location.path), f"{name}.eventb")
        return self.location.path

    @cached_property
    def style(self) -> Style:
        layout, words = Layout(self.source, self.unit.file), lexicon().ascii_words & self.basis.identifiers
        if self.unit.file.is_xml:
            return Style(plain_words=words)
        return Style(layout.printer, layout.has_colons, self.source.newline, words)

    def writer(self, name: str) -> Writer:
        context = next(filter(self.is_free, (f"{name}_context{n or ''}" for n in count())))
        return Writer(self.style, Links(name, context, self.name, tuple(c.text for c in self.machine.syntax.contexts)))

    @cached_property
    def patterns(self) -> dict[str, Pattern]:
        """Return the patterns that apply, by key. One of each kind comes before a second of any."""
        if self.obstacle:
            return {}
        by_kind: dict[str, list[tuple[str, Pattern]]] = defaultdict(list)
        for key, pattern in [*data_patterns(self.basis), *control_patterns(self.basis)]:
            by_kind[key.partition(":")[0]].append((key, pattern))
        patterns = {PLAIN: Pattern("Extend every event", self.location, lambda: Step(machine=self.basis.draft({})))}
        for one_of_each in zip_longest(*(by_kind[kind] for kind in sorted(by_kind))):
            patterns.update(filter(None, one_of_each))
        return patterns

    @property
    def ideas(self) -> Mapping[str, Location]:
        return {key: pattern.place for key, pattern in self.patterns.items()}

    def refinement(self, key: str, name: str = "") -> Refinement | None:
        if (key, name) not in self.written:
            self.written[key, name] = self.write(key, name or self.next_name)
        return self.written[key, name]

    def write(self, key: str, name: str) -> Refinement | None:
        if not (pattern := self.patterns.get(key)) or self._is_declared(name):
            return None
        try:
            refinement = Refinement(key, pattern.title, name, *self.writer(name).parts(pattern.step()))
            return refinement if self._type_checks(refinement.text) else None
        except (InvalidEdit, NameClash):
            return None

    def _type_checks(self, text: str) -> bool:
        """Return whether the text has no static error.

        It is checked against the machine as that has been checked, so that it costs no more than the new text does.
        """
        file = read_text(Source("", text))
        problems = list(file.problems)
        if problems:
            return not any(problem.is_error for problem in problems)
        names = {name.text for name in self.machine.syntax.contexts}
        seen = [context for context in self.machine.contexts if context.name in names]
        formulas = self.analysis.cache.table(FormulaCache)
        for syntax in file.components:
            if syntax.is_machine:
                check_machine(syntax, seen, self.machine, Scope(file, problems, formulas), KeptEvents())
            else:
                seen = [check_context(syntax, seen, Scope(file, problems, formulas))]
        return not any(problem.is_error for problem in problems)
