"""Orders the statements of a block of `next`, so that x' is written before it is read."""

from collections.abc import Sequence

from obligato.core.codes import Code
from obligato.core.messages import listing
from obligato.core.problems import Note
from obligato.languages.uclid.semantics.effects import expressions_of, frame_of, targets_of, within
from obligato.languages.uclid.semantics.program import Advance, Assign, Call, Expression, For, Module, Statement
from obligato.languages.uclid.semantics.scope import Scope
from obligato.syntax.trees import Node

# A variable's name, or the number and name of a local one.
Written = str | tuple[int, str]


def writes(unit: Statement, module: Module) -> dict[Written, None]:
    found: list[Written] = []
    for statement in within(unit, {}):
        found += [
            t.value if t.op == "local" else t.value[0] for t in targets_of(statement) if t.op in ("local", "primed")
        ]
        if isinstance(statement, Call) and not statement.instances:
            found += [
                n
                for n in frame_of(module.procedures[statement.procedure], module, module.macros)
                if n in module.variables
            ]
        elif isinstance(statement, Advance):
            inner, ports = module.instances[statement.instance]
            found += [
                e.value[0] for port, e in ports.items() if inner.variables[port].kind == "output" and e.op == "state"
            ]
    return dict.fromkeys(found)


def primed_reads(unit: Statement, module: Module) -> dict[str, None]:
    read: list[Expression] = []
    for statement in within(unit, {}):
        read += (
            module.instances[statement.instance].ports.values()
            if isinstance(statement, Advance)
            else expressions_of(statement)
        )
    return {part.value[0]: None for expression in read for part in expression.walk() if part.op == "primed"}


def scheduled(scope: Scope, units: Sequence[tuple[Node, Statement]]) -> list[Statement]:
    writer: dict[Written, int] = {}
    for index, (node, unit) in enumerate(units):
        for variable in writes(unit, scope.module):
            name = variable if isinstance(variable, str) else variable[1]
            if (first := writer.setdefault(variable, index)) != index:
                message = f"'{name}' is written by two statements of one block: join them in one 'if … else' or 'case'"
                scope.error(Code.TWO_WRITERS, node, message, Note(units[first][0].location, "it is also written here"))
            elif isinstance(unit, For) and len(unit.values) > 1 and isinstance(variable, str):
                scope.error(
                    Code.TWO_WRITERS, node, f"'{name}' is written by each round of this loop: move it to a procedure"
                )
    order: dict[int, None] = {}
    waiting: dict[int, str] = {}

    def place(index: int) -> None:
        node, unit = units[index]
        for name in primed_reads(unit, scope.module):
            other, waiting[index] = writer.get(name), name
            if other is None or other in order or (other == index and not isinstance(unit, Assign | Call)):
                continue
            if other in waiting:
                names = listing(f"{waiting[i]}'" for i in list(waiting)[list(waiting).index(other) :])
                scope.error(Code.CYCLE, node, f"the new value of {names} depends on itself: read an old value instead")
            else:
                place(other)
        waiting.pop(index, None)
        order[index] = None

    for index in range(len(units)):
        if index not in order:
            place(index)
    return [units[index][1] for index in order]
