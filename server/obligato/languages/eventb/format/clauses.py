"""Where each keyword, name, label and symbol goes."""

from collections.abc import Iterator

from obligato.core.source import LINE_BREAK, Span
from obligato.languages.eventb.format.reading import Text, declared_in
from obligato.languages.eventb.syntax.extent import CLOSERS, ENDS_OPERAND, OPENERS, PREFIXES
from obligato.syntax.layout import Break, Piece

COMPONENTS = ("K_CONTEXT", "K_MACHINE")
DECLARATIONS = ("K_SETS", "K_CONSTANTS", "K_VARIABLES", "K_ANY")
ONE_FACT = ("K_AXIOM", "K_INVARIANT")
ONE_LINERS = (*ONE_FACT, "K_SET", "K_CONSTANT", "K_VARIABLE")
WORD_PREFIXES = ("NOT", "BIG_UNION", "BIG_INTER")


def pieces_of(text: Text) -> Iterator[Piece]:
    owners = {name.location.span.start for component in text.components for name in declared_in(component)}
    position = 0
    for terminal, piece in Outline(text).pieces():
        # The outline takes commas between names for white space.
        commas = (offset for offset in range(position, piece.span.start) if text.code[offset] == ",")
        yield from (Piece(Span(offset, offset + 1), spaced=False) for offset in commas)
        position = piece.span.end
        piece.owns_comments |= piece.span.start in owners
        yield from symbols_of(text, piece) if terminal == "FORMULA" and piece.span in text.formulas else [piece]
    yield from (Piece(Span(i, i + 1), spaced=False) for i in range(position, len(text.code)) if text.code[i] == ",")


class Outline:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.previous = self.clause = ""
        self.events = {event.extent.span.start for component in text.components for event in component.events}
        self.in_event = False

    def pieces(self) -> Iterator[tuple[str, Piece]]:
        for index, (terminal, span) in enumerate(self.text.tokens):
            piece = Piece(span)
            if terminal in ("LABEL", "FORMULA", "K_THEOREM"):
                self.place_element(terminal, piece)
            elif terminal.startswith("K_") or span.start in self.events:
                self.place_keyword(terminal, piece)
            elif self.previous in (*COMPONENTS, "K_EVENT"):
                piece.line_break = Break.NEVER
            elif self.previous in DECLARATIONS and self.is_tall_list(index):
                piece.line_break = Break.ALWAYS
            self.previous = terminal
            if span.end > span.start:
                yield terminal, piece

    def is_tall_list(self, first: int) -> bool:
        tokens = self.text.tokens
        end = next(index for index in range(first, len(tokens)) if tokens[index].terminal != "NAME")
        return bool(LINE_BREAK.search(self.text.code, tokens[first].span.start, tokens[end - 1].span.end))

    def place_keyword(self, terminal: str, piece: Piece) -> None:
        if terminal in COMPONENTS:
            piece.level, piece.line_break, piece.owns_comments = 0, Break.BLANK_LINE, True
        elif piece.span.start in self.events:
            self.in_event, piece.level, piece.owns_comments = True, 1, True
            piece.line_break = Break.ALWAYS if self.previous == "K_EVENTS" else Break.BLANK_LINE
        elif terminal == "K_EVENT":
            piece.line_break = Break.NEVER
        else:
            is_heading = self.clause == "K_EVENT" and terminal in ("K_REFINES", "K_EXTENDS")
            piece.level, piece.line_break = int(self.in_event), Break.AS_WRITTEN if is_heading else Break.ALWAYS
            piece.ends_section = terminal not in ONE_LINERS
            self.in_event &= terminal != "K_END"
        self.clause = terminal

    def place_element(self, terminal: str, piece: Piece) -> None:
        if self.previous == "K_THEOREM" or (self.previous == "LABEL" and terminal != "LABEL"):
            return
        piece.owns_comments = True
        if self.previous not in ONE_FACT:
            piece.level = self.in_event + (self.clause not in (*ONE_LINERS, *COMPONENTS, "K_EXTENDS", "K_SEES"))
            piece.line_break = Break.AS_WRITTEN if self.previous == "K_VARIANT" else Break.ALWAYS


def symbols_of(text: Text, whole: Piece) -> Iterator[Piece]:
    """The first takes the place of the whole formula."""
    previous, clings = "", False
    for terminal, span in text.symbols(whole.span):
        piece = Piece(span, spaced=not (clings or clings_to(previous, terminal))) if previous else whole
        piece.span, piece.opens, piece.closes = span, terminal in OPENERS, terminal in CLOSERS
        if previous == "MINUS" and terminal == "NUMBER":  # `−1` is a number, and `− 1` is the negation of one.
            piece.spaced |= text.code[span.start - 1].isspace()
        yield piece
        is_sign = terminal == "MINUS" and previous not in ENDS_OPERAND
        is_word = terminal in WORD_PREFIXES and text.source[span].isalpha()
        clings = is_sign or terminal in (*OPENERS, "_DOT", "INTERVAL") or (terminal in PREFIXES and not is_word)
        previous = terminal


def clings_to(previous: str, terminal: str) -> bool:
    is_argument = terminal in ("LPAR", "LSQB") and previous in ENDS_OPERAND
    return is_argument or terminal in (*CLOSERS, "_COMMA", "_DOT", "INTERVAL", "INVERSE")
