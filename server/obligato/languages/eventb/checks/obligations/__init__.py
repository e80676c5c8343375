"""Generates proof obligations, under the names and rules of Rodin."""
