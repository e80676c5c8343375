"""Turns the outline grammar's reductions into the components of `components.py`."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from lark import Token, Transformer

from obligato.core.source import Location, Span
from obligato.languages.eventb.syntax import typed_declarations
from obligato.languages.eventb.syntax.components import (
    ClauseSyntax,
    ComponentSyntax,
    Convergence,
    Element,
    EventSyntax,
    Name,
    Snippet,
)
from obligato.languages.eventb.syntax.keywords import SINGLE, SYNONYMS


class _Clause(NamedTuple):
    syntax: ClauseSyntax
    items: list[Any]
    """These are the names or elements that follow its keyword."""
    implied: tuple[Element, ...] = ()
    """These are the axioms or invariants that a typed declaration stands for."""
    initial_value: Element | None = None


@dataclass(frozen=True)
class _Clauses:
    clauses: list[_Clause]

    def items(self, *keywords: str) -> list[Any]:
        """Return the contents of all the clauses that have one of the keywords, in the order of the text."""
        return [item for clause in self.clauses if clause.syntax.keyword in keywords for item in clause.items]

    def facts(self) -> Iterator[Element]:
        for clause in self.clauses:
            yield from clause.implied
            if clause.syntax.keyword in ("axioms", "invariants", "theorems"):
                yield from clause.items

    def names(self, *keywords: str) -> tuple[Name, ...]:
        return tuple(map(_name_of, self.items(*keywords)))

    def places(self, opening: Token, end: Token) -> dict[str, Span]:
        """Return where each keyword first stands, with the keys "opening" and "end" for the first and last ones."""
        first = {clause.syntax.keyword: clause.syntax.keyword_span for clause in reversed(self.clauses)}
        return {**first, "opening": _location_of(opening).span, "end": _location_of(end).span}


def _location_of(token: Token) -> Location:
    """Return a token's location, which the outline reader stores as its value."""
    location: Location = token.value
    return location


def _between(first: Token, last: Token) -> Location:
    return Location(_location_of(first).path, Span(_location_of(first).span.start, _location_of(last).span.end))


def _name_of(token: Token) -> Name:
    return Name(unicodedata.normalize("NFC", token[:]), _location_of(token))


def _clause_syntax(word: Token, last: Token | Element) -> ClauseSyntax:
    keyword, span = word.type.removeprefix("K_").lower(), _location_of(word).span
    end = (last.extent if isinstance(last, Element) else _location_of(last)).span.end
    return ClauseSyntax(SYNONYMS.get(keyword, keyword), span, Span(span.start, end), keyword in SINGLE)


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
        syntax = _clause_syntax(word, children[-1])
        if syntax.keyword == "theorems":
            items = [replace(item, theorem=True) for item in items]
        return _Clause(syntax, items)

    def declaration(self, tokens: list[Token]) -> _Clause:
        word, name, *rest = tokens
        facts, initial_value = [], None
        for sign, formula in zip(rest[::2], rest[1::2], strict=True):
            part = typed_declarations.TYPE
            if sign.type == "VALUE_SIGN":
                is_variable = word.type == "K_VARIABLE"
                part = typed_declarations.INITIAL_VALUE if is_variable else typed_declarations.CONSTANT_VALUE
            expression = Snippet(formula[:], _location_of(formula))
            element = typed_declarations.implied_element(_name_of(name), part, _location_of(sign).span, expression)
            if part is typed_declarations.INITIAL_VALUE:
                initial_value = element
            else:
                facts.append(element)
        return _Clause(_clause_syntax(word, tokens[-1]), [name], tuple(facts), initial_value)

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
            facts=tuple(clauses.facts()),
            variants=tuple(clauses.items("variant")),
            events=tuple(child for child in rest if isinstance(child, EventSyntax)),
            keywords=clauses.places(opening, end),
            clauses=tuple(clause.syntax for clause in clauses.clauses),
            initial_values=tuple(clause.initial_value for clause in clauses.clauses if clause.initial_value),
        )

    context = machine
