"""Hover, signature help, code lenses and inlay hints."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.messages import printable
from obligato.core.names import SymbolKind, descendants
from obligato.core.source import Span
from obligato.lsp.capabilities import capability
from obligato.lsp.documents import Documents
from obligato.lsp.views import View
from obligato.verify.summaries import usage

ASCII_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
WITH_STATUS = (SymbolKind.COMPONENT, SymbolKind.EVENT, SymbolKind.FUNCTION, SymbolKind.LABEL)


class Section(NamedTuple):
    text: str
    is_code: bool = False


def markup(sections: Sequence[Section], formats: Sequence[str] | None, language: str) -> types.MarkupContent:
    """Whatever comes from a model is fenced or escaped, so that it can be no link, image or command."""
    lines = [(list(map(printable, text.split("\n"))), is_code) for text, is_code in sections if text]
    if not formats or formats[0] != types.MarkupKind.Markdown:
        return types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join("\n".join(own) for own, _ in lines))
    parts = []
    for own, is_code in lines:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", "".join(own)))])
        prose = "  \n".join(ASCII_PUNCTUATION.sub(r"\\\g<0>", line.strip()) for line in own)
        parts.append("\n".join([fence + language, *own, fence]) if is_code else prose)
    return types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(parts))


class Meaning(NamedTuple):
    span: Span | None
    sections: list[Section]
    may_have_status: bool
    """So that it is worth waiting for the checks. Within a formula it is not."""


def meaning_at(view: View, position: types.Position) -> Meaning:
    lookup, offset = view.lookup, view.offset(position)
    uses, word = lookup.uses_at(offset), lookup.word_at(offset)
    for span, found, _ in [use for use in uses if offset < use.span.end or not word][:1]:
        home = f"Declared in {found.owner}." * bool(found.owner and found.location.path != view.source.path)
        sections = [Section(found.describe(), True), Section(lookup.comment_on(found)), Section(home)]
        if inherited := found.inheritance:
            sections += [Section(f"It {inherited.summary}."), Section("\n".join(inherited.lines()), True)]
        return Meaning(span, sections, found.location.span == span and found.sort in WITH_STATUS)
    if not word:
        return Meaning(None, [], not view.source.text[offset : offset + 1].isalnum())
    span, entry = word
    usage = entry.text + f"({', '.join(entry.parameters)})" * bool(entry.parameters)
    spelling = f"    ASCII: {entry.ascii}    or type \\{entry.name}" * bool(entry.ascii)
    return Meaning(
        span,
        [Section(usage + spelling, True), Section(entry.meaning)],
        not entry.ascii and "formula" not in entry.places,
    )


def inherited_hints(view: View, within: Span) -> list[types.InlayHint]:
    found = (one.inheritance for one in descendants(view.lookup.names.outline(view.source.path)) if one.inheritance)
    return [
        types.InlayHint(
            view.positions.position(view.source, offset),
            summary,
            tooltip="\n".join(map(printable, lines())) or None,
            padding_left=True,
        )
        for offset, summary, lines in found
        if within.holds(offset)
    ]


def offer_explanations(server: LanguageServer, documents: Documents) -> None:
    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lens(params: types.CodeLensParams) -> list[types.CodeLens]:
        view = await documents.view(params.text_document.uri)
        return view.code_lenses() if view else []

    @server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def inlay_hint(params: types.InlayHintParams) -> list[types.InlayHint]:
        def inherited(view: View) -> tuple[View, Span, list[types.InlayHint]]:
            return view, (within := view.positions.span(view.source, params.range)), inherited_hints(view, within)

        found = await documents.ask(params.text_document.uri, inherited, with_checks=True)
        return found[0].inlay_hints(found[1]) + found[2] if found else []

    async def status_at(uri: str, view: View, offset: int) -> str:
        if await documents.view(uri) is not view:
            return ""
        if (guard := await documents.in_background(partial(view.guard_at, offset))) and not documents.is_paused:
            return f"{guard.label}: {usage(guard, *await view.verification.users_of(guard))}"
        return view.details_at(offset) or ""

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        uri = params.text_document.uri
        if not (found := await documents.ask(uri, lambda view: (view, meaning_at(view, params.position)))):
            return None
        view, (span, sections, may_have_status) = found
        if may_have_status:
            sections.append(Section(await status_at(uri, view, view.offset(params.position))))
        elif documents.has_checks(uri, view):
            sections.append(Section(view.details_at(view.offset(params.position)) or ""))
        if not any(text for text, _ in sections) or not documents.is_current(uri, view):
            return None
        content = markup(sections, capability(server, "hover.content_format"), view.lookup.language.name)
        return types.Hover(content, view.extent(span) if span else None)

    @server.feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","]))
    async def signature_help(params: types.SignatureHelpParams) -> types.SignatureHelp | None:
        uri = params.text_document.uri
        if not (found := await documents.ask(uri, lambda view: view.lookup.signature(view.offset(params.position)))):
            return None
        has_offsets = capability(
            server, "signature_help.signature_information.parameter_information.label_offset_support"
        )
        parameters, end, units = [], found.label.index("(") + 1, documents.positions.units
        for text in found.parameters:
            start, end = found.label.index(text, end), found.label.index(text, end) + len(text)
            offsets = units(found.label[:start]), units(found.label[:end])
            parameters.append(types.ParameterInformation(offsets if has_offsets else text))
        return types.SignatureHelp(
            [types.SignatureInformation(found.label, found.meaning, parameters)], 0, found.active
        )
