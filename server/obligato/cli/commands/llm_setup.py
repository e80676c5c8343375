"""Sets up the LLM for a command, and talks to the user on standard error."""

import argparse
import signal
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from obligato.core.messages import printable

if TYPE_CHECKING:
    from obligato.llm.client import Client


class Refusal(Exception):
    """Bad input that has no place in a file."""


def say(text: str) -> None:
    print(f"obligato: {printable(text)}", file=sys.stderr, flush=True)


def client_for(options: argparse.Namespace) -> "Client":
    """Raises Refusal."""
    from obligato.llm.client import Client
    from obligato.llm.settings import NotSetUp, load_settings

    limits = {name: getattr(options, f"llm_{name}") for name in ("calls", "tokens", "seconds")}
    try:
        settings = load_settings(limits | {"transcript": options.transcript})
    except NotSetUp as error:
        raise Refusal(str(error)) from None
    return Client(settings, say if sys.stderr.isatty() else lambda _: None)


def has_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


async def ask_at_terminal(question: str, readings: Sequence[str]) -> str | None:
    lines = ["", question, *(f"  {number}. {reading}" for number, reading in enumerate(readings, 1))]
    print("\n".join([*lines, "A number, your own answer, or Enter to assume 1: "]), end="", file=sys.stderr, flush=True)
    # The event loop's own handler would leave Ctrl-C waiting for the end of the line.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        answer = sys.stdin.buffer.readline().decode(sys.stdin.encoding, "replace").strip()
    finally:
        signal.signal(signal.SIGINT, handler)
    return {str(number): reading for number, reading in enumerate(readings, 1)}.get(answer, answer) or None
