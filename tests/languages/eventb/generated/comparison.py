"""Compares all that `check` says of a generated model with what the interpreter finds."""

import re
from collections import defaultdict
from dataclasses import replace
from random import Random

from obligato.core.tasks import TaskResult
from obligato.languages.eventb.checks import jobs
from obligato.languages.eventb.engine.explore.triage import triage
from tests.languages.eventb.generated import interpreter
from tests.languages.eventb.generated.generator import generate
from tests.languages.eventb.generated.interpreter import Fault
from tests.languages.eventb.generated.tree import INITIALISATION, Node, parts_of
from tests.runs import Checked, InProcess, Trial

# These searches cost more than all the proofs and cannot change the exit code, so each is made for one seed in so many.
_PERIODS = {triage: 2, jobs.find_what_never_happens: 20, jobs.find_deadlock: 20}
_NOT_SOUGHT = "not sought"


class _Pool(InProcess):
    def __init__(self, seed):
        self._seed = seed

    async def perform(self, run, limits):
        if self._seed % _PERIODS.get(getattr(run, "func", None), 1):
            return TaskResult(None, 0.0, _NOT_SOUGHT)
        return await super().perform(run, limits)


def try_seed(seed):
    machine = generate(seed)
    files, given = _files_of(machine, Random(seed))
    trial = Trial(files)
    trial.counts.update(_features_of(machine, files, given))
    _Comparison(machine, Checked(files, given, pool=_Pool(seed)), trial).compare()
    return trial


def _files_of(machine, random):
    components = [*machine.context.chain, *machine.chain]
    if random.random() < 0.4:
        return {"all.eventb": "\n".join(map(str, components))}, ["all.eventb"]
    files = {f"{component.name}.eventb": str(component) for component in components}
    return files, list(files) if random.random() < 0.5 else [f"{machine.name}.eventb"]


def _features_of(machine, files, given):
    found = {
        "several files": len(files) > 1,
        "files that were not given": len(given) < len(files),
        "extended context": machine.context.parent,
        "carrier set": machine.context.chain[0].members is not None,
        "refinement": machine.abstract,
        "two refinements": len(machine.chain) > 2,
    }
    features = {feature for feature, is_there in found.items() if is_there}
    clauses = [fact for part in (*machine.context.chain, *machine.chain) for fact in part.facts]
    for level in machine.chain:
        if level.abstract and not set(level.abstract.variables) <= set(level.variables):
            features.add("dropped variable")
        if level.variants:
            features.add("variant" if len(level.variants) == 1 else "two variants")
        for event in level.events:
            clauses += [*event.parameters, *event.guards, *event.actions, *event.witnesses]
            features.add(f"{event.convergence} event")
            features.update(
                "witness of a variable" if "'" in w.name else "witness of a parameter" for w in event.witnesses
            )
            features.update("non-deterministic action" for action in event.actions if not action.is_deterministic)
            if event.is_extended or len(event.abstract) > 1:
                features.add("extended event" if event.is_extended else "merged event")
    operators = {part.op for clause in clauses for part in parts_of(clause.formula) if isinstance(part, Node)}
    features.update(f"operator {op}" for op in operators & {"÷", "mod", "apply", "min", "card", "∀"})
    features.update("theorem" for clause in clauses if clause.is_theorem)
    return [f"feature: {feature}" for feature in features]


def _fault_of(check):
    """The interpreter does not tell one variant from another."""
    return Fault(check["component"], re.sub(r"vrn\d/", "", check["name"]))


class _Comparison:
    def __init__(self, machine, checked, trial):
        self._machine, self._checked, self._trial = machine, checked, trial
        self._levels = {level.name: level for level in machine.chain}
        self._instances = interpreter.instances(machine.context)[0]
        self._checks = defaultdict(list)
        for check in checked.all_checks:
            self._checks[_fault_of(check)].append(check)
        self._faults = set()
        """Those of all states that the invariants allow."""
        self._stuck = set()
        """The events, each with its machine's name, that some fault can leave without a result."""
        self._reached = set()
        """The faults that a run from INITIALISATION comes to."""

    def _disagree(self, message):
        if message not in self._trial.disagreements:
            self._trial.disagreements.append(message)

    def compare(self):
        if errors := [problem for problem in self._checked.json["diagnostics"] if problem["severity"] == "error"]:
            self._disagree(f"it is refused: {errors[0]['message']}")
            return
        for context in self._machine.context.chain:
            self._expect_each(interpreter.instances(context)[1])
        for level in self._machine.chain:
            self._compare_steps(level)
        for check in self._checked.all_checks:
            self._trial.counts[f"outcome: {check['outcome']}"] += 1
            if check["status"] == "refuted":
                self._compare_refutation(check)
        self._compare_exit_code()
        self._compare_axioms()
        if self._instances and not self._faults:
            self._compare_searches()
        self._compare_tautologies()

    def _is_proved(self, fault):
        return all(check["status"] == "proved" for check in self._checks.get(fault, ()))

    def _expect_each(self, faults):
        self._faults |= faults
        for fault in filter(self._is_proved, faults):
            self._disagree(f"{fault} is false, but it is proved or left out")

    def _compare_steps(self, level):
        states, faults = interpreter.states(level)
        self._expect_each(faults)
        for event in level.events:
            if interpreter.lacks_variant(level, event):
                self._expect_each({Fault(level.name, f"{event.name}/convergence")})
            starts = self._instances if event.name == INITIALISATION else states
            steps = (step for state in starts for step in interpreter.steps(level, event, state))
            for faults, is_stuck in {(step.faults, step.after is None) for step in steps if step.faults}:
                self._compare_step(level, event, faults, is_stuck)
        for _, _, step in interpreter.reachable(level):
            if not any(fault.name.endswith("/THM") for fault in step.faults):
                self._reached.update(fault for fault in step.faults if fault.component == level.name)

    def _compare_step(self, level, event, faults, is_stuck):
        """A proof may assume what another obligation of the step shows, so only one of its faults must be caught."""
        self._faults |= faults
        suspects = set(faults)
        if is_stuck:
            self._stuck.add((level.name, event.name))
        # What an event repeats from the one that it refines is checked only there, and by the abstract guards.
        if event.abstract and any(fault.name.endswith(("/WD", "/FIS", "/THM")) for fault in faults):
            suspects.update(f for f in self._checks if f.name.startswith(_lineage(event)))
        if all(map(self._is_proved, suspects)):
            self._disagree(f"a step has the faults {sorted(faults)}, but none is reported")
        for fault in faults:
            outcomes = {check["outcome"] for check in self._checks.get(fault, ())}
            if fault.component == level.name and outcomes == {"proved"}:
                self._disagree(f"{fault} is false, but it is shown as proved with no condition")

    def _compare_refutation(self, check):
        fault, level = _fault_of(check), self._levels.get(check["component"])
        self._trial.counts[f"refuted: {check['kind']}"] += 1
        # With two variants, Rodin asks the first to be natural even in a step that leaves it alone.
        if check["kind"] == "NAT" and len(level.variants) > 1:
            self._faults.add(fault)
            return
        if fault not in self._faults and (fault.component, fault.name.partition("/")[0]) not in self._stuck:
            self._disagree(f"{fault} is refuted, but no state breaks it")
        reachability = check.get("reachability")
        if _NOT_SOUGHT not in check["reason"]:
            self._trial.counts[f"reachability: {reachability}"] += 1
        if reachability == "unreachable" and fault in self._reached and len(self._checks[fault]) == 1:
            self._disagree(f"{fault} is called true but not inductive, but a run breaks it")
        if reachability == "reachable" and (trace := check["counterexample"]["trace"]):
            self._trial.counts["runs replayed"] += 1
            if not self._is_real(level, trace, fault):
                self._disagree(f"this is no run that ends in {fault}: {trace}")

    def _is_real(self, level, trace, fault):
        events, states = {event.name: event for event in level.events}, self._instances
        is_about_event = fault.name.partition("/")[0] in events
        for number, shown in enumerate(trace, 1):
            steps = [step for state in states for step in interpreter.steps(level, events[shown["step"]], state)]
            steps = [step for step in steps if _agrees(step.arguments, shown["arguments"])]
            if number == len(trace) and is_about_event:
                return any(step.after is None or fault in step.faults for step in steps if _ends_in(step, shown))
            afters = (step.after for step in steps if step.after and _ends_in(step, shown))
            states = list({frozenset(after.items()): after for after in afters}.values())
        return any(_breaks(level, fault, state) for state in states)

    def _compare_exit_code(self):
        code, is_sound = self._checked.exit_code, bool(self._instances) and not self._faults
        self._trial.counts[f"exit code {code}"] += 1
        if self._reached:
            self._trial.counts["models with a run that goes wrong"] += 1
        if code == 0 and (self._reached or not is_sound):
            self._disagree(f"it passes, but has the faults {sorted(self._reached | self._faults) or 'of no instance'}")
        if code != 0 and is_sound:
            if any(check["status"] == "unknown" for check in self._checked.all_checks):
                self._trial.counts["sound models left undecided"] += 1
            else:
                self._disagree("it has no fault, but does not pass")

    def _compare_axioms(self):
        for result in self._checked.json["sanity_checks"]:
            if result["reason"] != _NOT_SOUGHT:
                self._trial.counts[f"sanity check: {result['kind']} {result['status']}"] += 1
            if result["kind"] == "axioms" and result["status"] != "undecided":
                (context,) = (part for part in self._machine.context.chain if part.name == result["component"])
                instances, faults = interpreter.instances(context)
                if not faults and bool(instances) != (result["status"] == "clear"):
                    self._disagree(f"the axioms of {context.name} have {len(instances)} instances: {result['reason']}")

    def _compare_searches(self):
        for result in self._checked.json["sanity_checks"]:
            if result["kind"] not in ("dead-code", "deadlock") or result["status"] == "undecided":
                continue
            level = self._levels[result["component"]]
            moves = list(interpreter.reachable(level))
            dead = {event.name for event in level.events} - {event.name for _, event, _ in moves}
            entered = {frozenset(step.after.items()) for _, _, step in moves}
            deadlocks = entered - {frozenset(state.items()) for state, _, _ in moves}
            if result["kind"] == "deadlock":
                is_right = bool(deadlocks) == (result["status"] == "found")
            elif result["status"] == "found":
                is_right = dead.issuperset(re.split(", | and ", result["reason"]))
            else:
                is_right = not dead
            if not is_right:
                self._disagree(f"{result['question']} is answered wrongly: {result['status']}, {result['reason']}")

    def _compare_tautologies(self):
        for problem in self._checked.json["diagnostics"]:
            if problem["code"] == "tautology":
                self._trial.counts["tautologies"] += 1
                label = problem["message"].split()[0]
                level, fact = next((m, f) for m in self._machine.chain for f in m.facts if f.label == label)
                states = interpreter.states(replace(level, facts=()))[0]
                if any(interpreter.truth_of(fact.formula, state) is False for state in states):
                    self._disagree(f"{label} is called a tautology, but a state breaks it")


def _lineage(event):
    return (f"{event.name}/", *(prefix for upper in event.abstract for prefix in _lineage(upper)))


def _breaks(level, fault, state):
    """Return whether a state shows the fault of an invariant, a theorem or a variant."""
    if fault.name == "VWD":
        return any(interpreter.truth_of(variant.formula, state) is None for variant in level.variants)
    label, _, kind = fault.name.partition("/")
    (fact,) = (fact for fact in level.facts if fact.label == label)
    return interpreter.truth_of(fact.formula, state) is (None if kind == "WD" else False)


def _ends_in(step, shown):
    return step.after is None or _agrees(step.after, shown["values"])


def _agrees(values, shown):
    return all(_text_of(values[name]) == text for name, text in shown.items() if name in values)


def _text_of(value):
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, tuple):
        return " ↦ ".join(map(_text_of, value))
    if isinstance(value, frozenset):
        members = sorted(value, key=lambda member: member == "green" if member in ("red", "green") else member)
        return "{" + ", ".join(map(_text_of, members)) + "}" if value else "∅"
    return str(value).replace("-", "−")
