"""Checks modules, and lowers them to programs."""
