"""Looks at the runs of a machine, and not only at one step."""
