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
from obligato.repair.protocol import InvalidEdit

LABEL = re.compile(r"[\w.'-]+")


@dataclass(frozen=True)
class Style:
    printer: Printer = field(default_factory=Printer)
    colon: bool = False
    newline: str = "\n"
    plain_words: frozenset[str] = frozenset()
    """ASCII operator words that the model uses as names."""


@dataclass(frozen=True)
class Links:
    machine: str
    context: str
    abstract: str = ""
    seen: tuple[str, ...] = ()


def names(keyword: str, words: Iterable[str]) -> list[str]:
    if odd := [word for word in words if not NAME.fullmatch(word)]:
        raise InvalidEdit(f"'{shortened(odd[0])}' is not a name")
    return [f"{keyword} {' '.join(words)}"] if words else []


def section(keyword: str, lines: Iterable[str]) -> list[str]:
    indented = [line and f"  {line}" for line in lines]
    return [keyword, *indented] if indented else []


def remark(requirements: Sequence[str]) -> str:
    if odd := [word for word in requirements if not LABEL.fullmatch(word)]:
        raise InvalidEdit(f"'{shortened(odd[0])}' is not the id of a requirement")
    return f"  // {', '.join(requirements)}" * bool(requirements)


class Writer:
    """Raises InvalidEdit."""

    def __init__(self, style: Style, links: Links) -> None:
        self.style, self.links = style, links

    def formula(self, text: str, category: Category) -> str:
        try:
            return self.style.printer.write(parse(text, category, self.style.plain_words))
        except FormulaError as error:
            raise InvalidEdit(f"'{shortened(text, 200)}' is not one {category}: {error.message}") from None

    def element(self, label: str, text: str, category: Category = "predicate") -> str:
        if not LABEL.fullmatch(label := label.removeprefix("@")):
            raise InvalidEdit(f"'{shortened(label)}' is not a label")
        return f"@{label}{':' * self.style.colon} {self.formula(text, category)}"

    def facts(self, facts: Iterable[Fact]) -> Iterator[str]:
        return ("theorem " * f.theorem + self.element(f.label, f.predicate) + remark(f.requirements) for f in facts)

    def context(self, draft: ContextDraft) -> list[str]:
        lines = [*names("sets", draft.sets), *names("constants", draft.constants)]
        lines += section("axioms", self.facts(draft.axioms))
        opening = [*names("context", [self.links.context]), *names("extends", self.links.seen)]
        return [*opening, *lines, "end", ""] if lines else []

    def event(self, draft: EventDraft) -> list[str]:
        is_first = draft.name == INITIALISATION
        targets = ((INITIALISATION,) * draft.extends) if is_first else draft.refines or (draft.name,) * draft.extends
        words = [*names("event", [draft.name]), *names("extends" if draft.extends else "refines", targets)]
        return [
            f"{draft.status} ".removeprefix("ordinary ") + " ".join(words) + remark(draft.requirements),
            *names("any", draft.parameters),
            *section("where", self.facts(draft.guards)),
            *section("with", (self.element(witness.name, witness.predicate) for witness in draft.witnesses)),
            *section("then", (self.element(a.label, a.assignment, "assignment") for a in draft.actions)),
            "end",
        ]

    def parts(self, step: Step) -> tuple[str, str, str]:
        """The context, the machine's header, and the rest."""
        links, machine, newline = self.links, step.machine, self.style.newline
        context = self.context(step.context)
        header = [*names("machine", [links.machine]), *names("refines", [links.abstract] * bool(links.abstract))]
        body = [
            *names("sees", [links.context] if context else links.seen),
            *names("variables", machine.variables),
            *section("invariants", self.facts(machine.invariants)),
            *([f"variant {self.formula(machine.variant, 'expression')}"] if machine.variant else []),
            *section("events", [line for event in machine.events for line in ("", *self.event(event))][1:]),
        ]
        return "".join(line + newline for line in context), " ".join(header), newline.join(["", *body, "end", ""])
