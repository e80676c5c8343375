"""Translates set theory to SMT terms."""
