"""Reads, checks, verifies, repairs and formats UCLID5 models."""
