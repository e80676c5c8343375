"""Keeps a fix from being applied unasked to a file that the user has not named."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath

from obligato.core.messages import listing
from obligato.repair.costs import Cost, CostKind
from obligato.repair.protocol import Fix, Repairs


class Boundary:
    def __init__(self, paths: Iterable[str]) -> None:
        """Take the files and folders that the user has named as the inside."""
        self._roots = [PurePath(os.path.realpath(path)) for path in paths]

    def contains(self, path: str) -> bool:
        """Return whether the file is inside once links are followed, as they are when it is written."""
        real = PurePath(os.path.realpath(path))
        return any(real.is_relative_to(root) for root in self._roots)

    def applied_to(self, fix: Fix) -> Fix:
        """Return the fix, with a cost if it edits a file outside."""
        paths = dict.fromkeys(edit.location.path for edit in fix.proposal.edits)
        if outside := [os.path.realpath(path) for path in paths if not self.contains(path)]:
            return replace(fix, costs=(*fix.costs, Cost(CostKind.OUTSIDE_PATHS, listing(outside))))
        return fix

    def applied_to_all(self, repairs: Repairs) -> Repairs:
        """Add the costs to each fix. A lesser one must not become the best only because the best is outside."""
        fixes = [self.applied_to(fix) for fix in repairs.fixes]
        if repairs.is_repaired and not fixes[0].is_automatic:
            cost = Cost(CostKind.CAUSE_ELSEWHERE, f"the best fix is '{fixes[0].proposal.title}'")
            fixes = [replace(fix, costs=(cost,)) if fix.is_automatic else fix for fix in fixes]
        return replace(repairs, fixes=tuple(fixes))
