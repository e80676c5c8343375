"""Builds the language server from its features, and runs it on standard input and output."""

import os
import sys
from collections.abc import Mapping
from typing import BinaryIO, cast

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from obligato import __version__
from obligato.executor.runtime import tune_for_server
from obligato.lsp.documents import Documents
from obligato.lsp.editor import Editor
from obligato.lsp.features.annotations import register_annotations
from obligato.lsp.features.code_actions import register_code_actions
from obligato.lsp.features.completion import register_completion
from obligato.lsp.features.control import register_control_commands
from obligato.lsp.features.fix_commands import register_fix_commands
from obligato.lsp.features.formatting import register_formatting
from obligato.lsp.features.goals import register_goals
from obligato.lsp.features.hover import register_hover
from obligato.lsp.features.llm_commands import register_llm_commands
from obligato.lsp.features.navigation import register_navigation
from obligato.lsp.features.outline import register_outline
from obligato.lsp.features.refinement import Refinements, register_refinement
from obligato.lsp.features.refinement_completion import register_refinement_completion
from obligato.lsp.features.rodin import register_rodin
from obligato.lsp.features.semantic_tokens import register_semantic_tokens
from obligato.lsp.features.simulator import register_simulator
from obligato.lsp.output import LegibleOutput
from obligato.lsp.protocol import Protocol, Server
from obligato.lsp.settings import Settings
from obligato.lsp.sync import register_document_sync, register_settings_sync


def serve(flags: Mapping[str, object]) -> int:
    """Serve until the client exits, and return the exit code. `flags` gives the settings that the editor does not."""
    # A stray print, even from native code, must not get into the protocol.
    protocol_output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    server = Server("obligato", __version__, protocol_cls=Protocol)
    settings = Settings().with_values(flags)
    documents = Documents(server, settings)
    editor = Editor(server, documents)
    _register_features(server, documents, editor)
    # LSP demands exit code 1 if the client exits without a shutdown request.
    exit_code = 1

    @server.feature(types.SHUTDOWN)
    def shutdown(_: None) -> None:
        nonlocal exit_code
        exit_code = 0
        documents.shut_down()

    tune_for_server()
    try:
        server.serve(sys.stdin.fileno(), cast(BinaryIO, LegibleOutput(protocol_output)))
    finally:
        documents.state.close()
        editor.close()
    return exit_code


def _register_features(server: LanguageServer, documents: Documents, editor: Editor) -> None:
    refinements = Refinements(editor)
    register_settings_sync(server, documents)
    register_document_sync(server, documents)
    register_annotations(server, documents)
    register_hover(server, documents)
    register_navigation(server, editor)
    register_outline(server, documents)
    register_semantic_tokens(server, documents)
    register_control_commands(server, documents)
    register_code_actions(server, editor, refinements)
    register_refinement(server, documents, refinements)
    register_fix_commands(server, editor)
    register_goals(server, editor)
    register_simulator(server, editor)
    register_completion(server, documents, refinements)
    register_refinement_completion(server, editor, refinements)
    register_formatting(server, editor)
    register_rodin(server, editor)
    register_llm_commands(server, editor, refinements)
