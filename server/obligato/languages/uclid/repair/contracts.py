"""Guesses loop invariants, postconditions and preconditions. Houdini runs on the text, with all guesses written in."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, islice, permutations

from obligato.algorithms.minimise import minimal_subset
from obligato.core.source import Location
from obligato.core.tasks import Budget
from obligato.languages.uclid.checks.analysis import UclidAnalysis
from obligato.languages.uclid.repair.editable import EditableModel
from obligato.languages.uclid.repair.fault_localisation import FaultLocalisation, comparisons, is_whole_number
from obligato.languages.uclid.repair.functions import AddEnsures, AddLoopInvariant, AddRequires
from obligato.languages.uclid.repair.outline import TOKEN, Spot, bracketed, declared_in, substituted, words_of
from obligato.languages.uclid.repair.rewritings import OPERATORS
from obligato.languages.uclid.syntax import ast
from obligato.repair.functions import AtomicFunction, Plan, place_of
from obligato.repair.proposers.mutations import Mutator, in_turn
from obligato.repair.proposers.texts import operands
from obligato.syntax.trees import Node

_MOST_GUESSES = 200
_MOST_PRECONDITIONS = 40
Writer = Callable[..., AtomicFunction]


def _conditions_in(node: Node, *kinds: type[ast.Clause]) -> Iterator[Node]:
    """Yield the loop invariants in the node, and the conditions of its clauses of these kinds."""
    for part in node.walk():
        if isinstance(part, ast.LoopInvariants):
            yield from part.conditions
        elif isinstance(part, kinds):
            yield part.condition


def _clauses_with(errors: Sequence[Location], analysis: UclidAnalysis) -> Iterator[str]:
    """Yield the text of each postcondition and loop invariant that has one of the errors."""
    modules = (module for lowered in analysis.lowered for module in lowered.modules)
    for part in (part for module in modules for part in _conditions_in(module, ast.Ensures)):
        if any(path == part.path and part.start <= span.start < part.end for path, span in errors):
            yield analysis.project.sources[part.path][part.location.span]


class Contracts:
    """Proposes clauses of contracts and loops for one failing check."""

    def __init__(self, model: EditableModel, localisation: FaultLocalisation, budget: Budget) -> None:
        self.model, self.localisation, self.budget = model, localisation, budget
        self.outline, self.check = localisation.outline, localisation.check
        self.old = {check.identity for check in model.checks}
        self.targets = {check.identity for check in model.with_siblings(self.check)}

    def _outcome(self, write: Writer, guesses: Sequence[str]) -> tuple[set[str], bool]:
        """Return the guesses that are ill typed or fail, and whether the check holds if those that are written do."""
        project = self.model.project.edited(write(predicates=tuple(guesses)).edits(self.model))
        analysis = UclidAnalysis(project)
        if errors := [p.location for lowered in analysis.lowered for p in lowered.problems if p.is_error]:
            return set(_clauses_with(errors, analysis)) or set(guesses), False
        new = [check for check in analysis.all_checks if check.identity not in self.old and check.goal in guesses]
        targets = [check for check in analysis.all_checks if check.identity in self.targets]
        reports = {job: job.task.run(self.budget) for job in {check.job for check in (*new, *targets)}}
        failing = {check for check in (*new, *targets) if not reports[check.job].verdicts[check.slot].holds}
        return {check.goal for check in new if check in failing}, failing.isdisjoint(targets)

    def _houdini(self, write: Writer, candidates: Iterator[str]) -> Iterator[Plan]:
        """Drop the guesses that fail until none does, and yield the fewest of the rest that make the check hold."""
        kept = list(islice(dict.fromkeys(candidates), _MOST_GUESSES))
        while kept and not self.budget.spent:
            failing, holds = self._outcome(write, kept)
            if not failing & set(kept):
                if holds:
                    yield (write(predicates=tuple(minimal_subset(kept, lambda some: self._suffices(write, some)))),)
                return
            kept = [guess for guess in kept if guess not in failing]

    def _suffices(self, write: Writer, guesses: Sequence[str]) -> bool:
        return bool(guesses) and not self.budget.spent and self._outcome(write, guesses) == (set(), True)

    def _claims_of(self, spot: Spot[Node]) -> list[str]:
        """Return the conjuncts of the failing claim, and of what the procedure states."""
        stated = [self.localisation.claim, *_conditions_in(spot.owner, ast.Requires, ast.Ensures, ast.Assert)]
        return list(dict.fromkeys(self.outline.plain(part) for node in stated for part in operands(node, "&&")))

    def _relations(self, spot: Spot[Node], changed: Sequence[str], more: Sequence[str] = ()) -> Iterator[str]:
        """Return comparisons and sums that relate the changed variables to the others."""
        visible, used = self.outline.names_at(spot), words_of(self.outline.text(spot.owner))
        names = {name: type_ for name, type_ in visible.items() if name in used}
        check_groups = [name for name in changed if name in names]

        def others(name: str) -> list[str]:
            return [
                *(text for text in more if names.get(words_of(text)[-1]) == names[name]),
                *self.localisation.alike(names[name], names),
            ]

        simple = in_turn(comparisons(name, names[name], others(name)) for name in check_groups)
        numbers = [name for name in names if is_whole_number(names[name])]
        sums = [
            f"{a} {sign} {b} == {c}"
            if a in check_groups and b in check_groups and sign == "+"
            else f"{c} == {a} {sign} {b}"
            for sign in "+*-"
            for a, b in (permutations if sign == "-" else combinations)([*numbers[:6], *more, "2"], 2)
            for c in (*numbers[:6], *more)
            if c not in (a, b) and (c in check_groups or (sign == "+" and a in check_groups and b in check_groups))
        ]
        return in_turn([(text for text in simple if "!=" not in text), sums])

    def loop_plans(self) -> Iterator[Plan]:
        for spot in self.localisation.nearest(ast.While):
            place = place_of(spot.node.location, self.outline.project)
            yield from self._houdini(partial(AddLoopInvariant, **place), self._loop_guesses(spot))

    def _loop_guesses(self, spot: Spot[ast.While]) -> Iterator[str]:
        outline, changed, claims = self.outline, self.outline.assigned(spot.node), self._claims_of(spot)
        names, mutator = outline.names_at(spot), Mutator(TOKEN, OPERATORS, lambda _: ())
        tests = [outline.plain(part) for part in operands(spot.node.condition, "&&", "||")]
        yield from (text for test in tests for text in mutator.near(test))
        yield from claims
        # What holds at the end often holds all along, with a counter in the place of its limit.
        limits = [word for test in tests for word in TOKEN.findall(test) if word[0].isalnum() and word not in changed]
        for claim in claims:
            results = [word for word in words_of(claim) if word in names and word not in changed and word not in limits]
            for ending in ({}, *({old: new} for old in results for new in changed if names.get(new) == names[old])):
                yield substituted(claim, ending)
                for counter in (word for test in tests for word in words_of(test) if word in changed):
                    for new in (counter, f"{counter} - 1", f"{counter} + 1"):
                        yield from (substituted(claim, ending | {limit: new}) for limit in limits)
        variables = outline.lowered.scopes[spot.module].module.variables
        yield from self._relations(spot, changed, [f"old({name})" for name in changed if name in variables])

    def ensures_plans(self) -> Iterator[Plan]:
        outline = self.outline
        for spot in outline.of_kind(ast.Procedure):
            node = spot.node
            calls = [
                call for call in self.localisation.nearest(ast.Call) if call.node.callee.name.text == node.name.text
            ]
            if calls and any(tag.text == "noinline" for tag in node.tags):
                write = partial(AddEnsures, module=spot.module, procedure=node.name.text)
                yield from self._houdini(write, self._ensures_guesses(spot, calls))

    def _ensures_guesses(self, spot: Spot[ast.Procedure], calls: Sequence[Spot[ast.Call]]) -> Iterator[str]:
        outline, node = self.outline, spot.node
        parameters, results = declared_in(node.parameters), declared_in(node.results)
        state = [name.text for name in node.modified]
        olds = {name: f"old({name})" for name in state}
        for call in calls:
            actuals = [*call.node.arguments, *call.node.targets]
            renaming = {outline.plain(a).rstrip("'"): f for a, f in zip(actuals, (*parameters, *results), strict=False)}
            yield from (substituted(claim, renaming) for claim in self._claims_of(call))
        for inner in (inner for inner in outline.of_kind(ast.Assignment) if inner.owner is node):
            for target, value in outline.equations(inner.node):
                equation = f"{target} == {bracketed(substituted(value, olds), '==')}"
                yield equation
                for test in (substituted(outline.plain(test), olds) for test in inner.tests[-1:] if test.children):
                    yield from (f"{sign}({test}) ==> {equation}" for sign in ("", "!"))
        yield from self._relations(spot, [*results, *state], list(olds.values()))

    def requires_plans(self) -> Iterator[Plan]:
        """Yield the first precondition that is enough. It is the weakest, and any other would only exclude more."""
        about = self.check.job.program.main.name, self.check.job.command.procedure
        spots = (spot for spot in self.outline.of_kind(ast.Procedure) if (spot.module, spot.node.name.text) == about)
        for text in dict.fromkeys(text for spot in spots for text in self._requires_guesses(spot)):
            call = AddRequires(module=about[0], procedure=about[1], predicate=text)
            analysis = UclidAnalysis(self.model.project.edited(call.edits(self.model)))
            checks = [check for check in analysis.all_checks if check.identity in self.targets]
            report = checks[0].job.task.run(self.budget) if checks and not self.budget.spent else None
            if report and not report.contradictions and all(report.verdicts[check.slot].holds for check in checks):
                yield (call,)
                return

    def _requires_guesses(self, spot: Spot[ast.Procedure]) -> Iterator[str]:
        """Yield the claim taken back through the assignments before it, and then comparisons, the weaker first."""
        outline, localisation = self.outline, self.localisation
        claims = [outline.plain(part) for part in operands(localisation.claim, "&&")]
        for node in reversed(spot.node.body.statements):
            if node.end <= localisation.claim.start or self.check.kind == "postcondition":
                claims = [substituted(claim, dict(outline.equations(node))) for claim in claims]
        yield from claims
        names = {
            name: type_ for name, type_ in outline.names_at(spot).items() if name not in declared_in(spot.node.results)
        }
        check_groups = [
            name for name in words_of(outline.text(spot.node)) if name in names and name in localisation.distances
        ]
        simple = in_turn(
            comparisons(n, names[n], localisation.alike(names[n], names)) for n in dict.fromkeys(check_groups)
        )
        yield from sorted(islice(simple, _MOST_PRECONDITIONS), key=lambda text: ("==" in text, "=" not in text))
