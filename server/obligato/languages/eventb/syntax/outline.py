"""Cuts a text into the outline grammar's tokens, and recovers from errors in its structure."""

import re
from collections.abc import Hashable
from dataclasses import replace
from functools import cache

from lark import Lark, Token
from lark.parsers.lalr_analysis import Shift

from obligato.core.codes import Code
from obligato.core.messages import listing, shortened
from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.syntax import keywords, known_events
from obligato.languages.eventb.syntax.assemble import Assembler
from obligato.languages.eventb.syntax.comments import separate_comments
from obligato.languages.eventb.syntax.components import FileSyntax
from obligato.languages.eventb.syntax.extent import formula_end, operator_follows
from obligato.languages.eventb.syntax.formula.grammar import load_parser
from obligato.languages.eventb.syntax.formula.lexicon import displayable, lexicon
from obligato.languages.eventb.syntax.slips import slips_in

CHUNK = re.compile(r"[^\s,][^\s,@]*")
PLAIN_LABEL = re.compile(r"@(\S*?):?(?!\S)")
COLON_LABEL = re.compile(r"@([^:@\r\n]*[^\s:@]):(?![=:|∈∣])")
NAME = re.compile(r"[^\W\d][\w\u0300-\u036f.'-]*")
QUOTED = re.compile(r"@?`((?:[^`\r\n]|``)+)`:?")
"""A name or label from Rodin, which allows any."""
EXTENSIONS = {
    "machine inclusion": re.compile(r"(includes|synchronises|contains)[ \t]+[\w.]+[ \t]*([\r\n]|to\b|as\b)"),
    "records": re.compile(r"(records\s+)?(extended\s+)?record\s+\w+\s+(inherits|extends|field|constraint|end)\b"),
    "typed declarations": re.compile(r"(variable|constant)[ \t]+\w+[ \t]*[:=]"),
}
SUGGESTED = ["context", "machine", *keywords.NAME_LISTS, "axioms", "invariants", "variant", "events", "event"]
SUGGESTED += ["where", "with", "then", "end"]
SINGLE_CLAUSES = {
    "K_STATUS": "a status",
    "K_ANY": "a list of parameters",
    "K_WHERE": "a list of guards",
    "K_WHEN": "a list of guards",
    "K_THEN": "a list of actions",
    "K_BEGIN": "a list of actions",
}
OTHER_TOKENS = {"NAME": "a name", "LABEL": "a label such as '@inv1'", "FORMULA": "a formula"}


@cache
def outline_parser() -> Lark:
    return load_parser("outline", ["file"], Assembler())


def read_text(source: Source, earlier: FileSyntax | None = None) -> FileSyntax:
    """An earlier version of the file only saves time."""
    return OutlineReader(source, earlier).read()


class OutlineReader:
    def __init__(self, source: Source, earlier: FileSyntax | None = None) -> None:
        self.path, self.earlier = source.path, earlier or FileSyntax()
        self.code, self.comments, self.problems, self.gaps = separate_comments(source)
        self.parser = outline_parser().parse_interactive()
        self.position = 0
        self.last = Span(0, 0)
        self.previous = ""
        self.header = ""
        self.declared = frozenset[str]()
        """Those of the declared names that look like keywords or operators."""
        self.states: dict[int, Hashable] = {}
        self.clauses_of_event: set[str] | None = None
        """Those that the event has had so far. None outside an event."""
        self.skipping = False
        with_colon = len(re.findall(r"@\S+:(?!\S)", self.code))
        self.colon_labels = self.path.lower().endswith((".bumx", ".bucx")) or 2 * with_colon > self.code.count("@")

    def read(self) -> FileSyntax:
        while chunk := CHUNK.search(self.code, self.position):
            self.position = chunk.start()
            if not (self.read_unsupported() or self.read_keyword() or self.read_content(chunk)):
                self.skip(chunk)
        self.make_way_for("$END")
        components = self.parser.feed_eof()  # type: ignore[no-untyped-call]
        self.problems += slips_in(components, self.code)
        file = FileSyntax(tuple(components), tuple(self.problems), tuple(self.comments), tuple(self.gaps))
        return replace(file, known_events=known_events.remember(self.code, file, self.states))

    def accepts(self, terminal: str) -> bool:
        """Runs the reductions on a copy of the state stack: LALR's lookahead sets alone accept too much."""
        table, stack = self.parser.parser_state.parse_conf.states, list(self.parser.parser_state.state_stack)
        while terminal in table[stack[-1]]:
            action, rule = table[stack[-1]][terminal]
            if action is Shift or rule.origin.name == "file":
                return True
            del stack[len(stack) - len(rule.expansion) :]
            stack.append(table[stack[-1]][rule.origin.name][1])
        return False

    def feed(self, terminal: str, text: str, span: Span) -> None:
        token = Token(terminal, text)
        token.value = Location(self.path, span)
        self.parser.feed_token(token)
        self.note_clause(terminal, span)
        self.position, self.previous, self.skipping = max(self.position, span.end), terminal, False
        self.last = span if span.end > span.start else self.last

    def note_clause(self, terminal: str, span: Span) -> None:
        """Report a clause that an event has already. Most often, the heading of another event is missing."""
        if terminal == "K_EVENT":
            self.clauses_of_event = {"a status"} if self.previous == "STATUS_WORD" else set()
        elif terminal == "K_END":
            self.clauses_of_event = None
        elif self.clauses_of_event is not None and (clause := SINGLE_CLAUSES.get(terminal)):
            if clause in self.clauses_of_event:
                self.report(span, f"this event already has {clause}")
                self.gaps.append(span)
            self.clauses_of_event.add(clause)

    def report(self, span: Span, message: str, code: Code = Code.SYNTAX) -> None:
        self.problems.append(Problem(code, Location(self.path, span), displayable(message)))

    def read_unsupported(self) -> bool:
        if not self.header or not self.code[self.position].islower():
            return False
        for feature, pattern in EXTENSIONS.items():
            match = pattern.match(self.code, self.position)
            if match and (keywords.starts_line(self.code, self.position) or not self.accepts("NAME")):
                word = Span(self.position, self.position + len(match.group().split()[0]))
                self.report(word, f"CamilleX's {feature} cannot be read: use plain Event-B here", Code.UNSUPPORTED)
                self.gaps.append(word)
                self.position, self.skipping = word.end, True
                return True
        return False

    def read_keyword(self) -> bool:
        word = keywords.WORD.match(self.code, self.position)
        terminal = word and keywords.terminal_of(word.group())
        if not word or not terminal or (self.accepts("FORMULA") and operator_follows(self.code, word)):
            return False
        ambiguous = self.accepts("NAME") and not keywords.is_keyword_among_names(self.code, word, self.header)
        if ambiguous or (self.previous == "LABEL" and word.group() in self.declared):
            return False
        if not self.accepts(terminal):
            if not self.may_interrupt(terminal, word):
                return False
            self.make_way_for(terminal)
            if not self.accepts(terminal):
                return False
        if terminal in ("K_MACHINE", "K_CONTEXT"):
            self.header = word.group()
        self.states[word.start()] = (self.header, self.colon_labels, self.declared)
        if not (terminal in ("K_EVENT", "STATUS_WORD") and self.read_known_event()):
            self.feed(terminal, word.group(), Span(*word.span()))
        return True

    def read_known_event(self) -> bool:
        event = known_events.recall(self.earlier, self.code, self.position, state := self.states[self.position])
        if not event or not self.accepts("KNOWN_EVENT"):
            return False
        token = Token("KNOWN_EVENT", "")
        token.value = event
        self.parser.feed_token(token)
        self.last, self.previous, self.skipping = event.keywords["end"], "K_END", False
        self.position, self.states[self.last.start] = self.last.end, state
        return True

    def may_interrupt(self, terminal: str, word: re.Match[str]) -> bool:
        """Whether a keyword that cannot come next shows that something before it was left unfinished."""
        if self.accepts("NAME") and not self.accepts("K_END"):
            return self.previous not in ("K_MACHINE", "K_CONTEXT", "K_EVENT") or not self.on_last_line()
        if not self.accepts("K_END"):
            return self.accepts("FORMULA") and keywords.same_case(word.group(), self.header)
        opens = terminal in ("K_MACHINE", "K_CONTEXT", "K_EVENT", "STATUS_WORD")
        return opens and bool(keywords.NAME_FOLLOWS.match(self.code, word.end()))

    def on_last_line(self) -> bool:
        return not keywords.starts_line(self.code, self.position)

    def make_way_for(self, terminal: str) -> None:
        """Supplies what is missing before this token."""
        here = Span(self.last.end, self.last.end)
        while not self.accepts(terminal):
            if self.accepts("K_END"):
                in_event = self.accepts("K_ANY")
                if not in_event and terminal not in ("K_MACHINE", "K_CONTEXT", "$END"):
                    return
                if in_event and not self.skipping:  # CamilleX lets only a component's own `end` be left out.
                    self.report(self.last, "expected 'end' after this, to close the event")
                if in_event and terminal == "$END":
                    self.gaps.append(self.last)
                self.feed("K_END", "", here)
            elif self.accepts("FORMULA"):
                self.feed("FORMULA", "", here)
            elif self.accepts("NAME") or self.previous == "K_STATUS":
                self.report(self.last, f"expected {self.expected()} after '{self.code[slice(*self.last)]}'")
                self.gaps.append(self.last)
                self.feed(*(("NAME", "") if self.accepts("NAME") else ("STATUS_WORD", "ordinary")), here)
            elif self.previous == "STATUS_WORD" and terminal == "$END":
                self.report(self.last, "expected 'event' after this")
                self.feed("K_EVENT", "", here)
                self.feed("NAME", "", here)
                self.skipping = True
            else:
                return

    def read_content(self, chunk: re.Match[str]) -> bool:
        if chunk.group().startswith("@"):
            return self.read_label()
        if self.skipping:
            return False
        if self.accepts("NAME"):
            if self.read_quoted("NAME"):
                return True
            if not NAME.fullmatch(chunk.group()):
                return False
            if keywords.terminal_of(chunk.group()) or chunk.group() in lexicon().terminals:
                self.declared |= {chunk.group()}
            self.feed("NAME", chunk.group(), Span(*chunk.span()))
            return True
        end = formula_end(self.code, self.position, self.header, self.declared) if self.accepts("FORMULA") else 0
        if end > self.position:
            self.feed("FORMULA", self.code[self.position : end], Span(self.position, end))
            return True
        return False

    def read_label(self) -> bool:
        if self.previous == "LABEL":
            self.feed("FORMULA", "", Span(self.last.end, self.last.end))
        if not self.accepts("LABEL"):
            return False
        if self.read_quoted("LABEL"):
            return True
        label = (self.colon_labels and COLON_LABEL.match(self.code, self.position)) or PLAIN_LABEL.match(
            self.code, self.position
        )
        assert label
        self.feed("LABEL", label.group(1), Span(*label.span()))
        return True

    def read_quoted(self, terminal: str) -> bool:
        if quoted := QUOTED.match(self.code, self.position):
            self.feed(terminal, quoted[1].replace("``", "`"), Span(*quoted.span()))
        return bool(quoted)

    def skip(self, chunk: re.Match[str]) -> None:
        span = Span(*chunk.span())
        if not self.skipping:
            self.report(span, f"expected {self.expected()}, but found '{shortened(chunk.group(), 30)}'")
        self.gaps.append(span)
        self.position, self.skipping = span.end, True

    def expected(self) -> str:
        if self.previous == "K_STATUS":
            return listing([f"'{word}'" for word in keywords.STATUS_WORDS], "or")
        words = [word.upper() if self.header.isupper() else word for word in SUGGESTED]
        options = [text for terminal, text in OTHER_TOKENS.items() if self.accepts(terminal)]
        return listing(options + [f"'{word}'" for word in words if self.accepts(f"K_{word.upper()}")], "or")
