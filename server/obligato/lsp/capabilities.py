"""Looks up what the client says that it supports."""

from typing import Any

from pygls.lsp.server import LanguageServer


def own_capability(server: LanguageServer, name: str) -> bool:
    """Return whether the client has asked for one of the additions to LSP that docs/protocol.md describes."""
    experimental = server.client_capabilities.experimental
    section = experimental.get("obligato") if isinstance(experimental, dict) else None
    return isinstance(section, dict) and bool(section.get(name))


def text_document_capability(server: LanguageServer, path: str) -> Any:
    """Return the capability at a dotted path below `text_document`, or None if any part of the path is absent."""
    capability: Any = server.client_capabilities.text_document
    for name in path.split("."):
        capability = getattr(capability, name, None)
    return capability
