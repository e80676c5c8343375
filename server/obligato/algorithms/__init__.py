"""Verification algorithms that serve more than one language."""
