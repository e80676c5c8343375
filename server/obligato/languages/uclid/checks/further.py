"""Plans the commands that no control block has asked for.

They check all that a module states and its own commands leave out, and all that those commands assume.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from obligato.core.source import Location
from obligato.languages.uclid.checks.digests import Digests
from obligato.languages.uclid.checks.plan import (
    contracts_used_by,
    reached_by,
    sites_checked_by,
    traces_for,
    verified_by,
)
from obligato.languages.uclid.engine.state import Frame
from obligato.languages.uclid.semantics.effects import Callee, claims_in, with_callees, within
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.semantics.program import DEFAULT_DEPTH, Advance, Block, Command, Paste, Program, Property

MacroBodies = tuple[tuple[str, Block], ...]


@dataclass
class Covered:
    """What the modules that have been planned so far check, so that no other has to. Each is known by its place."""

    modules: set[Location] = field(default_factory=set)
    """These are the modules whose `init` and `next` are run."""
    properties: set[Location] = field(default_factory=set)
    procedures: set[Location] = field(default_factory=set)


def proves_for(model: Program, prover: Command, stated: Property, user: Command) -> bool:
    """Return whether one command sets out to prove the property in all the runs in which another assumes it."""
    if prover.kind not in ("induction", "auto") or prover.macros != user.macros or stated not in prover.checked:
        return False
    traces, wanted = traces_for(model, prover), traces_for(model, user)
    # More traces bring more hyperaxioms. Fewer are no good for a plain property, which is assumed of every trace.
    return traces in (0, wanted) or (traces < wanted and bool(stated.claim.copies))


def macros_that_matter(model: Program, callee: Callee, macros: MacroBodies) -> MacroBodies:
    """Return those of the replaced macros that a call of the procedure may paste."""
    if callee.instances or not macros:
        return ()
    command = Command("verify", "", -1, procedure=callee.procedure.name, macros=macros)
    reached = reached_by(model, command, enters=lambda _: True)
    pasted = {one.statement.macro for one in reached if isinstance(one.statement, Paste) and not one.instances}
    return tuple(sorted((name, body) for name, body in macros if name in pasted))


class Planner:
    """Plans for one module that runs as the main one."""

    def __init__(self, lowered: Lowered, model: Program, asked: Sequence[Command], given: Collection[str]) -> None:
        self._lowered, self._model, self._asked, self._given = lowered, model, asked, given
        self._site = lowered.module_sites[model.main.name]
        self._runs = [command for command in asked if command.kind != "verify"]
        self._macros = asked[-1].macros if asked else ()
        self.restated = dict(self._restatements())
        """For the site of a property of an instance, this gives the site of one of the main module that says the same.
        """

    def commands(self, covered: Covered, is_main: bool) -> list[Command]:
        """Return the further commands, and add to `covered` all that is checked with them."""
        module = self._model.main
        has_runs = any(not isinstance(one, Block) for block in (module.init, module.next) for one in within(block, {}))
        if is_main:
            # It is what the user asks about, so nothing about it is left to another.
            elsewhere = Covered()
        elif has_runs and self._at(self._site) not in covered.modules:
            # Its properties may have been checked through an `import` or another instance, but not on its own runs.
            elsewhere = Covered(procedures=covered.procedures)
        else:
            elsewhere = covered
        commands = list(self._for_runs(elsewhere))
        commands += self._for_procedures([*self._asked, *commands], elsewhere)
        self._note(covered)
        return [command for command in commands if sites_checked_by(self._model, command)]

    def _at(self, site: int) -> Location:
        return self._lowered.sites[site].location

    def _restatements(self) -> Iterator[tuple[int, int]]:
        if not self._model.instance_properties:
            return
        digests, root = Digests(), Frame(self._model.main)

        def meaning(stated: Property) -> tuple[str, bool, tuple[int, ...]]:
            return digests.of(stated.claim.condition, root).text, stated.temporal, stated.claim.copies

        own = [stated for stated in self._model.main.properties if self._at(stated.claim.site).path in self._given]
        sites = {meaning(stated): stated.claim.site for stated in own}
        for stated in self._model.instance_properties:
            site = sites.get(meaning(stated))
            if site is not None:
                yield stated.claim.site, site

    def _for_runs(self, elsewhere: Covered) -> Iterator[Command]:
        """Yield the commands for the properties and the assertions that are left.

        Properties about different numbers of traces get different commands, or they would share hyperaxioms.
        """
        model, groups = self._model, defaultdict[tuple[MacroBodies, int], list[Property]](list)
        groups[self._macros, 0] = []
        settled = {stated.claim.site for command in self._runs for stated in command.checked} | self.restated.keys()
        for stated in model.all_properties:
            is_elsewhere = not self._runs and self._at(stated.claim.site) in elsewhere.properties
            if stated.claim.site not in settled and not is_elsewhere:
                groups[self._macros, stated.claim.traces].append(stated)
        for command in self._runs:
            for stated in command.assumed:
                is_proved = any(proves_for(model, other, stated, command) for other in (command, *self._runs))
                if not is_proved and stated not in groups[command.macros, stated.claim.traces]:
                    groups[command.macros, stated.claim.traces].append(stated)
        for (macros, traces), checked in groups.items():
            label = f"further ({traces} traces)" if traces else "further"
            command = Command("auto", label, self._site, DEFAULT_DEPTH, tuple(checked), macros=macros, is_further=True)
            is_left = not (traces or self._runs or self._at(self._site) in elsewhere.modules)
            only = self._sites_outside_verified(command) if is_left else ()
            if checked or only:
                yield replace(command, only=only, assumed=tuple(self._proved_for(command)))

    def _sites_outside_verified(self, command: Command) -> tuple[int, ...]:
        """Return the claims that `init` and `next` meet, but for those inside a procedure that is verified."""
        verified = {verified_by(self._model, other) for other in self._asked}
        reached = reached_by(self._model, command, lambda callee: callee.procedure.inline and callee not in verified)
        ensured = {claim.site for callee in verified for claim in callee.procedure.ensures}
        claims = claims_in(with_callees(reached))
        return tuple(claim.site for claim in claims if not claim.copies and claim.site not in ensured)

    def _proved_for(self, command: Command) -> Iterator[Property]:
        """Yield what the control block sets out to prove, which a further proof may need."""
        for stated in self._model.main.properties:
            is_proved = any(
                other.kind == "induction" and proves_for(self._model, other, stated, command) for other in self._runs
            )
            if is_proved and stated not in command.checked:
                yield stated

    def _for_procedures(self, commands: Sequence[Command], elsewhere: Covered) -> list[Command]:
        """Verify each contract that is assumed, and then each procedure whose claims nothing has met."""
        model, planned = self._model, _Procedures(self._model, self._site)
        planned.add(commands)
        callees = []
        for path, module in model.main.with_instances():
            for procedure in module.procedures.values():
                place = self._at(procedure.site)
                if place.path in self._given and place not in elsewhere.procedures:
                    callees.append(Callee(path, procedure))
        unmet = [callee for callee in callees if callee not in planned.traces]
        # Callers come first, since an inlined procedure is checked in them, where its author means it to hold.
        for callee in sorted(unmet, key=lambda callee: -planned.count_callees(callee, self._macros)):
            if callee not in planned.traces and (callee.procedure.inline or callee.procedure.has_body):
                planned.add([planned.command_for(callee, self._macros)])
        for callee in callees:
            planned.add_relational_claims(callee, self._macros)
        return planned.further

    def _note(self, covered: Covered) -> None:
        """Add all that this module's commands check to `covered`."""
        model, sites = self._model, self._lowered.module_sites
        covered.properties.update(self._at(stated.claim.site) for stated in model.all_properties)
        reached = reached_by(model, Command("bmc", "", -1))
        stepped = {(*one.instances, one.statement.instance) for one in reached if isinstance(one.statement, Advance)}
        for path, module in model.main.with_instances():
            covered.procedures.update(self._at(procedure.site) for procedure in module.procedures.values())
            if not path or path in stepped or not module.next.statements:
                covered.modules.add(self._at(sites[module.name]))


class _Procedures:
    """Which procedures some commands check, and the further `verify` commands that they need."""

    def __init__(self, model: Program, site: int) -> None:
        self._model, self._site = model, site
        self.further: list[Command] = []
        self.traces: dict[Callee, int] = {}
        """For each procedure whose body is checked, this is the most traces with which it is."""
        self._verified: set[tuple[Callee, MacroBodies]] = set()

    def command_for(self, callee: Callee, macros: MacroBodies) -> Command:
        name = callee.procedure.name
        return Command(
            "verify",
            f"verify_{'.'.join((*callee.instances, name))}",
            self._site,
            procedure=name,
            macros=macros_that_matter(self._model, callee, macros),
            instances=callee.instances,
            is_further=True,
        )

    def add(self, commands: Sequence[Command]) -> None:
        """Take in the commands, and verify the contracts that they assume."""
        model, pending = self._model, list(commands)
        for command in pending:
            self._take_in(command)
        for command in pending:
            for callee in contracts_used_by(model, command):
                proof = self.command_for(callee, command.macros)
                if callee.procedure.has_body and (callee, proof.macros) not in self._verified:
                    self._take_in(proof)
                    pending.append(proof)

    def _take_in(self, command: Command) -> None:
        model = self._model
        callees = [one.callee for one in reached_by(model, command) if one.callee and one.callee.procedure.inline]
        if command.kind == "verify":
            own = verified_by(model, command)
            callees.append(own)
            if command.only is None:
                self._verified.add((own, macros_that_matter(model, own, command.macros)))
            if command.is_further:
                self.further.append(command)
        traces = traces_for(model, command) if command.only is None else 0
        for callee in callees:
            self.traces[callee] = max(traces, self.traces.get(callee, 0))

    def count_callees(self, callee: Callee, macros: MacroBodies) -> int:
        reached = reached_by(self._model, self.command_for(callee, macros), enters=lambda _: True)
        return len({one.callee for one in reached if one.callee})

    def add_relational_claims(self, callee: Callee, macros: MacroBodies) -> None:
        """Verify the claims of an inlined procedure that compare more traces than the commands that call it do."""
        if callee not in self.traces:
            return
        module = self._model.main.inside(callee.instances)
        own = within(callee.procedure.body, module.macros if callee.instances else module.macros | dict(macros))
        claims = [*claims_in((statement, None) for statement in own), *callee.procedure.ensures]
        if sites := tuple(claim.site for claim in claims if claim.traces > self.traces[callee]):
            self.add([replace(self.command_for(callee, macros), only=sites)])
