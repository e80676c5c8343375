"""The names of some Event-B files."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise

from obligato.core.memo import Memo, by_file
from obligato.core.names import CompletionContext, Declaration, Lexeme, Reference, TokenKind
from obligato.core.source import Source, Span
from obligato.languages.eventb.ide.declarations import Part
from obligato.languages.eventb.ide.formulas import scope_of, written_in
from obligato.languages.eventb.ide.hints import uses_in_hints
from obligato.languages.eventb.ide.surroundings import completion_context
from obligato.languages.eventb.semantics.linker import Linker, Unit
from obligato.languages.eventb.syntax.assemble import SYNONYMS
from obligato.languages.eventb.syntax.comments import COMMENT
from obligato.languages.eventb.syntax.components import INITIALISATION
from obligato.languages.eventb.syntax.formula.lexicon import displayable, lexicon
from obligato.languages.eventb.syntax.keywords import STATUS_WORDS
from obligato.languages.eventb.syntax.reader import read_file

MODIFIER = re.compile(rf"(?:theorem|{'|'.join(STATUS_WORDS)})\b", re.IGNORECASE)
PARTS = Memo[Part]()


@by_file
def comments_in(source: Source) -> list[Span]:
    if (file := read_file(source)).is_xml:
        return [comment.location.span for comment in file.comments]
    return [Span(*match.span()) for match in COMMENT.finditer(source.text) if match.lastgroup != "label"]


class EventBNames:
    reserved = (INITIALISATION,)

    def __init__(self, linker: Linker) -> None:
        self.linker, self.sources = linker, linker.project.sources
        self.parts: dict[Unit, Part] = {}
        for unit in linker.checked:
            above = [(name, self.parts[target]) for name, target in unit.links or () if target in self.parts]
            place, source = (unit.path, unit.syntax.name.text), self.sources[unit.path]
            self.parts[unit] = PARTS.get(
                place, (source, unit.syntax.extent, unit.model, above), partial(Part, unit, source, above)
            )
        self.paths = list(dict.fromkeys([*linker.project.given, *(unit.path for unit in linker.checked)]))

    def parts_in(self, path: str) -> list[Part]:
        return [self.parts[unit] for unit in self.linker.units_in(path) if unit in self.parts]

    def outline(self, path: str) -> Sequence[Declaration]:
        return [part.declaration for part in self.parts_in(path)]

    def uses(self, path: str, within: Span) -> Iterator[Reference]:
        for part in (part for part in self.parts_in(path) if part.syntax.extent.span.touches(within)):
            declared = [part.declaration, *part.own, *part.labels]
            yield from (Reference(name.location.span, other.declaration) for name, other in part.above)
            for event in (event for event in part.events if event.syntax.extent.span.touches(within)):
                declared += [event.declaration, *event.declaration.children]
                abstract = {other.declaration.name: other.declaration for other in event.abstract}
                yield from (
                    Reference(n.location.span, abstract[n.text]) for n in event.syntax.refines if n.text in abstract
                )
                for label in filter(None, (witness.label for witness in event.syntax.witnesses)):
                    if found := scope_of(event, with_abstract=True).get(label.text.removesuffix("'")):
                        start, end = part.label_span(label)
                        yield Reference(Span(start, end - label.text.endswith("'")), found)
            yield from (Reference(found.location.span, found) for found in declared if found.name)
            for _, written in written_in(part, within):
                yield from written.uses()
            for comment in (comment for comment in part.unit.file.comments if "obligato" in comment.text):
                if comment.location.span.touches(within) and part.syntax.extent.encloses(comment.location):
                    yield from uses_in_hints(part, comment)

    def lexemes(self, path: str, within: Span) -> Iterator[Lexeme]:
        source, words = self.sources[path], lexicon()
        for part in (part for part in self.parts_in(path) if part.syntax.extent.span.touches(within)):
            spans = [*part.syntax.keywords.values(), *(s for e in part.syntax.events for s in e.keywords.values())]
            starts = [event.extent.span.start for event in part.syntax.events]
            for element, written in written_in(part, within):
                starts += [element.extent.span.start] * element.theorem
                plain = written.plain_words
                for token in words.token.finditer(written.snippet.text):
                    span = written.snippet.locate(Span(*token.span())).span
                    if token.lastgroup == "NUMBER":
                        yield Lexeme(span, TokenKind.NUMBER)
                    elif token[0] in words.terminals and token[0] not in plain:
                        yield Lexeme(
                            span, TokenKind.OPERATOR, displayable(words.spellings[words.terminals[token[0]]][0])
                        )
            spans += [Span(*word.span()) for start in starts if (word := MODIFIER.match(source.text, start))]
            for span in (span for span in dict.fromkeys(spans) if span.start < span.end):
                yield Lexeme(span, TokenKind.KEYWORD, SYNONYMS.get(source[span].lower()) or source[span].lower())

    def comments(self, path: str) -> Sequence[Span]:
        return comments_in(self.sources[path])

    def blocks(self, path: str) -> Iterator[Span]:
        for syntax in (part.syntax for part in self.parts_in(path)):
            yield from clauses(syntax.keywords, [event.extent.span.start for event in syntax.events[:1]])
            for event in syntax.events:
                yield from clauses(event.keywords, ())

    def completion_context(self, path: str, offset: int) -> CompletionContext:
        return completion_context(self.parts_in(path), self.linker, self.sources[path], offset)


def clauses(keywords: Mapping[str, Span], events: Iterable[int]) -> Iterator[Span]:
    """The whole, and each clause. The events are one clause only under a keyword of their own."""
    if keywords:
        starts = sorted([*(span.start for span in keywords.values()), *(() if "events" in keywords else events)])
        yield Span(starts[0], starts[-1])
        yield from (Span(start, end) for start, end in pairwise(starts[1:]))
