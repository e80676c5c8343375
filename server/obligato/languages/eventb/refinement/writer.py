"""Turns a draft into text. Each formula is parsed and written anew, so none can carry anything else in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from obligato.core.messages import shortened
from obligato.languages.eventb.refinement.drafts import ContextDraft, EventDraft, Fact, Step
from obligato.languages.eventb.syntax.components import INITIALISATION
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.parser import Category, parse
from obligato.languages.eventb.syntax.formula.printer import Printer
from obligato.languages.eventb.syntax.outline import NAME
from obligato.repair.functions import InvalidEdit

_LABEL = re.compile(r"[\w.'-]+")


@dataclass(frozen=True)
class Style:
    printer: Printer = field(default_factory=Printer)
    colon: bool = False
    newline: str = "\n"
    plain_words: frozenset[str] = frozenset()
    """The model uses these ASCII operator words as names."""


@dataclass(frozen=True)
class Links:
    """The names of the new machine and context, and of the components that they build on."""

    machine: str
    context: str
    abstract: str = ""
    seen: tuple[str, ...] = ()


def _name_clause(keyword: str, words: Iterable[str]) -> list[str]:
    if invalid := [word for word in words if not NAME.fullmatch(word)]:
        raise InvalidEdit(f"'{shortened(invalid[0])}' is not a name")
    return [f"{keyword} {' '.join(words)}"] if words else []


def _section(keyword: str, lines: Iterable[str]) -> list[str]:
    indented = [f"  {line}" if line else "" for line in lines]
    return [keyword, *indented] if indented else []


def _requirements_comment(requirements: Sequence[str]) -> str:
    if invalid := [word for word in requirements if not _LABEL.fullmatch(word)]:
        raise InvalidEdit(f"'{shortened(invalid[0])}' is not the id of a requirement")
    return f"  // {', '.join(requirements)}" if requirements else ""


class Writer:
    """Writes drafts as lines of Event-B. Its methods raise InvalidEdit for a bad name, label or formula."""

    def __init__(self, style: Style, links: Links) -> None:
        self.style, self.links = style, links

    def formula(self, text: str, category: Category) -> str:
        try:
            return self.style.printer.write(parse(text, category, self.style.plain_words))
        except FormulaError as error:
            raise InvalidEdit(f"'{shortened(text, 200)}' is not one {category}: {error.message}") from None

    def element(self, label: str, text: str, category: Category = "predicate") -> str:
        label = label.removeprefix("@")
        if not _LABEL.fullmatch(label):
            raise InvalidEdit(f"'{shortened(label)}' is not a label")
        colon = ":" if self.style.colon else ""
        return f"@{label}{colon} {self.formula(text, category)}"

    def facts(self, facts: Iterable[Fact]) -> Iterator[str]:
        for fact in facts:
            keyword = "theorem " if fact.theorem else ""
            yield keyword + self.element(fact.label, fact.predicate) + _requirements_comment(fact.requirements)

    def context(self, draft: ContextDraft) -> list[str]:
        lines = [*_name_clause("sets", draft.sets), *_name_clause("constants", draft.constants)]
        lines += _section("axioms", self.facts(draft.axioms))
        opening = [*_name_clause("context", [self.links.context]), *_name_clause("extends", self.links.seen)]
        return [*opening, *lines, "end", ""] if lines else []

    def event(self, draft: EventDraft) -> list[str]:
        targets: tuple[str, ...] = (draft.name,) if draft.extends else ()
        if draft.refines and draft.name != INITIALISATION:
            targets = draft.refines
        status = "" if draft.status == "ordinary" else f"{draft.status} "
        words = [
            *_name_clause("event", [draft.name]),
            *_name_clause("extends" if draft.extends else "refines", targets),
        ]
        return [
            status + " ".join(words) + _requirements_comment(draft.requirements),
            *_name_clause("any", draft.parameters),
            *_section("where", self.facts(draft.guards)),
            *_section("with", (self.element(witness.name, witness.predicate) for witness in draft.witnesses)),
            *_section(
                "then", (self.element(action.label, action.assignment, "assignment") for action in draft.actions)
            ),
            "end",
        ]

    def parts(self, step: Step) -> tuple[str, str, str]:
        """Return the text of the context, of the machine's header, and of the rest of the machine."""
        links, machine, newline = self.links, step.machine, self.style.newline
        context = self.context(step.context)
        header = [
            *_name_clause("machine", [links.machine]),
            *_name_clause("refines", [links.abstract] if links.abstract else []),
        ]
        body = [
            *_name_clause("sees", [links.context] if context else links.seen),
            *_name_clause("variables", machine.variables),
            *_section("invariants", self.facts(machine.invariants)),
            *([f"variant {self.formula(machine.variant, 'expression')}"] if machine.variant else []),
            *_section("events", [line for event in machine.events for line in ("", *self.event(event))][1:]),
        ]
        return "".join(line + newline for line in context), " ".join(header), newline.join(["", *body, "end", ""])
