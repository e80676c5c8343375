"""Data files that ship inside the wheel."""

from importlib.resources import files
from pathlib import Path


def read_resource(folder: str, name: str) -> str:
    packaged = files("obligato") / folder / name
    if packaged.is_file():
        return packaged.read_text("utf-8")
    # In an editable install the data folders are at the root of the checkout.
    return (Path(__file__).parents[3] / folder / name).read_text("utf-8")
