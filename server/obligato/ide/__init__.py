"""Answers an editor's questions about names, and formats files, for any language."""
