"""Obligato proves formal models as you type. `__version__` is its only public Python name."""

__version__ = "0.1.0"
