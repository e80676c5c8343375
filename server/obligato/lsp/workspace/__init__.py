"""Verifies the models of the workspace that are not open.

`closed_models` decides what is out of date and what comes next, and publishes the results. The work itself is done by
`examiner`, in another process, so that it can hold up neither the analysis thread nor the solvers of the open files.
"""
