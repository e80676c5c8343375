"""First-order terms, SMT-LIB text and the solvers."""
