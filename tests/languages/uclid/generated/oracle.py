"""Says which claims of a module must fail a run of `check`, by the rules of docs/passing.md and docs/uclid5.md."""

from tests.languages.uclid.generated import tree
from tests.languages.uclid.generated.interpreter import Fault
from tests.languages.uclid.generated.runs import Runs, properties_of
from tests.languages.uclid.generated.tree import Method

DEEPEST_SEARCH = 20


def checked_by(command, module):
    properties = module.properties if command.chosen is None else command.chosen
    return [Fault(stated) for stated in properties if command.method is Method.BMC or not stated.temporal]


def assumed_by(command, module):
    return [*checked_by(command, module), *map(Fault, command.also_assumed)]


def traces_for(properties):
    return 2 if any(fault.claim.is_relational for fault in properties) else 1


class Oracle:
    """For a module that runs as the main one."""

    def __init__(self, model, module, is_modular):
        self.model, self.module = model, module
        self.runs = {traces: Runs(module, traces, is_modular) for traces in (1, 2)}
        self._unrolling = [command for command in module.commands if command.method is not Method.VERIFY]

    def runs_for(self, command):
        return self.runs[traces_for(assumed_by(command, self.module))]

    def induction(self, command):
        checked, assumed = checked_by(command, self.module), assumed_by(command, self.module)
        return self.runs_for(command).induction(command.depth, checked, assumed)

    def verify(self, instance, procedure):
        """Return the faults of plain claims in one call, and of relational ones in two calls side by side."""
        faults = self.runs[1].verify(instance, procedure).faults
        if self.model.compares_traces:
            faults = faults | {f for f in self.runs[2].verify(instance, procedure).faults if f.claim.is_relational}
        return faults

    def faults(self):
        faults = set()
        for command in self._unrolling:
            faults |= self._faults_of(command)
        if not self.module.commands:
            own = list(map(Fault, self.module.properties))
            faults |= self.runs[traces_for(own)].faults_ever(own)
        elif not self._unrolling:
            faults |= self.runs[1].faults_ever([])
        for fault in self.further_properties():
            faults |= {fault} & self.runs[traces_for([fault])].faults_ever([fault])
        for callee in self.verified():
            faults |= self.verify(*callee)
        return faults

    def _faults_of(self, command):
        runs, checked, faults = self.runs_for(command), checked_by(command, self.module), set()
        if command.method is Method.INDUCTION:
            faults.update(*(runs.faults_at(step, checked) for step in range(command.depth)))
            return faults.union(*(step.faults for step in self.induction(command)))
        for step in range(command.depth + 1):
            faults |= runs.faults_at(step, checked)
            faults |= {fault for fault in checked if fault.claim.temporal and runs.waits_for_ever(fault, step)}
        return faults

    def further_properties(self):
        """Return those that no command checks, and those that an induction assumes and none proves."""
        if not self.module.commands:
            return [fault for fault in properties_of(self.module) if fault.where]
        inductions = [command for command in self._unrolling if command.method is Method.INDUCTION]
        checked = {fault for command in self._unrolling for fault in checked_by(command, self.module)}
        proved = {fault for command in inductions for fault in checked_by(command, self.module)}
        assumed = {fault for command in inductions for fault in assumed_by(command, self.module)}
        return [fault for fault in properties_of(self.module) if fault not in checked or fault in assumed - proved]

    def procedures(self):
        return [(scope, one) for scope in ("", *self.module.instances) for one in self.module.inside(scope).procedures]

    def verified(self):
        """Return the procedures that are verified, each with its instance."""
        module = self.module
        given = [callee for callee in self.procedures() if module.inside(callee[0]).file in self.model.given]
        asked = [("", command.procedure) for command in module.commands if command.procedure]
        blocks = [(scope, module.inside(scope).init) for scope in ("", *module.instances)] + [("", module.next)]
        by_runs = {callee for block in blocks for callee in self._callees(*block)}
        by_procedures = {callee for scope, procedure in given for callee in self._callees(scope, procedure.body)}
        has_runs = self._unrolling or not module.commands or properties_of(module)
        contracts = {*given, *by_procedures, *(by_runs if has_runs else ())}
        return [
            callee
            for callee in self.procedures()
            if callee in asked
            or (callee in contracts and not callee[1].is_inline and callee[1].body)
            or (callee in given and callee[1].is_inline and callee not in by_runs | by_procedures)
        ]

    def _callees(self, instance, block):
        for statement in tree.statements_in(block):
            if isinstance(statement, tree.Step):
                yield from self._callees(statement.instance, self.module.inside(statement.instance).next)
            elif isinstance(statement, tree.Call):
                yield statement.instance or instance, statement.procedure
                yield from self._callees(statement.instance or instance, statement.procedure.body)

    def has_endless_loop(self, callee):
        """Return whether a loop has rounds and no last one: in a call of the callee, or else in `init` and `next`."""
        bodies = [statement for _, procedure in self.procedures() for statement in procedure.body]
        if not any(isinstance(statement, tree.While) for statement in bodies):
            return False
        runs = Runs(self.module, 1, is_modular=True)
        if callee:
            runs.verify(*callee)
        else:
            runs.layer(0)
            runs.induction(1, [], [])
        return bool(runs.interpreter.loops_with_a_round - runs.interpreter.loops_with_an_exit)

    def must_be_vacuous(self):
        """Return whether a property or a postcondition is checked under assumptions that cannot hold."""
        for command in self._unrolling:
            depth = command.depth if command.method is Method.BMC else DEEPEST_SEARCH
            if checked_by(command, self.module) and self.runs_for(command).end_within(depth):
                return True
        if any(self.runs[traces_for([fault])].end_within(3) for fault in self.further_properties()):
            return True
        own = list(map(Fault, self.module.properties))
        if own and not self.module.commands and self.runs[traces_for(own)].end_within(3):
            return True
        if own and self.has_endless_loop(None):
            return True
        with_claims = [(scope, procedure) for scope, procedure in self.verified() if procedure.ensures]
        return any(not self.runs[1].verify(*one).states or self.has_endless_loop(one) for one in with_claims)

    def may_be_vacuous(self):
        """Return whether any assumptions contradict each other, whatever is checked under them."""
        inductions = [command for command in self._unrolling if command.method is Method.INDUCTION]
        if any(not self.induction(command)[-1].states for command in inductions):
            return True
        trace_counts = (1, 2) if self.model.compares_traces else (1,)
        for runs in [self.runs[count] for count in trace_counts]:
            if runs.end_within(DEEPEST_SEARCH):
                return True
            for scope, procedure in self.procedures():
                if not runs.verify(scope, procedure).states:
                    return True
                if procedure.is_trusted and not runs.interpreter.can_meet_contract(scope, procedure):
                    return True
        return False
