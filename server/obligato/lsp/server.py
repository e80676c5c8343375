"""The language server: translates requests, and decides nothing."""

import gc
import os
import sys
from collections.abc import Mapping

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato import __version__
from obligato.lsp.documents import Documents
from obligato.lsp.features.code_actions import offer_actions
from obligato.lsp.features.completion import offer_completions
from obligato.lsp.features.control import offer_control
from obligato.lsp.features.formatting import offer_formatting
from obligato.lsp.features.goals import Goals, offer_goals
from obligato.lsp.features.hover import offer_explanations
from obligato.lsp.features.llm_commands import offer_assistance
from obligato.lsp.features.navigation import Navigation, navigate
from obligato.lsp.features.outline import offer_outline
from obligato.lsp.features.refinement import Refining
from obligato.lsp.features.refinement_completion import offer_refinement_completions
from obligato.lsp.features.semantic_tokens import offer_colours
from obligato.lsp.features.simulator import offer_animation
from obligato.lsp.settings import Settings
from obligato.lsp.sync import Protocol, follow_documents, follow_settings

# A message passes through three threads, and each waits this long for one that is busy.
SWITCH_SECONDS = 0.0005
# A collection of older objects halts the server for a tenth of a second, and seldom finds any garbage.
COLLECTIONS = (10_000, 100)


def serve(flags: Mapping[str, object]) -> int:
    """The flags stand for settings that the editor does not give."""
    # A stray print, even from native code, must not get into the protocol.
    protocol_out = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.setswitchinterval(SWITCH_SECONDS)
    server = LanguageServer("obligato", __version__, protocol_cls=Protocol)
    documents = Documents(server, Settings().changed(flags)[0])
    follow_settings(server, documents)
    follow_documents(server, documents)
    offer_explanations(server, documents)
    navigate(server, Navigation(server, documents))
    offer_outline(server, documents)
    offer_colours(server, documents)
    offer_control(server, documents)
    offer_actions(server, documents, refining := Refining(server, documents))
    offer_goals(server, Goals(server, documents))
    offer_animation(server, refining)
    offer_completions(server, refining)
    offer_refinement_completions(server, refining)
    offer_formatting(server, refining)
    offer_assistance(server, refining)
    exit_code = 1

    @server.feature(types.SHUTDOWN)
    def shutdown(_: None) -> None:
        nonlocal exit_code
        exit_code = 0
        documents.stop()

    # What is loaded by now lasts, so no collection need go through it.
    gc.freeze()
    gc.set_threshold(*COLLECTIONS)
    try:
        server.start_io(stdout=protocol_out)
    finally:
        documents.release()
    return exit_code
