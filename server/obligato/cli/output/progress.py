"""Draws a progress bar while the checks run, if the stream is a terminal."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, TextIO

from obligato.core.lazy import lazy_module
from obligato.verify.verification import Verification

if TYPE_CHECKING:
    import rich.console as rich_console
    import rich.progress as rich_progress
else:
    rich_console = lazy_module("rich.console")
    rich_progress = lazy_module("rich.progress")

_WIDTH = 30
# A run that is over by then needs no bar, and does not pay for one.
_SECONDS_BEFORE_BAR = 0.3
_SECONDS_BETWEEN_FRAMES = 0.1


@asynccontextmanager
async def progress_bar(verifications: Sequence[Verification], stream: TextIO) -> AsyncIterator[None]:
    """Show how many checks have a verdict while the block runs, and then erase the bar."""
    if not stream.isatty():
        yield
        return
    drawing = asyncio.create_task(_draw(verifications, stream))
    try:
        yield
    finally:
        drawing.cancel()
        await asyncio.wait([drawing])


async def _draw(verifications: Sequence[Verification], terminal: TextIO) -> None:
    """Draw the bar until this task is cancelled."""
    await asyncio.sleep(_SECONDS_BEFORE_BAR)
    console = rich_console.Console(file=terminal)
    total = sum(len(verification.all_checks) for verification in verifications)
    if not total or not console.is_interactive:
        return
    # A worker can be forked only while there is no second thread, and must inherit the real streams.
    with rich_progress.Progress(
        rich_progress.BarColumn(_WIDTH),
        rich_progress.MofNCompleteColumn(),
        "{task.description}",
        console=console,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as progress:
        # rich has hidden the cursor, and it would stay hidden if this process were killed.
        console.show_cursor()
        bar = progress.add_task("", total=total)
        while True:
            done = sum(len(verification.verdicts) for verification in verifications)
            progress.update(bar, completed=done, description="exploring runs" if done == total else "", refresh=True)
            await asyncio.sleep(_SECONDS_BETWEEN_FRAMES)
