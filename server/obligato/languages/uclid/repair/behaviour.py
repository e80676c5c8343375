"""Asks the solver which branches a model's runs can take, so that the gate can compare it before and after an edit.

A branch is an assignment, or a block under an `if` or a `case`. Runs are followed to a small depth. Results are kept,
also where the budget cut them short, and the gate then gives the fix the cost `not-compared`.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from obligato.core.digests import digest
from obligato.core.source import Location
from obligato.core.tasks import Budget
from obligato.languages.uclid.engine.execution import OutOfTime
from obligato.languages.uclid.engine.recording import Recording, Value, run_from_anywhere, run_from_start
from obligato.languages.uclid.engine.sampling import sample
from obligato.languages.uclid.engine.terms import Term
from obligato.languages.uclid.repair.outline import LEAVES, Outline, Spot, words_of
from obligato.languages.uclid.semantics.program import Command
from obligato.languages.uclid.syntax import ast
from obligato.repair.proposers.texts import Namer
from obligato.repair.protocol import Behaviour, Branch
from obligato.syntax.trees import Node

_SHALLOWEST, _DEEPEST = 6, 12
# A stronger guard can make the way to a branch longer, so a branch that seems lost gets so many more steps.
EXTRA_STEPS = 4
Steps = set[tuple[Branch, int]]


def depth_for(command: Command) -> int:
    return min(max(command.depth, _SHALLOWEST), _DEEPEST)


class Branches:
    """The branches of one model.

    A branch is named after its first statement, so that it keeps its name when lines move or it gets a guard.
    """

    def __init__(self, outline: Outline) -> None:
        self.outline, self.lowered = outline, outline.lowered
        self.spellings: dict[Branch, str] = {}
        """A branch counts as edited if this text has changed. The one with no name stands for a whole module."""
        self.tests: dict[Branch, tuple[str, ...]] = {}
        """These are the conditions that each branch is under."""
        self.counters: dict[Branch, str] = {}
        """This is the variable of each assignment that computes the new value from the old one."""
        self.places: dict[Location, Branch] = {}
        self.initial: set[Branch] = set()
        self.recordings: dict[int, list[Recording]] = {}
        self.known: dict[int, Steps] = {}
        self.known_values: set[Value] | None = None
        name = Namer()
        leaves = {
            spot.node: name(f"{self._subject_of(spot.node)} in {spot.owner_name}") for spot in outline.of_kind(*LEAVES)
        }
        for assignment in outline.of_kind(ast.Assignment):
            values = outline.plain(assignment.node.value_list)
            self._add(assignment, f"the assignment to {leaves[assignment.node]}", values, "its target")
        for spot in outline.of_kind(ast.Block):
            outer = spot.around[-1]
            first = next((node for node in spot.node.walk() if node in leaves), None)
            if first and isinstance(outer, ast.Branching):
                # An `else` may have been dead all along, so it does not count as edited with its `if`.
                is_else = isinstance(outer, ast.If) and outer.body is not spot.node
                self._add(
                    spot, name(f"the branch with {leaves[first]}"), "" if is_else else outline.plain(outer.condition)
                )
        # Whatever else is edited in a module must have its runs compared too.
        for module, node in outline.declarations(ast.Code):
            whole = Branch("", module, "")
            self.spellings[whole] = self.spellings.get(whole, "") + self._behaviour_of(node)

    def _subject_of(self, leaf: Node) -> str:
        return self.outline.plain(leaf.target_list) if isinstance(leaf, ast.Assignment) else leaf.kind

    def _behaviour_of(self, declaration: Node) -> str:
        """Return the statements and tests of the declaration, without contracts and loop invariants."""
        nodes = declaration.find_all(ast.Branching, *LEAVES)
        return " ".join(
            self.outline.plain(node.condition if isinstance(node, ast.Branching) else node) for node in nodes
        )

    def _add(self, spot: Spot[Node], name: str, spelling: str, effect: str = "") -> None:
        branch = self.places[spot.node.location] = Branch(spot.node.path, spot.module, name, effect)
        self.spellings[branch] = spelling
        self.tests[branch] = tuple(map(self.outline.plain, spot.tests))
        for target, value in self.outline.equations(spot.node):
            if target.rstrip("'") in words_of(value):
                self.counters[branch] = target.rstrip("'")
        if isinstance(spot.owner, ast.Init):
            self.initial.add(branch)

    @cached_property
    def commands(self) -> list[Command]:
        """Return the deepest command that runs the system, and each `verify`."""
        commands = self.lowered.commands
        runs = sorted(
            (command for command in commands if command.kind != "verify"), key=lambda c: (c.depth, len(c.checked))
        )
        return [*runs[-1:], *(command for command in commands if command.kind == "verify")]

    def _named(self, recording: Recording) -> Iterator[tuple[Branch, int]]:
        """Yield each branch that the recorded run can take, with the step."""
        places = ((self.lowered.sites[site].location, step) for site, step in recording.reached())
        return ((self.places[place], step) for place, step in places if place in self.places)

    def reaching(self, recording: Recording, branch: Branch) -> dict[int, Term]:
        """Return, for each step, the condition under which a run takes the branch there."""
        by_step: dict[int, Term] = {}
        for (site, step), term in recording.reaches.items():
            if self.places.get(self.lowered.sites[site].location) == branch:
                by_step[step] = recording.terms.any_of(by_step.get(step, recording.terms.false), term)
        return by_step

    def is_explored(self, budget: Budget) -> bool:
        """Return whether each branch is known to be reached within the depth, or known not to be."""
        reached = {branch for branch, _ in self.steps(budget)}
        others = [branch for branch in self.places.values() if branch not in reached]
        for run in self._runs(budget):
            goals = (term for branch in others for term in self.reaching(run, branch).values())
            # None means that the solver could not tell.
            if run.is_possible(run.terms.any_of(*goals)) is not False:
                return False
        return len(self._runs(budget)) == len(self.commands)

    def fingerprint(self, budget: Budget) -> str:
        """Return a hash of some sampled runs. They are seeded, so models that behave alike give the same one."""
        commands = [command for command in self.commands if command.kind != "verify"]
        if not self.lowered.program or not commands:
            return ""
        with suppress(OutOfTime):
            if rows := sample(self.lowered.program, commands[0], (), budget).good:
                return digest(repr((rows, sorted(self.steps(budget)))))
        return ""

    def _runs(self, budget: Budget, extra_steps: int = 0) -> list[Recording]:
        program = self.lowered.program
        if program and extra_steps not in self.recordings:
            self.recordings[extra_steps] = []
            for command in self.commands:
                with suppress(OutOfTime):
                    self.recordings[extra_steps].append(
                        run_from_start(program, command, depth_for(command) + extra_steps, budget, notes_changes=True)
                    )
        return self.recordings.get(extra_steps, [])

    def steps(self, budget: Budget, extra_steps: int = 0) -> Steps:
        """Return each branch with each step at which a valid run takes it. An assignment must change its target."""
        if extra_steps not in self.known:
            self.known[extra_steps] = {step for run in self._runs(budget, extra_steps) for step in self._named(run)}
        return self.known[extra_steps]

    def values(self, budget: Budget) -> set[Value]:
        if self.known_values is None:
            self.known_values = {value for run in self.system_runs(budget) for value in run.values()}
        return self.known_values

    def values_missing(self, values: set[Value], budget: Budget) -> set[Value]:
        """Return those of the values that no run was found to take."""
        return values - {value for run in self.system_runs(budget) for value in run.having(values)}

    def system_runs(self, budget: Budget) -> list[Recording]:
        return [run for run in self._runs(budget) if run.system.command.kind != "verify"]

    def is_enabled(self, branch: Branch, budget: Budget) -> bool:
        """Return whether some state, reachable or not, is shown to take the branch."""
        if not branch.name or any(other == branch for other, _ in self.steps(budget)):
            return True
        with suppress(OutOfTime):
            return any(other == branch for run in self._single_steps(budget) for other, _ in self._named(run))
        return False

    def _single_steps(self, budget: Budget) -> Iterator[Recording]:
        """Yield the start of each command, and a step from any state, whatever they break."""
        for command in self.commands:
            assert self.lowered.program
            yield run_from_start(self.lowered.program, command, 0, budget, notes_changes=True, despite_failures=True)
            if command.kind != "verify":
                yield run_from_anywhere(self.lowered.program, command, budget, notes_changes=True)


def comparison(
    before: Sequence[Branches], after: Sequence[Branches], edited: Collection[Branch], budget: Budget
) -> Behaviour:
    """Return which branches, steps and values the runs have lost or gained by an edit."""
    old, new = ({step for own in side for step in own.steps(budget)} for side in (before, after))
    # A guard may rightly keep an assignment from changing its target, but not if the assignment itself was edited.
    lost = {branch for branch, _ in old if not branch.effect or branch in edited} - {branch for branch, _ in new}
    if lost:
        lost -= {branch for own in after for branch, _ in own.steps(budget, EXTRA_STEPS)}
    if lost:
        return Behaviour(frozenset(lost))
    fingerprints = [own.fingerprint(budget) for own in after]
    fingerprint = "".join(fingerprints) if all(fingerprints) else ""
    # Runs that start elsewhere cannot be compared step by step.
    if any(not own.initial.isdisjoint(edited) for own in after):
        return Behaviour(fingerprint=fingerprint)
    explored, added, gone = len(old), len(new - old), list[str]()
    for one, other in zip(before, after, strict=True):
        explored += len(one.values(budget))
        missing = other.values_missing(one.values(budget), budget)
        gone += sorted(f"{n} = {str(v).lower() if isinstance(v, bool) else v}" for n, v in missing)
        added += len(one.values_missing(other.values(budget) - one.values(budget), budget))
    earliest_first = sorted((step, branch) for branch, step in old - new)
    gone += [f"{branch.name} at step {step}" for step, branch in earliest_first]
    example = gone[0] if gone else ""
    return Behaviour(
        explored=explored, removed=len(gone), unit="case", example=example, added=added, fingerprint=fingerprint
    )
