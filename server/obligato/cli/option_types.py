"""Converts and validates the values of options.

argparse puts a converter's name in its error message, as in "invalid seconds value", so each is named for its value.
"""

import argparse
import math
import re

from obligato.core.project import MOST_MEGABYTES, MOST_SECONDS
from obligato.core.tasks import MOST_JOBS

_MAX_PORT = 65_535
_ADDRESS = r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:]+\]):(?P<port>[0-9]{1,5})"


def seconds(text: str) -> float:
    value = float(text)
    if not (math.isfinite(value) and 0 < value <= MOST_SECONDS):
        raise argparse.ArgumentTypeError(f"expected a number of seconds above 0, and up to {MOST_SECONDS}")
    return value


def jobs(text: str) -> int:
    value = int(text)
    if not 0 < value <= MOST_JOBS:
        raise argparse.ArgumentTypeError(f"expected a number from 1 to {MOST_JOBS}")
    return value


def megabytes(text: str) -> int:
    value = int(text)
    if not 0 < value <= MOST_MEGABYTES:
        raise argparse.ArgumentTypeError(f"expected a number of megabytes from 1 to {MOST_MEGABYTES}")
    return value


def positive(text: str) -> int:
    value = int(text)
    if value <= 0:
        raise argparse.ArgumentTypeError("expected a number above 0")
    return value


def address(text: str) -> str:
    match = re.fullmatch(_ADDRESS, text)
    if not match:
        raise argparse.ArgumentTypeError("expected HOST:PORT, tcp://HOST:PORT or tls://HOST:PORT")
    if not 0 < int(match["port"]) <= _MAX_PORT:
        raise argparse.ArgumentTypeError(f"expected a port from 1 to {_MAX_PORT}")
    return text


def file(text: str) -> str:
    """Reject an empty file name, so that an unset variable in a script does not switch an option off."""
    if not text:
        raise argparse.ArgumentTypeError("expected the name of a file")
    return text
