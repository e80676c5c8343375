"""Turns a control block into verification commands."""

from collections.abc import Sequence
from dataclasses import replace

from obligato.core.codes import Code
from obligato.core.messages import listing
from obligato.languages.uclid.semantics.calls import CallGraph
from obligato.languages.uclid.semantics.expressions import Typer
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import Block, Column, Command, Property
from obligato.languages.uclid.semantics.scope import Scope
from obligato.languages.uclid.semantics.sites import SiteKind
from obligato.languages.uclid.semantics.statements import MOST_TRACES, Statements
from obligato.languages.uclid.semantics.types import INTEGER, UNKNOWN
from obligato.languages.uclid.syntax import ast
from obligato.syntax.trees import Node

_DEEPEST = 10_000
# This says which properties each command takes: the plain ones (False), the temporal ones (True), or both.
_BOUNDED = {"bmc": (False, True), "unroll": (False,), "bmc_noLTL": (False,), "bmc_LTL": (True,)}
_ON_RESULTS = ("print_cex", "print_cex_json", "dump_cex_vcds")
_ARGUMENT_COUNTS = {"check": 0, "print_results": 0, "clear_context": 0, "print_module": 0, "print": 1}
_ARGUMENT_COUNTS |= {"set_solver_option": 2, "synthesize_invariant": 0}
_COMMANDS = (*_BOUNDED, "induction", "verify", *_ON_RESULTS, *_ARGUMENT_COUNTS)
_PROVING = (*_BOUNDED, "induction", "verify")
# These could bear on a result.
_NOT_CARRIED_OUT = {
    "set_solver_option": "Obligato chooses the options of its solver, so this has no effect",
    "synthesize_invariant": "this has no effect: 'obligato invariants' looks for invariants",
}
# These only ask for output.
_NOT_WRITTEN = {
    "print": "Obligato does not print this",
    "print_module": "Obligato does not print the module",
    "print_cex_json": "Obligato writes no file for this: use --format json",
    "dump_cex_vcds": "Obligato writes no file for this",
}


class Control:
    """Reads one control block into `commands`, and reports its problems."""

    def __init__(self, scope: Scope, nodes: Sequence[Node]) -> None:
        self.scope = scope
        self.commands: list[Command] = []
        self.macros: dict[str, Block] = {}
        self.labelled: dict[str, int | None] = {}
        """For each named result, this is the position of its command, or None if it made none."""
        self.unused_macros: dict[str, Node] = {}
        for node in nodes:
            if isinstance(node, ast.Command):
                self._read(node)
            elif isinstance(node, ast.AssignMacro):
                self._assign_macro(node)
        for name in list(self.unused_macros):
            self._warn_of_unused_macro(name)

    def _assign_macro(self, node: ast.AssignMacro) -> None:
        scope, name = self.scope, node.name
        statements = Statements(Typer(scope, "in a macro"), in_macro=True)
        if not statements.named(scope, name, "macro"):
            return
        self._warn_of_unused_macro(name.text)
        self.macros[name.text], self.unused_macros[name.text] = statements.block(node.body), name
        module = scope.module
        recursive = CallGraph(module, module.macros | self.macros).recursive
        for procedure in module.procedures.values():
            # Its contract would be proved from itself.
            if procedure in recursive:
                scope.error(
                    Code.RECURSION, name, f"with this body, {procedure.name} calls itself, which is not allowed"
                )
                break

    def _warn_of_unused_macro(self, name: str) -> None:
        if node := self.unused_macros.pop(name, None):
            self.scope.warn(Code.IGNORED, node, f"no bmc, induction or verify runs with this body of {name}")

    def _read(self, node: ast.Command) -> None:
        scope, head, arguments = self.scope, node.head, node.arguments
        name, label = head.name, head.label.text if isinstance(head, ast.Labelled) else ""
        count = len(self.commands)
        if name.text not in _COMMANDS:
            scope.unknown(name, "command", _COMMANDS, "use bmc(k), induction or verify(procedure)")
        elif isinstance(head, ast.OnResult) and head.result.text not in self.labelled:
            scope.unknown(head.result, "result", self.labelled, f"name one, as in '{head.result.text} = bmc(3);'")
        elif name.text in _ON_RESULTS:
            self._choose_columns(head, arguments)
        elif name.text == "verify":
            self._verify(node, label, arguments)
        elif name.text in _BOUNDED or name.text == "induction":
            self._unroll(node, name, label, arguments)
        elif len(arguments) != _ARGUMENT_COUNTS[name.text]:
            scope.error(Code.COMMAND, node, f"{name.text} takes {_ARGUMENT_COUNTS[name.text] or 'no'} arguments")
        if name.text in _COMMANDS:
            self._warn_of_ignored_parts(node, name)
        if label:
            self.labelled[label] = count if len(self.commands) > count else None

    def _warn_of_ignored_parts(self, node: ast.Command, name: Node) -> None:
        scope, head = self.scope, node.head
        if name.text in _NOT_CARRIED_OUT:
            scope.warn(Code.IGNORED, name, _NOT_CARRIED_OUT[name.text])
        elif name.text in _NOT_WRITTEN:
            scope.inform(Code.IGNORED, name, _NOT_WRITTEN[name.text])
        if name.text in _PROVING and isinstance(head, ast.OnResult):
            scope.warn(Code.IGNORED, head.result, f"{name.text} takes no earlier result, so this has no effect")
        if name.text not in _PROVING and node.option_list:
            scope.warn(Code.IGNORED, node.option_list, f"{name.text} takes no options, so these have no effect")

    def _add(self, node: Node, command: Command) -> None:
        site = self.scope.site(SiteKind.COMMAND, command.label, node)
        self.unused_macros.clear()
        self.commands.append(replace(command, site=site, macros=tuple(self.macros.items())))

    def _verify(self, node: ast.Command, label: str, arguments: list[Node]) -> None:
        argument = arguments[0] if len(arguments) == 1 else None
        if not isinstance(argument, ast.Name) or node.option_list:
            self.scope.error(Code.COMMAND, node, "write verify(procedure), with a procedure of this module")
        elif not self.scope.has((name := argument.token).text, "procedure"):
            self.scope.unknown(name, "procedure", self.scope.names_of("procedure"), "it must be one of this module")
        else:
            self._add(node, Command("verify", _labelled(label, f"verify_{name.text}"), 0, procedure=name.text))

    def _unroll(self, node: ast.Command, name: Node, label: str, arguments: list[Node]) -> None:
        """Add a bounded search or an induction."""
        inducts, depth = name.text == "induction", 1
        if arguments or not inducts:
            least = 1 if inducts else 0
            bound = Typer(self.scope, "in a command").infer(arguments[0], INTEGER) if len(arguments) == 1 else None
            if bound and bound.type == UNKNOWN:
                return
            if (
                not bound
                or bound.op is not Op.LITERAL
                or bound.type != INTEGER
                or not least <= bound.number <= _DEEPEST
            ):
                self.scope.error(Code.COMMAND, node, f"write {name.text}(k), with a number from {least} to {_DEEPEST}")
                return
            depth = bound.number
        chosen = self._options(name, node.options, ("properties", "pre", "assumptions") if inducts else ("properties",))
        kinds = _BOUNDED.get(name.text, (False,))
        fitting = [stated for stated in self.scope.module.properties if stated.temporal in kinds]
        checked = [stated for stated in fitting if stated in chosen.get("properties", fitting)]
        assumed = [stated for stated in fitting if not chosen or any(stated in some for some in chosen.values())]
        if inducts:
            self._add(
                node, Command("induction", _labelled(label, "induction"), 0, depth, tuple(checked), tuple(assumed))
            )
        else:
            self._add(node, Command("bmc", label or name.text, 0, depth, tuple(checked)))

    def _options(
        self, command: Node, options: Sequence[ast.Option], allowed: tuple[str, ...]
    ) -> dict[str, list[Property]]:
        """Return the properties that each option of the command lists."""
        properties = {stated.name: stated for stated in self.scope.module.properties}
        chosen: dict[str, list[Property]] = {}
        for option in options:
            key = option.name
            if key.text not in allowed or not option.value_list:
                self.scope.error(Code.COMMAND, key, f"expected {listing((f'{word} = […]' for word in allowed), 'or')}")
                continue
            for value in option.values:
                if isinstance(value, ast.Name) and value.token.text in properties:
                    stated = properties[value.token.text]
                    chosen.setdefault(key.text, []).append(stated)
                    if stated.temporal not in _BOUNDED.get(command.text, (False,)):
                        which = "no LTL properties" if stated.temporal else "only LTL properties"
                        self.scope.warn(Code.IGNORED, value, f"{command.text} takes {which}, so it leaves this out")
                else:
                    self.scope.unknown(value.token if isinstance(value, ast.Name) else value, "property", properties)
        return chosen

    def _choose_columns(self, head: ast.CommandName, arguments: list[Node]) -> None:
        """Give a command the expressions that a `print_cex` of its result asks to see."""
        if not isinstance(head, ast.OnResult):
            self.scope.error(Code.COMMAND, head, f"name the result, as in 'v = bmc(3); v.{head.name.text};'")
            return
        index = self.labelled[head.result.text]
        procedure = self.scope.module.procedures.get(self.commands[index].procedure) if index is not None else None
        names = {v.local.name: v for v in (*procedure.parameters, *procedure.results)} if procedure else {}
        typer, columns = Typer(self.scope, "in a command", names, traces=MOST_TRACES), []
        for argument in arguments:
            with self.scope.leniently(argument, "this is not shown"):
                expression = typer.infer(argument)
            if all(part.type != UNKNOWN and part.op is not Op.INVALID for part in expression.walk()):
                columns.append(Column(" ".join(self.scope.findings.text(argument).split()), expression))
        if index is not None and head.name.text != "dump_cex_vcds":
            self.commands[index] = replace(self.commands[index], columns=(*self.commands[index].columns, *columns))


def _labelled(label: str, name: str) -> str:
    return f"{label}: {name}" if label else name
