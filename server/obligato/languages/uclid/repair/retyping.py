"""Finds the fewest changes that make a module type-check, by MaxSMT.

Each declaration and expression gets an unknown type, among those that the module mentions. The rules of the checker are
hard constraints, and that a piece of text stays as it is, is a soft one. The checker has the last word.
"""

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import z3

from obligato.core.tasks import Budget
from obligato.languages.uclid.semantics.builtins import NAMES
from obligato.languages.uclid.semantics.expressions import Typer
from obligato.languages.uclid.semantics.operators import FOR_BOOLEANS, LOGICAL, operator_for, result_of, whole_number
from obligato.languages.uclid.semantics.scope import Scope
from obligato.languages.uclid.semantics.types import (
    BOOLEAN,
    INTEGER,
    REAL,
    Array,
    Bits,
    Record,
    Type,
    is_unknown,
    parts_of,
)
from obligato.languages.uclid.syntax import ast
from obligato.syntax.trees import Node, Rule

# One change is about ten. A hole costs more, since it throws text away.
_LITERAL, _OPERATOR, _DECLARATION, _HOLE = 10, 10, 12, 25
_STEPS = 20_000_000
SWAPS = {**FOR_BOOLEANS, "&&": "&", "||": "|", "!": "~"}
_CALLED = ("define", "function", "constructor", "tester")
_HOLDING_EXPRESSIONS = (
    ast.Block,
    ast.Contract,
    ast.Clause,
    ast.Assignment,
    ast.Call,
    ast.Branching,
    ast.Case,
    ast.For,
    ast.LoopInvariants,
)
Unknown = Any
"""An unknown is a Z3 integer, which is the position of a type in `Constraints.types`."""
Names = Mapping[str, Unknown]


class Retyping(NamedTuple):
    changes: list[tuple[Node, str]]
    declarations: list[tuple[str, str]]
    """These are the names that were not declared, with their types."""


def _respelt(text: str, wanted: Type) -> str | None:
    """Return the literal with the same value in another type, or None if there is none."""
    digits = {"true": "1", "false": "0"}.get(text) or re.sub(r"(bv[0-9]+|\.0+)$", "", text)
    value = whole_number(digits) if re.fullmatch(r"[0-9]+|0[xb]\w+", digits) else None
    if value is None or (isinstance(wanted, Bits) and value >> wanted.width):
        return None
    if wanted == BOOLEAN:
        return {0: "false", 1: "true"}.get(value)
    if isinstance(wanted, Bits):
        return f"{value}{wanted}"
    if wanted == REAL:
        return f"{value}.0"
    return str(value) if wanted == INTEGER else None


class Constraints:
    """The typing rules of one module, as a MaxSMT problem."""

    def __init__(self, scope: Scope, keeps_declarations: bool) -> None:
        self.scope, self.keeps_declarations, self.context = scope, keeps_declarations, z3.Context()
        self.solver = z3.Optimize(ctx=self.context)
        self.types = list(dict.fromkeys([BOOLEAN, INTEGER, REAL, *self._mentioned()]))
        self.always = z3.BoolVal(True, self.context)
        self.options: list[tuple[Node, Any, Callable[[Any], str]]] = []
        """Each option is a place that may change, when it does, and its new text in a solution."""
        self.undeclared: dict[str, Unknown] = {}
        self.declared: dict[Node, Unknown] = {}
        self.signatures: dict[str, tuple[list[Unknown], list[Unknown]]] = {}
        self.globals: dict[str, Unknown] = {}
        self._read_module()

    def _mentioned(self) -> Iterator[Type]:
        """Yield the types that the module mentions, and their parts."""
        nodes = [node for declaration in self.scope.declarations for node in declaration.walk()]
        types = [self.scope.type(node) for node in nodes if isinstance(node, ast.AnyType)]
        types += [Typer(self.scope, "").literal(node).type for node in nodes if node.kind in ("BITS", "FLOAT")]
        for type_ in types:
            types += parts_of(type_)
            if not is_unknown(type_):
                yield type_

    def _unknown(self) -> Unknown:
        unknown = z3.FreshInt(ctx=self.context)
        # One number more stands for any type that the module does not mention.
        self.solver.add(unknown >= 0, unknown <= len(self.types))
        return unknown

    def _known(self, type_: Type) -> Unknown:
        return z3.IntVal(self.types.index(type_), self.context) if type_ in self.types else self._unknown()

    def _among(self, unknown: Unknown, test: Callable[[Type], object]) -> Any:
        """Return the constraint that the unknown is one of the types that pass the test."""
        return z3.Or([z3.Not(self.always), *(unknown == index for index, own in enumerate(self.types) if test(own))])

    def _option(self, node: Node, weight: int, text: Callable[[Any], str]) -> Any:
        """Let the node change at a cost, and return the Boolean that says whether it does."""
        changed = z3.FreshBool(ctx=self.context)
        self.solver.add_soft(z3.Not(changed), weight)
        self.options.append((node, changed, text))
        return changed

    def _declaration(self, node: Node) -> Unknown:
        if node not in self.declared:
            written = self.scope.type(node, True)
            is_hole = isinstance(node, ast.PrimitiveType) and node.token.kind == "HOLE"
            unknown = self.declared[node] = self._unknown()
            if is_hole:
                self.options.append((node, self.always, lambda model: self._spelt(unknown, model, only=True)))
            elif self.keeps_declarations or not isinstance(node, ast.PrimitiveType):
                self.solver.add(unknown == self._known(written))
            else:
                changed = self._option(node, _DECLARATION, lambda model: self._spelt(unknown, model))
                self.solver.add(changed == (unknown != self._known(written)), unknown < len(self.types))
        return self.declared[node]

    def _group(self, groups: Sequence[ast.TypedNames]) -> dict[str, Unknown]:
        return {name.text: self._declaration(group.type) for group in groups for name in group.names}

    def _read_module(self) -> None:
        nodes = self.scope.declarations
        self.globals |= self._group([node for node in nodes if isinstance(node, ast.Variables)])
        for node in nodes:
            if isinstance(node, ast.Define | ast.Function):
                parameters = list(self._group(node.parameters).values())
                self.signatures[node.name.text] = parameters, [self._declaration(node.type)]
            elif isinstance(node, ast.Procedure):
                parameters = list(self._group(node.parameters).values())
                self.signatures[node.name.text] = parameters, list(self._group(node.results).values())
        for node in nodes:
            names = {n: t for part in node.of_kind(ast.Parameters) for n, t in self._group(part.groups).items()}
            if isinstance(node, ast.Define):
                self._expect(node.body, self._declaration(node.type), names)
            elif isinstance(node, ast.Claim):
                self._expect(node.condition, self._known(BOOLEAN), names)
            elif isinstance(node, ast.Code):
                self._statement(node, names)

    def _statement(self, node: Node, names: Names) -> None:
        match node:
            case ast.Block():
                names = {**names, **self._group(node.locals)}
            case ast.For():
                index = (
                    self._declaration(node.index.type) if isinstance(node.index, ast.TypedIndex) else self._unknown()
                )
                names = {**names, node.index.name.text: index}
                for bound in (node.low, node.high):
                    self._expect(bound, index, names)
            case ast.Assignment():
                for target, value in node.pairs:
                    self._expect(value, self._written(target, names, self.always), names)
            case ast.Call() if node.callee.name.text in self.signatures and not node.callee.instances:
                parameters, results = self.signatures[node.callee.name.text]
                for argument, wanted in zip(node.arguments, parameters, strict=False):
                    self._expect(argument, wanted, names)
                for target, result in zip(node.targets, results, strict=False):
                    self.solver.add(self._written(target, names, self.always) == result)
            case ast.Clause() | ast.Branching(has_test=True):
                self._expect(node.condition, self._known(BOOLEAN), names)
            case ast.LoopInvariants():
                for condition in node.conditions:
                    self._expect(condition, self._known(BOOLEAN), names)
        for child in node.of_kind(*_HOLDING_EXPRESSIONS):
            self._statement(child, names)

    def _expect(self, node: Node, wanted: Unknown, names: Names, live: Any = None) -> None:
        """Require the expression to have the wanted type, or to become a hole.

        `live` says that no hole has taken the place of the text around it.
        """
        live = self.always if live is None else live
        if not isinstance(node, ast.Bracketed):
            size = sum(not part.children for part in node.walk())
            live = z3.And(live, z3.Not(self._option(node, _HOLE + size, lambda _: "??")))
        own = self._written(node, names, live)
        # A tuple may stand for a record.
        self.solver.add(z3.Implies(live, own == wanted) if not isinstance(node, ast.Tuple) else self.always)

    def _written(self, node: Node, names: Names, live: Any) -> Unknown:
        """Return the type of the expression as it is written, and constrain its parts."""
        result, boolean = self._unknown(), self._known(BOOLEAN)
        match node:
            case ast.Name():
                return self._named(node.token.text, names)
            case ast.Primed():
                return self._named(node.variable.text, names)
            case ast.Literal() if node.token.kind != "STRING":
                return self._literal(node)
            case ast.Bracketed():
                self._expect(node.inner, result, names, live)
            case ast.Trace():
                self._expect(node.whole, result, names, live)
            case ast.Binary() | ast.Prefix() | ast.Between():
                self._operation(node, result, names, live)
            case ast.Conditional():
                for part, wanted in ((node.condition, boolean), (node.then, result), (node.otherwise, result)):
                    self._expect(part, wanted, names, live)
            case ast.Quantified():
                self._expect(node.body, boolean, {**names, **self._group(node.parameters)}, live)
                return boolean
            case ast.Select() | ast.Store() | ast.Slice() | ast.Member():
                self._part_of(node, result, names, live)
            case ast.ConstantArray():
                return self._known(self.scope.type(node.type))
            case ast.Application() if isinstance(node.function, ast.Name) and node.function.token.text not in NAMES:
                parameters, results = self._signature(node.function.token.text) or ([], [result])
                for argument, wanted in zip(node.arguments, parameters, strict=False):
                    self._expect(argument, wanted, names, live)
                return results[0] if results else result
        return result

    def _signature(self, name: str) -> tuple[list[Unknown], list[Unknown]] | None:
        symbol = self.scope.symbols.get(name)
        if name not in self.signatures and symbol and isinstance(symbol.meaning, tuple) and symbol.kind in _CALLED:
            self.signatures[name] = list(map(self._known, symbol.meaning[0])), [self._known(symbol.meaning[1].type)]
        return self.signatures.get(name)

    def _named(self, name: str, names: Names) -> Unknown:
        if name in names or name in self.globals:
            return names[name] if name in names else self.globals[name]
        if not (symbol := self.scope.symbols.get(name)):
            return self.undeclared.setdefault(name, self._unknown())
        type_ = symbol.meaning if symbol.kind == "member" else getattr(symbol.meaning, "type", None)
        return self._known(type_) if type_ else self._unknown()

    def _literal(self, node: ast.Literal) -> Unknown:
        text, own, unknown = node.token.text, Typer(self.scope, "").literal(node.token).type, self._unknown()
        spellings = {type_: new for type_ in self.types if len(text) < 100 and (new := _respelt(text, type_))}
        changed = self._option(node, _LITERAL, lambda model: spellings[self.types[model.eval(unknown, True).as_long()]])
        self.solver.add(z3.If(changed, self._among(unknown, spellings.__contains__), unknown == self._known(own)))
        return unknown

    def _operation(self, node: ast.Binary | ast.Prefix | ast.Between, result: Unknown, names: Names, live: Any) -> None:
        token = node.low_sign if isinstance(node, ast.Between) else node.sign
        operand = self._unknown()
        parts = node.of_kind(Rule)
        if token.text == "++":
            for part in parts:
                own = self._unknown()
                self._expect(part, own, names, live)
                self.solver.add(
                    z3.Implies(live, z3.Or(own == len(self.types), self._among(own, lambda t: isinstance(t, Bits))))
                )
            return

        def fits(sign: str) -> Any:
            sign = "negate" if sign == "-" and isinstance(node, ast.Prefix) else sign
            allowed = self._among(operand, lambda t: t == BOOLEAN if sign in LOGICAL else operator_for(sign, t))
            allowed = allowed if sign in LOGICAL else z3.Or(allowed, operand == len(self.types))
            return z3.And(allowed, result == (self._known(BOOLEAN) if result_of(sign, INTEGER) == BOOLEAN else operand))

        rule = fits(token.text)
        if token.text in SWAPS:
            rule = z3.If(self._option(token, _OPERATOR, lambda _: SWAPS[token.text]), fits(SWAPS[token.text]), rule)
        self.solver.add(z3.Implies(live, rule))
        for part in parts:
            self._expect(part, operand, names, live)

    def _part_of(
        self, node: ast.Select | ast.Store | ast.Slice | ast.Member, result: Unknown, names: Names, live: Any
    ) -> None:
        if (
            isinstance(node, ast.Member)
            and isinstance(node.whole, ast.Name)
            and node.whole.token.text not in {**names, **self.globals}
        ):
            return
        whole, cases = self._written(node.whole, names, live), []
        index_nodes = node.indices if isinstance(node, ast.Select | ast.Store) else []
        indices = [self._unknown() for _ in index_nodes]
        cell = self._unknown() if isinstance(node, ast.Store) else result
        for number, type_ in enumerate(self.types):
            if isinstance(node, ast.Slice) and isinstance(type_, Bits):
                cases.append(z3.And(whole == number, z3.Not(self._among(result, lambda t: not isinstance(t, Bits)))))
            elif isinstance(node, ast.Member) and isinstance(type_, Record) and node.name.text in type_.names:
                cases.append(
                    z3.And(whole == number, result == self._known(type_.types[type_.names.index(node.name.text)]))
                )
            elif indices and isinstance(type_, Array) and len(type_.indices) == len(indices):
                same = [index == self._known(own) for index, own in zip(indices, type_.indices, strict=True)]
                cases.append(z3.And(whole == number, cell == self._known(type_.element), *same))
        if cases or not isinstance(node, ast.Member):
            self.solver.add(z3.Implies(live, z3.Or(whole == len(self.types), *cases)))
        for part, wanted in zip(index_nodes, indices, strict=False):
            self._expect(part, wanted, names, live)
        if isinstance(node, ast.Store):
            self._expect(node.value, cell, names, live)
            self.solver.add(z3.Implies(live, result == whole))

    def _spelt(self, unknown: Unknown, model: Any, only: bool = False) -> str:
        """Spell the type that the solution gives to the unknown.

        With `only`, give a hole unless no other type would do.
        """
        number = model.eval(unknown, True).as_long()
        if only:
            solver = z3.Solver(ctx=self.context)
            solver.add(*self.solver.assertions(), *(c == model.eval(c, True) for _, c, _ in self.options))
            if solver.check(unknown != number, unknown < len(self.types)) != z3.unsat:
                return "??"
        if number == len(self.types):
            return "??"
        type_, symbols = self.types[number], self.scope.symbols
        aliases = [name for name in self.scope.names_of("type") if symbols[name].meaning == type_]
        return aliases[0] if aliases and type_ not in (BOOLEAN, INTEGER, REAL) else str(type_)

    def solve(self, budget: Budget) -> Retyping | None:
        self.solver.set("rlimit", _STEPS)
        self.solver.set("timeout", max(1, int(min(budget.deadline - time.monotonic(), 1e5) * 1000)))
        for unknown in self.undeclared.values():
            self.solver.add_soft(unknown < len(self.types), _HOLE)
        if self.solver.check() != z3.sat:
            return None
        model = self.solver.model()
        changes = [(node, text(model)) for node, changed, text in self.options if z3.is_true(model.eval(changed, True))]
        changes = [(node, text) for node, text in changes if text != self.scope.findings.text(node)]
        return Retyping(changes, [(name, self._spelt(u, model, only=True)) for name, u in self.undeclared.items()])
