"""Checks one generated model, and compares the verdicts, the traces and the exit code with the interpreter's."""

from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import product
from random import Random
from unittest.mock import patch

from obligato.languages.csp.engine import assertions, native
from obligato.languages.csp.engine.network import Unsuitable
from tests.languages.csp.generated import printer, tree, verdicts
from tests.languages.csp.generated.data import RunTimeError
from tests.languages.csp.generated.generator import CONDITIONS, SPECIFICATION, SYSTEM, Generator, random_assertions
from tests.languages.csp.generated.interpreter import TAU, Interpreter, TooLarge, UnknownAlphabet
from tests.runs import Checked, Trial

MAIN, PART = "main.csp", "parts/part.csp"
LEAST_STATES, MOST_STATES = 4, 250
_SHARE_IN_MACHINE_CODE = 0.3
_NATIVE_KEYWORDS = ["deadlockfree", "nonterminating"]
_KEYWORDS = [*_NATIVE_KEYWORDS, "divergencefree", "deterministic"]
_STATUSES = {True: "proved", False: "refuted"}


@dataclass
class Claim:
    """An assertion, and what the interpreter makes of it."""

    assertion: object
    is_valid: bool | None
    """It is None if the process has an error, or if either verdict is right."""
    is_marked_invalid: bool = False

    @property
    def text(self):
        return printer.assertion(self.assertion)

    @property
    def fairness(self):
        return self.assertion.fairness if isinstance(self.assertion, tree.Satisfies) else "none"

    @property
    def kind(self):
        match self.assertion:
            case tree.Sanity(keyword=keyword):
                return keyword
            case tree.Reaches():
                return "reaches"
            case tree.Refines(semantics=semantics):
                return f"refines<{semantics}>"
        return f"LTL, fairness {self.fairness}"


def try_seed(seed):
    rng = Random(seed)
    is_native = rng.random() < _SHARE_IN_MACHINE_CODE
    while True:
        with suppress(TooLarge, UnknownAlphabet, RunTimeError):
            if comparison := _drawn(rng, _NATIVE_KEYWORDS if is_native else _KEYWORDS):
                return comparison.trial(rng, is_native)


def _drawn(rng, keywords):
    """Return None for most of the models that can do next to nothing."""
    model = Generator(rng).whole_model()
    interpreter = Interpreter(model)
    graphs = {SYSTEM: interpreter.graph(SYSTEM, MOST_STATES)}
    if len(graphs[SYSTEM].states) < LEAST_STATES and rng.random() < (0.4 if graphs[SYSTEM].has_error else 0.85):
        return None
    # Whether an error in an assertion's own condition is met depends on the order of the search, so none may have one.
    for condition, store in product(CONDITIONS, graphs[SYSTEM].stores):
        interpreter.data.value(condition, {}, store)
    claimed = random_assertions(rng, sorted(graphs[SYSTEM].labels), keywords)
    if any(isinstance(assertion, tree.Refines) for assertion in claimed):
        graphs[SPECIFICATION] = interpreter.graph(SPECIFICATION, 2 * MOST_STATES)
    return Comparison(model, interpreter.data, graphs, claimed)


@contextmanager
def _in_machine_code(rng, counts):
    """Make the search change over within a few states, and compile again soon after it meets something new."""
    search = assertions.search_natively

    def counted(watch, samples):
        outcome = "search in machine code"
        try:
            search(watch, samples)
        except Unsuitable:
            outcome = "search handed back to Python"
            raise
        finally:
            counts[outcome] = 1

    with (
        patch.object(assertions, "search_natively", counted),
        patch.object(assertions, "STATES_BEFORE_COMPILING", rng.choice((0, 1, 3, 8))),
        patch.object(native, "PATIENCE", rng.choice((6, native.PATIENCE))),
    ):
        yield


class Comparison:
    def __init__(self, model, data, graphs, claimed):
        self.model, self.data, self.graphs, self.result = model, data, graphs, Trial({})
        self.has_error = any(graph.has_error for graph in graphs.values())
        distinct = {printer.assertion(assertion): assertion for assertion in claimed}
        self.claims = [Claim(assertion, self._is_valid(assertion)) for assertion in distinct.values()]

    def _holds_in(self, condition, store):
        return bool(self.data.value(condition, {}, store))

    def _goals(self, assertion):
        graph = self.graphs[assertion.process]
        return {state for state in graph.states if self._holds_in(assertion.condition, graph.stores[state])}

    def _is_valid(self, assertion):
        graph = self.graphs[assertion.process]
        if graph.has_error or (isinstance(assertion, tree.Refines) and self.has_error):
            return None
        match assertion:
            case tree.Sanity(keyword="deadlockfree"):
                return not verdicts.deadlocks(graph)
            case tree.Sanity(keyword="nonterminating"):
                return not verdicts.deadlocks(graph) and not graph.terminated
            case tree.Sanity(keyword="divergencefree"):
                return not verdicts.divergent(graph)
            case tree.Sanity(keyword="deterministic"):
                return verdicts.is_deterministic(graph)
            case tree.Reaches():
                return bool(self._goals(assertion))
            case tree.Refines():
                return verdicts.refines(graph, self.graphs[assertion.specification], assertion.semantics)
        tableau = verdicts.Tableau(graph, assertion.formula, self._holds_in)
        holds = tableau.holds(assertion.fairness)
        if holds and assertion.fairness != "none" and not tableau.holds("none"):
            self.result.counts["valid only under fairness"] += 1
        return holds

    def trial(self, rng, is_native):
        # Without marks, nearly every model would fail, and a wrong exit code of 1 would not show.
        is_marked_well = rng.random() < 0.45
        for claim in self.claims:
            claim.is_marked_invalid = claim.is_valid is False if is_marked_well else rng.random() < 0.15
        fairness = rng.choice(("none", "none", "weak", "strong"))
        files = self.result.files = self._files(rng, fairness)
        if is_native:
            with _in_machine_code(rng, self.result.counts):
                run = Checked(files, given=[MAIN], fairness=fairness)
        else:
            run = Checked(files, given=[MAIN], fairness=fairness)
        self._compare(run)
        if self.result.disagreements:
            self.result.disagreements += [f"with --fairness {fairness}:", run.text]
        return self.result

    def _files(self, rng, usual_fairness):
        lines = printer.declarations(self.model)
        for claim in self.claims:
            marks = ["expect invalid"] if claim.is_marked_invalid else []
            if isinstance(claim.assertion, tree.Satisfies) and claim.fairness != usual_fairness:
                marks.append(f"fairness {claim.fairness}")
            lines.append(f"#assert {claim.text};" + (f" // obligato: {', '.join(marks)}" if marks else ""))
        if rng.random() < 0.3:
            rng.shuffle(lines)
        if rng.random() < 0.7:
            return {MAIN: "\n".join(lines)}
        self.result.counts["#include"] = 1
        included = [line for line in lines if rng.random() < 0.4]
        own = [line for line in lines if line not in included]
        return {MAIN: "\n".join([f'#include "{PART}";', *own]), PART: "\n".join(included)}

    def _differ(self, message):
        self.result.disagreements.append(message)

    def _compare(self, run):
        counts = self.result.counts
        errors = [problem for problem in run.json["diagnostics"] if problem["severity"] == "error"]
        if errors and all("declare its #alphabet" in error["message"] for error in errors) and run.exit_code == 2:
            # An alphabet is worked out a step early, so this refusal may be about a `||` that no run comes to.
            counts["refused for want of an #alphabet"] = 1
            return
        counts.update(_features(self.model))
        counts[f"exit code {run.exit_code}"] = 1
        if any(label.startswith("wire.") for label in self.graphs[SYSTEM].labels):
            counts["a synchronous message is passed"] = 1
        checks = {check["goal"]: check for check in run.all_checks}
        if checks.keys() != {claim.text for claim in self.claims} or any(e["code"] != "run-time" for e in errors):
            self._differ("the model is well formed, and each assertion should have a check")
            return
        passes = True
        for claim in self.claims:
            check = checks[claim.text]
            counts[f"{claim.kind}: {check['status']}"] += 1
            self._compare_verdict(claim, check)
            self._compare_run(claim, check)
            is_valid = check["status"] == "proved" if claim.is_valid is None else claim.is_valid
            passes &= is_valid != claim.is_marked_invalid
        expected = 2 if self.has_error else 0 if passes else 1
        if run.exit_code != expected:
            self._differ(f"the exit code should be {expected}, not {run.exit_code}")
        assumed = {one["name"] for one in run.json["assumptions"] if one["kind"] == "fairness"}
        if assumed != {c.text for c in self.claims if c.fairness != "none" and not c.is_marked_invalid}:
            self._differ(f"fairness is listed as assumed for {sorted(assumed)}")

    def _compare_verdict(self, claim, check):
        assertion, graph = claim.assertion, self.graphs[claim.assertion.process]
        if claim.is_valid is not None:
            allowed = {_STATUSES[claim.is_valid]}
        elif not graph.has_error and isinstance(assertion, tree.Sanity):
            allowed = {"proved", "refuted"}
        # A search may find a run before it meets the error, but it cannot have visited every state.
        elif isinstance(assertion, tree.Sanity):
            allowed = {"unknown", "refuted"}
        elif isinstance(assertion, tree.Reaches):
            allowed = {"unknown"} if assertion.optimum else {"unknown", "proved"}
        else:
            allowed = {"unknown", "proved", "refuted"}
        if check["status"] not in allowed:
            self._differ(f"{claim.text} should be {' or '.join(sorted(allowed))}, not {check['status']}")

    def _compare_run(self, claim, check):
        """A trace must be a run of the model, and end where it says."""
        run = check.get("witness") or check.get("counterexample")
        if not run:
            return
        assertion, graph = claim.assertion, self.graphs[claim.assertion.process]
        if check["status"] == "unknown" and isinstance(assertion, tree.Refines):
            is_right = any(_ends_of(run["trace"], side) & side.failing for side in self.graphs.values())
        else:
            is_right = bool(_ends_of(run["trace"], graph) & self._proper_ends(assertion, check["status"]))
        self.result.counts["trace replayed"] += 1
        if not is_right:
            self._differ(f"the trace of {claim.text} is no run of the model, or ends in the wrong state")

    def _proper_ends(self, assertion, status):
        graph = self.graphs[assertion.process]
        if status == "unknown":
            return graph.failing
        match assertion:
            case tree.Sanity(keyword="deadlockfree"):
                return verdicts.deadlocks(graph)
            case tree.Sanity(keyword="nonterminating"):
                return verdicts.deadlocks(graph) | graph.terminated
            case tree.Sanity(keyword="divergencefree"):
                return verdicts.divergent(graph)
            case tree.Reaches(optimum=None):
                return self._goals(assertion)
            case tree.Reaches(optimum=optimum):
                measures = {s: self.data.value(optimum.measure, {}, graph.stores[s]) for s in self._goals(assertion)}
                best = (min if optimum.direction == "min" else max)(measures.values(), default=None)
                return {state for state, measure in measures.items() if measure == best}
        return set(graph.states)


def _ends_of(trace, graph):
    """Return the states that a run with those events and values can end in."""

    def fits(state, step):
        store = graph.stores[state]
        shown = {name: list(store[name]) if isinstance(store[name], tuple) else store[name] for name in step["values"]}
        return all(str(shown[name]) == text for name, text in step["values"].items())

    states = {state for state in graph.starts if fits(state, trace[0])}
    for step in trace[1:]:
        label = TAU if step["step"].startswith("[") else step["step"]
        states = {e.target for s in states for e in graph.edges[s] if e.label == label and fits(e.target, step)}
    return states


def _features(model):
    """Return the names of the constructs that the system's text has."""
    definitions = {definition.name: definition for definition in model.definitions}
    used = [definitions[SYSTEM]]
    for definition in used:
        callees = dict.fromkeys(definitions[part.name] for part in tree.walk(definition) if isinstance(part, tree.Call))
        used += [callee for callee in callees if callee not in used]
    return set(filter(None, map(_feature, tree.walk([model.variables, model.channels, used]))))


def _feature(part):
    match part:
        case tree.Join():
            return f"operator {part.operator.value}"
        case tree.Indexed():
            return f"indexed {part.operator.value}"
        case tree.Conditional():
            return part.keyword
        case tree.Variable(start=None):
            return "any initial value"
        case tree.Variable(start=tuple()):
            return "array"
        case tree.Channel(count=int()):
            return "array of channels"
        case tree.Channel():
            return "buffered channel" if part.capacity else "synchronous channel"
        case tree.Parameter():
            return "parameter with a range" if part.range else "parameter"
        case tree.Definition(alphabet=tuple()):
            return "#alphabet"
    names = {tree.Assert: "assert", tree.Atomic: "atomic", tree.Hide: "hiding", tree.MacroCall: "macro"}
    return (names | {tree.Fold: "fold", tree.While: "while", tree.Guard: "guard"}).get(type(part))
