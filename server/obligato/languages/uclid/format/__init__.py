"""Lays out UCLID5 text."""
