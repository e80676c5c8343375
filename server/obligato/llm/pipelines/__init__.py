"""Holds the pipelines in which an LLM writes a model or a refinement. They may import a language."""
