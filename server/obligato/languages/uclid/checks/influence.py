"""Finds the cone of influence of a claim: the code and the assumptions that can affect whether it holds."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import NamedTuple

from obligato.languages.uclid.checks.digests import Digest, Digests, State, hashed
from obligato.languages.uclid.checks.plan import macros_for, traces_for, verified_by
from obligato.languages.uclid.engine.frames import Writes
from obligato.languages.uclid.engine.state import Frame
from obligato.languages.uclid.semantics import program
from obligato.languages.uclid.semantics.effects import init_blocks, is_stateless, root_of
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.payloads import Local
from obligato.languages.uclid.semantics.program import Block, Claim, Command, Expression, Procedure, Program, Statement

# Each call is followed by itself until there are this many effects. After that, the calls of a procedure are merged.
_MOST_EFFECTS = 20_000
Names = frozenset[Hashable]


class _Branch(NamedTuple):
    """Stands for whether a piece of code runs. Effects read and change it as they do a variable."""

    number: int
    text: str


class _Where(NamedTuple):
    frame: Frame
    call: int
    """This tells the local variables of one call from those of another."""
    branch: _Branch


class _Effect(NamedTuple):
    text: str
    changes: Names
    reads: Names
    is_ordered: bool = True
    """This says whether its place among the others matters.

    In `next` it does not, and unrelated statements can change the schedule.
    """


class Influence:
    """The effects of all the code that one command runs."""

    def __init__(self, model: Program, command: Command) -> None:
        self._digests, self._writes, self._numbers = Digests(), Writes(macros_for(model, command)), count()
        self._effects: list[_Effect] = []
        self._assumptions: list[_Effect] = []
        self._calls: dict[tuple[Frame, Procedure | None], _Where] = {}
        root, traces = Frame(model.main), traces_for(model, command)
        axioms = [(axiom, frame) for frame in root.descendants() for axiom in frame.module.axioms]
        for axiom, frame in [*axioms, *((axiom, root) for axiom in model.foreign_axioms)]:
            if axiom.traces <= traces and (command.kind != "verify" or is_stateless(axiom.condition)):
                self._assume(axiom, self._start(frame, "axiom"))
        if command.kind == "verify":
            instances, procedure = verified_by(model, command)
            where = self._start(root.at(instances), procedure.name)
            for claim in procedure.requires:
                self._assume(claim, where)
            self._run(procedure.body, where)
            self._check(procedure.ensures, where)
        else:
            for path, block in init_blocks(model.main):
                self._run(block, self._start(root.at(path), "init"))
            self._run(model.main.next, self._start(root, "next"))
            self._check((stated.claim for stated in command.checked), self._start(root, "property"))
        self._changing: dict[Hashable, list[_Effect]] = defaultdict(list)
        for effect in self._effects:
            for name in effect.changes:
                self._changing[name].append(effect)

    def signature(self, site: int) -> list[str]:
        """Return a hash of each part of the cone of the claim at the site."""
        cone, assumed = self._cone_of({site}), list[_Effect]()
        others = [(assumption, self._cone_of(assumption.reads)) for assumption in self._assumptions]
        # An assumption bears on all that its own value is computed from.
        while new := [pair for pair in others if any(_is_data(name) for name in pair[1] & cone)]:
            others = [pair for pair in others if pair not in new]
            assumed += [assumption for assumption, _ in new]
            cone = cone.union(*(names for _, names in new))
        effects = [effect for effect in self._effects if not cone.isdisjoint(effect.changes)]
        unordered = [effect.text for effect in (*effects, *assumed) if not effect.is_ordered]
        return [*(effect.text for effect in effects if effect.is_ordered), *sorted(unordered)]

    def _cone_of(self, names: Iterable[Hashable]) -> set[Hashable]:
        """Return the names, and all that they are computed from."""
        pending = list(names)
        cone = set(pending)
        for name in pending:
            for effect in self._changing.get(name, ()):
                pending += effect.reads - cone
                cone |= effect.reads
        return cone

    def _start(self, frame: Frame, name: str) -> _Where:
        return _Where(frame, next(self._numbers), _Branch(next(self._numbers), name))

    def _digest(self, expression: Expression, where: _Where) -> Digest:
        text, reads = self._digests.of(expression, where.frame)
        return Digest(text, frozenset((where.call, name) if isinstance(name, Local) else name for name in reads))

    def _add(self, what: object, changes: Names, reads: Names, where: _Where, is_ordered: bool = True) -> None:
        self._effects.append(_Effect(hashed(where.branch.text, what), changes, reads | {where.branch}, is_ordered))

    def _under(self, what: object, reads: Names, where: _Where) -> _Where:
        """Return the place under one more condition."""
        branch = _Branch(next(self._numbers), hashed(where.branch.text, what))
        self._add(what, frozenset({branch}), reads, where, is_ordered=False)
        return where._replace(branch=branch)

    def _assign(self, target: Expression, value: Digest, where: _Where) -> None:
        whole, variable = self._digest(target, where), root_of(target)
        changes = self._digest(variable, where).reads
        self._add((whole.text, value.text), changes, whole.reads | value.reads, where, variable.op is not Op.PRIMED)

    def _check(self, claims: Iterable[Claim], where: _Where) -> None:
        for claim in claims:
            text, reads = self._digest(claim.condition, where)
            self._add(("check", text), frozenset({claim.site}), reads, where)

    def _assume(self, claim: Claim, where: _Where) -> None:
        text, reads = self._digest(claim.condition, where)
        effect = _Effect(hashed(where.branch.text, "assume", text), frozenset(), reads | {where.branch}, False)
        self._assumptions.append(effect)

    def _run(self, root: Statement, start: _Where) -> None:
        pending = [(root, start)]
        while pending:
            statement, where = pending.pop()
            match statement:
                case Block(statements):
                    pending += [(inner, where) for inner in reversed(statements)]
                case program.Assign(targets, values):
                    for target, value in zip(targets, values, strict=True):
                        self._assign(target, self._digest(value, where), where)
                case program.Havoc(target):
                    self._assign(target, Digest("havoc", frozenset()), where)
                case program.Assert(claim):
                    self._check([claim], where)
                case program.Assume(claim):
                    self._assume(claim, where)
                case program.If(condition, then, otherwise):
                    text, reads = self._digest(condition, where) if condition else Digest("*", frozenset())
                    pending.append((otherwise, self._under(("else", text), reads, where)))
                    pending.append((then, self._under(("if", text), reads, where)))
                case program.For(variable, numbers, body):
                    pending.append((body, self._under(("for", variable.local.name, numbers), frozenset(), where)))
                case program.While(condition, on_entry, on_iteration, body):
                    text, reads = self._digest(condition, where)
                    inside = self._under(("while", text), reads, where)
                    self._check(on_entry, where)
                    self._check(on_iteration, inside)
                    pending.append((body, inside))
                case program.Call():
                    self._call(statement, where)
                case program.Advance(instance):
                    frame = where.frame.children[instance]
                    inner, is_new = self._enter(frame, None, where)
                    if is_new:
                        pending.append((frame.module.next, inner))
                case program.Paste(macro):
                    pending.append((self._writes.macros_of(where.frame)[macro], where))

    def _enter(self, frame: Frame, procedure: Procedure | None, caller: _Where) -> tuple[_Where, bool]:
        """Return where a procedure, or an instance's `next`, runs, and whether its statements are still to be read."""
        name = frame.path, procedure.name if procedure else "next"
        is_new = len(self._effects) < _MOST_EFFECTS or (frame, procedure) not in self._calls
        if is_new:
            self._calls[frame, procedure] = self._start(frame, hashed(caller.branch.text, name))
        inner = self._calls[frame, procedure]
        self._add(name, frozenset({inner.branch}), frozenset(), caller)
        return inner, is_new

    def _call(self, call: program.Call, where: _Where) -> None:
        frame = where.frame.at(call.instances)
        procedure = frame.module.procedures[call.procedure]
        inner, is_new = self._enter(frame, procedure, where)
        for parameter, argument in zip(procedure.parameters, call.arguments, strict=True):
            self._assign(parameter, self._digest(argument, where), inner)
        if is_new:
            self._check(procedure.requires, inner)
            self._run(procedure.body, inner)
            if procedure.inline:
                self._check(procedure.ensures, inner)
            else:
                self._apply_contract(procedure, inner)
        for target, result in zip(call.targets, procedure.results, strict=True):
            self._assign(target, self._digest(result, inner), where)

    def _apply_contract(self, procedure: Procedure, where: _Where) -> None:
        changed: set[Hashable] = {State(place) for place in self._writes.of_procedure(procedure, where.frame)}
        for name in sorted(changed, key=repr):
            self._add(("havoc", name), frozenset({name}), frozenset(), where)
        changed.update(name for result in procedure.results for name in self._digest(result, where).reads)
        for claim in procedure.ensures:
            text, reads = self._digest(claim.condition, where)
            self._add(("ensures", text), (reads & changed) or reads, reads, where)


def _is_data(name: Hashable) -> bool:
    return not isinstance(name, _Branch)
