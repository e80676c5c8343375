"""Answers requests for completion, with names, labels, keywords, snippets, symbols and whole refinements."""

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
from obligato.lsp.capabilities import text_document_capability
from obligato.lsp.documents import Documents
from obligato.lsp.features.formatting import wants_unicode
from obligato.lsp.features.refinement import Refinements
from obligato.lsp.features.refinement_completion import refinement_completions
from obligato.lsp.views import View

# These are only the kinds that every client must know. Names are offered in this order.
_ITEM_KINDS = {
    SymbolKind.PARAMETER: types.CompletionItemKind.Variable,
    SymbolKind.VARIABLE: types.CompletionItemKind.Variable,
    SymbolKind.FIELD: types.CompletionItemKind.Field,
    SymbolKind.CONSTANT: types.CompletionItemKind.Value,
    SymbolKind.MEMBER: types.CompletionItemKind.Value,
    SymbolKind.TYPE: types.CompletionItemKind.Enum,
    SymbolKind.FUNCTION: types.CompletionItemKind.Function,
    SymbolKind.EVENT: types.CompletionItemKind.Method,
    SymbolKind.COMPONENT: types.CompletionItemKind.Class,
    SymbolKind.LABEL: types.CompletionItemKind.Property,
}
# The first digit of a sort text is 0 for a refinement, 1 for a name, 2 for a label and 3 for a word of the language.
_NAME_SORT_PREFIXES = {kind: f"1{rank}" for rank, kind in enumerate(_ITEM_KINDS)}
_PLACEHOLDER = re.compile(r"\$\{\d+:?(?P<default>(?:\\.|[^}])*)\}|\$\d+")
# Placeholders and labels are matched first, so that the words in them are not taken for keywords.
_SNIPPET_KEYWORD = re.compile(r"\$\{[^}]*\}|@\w+|(?P<keyword>[a-z]+)")


def register_completion(server: LanguageServer, documents: Documents, refinements: Refinements) -> None:
    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(["\\", "."], resolve_provider=True))
    async def completion(params: types.CompletionParams) -> types.CompletionList | None:
        has_snippets = bool(text_document_capability(server, "completion.completion_item.snippet_support"))
        trigger = params.context.trigger_character if params.context else None

        def complete(view: View) -> types.CompletionList:
            typed = view.lookup.typed_before(view.offset(params.position))
            completer = _Completer(view, typed, documents.state.symbols_setting(view.source.path), has_snippets)
            if trigger == "." and {"formula", "expression"}.intersection(completer.context.places):
                return types.CompletionList(False, [])
            refinement_list = refinement_completions(refinements, view, params.position)
            return types.CompletionList(refinement_list.is_incomplete, [*refinement_list.items, *completer.items()])

        return await documents.ask(params.text_document.uri, complete)


@dataclass(frozen=True)
class _Completer:
    """Builds the items for one request."""

    view: View
    typed: Span
    """This is the start of the word that the user has typed before the cursor."""
    symbols_setting: str
    has_snippets: bool
    """This says whether the client supports snippets."""

    @cached_property
    def context(self) -> CompletionContext:
        return self.view.lookup.completion_context(self.typed.start)

    @cached_property
    def _uses_ascii(self) -> bool:
        if not isinstance(self.view.verification.language, Respeller):
            return False
        return not wants_unicode(self.view, self.symbols_setting, self.typed.start)

    def items(self) -> Iterator[types.CompletionItem]:
        words = self.view.lookup.words.values()
        if self.view.source[self.typed].startswith("\\"):
            yield from (self._symbol_item(word) for word in words if word.name and "formula" in self.context.places)
            return
        for name, declaration in self.context.visible.items():
            yield types.CompletionItem(
                name,
                kind=_ITEM_KINDS[declaration.kind],
                detail=printable(declaration.describe()),
                sort_text=_NAME_SORT_PREFIXES[declaration.kind] + name,
            )
        for label in self.context.labels:
            yield types.CompletionItem(
                label,
                kind=types.CompletionItemKind.Property,
                filter_text=label[1:],
                insert_text=f"{label} ",
                sort_text="2",
            )
        for word in words:
            if any(place in self.context.places for place in word.places):
                yield self._word_item(word)

    def _symbol_item(self, word: Word) -> types.CompletionItem:
        """Return an item that replaces a name after a backslash with its operator."""
        edit = types.TextEdit(self.view.span_range(self.typed), word.ascii if self._uses_ascii else word.text)
        return types.CompletionItem(
            f"\\{word.name}",
            kind=types.CompletionItemKind.Keyword,
            detail=f"{word.text}   {word.ascii}",
            documentation=word.meaning,
            text_edit=edit,
        )

    def _word_item(self, word: Word) -> types.CompletionItem:
        if word.snippet:
            kind = types.CompletionItemKind.Snippet
        elif word.parameters:
            kind = types.CompletionItemKind.Function
        else:
            kind = types.CompletionItemKind.Keyword
        return types.CompletionItem(
            word.text,
            kind=kind,
            documentation=word.meaning,
            sort_text=f"3{word.text}",
            insert_text=self._insert_text(word),
            insert_text_format=types.InsertTextFormat.Snippet if self.has_snippets else None,
        )

    def _insert_text(self, word: Word) -> str:
        """Return the text to insert for a word, in the case and the symbols that the document uses."""
        source = self.view.source
        if word.snippet:
            text = word.snippet
        elif word.parameters and self.has_snippets:
            text = f"{word.text}($0)"
        else:
            text = word.text
        if self.context.in_capitals and "formula" not in word.places:
            text = _SNIPPET_KEYWORD.sub(lambda match: match[0].upper() if match["keyword"] else match[0], text)
        for operator in self.view.lookup.words.values():
            if operator.ascii and operator.text in text and self._uses_ascii:
                text = text.replace(operator.text, operator.ascii)
        if source.text[self.typed.start - 1 : self.typed.start] == "#":
            text = text.removeprefix("#")
        if not self.has_snippets:
            text = _PLACEHOLDER.sub(lambda match: (match["default"] or "").replace("\\", ""), text)
            # An editor indents the lines of a snippet by itself, but not those of plain text.
            text = text.replace("\n", source.newline + source.indent(self.typed.start))
        return text
