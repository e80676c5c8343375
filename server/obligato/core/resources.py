"""Reads the data files that ship inside the wheel."""

from pathlib import Path


def resource_folder(folder: str) -> Path:
    packaged = Path(__file__).parents[1] / folder
    # In an editable install the data folders are at the root of the checkout.
    return packaged if packaged.is_dir() else Path(__file__).parents[3] / folder


def read_resource(folder: str, name: str) -> str:
    return (resource_folder(folder) / name).read_text("utf-8")
