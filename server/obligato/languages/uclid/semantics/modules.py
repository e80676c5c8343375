"""Checks the modules of a model, in order."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from obligato.core.codes import Code
from obligato.core.messages import listing
from obligato.core.problems import Note
from obligato.languages.uclid.semantics import lints
from obligato.languages.uclid.semantics.calls import DEEPEST_CALLS, CallGraph
from obligato.languages.uclid.semantics.declarations import declare_all
from obligato.languages.uclid.semantics.effects import written
from obligato.languages.uclid.semantics.expressions import Typer
from obligato.languages.uclid.semantics.operators import whole_number
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import Block, Claim, Instance, Procedure, Property
from obligato.languages.uclid.semantics.scope import Findings, Scope, describe
from obligato.languages.uclid.semantics.sites import SiteKind
from obligato.languages.uclid.semantics.statements import MOST_TRACES, Statements, claim
from obligato.languages.uclid.semantics.types import UNKNOWN
from obligato.languages.uclid.syntax import ast
from obligato.syntax.trees import Node

_MOST_INSTANCES = 10_000
_MODIFIABLE = ("var", "output", "sharedvar", "instance")
_Kind = TypeVar("_Kind", bound=Node)
_Named = TypeVar("_Named", bound=ast.Named)
_Code = TypeVar("_Code", bound=ast.Code)


def check_modules(modules: Sequence[ast.Module], findings: Findings) -> None:
    """Check each module. Modules of one name are one module, at the place of the first."""
    parts: dict[str, list[ast.Module]] = {}
    for module in modules:
        parts.setdefault(module.name.text, []).append(module)
    findings.later_modules = set(parts)
    for name, pieces in parts.items():
        findings.later_modules.remove(name)
        scope = Scope(name, findings)
        for node in (node for piece in pieces for node in piece.declarations):
            if not isinstance(node, ast.ImportModule):
                scope.declarations.append(node)
            elif other := scope.built_on(node.module):
                # What the other has imported twice is taken once, or a chain of such modules would double at each.
                imported = dict.fromkeys(other.declarations)
                scope.declarations += [part for part in imported if not isinstance(part, ast.Init | ast.Next)]
            else:
                findings.excuses_all.add(name)
        _check_module(scope, pieces)
        findings.modules[name] = scope
        for member in scope.names_of("member"):
            findings.enum_homes.setdefault(member, name)


def _check_module(scope: Scope, pieces: Sequence[ast.Module]) -> None:
    declare_all(scope)
    for symbol in list(scope.symbols.values()):
        scope.meaning(symbol, symbol.node)

    def of_kind(kind: type[_Kind]) -> list[_Kind]:
        return [node for node in scope.declarations if isinstance(node, kind)]

    def first(kind: type[_Named]) -> list[_Named]:
        """Return the declarations of this kind, but for those whose name was taken."""
        return [node for node in of_kind(kind) if scope.symbols[node.name.text].node is node.name]

    module = scope.module
    for instance in first(ast.Instance):
        _check_instance(scope, instance)
    for macro in first(ast.Macro):
        module.macros[macro.name.text] = Statements(Typer(scope, "in a macro"), in_macro=True).block(macro.body)
    procedures = {module.procedures[node.name.text]: node for node in first(ast.Procedure)}
    for procedure, node in procedures.items():
        _check_procedure(scope, procedure, node)
    calls = CallGraph(module, module.macros)
    for procedure, node in procedures.items():
        _check_effects(scope, procedure, node, calls)
    starts = {init: Statements(Typer(scope, "in 'init'")).block(init.body) for init in of_kind(ast.Init)}
    inits = (init for piece in pieces for init in _first_of(scope, piece.declaration_list.of_kind(ast.Init)))
    module.init = Block(tuple(starts[init] for init in inits))
    in_next = Typer(scope, "in what 'next' assigns or tests", primes=True)
    steps = {step: Statements(in_next).block(step.body) for step in of_kind(ast.Next)}
    for step in _first_of(scope, of_kind(ast.Next)):
        module.next = steps[step]
    lints.instances(scope, first(ast.Instance))
    for stated in of_kind(ast.Claim):
        _check_claim(scope, stated)
    for signature in of_kind(ast.Signature):
        if isinstance(signature, ast.Synthesis | ast.Grammar):
            _check_synthesis(scope, signature)


def _first_of(scope: Scope, blocks: Sequence[_Code]) -> Sequence[_Code]:
    """Return the one `init` or `next` that UCLID5 runs, if there is any, and warn of the others."""
    for node in blocks[1:]:
        message = f"only the first '{node.kind}' of a module is used: move these statements there"
        keyword = Node("", node.path, node.start, node.start + len(node.kind))
        scope.warn(Code.DUPLICATE, keyword, message)
        if node.body.statements:
            scope.site(SiteKind.DROPPED_BLOCK, f"block '{node.kind}'", keyword)
    return blocks[:1]


def _check_instance(scope: Scope, node: ast.Instance) -> None:
    """Check the ports of an instance, and add it to the module."""
    inner = scope.meaning(scope.symbols[node.name.text], node.name)
    if not inner:
        return
    before, scope.instance_count = scope.instance_count, scope.instance_count + inner.instance_count + 1
    if max(before, inner.instance_count) <= _MOST_INSTANCES < scope.instance_count:
        scope.error(
            Code.LIMIT, node.name, f"with those inside them, a module has at most {_MOST_INSTANCES:,} instances"
        )
    instance = scope.module.instances[node.name.text] = Instance(inner.module, {})
    ports = {
        name: variable for name, variable in inner.module.variables.items() if variable.kind not in ("var", "const")
    }
    scope.distinct([port.name for port in node.ports], "port")
    for name, value in ((port.name, port.value) for port in node.ports):
        if not (port := ports.get(name.text)):
            scope.unknown(name, f"input, output or shared variable of {inner.module.name}", ports, "declare it there")
        elif value:
            typer = Typer(scope, "on an output or shared variable", primes=port.kind == "input", past=False)
            bound = typer.expect(value, port.type, f"port {name.text}", tuples=True)
            plain = bound.op is Op.STATE and len(bound.path) == 1
            if port.kind == "input" or (plain and scope.module.variables[bound.path[0]].kind != "input"):
                instance.ports[name.text] = bound
            elif bound.type != UNKNOWN:
                scope.error(
                    Code.PORT, value, f"{name.text} is {describe(port.kind)}: bind it to the plain name of a 'var'"
                )
    given = {port.name.text for port in node.ports if port.value}
    if unbound := [name for name, port in ports.items() if port.kind == "sharedvar" and name not in given]:
        scope.error(
            Code.PORT, node.name, f"every shared variable must be bound: add {listing(f'{n} : (…)' for n in unbound)}"
        )


def _check_procedure(scope: Scope, procedure: Procedure, node: ast.Procedure) -> None:
    names = {variable.local.name: variable for variable in (*procedure.parameters, *procedure.results)}
    typer = Typer(scope, "in a procedure", names, traces=MOST_TRACES)
    before = replace(typer, place="in 'requires'", past=False)
    procedure.requires = tuple(
        claim(before, clause.condition, SiteKind.PRECONDITION, "precondition", procedure.name)
        for clause in node.requires
    )
    procedure.ensures = tuple(
        claim(typer, clause.condition, SiteKind.POSTCONDITION, "postcondition", procedure.name)
        for clause in node.ensures
    )
    procedure.body = Statements(typer, frozenset(procedure.parameters)).block(node.body)
    for stated in (*procedure.requires, *procedure.ensures):
        if len(stated.copies) == 1 or stated.copies != tuple(range(len(stated.copies))):
            where = scope.findings.sites[stated.site].location
            at = Node("", where.path, *where.span)
            scope.error(Code.TYPE, at, "a relational clause compares at least two traces, numbered from 1 without gaps")


def _check_effects(scope: Scope, procedure: Procedure, node: ast.Procedure, calls: CallGraph) -> None:
    """Check that the procedure does not call itself, and changes only what it may."""
    module = scope.module
    for name in node.modified:
        if not scope.has(name.text, *_MODIFIABLE):
            scope.unknown(name, "variable or instance to modify called", scope.names_of(*_MODIFIABLE), "remove it")
    if procedure in calls.recursive:
        scope.error(Code.RECURSION, node.name, f"{procedure.name} calls itself, which is not allowed: use a loop")
    elif calls.depths[procedure] == DEEPEST_CALLS + 1:
        scope.error(Code.LIMIT, node.name, f"the calls of {procedure.name} nest more than {DEEPEST_CALLS} deep")
    if calls.depths[procedure] > DEEPEST_CALLS:
        # The error is reported here, or at a procedure that this one leads to.
        return
    changed = written(procedure.body, module, module.macros, {procedure})
    kinds = ("instance",) if scope.findings.infer_modifies else ("instance", "var", "output")
    if unlisted := [n for n in changed if n not in procedure.modifies and scope.has(n, *kinds)]:
        advice = f"add 'modifies {', '.join(unlisted)};' before its body"
        notes = [Note(scope.symbols[name].node.location, f"{name} is declared here") for name in unlisted[:1]]
        scope.error(Code.MODIFIES, node.name, f"{procedure.name} changes {listing(unlisted)}: {advice}", *notes)


def _check_claim(scope: Scope, node: ast.Claim) -> None:
    """Check a property or an axiom, and add it to the module."""
    is_axiom, traces = isinstance(node, ast.Axiom | ast.Hyperaxiom), 0
    if isinstance(node, ast.Hyperinvariant | ast.Hyperaxiom):
        traces = whole_number(node.traces.text[:20])
        if not 1 <= traces <= MOST_TRACES:
            scope.error(Code.TYPE, node.traces, f"expected a number of traces from 1 to {MOST_TRACES}")
            return
    tags = node.tags if isinstance(node, ast.Property) else []
    for tag in tags:
        if tag.text != "LTL":
            scope.warn(Code.IGNORED, tag, f"'{tag.text}' has no effect: the only tag of a property is LTL")
    temporal = any(tag.text == "LTL" for tag in tags)
    typer = Typer(scope, "in an axiom" if is_axiom else "in a property", traces=traces, temporal=temporal)
    names = [node.label.text] if node.label else []
    if not is_axiom:
        kind, word = SiteKind.PROPERTY, "hyperproperty" if traces else "property"
    elif scope.findings.text(node).startswith("assume"):
        kind, word = SiteKind.ASSUMPTION, "assumption"
    else:
        kind, word = SiteKind.AXIOM, node.kind
    stated: Claim = claim(typer, node.condition, kind, " ".join([word, *names]))._replace(copies=tuple(range(traces)))
    if temporal:
        lints.timeless(scope, node.condition, stated.condition)
    if is_axiom:
        scope.module.axioms.append(stated)
    else:
        scope.module.properties.append(Property(names[0], stated, temporal))


def _check_synthesis(scope: Scope, node: ast.Synthesis | ast.Grammar) -> None:
    """Check the types in a synthesis function or a grammar. Neither is ever run."""
    typer, _ = Typer(scope, "in a synthesis declaration", past=False).binding(scope.typed_names(node.parameters))
    if isinstance(node, ast.Synthesis):
        if node.grammar and not scope.has(node.grammar.name.text, "grammar"):
            scope.warn(Code.IGNORED, node.grammar.name, f"this module has no grammar '{node.grammar.name.text}'")
        for goal in node.goals:
            typer.condition(goal)
            scope.site(SiteKind.SYNTHESIS_GOAL, f"postcondition of {node.name.text}", goal)
        return
    productions = node.productions
    typer, symbols = typer.binding([(production.name, scope.type(production.type)) for production in productions])
    for production, symbol in zip(productions, symbols, strict=True):
        for term in (term for term in production.terms if not isinstance(term, ast.AnyOfType)):
            typer.expect(term, symbol.type, f"a term of {production.name.text}")
