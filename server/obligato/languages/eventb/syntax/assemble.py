"""Turns the outline grammar's reductions into the components of `components.py`."""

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


class _Clause(NamedTuple):
    """A clause is a keyword, in its standard spelling, and the names or elements that follow it."""

    keyword: str
    span: Span
    items: list[Any]


@dataclass(frozen=True)
class _Clauses:
    clauses: list[_Clause]

    def items(self, *keywords: str) -> list[Any]:
        """Return the contents of all the clauses that have one of the keywords, in the order of the text."""
        return [item for clause in self.clauses if clause.keyword in keywords for item in clause.items]

    def names(self, *keywords: str) -> tuple[Name, ...]:
        return tuple(map(_name_of, self.items(*keywords)))

    def places(self, opening: Token, end: Token) -> dict[str, Span]:
        """Return where each keyword first stands, with the keys "opening" and "end" for the first and last ones."""
        first = {clause.keyword: clause.span for clause in reversed(self.clauses)}
        return {**first, "opening": _location_of(opening).span, "end": _location_of(end).span}


def _location_of(token: Token) -> Location:
    """Return a token's location, which the outline reader stores as its value."""
    location: Location = token.value
    return location


def _between(first: Token, last: Token) -> Location:
    return Location(_location_of(first).path, Span(_location_of(first).span.start, _location_of(last).span.end))


def _name_of(token: Token) -> Name:
    return Name(unicodedata.normalize("NFC", token[:]), _location_of(token))


class Assembler(Transformer[Token, list[ComponentSyntax]]):
    """Lark calls each method when it reduces the rule of that name in grammars/eventb.lark."""

    def file(self, components: list[ComponentSyntax]) -> list[ComponentSyntax]:
        return components

    def element(self, tokens: list[Token]) -> Element:
        label = next((_name_of(token) for token in tokens if token.type == "LABEL"), None)
        theorem = any(token.type == "K_THEOREM" for token in tokens)
        return Element(
            label, Snippet(tokens[-1][:], _location_of(tokens[-1])), theorem, _between(tokens[0], tokens[-1])
        )

    def clause(self, children: list[Any]) -> _Clause:
        word, *items = children
        keyword = SYNONYMS.get(word.lower(), word.lower())
        if keyword == "theorems":
            items = [replace(item, theorem=True) for item in items]
        return _Clause(keyword, _location_of(word).span, items)

    def event(self, children: list[Any]) -> EventSyntax:
        prefix = children[:1] if children[0].type == "STATUS_WORD" else []
        opening, name, *rest, end = children[len(prefix) :]
        clauses = _Clauses(rest)
        statuses = [Convergence[word.upper()] for word in prefix + clauses.items("status")]
        return EventSyntax(
            name=_name_of(name),
            extent=_between(children[0], end),
            convergence=statuses[-1] if statuses else Convergence.ORDINARY,
            refines=clauses.names("refines", "extends"),
            extended=bool(clauses.items("extends")),
            parameters=clauses.names("any"),
            guards=tuple(clauses.items("where")),
            witnesses=tuple(clauses.items("with")),
            actions=tuple(action for action in clauses.items("then") if action.formula.text.lower() != "skip"),
            keywords=clauses.places(opening, end),
        )

    def known_event(self, tokens: list[Token]) -> EventSyntax:
        event: EventSyntax = tokens[0].value
        return event

    def machine(self, children: list[Any]) -> ComponentSyntax:
        opening, name, *rest, end = children
        clauses = _Clauses([child for child in rest if isinstance(child, _Clause)])
        return ComponentSyntax(
            name=_name_of(name),
            extent=_between(opening, end),
            is_machine=opening.type == "K_MACHINE",
            contexts=clauses.names("sees", "extends"),
            refines=clauses.names("refines"),
            sets=clauses.names("sets"),
            identifiers=clauses.names("constants", "variables"),
            facts=tuple(clauses.items("axioms", "invariants", "theorems")),
            variants=tuple(clauses.items("variant")),
            events=tuple(child for child in rest if isinstance(child, EventSyntax)),
            keywords=clauses.places(opening, end),
        )

    context = machine
