"""Defines the exit codes, which scripts rely on and docs/command-line.md explains."""

from enum import IntEnum


class ExitCode(IntEnum):
    """Says how a command ended. Of the first four, a higher code is a worse result."""

    SUCCESS = 0
    NOT_VERIFIED = 1
    BAD_INPUT = 2
    FAULT = 3
    INTERRUPTED = 130
    BROKEN_PIPE = 141
