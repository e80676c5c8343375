"""Reads the outline of a text: its keywords, names and labels, with each formula as one unparsed token.

Whether a word is a keyword depends on what the parser accepts next, so the reader feeds the parser one token at a time.
After an error it supplies or skips tokens and reads on, and records as a gap whatever may have been lost.
"""

import re
from collections.abc import Hashable
from dataclasses import replace

from obligato.core.codes import Code
from obligato.core.messages import shortened
from obligato.core.source import Source, Span
from obligato.languages.eventb.syntax import keywords, known_events, misspellings
from obligato.languages.eventb.syntax.components import CAMILLEX_EXTENSIONS, FileSyntax
from obligato.languages.eventb.syntax.extent import formula_end, may_be_operand, operator_follows
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.outline_feed import OutlineFeed
from obligato.languages.eventb.syntax.slips import slips_in
from obligato.languages.eventb.syntax.typed_declarations import with_initial_values

_CHUNK = re.compile(r"[^\s,][^\s,@]*")
_PLAIN_LABEL = re.compile(r"@(\S*?):?(?![^\s\udc80-\udcff])")
"""A byte that is not UTF-8 ends a label, since it may be a no-break space."""
_COLON_LABEL = re.compile(r"@([^:@\r\n]*[^\s:@]):(?![=:|∈∣])")
NAME = re.compile(r"[^\W\d][\w\u0300-\u036f.'-]*")
_COMPONENT_NAME = re.compile(r"\w[\w\u0300-\u036f.'-]*")
"""Rodin names a component after its file, so that name may start with a digit. So may the name of an event."""
_DECLARATIONS = ("sets", "set", "constants", "constant", "variables", "variable", "any")
SIGNS = {"TYPE_SIGN": re.compile(r"∈|:(?![=:|∈∣])"), "VALUE_SIGN": re.compile("=")}
_UNICODE_OPERATOR = re.compile("[\u2190-\u22ff\u2900-\u2aff\ue100-\ue103ℕℤℙ¬×÷·‥]")
_QUOTED = re.compile(r"@?`((?:[^`\r\n]|``)+)`:?")
"""A name or label in backticks may hold any character, as it may in Rodin."""
LINE_BREAK_SIGNS = {"\n": "␊", "\r": "␍"}
"""Backticks close on the same line, so these signs stand for the line breaks between them."""
_CAMILLEX_FEATURES = {
    "machine inclusion": re.compile(r"(includes|synchronises|contains)[ \t]+[\w.]+[ \t]*([\r\n]|to\b|as\b)"),
    "records": re.compile(r"(records\s+)?(extended\s+)?record\s+\w+\s+(inherits|extends|field|constraint|end)\b"),
}


def read_text(source: Source, earlier: FileSyntax | None = None) -> FileSyntax:
    """Read a text. An earlier version of the file saves time, and does not change the result."""
    return OutlineReader(source, earlier).read()


class OutlineReader(OutlineFeed):
    """A reader reads one text, once. Each `_read_…` method returns whether it has consumed anything."""

    def __init__(self, source: Source, earlier: FileSyntax | None = None) -> None:
        super().__init__(source)
        self.earlier = earlier or FileSyntax()
        self.declared = frozenset[str]()
        """These are the declared names that look like keywords or operators."""
        self.states: dict[int, Hashable] = {}
        """For the offset of each keyword, this holds the state on which the reading of an event depends."""
        self.recalled: set[int] = set()
        """These are the offsets of the events that were taken from the earlier version."""
        with_colon = len(re.findall(r"@\S+:(?!\S)", self.code))
        self.colon_labels = self.path.lower().endswith(CAMILLEX_EXTENSIONS) or 2 * with_colon > self.code.count("@")
        """This says whether labels end with a colon, as in CamilleX. They may then hold spaces."""

    def read(self) -> FileSyntax:
        while chunk := _CHUNK.search(self.code, self.position):
            self.position = chunk.start()
            word = keywords.WORD.match(self.code, self.position)
            if not ((word and self._read_word(word)) or self._read_content(chunk) or self._read_as_plural(chunk)):
                self._skip(chunk)
        self._supply_missing_before("$END")
        components = self.parser.finish()
        self.problems += slips_in(components, self.code, self.recalled)
        file = FileSyntax(tuple(components), tuple(self.problems), tuple(self.comments), tuple(self.gaps))
        known = known_events.remember(self.code, file, self.states)
        return replace(
            file,
            components=tuple(map(with_initial_values, components)),
            is_ascii=not _UNICODE_OPERATOR.search(self.code),
            comment_spans=tuple(self.comment_spans),
            known_events=known,
        )

    @property
    def _state(self) -> Hashable:
        return self.header, self.colon_labels, self.declared

    def _read_word(self, word: re.Match[str]) -> bool:
        """Read a word that is not a name, and not the start of a formula."""
        if self.previous == "K_END" and self._read_known_event():
            # After the end of an event, nothing but a keyword can come, so no more needs to be asked.
            return True
        return (
            self._read_unsupported()
            or self._read_short_keyword(word)
            or self._read_misspelt_keyword(word)
            or self._read_keyword(word)
        )

    def _read_unsupported(self) -> bool:
        """Report a construct that only CamilleX has, if one starts here."""
        if not self.header or not self.code[self.position].islower():
            return False
        for feature, pattern in _CAMILLEX_FEATURES.items():
            match = pattern.match(self.code, self.position)
            if match and (keywords.starts_line(self.code, self.position) or not self._accepts("NAME")):
                word = Span(self.position, self.position + len(match.group().split()[0]))
                self._report(word, f"CamilleX's {feature} cannot be read: use plain Event-B here", Code.UNSUPPORTED)
                self.gaps.append(word)
                self.position, self.skipping = word.end, True
                return True
        return False

    def _read_short_keyword(self, word: re.Match[str]) -> bool:
        if word.group() not in keywords.SHORT or word.group() in self.declared:
            return False
        terminal = f"K_{keywords.SHORT[word.group()].upper()}"
        if not self._accepts(terminal) or (self.clauses_of_event is not None and terminal != "K_THEOREM"):
            return False
        if self._accepts("FORMULA") and may_be_operand(self.code, word):
            return False
        if self._accepts("NAME"):
            is_camillex = self.colon_labels and self.previous == "NAME"
            if not keywords.is_short_keyword_among_names(self.code, word, is_camillex):
                return False
        self.feed(terminal, word.group(), Span(*word.span()))
        return True

    def _read_misspelt_keyword(self, word: re.Match[str]) -> bool:
        if not misspellings.may_be_misspelt(word.group()) or self.skipping:
            return False
        is_in_event = self.clauses_of_event is not None
        place = misspellings.Place(
            self.code,
            self.header,
            self.clause,
            self.clause_start,
            self.previous,
            self.last.start,
            is_in_event,
            self._accepts,
        )
        keyword = misspellings.intended_keyword(word, place)
        if not keyword:
            return False
        span = Span(*word.span())
        self._report_keyword(span, keyword, f"'{word.group()}' is not a keyword here: did you mean {{}}?")
        if keyword in ("machine", "context"):
            self.header = keyword.upper() if word.group().isupper() else keyword
        self.feed(keywords.terminal_of(keyword) or "", keyword, span)
        return True

    def _read_as_plural(self, chunk: re.Match[str]) -> bool:
        """Go on with a list, if its keyword is one such as `invariant` that takes a single item."""
        is_name = self.previous == "NAME" and NAME.fullmatch(chunk.group())
        is_label = self.previous == "FORMULA" and self.clause in ("axiom", "invariant") and chunk.group()[0] == "@"
        if self.clause not in keywords.SINGLE or not (is_name or is_label) or self.skipping:
            return False
        plural, word = keywords.SINGLE[self.clause], keywords.WORD.match(self.code, self.clause_start)
        if not word or not self._accepts(f"K_{plural.upper()}"):
            return False
        self._report_keyword(
            Span(*word.span()), plural, f"only one item can follow '{word.group()}': did you mean {{}}?"
        )
        self.feed(f"K_{plural.upper()}", "", Span(self.last.end, self.last.end))
        return True

    def _read_keyword(self, word: re.Match[str]) -> bool:
        terminal = keywords.terminal_of(word.group())
        if not terminal or (self._accepts("FORMULA") and operator_follows(self.code, word)):
            return False
        ambiguous = self._accepts("NAME") and not keywords.is_keyword_among_names(self.code, word, self.header)
        if ambiguous or (self.previous in ("LABEL", *SIGNS) and word.group() in self.declared):
            return False
        if not self._accepts(terminal):
            if not self._may_interrupt(terminal, word):
                return False
            self._supply_missing_before(terminal)
            if not self._accepts(terminal):
                return False
        if terminal in ("K_MACHINE", "K_CONTEXT"):
            self.header = word.group()
        self.states[word.start()] = self._state
        if not (terminal in ("K_EVENT", "STATUS_WORD") and self._read_known_event()):
            self.feed(terminal, word.group(), Span(*word.span()))
        return True

    def _read_known_event(self) -> bool:
        """Take a whole event from the earlier version of the file, if it has not changed."""
        state = self._state
        event = known_events.recall(self.earlier, self.code, self.position, state)
        if not event or not self._accepts("KNOWN_EVENT"):
            return False
        self.parser.feed("KNOWN_EVENT", event)
        self.states[self.position] = state
        self.recalled.add(self.position)
        self.last, self.previous, self.skipping = event.keywords["end"], "K_END", False
        self.position, self.clause, self.clause_start = self.last.end, "end", self.last.start
        self.states[self.last.start] = state
        return True

    def _may_interrupt(self, terminal: str, word: re.Match[str]) -> bool:
        """Return whether a keyword that cannot come next shows that something before it was left unfinished."""
        if self._accepts("NAME") and not self._accepts("K_END"):
            is_in_heading = self.previous in ("K_MACHINE", "K_CONTEXT", "K_EVENT")
            return not is_in_heading or keywords.starts_line(self.code, self.position)
        if not self._accepts("K_END"):
            return self._accepts("FORMULA") and keywords.same_case(word.group(), self.header)
        opens = terminal in ("K_MACHINE", "K_CONTEXT", "K_EVENT", "STATUS_WORD")
        return opens and bool(keywords.NAME_FOLLOWS.match(self.code, word.end()))

    def _read_content(self, chunk: re.Match[str]) -> bool:
        """Read a label, a name or a formula."""
        if chunk.group().startswith("@"):
            return self._read_label()
        if self.skipping:
            return False
        if self._accepts("NAME"):
            return self._read_quoted("NAME") or self._read_name(chunk)
        if not self._accepts("FORMULA"):
            return self._read_sign()
        end = formula_end(self.code, self.position, self.header, self.declared, self.previous == "TYPE_SIGN")
        if end > self.position:
            self.feed("FORMULA", self.code[self.position : end], Span(self.position, end))
            return True
        return False

    def _read_name(self, chunk: re.Match[str]) -> bool:
        name = (NAME if self.clause in _DECLARATIONS else _COMPONENT_NAME).match(self.code, self.position)
        if not name:
            return False
        is_before_sign = any(sign.match(self.code, name.end()) for sign in SIGNS.values())
        if name.end() < chunk.end() and not (is_before_sign and self.clause in ("constant", "variable")):
            return False
        if keywords.terminal_of(name.group()) or name.group() in lexicon().terminals or name.group() in keywords.SHORT:
            self.declared |= {name.group()}
        self.feed("NAME", name.group(), Span(*name.span()))
        return True

    def _read_sign(self) -> bool:
        """Read the `:` or the `=` of a typed declaration."""
        for terminal, pattern in SIGNS.items():
            if (sign := pattern.match(self.code, self.position)) and self._accepts(terminal):
                self.feed(terminal, sign.group(), Span(*sign.span()))
                return True
        return False

    def _read_label(self) -> bool:
        if self.previous == "LABEL":
            self.feed("FORMULA", "", Span(self.last.end, self.last.end))
        if not self._accepts("LABEL"):
            return False
        if self._read_quoted("LABEL"):
            return True
        label = _COLON_LABEL.match(self.code, self.position) if self.colon_labels else None
        if not label:
            label = _PLAIN_LABEL.match(self.code, self.position)
        assert label
        self.feed("LABEL", label.group(1), Span(*label.span()))
        return True

    def _read_quoted(self, terminal: str) -> bool:
        if quoted := _QUOTED.match(self.code, self.position):
            text = quoted[1].replace("``", "`")
            for line_break, sign in LINE_BREAK_SIGNS.items():
                text = text.replace(sign, line_break)
            self.feed(terminal, text, Span(*quoted.span()))
        return bool(quoted)

    def _skip(self, chunk: re.Match[str]) -> None:
        span = Span(*chunk.span())
        if not self.skipping:
            self._report(span, f"expected {self._expected()}, but found '{shortened(chunk.group(), 30)}'")
        self.gaps.append(span)
        self.position, self.skipping = span.end, True
