"""Defines the plain values that every other layer exchanges."""
