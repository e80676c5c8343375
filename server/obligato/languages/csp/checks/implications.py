"""Finds the implications that an assertion claims, in its formula and in its conditions.

An expression has no `->`, so an implication is also `!a || b`, `x != 1 || b`, `x == 0 || y > 0` or `!(a && !b)`.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from obligato.languages.csp.semantics.program import FALSE, NOWHERE, Context, Implication, Tree, is_truth, size_of, walk
from obligato.languages.csp.semantics.scope import Scope

_Path = tuple[int, ...]


class _Node(NamedTuple):
    """An operator of a formula or of an expression, which differ in their layout."""

    sign: str
    operands: tuple[tuple[int, Tree], ...]
    """Each with its index in the tuple."""
    is_expression: bool


def _node(tree: Tree) -> _Node:
    match tree:
        case ("op", "&&" | "||" as sign, left, right, _):
            return _Node(sign, ((2, left), (3, right)), True)
        case ("not", operand):
            return _Node("!", ((1, operand),), True)
        case ("state" | "!" | "[]" | "<>" | "X" | "U" | "R" | "&&" | "||" | "->" as sign, *operands):
            return _Node(sign, tuple(enumerate(operands, 1)), False)
    return _Node("", (), False)


def implications_in(claim: Tree, sites: Mapping[_Path, int], scope: Scope) -> tuple[Implication, ...]:
    """The claim is a formula or a condition. `sites` has those of a formula's connectives."""
    is_formula = bool(_node(claim).sign) and not _node(claim).is_expression
    copies: dict[tuple[int, Context], list[tuple[_Path, Tree]]] = defaultdict(list)
    pending: list[tuple[Tree, _Path, bool, Context]] = [(claim, (), True, Context.AT_THE_START)]
    while pending:
        tree, path, is_claimed, context = pending.pop()
        node = _node(tree)
        site = int(tree[-1]) if tree[0] == "op" else sites.get(path, -1)
        operands = [(operand, (*path, index)) for index, operand in node.operands]
        if node.sign == "||" and site not in scope.folds:
            operands = _disjuncts(tree, path, scope)
        # What a goal denies is no claim about every run.
        counts = site not in scope.folds and (is_claimed or is_formula)
        if counts and (untriggered := _untriggered(node, [part for part, _ in operands], is_claimed)):
            copies[site, context].append((path, untriggered))
        inner = _context_inside(node.sign, is_claimed, context)
        for place, (operand, operand_path) in reversed(list(enumerate(operands))):
            is_negated = node.sign == "!" or (node.sign == "->" and place == 0)
            pending.append((operand, operand_path, is_claimed != is_negated, inner))
    return tuple(Implication(site, context, tuple(found)) for (site, context), found in copies.items())


def _context_inside(sign: str, is_claimed: bool, context: Context) -> Context:
    if sign in ("!", "state") or sign == ("&&" if is_claimed else "||"):
        return context
    if sign == ("[]" if is_claimed else "<>") and context is not Context.SOMEWHERE:
        return Context.EVERYWHERE
    return Context.SOMEWHERE


def _disjuncts(tree: Tree, path: _Path, scope: Scope) -> list[tuple[Tree, _Path]]:
    node = _node(tree)
    if node.sign != "||" or (node.is_expression and int(tree[-1]) in scope.folds):
        return [(tree, path)]
    return [part for index, operand in node.operands for part in _disjuncts(operand, (*path, index), scope)]


def _untriggered(node: _Node, operands: list[Tree], is_claimed: bool) -> Tree | None:
    """If the node is an implication, return what it comes to when nothing satisfies what follows from its trigger."""
    if not is_claimed:
        # To deny `a && !b` is to claim that a implies b.
        is_implication = node.sign == "&&" and _node(operands[1]).sign == "!" and _node(operands[0]).sign != "!"
        return operands[0] if is_implication else None
    if node.sign == "->":
        return None if operands[1] == ("state", FALSE) else ("!", operands[0])
    if node.sign != "||":
        return None
    denials = [operand for operand in operands if _is_denial(operand)][: len(operands) - 1]
    if not denials and node.is_expression and is_truth(operands[0]) and _is_about_others(operands[0], operands[1:]):
        denials = operands[:1]
    return _any_of(denials, node.is_expression) if denials else None


def _is_denial(tree: Tree) -> bool:
    return _node(tree).sign == "!" or tree[:2] == ("op", "!=")


def _is_about_others(first: Tree, rest: list[Tree]) -> bool:
    """Return whether the first disjunct compares variables that the rest does not read, unlike `x == 0 || x == 1`."""
    return not _node(first).sign and _cells_in(first).isdisjoint(_cells_in(tuple(rest)))


def _cells_in(tree: Tree) -> set[int]:
    cells = set[int]()
    for part in walk(tree):
        if part[0] in ("cell", "row"):
            cells.update(range(part[1], part[1] + (size_of(part) if part[0] == "row" else 1)))
    return cells


def _any_of(parts: list[Tree], is_expression: bool) -> Tree:
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    first, second = _any_of(parts[:half], is_expression), _any_of(parts[half:], is_expression)
    return ("op", "||", first, second, NOWHERE) if is_expression else ("||", first, second)
