"""Tells the shared formatter where UCLID5 has spaces, line breaks and braces."""

from itertools import pairwise

from obligato.core.source import Source, Span
from obligato.languages.uclid.syntax import ast
from obligato.languages.uclid.syntax.lexer import TOKEN
from obligato.languages.uclid.syntax.parser import parse, tokens_of
from obligato.syntax.formatting import Reading, Unformattable, laid_out
from obligato.syntax.layout import Break, Style
from obligato.syntax.tree_layout import UNREAD, Word, Words, rules_in, shape
from obligato.syntax.trees import Node

_STYLE = Style(indent=2, comment_gap=1, token=TOKEN)
_STATEMENT_LISTS = (ast.Declarations, ast.Control, ast.Case, ast.Block)
_CLAUSE_LISTS = (ast.Contract, ast.LoopInvariants)
_BRACED = ("module", "control", "grammar", "block", "enum_type", "record_type")
_CALLS = (
    "arguments",
    "instance",
    "grammar_use",
    "constant_array",
    "constant_record",
    "group_type",
    "assign_macro",
    "for",
)
_INDEXED = ("select", "store", "update", "slice", "options", "patterns", "hyperinvariant", "hyperaxiom")
_TUPLES = ("tuple", "tuple_type")


def formatted(source: Source) -> Source:
    """Return the file laid out, or raise Unformattable."""
    return laid_out(source, _read, _STYLE)


def _read(source: Source) -> Reading:
    """Return the tokens of the file with their spacing and line breaks, its comments, and the shape of its tree."""
    syntax = parse(source)
    all_tokens = list(tokens_of(source))
    texts = [token.text for token in all_tokens]
    # With a brace or the end of a comment missing, nothing says how deep the rest is.
    is_lopsided = texts.count("{") != texts.count("}") or any(token.kind == "UNCLOSED" for token in all_tokens)
    if syntax.problems and (is_lopsided or not syntax.modules):
        raise Unformattable(syntax.problems[0])
    words = Words(source, all_tokens, syntax.modules)
    for left, right in pairwise(words.all):
        right.piece.spaced = not _touch(left, right, words)
        if right.text == ";":
            right.piece.line_break = Break.NEVER
    for module in syntax.modules:
        for node in module.walk():
            _break_lines(node, words)
        words.first(module).piece.level, words.first(module).piece.line_break = 0, Break.BLANK_LINE
    for opener, closer in words.partners.items():
        if words.all[opener].text == "{" and words.all[opener].rule in _BRACED:
            _place_braces(opener, closer, words)
    for word in words.all:
        if word.rule == "case":
            word.piece.opens, word.piece.closes = word.text == "case", word.text == "esac"
            word.piece.line_break = Break.ALWAYS
    comments = [Span(*match.span()) for match in TOKEN.finditer(source.text) if _is_comment(match["space"])]
    return Reading(words.pieces, comments, [*shape(syntax.modules), (0, len(syntax.problems))])


def _is_comment(space: str | None) -> bool:
    return bool(space and space.startswith("/"))


def _touch(left: Word, right: Word, words: Words) -> bool:
    """Return whether two neighbouring tokens have no space between them."""
    if right.text in (",", ";", ")", "]", "'") or left.text in ("(", "[") or left.rule == "prefix":
        return True
    if any(
        (word.text == "." and word.rule != "lambda") or (word.text, word.rule) == (":", "slice")
        for word in (left, right)
    ):
        return True
    if (left.text, left.rule) == ("]", "array_type") or (left.text, right.text) == ("{", "}"):
        return True
    if (left.text == "{" and left.rule in _TUPLES) or (right.text == "}" and right.rule in _TUPLES):
        return True
    if right.text == "(":
        return right.rule in _CALLS or (right.rule == "parameters" and left.kind == "NAME")
    if right.text == "[":
        return right.rule in _INDEXED or (words.is_inside(right.node, ["property"]) and right.rule == "tags")
    return False


def _statements_in(node: Node) -> list[Node]:
    parts: list[Node] = []
    for part in rules_in(node):
        parts += rules_in(part) if isinstance(part, ast.Locals) else [part]
    # A lone ";", as in "};", stays with what it follows.
    return [part for part in parts if not (isinstance(part, ast.Skip) and part.end - part.start == 1)]


def _is_short(block: Node, words: Words) -> bool:
    """Return whether the block has at most one simple statement, which its author kept on one line with the braces."""
    statements = _statements_in(block)
    if len(statements) > 1 or words.spans_lines(block.start, block.end):
        return False
    return not any(isinstance(node, ast.Block | ast.Case) for statement in statements for node in statement.walk())


def _break_lines(node: Node, words: Words) -> None:
    if isinstance(node, _STATEMENT_LISTS) and not (isinstance(node, ast.Block) and _is_short(node, words)):
        for statement in _statements_in(node):
            words.start_statement(statement, own_line=statement.kind != UNREAD)
    if isinstance(node, ast.Control | ast.Production):
        words.start_statement(node)
    elif isinstance(node, ast.Contract):
        for clause in rules_in(node):
            words.start_statement(clause, level=1)
    elif isinstance(node, ast.LoopInvariants):
        for claim in rules_in(node):
            keyword = words.before(claim).piece
            keyword.level, keyword.line_break = 1, Break.ALWAYS
    elif isinstance(node, ast.If) and node.otherwise:
        keyword = words.before(node.otherwise).piece
        keyword.under = (node.start, 0)
        keyword.line_break = Break.AS_WRITTEN if _is_short(node.body, words) else Break.NEVER


def _place_braces(opener: int, closer: int, words: Words) -> None:
    opening, closing, node = words.all[opener].piece, words.all[closer].piece, words.all[opener].node
    if isinstance(node, ast.EnumType | ast.RecordType):
        opening.under, opening.line_break = (node.start, 0), Break.NEVER
        if words.spans_lines(opening.span.end, closing.span.start):
            words.all[opener + 1].piece.line_break = closing.line_break = Break.ALWAYS
        return
    if not (isinstance(node, ast.Block) and _is_short(node, words)):
        closing.line_break = Break.ALWAYS
    head = words.parents[node] if isinstance(node, ast.Block) else node
    if not isinstance(head, ast.Block):
        has_clauses = any(rules_in(clauses) for clauses in head.of_kind(*_CLAUSE_LISTS))
        is_long = isinstance(head, ast.Procedure) and words.spans_lines(
            head.start, words.all[opener - 1].piece.span.start
        )
        opening.under, opening.line_break = (head.start, 0), Break.ALWAYS if has_clauses or is_long else Break.NEVER
