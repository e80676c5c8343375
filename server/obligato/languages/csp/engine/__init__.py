"""Searches state spaces. Only workers use it."""
