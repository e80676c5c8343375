"""Decides whether an edit is a fix, and what it costs. This code has to be right for a fix to be safe."""
