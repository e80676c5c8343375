"""Finds the loops and calls of which a command knows only what their invariants and contracts say."""

from obligato.languages.uclid.checks.plan import statements_of
from obligato.languages.uclid.semantics.program import Command, Procedure, Program, While


def summaries_used(program: Program, command: Command) -> list[While | Procedure]:
    """Return those loops and procedures.

    A procedure with no body does not count, since its contract is all that there is to it.
    """
    reached = statements_of(program, command)
    loops = [statement for statement, _ in reached if isinstance(statement, While)]
    return [*loops, *(callee for _, callee in reached if callee and not callee.inline and callee.body.statements)]
