"""Takes one model from its files to its typed program and its commands."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from obligato.core.codes import Code
from obligato.core.messages import listing
from obligato.core.problems import Problem, Severity
from obligato.core.project import Project
from obligato.core.source import Location, Span
from obligato.languages.uclid.semantics.control import Control
from obligato.languages.uclid.semantics.discovery import Discovery
from obligato.languages.uclid.semantics.effects import is_stateless, is_temporal
from obligato.languages.uclid.semantics.modules import check_modules
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.payloads import Path
from obligato.languages.uclid.semantics.program import (
    DEFAULT_DEPTH,
    Claim,
    Command,
    Expression,
    Module,
    Program,
    Property,
)
from obligato.languages.uclid.semantics.scope import Findings, Scope
from obligato.languages.uclid.semantics.settings import Model
from obligato.languages.uclid.semantics.sites import Site, SiteKind
from obligato.languages.uclid.syntax import ast
from obligato.languages.uclid.syntax.lexer import nested_openings
from obligato.languages.uclid.syntax.parser import parse
from obligato.syntax.trees import Node

_NESTED_COMMENT = "this '/*' is inside a comment, and comments do not nest: is a '*/' missing before it?"


@dataclass(eq=False)
class Lowered:
    """A model after type checking: its problems, and if it has no error, its program and commands."""

    model: Model
    problems: list[Problem]
    sites: list[Site]
    program: Program | None = None
    """This is None if there is any error."""
    commands: list[Command] = field(default_factory=list)
    modules: list[ast.Module] = field(default_factory=list)
    scopes: dict[str, Scope] = field(default_factory=dict)
    controls: dict[str, list[Command]] = field(default_factory=dict)
    """These are the commands of each module's control block."""
    module_sites: dict[str, int] = field(default_factory=dict)

    def program_of(self, name: str) -> Program:
        """Return the program that has that module as its main one. The properties of its instances get new sites."""
        main = self.scopes[name].module
        return Program(main, self._axioms_before[name], tuple(self._instance_properties(main)))

    @cached_property
    def _axioms_before(self) -> dict[str, tuple[Claim, ...]]:
        """Return for each module the axioms of the earlier ones that mention no state."""
        before = {}
        axioms: tuple[Claim, ...] = ()
        for name, scope in self.scopes.items():
            before[name] = axioms
            axioms += tuple(axiom for axiom in scope.module.axioms if is_stateless(axiom.condition))
        return before

    def _instance_properties(self, main: Module) -> Iterator[Property]:
        for path, module in list(main.with_instances())[1:]:
            for stated in module.properties:
                name, site = ".".join((*path, stated.name)), self.sites[stated.claim.site]
                self.sites.append(site._replace(name=site.name.removesuffix(stated.name) + name))
                claim = stated.claim._replace(site=len(self.sites) - 1, condition=_inside(path, stated.claim.condition))
                yield Property(name, claim, stated.temporal, path)


def _inside(path: Path, formula: Expression) -> Expression:
    """Return the formula as it reads in an instance. Temporal operators stay outermost."""
    if is_temporal(formula):
        return formula._replace(args=tuple(_inside(path, part) for part in formula.args))
    return Expression(Op.INSIDE, formula.type, (formula,), path)


def lower(model: Model, project: Project, discovery: Discovery) -> Lowered:
    """Parse and check the files of the model."""
    files, root = [parse(project.sources[path]) for path in model.files], model.files[-1]
    modules = [
        m for file in files for m in file.modules if m.path == root or model.only is None or m.name.text in model.only
    ]
    findings = Findings(project, frozenset().union(*(file.skipped_words for file in files)), model.infer_modifies)
    problems = findings.problems
    problems += [problem for file in files for problem in file.problems]
    problems += [
        Problem(Code.NESTED_COMMENT, Location(path, span), _NESTED_COMMENT, Severity.WARNING)
        for path in model.files
        for span in nested_openings(project.sources[path].text)
    ]
    check_modules(modules, findings)
    controls: dict[str, list[Node]] = defaultdict(list)
    for module in modules:
        if module.control:
            controls[module.name.text] += module.control.commands
    commands = {name: Control(scope, controls[name]).commands for name, scope in findings.modules.items()}
    first_uses = {(name.path, name.text): name for name in sorted(findings.missing_modules, key=lambda n: -n.start)}
    problems += [discovery.unknown_module(name, model) for name in first_uses.values()]
    name = model.main or _default_main(modules, commands)
    lowered = Lowered(model, problems, findings.sites, modules=modules, scopes=findings.modules, controls=commands)
    if name not in findings.modules:
        message = f"there is no module '{name}', only {listing(commands)}" if modules else "this file has no module"
        if modules or not any(problem.is_error for problem in problems):
            problems.append(Problem(Code.NOTHING_TO_CHECK, Location(root, Span(0, 0)), message))
        return lowered
    if any(problem.is_error for problem in problems):
        return lowered
    # A module can be in several parts, and what is said of it is best shown in a file that is reported on.
    for module in sorted(modules, key=lambda module: module.path not in project.given):
        own = module.name.text
        if own not in lowered.module_sites:
            lowered.module_sites[own] = lowered.scopes[own].site(SiteKind.COMMAND, own, module.name)
    lowered.program = lowered.program_of(name)
    properties = tuple(lowered.program.main.properties)
    default = Command("auto", "default", lowered.module_sites[name], DEFAULT_DEPTH, properties)
    lowered.commands = commands[name] or [default]
    return lowered


def _default_main(modules: Sequence[ast.Module], names: Collection[str]) -> str:
    if "main" in names:
        return "main"
    return modules[-1].name.text if modules else ""
