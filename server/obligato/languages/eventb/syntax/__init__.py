"""This package reads files: text in the Camille, CamilleX and Rossi dialects, and Rodin's XML."""
