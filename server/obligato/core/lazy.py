"""Puts off the import of a module that is slow to load and that many runs never use.

The real import goes under `TYPE_CHECKING`, so that mypy and the checks of imports still see it:

    if TYPE_CHECKING:
        import rich.console as rich_console
    else:
        rich_console = lazy_module("rich.console")
"""

from importlib import import_module
from typing import Any


class _LazyModule:
    def __init__(self, name: str) -> None:
        self.__name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self.__name), attribute)


def lazy_module(name: str) -> Any:
    """Return a stand-in that imports the module when one of its names is first used.

    `importlib.util.LazyLoader` is not safe with threads in Python 3.11, and imports the module's parents at once.
    """
    return _LazyModule(name)
