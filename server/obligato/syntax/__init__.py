"""Parsing and layout that more than one language uses."""
