"""Verification algorithms that know no language."""
