"""Draws a progress bar while the checks run, if the stream is a terminal."""

import os
import time
from collections.abc import Sequence
from typing import TextIO

from obligato.verify.verification import Verification

_WIDTH = 30
_SECONDS_BETWEEN_FRAMES = 0.1


class ProgressBar:
    """Shows how many checks have a verdict while its `with` block runs, and then erases itself."""

    def __init__(self, verifications: Sequence[Verification], stream: TextIO) -> None:
        self._verifications = verifications
        self._stream = stream
        self._total = sum(len(verification.all_checks) for verification in verifications)
        self._drawn_at = 0.0
        self._line_length = 0

    def __enter__(self) -> None:
        if self._stream.isatty() and os.environ.get("TERM") != "dumb" and self._total:
            for verification in self._verifications:
                verification.changed = self._draw
            self._draw()

    def __exit__(self, *_: object) -> None:
        if self._line_length:
            self._overwrite_line(" " * self._line_length + "\r")

    def _draw(self) -> None:
        done = sum(len(verification.verdicts) for verification in self._verifications)
        is_complete = done == self._total
        if not is_complete and time.monotonic() - self._drawn_at < _SECONDS_BETWEEN_FRAMES:
            return
        filled = "#" * (_WIDTH * done // self._total)
        line = f"[{filled:{_WIDTH}}] {done}/{self._total}"
        if is_complete:
            line += ", exploring runs"
        self._drawn_at = time.monotonic()
        self._line_length = len(line)
        self._overwrite_line(line)

    def _overwrite_line(self, line: str) -> None:
        self._stream.write(f"\r{line}")
        self._stream.flush()
