"""Tells an editor about the names in some UCLID5 files: their declarations, their uses, and which fit at a place."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from os.path import dirname

from obligato.core.directives import bad_state_directives
from obligato.core.names import CompletionContext, Declaration, Lexeme, Reference, SymbolKind
from obligato.core.source import Location, Span
from obligato.core.vocabulary import vocabulary
from obligato.languages.uclid.checks.analysis import UclidAnalysis
from obligato.languages.uclid.ide.declarations import Declarations
from obligato.languages.uclid.ide.resolving import Resolver
from obligato.languages.uclid.semantics.discovery import defined_in
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.syntax import ast
from obligato.languages.uclid.syntax.parser import tokens_of
from obligato.syntax.tree_names import bracketed, comments_in, lexemes_of
from obligato.syntax.trees import Node

_MODULE_FOLLOWS = re.compile(r"(\binstance\s+\w+\s*:|\bimport|\*\s*=)\s*\Z")
_TYPE_FOLLOWS = re.compile(
    r"(\b(var|input|output|sharedvar|const)\s[\w\s,]*:|[(,]\s*\w+\s*:|\)\s*:|\btype\s+\w+\s*=)\s*(\[([\w\s,.]*\]\s*)?)*\Z"
)


class Model:
    """One model, with each of its names resolved."""

    def __init__(self, lowered: Lowered, analysis: UclidAnalysis) -> None:
        self.lowered, sources = lowered, analysis.project.sources
        self.known = Declarations(lowered, sources)
        self.resolvers = {name: Resolver(self.known, name) for name in lowered.scopes}
        for module in lowered.modules:
            self.resolvers[module.name.text].each(module.children, {})
        for path in lowered.model.files:
            for mark in bad_state_directives(sources[path].text):
                for module in lowered.modules[-1:]:
                    main = self.module_at(path, mark.span.start) or module
                    self.resolvers[main.name.text].words(path, mark.body_span, {})

    def module_at(self, path: str, offset: int) -> ast.Module | None:
        return next((m for m in self.lowered.modules if m.path == path and m.start < offset <= m.end), None)


class UclidNames:
    reserved = ("main",)

    def __init__(self, analysis: UclidAnalysis) -> None:
        project, lowered = analysis.project, analysis.lowered
        self.sources, self.models = project.sources, [Model(one, analysis) for one in lowered]
        self.paths = list(dict.fromkeys([*project.given, *(path for one in lowered for path in one.model.files)]))

    def outline(self, path: str) -> Sequence[Declaration]:
        modules = {one.location: one for m in self.models[::-1] for one in m.known.outline if one.location.path == path}
        return [modules[location] for location in sorted(modules)]

    def uses(self, path: str, within: Span) -> Iterator[Reference]:
        return (use for model in self.models for use in model.known.uses.get(path, ()) if use.span.touches(within))

    def tokens(self, path: str) -> Iterable[Node]:
        return tokens_of(self.sources[path])

    def lexemes(self, path: str, within: Span) -> Iterator[Lexeme]:
        return lexemes_of(self.tokens(path), within, vocabulary("uclid"))

    def comments(self, path: str) -> Sequence[Span]:
        return comments_in(self.sources[path])

    def blocks(self, path: str) -> Iterator[Span]:
        return bracketed(self.tokens(path), {"{": "}", "(": ")", "case": "esac"})

    def _modules_beside(self, path: str) -> dict[str, Declaration]:
        """Return the modules of the file's siblings. The model takes one in as soon as it is named."""
        homes = (source for other, source in self.sources.items() if other != path and dirname(other) == dirname(path))
        starts = {name: Location(home.path, Span(0, 0)) for home in homes for name in defined_in(home) - {"main"}}
        return {
            n: Declaration(n, SymbolKind.COMPONENT, at, at, partial(str, f"module {n}")) for n, at in starts.items()
        }

    def completion_context(self, path: str, offset: int) -> CompletionContext:
        before = [token for token in self.tokens(path) if token.end <= offset]
        texts = [token.text for token in before]
        depth = texts.count("{") - texts.count("}")
        homes = ((model, model.module_at(path, before[-1].end)) for model in self.models) if depth > 0 else ()
        model, module = next(((model, module) for model, module in homes if module), (None, None))
        if not model or not module:
            return CompletionContext(places=["file"] if depth <= 0 else [])
        resolver, lead = model.resolvers[module.name.text], " ".join(token.text for token in before[-40:])
        bound = model.known.locals_at(path, before[-1].end if before[-1].text != "}" else offset)
        is_control = bool(module.control and module.control.start < offset)
        members = resolver.after_dot(path, offset, bound)
        if members is not None:
            named = {name: one for name, one in members.items() if one.kind is not SymbolKind.LABEL}
            return CompletionContext(named, ["result"] if is_control else [])
        known = {**self._modules_beside(path), **model.known.modules}
        modules = {name: one for name, one in known.items() if name != module.name.text}
        if _MODULE_FOLLOWS.search(lead):
            return CompletionContext(modules)
        if _TYPE_FOLLOWS.search(lead):
            return CompletionContext(
                modules | {n: f for n, f in resolver.globals.items() if f.kind is SymbolKind.TYPE}, ["type"]
            )
        is_first = before[-1].text in (";", "{", "}", "esac")
        if is_first and (depth == 1 or is_control):
            results = {name: result for name, (result, _) in resolver.results.items()}
            return CompletionContext(results, ["control"]) if depth > 1 else CompletionContext({}, ["module"])
        hidden = [SymbolKind.TYPE, SymbolKind.FIELD]
        if not is_control:
            hidden.append(SymbolKind.LABEL)
        visible = {name: one for name, one in resolver.globals.items() if one.kind not in hidden}
        places = ["statement" if is_first else "expression"]
        if depth == 1 and before[-1].text == ")":
            places.append("contract")
        return CompletionContext({**modules, **visible, **bound}, places)
