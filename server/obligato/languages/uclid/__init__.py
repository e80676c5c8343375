"""UCLID5."""
