"""Decides sequents."""
