"""Builds the HTML page of `check --report`."""
