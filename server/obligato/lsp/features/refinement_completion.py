"""Completes a refinement, from its header or from the word 'refine'."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.messages import printable
from obligato.core.refinements import Abstraction, Opening, Refinement
from obligato.core.source import LINE_BREAK, Source, Span
from obligato.languages.api import Refiner
from obligato.lsp.features.refinement import MOST_OFFERED, REFINE_BY_LLM, Offer, Refining, lowered
from obligato.lsp.views import View

COUNT_PROOFS = "obligato.countProofs"


class Completing(NamedTuple):
    view: View
    offset: int
    opening: Opening
    offers: list[tuple[Abstraction, list[Offer]]]

    def edits(self, machine: Abstraction, found: Refinement) -> list[types.TextEdit]:
        """The first is on the line of the cursor, as the protocol demands."""
        source, offset, (span, _, abstract) = self.view.source, self.offset, self.opening
        if not abstract:
            changes = [(span, found.text)]
        elif abstract.start >= (line := source.line_around(offset).start):
            changes = [(Span(abstract.start, offset), machine.name + found.body)]
        else:
            changes = [(Span(line, offset), found.body.lstrip())]
        changes += [(Span(span.start, span.start), found.preamble)] * bool(abstract and found.preamble)
        changes += [(Span(offset, span.end), "")] * (span.end > offset)
        positions = self.view.positions
        return [types.TextEdit(positions.range(source, at), LINE_BREAK.sub(source.newline, new)) for at, new in changes]

    def items(self, refining: Refining) -> Iterator[types.CompletionItem]:
        view, (span, _, abstract) = self.view, self.opening
        word = "machine" if view.source[span].lower().startswith("m") else "refine"
        for machine, offers in self.offers:
            name, typed = (machine.name, f"{machine.name} ") if abstract else (f"refine {machine.name}", word)
            for offer in offers:
                edit, *others = self.edits(machine, offer.refinement)
                yield types.CompletionItem(
                    printable(f"{name}: {lowered(offer.refinement.title)}"),
                    filter_text=typed,
                    text_edit=edit,
                    additional_text_edits=others,
                    data={"refinement": refining.remembered(offer)},
                )
            if not abstract and refining.can_apply:
                label, edit = f"{name} by LLM", types.TextEdit(view.extent(span), "")
                command = types.Command(label, REFINE_BY_LLM, arguments=[view.uri_of(view.source.path), machine.name])
                yield types.CompletionItem(label, filter_text=typed, text_edit=edit, command=command)

    def ghost_texts(self, refining: Refining) -> Iterator[types.InlineCompletionItem]:
        """They are never resolved, so the figure comes when one is accepted."""
        for machine, offers in self.offers:
            for offer in offers:
                edit = self.edits(machine, offer.refinement)[0]
                command = types.Command("Count the proofs", COUNT_PROOFS, arguments=[refining.remembered(offer)])
                yield types.InlineCompletionItem(edit.new_text, range=edit.range, command=command)


def completing(refining: Refining, view: View, position: types.Position, is_inline: bool) -> Completing | None:
    language, source, project = view.verification.language, view.source, view.verification.project
    offset = view.positions.offset(source, position)
    if not isinstance(language, Refiner) or not (opening := language.opening_at(source, offset)):
        return None
    # Ghost text appears unasked, so it waits for a header. It cannot remove a later `end`.
    if is_inline and (not opening.abstract or opening.span.end > offset):
        return None
    # What has been typed is left out, so that its syntax error spoils nothing.
    rest = Source(source.path, source.text[: opening.span.start] + source.text[opening.span.end :])
    project = replace(project, sources={**project.sources, source.path: rest})
    if opening.abstract:
        typed = source[opening.abstract]
        homes = dict.fromkeys([source.path, *(p for p, other in project.sources.items() if typed in other.text + p)])
        analysis = language.analyse(replace(project, given=tuple(homes)))
        machines = [m for m in language.abstractions(analysis) if m.name.startswith(typed)]
        machines = [m for m in machines if m.name == typed][:1] or machines * (opening.abstract.end == offset)
    else:
        machines = [m for m in language.abstractions(language.analyse(project)) if m.mark.span.start < offset][-1:]
    most = 1 if is_inline or len(machines) > 1 else MOST_OFFERED
    usable = [m for m in machines if not m.obstacle][:MOST_OFFERED]
    offers = [(m, refining.offers_of(view, project, m, list(islice(m.ideas, most)), opening.name)) for m in usable]
    return Completing(view, offset, opening, offers)


def refinements_at(refining: Refining, view: View, position: types.Position) -> types.CompletionList:
    found = completing(refining, view, position, False)
    items = list(found.items(refining)) if found else []
    for number, item in enumerate(items):
        item.kind, item.sort_text = types.CompletionItemKind.Module, f"0{number:03}"
    # A further letter may settle which machine is meant, and that one has more to offer.
    return types.CompletionList(bool(found and len(found.offers) > 1), items)


def offer_refinement_completions(server: LanguageServer, refining: Refining) -> None:
    @server.feature(types.COMPLETION_ITEM_RESOLVE)
    async def resolve(item: types.CompletionItem) -> types.CompletionItem:
        if offer := refining.recalled(item.data):
            item.detail, item.documentation = await refining.figure(offer), offer.refinement.text
        return item

    @server.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())
    async def inline(params: types.InlineCompletionParams) -> list[types.InlineCompletionItem]:
        found = await refining.documents.ask(
            params.text_document.uri, lambda view: completing(refining, view, params.position, True)
        )
        return list(found.ghost_texts(refining)) if found else []

    @server.command(COUNT_PROOFS)
    async def count_proofs(token: str) -> None:
        if offer := refining.offers.get(token):
            refining.tell(f"{offer.refinement.name}: {await refining.figure(offer)}")
