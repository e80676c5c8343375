"""The names of some CSP# files."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from obligato.core.names import CompletionContext, Declaration, Lexeme, Reference, SymbolKind
from obligato.core.source import Span
from obligato.core.vocabulary import vocabulary
from obligato.languages.csp.checks.analysis import PatAnalysis
from obligato.languages.csp.checks.model import Model
from obligato.languages.csp.ide.resolving import Resolver
from obligato.languages.csp.ide.unparsed import declare_unparsed, resolve_unparsed
from obligato.languages.csp.semantics.library import TYPES
from obligato.languages.csp.syntax.parser import OPENERS, parse, tokens_of
from obligato.repair.proposers.bad_states import BAD_STATE
from obligato.syntax.tree_names import bracketed, comments_in, lexemes_of
from obligato.syntax.trees import Node

VALUES = (SymbolKind.CONSTANT, SymbolKind.MEMBER, SymbolKind.VARIABLE, SymbolKind.PARAMETER)


def resolver_for(model: Model) -> Resolver:
    sources = model.project.sources
    resolver = Resolver(model.gathered.declarations, sources)
    unparsed = [tokens for path in model.gathered.files for tokens in parse(sources[path]).unparsed]
    for tokens in unparsed:
        declare_unparsed(resolver, tokens)
    resolver.each(model.gathered.declarations, {})
    for tokens in unparsed:
        resolve_unparsed(resolver, tokens, Span(tokens[0].start, tokens[-1].end))
    for path in model.gathered.files:
        for mark in BAD_STATE.finditer(sources[path].text):
            for word in resolver.words(path, Span(*mark.span(1))):
                resolver.note(word, resolver.globals.get(word.text))
    return resolver


def place_after(texts: Sequence[str]) -> str:
    """Of what follows these tokens of a declaration."""
    if texts[:2] == ["#", "assert"]:
        is_process = len(texts) == 2 or ("refines" in texts[-4:] and texts[-1] in ("refines", ">"))
        is_claim = not {"|=", "reaches", "refines"} & set(texts) and texts.count("(") == texts.count(")")
        return "reference" if is_process else "claim" if is_claim else "formula" if "|=" in texts else "expression"
    if len(texts) < 2 and (not texts or texts[0] == "#"):
        return "file"
    places = ["expression" if texts[0] in OPENERS else "process"]
    for index, text in enumerate(texts):
        if text in (")", "]", "}") and len(places) > 1:
            places.pop()
        elif text in ("(", "[", "{"):
            groups = text == "(" and not texts[index - 1].isidentifier()
            is_process = places[-1] == "process" and (groups or (text == "{" and is_process_brace(texts[:index])))
            places.append("process" if is_process else "statement" if text == "{" else "expression")
    if texts[-2:] == ["call", "("]:
        return "callee"
    is_part = texts[-1] in (".", "!", "?") or (places[-1] == "statement" and texts[-1] not in (";", "{", "}"))
    return "expression" if is_part else places[-1]


def is_process_brace(before: Sequence[str]) -> bool:
    depth = 0
    for index in range(len(before) - 1, -1, -1):
        depth += (before[index] == ")") - (before[index] == "(")
        if not depth:
            return before[index - (before[index] == "(")] in ("if", "ifa", "ifb", "else", "atomic", "case")
    return False


class PatNames:
    reserved = ("init", "terminate")

    def __init__(self, analysis: PatAnalysis) -> None:
        self.sources = analysis.project.sources
        self.models = [(model.gathered.files, resolver_for(model)) for model in analysis.models]
        self.paths = list(dict.fromkeys([*analysis.project.given, *(p for files, _ in self.models for p in files)]))

    def resolvers(self, path: str) -> list[Resolver]:
        return [resolver for files, resolver in self.models if path in files]

    def outline(self, path: str) -> Sequence[Declaration]:
        found = (one for resolver in self.resolvers(path)[:1] for one in resolver.outline if one.location.path == path)
        return sorted(found, key=lambda one: one.location)

    def uses(self, path: str, within: Span) -> Iterator[Reference]:
        return (use for one in self.resolvers(path) for use in one.uses.get(path, ()) if use.span.touches(within))

    def lexemes(self, path: str, within: Span) -> Iterator[Lexeme]:
        return lexemes_of(tokens_of(self.sources[path]), within, vocabulary("pat"))

    def comments(self, path: str) -> Sequence[Span]:
        return comments_in(self.sources[path])

    def blocks(self, path: str) -> Iterator[Span]:
        yield from (found.extent.span for found in self.outline(path))
        yield from bracketed(tokens_of(self.sources[path]), {"{": "}", "(": ")"})

    def declaration_before(self, path: str, offset: int) -> list[Node]:
        """Its tokens so far. A word at the margin, after a ';', starts another."""
        source = self.sources[path]
        file, tokens = parse(source), [t for t in tokens_of(source) if t.end <= offset and t.kind != "COMMENT"]
        starts = [*(node.start for node in file.declarations), *(piece[0].start for piece in file.unparsed)]
        start = max((start for start in starts if start <= offset), default=0)
        own = [token for token in tokens if token.start >= start]
        depth = sum((token.text == "{") - (token.text == "}") for token in own)
        is_over = own and own[-1].text == ";" and depth <= 0 and (own[0].text in OPENERS or not source.lead(offset))
        return [] if is_over else own

    def completion_context(self, path: str, offset: int) -> CompletionContext:
        tokens, resolvers = self.declaration_before(path, offset), self.resolvers(path)
        place = place_after(texts := [token.text for token in tokens])
        if place in ("file", "claim") or not resolvers:
            return CompletionContext(places=[place])
        resolver = resolvers[0]
        known = {**resolver.events, **resolver.globals, **resolver.locals_at(path, tokens[-1].end)}
        owner = known.get(texts[-2]) if texts[-1] == "." and len(texts) > 1 else None
        if owner and (kind := re.match(r"h?var\s*<\s*(\w+)", owner.describe())) and kind[1] in TYPES:
            return CompletionContext(methods_of(kind[1], owner))
        sorts = {
            "reference": (SymbolKind.COMPONENT,),
            "process": (SymbolKind.COMPONENT, SymbolKind.EVENT, SymbolKind.FIELD),
            "formula": (*VALUES, SymbolKind.EVENT, SymbolKind.FIELD),
            "callee": (SymbolKind.FUNCTION,),
        }.get(place, (*VALUES, *[SymbolKind.FIELD] * (texts[-4:-2] == ["call", "("])))
        return CompletionContext({name: found for name, found in known.items() if found.sort in sorts}, [place])


def methods_of(kind: str, owner: Declaration) -> dict[str, Declaration]:
    found = {}
    for name, (arity, _, _) in TYPES[kind].items():
        parameters = ["value"] * arity if arity < 2 else ["key" if kind == "HashTable" else "index", "value"]
        text = partial(str, f"{kind}.{name}({', '.join(parameters)})")
        found[name] = Declaration(name, SymbolKind.FUNCTION, owner.location, owner.extent, text, kind, parameters)
    return found
