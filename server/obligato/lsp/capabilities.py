"""What the client says that it can do."""

from typing import Any

from pygls.lsp.server import LanguageServer


def capability(server: LanguageServer, path: str) -> Any:
    """By its dotted path below `text_document`. None if any part of that is absent."""
    found: Any = server.client_capabilities.text_document
    for name in path.split("."):
        found = getattr(found, name, None)
    return found
