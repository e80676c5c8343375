"""One model, from its files to its program and commands."""

from dataclasses import dataclass, field

from obligato.core.problems import Problem
from obligato.core.project import Project
from obligato.core.prose import listing
from obligato.core.source import Location, Span
from obligato.core.trees import Node
from obligato.uclid.discovery import Discovery
from obligato.uclid.effects import is_stateless
from obligato.uclid.plan import DEFAULT_DEPTH
from obligato.uclid.program import Command, Program
from obligato.uclid.settings import Model
from obligato.uclid.text.parser import parse
from obligato.uclid.typecheck.control import Control
from obligato.uclid.typecheck.lints import unchecked_invariants
from obligato.uclid.typecheck.modules import check_modules
from obligato.uclid.typecheck.scope import Findings, Scope, Site


@dataclass(eq=False)
class Lowered:
    model: Model
    problems: list[Problem]
    sites: list[Site]
    program: Program | None = None
    """None if there is any error."""
    commands: list[Command] = field(default_factory=list)
    modules: list[Node] = field(default_factory=list)
    scopes: dict[str, Scope] = field(default_factory=dict)


def lower(model: Model, project: Project, discovery: Discovery) -> Lowered:
    files, root = [parse(project.sources[path]) for path in model.files], model.files[-1]
    modules = [
        m for file in files for m in file.modules if m.path == root or model.only is None or m[0].text in model.only
    ]
    findings = Findings(project, frozenset().union(*(file.skipped_words for file in files)), model.infer_modifies)
    problems = findings.problems
    problems += [problem for file in files for problem in file.problems]
    check_modules(modules, findings)
    commands = {
        name: Control(scope, [node for m in modules if m[0].text == name and m[2] for node in m[2].children]).commands
        for name, scope in findings.modules.items()
    }
    first_uses = {(name.path, name.text): name for name in sorted(findings.missing_modules, key=lambda n: -n.start)}
    problems += [discovery.unknown_module(name, model) for name in first_uses.values()]
    name = model.main or ("main" if "main" in commands else modules[-1][0].text if modules else "")
    lowered = Lowered(model, problems, findings.sites, modules=modules, scopes=findings.modules)
    if not (main := findings.modules.get(name)):
        message = f"there is no module '{name}', only {listing(commands)}" if modules else "this file has no module"
        if modules or not problems:
            problems.append(Problem("nothing-to-check", Location(root, Span(0, 0)), message))
        return lowered
    for node in (node for node in main.declarations if node.kind == "instance"):
        if inner := findings.modules.get(node[1].text):
            unchecked_invariants(main, node, inner)
    if not any(problem.is_error for problem in problems):
        earlier = list(findings.modules.values())[: list(findings.modules).index(name)]
        axioms = [axiom for scope in earlier for axiom in scope.module.axioms if is_stateless(axiom.condition)]
        lowered.program, lowered.commands = Program(main.module, tuple(axioms)), commands[name]
        if not lowered.commands:
            site = main.site("default", next(module[0] for module in modules if module[0].text == name))
            lowered.commands = [Command("auto", "default", site, DEFAULT_DEPTH, tuple(main.module.properties))]
    return lowered
