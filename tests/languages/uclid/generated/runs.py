"""Finds which claims fail in the runs of a module: at a given step, at any step, or in the step of an induction."""

from functools import cached_property
from typing import NamedTuple

from tests.languages.uclid.generated.interpreter import Context, Fault, Interpreter, Outcome
from tests.languages.uclid.generated.tree import Temporal


class Watched(NamedTuple):
    """A state, with what a temporal formula needs to remember of the run that led to it."""

    state: tuple
    is_waiting: bool
    is_broken: bool
    loop_start: tuple | None
    """An earlier state since which the formula has been waiting for its goal."""


class Runs:
    def __init__(self, main, traces, is_modular):
        self.interpreter = Interpreter(main, traces, is_modular)
        self._layers, self._truths, self._verified = [], {}, {}

    def holds(self, fault, state):
        """Return whether a property that is not temporal holds in the state."""
        if (fault, state) not in self._truths:
            context = Context(fault.where, self.interpreter.everyone, set())
            self._truths[fault, state] = self.interpreter.holds(fault.claim, self.interpreter.world_of(state), context)
        return self._truths[fault, state]

    def _after(self, states):
        outcome = Outcome()
        for step in {id(step): step for step in map(self.interpreter.step, states)}.values():
            outcome.states |= step.states
            outcome.faults |= step.faults
        return outcome

    def layer(self, step):
        """Return the states after that many steps, and the claims in the code that fail in the last of them."""
        while len(self._layers) <= step:
            self._layers.append(self._after(self._layers[-1].states) if self._layers else self.interpreter.start)
        return self._layers[step]

    def _failing(self, properties, states):
        return {fault for fault in properties if not all(self.holds(fault, state) for state in states)}

    def faults_at(self, step, properties):
        """Return the faults at the step. A temporal property counts only if it is refuted whatever follows."""
        layer, temporal = self.layer(step), [fault for fault in properties if fault.claim.temporal]
        broken = {fault for fault in temporal if any(one.is_broken for one in self._watched_at(fault, step))}
        return layer.faults | broken | self._failing([f for f in properties if f not in temporal], layer.states)

    @cached_property
    def reachable(self):
        reached = Outcome(set(self.layer(0).states), set(self.layer(0).faults))
        new = reached.states
        while new:
            after = self._after(new)
            new = after.states - reached.states
            reached = Outcome(reached.states | new, reached.faults | after.faults)
        return reached

    def faults_ever(self, properties):
        temporal = [fault for fault in properties if fault.claim.temporal]
        plain = self._failing([fault for fault in properties if fault not in temporal], self.reachable.states)
        return self.reachable.faults | plain | set(filter(self._is_ever_violated, temporal))

    def end_within(self, depth):
        return not self.layer(depth).states

    def induction(self, depth, checked, assumed):
        """Return an outcome for each step from 1."""
        states, steps = self.interpreter.all_states, []
        for _ in range(depth):
            steps.append(self._after(state for state in states if all(self.holds(one, state) for one in assumed)))
            states = steps[-1].states
        steps[-1].faults |= self._failing(checked, states)
        return steps

    def verify(self, instance, procedure):
        if (instance, procedure) not in self._verified:
            self._verified[instance, procedure] = self.interpreter.verify(instance, procedure)
        return self._verified[instance, procedure]

    def _watch(self, fault, before, state):
        """Yield what a run that goes on to the state may remember. `before` is None at step 0.

        The generator states temporal properties only in models that compare no traces.
        """
        stated, world = fault.claim, self.interpreter.world_of(state)
        goal = self.interpreter.value(stated.condition, fault.where, world, 0)
        first = self.interpreter.value(stated.first, fault.where, world, 0)
        was_waiting, is_waiting, is_broken = bool(before and before.is_waiting), False, False
        match stated.temporal:
            case Temporal.ALWAYS:
                is_broken = not goal
            case Temporal.EVENTUALLY | Temporal.UNTIL:
                is_waiting = (was_waiting or not before) and not goal
                is_broken = stated.temporal is Temporal.UNTIL and is_waiting and not first
            case Temporal.NEXT_RESPONSE:
                is_waiting, is_broken = first, was_waiting and not goal
            case Temporal.RESPONSE:
                is_waiting = (was_waiting or first) and not goal
        is_broken = bool(is_broken or (before and before.is_broken))
        yield Watched(state, bool(is_waiting), is_broken, None)
        if was_waiting and is_waiting and not is_broken and stated.temporal is not Temporal.NEXT_RESPONSE:
            yield Watched(state, True, False, before.loop_start or self.interpreter.without_inputs(before.state))

    def _watch_first(self, fault):
        return {one for state in self.layer(0).states for one in self._watch(fault, None, state)}

    def _watch_next(self, fault, watched):
        steps = ((before, state) for before in watched for state in self.interpreter.step(before.state).states)
        return {one for before, state in steps for one in self._watch(fault, before, state)}

    def _watched_at(self, fault, step):
        watched = self._watch_first(fault)
        for _ in range(step):
            watched = self._watch_next(fault, watched)
        return watched

    def _closes_a_loop(self, watched):
        return watched.loop_start == self.interpreter.without_inputs(watched.state)

    def waits_for_ever(self, fault, step):
        """Return whether a run is back in an earlier state at that step, and has waited for the goal since."""
        return any(map(self._closes_a_loop, self._watched_at(fault, step)))

    def _is_ever_violated(self, fault):
        new = seen = self._watch_first(fault)
        while new:
            if any(one.is_broken or self._closes_a_loop(one) for one in new):
                return True
            new = self._watch_next(fault, new) - seen
            seen = seen | new
        return False


def properties_of(module):
    """Return a fault for each property of the module and of its instances."""
    return [Fault(stated, scope) for scope in ("", *module.instances) for stated in module.inside(scope).properties]
