"""A toy language that implements only the required protocols.

A `.range` file has one statement on each line. A check tries every value of the variables that it names.

    let n in 0..9
    claim small: n + n < 20
"""

import operator
import re
from dataclasses import dataclass
from functools import partial
from itertools import product

from obligato.core.checks import Check
from obligato.core.codes import Code
from obligato.core.problems import Problem
from obligato.core.source import Location, Span
from obligato.core.tasks import Task
from obligato.core.verdicts import Counterexample, Status, Verdict
from obligato.languages.api import Analysis

DECLARATION = re.compile(r"let (?P<name>[a-z]+) in (?P<low>\d+)\.\.(?P<high>\d+)")
SUM = r"\w+(?: \+ \w+)*"
CLAIM = re.compile(rf"claim (?P<name>\w+): (?P<left>{SUM}) (?P<sign><=|<|=) (?P<right>{SUM})")
COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq}


@dataclass(frozen=True)
class Comparison:
    """What a claim means. It holds no position, so its text can serve as the key of its task."""

    left: tuple[str, ...]
    sign: str
    right: tuple[str, ...]
    ranges: tuple[tuple[str, range], ...]

    def holds_for(self, values):
        left, right = (sum(int(values.get(term, term)) for term in side) for side in (self.left, self.right))
        return COMPARISONS[self.sign](left, right)


def decide(comparison, budget):
    """Try every value. This runs in a worker process."""
    ranges = dict(comparison.ranges)
    for choice in product(*ranges.values()):
        if budget.spent:
            return Verdict(Status.UNKNOWN, "time ran out")
        values = dict(zip(ranges, map(str, choice), strict=True))
        if not comparison.holds_for(values):
            return Verdict(Status.REFUTED, "some values break it", counterexample=Counterexample(values))
    return Verdict(Status.PROVED, "every value was tried")


class ClaimCheck(Check):
    component = "claims"
    kind = "claim"

    def __init__(self, name, location, comparison):
        self.name, self.location, self.comparison = name, location, comparison

    @property
    def goal(self):
        return f"{' + '.join(self.comparison.left)} {self.comparison.sign} {' + '.join(self.comparison.right)}"

    @property
    def task(self):
        return Task(repr(self.comparison), partial(decide, self.comparison))

    def statement(self):
        return [self.goal]


class RangeAnalysis(Analysis):
    def __init__(self, project):
        self._problems, self._checks = [], []
        for path in project.given:
            ranges = {}
            for line in re.finditer(r"\S[^\r\n]*", project.sources[path].text):
                self._read(line[0], Location(path, Span(*line.span())), ranges)

    def _read(self, text, location, ranges):
        if declaration := DECLARATION.fullmatch(text):
            ranges[declaration["name"]] = range(int(declaration["low"]), int(declaration["high"]) + 1)
        elif claim := CLAIM.fullmatch(text):
            self._read_claim(claim, location, ranges)
        else:
            self._problems.append(Problem(Code.SYNTAX, location, "expected 'let' or 'claim'"))

    def _read_claim(self, claim, location, ranges):
        left, right = (tuple(claim[side].split(" + ")) for side in ("left", "right"))
        names = sorted({term for term in (*left, *right) if not term.isdecimal()})
        if unknown := [name for name in names if name not in ranges]:
            self._problems.append(Problem(Code.UNKNOWN_IDENTIFIER, location, f"'{unknown[0]}' is not declared"))
        else:
            comparison = Comparison(left, claim["sign"], right, tuple((name, ranges[name]) for name in names))
            self._checks.append(ClaimCheck(claim["name"], location, comparison))

    @property
    def problems(self):
        return self._problems

    @property
    def checks(self):
        return self._checks

    def premises(self, check, verdict):
        return ()


class Ranges:
    name = "ranges"
    extensions = (".range",)

    def analyse(self, project):
        return RangeAnalysis(project)
