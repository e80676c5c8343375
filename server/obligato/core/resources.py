"""Reads the data folders that ship inside the package. In a checkout, the package has symbolic links to them."""

from importlib.resources import files
from importlib.resources.abc import Traversable


def resource_folder(folder: str) -> Traversable:
    return files("obligato") / folder


def read_resource(folder: str, name: str) -> str:
    return (resource_folder(folder) / name).read_text("utf-8")
