"""Proves, refutes, evaluates and explores. Only workers call a solver."""
