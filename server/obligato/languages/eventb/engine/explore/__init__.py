"""Explores the runs of a machine, for triage, sanity checks, simulation and the discovery of invariants."""
