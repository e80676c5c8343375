"""Supports CSP#, the language of the model checker PAT."""
