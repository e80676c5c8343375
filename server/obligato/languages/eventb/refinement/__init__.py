"""Writes a refinement of a machine, from a built-in pattern or from an LLM's draft."""
