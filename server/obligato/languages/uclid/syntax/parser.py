"""Parses a file. After an error it skips one statement or declaration, and goes on."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from obligato.core.codes import Code
from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span
from obligato.languages.uclid.syntax import ast
from obligato.languages.uclid.syntax.advice import syntax_message
from obligato.languages.uclid.syntax.lexer import ALPHABET, tokens
from obligato.languages.uclid.syntax.tree import FileSyntax
from obligato.syntax.grammars import Grammar, Unexpected
from obligato.syntax.trees import DEEPEST_NESTING, Node, TooDeep

_MOST_RECOVERIES = 60
_BOUNDARIES = (";", "{", "}", "esac", "")


@cache
def _grammar() -> Grammar:
    return Grammar("uclid", "file", ast)


def tokens_of(source: Source) -> Iterator[Node]:
    return tokens(source.path, source.text, _grammar().terminals)


@lru_cache(maxsize=256)
def parse(source: Source) -> FileSyntax:
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source, self.grammar = source, _grammar()
        self.tokens = list(tokens_of(source))
        self.problems: list[Problem] = []
        self.skipped: set[str] = set()
        self.last_blamed, self.skipped_to = -1, 0

    def read(self) -> FileSyntax:
        # Lark's parser cannot be rolled back, so it starts anew after each repair of the tokens.
        for _ in range(_MOST_RECOVERIES):
            try:
                root = self.grammar.parse(self.tokens)
                return FileSyntax(tuple(root.of_kind(ast.Module)), tuple(self.problems), frozenset(self.skipped))
            except Unexpected as error:
                self._recover(error)
            except TooDeep as error:
                message = f"this nests more than {DEEPEST_NESTING} deep: name a part of it with a define"
                self.problems.append(Problem(Code.SYNTAX, error.location, message))
                break
        return FileSyntax((), tuple(self.problems))

    def _recover(self, error: Unexpected) -> None:
        """Report the unexpected token, and then insert what is missing or skip what is wrong."""
        index, expected, end = error.index, error.expected, len(self.source.text)
        token = self.tokens[index] if index < len(self.tokens) else Node("", self.source.path, end, end)
        previous = self.tokens[index - 1] if index else token
        ends_line = bool(re.search(r"[\r\n]", self.source.text[previous.end : token.start])) or token.text in ("}", "")
        missing = ";" if ";" in expected and ends_line and previous.text not in _BOUNDARIES else ""
        if not missing and "}" in expected and token.text in ("", "module"):
            missing = "}"
        # A ligature makes a keyword a name, so the error comes a token or two after it.
        near = (other.start for other in self.tokens[max(index - 2, 0) : index] if other.start > self.last_blamed)
        culprit = ALPHABET.culprit(self.source.text, max(next(near, token.start), self.skipped_to), token.end)
        if culprit and token.start != self.last_blamed:
            self.last_blamed, missing = token.start, ""
            self.problems.append(Problem(Code.SYNTAX, Location(token.path, culprit[0]), culprit[1]))
        elif token.start != self.last_blamed:
            self.last_blamed = token.start
            blamed = previous if missing or not token.text else token
            message = syntax_message(self.tokens, index, expected, missing)
            span = Span(blamed.start, min(blamed.end, self.source.line_around(blamed.start).end))
            self.problems.append(Problem(Code.SYNTAX, Location(token.path, span), message))
        elif missing == ";":
            missing = ""
        if missing:
            self.tokens.insert(
                index, Node(self.grammar.terminals[missing], token.path, previous.end, previous.end, missing)
            )
        else:
            self._skip(error)

    def _skip(self, error: Unexpected) -> None:
        """Replace the statement or declaration around an error with one BROKEN token."""
        index, module = error.index, self.grammar.terminals["module"]
        start = next(i for i in range(index, -1, -1) if error.could_have("BROKEN", i))
        outside = error.could_have(module, start)
        end = self._next_module(max(index, start + 1)) if outside else self._end_of_statement(start, index)
        if all(token.kind == "BROKEN" for token in self.tokens[start:end]):
            # That would change nothing, so give up the module.
            start = next(i for i in range(start - 1, -1, -1) if error.could_have(module, i))
            end = self._next_module(index)
        gone = self.tokens[start:end]
        self.skipped_to = gone[-1].end
        self.skipped.update(token.text for token in gone)
        self.tokens[start:end] = [Node("BROKEN", self.source.path, gone[0].start, gone[-1].end, ";")]

    def _next_module(self, start: int) -> int:
        return next((i for i in range(start, len(self.tokens)) if self.tokens[i].text == "module"), len(self.tokens))

    def _end_of_statement(self, start: int, error: int) -> int:
        """Return the index after the statement that has the error."""
        texts, depth = [*(token.text for token in self.tokens), "module"], 0
        # In a file that has `case` without `esac`, only braces tell where something ends.
        pairs = {"{": "}", "case": "esac"} if texts.count("case") == texts.count("esac") else {"{": "}"}
        for end in range(start, len(self.tokens)):
            if end >= error and end > start and (texts[end] == "module" or (texts[end] == "}" and depth <= 0)):
                return end
            if texts[end] in pairs:
                depth += 1
            elif texts[end] in pairs.values():
                depth -= 1
            closes = texts[end] in pairs.values() and texts[end + 1] not in ("else", ";")
            if end >= error and depth <= 0 and (closes or texts[end] == ";"):
                return end + 1
        return len(self.tokens)
