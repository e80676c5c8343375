"""Computes the values of formulas. It shares no code with the encoding, whose answers it confirms."""
