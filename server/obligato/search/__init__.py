"""Searches explicit states, for any language that can list the steps from a state."""
