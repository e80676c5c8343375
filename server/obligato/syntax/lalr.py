"""Drives one of Lark's LALR parsers token by token, and asks its table which tokens may come next.

Only this file reads Lark's internals, for whose sake `pyproject.toml` pins Lark's minor version.
"""

from collections.abc import Iterable
from typing import Any, TypeAlias

from lark import Lark, Token
from lark.parsers.lalr_analysis import Shift

_END = "$END"
"""This is the terminal that stands for the end of the text."""
Stack: TypeAlias = tuple[int, ...]
"""A stack is the states that a parser is in between two tokens."""


class Parsing:
    """One run of a parser over one text."""

    def __init__(self, parser: Lark, start: str | None = None) -> None:
        self._state = parser.parse_interactive(start=start).parser_state
        self._configuration = self._state.parse_conf
        self._table = self._configuration.states

    @property
    def height(self) -> int:
        return len(self._state.state_stack)

    def feed(self, terminal: str, value: object, text: str = "") -> None:
        """Give the parser a token, or raise Lark's UnexpectedToken. The builder gets it with this value and text."""
        token = Token(terminal, text)
        token.value = value
        self._state.feed_token(token)

    def finish(self) -> Any:
        """Return what the builder has made of the whole text, or raise Lark's UnexpectedToken."""
        return self._state.feed_token(Token(_END, ""), is_end=True)

    def accepts(self, terminal: str, stack: Stack | None = None) -> bool:
        """Return whether the terminal may come next, either now or with another stack."""
        return self._advance(list(stack or self._state.state_stack), terminal)

    def acceptable(self, stack: Stack) -> list[str]:
        """Return the terminals that may come next with this stack."""
        return [name for name in self._table[stack[-1]] if name.isupper() and self.accepts(name, stack)]

    def stacks_along(self, terminals: Iterable[str]) -> list[Stack]:
        """Return the stack at the start of a text, and that after each of its terminals. Nothing is built."""
        stack = [self._configuration.start_state]
        stacks = [tuple(stack)]
        for terminal in terminals:
            self._advance(stack, terminal)
            stacks.append(tuple(stack))
        return stacks

    def _advance(self, stack: list[int], terminal: str) -> bool:
        """Change the stack as the terminal would, and return whether the parser takes it.

        The reductions must be run, since LALR's lookahead sets alone accept too much.
        """
        table = self._table
        while terminal in table[stack[-1]]:
            action, argument = table[stack[-1]][terminal]
            if action is Shift:
                stack.append(argument)
                return True
            del stack[len(stack) - len(argument.expansion) :]
            _, state = table[stack[-1]][argument.origin.name]
            stack.append(state)
        return terminal == _END and stack[-1] == self._configuration.end_state
