"""Decides sequents: splits the goal, selects hypotheses and lemmas, and asks solvers for proofs and counterexamples."""
