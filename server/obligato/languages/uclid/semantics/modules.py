"""Checks the modules of a model, in order."""

from collections.abc import Sequence
from dataclasses import replace

from obligato.core.codes import Code
from obligato.core.messages import listing
from obligato.core.problems import Note
from obligato.languages.uclid.semantics import lints
from obligato.languages.uclid.semantics.declarations import declare_all
from obligato.languages.uclid.semantics.effects import calls_itself, written
from obligato.languages.uclid.semantics.expressions import Typer
from obligato.languages.uclid.semantics.operators import whole_number
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import Block, Claim, Instance, Procedure, Property
from obligato.languages.uclid.semantics.scope import Findings, Scope, describe
from obligato.languages.uclid.semantics.sites import SiteKind
from obligato.languages.uclid.semantics.statements import MOST_TRACES, Statements, claim
from obligato.languages.uclid.semantics.types import UNKNOWN
from obligato.syntax.trees import Node

_MOST_INSTANCES = 10_000


def check_modules(modules: Sequence[Node], findings: Findings) -> None:
    """Check each module. Modules of one name are one module, at the place of the first."""
    parts: dict[str, list[Node]] = {}
    for module in modules:
        parts.setdefault(module[0].text, []).append(module)
    findings.later_modules = set(parts)
    for name, pieces in parts.items():
        findings.later_modules.remove(name)
        scope = Scope(name, findings)
        for node in (node for piece in pieces for node in piece[1].children):
            if node.kind != "import_module":
                scope.declarations.append(node)
            elif other := scope.other_module(node[0]):
                scope.declarations += [part for part in other.declarations if part.kind not in ("init", "next")]
            else:
                findings.excuses_all.add(name)
        _check_module(scope, pieces)
        findings.modules[name] = scope


def _check_module(scope: Scope, pieces: Sequence[Node]) -> None:
    declare_all(scope)
    for symbol in list(scope.symbols.values()):
        scope.meaning(symbol, symbol.node)

    def of_kind(*kinds: str) -> list[Node]:
        return [node for node in scope.declarations if node.kind in kinds]

    def first(*kinds: str) -> list[Node]:
        """Return the declarations of these kinds, but for those whose name was taken."""
        named = ((node, node.of_kind("NAME")[0]) for node in of_kind(*kinds))
        return [node for node, name in named if scope.symbols[name.text].node is name]

    module = scope.module
    for node in first("instance"):
        _check_instance(scope, node)
    for node in first("macro"):
        module.macros[node[0].text] = Statements(Typer(scope, "in a macro"), in_macro=True).block(node[1])
    procedures = {module.procedures[node[1].text]: node for node in first("procedure")}
    for procedure, node in procedures.items():
        _check_procedure(scope, procedure, node)
    for procedure, node in procedures.items():
        _check_effects(scope, procedure, node)
    starts = {node: Statements(Typer(scope, "in 'init'")).block(node[0]) for node in of_kind("init")}
    module.init = Block(tuple(starts[node] for piece in pieces for node in _first_of(scope, piece[1].of_kind("init"))))
    in_next = Typer(scope, "in what 'next' assigns or tests", primes=True)
    steps = {node: Statements(in_next).block(node[0]) for node in of_kind("next")}
    for node in _first_of(scope, of_kind("next")):
        module.next = steps[node]
    for node in first("instance"):
        lints.shared_writes(scope, node)
        lints.idle_instance(scope, node)
    for node in of_kind("property", "hyperinvariant", "axiom", "hyperaxiom"):
        _check_claim(scope, node)
    for node in of_kind("synthesis", "grammar"):
        _check_synthesis(scope, node)


def _first_of(scope: Scope, blocks: Sequence[Node]) -> Sequence[Node]:
    """Return the one `init` or `next` that UCLID5 runs, if there is any, and warn of the others."""
    for node in blocks[1:]:
        message = f"only the first '{node.kind}' of a module is used: move these statements there"
        keyword = Node("", node.path, node.start, node.start + len(node.kind))
        scope.warn(Code.DUPLICATE, keyword, message)
        if len(node[0].children) > 1:
            scope.site(SiteKind.DROPPED_BLOCK, f"block '{node.kind}'", keyword)
    return blocks[:1]


def _check_instance(scope: Scope, node: Node) -> None:
    """Check the ports of an instance, and add it to the module."""
    inner = scope.meaning(scope.symbols[node[0].text], node[0])
    if not inner:
        return
    before, scope.instance_count = scope.instance_count, scope.instance_count + inner.instance_count + 1
    if max(before, inner.instance_count) <= _MOST_INSTANCES < scope.instance_count:
        scope.error(Code.LIMIT, node[0], f"with those inside them, a module has at most {_MOST_INSTANCES:,} instances")
    instance = scope.module.instances[node[0].text] = Instance(inner.module, {})
    ports = {
        name: variable for name, variable in inner.module.variables.items() if variable.kind not in ("var", "const")
    }
    scope.distinct([port[0] for port in node.of_kind("port")], "port")
    for name, value in (port.children for port in node.of_kind("port")):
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
    given = {port[0].text for port in node.of_kind("port") if port[1]}
    if unbound := [name for name, port in ports.items() if port.kind == "sharedvar" and name not in given]:
        scope.error(
            Code.PORT, node[0], f"every shared variable must be bound: add {listing(f'{n} : (…)' for n in unbound)}"
        )


def _check_procedure(scope: Scope, procedure: Procedure, node: Node) -> None:
    names = {variable.local.name: variable for variable in (*procedure.parameters, *procedure.results)}
    typer = Typer(scope, "in a procedure", names, traces=MOST_TRACES)
    before = replace(typer, place="in 'requires'", past=False)
    procedure.requires = tuple(
        claim(before, clause[0], SiteKind.PRECONDITION, "precondition", procedure.name)
        for clause in node[4].of_kind("requires")
    )
    procedure.ensures = tuple(
        claim(typer, clause[0], SiteKind.POSTCONDITION, "postcondition", procedure.name)
        for clause in node[4].of_kind("ensures")
    )
    procedure.body = Statements(typer, frozenset(procedure.parameters)).block(node[5])
    for stated in (*procedure.requires, *procedure.ensures):
        if len(stated.copies) == 1 or stated.copies != tuple(range(len(stated.copies))):
            where = scope.findings.sites[stated.site].location
            at = Node("", where.path, *where.span)
            scope.error(Code.TYPE, at, "a relational clause compares at least two traces, numbered from 1 without gaps")


def _check_effects(scope: Scope, procedure: Procedure, node: Node) -> None:
    """Check that the procedure does not call itself, and changes only what it may."""
    module = scope.module
    known = list(scope.names_of("var", "output", "sharedvar", "instance"))
    for name in (name for clause in node[4].of_kind("modifies") for name in clause[0].children):
        if name.text not in known:
            scope.unknown(name, "variable or instance to modify called", known, "remove it")
    if calls_itself(procedure, module, module.macros):
        scope.error(Code.RECURSION, node[1], f"{procedure.name} calls itself, which is not allowed: use a loop")
    changed = written(procedure.body, module, module.macros, {procedure})
    kinds = ("instance",) if scope.findings.infer_modifies else ("instance", "var", "output")
    if unlisted := [n for n in changed if n not in procedure.modifies and n in scope.names_of(*kinds)]:
        advice = f"add 'modifies {', '.join(unlisted)};' before its body"
        notes = [Note(scope.symbols[name].node.location, f"{name} is declared here") for name in unlisted[:1]]
        scope.error(Code.MODIFIES, node[1], f"{procedure.name} changes {listing(unlisted)}: {advice}", *notes)


def _check_claim(scope: Scope, node: Node) -> None:
    """Check a property or an axiom, and add it to the module."""
    is_axiom, traces = node.kind.endswith("axiom"), 0
    if node.kind.startswith("hyper"):
        traces = whole_number(node[0].text[:20])
        if not 1 <= traces <= MOST_TRACES:
            scope.error(Code.TYPE, node[0], f"expected a number of traces from 1 to {MOST_TRACES}")
            return
    tags = node[0].children if node.kind == "property" and node[0] else []
    for tag in tags:
        if tag.text != "LTL":
            scope.warn(Code.IGNORED, tag, f"'{tag.text}' has no effect: the only tag of a property is LTL")
    temporal = any(tag.text == "LTL" for tag in tags)
    typer = Typer(scope, "in an axiom" if is_axiom else "in a property", traces=traces, temporal=temporal)
    names = [name.text for name in node.of_kind("NAME")]
    if not is_axiom:
        kind, word = SiteKind.PROPERTY, "hyperproperty" if traces else "property"
    elif scope.findings.text(node).startswith("assume"):
        kind, word = SiteKind.ASSUMPTION, "assumption"
    else:
        kind, word = SiteKind.AXIOM, node.kind
    stated: Claim = claim(typer, node[-1], kind, " ".join([word, *names]))._replace(copies=tuple(range(traces)))
    if temporal:
        lints.timeless(scope, node[-1], stated.condition)
    if is_axiom:
        scope.module.axioms.append(stated)
    else:
        scope.module.properties.append(Property(names[0], stated, temporal))


def _check_synthesis(scope: Scope, node: Node) -> None:
    """Check the types in a synthesis function or a grammar. Neither is ever run."""
    typer, _ = Typer(scope, "in a synthesis declaration", past=False).binding(scope.typed_names(node[1].children))
    if node.kind == "synthesis":
        if node[3] and node[3][0].text not in scope.names_of("grammar"):
            scope.warn(Code.IGNORED, node[3][0], f"this module has no grammar '{node[3][0].text}'")
        for goal in node[4].children:
            typer.condition(goal)
            scope.site(SiteKind.SYNTHESIS_GOAL, f"postcondition of {node[0].text}", goal)
        return
    productions = node.of_kind("production")
    typer, symbols = typer.binding([(production[0], scope.type(production[1])) for production in productions])
    for production, symbol in zip(productions, symbols, strict=True):
        for term in (term for term in production.children[2:] if term.kind not in ("BAR", "any_of_type")):
            typer.expect(term, symbol.type, f"a term of {production[0].text}")
