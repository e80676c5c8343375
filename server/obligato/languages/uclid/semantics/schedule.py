"""Orders the statements of a block of `next`, so that x' is written before it is read."""

from collections.abc import Iterator, Sequence

from obligato.core.codes import Code
from obligato.core.messages import listing
from obligato.core.problems import Note
from obligato.languages.uclid.semantics.effects import expressions_of, frame_of, targets_of, within
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.payloads import Local
from obligato.languages.uclid.semantics.program import Advance, Assign, Call, Expression, For, Module, Statement
from obligato.languages.uclid.semantics.scope import Scope
from obligato.syntax.trees import Node

# This is the name of a state variable, or a local variable.
Written = str | Local


def _writes(unit: Statement, module: Module) -> dict[Written, None]:
    """Return the variables that a statement of `next` may give a new value, in order."""
    variables: list[Written] = []
    for statement in within(unit, {}):
        for target in targets_of(statement):
            if target.op is Op.LOCAL:
                variables.append(target.local)
            elif target.op is Op.PRIMED:
                variables.append(target.path[0])
        if isinstance(statement, Call) and not statement.instances:
            frame = frame_of(module.procedures[statement.procedure], module, module.macros)
            variables += [name for name in frame if name in module.variables]
        elif isinstance(statement, Advance):
            inner, ports = module.instances[statement.instance]
            for port, bound in ports.items():
                if inner.variables[port].kind == "output" and bound.op is Op.STATE:
                    variables.append(bound.path[0])
    return dict.fromkeys(variables)


def _primed_reads(unit: Statement, module: Module) -> dict[str, None]:
    """Return the variables whose new value a statement of `next` reads, in order."""
    read: list[Expression] = []
    for statement in within(unit, {}):
        if isinstance(statement, Advance):
            read += module.instances[statement.instance].ports.values()
        else:
            read += expressions_of(statement)
    return {part.path[0]: None for expression in read for part in expression.walk() if part.op is Op.PRIMED}


def scheduled(scope: Scope, units: Sequence[tuple[Node, Statement]]) -> list[Statement]:
    """Return the statements in the order in which they run. Report a variable with two writers, and a cycle."""
    writer: dict[Written, int] = {}
    for index, (node, unit) in enumerate(units):
        for variable in _writes(unit, scope.module):
            name = variable if isinstance(variable, str) else variable.name
            first = writer.setdefault(variable, index)
            if first != index:
                message = f"'{name}' is written by two statements of one block: join them in one 'if … else' or 'case'"
                scope.error(Code.TWO_WRITERS, node, message, Note(units[first][0].location, "it is also written here"))
            elif isinstance(unit, For) and len(unit.values) > 1 and isinstance(variable, str):
                scope.error(
                    Code.TWO_WRITERS, node, f"'{name}' is written by each round of this loop: move it to a procedure"
                )
    order: dict[int, None] = {}
    waiting: dict[int, str] = {}

    def place(index: int) -> Iterator[int]:
        """Give a statement its place, and first yield each statement that must have one before it."""
        node, unit = units[index]
        for name in _primed_reads(unit, scope.module):
            other = writer.get(name)
            waiting[index] = name
            if other is None or other in order or (other == index and not isinstance(unit, Assign | Call)):
                continue
            if other in waiting:
                names = listing(f"{waiting[i]}'" for i in list(waiting)[list(waiting).index(other) :])
                scope.error(Code.CYCLE, node, f"the new value of {names} depends on itself: read an old value instead")
            else:
                yield other
        waiting.pop(index, None)
        order[index] = None

    for index in range(len(units)):
        # A chain of statements may be longer than recursion allows.
        unfinished = [] if index in order else [place(index)]
        while unfinished:
            earlier = next(unfinished[-1], None)
            if earlier is None:
                unfinished.pop()
            else:
                unfinished.append(place(earlier))
    return [units[index][1] for index in order]
