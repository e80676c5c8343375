"""Runs the `obligato` command as a process of its own."""

import sys

from obligato.cli.main import main
from obligato.executor.runtime import skip_final_collection


def run() -> int:
    exit_code = main()
    skip_final_collection()
    return exit_code


if __name__ == "__main__":
    sys.exit(run())
