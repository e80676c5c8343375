"""Decides the line break, indentation and spacing of each keyword, name, label and symbol."""

from collections.abc import Iterator

from obligato.core.source import LINE_BREAK, Span
from obligato.languages.eventb.format.reading import Text
from obligato.languages.eventb.syntax.contents import declared_in
from obligato.languages.eventb.syntax.extent import CLOSERS, ENDS_OPERAND, OPENERS, PREFIXES
from obligato.languages.eventb.syntax.outline import SIGNS
from obligato.syntax.layout import Break, Piece

_COMPONENTS = ("K_CONTEXT", "K_MACHINE")
_DECLARATIONS = ("K_SETS", "K_CONSTANTS", "K_VARIABLES", "K_ANY")
_ONE_FACT = ("K_AXIOM", "K_INVARIANT")
_ONE_LINERS = (*_ONE_FACT, "K_SET", "K_CONSTANT", "K_VARIABLE")
WORD_PREFIXES = ("NOT", "BIG_UNION", "BIG_INTER")
"""These prefix operators are words in ASCII, so a space must then follow them."""


def pieces_of(text: Text) -> Iterator[Piece]:
    """Yield a piece for each token of the text. A formula with a syntax error stays one piece."""
    owners = {name.location.span.start for component in text.components for name in declared_in(component)}
    position = 0
    for terminal, piece in _Outline(text).pieces():
        yield from _commas_between(text, position, piece.span.start)
        position = piece.span.end
        piece.owns_comments |= piece.span.start in owners
        if terminal == "FORMULA" and piece.span in text.formulas:
            yield from _symbols_of(text, piece)
        else:
            yield piece
    yield from _commas_between(text, position, len(text.code))


def _commas_between(text: Text, start: int, end: int) -> Iterator[Piece]:
    """Yield the commas between names, which the outline reader takes for white space."""
    for offset in range(start, end):
        if text.code[offset] == ",":
            yield Piece(Span(offset, offset + 1), spaced=False)


class _Outline:
    """An outline places the tokens outside formulas, in one pass over the text."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.previous = self.clause = ""
        self.events = {
            event.extent.span.start
            for component in text.components
            for event in component.events
            if not event.is_implied
        }
        self.in_event = False

    def pieces(self) -> Iterator[tuple[str, Piece]]:
        for index, (terminal, span) in enumerate(self.text.tokens):
            piece = Piece(span)
            if terminal in ("LABEL", "FORMULA", "K_THEOREM"):
                self.place_element(terminal, piece)
            elif terminal.startswith("K_") or span.start in self.events:
                self.place_keyword(terminal, piece)
            elif self.previous in (*_COMPONENTS, "K_EVENT"):
                piece.line_break = Break.NEVER
            elif self.previous in _DECLARATIONS and self.is_tall_list(index):
                piece.line_break = Break.ALWAYS
            self.previous = terminal
            if span.end > span.start:
                yield terminal, piece

    def is_tall_list(self, first: int) -> bool:
        """Return whether the list of names that starts with this token takes more than one line."""
        tokens = self.text.tokens
        end = next(index for index in range(first, len(tokens)) if tokens[index].terminal != "NAME")
        return bool(LINE_BREAK.search(self.text.code, tokens[first].span.start, tokens[end - 1].span.end))

    def place_keyword(self, terminal: str, piece: Piece) -> None:
        if terminal in _COMPONENTS:
            piece.level, piece.line_break, piece.owns_comments = 0, Break.BLANK_LINE, True
        elif piece.span.start in self.events:
            self.in_event, piece.level, piece.owns_comments = True, 1, True
            piece.line_break = Break.ALWAYS if self.previous == "K_EVENTS" else Break.BLANK_LINE
        elif terminal == "K_EVENT":
            piece.line_break = Break.NEVER
        else:
            is_heading = self.clause == "K_EVENT" and terminal in ("K_REFINES", "K_EXTENDS")
            piece.level = 1 if self.in_event else 0
            piece.line_break = Break.AS_WRITTEN if is_heading else Break.ALWAYS
            piece.ends_section = terminal not in _ONE_LINERS
            if terminal == "K_END":
                self.in_event = False
        self.clause = terminal

    def place_element(self, terminal: str, piece: Piece) -> None:
        if self.previous in ("K_THEOREM", *SIGNS) or (self.previous == "LABEL" and terminal != "LABEL"):
            return
        piece.owns_comments = True
        if self.previous not in _ONE_FACT:
            piece.level = 1 if self.in_event else 0
            if self.clause not in (*_ONE_LINERS, *_COMPONENTS, "K_EXTENDS", "K_SEES"):
                piece.level += 1
            piece.line_break = Break.AS_WRITTEN if self.previous == "K_VARIANT" else Break.ALWAYS


def _symbols_of(text: Text, whole: Piece) -> Iterator[Piece]:
    """Yield a piece for each symbol of a formula. The first takes the place of the whole formula."""
    previous, clings = "", False
    for terminal, span in text.symbols(whole.span):
        piece = Piece(span, spaced=not (clings or _clings_to(previous, terminal))) if previous else whole
        piece.span, piece.opens, piece.closes = span, terminal in OPENERS, terminal in CLOSERS
        if previous == "MINUS" and terminal == "NUMBER":  # `−1` is a number, and `− 1` is the negation of one.
            piece.spaced |= text.code[span.start - 1].isspace()
        yield piece
        is_sign = terminal == "MINUS" and previous not in ENDS_OPERAND
        is_word = terminal in WORD_PREFIXES and text.source[span].isalpha()
        clings = is_sign or terminal in (*OPENERS, "_DOT", "INTERVAL") or (terminal in PREFIXES and not is_word)
        previous = terminal


def _clings_to(previous: str, terminal: str) -> bool:
    """Return whether no space goes between the previous symbol and this one."""
    is_argument = terminal in ("LPAR", "LSQB") and previous in ENDS_OPERAND
    return is_argument or terminal in (*CLOSERS, "_COMMA", "_DOT", "INTERVAL", "INVERSE")
