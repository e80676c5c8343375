"""Runs verification commands. Only workers use it."""
