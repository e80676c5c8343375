"""Implements the `obligato` command line.

`main` parses the arguments, `commands/` does the work, and `output/` prints a `Report` of it. Verdicts come from
`verify/`, but this package makes decisions that a pass depends on: `Report.exit_code` decides whether a run passes,
and `commands/baseline.py` decides which open checks a baseline excuses.
"""
