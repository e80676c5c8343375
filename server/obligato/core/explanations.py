"""Reads what each diagnostic code means and how to mend it, for the reference page and for SARIF."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from obligato.core.codes import Code
from obligato.core.resources import read_resource, resource_folder

REFERENCE_PAGE = "diagnostics.md"


@dataclass(frozen=True)
class Explanation:
    """The texts are Markdown."""

    meaning: str
    remedy: str
    files: Mapping[str, str] = field(default_factory=dict)
    """These are the texts of a small example, by file name."""
    command: str = "check ."
    """These are the arguments with which `obligato` reports the code in the example."""


@cache
def explanations() -> Mapping[Code, Explanation]:
    entries = tomllib.loads(read_resource("vocabulary", "diagnostics.toml"))
    return {code: Explanation(**entries[code]) for code in Code}


@cache
def reference_uri(code: Code) -> str:
    """Return the address of the code's section in the installed copy of the reference page."""
    page = Path(str(resource_folder("docs") / REFERENCE_PAGE))
    return f"{page.resolve().as_uri()}#{code}"
