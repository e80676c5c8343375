"""A text as formatting and respelling see it: its outline's tokens, and what must not change."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from obligato.core.source import Source, Span
from obligato.languages.eventb.syntax.components import ComponentSyntax, Element, Name
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.formula.parser import Category, parse
from obligato.languages.eventb.syntax.formula.tree import Formula
from obligato.languages.eventb.syntax.outline import OutlineReader
from obligato.languages.eventb.syntax.reader import XML_EXTENSIONS, read_file
from obligato.syntax.formatting import Fact, Unformattable


class Token(NamedTuple):
    terminal: str
    span: Span


class Parsed(NamedTuple):
    formula: Formula
    plain_words: frozenset[str]


class Recorder(OutlineReader):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.tokens: list[Token] = []

    def feed(self, terminal: str, text: str, span: Span) -> None:
        super().feed(terminal, text, span)
        self.tokens.append(Token(terminal, span))


def is_xml(source: Source) -> bool:
    return source.path.lower().endswith(XML_EXTENSIONS) or source.text.startswith("<?xml")


def elements_in(component: ComponentSyntax) -> Iterator[tuple[Element, Category]]:
    yield from ((fact, "predicate") for fact in component.facts)
    yield from ((variant, "expression") for variant in component.variants)
    for event in component.events:
        yield from ((claim, "predicate") for claim in (*event.guards, *event.witnesses))
        yield from ((action, "assignment") for action in event.actions)


def declared_in(component: ComponentSyntax) -> list[Name]:
    return [*component.sets, *component.identifiers, *(name for event in component.events for name in event.parameters)]


class Text:
    def __init__(self, source: Source, inherited: Iterable[str] = ()) -> None:
        """Raises Unformattable if the outline is broken, since a name may then be taken for a formula."""
        self.source, recorder = source, Recorder(source)
        syntax = recorder.read()
        if syntax.problems:
            raise Unformattable(read_file(source).problems[0])
        self.components, self.tokens, self.code = syntax.components, recorder.tokens, recorder.code
        self.comments = [self.with_delimiters(comment.location.span) for comment in syntax.comments]
        names = {name.text for component in self.components for name in declared_in(component)}
        self.taken_words = lexicon().ascii_words & {*names, *inherited}
        """Such as `or` and `NAT`, if something here is called so."""
        self.formulas = {
            element.formula.location.span: parsed
            for component in self.components
            for element, category in elements_in(component)
            if (parsed := self.parsed(element.formula.text, category))
        }
        """Those with no syntax error."""

    def with_delimiters(self, inside: Span) -> Span:
        if self.source.text[inside.start - 1] == '"':
            return Span(inside.start - 1, inside.end + 1)
        return Span(inside.start - 2, inside.end + 2 * (self.source.text[inside.start - 1] == "*"))

    def parsed(self, text: str, category: Category) -> Parsed | None:
        for words in dict.fromkeys((self.taken_words, frozenset[str]())):
            with suppress(FormulaError):
                return Parsed(parse(text, category, words), words)
        return None

    def symbols(self, formula: Span) -> Iterator[Token]:
        words, plain = lexicon(), self.formulas[formula].plain_words
        for match in words.token.finditer(self.code, *formula):
            terminal = None if match.group() in plain else words.terminals.get(match.group())
            yield Token(terminal or str(match.lastgroup), Span(*match.span()))

    def meaning(self) -> Iterator[Fact]:
        """The grammar is deterministic, so the same tokens make the same outline."""
        for terminal, span in self.tokens:
            parsed = self.formulas.get(span)
            yield span.start, (terminal, parsed.formula if parsed else re.sub(r"\s+", " ", self.code[slice(*span)]))
        for component in self.components:
            yield from ((e.mark.span.start, e.label and e.label.text) for e, _ in elements_in(component))
