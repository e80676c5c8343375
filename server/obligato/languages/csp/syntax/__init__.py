"""Parses CSP#, and follows its includes."""
