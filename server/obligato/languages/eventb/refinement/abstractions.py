"""A machine, as something to refine."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import count, groupby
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
from obligato.languages.eventb.rodin.record import models_of
from obligato.languages.eventb.semantics.contexts import Clash, check_context
from obligato.languages.eventb.semantics.machines import check_machine
from obligato.languages.eventb.semantics.scope import Scope
from obligato.languages.eventb.semantics.typed import Machine, foundation
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.outline import read_text
from obligato.languages.eventb.syntax.reader import read_file
from obligato.repair.protocol import InvalidEdit

INSTRUCTION = re.compile(r"\s*refine:(.*)", re.DOTALL | re.IGNORECASE)


class AbstractMachine:
    def __init__(self, analysis: EventBAnalysis, machine: Machine) -> None:
        self.analysis, self.machine, self.project = analysis, machine, analysis.project
        self.name, self.mark, self.unit = machine.name, machine.syntax.name.location, analysis.units[machine]
        self.source, self.basis = self.project.sources[self.mark.path], Basis(machine)
        self.written: dict[tuple[str, str], Refinement | None] = {}

    @cached_property
    def obstacle(self) -> str:
        faulty = [part.name for part in foundation(self.machine) if self.analysis.units[part].errors()]
        return f"{faulty[0]} has errors: mend those first" if faulty else ""

    @cached_property
    def instruction(self) -> str:
        """The last comment that starts with 'refine:', in the machine or just after it, with those that follow on."""
        start = self.machine.syntax.extent.span.start
        later = [part.extent.span.start for part in self.unit.file.components if part.extent.span.start > start]
        end, lines, reached = min(later, default=len(self.source.text)), list[str](), 0
        for comment in sorted(self.unit.file.comments, key=lambda comment: comment.location):
            if start <= (span := comment.location.span).start < end:
                if found := INSTRUCTION.match(comment.text):
                    lines, reached = [found[1]], span.end
                elif lines and re.fullmatch(r"(\r\n|\r|\n)[ \t]*//", self.source.text[reached : span.start]):
                    lines, reached = [*lines, comment.text], span.end
        return " ".join(" ".join(lines).split())

    def is_declared(self, name: str) -> bool:
        models = models_of(self.project).sources
        sources = (source for path, source in models.items() if name in source.text or name in path)
        return any(part.name.text == name for source in sources for part in read_file(source).components)

    def is_free(self, name: str) -> bool:
        """Also as the name of a file."""
        paths = (*self.project.sources, *self.project.companions)
        return name.lower() not in {PurePath(path).stem.lower() for path in paths} and not self.is_declared(name)

    def numbered(self, name: str) -> Iterator[str]:
        found = re.fullmatch(r"(.*?)([0-9]{1,9})(\D*)", name)
        stem, digits, ending = found.groups() if found else (f"{name}_", "0", "")
        # What follows the number tells of the old machine.
        return (f"{stem}{n:0{len(digits)}}{ending * ('_' not in ending)}" for n in count(int(digits) + 1))

    @cached_property
    def next_name(self) -> str:
        return next(filter(self.is_free, self.numbered(self.name)))

    def home(self, name: str) -> str:
        """The other formats have one component to a file."""
        if self.mark.path.lower().endswith((".bum", ".bumx")) or self.unit.file.is_xml or self.unit.file.problems:
            return os.path.join(os.path.dirname(self.mark.path), f"{name}.eventb")
        return self.mark.path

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
        """One of each kind comes before a second of any."""
        if self.obstacle:
            return {}
        found = sorted([*data_patterns(self.basis), *control_patterns(self.basis)], key=lambda p: p[0].split(":")[0])
        kinds = (enumerate(group) for _, group in groupby(found, lambda pair: pair[0].split(":")[0]))
        ordered = (pair for _, pair in sorted((item for kind in kinds for item in kind), key=lambda item: item[0]))
        return {PLAIN: Pattern("Extend every event", self.mark, lambda: Step(machine=self.basis.draft({})))} | dict(
            ordered
        )

    @property
    def ideas(self) -> Mapping[str, Location]:
        return {key: pattern.place for key, pattern in self.patterns.items()}

    def refinement(self, key: str, name: str = "") -> Refinement | None:
        if (key, name) not in self.written:
            self.written[key, name] = self.write(key, name or self.next_name)
        return self.written[key, name]

    def write(self, key: str, name: str) -> Refinement | None:
        if not (pattern := self.patterns.get(key)) or self.is_declared(name):
            return None
        try:
            found = Refinement(key, pattern.title, name, *self.writer(name).parts(pattern.step()))
            return found if self.type_checks(found.text) else None
        except (InvalidEdit, Clash):
            return None

    def type_checks(self, text: str) -> bool:
        """Against the machine as it has been checked, so that it costs no more than the new text does."""
        file = read_text(Source("", text))
        problems, names = list(file.problems), {name.text for name in self.machine.syntax.contexts}
        seen = [context for context in self.machine.contexts if context.name in names]
        for syntax in () if problems else file.components:
            if syntax.is_machine:
                check_machine(syntax, seen, self.machine, Scope(file, problems))
            else:
                seen = [check_context(syntax, seen, Scope(file, problems))]
        return not any(problem.is_error for problem in problems)
