"""Runs tasks in worker processes or on a cluster, and caches their results."""
