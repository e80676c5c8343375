"""Feeds the tokens of a text to the outline's parser, supplies those that are missing, and words the errors."""

from functools import cache

from lark import Lark

from obligato.core.codes import Code
from obligato.core.edits import Edit
from obligato.core.messages import listing
from obligato.core.problems import Problem, QuickFix
from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.syntax import keywords
from obligato.languages.eventb.syntax.assemble import Assembler
from obligato.languages.eventb.syntax.comments import separate_comments
from obligato.languages.eventb.syntax.formula.grammar import load_parser
from obligato.languages.eventb.syntax.formula.lexicon import displayable
from obligato.syntax.lalr import Parsing

_ELEMENT_LISTS = ("axioms", "invariants", "theorems", "where", "when")
_SUGGESTED_KEYWORDS = ["context", "machine", *keywords.NAME_LISTS, "axioms", "invariants", "variant", "events", "event"]
_SUGGESTED_KEYWORDS += ["where", "with", "then", "end"]
_SINGLE_CLAUSES = {
    "K_STATUS": "a status",
    "K_ANY": "a list of parameters",
    "K_WHERE": "a list of guards",
    "K_WHEN": "a list of guards",
    "K_THEN": "a list of actions",
    "K_BEGIN": "a list of actions",
}
_OTHER_TOKENS = {"NAME": "a name", "LABEL": "a label such as '@inv1'", "FORMULA": "a formula"}


@cache
def _outline_parser() -> Lark:
    return load_parser("outline", ["file"], Assembler())


class OutlineFeed:
    """A feed knows what has been read so far, and so what may come next. Its subclass cuts the text into tokens."""

    def __init__(self, source: Source) -> None:
        self.path = source.path
        self.code, self.comments, self.comment_spans, self.problems, self.gaps = separate_comments(source)
        self.parser = Parsing(_outline_parser())
        self.position = 0
        self.last = Span(0, 0)
        """This is the span of the last token that was really in the text."""
        self.previous = ""
        """This is the terminal of the last token that was fed to the parser."""
        self.clause, self.clause_start = "", 0
        """These are the last keyword, in its long form and in lower case, and its offset."""
        self.header = ""
        """This is the component's first word as it is written, which sets the case of its keywords."""
        self.clauses_of_event: set[str] | None = None
        """These are the clauses that the event has had so far. It is None outside an event."""
        self.skipping = False
        """This is set after an error, so that the text up to the next keyword or label causes no more."""

    def _accepts(self, terminal: str) -> bool:
        return self.parser.accepts(terminal)

    def feed(self, terminal: str, text: str, span: Span) -> None:
        """Give the parser a token. One that is missing from the text has an empty span."""
        self.parser.feed(terminal, Location(self.path, span), text)
        self._note_clause(terminal, span)
        self.position = max(self.position, span.end)
        self.previous = terminal
        self.skipping = False
        if span.end > span.start:
            self.last = span
        # In a list of elements, `theorem` starts no clause.
        if terminal.startswith("K_") and (terminal != "K_THEOREM" or self.clause not in _ELEMENT_LISTS):
            self.clause, self.clause_start = terminal.removeprefix("K_").lower(), span.start

    def _note_clause(self, terminal: str, span: Span) -> None:
        """Report a clause that an event has already. Most often, the heading of another event is missing."""
        if terminal == "K_EVENT":
            self.clauses_of_event = {"a status"} if self.previous == "STATUS_WORD" else set()
        elif terminal == "K_END":
            self.clauses_of_event = None
        elif self.clauses_of_event is not None and (clause := _SINGLE_CLAUSES.get(terminal)):
            if clause in self.clauses_of_event:
                self._report(span, f"this event already has {clause}")
                self.gaps.append(span)
            self.clauses_of_event.add(clause)

    def _report(self, span: Span, message: str, code: Code = Code.SYNTAX) -> None:
        self.problems.append(Problem(code, Location(self.path, span), displayable(message)))

    def _report_keyword(self, span: Span, keyword: str, message: str) -> None:
        """Report a word that stands in the place of a keyword, with the fix. `{}` in the message is that keyword."""
        written = self.header or self.code[span.start : span.end]
        spelt = keyword.upper() if written.isupper() else keyword
        location = Location(self.path, span)
        fix = QuickFix(f"Change to '{spelt}'", (Edit(location, spelt),))
        self.problems.append(Problem(Code.SYNTAX, location, message.format(f"'{spelt}'"), fixes=(fix,)))
        self.gaps.append(span)

    def _supply_missing_before(self, terminal: str) -> None:
        """Feed the parser the tokens that are missing before this terminal, and report those that had to be written."""
        here = Span(self.last.end, self.last.end)
        while not self._accepts(terminal):
            if self._accepts("K_END"):
                in_event = self._accepts("K_ANY")
                if not in_event and terminal not in ("K_MACHINE", "K_CONTEXT", "$END"):
                    return
                if in_event and not self.skipping:  # CamilleX lets only a component's own `end` be left out.
                    self._report(self.last, "expected 'end' after this, to close the event")
                if in_event and terminal == "$END":
                    self.gaps.append(self.last)
                self.feed("K_END", "", here)
            elif self._accepts("FORMULA"):
                self.feed("FORMULA", "", here)
            elif self._accepts("NAME") or self.previous == "K_STATUS":
                self._report(self.last, f"expected {self._expected()} after '{self.code[slice(*self.last)]}'")
                self.gaps.append(self.last)
                if self._accepts("NAME"):
                    self.feed("NAME", "", here)
                else:
                    self.feed("STATUS_WORD", "ordinary", here)
            elif self.previous == "STATUS_WORD" and terminal == "$END":
                self._report(self.last, "expected 'event' after this")
                self.feed("K_EVENT", "", here)
                self.feed("NAME", "", here)
                self.skipping = True
            else:
                return

    def _expected(self) -> str:
        """Return a phrase that lists what may come next."""
        if self.previous == "K_STATUS":
            return listing([f"'{word}'" for word in keywords.STATUS_WORDS], "or")
        words = [word.upper() if self.header.isupper() else word for word in _SUGGESTED_KEYWORDS]
        options = [text for terminal, text in _OTHER_TOKENS.items() if self._accepts(terminal)]
        return listing(options + [f"'{word}'" for word in words if self._accepts(f"K_{word.upper()}")], "or")
