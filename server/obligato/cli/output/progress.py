"""A progress bar, on a terminal only."""

import os
import time
from collections.abc import Sequence
from typing import TextIO

from obligato.verify.verification import Verification

WIDTH = 30
SECONDS_BETWEEN_FRAMES = 0.1


class ProgressBar:
    def __init__(self, verifications: Sequence[Verification], stream: TextIO) -> None:
        self.verifications, self.stream = verifications, stream
        self.total = sum(len(verification.all_checks) for verification in verifications)
        self.drawn_at, self.length = 0.0, 0

    def __enter__(self) -> None:
        if self.stream.isatty() and os.environ.get("TERM") != "dumb" and self.total:
            for verification in self.verifications:
                verification.changed = self.draw
            self.draw()

    def __exit__(self, *_: object) -> None:
        if self.length:
            self.show(" " * self.length + "\r")

    def draw(self) -> None:
        done = sum(len(verification.verdicts) for verification in self.verifications)
        if done == self.total or time.monotonic() - self.drawn_at >= SECONDS_BETWEEN_FRAMES:
            line = f"[{'#' * (WIDTH * done // self.total):{WIDTH}}] {done}/{self.total}"
            line += ", exploring runs" * (done == self.total)
            self.drawn_at, self.length = time.monotonic(), len(line)
            self.show(line)

    def show(self, line: str) -> None:
        self.stream.write(f"\r{line}")
        self.stream.flush()
