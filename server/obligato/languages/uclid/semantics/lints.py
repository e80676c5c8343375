"""Warns where UCLID5 surprises its users."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from obligato.core.codes import Code
from obligato.core.edits import insertion
from obligato.core.problems import QuickFix
from obligato.languages.uclid.semantics.effects import targets_of, within, written
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import TEMPORAL, Advance, Expression
from obligato.languages.uclid.semantics.scope import Scope
from obligato.languages.uclid.semantics.types import UNKNOWN
from obligato.languages.uclid.syntax import ast
from obligato.syntax.trees import Node

# This is how tightly each operator binds in most languages. In UCLID5 they are on one level.
_USUAL_BINDING = {"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "%": 6, "%_u": 6}


def _bracketing(title: str, first: Node, last: Node) -> QuickFix:
    return QuickFix(title, (insertion(first.path, first.start, "("), insertion(last.path, last.end, ")")))


def _sign_of(node: Node) -> str:
    return node.sign.text if isinstance(node, ast.Binary) else ""


def grouping(scope: Scope, node: ast.Binary) -> None:
    """Warn of `a && b || c` and the like, which UCLID5 groups to the right."""
    right = node.right
    if not isinstance(right, ast.Binary):
        return
    outer, inner = node.sign.text, right.sign.text
    if outer in _USUAL_BINDING and inner in _USUAL_BINDING and _USUAL_BINDING[inner] < _USUAL_BINDING[outer]:
        actual, usual = f"a {outer} (b {inner} c)", f"(a {outer} b) {inner} c"
        fixes = [_bracketing(f"Keep the meaning: {actual}", right, right)]
        # Brackets from here are right only if no operator before it binds as tightly.
        text, end = scope.findings.project.sources[node.path].text, node.start
        while text[end - 1].isspace():
            end -= 1
        if not text.endswith((outer, "%", "%_u"), 0, end):
            fixes.append(_bracketing(f"Change the meaning: {usual}", node, right.left))
        scope.warn(Code.GROUPING, node.sign, f"UCLID5 reads a {outer} b {inner} c as {actual}: add parentheses", *fixes)


def compares_first(scope: Scope, sign: Node, operands: list[Node]) -> bool:
    """Report `x % m == z`, which UCLID5 reads as `x % (m == z)`, and return whether this is such a case."""
    if sign.text not in ("%", "%_u", "&", "|", "^") or _sign_of(operands[-1])[:1] not in ("=", "!", "<", ">"):
        return False
    message = f"UCLID5 compares before it applies '{sign.text}': write (a {sign.text} b) == c"
    if sign.text in ("&", "|"):
        message += ", or '&&' and '||' for Booleans"
    scope.error(Code.TYPE, sign, message)
    return True


def instances(scope: Scope, nodes: Sequence[ast.Instance]) -> None:
    """Warn of the instances that the module's `next` overwrites, or never steps."""
    statements = list(within(scope.module.next, {}))
    primed = {target.path[0] for one in statements for target in targets_of(one) if target.op is Op.PRIMED}
    stepped = {one.instance for one in statements if isinstance(one, Advance)}
    for node in nodes:
        _shared_writes(scope, node, primed)
        if node.name.text not in stepped:
            _idle_instance(scope, node)


def _shared_writes(scope: Scope, node: ast.Instance, primed: Collection[str]) -> None:
    """Warn of a variable that both an instance and its parent write in `next`. UCLID5 drops the instance's write."""
    module = scope.module
    if not (instance := module.instances.get(node.name.text)):
        return
    inner = instance.module
    changed = written(inner.next, inner, inner.macros)
    for port in node.ports:
        bound = instance.ports.get(port.name.text)
        if bound and port.name.text in changed and bound.op is Op.STATE and bound.path[0] in primed:
            name = bound.path[0]
            message = f"'next' assigns {name}' too, so UCLID5 drops all that {node.name.text} writes to {name}"
            scope.warn(Code.SHARED_WRITE, port, f"{message}: Obligato keeps it in the steps that do not assign {name}'")


def _idle_instance(scope: Scope, node: ast.Instance) -> None:
    """Warn of an instance that has a `next` and is never stepped. Any invariant of its first state then holds."""
    name = node.name.text
    instance = scope.module.instances.get(name)
    # A module with no `next` may be there to be imported, and a syntax error may have swallowed the step.
    is_complete = scope.module.next.statements or scope.module.name == "main"
    is_complete = is_complete and name not in scope.findings.excused
    if instance and instance.module.next.statements and is_complete:
        message = f"nothing steps {name}, so its 'next' never runs: add 'next ({name});' to 'next'"
        scope.warn(Code.IDLE_INSTANCE, node.name, message)


def timeless(scope: Scope, node: Node, formula: Expression) -> None:
    """Warn of an LTL property that has no temporal operator."""
    if not any(part.op in TEMPORAL or part.type == UNKNOWN for part in formula.walk()):
        message = "with no temporal operator, this speaks only of step 0: write G(…) for all steps"
        scope.warn(Code.FIRST_STEP_ONLY, node, message)


def arms_after_default(scope: Scope, case: ast.Case) -> None:
    for arm, following in pairwise(case.arms):
        if isinstance(arm.condition, ast.Default):
            scope.warn(Code.IGNORED, following.condition, "this arm never runs, since 'default' comes before it")
            return
