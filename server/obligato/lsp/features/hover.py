"""Answers requests for hovers and for signature help."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato.core.check_groups import CheckGroup
from obligato.core.messages import printable
from obligato.core.names import Declaration, Reference, SymbolKind
from obligato.core.source import Span
from obligato.core.vocabulary import Word
from obligato.lsp.capabilities import text_document_capability
from obligato.lsp.check_texts import condition_title, conditions_of, group_details
from obligato.lsp.documents import Documents
from obligato.lsp.views import View
from obligato.verify.summaries import usage

_ASCII_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_MAX_GROUPS = 5
_KINDS_WITH_STATUS = (SymbolKind.COMPONENT, SymbolKind.EVENT, SymbolKind.FUNCTION, SymbolKind.LABEL)


class _Section(NamedTuple):
    """Holds one paragraph of a hover. One with no text is left out."""

    text: str
    is_code: bool = False
    target: types.Location | None = None
    """The text is a link to this place."""


class _Description(NamedTuple):
    """Holds the part of a hover that needs no verdicts."""

    span: Span | None
    sections: list[_Section]
    may_have_status: bool
    """If this is true, it is worth waiting for the checks. Within a formula it is not."""
    claims: Sequence[Span] = ()
    """For the name of a property, these are the places at which it is claimed to hold."""


def register_hover(server: LanguageServer, documents: Documents) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        uri = params.text_document.uri
        answer = await documents.ask(uri, lambda view: (view, _describe(view, params.position)))
        if not answer:
            return None
        view, description = answer
        offset = view.offset(params.position)
        sections = description.sections
        if description.may_have_status:
            sections += await _status_at(documents, uri, view, offset, description.claims)
        elif documents.has_checks(uri, view):
            sections += _group_sections(view, offset, description.claims)
        sections = [section for section in sections if section.text]
        if not sections or not documents.is_current(uri, view):
            return None
        formats = text_document_capability(server, "hover.content_format")
        content = _markup(sections, formats, view.lookup.language.name)
        return types.Hover(content, view.span_range(description.span) if description.span else None)

    @server.feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","]))
    async def signature_help(params: types.SignatureHelpParams) -> types.SignatureHelp | None:
        uri = params.text_document.uri
        signature = await documents.ask(uri, lambda view: view.lookup.signature(view.offset(params.position)))
        if not signature:
            return None
        has_offsets = text_document_capability(
            server, "signature_help.signature_information.parameter_information.label_offset_support"
        )
        label = signature.label
        units = documents.state.positions.units
        parameters = []
        end = label.index("(") + 1
        for text in signature.parameters:
            start = label.index(text, end)
            end = start + len(text)
            offsets = units(label[:start]), units(label[:end])
            parameters.append(types.ParameterInformation(offsets if has_offsets else text))
        information = types.SignatureInformation(label, signature.meaning, parameters)
        return types.SignatureHelp([information], 0, signature.active)


def _describe(view: View, position: types.Position) -> _Description:
    offset = view.offset(position)
    references = view.lookup.uses_at(offset)
    word_at_cursor = view.lookup.word_at(offset)
    for reference in references:
        # Just after a name, an operator under the cursor wins over that name.
        if offset < reference.span.end or not word_at_cursor:
            return _describe_name(view, reference)
    if word_at_cursor:
        span, word = word_at_cursor
        return _describe_word(span, word)
    return _Description(None, [], may_have_status=not view.source.text[offset : offset + 1].isalnum())


def _describe_name(view: View, reference: Reference) -> _Description:
    declaration = reference.declaration
    sections = [_Section(declaration.describe(), is_code=True), _Section(view.lookup.comment_on(declaration))]
    if declaration.owner and declaration.location.path != view.source.path:
        sections.append(_Section(f"Declared in {declaration.owner}."))
    if inheritance := declaration.inheritance:
        sections.append(_Section(f"It {inheritance.summary}."))
        sections.append(_Section("\n".join(inheritance.lines()), is_code=True))
    is_declaration = declaration.location.span == reference.span
    may_have_status = is_declaration and declaration.kind in _KINDS_WITH_STATUS
    return _Description(reference.span, sections, may_have_status, _claims_of(view, declaration, is_declaration))


def _claims_of(view: View, declaration: Declaration, is_declaration: bool) -> list[Span]:
    """Return the text that a label names, or the uses of a definition, which may be in assertions."""
    if declaration.location.path != view.source.path:
        return []
    if declaration.kind is SymbolKind.LABEL:
        return [declaration.extent.span]
    if declaration.kind not in (SymbolKind.FUNCTION, SymbolKind.CONSTANT) or not is_declaration:
        return []
    uses = view.lookup.names.uses(view.source.path, view.source.whole)
    return [use.span for use in uses if use.declaration.location == declaration.location]


def _describe_word(span: Span, word: Word) -> _Description:
    """Describe a keyword, operator or built-in function."""
    heading = word.text
    if word.parameters:
        heading += f"({', '.join(word.parameters)})"
    if word.ascii:
        heading += f"    ASCII: {word.ascii}    or type \\{word.name}"
    is_in_formula = bool(word.ascii) or "formula" in word.places
    return _Description(span, [_Section(heading, is_code=True), _Section(word.meaning)], not is_in_formula)


async def _status_at(documents: Documents, uri: str, view: View, offset: int, claims: Sequence[Span]) -> list[_Section]:
    """Return the status of the checks at an offset. For a guard, run the solver to see which checks need it."""
    if await documents.view(uri) is not view:
        return []
    guard = await documents.state.analysis_thread.run_in_background(partial(view.guard_at, offset))
    if guard and not documents.state.is_paused:
        return [_Section(f"{guard.label}: {usage(guard, *await view.verification.users_of(guard))}")]
    return _group_sections(view, offset, claims)


def _group_sections(view: View, offset: int, claims: Sequence[Span]) -> list[_Section]:
    """Describe the group of checks at the offset, or else those at the claims, with links to what they rest on."""
    groups: list[CheckGroup] = []
    if group := view.group_at(offset):
        groups.append(group)
    else:
        all_groups = view.verification.analysis.check_groups
        groups += [group for group in all_groups if any(map(group.location.span.touches, claims))]
    sections = []
    for group in groups[:_MAX_GROUPS]:
        sections.append(_Section(group_details(view, group)))
        for condition in conditions_of(view, group.checks, group.premises):
            title = f"It rests on {condition_title(view, condition)}"
            sections.append(_Section(title, target=view.lsp_location(condition.location)))
    return sections


def _markup(sections: Sequence[_Section], formats: Sequence[str] | None, language: str) -> types.MarkupContent:
    """Join the sections in the client's preferred format.

    In Markdown all text is fenced or escaped, so that text from a model cannot be a link, an image or a command.
    """
    is_markdown = bool(formats and formats[0] == types.MarkupKind.Markdown)
    paragraphs = []
    for section in sections:
        lines = [printable(line) for line in section.text.split("\n")]
        if not is_markdown:
            paragraphs.append("\n".join(lines))
        elif section.is_code:
            longest_run = max((len(run) for run in re.findall(r"`+", "".join(lines))), default=0)
            fence = "`" * max(3, longest_run + 1)
            paragraphs.append("\n".join([fence + language, *lines, fence]))
        else:
            escaped = "  \n".join(_ASCII_PUNCTUATION.sub(r"\\\g<0>", line.strip()) for line in lines)
            paragraphs.append(f"[{escaped}]({_link_to(section.target)})" if section.target else escaped)
    kind = types.MarkupKind.Markdown if is_markdown else types.MarkupKind.PlainText
    return types.MarkupContent(kind, "\n\n".join(paragraphs))


def _link_to(location: types.Location) -> str:
    """Return the address of a line, with nothing in it that could end a link in Markdown."""
    return f"{quote(location.uri, safe=':/%')}#L{location.range.start.line + 1}"
