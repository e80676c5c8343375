"""Guesses edits. Nothing here is trusted: each guess has to pass the gate."""
