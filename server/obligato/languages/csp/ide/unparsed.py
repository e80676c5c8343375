"""Takes a declaration that cannot be parsed word by word."""

import re
from collections.abc import Iterator, Sequence

from obligato.core.names import Declaration, SymbolKind
from obligato.core.source import Span
from obligato.languages.csp.ide.resolving import Resolver
from obligato.syntax.trees import Node

HEADS = {
    SymbolKind.VARIABLE: re.compile(r"h?var (< \w+ > )?(?=\w)"),
    SymbolKind.CONSTANT: re.compile(r"# define (?=\w)"),
    SymbolKind.FIELD: re.compile(r"channel (?=\w)"),
    SymbolKind.COMPONENT: re.compile(r"(?=\w+ (\([^)]*\) )?= )"),
}


def whole_of(tokens: Sequence[Node]) -> Node:
    return Node("", tokens[0].path, tokens[0].start, tokens[-1].end)


def declare_unparsed(resolver: Resolver, tokens: Sequence[Node]) -> None:
    text = " ".join([*(token.text for token in tokens), ""])
    for sort, pattern in HEADS.items():
        if (head := pattern.match(text)) and (name := tokens[len(head[0].split())]).kind == "NAME":
            has_parameters = sort is SymbolKind.COMPONENT and head[1]
            description = resolver.text(tokens[0], name) + (f"({head[1][2:-3]})" if has_parameters else "")
            resolver.outline.append(found := resolver.declare(name, sort, whole_of(tokens), description))
            resolver.globals.setdefault(name.text, found)
            return


def locals_among(resolver: Resolver, tokens: Sequence[Node]) -> Iterator[Declaration]:
    texts = ["", *(token.text for token in tokens), "", ""]
    header = texts.index("=") if "=" in texts and texts[2] == "(" else 0
    for index, token in enumerate(tokens, 1):
        is_bound = texts[index + 1 : index + 3] == [":", "{"] or texts[index - 1] in ("?", "var")
        if token.kind == "NAME" and index > 2 and (index < header or is_bound) and token.text not in resolver.globals:
            yield resolver.declare(token, SymbolKind.PARAMETER, token, f"parameter {token.text}")


def resolve_unparsed(resolver: Resolver, tokens: Sequence[Node], reach: Span) -> None:
    path = tokens[0].path
    bound = resolver.extended({}, list(locals_among(resolver, tokens)), Node("", path, *reach))
    noted = {use.span.start for use in resolver.uses.get(path, ())}
    for token in (token for token in tokens if token.kind == "NAME" and token.start not in noted):
        resolver.note(
            token, bound.get(token.text) or resolver.globals.get(token.text) or resolver.events.get(token.text)
        )
