"""The mathematical language: trees, types, parsing, printing and well-definedness."""
