"""Enters the names that a module declares or imports into its scope, each with a way to resolve it later."""

from collections.abc import Callable
from functools import partial
from typing import Any

from obligato.core.codes import Code
from obligato.languages.uclid.semantics import types
from obligato.languages.uclid.semantics.effects import is_stateless
from obligato.languages.uclid.semantics.expressions import Typer
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.program import (
    BROKEN,
    Constant,
    Define,
    Expression,
    Function,
    Procedure,
    Variable,
)
from obligato.languages.uclid.semantics.scope import Scope, Symbol, SymbolState
from obligato.languages.uclid.semantics.sites import SiteKind
from obligato.languages.uclid.semantics.types import BOOLEAN, Datatype, Record, Type
from obligato.syntax.trees import Node

_IMPORTED_KINDS = {
    "import_types": ("type", "constructor", "tester", "selector"),
    "import_defines": ("define",),
    "import_constants": ("const", "literal"),
    "import_functions": ("function",),
    "import_synthesis": ("synthesis",),
}
_NOT_RUN = {"synthesis": "is a function to be synthesised", "oracle": "is an oracle, whose program is never run"}
Signature = tuple[list[Type], Expression]
"""A signature is the types of the parameters, and a call that has yet to be given its arguments."""


def declare_all(scope: Scope) -> None:
    """Enter all the names of the module, with the members of the enums that its types mention."""
    for node in scope.declarations:
        if node.kind in _IMPORTED_KINDS:
            _import_all(scope, node)
    for node in scope.declarations:
        _declare(scope, node)
    for symbol in list(scope.symbols.values()):
        if symbol.kind in ("type", "var", "input", "output", "sharedvar", "const", "instance"):
            meaning = scope.meaning(symbol, symbol.node)
            if symbol.kind != "instance" and meaning:
                scope.adopt_members(meaning if symbol.kind == "type" else meaning.type, symbol.node)
            if isinstance(meaning, Datatype):
                for record in meaning.constructors.values():
                    scope.adopt_members(record, symbol.node)


def _import_all(scope: Scope, node: Node) -> None:
    """Enter the names that an import of all types, defines, constants or functions brings in."""
    (name,) = node.of_kind("NAME")
    if not (owner := scope.other_module(name)):
        scope.findings.excuses_all.add(scope.module.name)
        return
    for word, symbol in owner.symbols.items():
        if symbol.kind not in _IMPORTED_KINDS[node.kind]:
            continue
        if symbol.kind == "define" and not (symbol.meaning and is_stateless(symbol.meaning[1])):
            continue
        known = scope.symbols.get(word)
        is_same_type = known and symbol.kind == known.kind == "type" and known.meaning == symbol.meaning
        if not is_same_type:
            scope.declare(word, symbol, name)


def _declare(scope: Scope, node: Node) -> None:
    def enter(name: Node, kind: str, resolve: Callable[[], Any] = lambda: None) -> None:
        scope.declare(name.text, Symbol(kind, name, resolve))

    match node.kind:
        case "variables":
            for name in node[1].children:
                enter(name, node[0].text, partial(_variable, scope, node, name.text))
        case "literal_constant":
            for name in node[1].children:
                enter(name, "literal", partial(_literal_constant, scope, node))
        case "type_declaration":
            enter(node[0], "type", lambda: scope.type(node[1]) if node[1] else types.Opaque(node[0].text))
        case "datatype":
            _datatype(scope, node)
        case "function" | "synthesis" | "oracle":
            name = node[1] if node.kind == "oracle" else node[0]
            enter(name, "synthesis" if node.kind == "synthesis" else "function", partial(_function, scope, node, name))
        case "define":
            enter(node[0], "define", partial(_define, scope, node))
        case "group":
            enter(node[0], "group", partial(_group, scope, node))
        case "procedure":
            enter(node[1], "procedure", partial(_procedure, scope, node))
        case "instance":
            enter(node[0], "instance", partial(scope.other_module, node[1]))
        case "macro" | "grammar":
            enter(node[0], node.kind)
        case "property" | "hyperinvariant" | "axiom" | "hyperaxiom":
            for name in node.of_kind("NAME"):
                # An imported constant or function is only an alias, and no expression names a property.
                known = scope.symbols.get(name.text)
                aliased = known and known.kind in ("const", "literal", "function") and known.owner is not scope
                symbol = Symbol("axiom" if node.kind.endswith("axiom") else "property", name)
                scope.declare(f"{name.text} " if aliased else name.text, symbol)


def _variable(scope: Scope, node: Node, name: str) -> Expression:
    kind, type_ = node[0].text, scope.type(node[2])
    scope.module.variables[name] = Variable(kind, type_)
    if kind == "const":
        return Expression(Op.CONSTANT, type_, (), Constant(scope.module.name, (name,)))
    return Expression(Op.STATE, type_, (), (name,))


def _literal_constant(scope: Scope, node: Node) -> Expression:
    typer = Typer(scope, "in a constant")
    with scope.leniently(node[2], "the constant takes the type of its value"):
        declared = scope.type(node[2])
    number = node[3][1] if node[3].kind == "prefix" and node[3][0].text == "-" else node[3]
    if number.kind not in ("literal", "hole") or number[0].kind in ("TRUE", "FALSE", "STRING"):
        return typer.fail(
            node[3], "a constant's value must be a literal number: use a define, or an axiom", Code.SYNTAX
        )
    value = typer.infer(node[3], declared)
    if not types.fits(value.type, declared):
        scope.warn(Code.TYPE, node[2], f"this type is ignored: the constant is {value.type}, like its value")
    return value


def _datatype(scope: Scope, node: Node) -> None:
    """Enter a datatype, with its constructors, their tests and their fields."""
    type_ = Datatype(node[0].text, " ".join(part.text for part in node.walk() if part.text and part.text != "|"))
    constructors = node.of_kind("constructor")

    def complete() -> Datatype:
        # From here on its own fields can name it.
        symbol.meaning, symbol.state = type_, SymbolState.RESOLVED
        for constructor in constructors:
            fields = [
                (name.text, scope.type(group[1])) for group in constructor[1].children for name in group[0].children
            ]
            type_.constructors[constructor[0].text] = Record(tuple(f[0] for f in fields), tuple(f[1] for f in fields))
        records = type_.constructors.values()
        if any(_contains(part, type_, set()) for record in records for part in record.types if part != type_):
            scope.error(Code.RECURSION, node[0], "a datatype can hold itself only directly, as a whole field")
        elif all(type_ in record.types for record in records):
            scope.error(Code.RECURSION, node[0], "this datatype has no value: add a constructor that does not hold it")
        return type_

    def signature(name: str, tests: bool) -> Signature:
        scope.meaning(symbol, node[0])
        if tests:
            return [type_], Expression(Op.IS, BOOLEAN, (), name)
        return list(type_.constructors[name].types), Expression(Op.CONSTRUCT, type_, (), name)

    symbol = Symbol("type", node[0], complete)
    scope.declare(node[0].text, symbol)
    for constructor in constructors:
        name = constructor[0]
        scope.declare(name.text, Symbol("constructor", name, partial(signature, name.text, False)))
        scope.declare(f"is_{name.text}", Symbol("tester", name, partial(signature, name.text, True)))
        for field in (name for group in constructor[1].children for name in group[0].children):
            scope.declare(field.text, Symbol("selector", field))


def _contains(whole: Type, part: Type, seen: set[Type]) -> bool:
    """Return whether a value of one type can hold a value of the other, at any depth."""
    if whole == part or whole in seen:
        return whole == part
    seen.add(whole)
    inside = whole.constructors.values() if isinstance(whole, Datatype) else types.parts_of(whole)
    return any(_contains(other, part, seen) for other in inside)


def _function(scope: Scope, node: Node, name: Node) -> Signature:
    at = node.children.index(name)
    wanted, result = [type_ for _, type_ in scope.typed_names(node[at + 1].children)], scope.type(node[at + 2])
    reason = f"{name.text} {_NOT_RUN[node.kind]}" if node.kind in _NOT_RUN else ""
    return wanted, Expression(Op.FUNCTION, result, (), Function(f"{scope.module.name}.{name.text}", reason))


def _define(scope: Scope, node: Node) -> Signature:
    typer, parameters = Typer(scope, "in a define", past=False).binding(scope.typed_names(node[1].children, True))
    result = scope.type(node[2])
    body = typer.expect(node[3], result, f"the value of {node[0].text}", tuples=True)
    return [parameter.type for parameter in parameters], Expression(Op.DEFINE, result, (), Define(parameters, body))


def _group(scope: Scope, node: Node) -> Expression:
    typer, element = Typer(scope, "in a group", past=False), scope.type(node[1])
    members = tuple(typer.expect(member, element, "a member", tuples=True) for member in node[2].children)
    return Expression(Op.GROUP, types.Group(element), members) if members else BROKEN


def _procedure(scope: Scope, node: Node) -> Procedure:
    """Return the procedure with its signature. Its contract and body are checked later."""
    tag_nodes = node[0].children if node[0] else []
    tags = {tag.text for tag in tag_nodes}
    if {"inline", "noinline"} <= tags:
        scope.error(Code.NOT_ALLOWED, node[0], "a procedure is either inline or noinline")
    for tag in tag_nodes:
        if tag.text not in ("inline", "noinline"):
            scope.warn(Code.IGNORED, tag, f"'{tag.text}' has no effect: a procedure is either inline or noinline")
    names = scope.typed_names([*node[2].children, *(node[3].children if node[3] else ())])
    _, variables = Typer(scope, "").binding(names)
    count = sum(len(group[0].children) for group in node[2].children)
    modifies = tuple(name.text for clause in node[4].of_kind("modifies") for name in clause[0].children)
    site, is_inline = scope.site(SiteKind.PROCEDURE, node[1].text, node[1]), "noinline" not in tags
    declared = Procedure(node[1].text, site, variables[:count], variables[count:], is_inline, modifies=modifies)
    return scope.module.procedures.setdefault(declared.name, declared)
