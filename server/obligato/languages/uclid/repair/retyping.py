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
from obligato.syntax.trees import Node

# One change is about ten. A hole costs more, since it throws text away.
_LITERAL, _OPERATOR, _DECLARATION, _HOLE = 10, 10, 12, 25
_STEPS = 20_000_000
SWAPS = {**FOR_BOOLEANS, "&&": "&", "||": "|", "!": "~"}
TYPE_NODES = ("primitive_type", "named_type", "array_type", "map_type", "enum_type", "record_type", "tuple_type")
_CALLED = ("define", "function", "constructor", "tester")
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
        types = [self.scope.type(node) for node in nodes if node.kind in TYPE_NODES]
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
            is_hole = bool(node.children) and node[0].kind == "HOLE"
            unknown = self.declared[node] = self._unknown()
            if is_hole:
                self.options.append((node, self.always, lambda model: self._spelt(unknown, model, only=True)))
            elif self.keeps_declarations or node.kind != "primitive_type":
                self.solver.add(unknown == self._known(written))
            else:
                changed = self._option(node, _DECLARATION, lambda model: self._spelt(unknown, model))
                self.solver.add(changed == (unknown != self._known(written)), unknown < len(self.types))
        return self.declared[node]

    def _group(self, groups: Sequence[Node]) -> dict[str, Unknown]:
        return {name.text: self._declaration(group[-1]) for group in groups for name in group[-2].children}

    def _read_module(self) -> None:
        nodes = self.scope.declarations
        self.globals |= self._group([node for node in nodes if node.kind == "variables"])
        for node in (node for node in nodes if node.kind in ("define", "function", "procedure")):
            first, *rest = (list(self._group(part.children).values()) for part in node.of_kind("parameters"))
            results = next(iter(rest), []) if node.kind == "procedure" else [self._declaration(node[2])]
            self.signatures[node.of_kind("NAME")[0].text] = first, results
        for node in nodes:
            names = {n: t for part in node.of_kind("parameters") for n, t in self._group(part.children).items()}
            if node.kind == "define":
                self._expect(node[3], self._declaration(node[2]), names)
            elif node.kind in ("property", "axiom", "hyperinvariant", "hyperaxiom"):
                self._expect(node[-1], self._known(BOOLEAN), names)
            elif node.kind in ("init", "next", "procedure", "macro"):
                self._statement(node, names)

    def _statement(self, node: Node, names: Names) -> None:
        if node.kind == "block":
            names = {**names, **self._group(node[0].children)}
        if node.kind == "for":
            index = self._declaration(node[0][1]) if node[0].kind == "typed_index" else self._unknown()
            names = {**names, node[0][0].text: index}
            for bound in node.children[1:3]:
                self._expect(bound, index, names)
        elif node.kind == "assignment":
            for target, value in zip(node[0].children, node[1].children, strict=False):
                self._expect(value, self._written(target, names, self.always), names)
        elif node.kind == "call" and node[1][-1].text in self.signatures and len(node[1].children) == 1:
            parameters, results = self.signatures[node[1][-1].text]
            for argument, wanted in zip(node[2].children, parameters, strict=False):
                self._expect(argument, wanted, names)
            targets = node[0][0].children if node[0] and node[0].children else []
            for target, result in zip(targets, results, strict=False):
                self.solver.add(self._written(target, names, self.always) == result)
        elif node.kind in ("assert", "assume", "requires", "ensures", "if", "arm", "while", "loop_invariants"):
            tests = node.children if node.kind == "loop_invariants" else node.children[:1]
            for test in tests:
                if test.kind not in ("free_choice", "default"):
                    self._expect(test, self._known(BOOLEAN), names)
        inner = ("block", "contract", "requires", "ensures", "assignment", "call", "assert", "assume", "if", "case")
        for child in node.of_kind(*inner, "arm", "for", "while", "loop_invariants"):
            self._statement(child, names)

    def _expect(self, node: Node, wanted: Unknown, names: Names, live: Any = None) -> None:
        """Require the expression to have the wanted type, or to become a hole.

        `live` says that no hole has taken the place of the text around it.
        """
        live = self.always if live is None else live
        if node.kind != "bracketed":
            size = sum(not part.children for part in node.walk())
            live = z3.And(live, z3.Not(self._option(node, _HOLE + size, lambda _: "??")))
        own = self._written(node, names, live)
        # A tuple may stand for a record.
        self.solver.add(z3.Implies(live, own == wanted) if node.kind != "tuple" else self.always)

    def _written(self, node: Node, names: Names, live: Any) -> Unknown:
        """Return the type of the expression as it is written, and constrain its parts."""
        result, boolean = self._unknown(), self._known(BOOLEAN)
        match node.kind:
            case "name" | "primed":
                return self._named((node[0][0] if node[0].children else node[0]).text, names)
            case "literal" if node[0].kind != "STRING":
                return self._literal(node)
            case "bracketed" | "trace":
                self._expect(node[0], result, names, live)
            case "binary" | "prefix" | "between":
                self._operation(node, result, names, live)
            case "conditional":
                for part, wanted in zip(node.children, (boolean, result, result), strict=True):
                    self._expect(part, wanted, names, live)
            case "quantified":
                self._expect(node[-1], boolean, {**names, **self._group(node[1].children)}, live)
                return boolean
            case "select" | "store" | "slice" | "member":
                self._part_of(node, result, names, live)
            case "constant_array":
                return self._known(self.scope.type(node[2]))
            case "application" if node[0].kind == "name" and node[0][0].text not in NAMES:
                parameters, results = self._signature(node[0][0].text) or ([], [result])
                for argument, wanted in zip(node[1].children, parameters, strict=False):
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

    def _literal(self, node: Node) -> Unknown:
        text, own, unknown = node[0].text, Typer(self.scope, "").literal(node[0]).type, self._unknown()
        spellings = {type_: new for type_ in self.types if len(text) < 100 and (new := _respelt(text, type_))}
        changed = self._option(node, _LITERAL, lambda model: spellings[self.types[model.eval(unknown, True).as_long()]])
        self.solver.add(z3.If(changed, self._among(unknown, spellings.__contains__), unknown == self._known(own)))
        return unknown

    def _operation(self, node: Node, result: Unknown, names: Names, live: Any) -> None:
        token = node[0] if node.kind == "prefix" else node[1]
        operand = self._unknown()
        parts = [part for part in node.children if part.children]
        if token.text == "++":
            for part in parts:
                own = self._unknown()
                self._expect(part, own, names, live)
                self.solver.add(
                    z3.Implies(live, z3.Or(own == len(self.types), self._among(own, lambda t: isinstance(t, Bits))))
                )
            return

        def fits(sign: str) -> Any:
            sign = "negate" if (sign, node.kind) == ("-", "prefix") else sign
            allowed = self._among(operand, lambda t: t == BOOLEAN if sign in LOGICAL else operator_for(sign, t))
            allowed = allowed if sign in LOGICAL else z3.Or(allowed, operand == len(self.types))
            return z3.And(allowed, result == (self._known(BOOLEAN) if result_of(sign, INTEGER) == BOOLEAN else operand))

        rule = fits(token.text)
        if token.text in SWAPS:
            rule = z3.If(self._option(token, _OPERATOR, lambda _: SWAPS[token.text]), fits(SWAPS[token.text]), rule)
        self.solver.add(z3.Implies(live, rule))
        for part in parts:
            self._expect(part, operand, names, live)

    def _part_of(self, node: Node, result: Unknown, names: Names, live: Any) -> None:
        if node.kind == "member" and node[0].kind == "name" and node[0][0].text not in {**names, **self.globals}:
            return
        whole, cases = self._written(node[0], names, live), []
        index_nodes = node[1].children if node.kind in ("select", "store") else []
        indices = [self._unknown() for _ in index_nodes]
        cell = self._unknown() if node.kind == "store" else result
        for number, type_ in enumerate(self.types):
            if node.kind == "slice" and isinstance(type_, Bits):
                cases.append(z3.And(whole == number, z3.Not(self._among(result, lambda t: not isinstance(t, Bits)))))
            elif node.kind == "member" and isinstance(type_, Record) and node[1].text in type_.names:
                cases.append(
                    z3.And(whole == number, result == self._known(type_.types[type_.names.index(node[1].text)]))
                )
            elif indices and isinstance(type_, Array) and len(type_.indices) == len(indices):
                same = [index == self._known(own) for index, own in zip(indices, type_.indices, strict=True)]
                cases.append(z3.And(whole == number, cell == self._known(type_.element), *same))
        if cases or node.kind != "member":
            self.solver.add(z3.Implies(live, z3.Or(whole == len(self.types), *cases)))
        for part, wanted in zip(node[1].children, indices, strict=False):
            self._expect(part, wanted, names, live)
        if node.kind == "store":
            self._expect(node[2], cell, names, live)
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
