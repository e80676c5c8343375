"""Warns of text that has a meaning, but hardly the one that was meant. Each of these slips can make a check pass."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import assert_never

from obligato.core.codes import Code
from obligato.core.messages import counted
from obligato.core.problems import Note, Problem, Severity
from obligato.languages.csp.semantics.formula_trees import (
    TEMPORAL_OPERATORS,
    BinaryFormula,
    EventAtom,
    Formula,
    StateAtom,
    UnaryFormula,
)
from obligato.languages.csp.semantics.program import Assertion, Satisfies
from obligato.languages.csp.semantics.scope import Scope, SymbolKind
from obligato.languages.csp.semantics.value_trees import Number
from obligato.languages.csp.syntax import ast
from obligato.search.formulas import BinaryOperator
from obligato.syntax.trees import Node

_ORDERS = ("<", "<=", ">", ">=")


def lints(
    declarations: Sequence[Node], assertions: Sequence[tuple[ast.Assertion, Assertion]], scope: Scope
) -> list[Problem]:
    """Return the warnings for a model that has no errors."""
    nodes = [node for declaration in declarations for node in declaration.walk()]
    problems = [problem for node in nodes for problem in _in_node(node, scope)]
    if assertions:
        # A file with no assertion may be a part whose partners are elsewhere.
        problems += _unmatched_ends([node for node in nodes if isinstance(node, ast.Communication)], scope)
    for node, assertion in assertions:
        if isinstance(assertion, Satisfies) and any(map(_is_about_the_start, _conjuncts(assertion.formula))):
            message = (
                "a condition outside every temporal operator is tested only in the initial state: is '[]' missing?"
            )
            problems.append(_warning(Code.INITIAL_STATE_ONLY, node.claim, message))
    return problems


def _warning(code: Code, node: Node, message: str, *notes: Note) -> Problem:
    return Problem(code, node.location, message, Severity.WARNING, notes)


def _in_node(node: Node, scope: Scope) -> Iterator[Problem]:
    match node:
        case ast.Local() | ast.Parameter() | ast.Index():
            yield from _shadowing(node, scope)
        case ast.Binary() | ast.Less() | ast.Greater():
            yield from _in_operation(node, scope)
        case ast.Branch() | ast.Loop():
            yield from _in_statement(node.test, node.body)
        case ast.Receive():
            yield from _received_again(node, scope)


def _shadowing(declaration: ast.Named, scope: Scope) -> Iterator[Problem]:
    name = declaration.name
    if (symbol := scope.symbols.get(name.text)) and symbol.kind is SymbolKind.VARIABLE:
        kind = "local variable" if isinstance(declaration, ast.Local) else declaration.kind
        message = f"this {kind} hides the variable {name.text}, which keeps its own value: rename one of the two"
        yield _warning(Code.SHADOWING, name, message, Note(symbol.name.location, "the variable"))


def _in_operation(node: ast.Operation, scope: Scope) -> Iterator[Problem]:
    sign, left, right = ast.sign_of(node), node.left, node.right
    is_equality = sign in ("==", "!=")
    if sign in _ORDERS or (is_equality and _is_plain_number(right, scope)):
        if ast.sign_of(left) in (*_ORDERS, "==", "!="):
            message = "this compares the truth of the first comparison with a number: join two comparisons with '&&'"
            yield _warning(Code.CONDITION_AS_NUMBER, node, message)
        elif isinstance(left, ast.PrefixOperator) and left.sign.text == "!":
            message = "'!' applies only to the left side of this comparison: put the comparison in parentheses"
            yield _warning(Code.CONDITION_AS_NUMBER, node, message)
    if sign in ("&&", "||"):
        for operand in (left, right):
            if _is_plain_number(operand, scope):
                message = "this is a number, so its truth never changes: compare something with it"
                yield _warning(Code.NUMBER_AS_CONDITION, operand, message)


def _is_plain_number(node: Node, scope: Scope) -> bool:
    """Return whether it is written in digits or is a member of an enum, unlike `true` and a named switch."""
    if isinstance(node, ast.Literal):
        return node.token.text.isdecimal()
    symbol = scope.symbols.get(node.token.text) if isinstance(node, ast.Name) else None
    return bool(symbol and isinstance(symbol.declaration, ast.Enum))


def _in_statement(test: Node, body: Node) -> Iterator[Problem]:
    if isinstance(test, ast.Assignment):
        yield _warning(
            Code.ASSIGNMENT_AS_CONDITION, test, "this assigns, and tests the new value: to compare, write '=='"
        )
    elif isinstance(body, ast.Nothing) and not any(
        isinstance(part, ast.Assignment | ast.Increment | ast.Method) for part in test.walk()
    ):
        yield _warning(Code.NO_EFFECT, test, "a ';' follows this condition, so what comes next does not depend on it")


def _received_again(first: ast.Receive, scope: Scope) -> Iterator[Problem]:
    """Warn where a name that an input has bound is matched by a later one, which then waits for the same value."""

    def names(communication: ast.Receive) -> list[str]:
        return [name.text if name else "" for name in map(ast.plain_name_in, communication.fields)]

    fresh = [name for name in names(first) if first in scope.binders.get(name, ())]
    later = first.then
    while fresh and isinstance(later, ast.Step):
        if isinstance(later, ast.Receive) and later.channel.text == first.channel.text and names(later) == names(first):
            message = f"{fresh[0]} has a value already, so this input waits for the same one: to take any, rename it"
            yield _warning(Code.UNMATCHED_INPUT, later.field_list, message)
        later = later.then


def _unmatched_ends(communications: Sequence[ast.Communication], scope: Scope) -> Iterator[Problem]:
    """Warn of inputs and outputs that have no partner. An input takes only a message that has as many fields."""
    sizes: dict[tuple[type[ast.Communication], str], set[int]] = defaultdict(set)
    for use in communications:
        sizes[type(use), use.channel.text].add(len(use.fields))
    for use in communications:
        channel, count = use.channel.text, len(use.fields)
        own, other = ("input", "output") if isinstance(use, ast.Receive) else ("output", "input")
        partners = sizes[ast.Send if isinstance(use, ast.Receive) else ast.Receive, channel]
        needs_partner = isinstance(use, ast.Receive) or not scope.program.channels[channel].capacity
        if needs_partner and count not in partners:
            lack = f"no {other} on {channel} has {counted(count, 'field')}" if partners else f"{channel} has no {other}"
            code = Code.UNMATCHED_INPUT if isinstance(use, ast.Receive) else Code.UNMATCHED_OUTPUT
            yield _warning(code, use.channel, f"{lack}, so this {own} never happens")


def _conjuncts(formula: Formula) -> list[Formula]:
    if isinstance(formula, BinaryFormula) and formula.operator is BinaryOperator.AND:
        return [*_conjuncts(formula.left), *_conjuncts(formula.right)]
    return [formula]


def _is_about_the_start(formula: Formula) -> bool:
    """Return whether the formula only tests variables, outside every temporal operator.

    One that names an event or only constants is left to the search for tautologies and dead triggers.
    """
    match formula:
        case StateAtom():
            return not isinstance(formula.condition, Number)
        case EventAtom():
            return False
        case UnaryFormula():
            operands = [formula.operand]
        case BinaryFormula():
            operands = [formula.left, formula.right]
        case _:
            assert_never(formula)
    return formula.operator not in TEMPORAL_OPERATORS and all(map(_is_about_the_start, operands))
