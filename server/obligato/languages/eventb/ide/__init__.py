"""Answers an editor's questions."""
