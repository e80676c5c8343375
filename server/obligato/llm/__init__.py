"""Asks an LLM for fixes and models, and verifies its answers."""
