from enum import IntEnum


class ExitCode(IntEnum):
    SUCCESS = 0
    NOT_VERIFIED = 1
    BAD_INPUT = 2
    FAULT = 3
    INTERRUPTED = 130
    BROKEN_PIPE = 141
