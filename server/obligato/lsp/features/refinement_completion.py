"""Completes a whole refinement, after a header such as `machine m1 refines m0`, or from the word `refine`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.messages import printable
from obligato.core.project import Project
from obligato.core.refinements import Abstraction, Opening, Refinement
from obligato.core.source import LINE_BREAK, Source, Span
from obligato.languages.api import Refiner
from obligato.lsp.commands import COUNT_PROOFS, REFINE_BY_LLM
from obligato.lsp.editor import Editor
from obligato.lsp.features.refinement import MAX_OFFERS, MachineOffers, Refinements
from obligato.lsp.views import View


class _Candidates(NamedTuple):
    """Holds the refinements that can be completed at the cursor."""

    view: View
    cursor: int
    opening: Opening
    """This is what the user has typed. Its `abstract` is the name after `refines`, if there is a header."""
    machines: list[MachineOffers]

    def items(self, refinements: Refinements) -> Iterator[types.CompletionItem]:
        for machine, offers in self.machines:
            if self.opening.abstract:
                label = machine.name
                filter_text = f"{machine.name} "
            else:
                label = f"refine {machine.name}"
                filter_text = "machine" if self.view.source[self.opening.span].lower().startswith("m") else "refine"
            for offer in offers:
                main_edit, *other_edits = self._edits(machine, offer.refinement)
                yield types.CompletionItem(
                    printable(f"{label}: {offer.title}"),
                    filter_text=filter_text,
                    text_edit=main_edit,
                    additional_text_edits=other_edits,
                    data={"refinement": refinements.remember(offer)},
                )
            if not self.opening.abstract and refinements.editor.can_apply_edits:
                title = f"{label} by LLM"
                erase_typed = types.TextEdit(self.view.span_range(self.opening.span), "")
                command = types.Command(title, REFINE_BY_LLM, arguments=[self.view.uri, machine.name])
                yield types.CompletionItem(title, filter_text=filter_text, text_edit=erase_typed, command=command)

    def inline_items(self, refinements: Refinements) -> Iterator[types.InlineCompletionItem]:
        """Yield ghost texts. A client never resolves them, so a command counts the proofs when one is accepted."""
        for machine, offers in self.machines:
            for offer in offers:
                edit = self._edits(machine, offer.refinement)[0]
                command = types.Command("Count the proofs", COUNT_PROOFS, arguments=[refinements.remember(offer)])
                yield types.InlineCompletionItem(edit.new_text, range=edit.range, command=command)

    def _edits(self, machine: Abstraction, refinement: Refinement) -> list[types.TextEdit]:
        """Return the edits that insert a refinement. The first is on the line of the cursor, as LSP demands."""
        source = self.view.source
        typed, abstract_name = self.opening.span, self.opening.abstract
        line_start = source.line_around(self.cursor).start
        if not abstract_name:
            changes = [(typed, refinement.text)]
        elif abstract_name.start >= line_start:
            changes = [(Span(abstract_name.start, self.cursor), machine.name + refinement.body)]
        else:
            changes = [(Span(line_start, self.cursor), refinement.body.lstrip())]
        if abstract_name and refinement.preamble:
            changes.append((Span(typed.start, typed.start), refinement.preamble))
        if typed.end > self.cursor:
            changes.append((Span(self.cursor, typed.end), ""))
        return [
            types.TextEdit(self.view.span_range(span), LINE_BREAK.sub(source.newline, text)) for span, text in changes
        ]


def register_refinement_completion(server: LanguageServer, editor: Editor, refinements: Refinements) -> None:
    @server.feature(types.COMPLETION_ITEM_RESOLVE)
    async def resolve(item: types.CompletionItem) -> types.CompletionItem:
        if offer := refinements.offer_in(item.data):
            item.detail = await offer.proof_summary()
            item.documentation = offer.refinement.text
        return item

    @server.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())
    async def inline_completion(params: types.InlineCompletionParams) -> list[types.InlineCompletionItem]:
        candidates = await editor.documents.ask(
            params.text_document.uri, lambda view: _find_candidates(refinements, view, params.position, is_inline=True)
        )
        return list(candidates.inline_items(refinements)) if candidates else []

    @server.command(COUNT_PROOFS)
    async def count_proofs(token: str) -> None:
        if offer := refinements.offer_for(token):
            editor.show_message(f"{offer.refinement.name}: {await offer.proof_summary()}")


def refinement_completions(refinements: Refinements, view: View, position: types.Position) -> types.CompletionList:
    candidates = _find_candidates(refinements, view, position, is_inline=False)
    if not candidates:
        return types.CompletionList(False, [])
    items = list(candidates.items(refinements))
    for number, item in enumerate(items):
        item.kind = types.CompletionItemKind.Module
        item.sort_text = f"0{number:03}"
    # A further letter may settle which machine is meant, and a single machine gets more offers.
    return types.CompletionList(is_incomplete=len(candidates.machines) > 1, items=items)


def _find_candidates(
    refinements: Refinements, view: View, position: types.Position, is_inline: bool
) -> _Candidates | None:
    language = view.verification.language
    if not isinstance(language, Refiner):
        return None
    source = view.source
    cursor = view.offset(position)
    opening = language.opening_at(source, cursor)
    if not opening:
        return None
    # Ghost text appears unasked, so it waits for a header. It cannot remove a later `end`.
    if is_inline and (not opening.abstract or opening.span.end > cursor):
        return None
    # What has been typed is left out, so that its syntax error spoils nothing.
    project = _without_span(view, opening.span)
    if opening.abstract:
        prefix = source[opening.abstract]
        mentioning = [path for path, other in project.sources.items() if prefix in other.text + path]
        analysis = language.analyse(replace(project, given=tuple(dict.fromkeys([source.path, *mentioning]))))
        machines = [machine for machine in language.abstractions(analysis) if machine.name.startswith(prefix)]
        exact = [machine for machine in machines if machine.name == prefix]
        # A part of a name counts only while the cursor is still at its end.
        if exact or opening.abstract.end != cursor:
            machines = exact[:1]
    else:
        all_machines = language.abstractions(language.analyse(project))
        machines = [machine for machine in all_machines if machine.location.span.start < cursor][-1:]
    offers_per_machine = 1 if is_inline or len(machines) > 1 else MAX_OFFERS
    refinable = [machine for machine in machines if not machine.obstacle]
    all_offers = []
    for machine in refinable[:MAX_OFFERS]:
        keys = list(islice(machine.ideas, offers_per_machine))
        all_offers.append(MachineOffers(machine, refinements.generate(view, project, machine, keys, opening.name)))
    return _Candidates(view, cursor, opening, all_offers)


def _without_span(view: View, span: Span) -> Project:
    """Return the view's project with a span of the document removed."""
    source = view.source
    project = view.verification.project
    shortened = Source(source.path, source.text[: span.start] + source.text[span.end :])
    return replace(project, sources={**project.sources, source.path: shortened})
