"""Looks up what the text at a place means, and what could be written there."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from obligato.core.directives import directive_on_line
from obligato.core.names import CompletionContext, Declaration, Names, Reference
from obligato.core.project import Project
from obligato.core.source import LINE_BREAK, Source, Span
from obligato.core.vocabulary import Word, vocabulary
from obligato.languages.api import Language, Navigator

_WORD_BEFORE = re.compile(r"\\?[\w\u0300-\u036f]*\Z")
_CALLEE = re.compile(r"[^\W\d]\w*(?=\s*\Z)")
_COMMENT_MARKS = re.compile(r"\A(?://+|/\*+|\")|(?:\*+/|(?<=[^\\])\")\Z")
_LONGEST_CALL = 2_000
_LONGEST_WORD = 200


class Signature(NamedTuple):
    label: str
    parameters: Sequence[str]
    active: int
    meaning: str


@dataclass(frozen=True)
class Lookup:
    language: Language
    names: Names
    project: Project
    source: Source

    @property
    def words(self) -> Mapping[str, Word]:
        return vocabulary(self.language.name) if isinstance(self.language, Navigator) else {}

    def uses_at(self, offset: int) -> list[Reference]:
        """Return the references at the offset. One that ends just there counts only if there is no other."""
        touching = [use for use in self.names.uses(self.source.path, Span(offset, offset)) if use.span.holds(offset)]
        return [use for use in touching if offset < use.span.end] or touching

    def word_at(self, offset: int) -> tuple[Span, Word] | None:
        words = self.words
        for lexeme in self.names.lexemes(self.source.path, Span(offset, offset)):
            if lexeme.span.start <= offset < lexeme.span.end and lexeme.word in words:
                return lexeme.span, words[lexeme.word]
        return None

    def _is_in_comment(self, offset: int) -> bool:
        for comment in self.names.comments(self.source.path):
            # The end of a line comment is still inside it, but that of a closed comment is not.
            last = comment.end - 1 if self.source[comment].endswith("*/") else comment.end
            if comment.start < offset <= last:
                return True
        return False

    def comment_on(self, declaration: Declaration) -> str:
        """Return the comment on a declaration, or else that on an earlier declaration of the same thing."""
        source = self.project.sources[declaration.location.path]
        comments = self._comments_beside(source, declaration.location.span.start)
        lines = [part.strip(" \t*") for c in comments for part in LINE_BREAK.split(_COMMENT_MARKS.sub("", source[c]))]
        text = "\n".join(part for part in lines if not directive_on_line(part)).strip()
        return text or next(filter(None, map(self.comment_on, declaration.originals)), "")

    def _comments_beside(self, source: Source, offset: int) -> list[Span]:
        """Return the comments on the offset's line, or else those on the lines just above it."""
        comments, line = self.names.comments(source.path), source.line_around(offset)
        if on_line := [comment for comment in comments if line.holds(comment.start)]:
            return on_line
        above: list[Span] = []
        for comment in reversed([comment for comment in comments if comment.end <= line.start]):
            gap = source.text[comment.end : above[0].start if above else line.start]
            if gap.strip() or len(LINE_BREAK.findall(gap)) > 1 or source.lead(comment.start).strip():
                break
            above.insert(0, comment)
        return above

    def typed_before(self, offset: int) -> Span:
        """Return the span of the word that is being typed, with its backslash if it has one."""
        word = _WORD_BEFORE.search(self.source.text, max(offset - _LONGEST_WORD, 0), offset)
        return Span(word.start() if word else offset, offset)

    def completion_context(self, offset: int) -> CompletionContext:
        if self._is_in_comment(offset):
            return CompletionContext()
        return self.names.completion_context(self.source.path, offset)

    def _open_calls(self, offset: int) -> Iterator[tuple[int, list[int]]]:
        """Yield the offset of each '(' that is not yet closed, innermost first, with the commas that follow it."""
        start, depth, commas = max(offset - _LONGEST_CALL, 0), 0, list[int]()
        comments = [span for span in self.names.comments(self.source.path) if span.touches(Span(start, offset))]
        for index in range(offset - 1, start - 1, -1):
            if (sign := self.source.text[index]) not in "()[]{}," or any(c.start <= index < c.end for c in comments):
                continue
            if sign in ")]}":
                depth += 1
            elif sign in "([{":
                depth -= 1
            if depth < 0:
                if sign == "(":
                    yield index, commas
                depth, commas = 0, []
            elif not depth and sign == ",":
                commas.insert(0, index)

    def signature(self, offset: int) -> Signature | None:
        """Return the signature of the innermost call around the offset, with the parameter that is being typed."""
        text, words = self.source.text, self.words
        for opening, commas in self._open_calls(offset):
            name = _CALLEE.search(text, max(opening - _LONGEST_WORD, 0), opening)
            if name and commas and name[0] in words and words[name[0]].forwards:
                name, commas = _CALLEE.search(text, opening, commas[0]), commas[1:]
            if name and (signature := self._signature_of(name[0], name.start())):
                last = len(signature.parameters)
                if signature.parameters[-1].endswith("…"):
                    last -= 1
                return signature._replace(active=min(len(commas), last))
        return None

    def _signature_of(self, name: str, offset: int) -> Signature | None:
        uses = self.uses_at(offset)
        declaration = uses[0].declaration if uses else self.completion_context(offset).visible.get(name)
        words = (word for word in self.words.values() if name in (word.text, word.ascii))
        if declaration and declaration.parameters:
            meaning = "\n".join(filter(None, [declaration.describe(), self.comment_on(declaration)]))
            return Signature(f"{name}({', '.join(declaration.parameters)})", declaration.parameters, 0, meaning)
        if not declaration and (word := next(words, None)) and word.parameters:
            return Signature(f"{name}({', '.join(word.parameters)})", word.parameters, 0, word.meaning)
        return None
