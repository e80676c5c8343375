"""Explicit-state search, for any language that can list the steps from a state."""
