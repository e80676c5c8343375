"""Translates set theory to SMT terms: `first_order` for proofs, and `bounded` for counterexamples."""
