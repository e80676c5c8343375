"""Verifies a project, sums up the outcomes, and has fixes searched for. Both front ends use it."""
