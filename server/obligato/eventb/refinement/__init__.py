"""Writes the next machine."""
