"""Proposes fixes for static errors: misspelt names, wrong types, missing `modifies` and misplaced primes."""

from collections.abc import Iterator

from obligato.core.codes import Code
from obligato.core.problems import Problem
from obligato.core.tasks import Budget
from obligato.languages.uclid.repair.editable import EditableModel
from obligato.languages.uclid.repair.functions import AddModifies
from obligato.languages.uclid.repair.outline import Outline
from obligato.languages.uclid.repair.retyping import Constraints
from obligato.languages.uclid.repair.static_functions import Change, CorrectPrime, Declaration, RepairTypes
from obligato.languages.uclid.semantics.effects import written
from obligato.languages.uclid.syntax import ast
from obligato.repair.functions import Plan, corrections, place_of

_COMPOUND = (
    ast.Application,
    ast.Member,
    ast.Select,
    ast.Store,
    ast.Update,
    ast.Slice,
    ast.Binary,
    ast.Prefix,
    ast.Trace,
    ast.Tuple,
)


def static_fixes_for(model: EditableModel, problem: Problem, budget: Budget) -> Iterator[Plan]:
    """Yield the plans that may remove the problem."""
    yield from corrections(problem, model.project)
    path, span = problem.location
    text = model.project.sources[path][span]
    around = (
        (o, m) for o in model.outlines for m in o.lowered.modules if m.path == path and m.start <= span.start < m.end
    )
    for outline, module in list(around)[:1]:
        scope = outline.lowered.scopes[module.name.text]
        if problem.code is Code.MODIFIES:
            procedure, own = scope.module.procedures[text], scope.module
            changed = written(procedure.body, own, own.macros, {procedure})
            names = [
                n for n in changed if n not in procedure.modifies and n in scope.names_of("instance", "var", "output")
            ]
            yield (AddModifies(module=own.name, procedure=text, variables=tuple(names)),)
        elif problem.code is Code.PRIME:
            yield (CorrectPrime(**place_of(problem.location, model.project), primed=not text.endswith("'")),)
        else:
            yield from ((call,) for call in dict.fromkeys(_retypings(outline, module.name.text, budget)))
            yield from _hole_at(outline, module, problem)


def _hole_at(outline: Outline, module: ast.Module, problem: Problem) -> Iterator[Plan]:
    """Yield a hole for a fault that is not in the choice of a type, such as a wrong number of arguments."""
    start, end = problem.location.span
    inside = [node for node in module.find_all(*_COMPOUND) if node.start <= start and end <= node.end]
    if inside and problem.code is not Code.HOLE:
        node = inside[-1]
        change = Change(**place_of(node.location, outline.project), old=outline.text(node), new="??")
        yield (RepairTypes(module=module.name.text, changes=(change,)),)


def _retypings(outline: Outline, module: str, budget: Budget) -> Iterator[RepairTypes]:
    """Yield the smallest retyping of all, and the smallest that leaves the declared types alone."""
    scope, problems = outline.lowered.scopes[module], list(outline.lowered.problems)
    assigned = {name for node in scope.declarations for name in outline.assigned(node)}
    # A name that is close to a declared one is more likely misspelt than missing.
    unknown = {
        outline.project.sources[p.location.path][p.location.span]: p.similar_names
        for p in problems
        if p.code is Code.UNKNOWN_IDENTIFIER
    }
    for keeps_declarations in (False, True):
        retyping = Constraints(scope, keeps_declarations).solve(budget.share(0.3))
        outline.lowered.problems[:] = problems
        if not retyping:
            continue
        changes = [
            Change(
                **place_of(node.location, outline.project),
                old=outline.text(node),
                new=new,
                is_type=isinstance(node, ast.AnyType),
            )
            for node, new in retyping.changes
        ]
        declarations = [
            Declaration(kind="var" if name in assigned else "input", name=name, type=type_)
            for name, type_ in retyping.declarations
            if name in unknown and (name in assigned or not unknown[name])
        ]
        if changes or declarations:
            yield RepairTypes(module=module, changes=tuple(changes), declarations=tuple(declarations))
