"""Lays out CSP# text."""
