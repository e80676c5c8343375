"""Exchanges models with Rodin, and reads which obligations it has proved."""
