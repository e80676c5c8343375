"""Finds the invariants of a module: those that a failing induction lacks, or all that it does not state."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from obligato.algorithms.minimise import minimal_subset
from obligato.core.project import Project
from obligato.core.tasks import Budget
from obligato.core.verdicts import Triage
from obligato.languages.uclid.engine.execution import OutOfTime
from obligato.languages.uclid.engine.horn import spacer_invariants
from obligato.languages.uclid.engine.recording import run_from_start
from obligato.languages.uclid.engine.sampling import DEPTH, mined, sample
from obligato.languages.uclid.engine.strengthening import Induction
from obligato.languages.uclid.repair.fault_localisation import FaultLocalisation
from obligato.languages.uclid.repair.functions import AddInvariant
from obligato.languages.uclid.repair.outline import Outline, expression_in, holding
from obligato.languages.uclid.semantics.expressions import Typer
from obligato.languages.uclid.semantics.lowering import Lowered
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import Claim, Command, Program, Property
from obligato.languages.uclid.semantics.types import UNKNOWN
from obligato.languages.uclid.syntax import ast
from obligato.repair.functions import InvalidEdit, Plan
from obligato.repair.proposers.bad_states import BROKEN_BY_A_RUN, marked_bad, unusable
from obligato.repair.proposers.texts import operands
from obligato.repair.protocol import Conjecture, Discovered

_MOST_MINED = 300
_MOST_PROVED, _MOST_UNPROVED = 25, 5


def _typed(lowered: Lowered, texts: Iterable[str]) -> list[Property]:
    """Type those of the texts that are predicates in the main module. Each is named by its text."""
    assert lowered.program
    scope, predicates = lowered.scopes[lowered.program.main.name], []
    findings, project = scope.findings, scope.findings.project
    for text in dict.fromkeys(texts):
        known = len(findings.problems), len(findings.missing_modules)
        with suppress(InvalidEdit):
            node, source = expression_in(text), holding(text)
            findings.project = Project({**project.sources, source.path: source}, ())
            condition = Typer(scope, "in a property").condition(node)
            faulty = any(problem.is_error for problem in findings.problems[known[0] :])
            if not faulty and all(part.type != UNKNOWN for part in condition.walk()):
                predicates.append(Property(text, Claim(-1, condition)))
        del findings.problems[known[0] :], findings.missing_modules[known[1] :]
    findings.project = project
    return predicates


def plain_properties(program: Program) -> list[Property]:
    return [stated for stated in program.main.properties if not (stated.temporal or stated.claim.copies)]


def _guessed_from_text(localisation: FaultLocalisation) -> Iterator[str]:
    """Yield the parts of the claim, the model's tests, which often hold all along, and implications between them."""
    outline, main = localisation.outline, localisation.check.job.program.main.name
    parts = [outline.plain(part) for part in operands(localisation.claim, "&&", "||", "==>")]
    nodes = [spot.node for spot in outline.spots if spot.module == main]
    conditions = [node.condition for node in nodes if isinstance(node, ast.If | ast.Arm | ast.Clause)]
    atoms = [atom for condition in conditions for atom in operands(condition, "&&", "||") if atom.children]
    tests = list(dict.fromkeys(text for atom in atoms for text in (outline.plain(atom), outline.negated(atom))))[:24]
    yield from (*parts, *tests)
    yield from (
        f"({premise}) ==> ({conclusion})"
        for premise in tests
        for conclusion in (*parts, *tests)
        if premise != conclusion
    )


def invariant_plans(localisation: FaultLocalisation, triage: Triage | None, budget: Budget) -> Iterator[Plan]:
    """Yield the invariants that make the failing claim provable: those that triage found, and then costlier guesses."""
    outline, check = localisation.outline, localisation.check
    program, command, site = check.job.program, check.job.command, check.slot.site
    if triage and triage.missing:
        yield (AddInvariant(module=program.main.name, predicates=triage.missing),)
    if command.kind == "verify":
        return
    stated = plain_properties(program)
    sources: Sequence[Callable[[], list[str]]] = (
        lambda: mined(program, sample(program, command, (), budget.share(0.3)))[:_MOST_MINED],
        lambda: spacer_invariants(program, command, stated, site, budget.share(0.3)),
        lambda: list(_guessed_from_text(localisation))[:_MOST_MINED],
    )
    guesses: list[Property] = []
    for source in sources:
        with suppress(OutOfTime):
            new = _typed(outline.lowered, source())
            if not new:
                continue
            guesses += new
            if missing := Induction(program, command, budget).missing(stated, site, guesses):
                yield (AddInvariant(module=program.main.name, predicates=tuple(claim.name for claim in missing)),)
                return


def discover(outline: Outline, bad: Sequence[str], budget: Budget, discovered: Discovered) -> None:
    """Add the invariants that the main module does not state to `discovered`, or raise OutOfTime."""
    lowered, program = outline.lowered, outline.lowered.program
    assert program
    name, command, stated = program.main.name, Command("bmc", "", -1, DEPTH), plain_properties(program)
    module = next(module for module in reversed(lowered.modules) if module.name.text == name)
    bad = [*bad, *marked_bad(outline.text(module))]
    marks = _typed(lowered, bad)
    usable = {mark.name for mark in marks}
    discovered.remarks += [unusable(text, name, "it is no predicate there") for text in bad if text not in usable]
    states = sample(program, command, marks, budget.share(0.3))
    guesses = _typed(lowered, [*(f"!({mark.name})" for mark in marks), *mined(program, states)[:_MOST_MINED]])
    induction = Induction(program, command, budget)
    kept = induction.invariants_among([*stated, *guesses])
    known, terms = [claim for claim in kept if claim in stated], induction.step.terms

    def follows(claim: Property, premises: Sequence[Property]) -> bool:
        return induction.excludes([*known, *premises], terms.negation(induction.at(induction.step, claim, 0)))

    candidates = [claim for claim in guesses if claim in kept]
    proved = minimal_subset(candidates, lambda some: all(follows(c, some) for c in candidates if c not in some))
    for claim in proved:
        discovered.conjectures.append(Conjecture(name, module.name.location, claim.name, True, "inductive"))
    if proved:
        discovered.calls.append(AddInvariant(module=name, predicates=tuple(claim.name for claim in proved)))
    others = [
        claim._replace(claim=claim.claim._replace(site=-2 - n)) for n, claim in enumerate(guesses) if claim not in kept
    ]
    run = run_from_start(program, replace(command, checked=tuple(others)), DEPTH, budget, False)
    shown: list[Property] = []
    for claim in others:
        if len(shown) >= _MOST_UNPROVED or follows(claim, [*proved, *shown]):
            continue
        is_broken = run.is_possible(run.failures[claim.claim.site])
        excludes_bad = any(follows(mark._replace(claim=_negated(mark.claim)), [claim]) for mark in marks)
        if is_broken is False or (states.bad and excludes_bad):
            shown.append(claim)
            remark = BROKEN_BY_A_RUN if is_broken else f"holds to depth {DEPTH}"
            discovered.conjectures.append(Conjecture(name, module.name.location, claim.name, False, remark))


def _negated(claim: Claim) -> Claim:
    return claim._replace(condition=claim.condition._replace(op=Op.NOT, args=(claim.condition,), value=None))
