"""Talks to the user on standard error and standard input, which leaves standard output for the results."""

import signal
import sys
from collections.abc import Sequence

from obligato.core.messages import printable


def print_message(text: str) -> None:
    print(f"obligato: {printable(text)}", file=sys.stderr, flush=True)


def is_interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


async def ask_user(question: str, suggestions: Sequence[str]) -> str | None:
    """Ask a question, and return the chosen suggestion or the user's own answer. Return None for an empty line."""
    by_number = {str(number): suggestion for number, suggestion in enumerate(suggestions, 1)}
    menu = [f"  {number}. {suggestion}" for number, suggestion in by_number.items()]
    prompt = "A number, your own answer, or Enter to assume 1: "
    print("\n".join(["", question, *menu, prompt]), end="", file=sys.stderr, flush=True)
    # With the event loop's own handler, Ctrl-C would have no effect until the end of the line.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        answer = sys.stdin.buffer.readline().decode(sys.stdin.encoding, "replace").strip()
    finally:
        signal.signal(signal.SIGINT, handler)
    return by_number.get(answer, answer) or None
