"""The `obligato` command, with the toy language added to the registry."""

import sys

from obligato.__main__ import run
from obligato.languages.registry import LANGUAGES
from tests.languages.toy.language import Ranges

if __name__ == "__main__":
    LANGUAGES[Ranges.name] = Ranges()
    sys.exit(run())
