"""Finds the models that a run is about, and loads them with their settings."""
