"""Defines what the server and its background process send each other."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lsprotocol import types

from obligato.lsp.inputs import Inputs, names_of
from obligato.lsp.positions import Positions
from obligato.lsp.settings import Settings
from obligato.lsp.statuses import Json, RunState, empty_status

LENGTH_BYTES = 8
"""Each reply is a pickle, after its length in so many bytes."""


class Search(NamedTuple):
    """Asks for the paths of the models in and below some folders."""

    folders: Sequence[str]


class Examination(NamedTuple):
    """Asks for reports on one model."""

    path: str
    open_texts: Mapping[str, str]
    settings: Settings
    positions: Positions
    runs_solvers: bool
    """If this is false, the report has only the static problems and the verdicts that the cache holds."""


@dataclass(frozen=True)
class Basis:
    """Says what a report rests on. The models of a folder mostly have equal ones."""

    inputs: Inputs
    digests: frozenset[tuple[str, str]]
    """This pairs the path of each file that was read with a hash of its text."""


class Report(NamedTuple):
    diagnostics: list[types.Diagnostic]
    status: Json
    basis: Basis
    is_verified: bool
    """No solver has anything to add."""

    @staticmethod
    def of_failure(path: str, diagnostic: types.Diagnostic) -> "Report":
        """Return the report on a model that could not be examined. It stands until the model's folder changes."""
        inputs = Inputs(frozenset(), frozenset(names_of(path)), frozenset([os.path.dirname(path)]))
        return Report([diagnostic], empty_status(RunState.DONE, errors=1), Basis(inputs, frozenset()), is_verified=True)


class Request(NamedTuple):
    """Ends the job that is running, and starts this one, if there is one."""

    serial: int
    job: Search | Examination | None


class Reply(NamedTuple):
    serial: int
    value: list[str] | Report
    is_last: bool
