"""Decides the spaces, line breaks and indentation of CSP# text, for the formatter that the languages share."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from obligato.core.codes import Code
from obligato.core.source import Source, Span
from obligato.languages.csp.syntax import ast
from obligato.languages.csp.syntax.marks import read_marks
from obligato.languages.csp.syntax.parser import TOKEN, FileSyntax, parse
from obligato.syntax.formatting import Fact, Reading, Unformattable, laid_out
from obligato.syntax.layout import Break, Style
from obligato.syntax.tree_layout import Word, Words, rules_in, shape
from obligato.syntax.trees import Node, Rule

_STYLE = Style(indent=4, comment_gap=1, token=TOKEN)
_CALLS = ("reference", "parameters", "macro", "call", "method", "new", "repeated", "skip", "stop", "assert", "optimum")
_INDEXED = ("name", "dimensions", "subscripts", "condition")
_EVENTS = ("prefix", "silent", "send", "receive")
_ALTERNATIVES = ("choice", "internal", "external", "interleave", "parallel", "interrupt")
_BODIES = ("conditional", "ifb", "atomic", "case")
_GLUE = {
    "!": ("send", "proposition"),
    "?": ("receive", "proposition"),
    ":": ("index", "parameter", "variable"),
    "<": ("variable",),
}
"""This maps a sign to the rules in which it touches both its neighbours."""


class Ended(Rule):
    """A declaration with its semicolon."""


def formatted(source: Source) -> Source:
    """Return the source laid out, or raise Unformattable."""
    return laid_out(source, _read, _STYLE)


def _read(source: Source) -> Reading:
    syntax = parse(source)
    matches = (match for match in TOKEN.finditer(source.text) if match.lastgroup not in ("space", "COMMENT"))
    tokens = [Node(str(match.lastgroup), source.path, *match.span(), match.group()) for match in matches]
    is_hopeless = not syntax.declarations or tokens[-1].kind == "UNCLOSED"
    if syntax.problems and (is_hopeless or syntax.problems[0].code is Code.UNSUPPORTED):
        raise Unformattable(syntax.problems[-1 if syntax.declarations else 0])
    words = Words(source, tokens, list(_with_semicolons(syntax.declarations, tokens)))
    for left, right in pairwise(words.all):
        right.piece.spaced = not _touch(left, right, words)
        if right.rule == "ended":
            right.piece.line_break = Break.NEVER
    for declaration in syntax.declarations:
        words.start_statement(declaration)
        for node in declaration.walk():
            _indent_within(node, words)
    for opener, closer in words.partners.items():
        if words.all[opener].text == "{" and words.all[opener].rule in ("block", *_BODIES):
            _place_braces(opener, closer, words)
    comments = [Span(comment.start, comment.end) for comment in syntax.comments]
    return Reading(words.pieces, comments, [*shape(syntax.declarations), *_marks(source, syntax)])


def _with_semicolons(declarations: Sequence[Node], tokens: Sequence[Node]) -> Iterator[Node]:
    """Wrap each declaration in a node that includes its ";", which the grammar leaves out."""
    ends = {before.end: token.end for before, token in pairwise(tokens) if token.text == ";"}
    for node in declarations:
        yield Ended(node.path, node.start, ends.get(node.end, node.end), [node])


def _marks(source: Source, syntax: FileSyntax) -> Iterator[Fact]:
    """Return the marks of each assertion, which the layout must not change."""
    assertions = [node for node in syntax.declarations if isinstance(node, ast.Assertion)]
    by_assertion, _ = read_marks(source, syntax.comments, assertions)
    return ((assertion.start, by_assertion.get(assertion)) for assertion in assertions)


def _touch(left: Word, right: Word, words: Words) -> bool:
    """Return whether no space goes between two neighbouring words."""
    if right.text in (",", ";", ")", "]", "++", "--", ":") or left.text in ("(", "[", "#"):
        return True
    if _is_glue(left, words) or _is_glue(right, words) or left.rule in ("prefix_operator", "condition"):
        return right.text != "->"
    if left.rule == "modality":
        return left.text == "!" or (left.text in ("[]", "<>") and right.text in ("[]", "<>"))
    if (left.rule == "refines" and left.text == "<") or (right.text == ">" and right.rule in ("refines", "variable")):
        return True
    if left.text == "{" or right.text == "}":
        return (left.text, right.text) == ("{", "}") or not _is_padded(
            (left if left.text == "{" else right).node, words
        )
    if right.text == "{":
        return right.rule == "block" and words.is_inside(right.node, _EVENTS) and _follows_event(right.node, words)
    return right.rule in {"(": _CALLS, "[": _INDEXED}.get(right.text, ())


def _is_glue(word: Word, words: Words) -> bool:
    node = word.node
    if isinstance(node, ast.Binary):  # As in `take.(i + 1)%N`, which is one event.
        while words.is_inside(node, ["binary"]):
            node = words.parents[node]
        return words.is_inside(node, ["event", "parts"])
    return word.text in (".", "..", "$") or word.rule in _GLUE.get(word.text, ())


def _is_padded(braced: Node, words: Words) -> bool:
    return braced.kind in _BODIES or (isinstance(braced, ast.Block) and not words.is_inside(braced, _EVENTS))


def _follows_event(block: Node, words: Words) -> bool:
    return words.parents[block].start < block.start


def _indent_within(node: Node, words: Words) -> None:
    if isinstance(node, ast.Branch | ast.Loop):
        words.first(node.body).piece.under = (node.start, 1)
        if isinstance(node, ast.Branch) and node.otherwise:
            words.first(node.otherwise).piece.under = (node.start, 1)
            _place_else(words.before(node.otherwise), node, node.body, words)
    elif isinstance(node, ast.Conditional) and node.otherwise:
        distance = 1 if words.before(node.otherwise).text == "else" else 2
        _place_else(words.all[words.index[node.otherwise.start] - distance], node, node.then, words)
    elif isinstance(node, ast.Step | ast.Guard) and words.is_inside(node, _ALTERNATIVES):
        # The further lines of one alternative must not look like the next.
        step: Node = node
        while isinstance(step, ast.Step | ast.Guard):
            step = step.then
            words.first(step).piece.under = (node.start, 1)
            if words.before(step).text == "->":
                words.before(step).piece.under = (node.start, 1)


def _place_else(keyword: Word, choice: Node, first_branch: Node, words: Words) -> None:
    before = words.all[words.index[keyword.piece.span.start] - 1]
    start = first_branch.start if isinstance(choice, ast.Branch) else words.before(first_branch).piece.span.start
    keyword.piece.under = (choice.start, 0)
    if before.text == "}" and words.spans_lines(start, before.piece.span.start):
        keyword.piece.line_break = Break.NEVER


def _place_braces(opener: int, closer: int, words: Words) -> None:
    """Lay out a pair of braces. What its author wrote on one line stays so. Otherwise each statement has its own."""
    opening, closing, node = words.all[opener].piece, words.all[closer].piece, words.all[opener].node
    head = words.parents[node] if isinstance(node, ast.Block) else node
    is_tall = words.spans_lines(opening.span.end, closing.span.start)
    if not isinstance(head, ast.Block) and head.start < opening.span.start:
        opening.under, opening.line_break = (head.start, 0), Break.NEVER
    if not is_tall:
        return
    words.all[opener + 1].piece.line_break = closing.line_break = Break.ALWAYS
    if not isinstance(node, ast.Block | ast.Case):
        return
    for part in rules_in(node):
        if isinstance(node, ast.Case) and not isinstance(part, ast.Arm):
            default = words.all[words.index[part.start] - 2].piece
            default.level, default.line_break = 0, Break.ALWAYS
        elif not isinstance(part, ast.Nothing):
            words.start_statement(part)
