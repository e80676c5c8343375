"""Creates the LLM client for a command, from the user's settings and the `--llm-*` options."""

import argparse
import sys
from typing import TYPE_CHECKING

from obligato.cli.errors import CommandError
from obligato.cli.terminal import print_message

if TYPE_CHECKING:
    from obligato.llm.client import Client


def create_client(options: argparse.Namespace) -> "Client":
    """Return a client that shows its progress on a terminal. Raise `CommandError` if no LLM is set up."""
    # These take long to import, and most runs of `fix` and `refine` use no LLM.
    from obligato.llm.client import Client
    from obligato.llm.settings import NotSetUp, load_settings

    overrides = {
        "calls": options.llm_calls,
        "tokens": options.llm_tokens,
        "seconds": options.llm_seconds,
        "transcript": options.transcript,
    }
    try:
        settings = load_settings(overrides)
    except NotSetUp as error:
        raise CommandError(str(error)) from None
    return Client(settings, print_message if sys.stderr.isatty() else lambda _: None)
