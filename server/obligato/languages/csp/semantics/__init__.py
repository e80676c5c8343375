"""Checks the names and types of a CSP# model, and lowers it to a program."""
