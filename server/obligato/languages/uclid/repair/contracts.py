"""Guesses loop invariants, postconditions and preconditions. Houdini runs on the text, with all guesses written in."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, islice, permutations
from typing import TYPE_CHECKING

from obligato.algorithms.minimise import minimal_subset
from obligato.core.source import Location
from obligato.core.tasks import Budget
from obligato.languages.uclid.checks.analysis import UclidAnalysis
from obligato.languages.uclid.repair.fault_localisation import FaultLocalisation, comparisons, is_whole_number
from obligato.languages.uclid.repair.functions import AddEnsures, AddLoopInvariant, AddRequires
from obligato.languages.uclid.repair.outline import TOKEN, Spot, bracketed, declared_in, substituted, words_of
from obligato.languages.uclid.repair.rewritings import OPERATORS
from obligato.repair.functions import AtomicFunction, place_of
from obligato.repair.proposers.mutations import Mutator, in_turn
from obligato.repair.proposers.texts import operands
from obligato.repair.protocol import Plan

if TYPE_CHECKING:
    from obligato.languages.uclid.repair.model import UclidModel

MOST_GUESSES = 200
MOST_PRECONDITIONS = 40
Writer = Callable[..., AtomicFunction]


def clauses_with(errors: Sequence[Location], analysis: UclidAnalysis) -> Iterator[str]:
    nodes = (node for lowered in analysis.lowered for module in lowered.modules for node in module.walk())
    for part in (part for node in nodes if node.kind in ("ensures", "loop_invariants") for part in node.children):
        if any(path == part.path and part.start <= span.start < part.end for path, span in errors):
            yield analysis.project.sources[part.path][part.location.span]


class Contracts:
    def __init__(self, model: "UclidModel", suspects: FaultLocalisation, budget: Budget) -> None:
        self.model, self.suspects, self.budget = model, suspects, budget
        self.outline, self.check = suspects.outline, suspects.check
        self.old = {check.identity for check in model.checks}
        self.targets = {check.identity for check in model.with_siblings(self.check)}

    def outcome(self, write: Writer, guesses: Sequence[str]) -> tuple[set[str], bool]:
        """The guesses that are ill typed or fail, and whether the check holds if those that are written do."""
        project = self.model.project.edited(write(predicates=tuple(guesses)).edits(self.model))
        analysis = UclidAnalysis(project)
        if errors := [p.location for lowered in analysis.lowered for p in lowered.problems if p.is_error]:
            return set(clauses_with(errors, analysis)) or set(guesses), False
        new = [check for check in analysis.all_checks if check.identity not in self.old and check.goal in guesses]
        targets = [check for check in analysis.all_checks if check.identity in self.targets]
        reports = {job: job.task.run(self.budget) for job in {check.job for check in (*new, *targets)}}
        failing = {check for check in (*new, *targets) if not reports[check.job].verdicts[check.slot].holds}
        return {check.goal for check in new if check in failing}, failing.isdisjoint(targets)

    def houdini(self, write: Writer, candidates: Iterator[str]) -> Iterator[Plan]:
        kept = list(islice(dict.fromkeys(candidates), MOST_GUESSES))
        while kept and not self.budget.spent:
            failing, holds = self.outcome(write, kept)
            if not failing & set(kept):
                if holds:
                    yield (write(predicates=tuple(minimal_subset(kept, lambda some: self.suffices(write, some)))),)
                return
            kept = [guess for guess in kept if guess not in failing]

    def suffices(self, write: Writer, guesses: Sequence[str]) -> bool:
        return bool(guesses) and not self.budget.spent and self.outcome(write, guesses) == (set(), True)

    def claims_of(self, spot: Spot) -> list[str]:
        """The failing claim, and what the procedure states."""
        kinds = ("requires", "ensures", "assert", "loop_invariants")
        stated = [self.suspects.claim, *(part for n in spot.owner.walk() if n.kind in kinds for part in n.children)]
        return list(dict.fromkeys(self.outline.plain(part) for node in stated for part in operands(node, "&&")))

    def relations(self, spot: Spot, changed: Sequence[str], more: Sequence[str] = ()) -> Iterator[str]:
        visible, used = self.outline.names_at(spot), words_of(self.outline.text(spot.owner))
        names = {name: type_ for name, type_ in visible.items() if name in used}
        subjects = [name for name in changed if name in names]

        def others(name: str) -> list[str]:
            return [
                *(text for text in more if names.get(words_of(text)[-1]) == names[name]),
                *self.suspects.alike(names[name], names),
            ]

        simple = in_turn(comparisons(name, names[name], others(name)) for name in subjects)
        numbers = [name for name in names if is_whole_number(names[name])]
        sums = [
            f"{a} {sign} {b} == {c}" if a in subjects and b in subjects and sign == "+" else f"{c} == {a} {sign} {b}"
            for sign in "+*-"
            for a, b in (permutations if sign == "-" else combinations)([*numbers[:6], *more, "2"], 2)
            for c in (*numbers[:6], *more)
            if c not in (a, b) and (c in subjects or (sign == "+" and a in subjects and b in subjects))
        ]
        return in_turn([(text for text in simple if "!=" not in text), sums])

    def loop_plans(self) -> Iterator[Plan]:
        for spot in self.suspects.nearest("while"):
            place = place_of(spot.node.location, self.outline.project)
            yield from self.houdini(partial(AddLoopInvariant, **place), self.loop_guesses(spot))

    def loop_guesses(self, spot: Spot) -> Iterator[str]:
        outline, changed, claims = self.outline, self.outline.assigned(spot.node), self.claims_of(spot)
        names, mutator = outline.names_at(spot), Mutator(TOKEN, OPERATORS, lambda _: ())
        tests = [outline.plain(part) for part in operands(spot.node[0], "&&", "||")]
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
        yield from self.relations(spot, changed, [f"old({name})" for name in changed if name in variables])

    def ensures_plans(self) -> Iterator[Plan]:
        outline = self.outline
        for spot in outline.of_kind("procedure"):
            node, calls = (
                spot.node,
                [c for c in self.suspects.nearest("call") if c.node[1][-1].text == spot.node[1].text],
            )
            if calls and node[0] and "noinline" in words_of(outline.text(node[0])):
                write = partial(AddEnsures, module=spot.module, procedure=node[1].text)
                yield from self.houdini(write, self.ensures_guesses(spot, calls))

    def ensures_guesses(self, spot: Spot, calls: Sequence[Spot]) -> Iterator[str]:
        outline, node = self.outline, spot.node
        parameters, results = declared_in(node[2]), declared_in(node[3])
        state = [name.text for clause in node[4].of_kind("modifies") for name in clause[0].children]
        olds = {name: f"old({name})" for name in state}
        for call in calls:
            actuals = [
                *call.node[2].children,
                *(call.node[0][0].children if call.node[0] and call.node[0].children else ()),
            ]
            renaming = {outline.plain(a).rstrip("'"): f for a, f in zip(actuals, (*parameters, *results), strict=False)}
            yield from (substituted(claim, renaming) for claim in self.claims_of(call))
        for inner in (inner for inner in outline.of_kind("assignment") if inner.owner is node):
            for target, value in outline.equations(inner.node):
                equation = f"{target} == {bracketed(substituted(value, olds), '==')}"
                yield equation
                for test in (substituted(outline.plain(test), olds) for test in inner.tests[-1:] if test.children):
                    yield from (f"{sign}({test}) ==> {equation}" for sign in ("", "!"))
        yield from self.relations(spot, [*results, *state], list(olds.values()))

    def requires_plans(self) -> Iterator[Plan]:
        """The first that is enough is the weakest, and any other would only exclude more."""
        about = self.check.job.program.main.name, self.check.job.command.procedure
        spots = (spot for spot in self.outline.of_kind("procedure") if (spot.module, spot.node[1].text) == about)
        for text in dict.fromkeys(text for spot in spots for text in self.requires_guesses(spot)):
            call = AddRequires(module=about[0], procedure=about[1], predicate=text)
            analysis = UclidAnalysis(self.model.project.edited(call.edits(self.model)))
            checks = [check for check in analysis.all_checks if check.identity in self.targets]
            report = checks[0].job.task.run(self.budget) if checks and not self.budget.spent else None
            if report and not report.contradictions and all(report.verdicts[check.slot].holds for check in checks):
                yield (call,)
                return

    def requires_guesses(self, spot: Spot) -> Iterator[str]:
        """The claim taken back through the assignments before it, and then comparisons, the weaker first."""
        outline, suspects = self.outline, self.suspects
        claims = [outline.plain(part) for part in operands(suspects.claim, "&&")]
        for node in reversed(spot.node[5].children):
            if node.end <= suspects.claim.start or self.check.kind == "postcondition":
                claims = [substituted(claim, dict(outline.equations(node))) for claim in claims]
        yield from claims
        names = {name: type_ for name, type_ in outline.names_at(spot).items() if name not in declared_in(spot.node[3])}
        subjects = [name for name in words_of(outline.text(spot.node)) if name in names and name in suspects.distances]
        simple = in_turn(comparisons(n, names[n], suspects.alike(names[n], names)) for n in dict.fromkeys(subjects))
        yield from sorted(islice(simple, MOST_PRECONDITIONS), key=lambda text: ("==" in text, "=" not in text))
