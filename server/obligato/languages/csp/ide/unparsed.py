"""Guesses, word by word, the names that a declaration with a syntax error declares and uses."""

import re
from collections.abc import Iterator, Sequence

from obligato.core.names import Declaration, SymbolKind
from obligato.core.source import Span
from obligato.languages.csp.ide.resolving import Resolver
from obligato.syntax.trees import Node

_HEADS = {
    SymbolKind.VARIABLE: re.compile(r"h?var (< \w+ > )?(?=\w)"),
    SymbolKind.CONSTANT: re.compile(r"# define (?=\w)"),
    SymbolKind.FIELD: re.compile(r"channel (?=\w)"),
    SymbolKind.COMPONENT: re.compile(r"(?=\w+ (\([^)]*\) )?= )"),
}


def _whole_of(tokens: Sequence[Node]) -> Node:
    return Node("", tokens[0].path, tokens[0].start, tokens[-1].end)


def declare_unparsed(resolver: Resolver, tokens: Sequence[Node]) -> None:
    text = " ".join([*(token.text for token in tokens), ""])
    for sort, pattern in _HEADS.items():
        head = pattern.match(text)
        if not head:
            continue
        name = tokens[len(head[0].split())]
        if name.kind != "NAME":
            continue
        description = resolver.text(tokens[0], name)
        if sort is SymbolKind.COMPONENT and head[1]:
            description += f"({head[1][2:-3]})"
        declaration = resolver.declare(name, sort, _whole_of(tokens), description)
        resolver.outline.append(declaration)
        resolver.globals.setdefault(name.text, declaration)
        return


def _locals_among(resolver: Resolver, tokens: Sequence[Node]) -> Iterator[Declaration]:
    texts = ["", *(token.text for token in tokens), "", ""]
    header = texts.index("=") if "=" in texts and texts[2] == "(" else 0
    for index, token in enumerate(tokens, 1):
        is_bound = texts[index + 1 : index + 3] == [":", "{"] or texts[index - 1] in ("?", "var")
        if token.kind == "NAME" and index > 2 and (index < header or is_bound) and token.text not in resolver.globals:
            yield resolver.declare(token, SymbolKind.PARAMETER, token, f"parameter {token.text}")


def resolve_unparsed(resolver: Resolver, tokens: Sequence[Node], reach: Span) -> None:
    path = tokens[0].path
    bound = resolver.extended({}, list(_locals_among(resolver, tokens)), Node("", path, *reach))
    for token in (token for token in tokens if token.kind == "NAME" and token not in resolver.noted):
        resolver.note(
            token, bound.get(token.text) or resolver.globals.get(token.text) or resolver.events.get(token.text)
        )
