"""Checks statements, and turns their parse trees into typed statements."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from obligato.core.codes import Code
from obligato.core.messages import counted
from obligato.core.source import Location, Span
from obligato.languages.uclid.semantics import lints, program
from obligato.languages.uclid.semantics.effects import root_of
from obligato.languages.uclid.semantics.expressions import Typer
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import (
    BROKEN,
    DEEPEST_EXPANSION,
    Block,
    Claim,
    Expression,
    Procedure,
    Statement,
)
from obligato.languages.uclid.semantics.schedule import scheduled
from obligato.languages.uclid.semantics.scope import Scope, describe
from obligato.languages.uclid.semantics.sites import SiteKind
from obligato.languages.uclid.semantics.types import INTEGER, UNKNOWN, Bits, fits
from obligato.languages.uclid.syntax import ast
from obligato.syntax.trees import Node

_LONGEST_LOOP = 10_000
MOST_TRACES = 64
_NOTHING = Block()


def claim(typer: Typer, node: Node, kind: SiteKind, name: str, owner: str = "", at: Node | None = None) -> Claim:
    """Type a condition, and give it a site."""
    condition = typer.condition(node)
    copies = sorted({part.number for part in condition.walk() if part.op is Op.TRACE}) if typer.traces else []
    return Claim(typer.scope.site(kind, name, at or node, owner), condition, tuple(copies))


def _unfolded(expression: Expression) -> Expression:
    """Return the body of a define that has no parameters, and any other expression as it is."""
    return _unfolded(expression.define.body) if expression.op is Op.DEFINE and not expression.args else expression


@dataclass(frozen=True)
class Statements:
    """Checks statements by the rules of one place in a module."""

    typer: Typer
    read_only: frozenset[Expression] = frozenset()
    in_macro: bool = False
    depth: int = 0
    """So many blocks, and earlier arms of a `case`, are around this place."""

    @property
    def scope(self) -> Scope:
        return self.typer.scope

    @property
    def _in_next(self) -> bool:
        return self.typer.primes

    @property
    def _values(self) -> Typer:
        """Return the typer for what is assigned and tested, as against claimed."""
        return replace(self.typer, past=not self._in_next, traces=0)

    def block(self, node: ast.Block, site: int | None = None) -> Block:
        typer, variables = self.typer.binding(self.scope.typed_names(node.locals))
        inner = replace(self, typer=typer, depth=self.depth + 1)
        nodes = node.statements
        pairs = [(child, inner._statement(child)) for child in nodes]
        for index, (child, statement) in enumerate(pairs):
            if isinstance(statement, program.Assume):
                sites, span = self.scope.findings.sites, Span(child.end, child.end)
                # In `next`, what is written after it may run before it.
                if child is not nodes[-1] and not self._in_next:
                    span = Span(nodes[index + 1].start, nodes[-1].end)
                sites[statement.claim.site] = sites[statement.claim.site]._replace(shadow=Location(node.path, span))
        statements = scheduled(self.scope, pairs) if self._in_next else [statement for _, statement in pairs]
        return Block(tuple(statements), variables, site)

    def _branch(self, node: ast.Block | None) -> Block:
        if not node:
            return _NOTHING
        return self.block(node, self.scope.site(SiteKind.CODE, "branch", node) if node.statements else None)

    def _refuse(self, node: Node, message: str, code: Code = Code.NOT_ALLOWED) -> Statement:
        self.scope.error(code, node, message)
        return _NOTHING

    def _statement(self, node: Node) -> Statement:
        match node:
            case ast.Block():
                if self._in_next:
                    self._refuse(node, "'next' can hold no bare block: remove these braces")
                return self.block(node)
            case ast.Assignment():
                return self._assignment(node)
            case ast.Assert():
                return program.Assert(claim(self.typer, node.condition, SiteKind.ASSERTION, "assertion", at=node))
            case ast.Assume():
                typer = replace(self.typer, traces=MOST_TRACES)
                return program.Assume(claim(typer, node.condition, SiteKind.ASSUMPTION, "assumption", at=node))
            case ast.Havoc():
                target = self._writable(node.name, self.typer.name(node.name))
                return program.Havoc(
                    target._replace(op=Op.PRIMED) if self._in_next and target.op is Op.STATE else target
                )
            case ast.If():
                condition = self._values.condition(node.condition) if node.has_test else None
                return program.If(condition, self._branch(node.body), self._branch(node.otherwise))
            case ast.Case():
                return self._case(node)
            case ast.For():
                return self._for_loop(node)
            case ast.While():
                return self._while_loop(node)
            case ast.Call():
                return self._call(node)
            case ast.Step():
                if not self._in_next:
                    return self._refuse(node, "an instance is stepped only in 'next'")
                return program.Advance(node.name.text) if self.named(self.scope, node.name, "instance") else _NOTHING
            case ast.Paste():
                if self._in_next or self.in_macro:
                    return self._refuse(
                        node, "a macro is used only in 'init' or a procedure; is an assignment missing?"
                    )
                return program.Paste(node.name.text) if self.named(self.scope, node.name, "macro") else _NOTHING
            case ast.Hole():
                return self._refuse(node, "fill this hole with a statement", Code.HOLE)
        return _NOTHING

    def _case(self, node: ast.Case) -> Statement:
        """Turn a `case` into nested `if` statements."""
        if self.depth + len(node.arms) > DEEPEST_EXPANSION:
            message = f"counting each arm as a level, this nests more than {DEEPEST_EXPANSION:,} deep: split it"
            return self._refuse(Node("", node.path, node.start, node.start + len("case")), message, Code.LIMIT)
        lints.arms_after_default(self.scope, node)
        tests = [self._values.condition(arm.condition) if arm.has_test else program.TRUE for arm in node.arms]
        bodies = [replace(self, depth=self.depth + index)._branch(arm.body) for index, arm in enumerate(node.arms)]
        rest = _NOTHING
        for test, body in zip(reversed(tests), reversed(bodies), strict=True):
            rest = Block((program.If(test, body, rest),))
        return rest

    def _while_loop(self, node: ast.While) -> Statement:
        if self._in_next:
            self._refuse(node.condition, "'next' can hold no 'while': move it to a procedure")
        kind, invariants = SiteKind.LOOP_INVARIANT, node.invariants
        on_entry = tuple(claim(self.typer, part, kind, "loop invariant (entry)") for part in invariants)
        sites = [self.scope.site(kind, "loop invariant (iteration)", part) for part in invariants]
        on_iteration = tuple(first._replace(site=site) for first, site in zip(on_entry, sites, strict=True))
        condition = self._values.condition(node.condition)
        body = self._branch(node.body)
        round_site = self.scope.site(SiteKind.CODE, "round", node.condition)
        exit_site = self.scope.site(SiteKind.CODE, "exit", node.condition)
        return program.While(condition, on_entry, on_iteration, body, round_site, exit_site)

    def named(self, owner: Scope, name: Node, kind: str) -> bool:
        """Return whether the module has a usable symbol of that name and kind, and report a name that it lacks."""
        symbol = owner.symbols.get(name.text)
        if not symbol or symbol.kind != kind:
            self.scope.unknown(name, kind, owner.names_of(kind), f"declare it with '{kind}'")
            return False
        return kind != "instance" or name.text in owner.module.instances

    def _writable(self, name: Node, variable: Expression) -> Expression:
        """Return the variable, or report that it cannot be assigned."""
        symbol = self.scope.symbols.get(name.text) if variable.op is not Op.LOCAL else None
        if variable in self.read_only:
            return self.typer.fail(
                name, f"'{name.text}' is read-only here: copy it to a local variable", Code.READ_ONLY
            )
        if symbol and symbol.kind not in ("var", "output", "sharedvar") and variable.type != UNKNOWN:
            message = f"'{name.text}' is {describe(symbol.kind)}, so it cannot be changed: declare it with 'var'"
            return self.typer.fail(name, message, Code.READ_ONLY)
        return variable

    def _target(self, node: Node) -> Expression:
        """Type the left side of an assignment."""
        steps, part = list[type[ast.Postfix]](), node
        while isinstance(part, ast.Postfix):
            steps.append(type(part))
            part = part.whole
        name, typer = ast.root_of(node), self._values
        symbol = self.scope.symbols.get(name.text)
        if symbol and symbol.kind == "instance" and name.text not in typer.locals:
            return typer.fail(node, "only an instance can change its own state: use a port, or call its procedure")
        variable = self._writable(name, typer.name(name))
        if variable.type == UNKNOWN:
            return BROKEN
        if steps == [ast.Primed]:
            return typer.primed(ast.Primed.in_place_of(node, name))
        if (self._in_next and variable.op is Op.STATE) or ast.Primed in steps:
            update = "…"
            if ast.Member in steps:
                update = f"{name.text}[f := …]"
            elif ast.Select in steps:
                update = f"{name.text}[i -> …]"
            return typer.fail(node, f"'next' assigns the whole new value: write {name.text}' = {update}", Code.PRIME)
        if len(steps) > 1 and set(steps) != {ast.Member}:
            return typer.fail(node, "a target has one index, or only fields: write a[i] = a[i][f := …]", Code.SYNTAX)
        return typer.infer(node)

    def _assignment(self, node: ast.Assignment) -> Statement:
        targets, nodes = tuple(map(self._target, node.targets)), node.values
        if len(targets) != len(nodes):
            return self._refuse(
                node, f"this gives {counted(len(nodes), 'value')} to {counted(len(targets), 'variable')}", Code.TYPE
            )
        self._once_each(node.target_list, targets)
        roles = (f"a value for {self.scope.findings.text(target)}" for target in node.targets)
        values = (self._values.expect(n, t.type, role, True) for n, t, role in zip(nodes, targets, roles, strict=True))
        return program.Assign(targets, tuple(values), self.scope.site(SiteKind.CODE, "assignment", node))

    def _once_each(self, node: Node, targets: Sequence[Expression]) -> None:
        """Report a statement that assigns one variable twice."""
        whole = [target for target in targets if target is root_of(target) and target.type != UNKNOWN]
        if len(set(whole)) < len(whole):
            self._refuse(node, "this names one variable twice", Code.TWO_WRITERS)

    def _for_loop(self, node: ast.For) -> Statement:
        low, high = map(_unfolded, self.typer.alike((node.low, node.high), "like the first bound, this"))
        type_ = self.scope.type(node.index.type) if isinstance(node.index, ast.TypedIndex) else low.type
        typer, (index,) = self.typer.binding([(node.index.name, type_)])
        body = replace(self, typer=typer, read_only=self.read_only | {index}).block(node.body)
        if UNKNOWN in (low.type, high.type):
            return _NOTHING
        if (
            low.op is not Op.LITERAL
            or high.op is not Op.LITERAL
            or not (low.type == INTEGER or isinstance(low.type, Bits))
        ):
            culprit = node.high if low.op is Op.LITERAL else node.low
            return self._refuse(culprit, "a bound must be a literal integer or bit-vector: use 'while' otherwise")
        if not fits(low.type, type_) or not 0 <= high.number - low.number < _LONGEST_LOOP:
            return self._refuse(node.low, f"the bounds must be {type_}, in order, and less than {_LONGEST_LOOP} apart")
        return program.For(index, range(low.number, high.number + 1), body)

    def _call(self, node: ast.Call) -> Statement:
        path, name = node.callee.instances, node.callee.name
        targets = tuple(map(self._target, node.targets))
        owner = self.scope
        for instance in path:
            if not self.named(owner, instance, "instance"):
                return _NOTHING
            owner = owner.meaning(owner.symbols[instance.text], instance)
        if not self.named(owner, name, "procedure"):
            return _NOTHING
        callee: Procedure = owner.meaning(owner.symbols[name.text], name)
        wanted = [parameter.type for parameter in callee.parameters]
        arguments = self._values.arguments(node.argument_list, node.arguments, wanted, name.text, True)
        if len(targets) != len(callee.results):
            return self._refuse(
                name,
                f"{name.text} returns {counted(len(callee.results), 'value')}, and each needs a variable",
                Code.TYPE,
            )
        for written, target, result in zip(node.targets, targets, callee.results, strict=True):
            if not fits(result.type, target.type, True):
                self._refuse(written, f"this is {target.type}, but {name.text} returns {result.type} here", Code.TYPE)
        self._once_each(node, targets)
        return program.Call(tuple(instance.text for instance in path), name.text, arguments, targets)
