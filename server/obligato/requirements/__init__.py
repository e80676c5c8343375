"""Reads requirements, traces them to a model, and measures how far the model fulfils them."""
