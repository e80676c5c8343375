"""Tells an editor about the names in some CSP# files: their outline, their uses, and what can be completed."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from obligato.core.directives import bad_state_directives
from obligato.core.names import CompletionContext, Declaration, Lexeme, Reference, SymbolKind
from obligato.core.source import Span
from obligato.core.vocabulary import vocabulary
from obligato.languages.csp.checks.analysis import CspAnalysis
from obligato.languages.csp.checks.model import Model
from obligato.languages.csp.ide.resolving import Resolver
from obligato.languages.csp.ide.unparsed import declare_unparsed, resolve_unparsed
from obligato.languages.csp.semantics.library import TYPES
from obligato.languages.csp.syntax.parser import OPENERS, parse, tokens_of
from obligato.syntax.tree_names import bracketed, comments_in, lexemes_of
from obligato.syntax.trees import Node

_VALUES = (SymbolKind.CONSTANT, SymbolKind.MEMBER, SymbolKind.VARIABLE, SymbolKind.PARAMETER)
_KINDS_BY_PLACE: dict[str, tuple[SymbolKind, ...]] = {
    "reference": (SymbolKind.COMPONENT,),
    "process": (SymbolKind.COMPONENT, SymbolKind.EVENT, SymbolKind.FIELD),
    "formula": (*_VALUES, SymbolKind.EVENT, SymbolKind.FIELD),
    "callee": (SymbolKind.FUNCTION,),
}


def _resolver_for(model: Model) -> Resolver:
    sources = model.project.sources
    resolver = Resolver(model.gathered.declarations, sources)
    unparsed = [tokens for path in model.gathered.files for tokens in parse(sources[path]).unparsed]
    for tokens in unparsed:
        declare_unparsed(resolver, tokens)
    resolver.each(model.gathered.declarations, {})
    for tokens in unparsed:
        resolve_unparsed(resolver, tokens, Span(tokens[0].start, tokens[-1].end))
    for path in model.gathered.files:
        for mark in bad_state_directives(sources[path].text):
            for word in resolver.words(path, mark.body_span):
                resolver.note(word, resolver.globals.get(word.text))
    return resolver


def _place_after(texts: Sequence[str]) -> str:
    """Return what kind of text can follow these tokens of a declaration, as the vocabulary names such places."""
    if texts[:2] == ["#", "assert"]:
        return _place_in_assertion(texts)
    if not texts or (len(texts) == 1 and texts[0] == "#"):
        return "file"
    places = ["expression" if texts[0] in OPENERS else "process"]
    for index, text in enumerate(texts):
        if text in (")", "]", "}") and len(places) > 1:
            places.pop()
        elif text == "{":
            is_process = places[-1] == "process" and _opens_process(texts[:index])
            places.append("process" if is_process else "statement")
        elif text in ("(", "["):
            is_grouping = text == "(" and not texts[index - 1].isidentifier()
            places.append("process" if places[-1] == "process" and is_grouping else "expression")
    if texts[-2:] == ["call", "("]:
        return "callee"
    is_part = texts[-1] in (".", "!", "?") or (places[-1] == "statement" and texts[-1] not in (";", "{", "}"))
    return "expression" if is_part else places[-1]


def _place_in_assertion(texts: Sequence[str]) -> str:
    if len(texts) == 2 or ("refines" in texts[-4:] and texts[-1] in ("refines", ">")):
        return "reference"
    if {"|=", "reaches", "refines"}.isdisjoint(texts) and texts.count("(") == texts.count(")"):
        return "claim"
    return "formula" if "|=" in texts else "expression"


def _opens_process(before: Sequence[str]) -> bool:
    """Return whether a brace after these tokens holds a process, and not statements."""
    depth = 0
    for index in reversed(range(len(before))):
        if before[index] == ")":
            depth += 1
        elif before[index] == "(":
            depth -= 1
        if not depth:
            keyword = before[index - 1] if before[index] == "(" else before[index]
            return keyword in ("if", "ifa", "ifb", "else", "atomic", "case")
    return False


class CspNames:
    reserved = ("init", "terminate")

    def __init__(self, analysis: CspAnalysis) -> None:
        self.sources = analysis.project.sources
        self.models = [(model.gathered.files, _resolver_for(model)) for model in analysis.models]
        self.paths = list(dict.fromkeys([*analysis.project.given, *(p for files, _ in self.models for p in files)]))

    def _resolvers_of(self, path: str) -> list[Resolver]:
        return [resolver for files, resolver in self.models if path in files]

    def outline(self, path: str) -> Sequence[Declaration]:
        resolvers = self._resolvers_of(path)
        if not resolvers:
            return []
        declarations = [declaration for declaration in resolvers[0].outline if declaration.location.path == path]
        return sorted(declarations, key=lambda declaration: declaration.location)

    def uses(self, path: str, within: Span) -> Iterator[Reference]:
        return (use for one in self._resolvers_of(path) for use in one.uses.get(path, ()) if use.span.touches(within))

    def lexemes(self, path: str, within: Span) -> Iterator[Lexeme]:
        return lexemes_of(tokens_of(self.sources[path]), within, vocabulary("pat"))

    def comments(self, path: str) -> Sequence[Span]:
        return comments_in(self.sources[path])

    def blocks(self, path: str) -> Iterator[Span]:
        yield from (declaration.extent.span for declaration in self.outline(path))
        yield from bracketed(tokens_of(self.sources[path]), {"{": "}", "(": ")"})

    def _declaration_before(self, path: str, offset: int) -> list[Node]:
        """Return the tokens of the declaration up to the offset. A word at the margin, after a ';', starts another."""
        source = self.sources[path]
        file = parse(source)
        tokens = [token for token in tokens_of(source) if token.end <= offset and token.kind != "COMMENT"]
        starts = [*(node.start for node in file.declarations), *(piece[0].start for piece in file.unparsed)]
        start = max((start for start in starts if start <= offset), default=0)
        own = [token for token in tokens if token.start >= start]
        texts = [token.text for token in own]
        depth = texts.count("{") - texts.count("}")
        is_over = own and own[-1].text == ";" and depth <= 0 and (own[0].text in OPENERS or not source.lead(offset))
        return [] if is_over else own

    def completion_context(self, path: str, offset: int) -> CompletionContext:
        tokens, resolvers = self._declaration_before(path, offset), self._resolvers_of(path)
        texts = [token.text for token in tokens]
        place = _place_after(texts)
        if place in ("file", "claim") or not resolvers:
            return CompletionContext(places=[place])
        resolver = resolvers[0]
        known = {**resolver.events, **resolver.globals, **resolver.locals_at(path, tokens[-1].end)}
        owner = known.get(texts[-2]) if texts[-1] == "." and len(texts) > 1 else None
        if owner and (kind := re.match(r"h?var\s*<\s*(\w+)", owner.describe())) and kind[1] in TYPES:
            return CompletionContext(_methods_of(kind[1], owner))
        kinds = _KINDS_BY_PLACE.get(place, _VALUES)
        if place not in _KINDS_BY_PLACE and texts[-4:-2] == ["call", "("]:
            # The argument may be the channel of a query.
            kinds = (*_VALUES, SymbolKind.FIELD)
        fitting = {name: declaration for name, declaration in known.items() if declaration.kind in kinds}
        return CompletionContext(fitting, [place])


def _methods_of(kind: str, owner: Declaration) -> dict[str, Declaration]:
    methods = {}
    for name, method in TYPES[kind].items():
        parameters = ["value"] * method.arity
        if method.arity == 2:
            parameters[0] = "key" if kind == "HashTable" else "index"
        text = partial(str, f"{kind}.{name}({', '.join(parameters)})")
        methods[name] = Declaration(name, SymbolKind.FUNCTION, owner.location, owner.extent, text, kind, parameters)
    return methods
