"""Turns the outline grammar's reductions into components."""

import unicodedata
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from lark import Token, Transformer

from obligato.core.source import Location, Span
from obligato.languages.eventb.syntax.components import (
    ComponentSyntax,
    Convergence,
    Element,
    EventSyntax,
    Name,
    Snippet,
)

SYNONYMS = {
    "when": "where",
    "begin": "then",
    "witness": "with",
    "set": "sets",
    "constant": "constants",
    "variable": "variables",
    "axiom": "axioms",
    "invariant": "invariants",
    "theorem": "theorems",
}


class Clause(NamedTuple):
    keyword: str
    span: Span
    items: list[Any]


@dataclass(frozen=True)
class Clauses:
    found: list[Clause]

    def items(self, *keywords: str) -> list[Any]:
        return [item for clause in self.found if clause.keyword in keywords for item in clause.items]

    def names(self, *keywords: str) -> tuple[Name, ...]:
        return tuple(map(name_of, self.items(*keywords)))

    def places(self, opening: Token, end: Token) -> dict[str, Span]:
        first = {clause.keyword: clause.span for clause in reversed(self.found)}
        return {**first, "opening": where(opening).span, "end": where(end).span}


def where(token: Token) -> Location:
    """The outline's tokens carry their location as their value."""
    location: Location = token.value
    return location


def between(first: Token, last: Token) -> Location:
    return Location(where(first).path, Span(where(first).span.start, where(last).span.end))


def name_of(token: Token) -> Name:
    return Name(unicodedata.normalize("NFC", token[:]), where(token))


class Assembler(Transformer[Token, list[ComponentSyntax]]):
    def file(self, components: list[ComponentSyntax]) -> list[ComponentSyntax]:
        return components

    def element(self, tokens: list[Token]) -> Element:
        label = next((name_of(token) for token in tokens if token.type == "LABEL"), None)
        theorem = any(token.type == "K_THEOREM" for token in tokens)
        return Element(label, Snippet(tokens[-1][:], where(tokens[-1])), theorem, between(tokens[0], tokens[-1]))

    def clause(self, children: list[Any]) -> Clause:
        word, *items = children
        keyword = SYNONYMS.get(word.lower(), word.lower())
        if keyword == "theorems":
            items = [replace(item, theorem=True) for item in items]
        return Clause(keyword, where(word).span, items)

    def event(self, children: list[Any]) -> EventSyntax:
        prefix = children[:1] if children[0].type == "STATUS_WORD" else []
        opening, name, *rest, end = children[len(prefix) :]
        clauses = Clauses(rest)
        statuses = [Convergence[word.upper()] for word in prefix + clauses.items("status")]
        return EventSyntax(
            name_of(name),
            between(children[0], end),
            statuses[-1] if statuses else Convergence.ORDINARY,
            clauses.names("refines", "extends"),
            bool(clauses.items("extends")),
            clauses.names("any"),
            tuple(clauses.items("where")),
            tuple(clauses.items("with")),
            tuple(action for action in clauses.items("then") if action.formula.text.lower() != "skip"),
            clauses.places(opening, end),
        )

    def known_event(self, tokens: list[Token]) -> EventSyntax:
        event: EventSyntax = tokens[0].value
        return event

    def machine(self, children: list[Any]) -> ComponentSyntax:
        opening, name, *rest, end = children
        clauses = Clauses([child for child in rest if isinstance(child, Clause)])
        return ComponentSyntax(
            name_of(name),
            between(opening, end),
            opening.type == "K_MACHINE",
            clauses.names("sees", "extends"),
            clauses.names("refines"),
            clauses.names("sets"),
            clauses.names("constants", "variables"),
            tuple(clauses.items("axioms", "invariants", "theorems")),
            tuple(clauses.items("variant")),
            tuple(child for child in rest if isinstance(child, EventSyntax)),
            clauses.places(opening, end),
        )

    context = machine
