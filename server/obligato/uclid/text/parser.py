"""Parses a file. After an error it skips one statement or declaration, and goes on."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedToken
from lark.parsers.lalr_analysis import Shift

from obligato.core.problems import Problem
from obligato.core.resources import cache_file, read_resource
from obligato.core.source import Location, Source, Span
from obligato.uclid.syntax import FileSyntax, Node
from obligato.uclid.text.advice import syntax_message
from obligato.uclid.text.lexer import tokens

MOST_MENDS = 60
DEEPEST_NESTING = 600
BOUNDARIES = (";", "{", "}", "esac", "")
Stack = tuple[int, ...]


class TooDeep(Exception):
    pass


@cache
def grammar() -> str:
    return read_resource("grammars", "uclid.lark")


@cache
def meaningful_terminals() -> frozenset[str]:
    declared = re.findall(r"^%declare (.*)", grammar(), re.MULTILINE)[0].split()
    return frozenset(declared + re.findall(r"^([A-Z_]+): ", grammar(), re.MULTILINE))


class Builder(Transformer[Token, Node]):
    def __default__(self, data: str, children: list[Any], meta: Any) -> Any:
        if data.startswith("_"):
            return super().__default__(data, children, meta)  # type: ignore[no-untyped-call]
        nodes = [child.value if isinstance(child, Token) else child for child in children]
        placed = [node for node in nodes if node and node.path]
        kept = meaningful_terminals()
        parts = [node for node in nodes if not node or node.kind in kept or node.kind.islower()]
        first, last = (placed[0], placed[-1]) if placed else [Node("", "", 0, 0)] * 2
        node = Node(str(data), first.path, first.start, last.end, "", parts)
        node.depth = 1 + max([part.depth for part in parts if part], default=0)
        if node.depth > DEEPEST_NESTING:
            raise TooDeep(node)
        return node


@cache
def lalr() -> Lark:
    # With every token kept, Lark would put in as many Nones as an absent part has tokens.
    text = re.sub(r"(?<![\"\w])\[((?:[^][\"\n]|\"[^\"]*\")+)\]", r"(\1 | absent)", grammar()) + "\nabsent:\n"
    builder = Builder()
    builder.absent = lambda _: None  # type: ignore[attr-defined]
    # Making the tables takes longer than checking most models. Lark remakes them if they are stale or damaged.
    tables = cache_file("uclid.tables") or False
    return Lark(
        text, parser="lalr", lexer="basic", start="file", keep_all_tokens=True, transformer=builder, cache=tables
    )


@cache
def terminals() -> dict[str, str]:
    return {terminal.pattern.value: terminal.name for terminal in lalr().terminals}


@lru_cache(maxsize=256)
def parse(source: Source) -> FileSyntax:
    return Reader(source).read()


class Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.tokens = list(tokens(source.path, source.text, terminals()))
        self.problems: list[Problem] = []
        self.skipped: set[str] = set()
        self.table: Any = None
        self.last_blamed = -1

    def read(self) -> FileSyntax:
        for _ in range(MOST_MENDS):
            try:
                if root := self.attempt():
                    return FileSyntax(tuple(root.of_kind("module")), tuple(self.problems), frozenset(self.skipped))
            except TooDeep as error:
                message = f"this nests more than {DEEPEST_NESTING} deep: name a part of it with a define"
                self.problems.append(Problem("syntax", error.args[0].location, message))
                break
        return FileSyntax((), tuple(self.problems))

    def attempt(self) -> Node | None:
        """None after it has mended the tokens at one error. Lark's stacks cannot be rolled back, so it starts anew."""
        parser = lalr().parse_interactive()
        state = parser.parser_state
        self.table = state.parse_conf.states
        stacks: list[Stack] = []
        end = len(self.source.text)
        for token in (*self.tokens, Node("$END", self.source.path, end, end)):
            stacks.append(tuple(state.state_stack))
            try:
                result: Node = state.feed_token(Token(token.kind, token), token.kind == "$END")
            except UnexpectedToken:
                self.mend(token, stacks)
                return None
        return result

    def accepts(self, states: Stack, kind: str) -> bool:
        stack = list(states)
        while kind in self.table[stack[-1]]:
            action, rule = self.table[stack[-1]][kind]
            if action is Shift or rule.origin.name == "file":
                return True
            del stack[len(stack) - len(rule.expansion) :]
            stack.append(self.table[stack[-1]][rule.origin.name][1])
        return False

    def mend(self, token: Node, stacks: Sequence[Stack]) -> None:
        index, spellings = len(stacks) - 1, {name: text for text, name in terminals().items()}
        kinds = [kind for kind in self.table[stacks[-1][-1]] if kind.isupper() and self.accepts(stacks[-1], kind)]
        expected = {spellings.get(kind, kind) for kind in kinds}
        previous = self.tokens[index - 1] if index else token
        ends_line = bool(re.search(r"[\r\n]", self.source.text[previous.end : token.start])) or token.text in ("}", "")
        missing = ";" if ";" in expected and ends_line and previous.text not in BOUNDARIES else ""
        if not missing and "}" in expected and token.text in ("", "module"):
            missing = "}"
        if token.start != self.last_blamed:
            self.last_blamed = token.start
            blamed = previous if missing or not token.text else token
            message = syntax_message(self.tokens, index, expected, missing)
            span = Span(blamed.start, min(blamed.end, self.source.line_around(blamed.start).end))
            self.problems.append(Problem("syntax", Location(token.path, span), message))
        elif missing == ";":
            missing = ""
        if missing:
            self.tokens.insert(index, Node(terminals()[missing], token.path, previous.end, previous.end, missing))
        else:
            self.skip(index, stacks)

    def skip(self, index: int, stacks: Sequence[Stack]) -> None:
        start = next(i for i in range(index, -1, -1) if self.accepts(stacks[i], "BROKEN"))
        outside = self.accepts(stacks[start], terminals()["module"])
        end = self.next_module(max(index, start + 1)) if outside else self.end_of_statement(start, index)
        if all(token.kind == "BROKEN" for token in self.tokens[start:end]):
            # That would change nothing, so give up the module.
            start = next(i for i in range(start - 1, -1, -1) if self.accepts(stacks[i], terminals()["module"]))
            end = self.next_module(index)
        gone = self.tokens[start:end]
        self.skipped.update(token.text for token in gone)
        self.tokens[start:end] = [Node("BROKEN", self.source.path, gone[0].start, gone[-1].end, ";")]

    def next_module(self, start: int) -> int:
        return next((i for i in range(start, len(self.tokens)) if self.tokens[i].text == "module"), len(self.tokens))

    def end_of_statement(self, start: int, error: int) -> int:
        texts, depth = [*(token.text for token in self.tokens), "module"], 0
        # In a file that has `case` without `esac`, only braces tell where something ends.
        pairs = {"{": "}", "case": "esac"} if texts.count("case") == texts.count("esac") else {"{": "}"}
        for end in range(start, len(self.tokens)):
            if end >= error and end > start and (texts[end] == "module" or (texts[end] == "}" and depth <= 0)):
                return end
            depth += (texts[end] in pairs) - (texts[end] in pairs.values())
            closes = texts[end] in pairs.values() and texts[end + 1] not in ("else", ";")
            if end >= error and depth <= 0 and (closes or texts[end] == ";"):
                return end + 1
        return len(self.tokens)
