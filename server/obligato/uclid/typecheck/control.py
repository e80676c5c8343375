"""Turns a control block into verification commands."""

from collections.abc import Sequence
from dataclasses import replace

from obligato.core.prose import listing
from obligato.core.trees import Node
from obligato.uclid.program import Block, Column, Command, Property
from obligato.uclid.typecheck.expressions import Typer
from obligato.uclid.typecheck.scope import Scope
from obligato.uclid.typecheck.statements import MOST_TRACES, Statements
from obligato.uclid.types import INTEGER, UNKNOWN

DEEPEST = 10_000
# Which properties each takes: the plain ones (False), the temporal ones (True), or both.
BOUNDED = {"bmc": (False, True), "unroll": (False,), "bmc_noLTL": (False,), "bmc_LTL": (True,)}
ON_RESULTS = ("print_cex", "print_cex_json", "dump_cex_vcds")
ARGUMENT_COUNTS = {"check": 0, "print_results": 0, "clear_context": 0, "print_module": 0, "print": 1}
ARGUMENT_COUNTS |= {"set_solver_option": 2, "synthesize_invariant": 0}
COMMANDS = (*BOUNDED, "induction", "verify", *ON_RESULTS, *ARGUMENT_COUNTS)


class Control:
    def __init__(self, scope: Scope, nodes: Sequence[Node]) -> None:
        self.scope = scope
        self.commands: list[Command] = []
        self.macros: dict[str, Block] = {}
        self.labelled: dict[str, int | None] = {}
        for node in nodes:
            if node.kind == "command":
                self.read(node)
            elif node.kind == "assign_macro":
                statements = Statements(Typer(scope, "in a macro"), in_macro=True)
                if statements.named(scope, node[1], "macro"):
                    self.macros[node[1].text] = statements.block(node[2])

    def read(self, node: Node) -> None:
        scope, head, arguments = self.scope, node[0], node[2].children if node[2] else []
        name, label = head[-1], head[0].text if head.kind == "labelled" else ""
        count = len(self.commands)
        if name.text not in COMMANDS:
            scope.unknown(name, "command", COMMANDS, "use bmc(k), induction or verify(procedure)")
        elif head.kind == "on_result" and head[0].text not in self.labelled:
            scope.unknown(head[0], "result", self.labelled, f"name one, as in '{head[0].text} = bmc(3);'")
        elif name.text in ON_RESULTS:
            self.choose_columns(head, arguments)
        elif name.text == "verify":
            self.verify(node, label, arguments)
        elif name.text in BOUNDED or name.text == "induction":
            self.unroll(node, name, label, arguments)
        elif len(arguments) != ARGUMENT_COUNTS[name.text]:
            scope.error("command", node, f"{name.text} takes {ARGUMENT_COUNTS[name.text] or 'no'} arguments")
        if label:
            self.labelled[label] = count if len(self.commands) > count else None

    def add(self, node: Node, command: Command) -> None:
        site = self.scope.site(command.label, node)
        self.commands.append(replace(command, site=site, macros=tuple(self.macros.items())))

    def verify(self, node: Node, label: str, arguments: list[Node]) -> None:
        procedures = self.scope.names_of("procedure")
        if len(arguments) != 1 or arguments[0].kind != "name" or node[1]:
            self.scope.error("command", node, "write verify(procedure), with a procedure of this module")
        elif (name := arguments[0][0]).text not in procedures:
            self.scope.unknown(name, "procedure", procedures, "it must be one of this module")
        else:
            self.add(
                node, Command("verify", f"{label}: " * bool(label) + f"verify_{name.text}", 0, procedure=name.text)
            )

    def unroll(self, node: Node, name: Node, label: str, arguments: list[Node]) -> None:
        inducts, depth = name.text == "induction", 1
        if arguments or not inducts:
            bound = Typer(self.scope, "in a command").infer(arguments[0], INTEGER) if len(arguments) == 1 else None
            if not bound or bound.op != "literal" or bound.type != INTEGER or not inducts <= bound.value <= DEEPEST:
                if not bound or bound.type != UNKNOWN:
                    self.scope.error(
                        "command", node, f"write {name.text}(k), with a number from {int(inducts)} to {DEEPEST}"
                    )
                return
            depth = bound.value
        chosen = self.options(node[1], ("properties", "pre", "assumptions") if inducts else ("properties",))
        kinds = BOUNDED.get(name.text, (False,))
        fitting = [stated for stated in self.scope.module.properties if stated.temporal in kinds]
        checked = [stated for stated in fitting if stated in chosen.get("properties", fitting)]
        assumed = [stated for stated in fitting if not chosen or any(stated in some for some in chosen.values())]
        if inducts:
            self.add(
                node,
                Command(
                    "induction", f"{label}: " * bool(label) + "induction", 0, depth, tuple(checked), tuple(assumed)
                ),
            )
        else:
            self.add(node, Command("bmc", label or name.text, 0, depth, tuple(checked)))

    def options(self, node: Node | None, allowed: tuple[str, ...]) -> dict[str, list[Property]]:
        properties = {stated.name: stated for stated in self.scope.module.properties}
        chosen: dict[str, list[Property]] = {}
        for key, values in (option.children for option in node.children) if node else ():
            if key.text not in allowed or not values:
                self.scope.error("command", key, f"expected {listing((f'{word} = […]' for word in allowed), 'or')}")
                continue
            for value in values.children:
                if value.kind == "name" and value[0].text in properties:
                    chosen.setdefault(key.text, []).append(properties[value[0].text])
                else:
                    self.scope.unknown(value[0] if value.kind == "name" else value, "property", properties)
        return chosen

    def choose_columns(self, head: Node, arguments: list[Node]) -> None:
        if head.kind != "on_result":
            self.scope.error("command", head, f"name the result, as in 'v = bmc(3); v.{head[-1].text};'")
            return
        index = self.labelled[head[0].text]
        procedure = self.scope.module.procedures.get(self.commands[index].procedure) if index is not None else None
        names = {v.value[1]: v for v in (*procedure.parameters, *procedure.results)} if procedure else {}
        typer, columns = Typer(self.scope, "in a command", names, traces=MOST_TRACES), []
        for argument in arguments:
            with self.scope.leniently(argument, "this is not shown"):
                expression = typer.infer(argument)
            if all(part.type != UNKNOWN and part.op for part in expression.walk()):
                columns.append(Column(" ".join(self.scope.findings.text(argument).split()), expression))
        if index is not None and head[-1].text != "dump_cex_vcds":
            self.commands[index] = replace(self.commands[index], columns=(*self.commands[index].columns, *columns))
