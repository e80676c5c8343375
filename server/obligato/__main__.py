"""The process of the `obligato` command."""

import gc
import sys


def run() -> int:
    # Looking for garbage among what is loaded, at the start and at the exit, would be a tenth of a small run.
    gc.disable()
    from obligato.cli.main import main

    gc.freeze()
    gc.enable()
    code = main()
    gc.freeze()
    return code


if __name__ == "__main__":
    sys.exit(run())
