"""Creates the LLM client for a command, from the user's settings and the `--llm-*` options."""

import argparse
import sys
from typing import TYPE_CHECKING

from obligato.cli.errors import CommandError
from obligato.cli.terminal import print_message
from obligato.core.lazy import lazy_module

if TYPE_CHECKING:
    from obligato.llm import client as llm_client
    from obligato.llm import settings as llm_settings
    from obligato.llm.client import Client
else:
    # These take long to import, and most runs of `fix` and `refine` use no LLM.
    llm_client = lazy_module("obligato.llm.client")
    llm_settings = lazy_module("obligato.llm.settings")


def create_client(options: argparse.Namespace) -> "Client":
    """Return a client that shows its progress on a terminal. Raise `CommandError` if no LLM is set up."""
    overrides = {
        "calls": options.llm_calls,
        "tokens": options.llm_tokens,
        "seconds": options.llm_seconds,
        "transcript": options.transcript,
    }
    try:
        settings = llm_settings.load_settings(overrides)
    except llm_settings.NotSetUp as error:
        raise CommandError(str(error)) from None
    return llm_client.Client(settings, print_message if sys.stderr.isatty() else lambda _: None)
