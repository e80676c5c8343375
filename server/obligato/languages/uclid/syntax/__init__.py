"""Reads UCLID5 text."""
