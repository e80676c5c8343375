"""Generates proof obligations and sanity checks, and says what each rests on."""
