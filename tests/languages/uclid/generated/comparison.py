"""Compares each verdict on a generated model, and the exit code, with what the interpreter finds."""

from dataclasses import dataclass

from tests.languages.uclid.generated import tree
from tests.languages.uclid.generated.generator import generate
from tests.languages.uclid.generated.interpreter import ENTRY, ITERATION, Context, Fault
from tests.languages.uclid.generated.oracle import DEEPEST_SEARCH, Oracle, checked_by, traces_for
from tests.languages.uclid.generated.printer import Printer
from tests.languages.uclid.generated.tree import Kind, Method, Temporal
from tests.runs import Checked, Trial

STATEMENTS = {tree.Assume: "assume", tree.Havoc: "havoc", tree.If: "if", tree.Twice: "for", tree.While: "while"}


def try_seed(seed):
    return Comparison(generate(seed)).trial


@dataclass
class Truth:
    """What the interpreter says of one check."""

    must_be_refuted: bool
    may_be_refuted: bool
    is_really_false: bool
    """It fails when all the code is run, within what the check speaks of."""


class Comparison:
    def __init__(self, model):
        self.model, self.printer = model, Printer(model)
        self.trial, self.checked = Trial(self.printer.files), Checked(self.printer.files, model.given)
        self.modular = {root.name: Oracle(model, root, True) for root in model.roots}
        self.real = {root.name: Oracle(model, root, False) for root in model.roots}
        self.trial.counts.update({*features_of(model), f"exit code {self.checked.exit_code}"})
        if self.checked.exit_code > 1:
            self.disagree(f"the model is well formed, but:\n{self.checked.text}")
            return
        # The JSON shows a claim of a file that was not given at its command, so the place comes from the check.
        places = [self.checked.report.place(row.check.site.location) for row in self.checked.report.all_rows()]
        self.claims = [self.printer.claim_at[place.file, place.line] for place in places]
        for entry, claim in zip(self.checked.all_checks, self.claims, strict=True):
            self.compare_check(entry, claim)
        self.compare_exit_code()
        self.compare_accounts()
        self.compare_warnings()

    def disagree(self, message):
        self.trial.disagreements.append(message)

    def compare_check(self, entry, claim):
        truth, name = self.truth_of(entry, claim), f"{entry['name']} of {entry['component']}, line {entry['line']},"
        self.trial.counts[f"check {entry['outcome']}"] += 1
        if entry["status"] == "refuted" and not truth.may_be_refuted:
            self.disagree(f"{name} is refuted, but it holds")
        if entry["status"] not in ("refuted", "unknown") and truth.must_be_refuted:
            self.disagree(f"{name} is {entry['outcome']}, but it should be refuted")
        if entry["passes"] and truth.is_really_false:
            self.disagree(f"{name} is {entry['outcome']}, but a real run breaks it")
        if entry["outcome"] == "conditional" and truth.is_really_false:
            self.trial.counts["check false, and held back only by what it rests on"] += 1

    def truth_of(self, entry, claim):
        modular, real = self.modular[entry["component"]], self.real[entry["component"]]
        head, *middle, title = entry["name"].split("/")
        fault = Fault(claim, where_of(title, claim))
        properties = [fault] if isinstance(claim, tree.Property) else []
        if not middle:
            instance, _, name = head.partition("verify_")[2].rpartition(".")
            (procedure,) = [one for one in modular.module.inside(instance).procedures if one.name == name]
            fails = fault in modular.verify(instance, procedure)
            return Truth(fails, fails, fault in real.verify(instance, procedure))
        command = next((one for one in modular.module.commands if one.label == head.partition(":")[0]), None)
        if command:
            runs, real_runs = modular.runs_for(command), real.runs_for(command)
        else:
            traces = traces_for(map(Fault, modular.module.properties)) if head == "default" else 1 + ("traces" in head)
            runs, real_runs = modular.runs[traces], real.runs[traces]
        step, is_ever_false = entry["step"], fault in real_runs.faults_ever(properties)
        if head.endswith("induction_step"):
            fails = fault in modular.induction(command)[step - 1].faults
            return Truth(fails, fails, is_ever_false)
        if middle[0].endswith("steps"):
            may_fail = fault in runs.faults_ever(properties)
            steps = range(DEEPEST_SEARCH + 1)
            return Truth(may_fail and any(fails_by(runs, fault, step) for step in steps), may_fail, is_ever_false)
        if title.endswith(":liveness"):
            must_fail, may_fail = runs.waits_for_ever(fault, step), fault in runs.faults_ever(properties)
            is_false = real_runs.waits_for_ever(fault, step)
        else:
            must_fail = may_fail = fault in runs.faults_at(step, properties)
            is_false = fault in real_runs.faults_at(step, properties)
        return Truth(must_fail, may_fail, is_ever_false if entry["outcome"] == "proved" else is_false)

    def compare_exit_code(self):
        checks = self.checked.all_checks
        codes = {problem["code"] for problem in self.checked.json["diagnostics"]}
        if "vacuous" in codes and not any(oracle.may_be_vacuous() for oracle in self.modular.values()):
            self.disagree("something is called vacuous, but all the assumptions can hold")
        settings = [(oracle, callee) for oracle in self.modular.values() for callee in (None, *oracle.procedures())]
        if "endless-loop" in codes and not any(oracle.has_endless_loop(callee) for oracle, callee in settings):
            self.disagree("a loop is called endless, but each can end")
        if self.checked.exit_code == 1:
            has_failure = any(check["outcome"] in ("refuted", "cut short", "unknown") for check in checks)
            if not has_failure and codes.isdisjoint({"vacuous", "endless-loop"}):
                self.disagree("the run fails, but no check does")
            return
        for oracle in (*self.modular.values(), *self.real.values()):
            for fault in oracle.faults():
                if not is_restated(oracle, fault):
                    self.disagree(f"the run passes, but the claim at {self.place_of(fault.claim)} fails")
        if any(oracle.must_be_vacuous() for oracle in self.modular.values()):
            self.disagree("the run passes, but some assumptions contradict each other")

    def place_of(self, claim):
        return next(place for place, other in self.printer.claim_at.items() if other is claim)

    def compare_accounts(self):
        """Check that each claim of the given files has a check, at each step of each command that asks for it."""
        trusted = {(one["file"], one["line"]) for one in self.checked.json["assumptions"]}
        for module in (module for module in self.model.modules if module.file in self.model.given):
            for claim in claims_to_check(module):
                scopes = [(oracle, scope) for oracle in self.modular.values() for scope in oracle.module.instances]
                is_elsewhere = claim in module.properties and module not in self.model.roots
                is_elsewhere = is_elsewhere and all(is_restated(one, Fault(claim, scope)) for one, scope in scopes)
                if claim not in self.claims and not is_elsewhere:
                    self.disagree(f"the claim at {self.place_of(claim)} has no check")
        for root in self.model.roots:
            for command in (command for command in root.commands if command.method is not Method.VERIFY):
                pairs = zip(self.checked.all_checks, self.claims, strict=True)
                made = {(claim, one["step"]) for one, claim in pairs if label_in(one["name"]) == command.label}
                wanted = {(f.claim, step) for f in checked_by(command, root) for step in range(command.depth + 1)}
                if wanted - made:
                    self.disagree(f"{command.label} leaves out a property at some step")
            if not root.properties:
                continue
            for statement in tree.statements_in([*root.init, *root.next]):
                if isinstance(statement, tree.Assume) and self.place_of(statement.claim) not in trusted:
                    self.disagree(f"the assumption at {self.place_of(statement.claim)} is not listed")

    def compare_warnings(self):
        """Check that a plain property of a root gets only the warnings it deserves, and a tautology always does."""
        warnings = {(one["code"], (one["file"], one["line"])) for one in self.checked.json["diagnostics"]}
        self.trial.counts.update({f"warning {code}" for code, _ in warnings})
        for oracle in self.modular.values():
            runs, context = oracle.runs[1], Context("", (0,), set())
            interpreter = runs.interpreter
            for stated in (one for one in oracle.module.properties if not one.temporal and not one.is_relational):
                place = self.place_of(stated)
                is_tautology = all(interpreter.holds(stated, world, context) for world in interpreter.all_worlds)
                if is_tautology != (("tautology", place) in warnings):
                    self.disagree(f"the property at {place} is {'' if is_tautology else 'not '}a tautology")
                if ("vacuous-property", place) in warnings:
                    worlds = map(interpreter.world_of, runs.reachable.states)
                    if any(interpreter.value(stated.condition.operands[0], "", world, 0) for world in worlds):
                        self.disagree(f"the trigger of the property at {place} does happen")


def label_in(name):
    return name.partition("/")[0].partition(":")[0]


def where_of(title, claim):
    if isinstance(claim, tree.Property):
        return title.split()[1].rpartition(".")[0]
    return next((half for half in (ENTRY, ITERATION) if f"({half})" in title), "")


def fails_by(runs, fault, step):
    properties = [fault] if isinstance(fault.claim, tree.Property) else []
    if fault in runs.faults_at(step, properties):
        return True
    return bool(properties and fault.claim.temporal and runs.waits_for_ever(fault, step))


def is_restated(oracle, fault):
    """Return whether the main module says the same as an instance. Its commands then decide how far that is checked."""
    if not isinstance(fault.claim, tree.Property) or not fault.where:
        return False
    interpreter = oracle.runs[1].interpreter

    def meaning(stated, scope):
        has_first = stated.temporal not in (None, Temporal.ALWAYS, Temporal.EVENTUALLY)
        parts = [stated.condition, stated.first] if has_first else [stated.condition]
        values = [bool(interpreter.value(part, scope, world, 0)) for part in parts for world in interpreter.all_worlds]
        return stated.temporal, values

    own = [meaning(stated, "") for stated in oracle.module.properties if not stated.is_relational]
    return meaning(fault.claim, fault.where) in own


def claims_to_check(module):
    claims = [*module.properties, *(claim for one in module.procedures if one.body for claim in one.ensures)]
    for statement in tree.all_statements(module):
        if isinstance(statement, tree.Asserts | tree.While):
            claims += statement.claims if isinstance(statement, tree.Asserts) else statement.invariants
    return claims


def features_of(model):
    files = {module.file for module in model.modules}
    present = {
        "two files": len(files) > 1,
        "a file that is not given": len(files) > len(model.given),
        "a second module that runs by itself": len(model.roots) > 1,
        "no control block": any(not root.commands for root in model.roots),
    }
    yield from (feature for feature, is_there in present.items() if is_there)
    for module in model.modules:
        statements = list(tree.all_statements(module))
        yield from (STATEMENTS[type(statement)] for statement in statements if type(statement) in STATEMENTS)
        yield from (command.method.name.lower() for command in module.commands)
        present = {
            "two instances": len(module.instances) > 1,
            "a shared variable": module.of_kind(Kind.SHARED),
            "a define": module.defines,
            "an axiom": any(not axiom.is_relational for axiom in module.axioms),
            "a hyperaxiom": any(axiom.is_relational for axiom in module.axioms),
            "a hyperinvariant": any(stated.is_relational for stated in module.properties),
            "LTL": any(stated.temporal for stated in module.properties),
            "a list of properties": any(command.chosen for command in module.commands),
            "a property that is only assumed": any(command.also_assumed for command in module.commands),
            "assert": any(isinstance(one, tree.Asserts) and one.claims for one in statements),
            "a loop invariant": any(isinstance(one, tree.While) and one.invariants for one in statements),
            "a call into an instance": any(isinstance(one, tree.Call) and one.instance for one in statements),
            "an inlined contract": any(one.is_inline and one.ensures for one in module.procedures),
            "a noinline contract": any(not one.is_inline and one.ensures for one in module.procedures),
            "a relational contract": any(claim.is_relational for one in module.procedures for claim in one.ensures),
            "a procedure with no body": any(one.is_trusted for one in module.procedures),
        }
        yield from (feature for feature, is_there in present.items() if is_there)
