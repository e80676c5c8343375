"""Provides the `Names` of Event-B files: declarations, references, tokens to colour, and blocks to fold."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise

from obligato.core.names import CompletionContext, Declaration, Lexeme, Reference, TokenKind
from obligato.core.source import Span
from obligato.languages.eventb.ide.completion import completion_context
from obligato.languages.eventb.ide.declarations import ComponentNames, EventNames
from obligato.languages.eventb.ide.formulas import ScopedFormula, formulas_touching, scope_of
from obligato.languages.eventb.ide.hints import uses_in_hints
from obligato.languages.eventb.semantics.linker import Linker, Unit
from obligato.languages.eventb.syntax.components import INITIALISATION
from obligato.languages.eventb.syntax.formula.lexicon import displayable, lexicon
from obligato.languages.eventb.syntax.keywords import SHORT, STATUS_WORDS, SYNONYMS

_MODIFIER = re.compile(rf"(?:theorem|thm|{'|'.join(STATUS_WORDS)})\b", re.IGNORECASE)


def _uses_of_abstract_names(event: EventNames) -> Iterator[Reference]:
    """Yield the references to the events that this one refines, and those in the labels of its witnesses."""
    abstract = {other.declaration.name: other.declaration for other in event.abstract}
    for name in event.syntax.refines:
        if name.text in abstract:
            yield Reference(name.location.span, abstract[name.text])
    for label in filter(None, (witness.label for witness in event.syntax.witnesses)):
        if witnessed := scope_of(event, with_abstract=True).get(label.text.removesuffix("'")):
            start, end = event.component.label_span(label)
            if label.text.endswith("'"):
                end -= 1
            yield Reference(Span(start, end), witnessed)


def _lexemes_in(formula: ScopedFormula) -> Iterator[Lexeme]:
    """Yield the numbers and operators of a formula, each operator with its standard spelling."""
    words, plain_words = lexicon(), formula.plain_words
    for token in words.token.finditer(formula.snippet.text):
        span = formula.snippet.locate(Span(*token.span())).span
        if token.lastgroup == "NUMBER":
            yield Lexeme(span, TokenKind.NUMBER)
        elif token[0] in words.terminals and token[0] not in plain_words:
            standard_spelling = words.spellings[words.terminals[token[0]]][0]
            yield Lexeme(span, TokenKind.OPERATOR, displayable(standard_spelling))


class EventBNames:
    reserved = (INITIALISATION,)

    def __init__(self, linker: Linker) -> None:
        self.linker, self.sources = linker, linker.project.sources
        self.components: dict[Unit, ComponentNames] = {}
        for unit in linker.checked:
            links = unit.links or []
            dependencies = [(name, self.components[target]) for name, target in links if target in self.components]
            place, source = (unit.path, unit.syntax.name.text), self.sources[unit.path]
            self.components[unit] = linker.cache.memo(ComponentNames).get(
                place,
                (source, unit.syntax.extent, unit.model, dependencies),
                partial(ComponentNames, unit, source, dependencies),
            )
        self.paths = list(dict.fromkeys([*linker.project.given, *(unit.path for unit in linker.checked)]))

    def components_in(self, path: str) -> list[ComponentNames]:
        return [self.components[unit] for unit in self.linker.units_in(path) if unit in self.components]

    def _components_touching(self, path: str, within: Span) -> list[ComponentNames]:
        return [component for component in self.components_in(path) if component.syntax.extent.span.touches(within)]

    def outline(self, path: str) -> Sequence[Declaration]:
        return [component.declaration for component in self.components_in(path)]

    def uses(self, path: str, within: Span) -> Iterator[Reference]:
        for component in self._components_touching(path, within):
            declared = [*component.own, *component.labels]
            if component.syntax.name.location.span.touches(within):
                declared.insert(0, component.declaration)
            for name, other in component.dependencies:
                if name.location.span.touches(within):
                    yield Reference(name.location.span, other.declaration)
            for event in component.events_touching(within):
                if not event.syntax.is_implied:
                    declared += [event.declaration, *event.declaration.children]
                yield from _uses_of_abstract_names(event)
            yield from (Reference(own.location.span, own) for own in declared if own.name)
            for element, formula in formulas_touching(component, within):
                # The name at the start of a typed declaration has its reference already.
                yield from (
                    use for use in formula.uses() if not element.is_implied or use.span != element.location.span
                )
            for comment in component.unit.file.comments:
                may_hold_hint = "obligato" in comment.text and component.syntax.extent.encloses(comment.location)
                if may_hold_hint and comment.location.span.touches(within):
                    yield from uses_in_hints(component, comment)

    def lexemes(self, path: str, within: Span) -> Iterator[Lexeme]:
        source = self.sources[path]
        for component in self._components_touching(path, within):
            syntax = component.syntax
            keywords = [*syntax.keywords.values(), *(clause.keyword_span for clause in syntax.clauses)]
            events = [event for event in syntax.events if event.extent.span.touches(within)]
            keywords += (span for event in events for span in event.keywords.values())
            # An event or a theorem may start with a modifier, which is not among its keywords.
            starts = [event.extent.span.start for event in events]
            for element, formula in formulas_touching(component, within):
                if element.theorem:
                    starts.append(element.extent.span.start)
                yield from _lexemes_in(formula)
            for start in starts:
                if modifier := _MODIFIER.match(source.text, start):
                    keywords.append(Span(*modifier.span()))
            for span in dict.fromkeys(keywords):
                if span.start < span.end:
                    keyword = SHORT.get(source[span], source[span].lower())
                    yield Lexeme(span, TokenKind.KEYWORD, SYNONYMS.get(keyword, keyword))

    def comments(self, path: str) -> Sequence[Span]:
        return self.linker.file_at(path).comment_spans

    def blocks(self, path: str) -> Iterator[Span]:
        for syntax in (component.syntax for component in self.components_in(path)):
            yield from _clause_spans(
                syntax.keywords, [event.extent.span.start for event in syntax.events if not event.is_implied][:1]
            )
            for event in syntax.events:
                yield from _clause_spans(event.keywords, ())

    def completion_context(self, path: str, offset: int) -> CompletionContext:
        return completion_context(self.components_in(path), self.linker, self.sources[path], offset)


def _clause_spans(keywords: Mapping[str, Span], events: Iterable[int]) -> Iterator[Span]:
    """Yield the span of a whole component or event, and of each of its clauses.

    The events count as one clause only under a keyword of their own. Otherwise, the first ends the clause before it.
    """
    if not keywords:
        return
    starts = [span.start for span in keywords.values()]
    if "events" not in keywords:
        starts += events
    starts.sort()
    yield Span(starts[0], starts[-1])
    yield from (Span(start, end) for start, end in pairwise(starts[1:]))
