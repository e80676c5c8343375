"""Reads files: the Camille, CamilleX and Rossi dialects, and Rodin XML."""
