"""Prints a `Report` as text, JSON, SARIF or HTML."""
