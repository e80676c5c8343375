"""Completion of names, words, snippets and symbols."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.messages import printable
from obligato.core.names import CompletionContext, SymbolKind
from obligato.core.source import Span
from obligato.core.vocabulary import Word
from obligato.languages.api import Respeller
from obligato.lsp.capabilities import capability
from obligato.lsp.features.refinement import Refining
from obligato.lsp.features.refinement_completion import refinements_at
from obligato.lsp.views import View

Kinds = types.CompletionItemKind
# Only the kinds that every client must know, in the order in which they are offered.
KINDS = {
    SymbolKind.PARAMETER: Kinds.Variable,
    SymbolKind.VARIABLE: Kinds.Variable,
    SymbolKind.FIELD: Kinds.Field,
    SymbolKind.CONSTANT: Kinds.Value,
    SymbolKind.MEMBER: Kinds.Value,
    SymbolKind.TYPE: Kinds.Enum,
    SymbolKind.FUNCTION: Kinds.Function,
    SymbolKind.EVENT: Kinds.Method,
    SymbolKind.COMPONENT: Kinds.Class,
    SymbolKind.LABEL: Kinds.Property,
}
RANKS = {sort: f"1{rank}" for rank, sort in enumerate(KINDS)}
PLACEHOLDER = re.compile(r"\$\{\d+:?((?:\\.|[^}])*)\}|\$\d+")
KEYWORD = re.compile(r"\$\{[^}]*\}|@\w+|([a-z]+)")


@dataclass(frozen=True)
class Completion:
    view: View
    typed: Span
    symbols: str
    """The setting."""
    has_snippets: bool

    @cached_property
    def around(self) -> CompletionContext:
        return self.view.lookup.completion_context(self.typed.start)

    @cached_property
    def is_ascii(self) -> bool:
        language = self.view.verification.language
        return isinstance(language, Respeller) and not wants_unicode(self.view, self.symbols, self.typed.start)

    @property
    def words(self) -> list[Word]:
        return list(self.view.lookup.words.values())

    def items(self) -> Iterator[types.CompletionItem]:
        if self.view.source[self.typed].startswith("\\"):
            yield from (self.symbol(word) for word in self.words if word.name and "formula" in self.around.places)
            return
        for name, found in self.around.visible.items():
            yield types.CompletionItem(
                name, kind=KINDS[found.sort], detail=printable(found.describe()), sort_text=RANKS[found.sort] + name
            )
        for label in self.around.labels:
            yield types.CompletionItem(
                label, kind=Kinds.Property, filter_text=label[1:], insert_text=f"{label} ", sort_text="2"
            )
        yield from (self.word(word) for word in self.words if any(place in self.around.places for place in word.places))

    def symbol(self, word: Word) -> types.CompletionItem:
        edit = types.TextEdit(self.view.extent(self.typed), word.ascii if self.is_ascii else word.text)
        return types.CompletionItem(
            f"\\{word.name}",
            kind=Kinds.Keyword,
            detail=f"{word.text}   {word.ascii}",
            documentation=word.meaning,
            text_edit=edit,
        )

    def word(self, word: Word) -> types.CompletionItem:
        source, text = (
            self.view.source,
            word.snippet or word.text + "($0)" * (bool(word.parameters) and self.has_snippets),
        )
        if self.around.in_capitals and "formula" not in word.places:
            text = KEYWORD.sub(lambda match: match[0].upper() if match[1] else match[0], text)
        for other in (other for other in self.words if other.ascii and other.text in text and self.is_ascii):
            text = text.replace(other.text, other.ascii)
        if source.text[self.typed.start - 1 : self.typed.start] == "#":
            text = text.removeprefix("#")
        if not self.has_snippets:
            text = PLACEHOLDER.sub(lambda match: (match[1] or "").replace("\\", ""), text)
            # An editor indents the lines of a snippet itself.
            text = text.replace("\n", source.newline + source.indent(self.typed.start))
        return types.CompletionItem(
            word.text,
            kind=Kinds.Snippet if word.snippet else Kinds.Function if word.parameters else Kinds.Keyword,
            documentation=word.meaning,
            sort_text=f"3{word.text}",
            insert_text=text,
            insert_text_format=types.InsertTextFormat.Snippet if self.has_snippets else None,
        )


def wants_unicode(view: View, symbols: str, offset: int) -> bool:
    language = view.verification.language
    if not isinstance(language, Respeller):
        return False
    return language.prefers_unicode(view.source, offset) if symbols == "auto" else symbols == "unicode"


def offer_completions(server: LanguageServer, refining: Refining) -> None:
    documents = refining.documents

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(["\\", "."], resolve_provider=True))
    async def completion(params: types.CompletionParams) -> types.CompletionList | None:
        has_snippets = bool(capability(server, "completion.completion_item.snippet_support"))
        trigger = params.context.trigger_character if params.context else None

        def offered(view: View) -> types.CompletionList:
            typed = view.lookup.typed_before(view.offset(params.position))
            work = Completion(view, typed, documents.settings.symbols, has_snippets)
            if trigger == "." and {"formula", "expression"}.intersection(work.around.places):
                return types.CompletionList(False, [])
            refinements = refinements_at(refining, view, params.position)
            return types.CompletionList(refinements.is_incomplete, [*refinements.items, *work.items()])

        return await documents.ask(params.text_document.uri, offered)
