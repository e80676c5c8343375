"""Enters the names that a module declares or imports into its scope, each with a way to resolve it later."""

from collections.abc import Callable
from functools import partial
from typing import Any

from obligato.core.codes import Code
from obligato.languages.uclid.semantics import types
from obligato.languages.uclid.semantics.effects import is_stateless
from obligato.languages.uclid.semantics.expressions import Typer
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.payloads import Constant, Function
from obligato.languages.uclid.semantics.program import (
    BROKEN,
    DEEPEST_EXPANSION,
    Define,
    Expression,
    Procedure,
    Variable,
)
from obligato.languages.uclid.semantics.scope import Scope, Symbol, SymbolState
from obligato.languages.uclid.semantics.sites import SiteKind
from obligato.languages.uclid.semantics.types import BOOLEAN, Datatype, Record, Type
from obligato.languages.uclid.syntax import ast
from obligato.syntax.trees import Node

_IMPORTED_KINDS: dict[type[ast.AnyImport], tuple[str, ...]] = {
    ast.ImportTypes: ("type", "constructor", "tester", "selector"),
    ast.ImportDefines: ("define",),
    ast.ImportConstants: ("const", "literal"),
    ast.ImportFunctions: ("function",),
    ast.ImportSynthesis: ("synthesis",),
}
_NOT_RUN: dict[type[ast.Signature], str] = {
    ast.Synthesis: "is a function to be synthesised",
    ast.Oracle: "is an oracle, whose program is never run",
}
Signature = tuple[list[Type], Expression]
"""A signature is the types of the parameters, and a call that has yet to be given its arguments."""


def declare_all(scope: Scope) -> None:
    """Enter all the names of the module, with the members of the enums that its types mention."""
    for node in scope.declarations:
        if isinstance(node, ast.AnyImport):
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


def _import_all(scope: Scope, node: ast.AnyImport) -> None:
    """Enter the names that an import of all types, defines, constants or functions brings in."""
    name = node.module
    if not (owner := scope.built_on(name)):
        scope.findings.excuses_all.add(scope.module.name)
        return
    for word, symbol in owner.symbols.items():
        if symbol.kind not in _IMPORTED_KINDS[type(node)]:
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

    match node:
        case ast.Variables():
            for name in node.names:
                enter(name, node.keyword.text, partial(_variable, scope, node, name.text))
        case ast.LiteralConstant():
            for name in node.names:
                enter(name, "literal", partial(_literal_constant, scope, node))
        case ast.TypeDeclaration():
            enter(node.name, "type", partial(_declared_type, scope, node))
        case ast.Datatype():
            _datatype(scope, node)
        case ast.Function() | ast.Synthesis() | ast.Oracle():
            enter(
                node.name,
                "synthesis" if isinstance(node, ast.Synthesis) else "function",
                partial(_function, scope, node),
            )
        case ast.Define():
            enter(node.name, "define", partial(_define, scope, node))
        case ast.Group():
            enter(node.name, "group", partial(_group, scope, node))
        case ast.Procedure():
            enter(node.name, "procedure", partial(_procedure, scope, node))
        case ast.Instance():
            enter(node.name, "instance", partial(scope.built_on, node.module))
        case ast.Macro() | ast.Grammar():
            enter(node.name, node.kind)
        case ast.Claim():
            for name in node.name_tokens:
                # An imported constant or function is only an alias, and no expression names a property.
                known = scope.symbols.get(name.text)
                aliased = known and known.kind in ("const", "literal", "function") and known.owner is not scope
                symbol = Symbol("axiom" if isinstance(node, ast.Axiom | ast.Hyperaxiom) else "property", name)
                scope.declare(f"{name.text} " if aliased else name.text, symbol)


def _declared_type(scope: Scope, node: ast.TypeDeclaration) -> Type:
    return scope.type(node.type) if node.type else types.Opaque(node.name.text)


def _variable(scope: Scope, node: ast.Variables, name: str) -> Expression:
    kind, type_ = node.keyword.text, scope.type(node.type)
    scope.module.variables[name] = Variable(kind, type_)
    if kind == "const":
        return Expression(Op.CONSTANT, type_, (), Constant(scope.module.name, (name,)))
    return Expression(Op.STATE, type_, (), (name,))


def _literal_constant(scope: Scope, node: ast.LiteralConstant) -> Expression:
    typer = Typer(scope, "in a constant")
    with scope.leniently(node.type, "the constant takes the type of its value"):
        declared = scope.type(node.type)
    number = node.value
    if isinstance(number, ast.Prefix) and number.sign.text == "-":
        number = number.operand
    is_number = isinstance(number, ast.Literal) and number.token.kind not in ("TRUE", "FALSE", "STRING")
    if not is_number and not isinstance(number, ast.Hole):
        return typer.fail(
            node.value, "a constant's value must be a literal number: use a define, or an axiom", Code.SYNTAX
        )
    value = typer.infer(node.value, declared)
    if not types.fits(value.type, declared):
        scope.warn(Code.TYPE, node.type, f"this type is ignored: the constant is {value.type}, like its value")
    return value


def _datatype(scope: Scope, node: ast.Datatype) -> None:
    """Enter a datatype, with its constructors, their tests and their fields."""
    type_ = Datatype(node.name.text, " ".join(part.text for part in node.walk() if part.text and part.text != "|"))
    constructors = node.constructors

    def complete() -> Datatype:
        # From here on its own fields can name it.
        symbol.meaning, symbol.state = type_, SymbolState.RESOLVED
        for constructor in constructors:
            fields = [(name.text, scope.type(group.type)) for group in constructor.fields for name in group.names]
            names, field_types = tuple(name for name, _ in fields), tuple(own for _, own in fields)
            type_.constructors[constructor.name.text] = Record(names, field_types)
        records = type_.constructors.values()
        if any(_contains(part, type_, set()) for record in records for part in record.types if part != type_):
            scope.error(Code.RECURSION, node.name, "a datatype can hold itself only directly, as a whole field")
        elif all(type_ in record.types for record in records):
            scope.error(
                Code.RECURSION, node.name, "this datatype has no value: add a constructor that does not hold it"
            )
        return type_

    def signature(name: str, tests: bool) -> Signature:
        scope.meaning(symbol, node.name)
        if tests:
            return [type_], Expression(Op.IS, BOOLEAN, (), name)
        return list(type_.constructors[name].types), Expression(Op.CONSTRUCT, type_, (), name)

    symbol = Symbol("type", node.name, complete)
    scope.declare(node.name.text, symbol)
    for constructor in constructors:
        name = constructor.name
        scope.declare(name.text, Symbol("constructor", name, partial(signature, name.text, False)))
        scope.declare(f"is_{name.text}", Symbol("tester", name, partial(signature, name.text, True)))
        for field in (name for group in constructor.fields for name in group.names):
            scope.declare(field.text, Symbol("selector", field))


def _contains(whole: Type, part: Type, seen: set[Type]) -> bool:
    """Return whether a value of one type can hold a value of the other, at any depth."""
    if whole == part or whole in seen:
        return whole == part
    seen.add(whole)
    inside = whole.constructors.values() if isinstance(whole, Datatype) else types.parts_of(whole)
    return any(_contains(other, part, seen) for other in inside)


def _function(scope: Scope, node: ast.Signature) -> Signature:
    name = node.name
    wanted, result = [type_ for _, type_ in scope.typed_names(node.parameters)], scope.type(node.type)
    reason = f"{name.text} {_NOT_RUN[type(node)]}" if type(node) in _NOT_RUN else ""
    return wanted, Expression(Op.FUNCTION, result, (), Function(f"{scope.module.name}.{name.text}", reason))


def _define(scope: Scope, node: ast.Define) -> Signature:
    typer, parameters = Typer(scope, "in a define", past=False).binding(scope.typed_names(node.parameters, True))
    result = scope.type(node.type)
    body = typer.expect(node.body, result, f"the value of {node.name.text}", tuples=True)
    define = Define(parameters, body)
    if define.depth > DEEPEST_EXPANSION:
        message = f"with its defines written out, this nests more than {DEEPEST_EXPANSION:,} deep"
        define = Define(parameters, typer.fail(node.name, message, Code.LIMIT))
    return [parameter.type for parameter in parameters], Expression(Op.DEFINE, result, (), define)


def _group(scope: Scope, node: ast.Group) -> Expression:
    typer, element = Typer(scope, "in a group", past=False), scope.type(node.type)
    members = tuple(typer.expect(member, element, "a member", tuples=True) for member in node.members)
    return Expression(Op.GROUP, types.Group(element), members) if members else BROKEN


def _procedure(scope: Scope, node: ast.Procedure) -> Procedure:
    """Return the procedure with its signature. Its contract and body are checked later."""
    tags = {tag.text for tag in node.tags}
    if node.tag_list and {"inline", "noinline"} <= tags:
        scope.error(Code.NOT_ALLOWED, node.tag_list, "a procedure is either inline or noinline")
    for tag in node.tags:
        if tag.text not in ("inline", "noinline"):
            scope.warn(Code.IGNORED, tag, f"'{tag.text}' has no effect: a procedure is either inline or noinline")
    names = scope.typed_names([*node.parameters, *node.results])
    _, variables = Typer(scope, "").binding(names)
    count = sum(len(group.names) for group in node.parameters)
    modifies = tuple(name.text for name in node.modified)
    site, is_inline = scope.site(SiteKind.PROCEDURE, node.name.text, node.name), "noinline" not in tags
    declared = Procedure(node.name.text, site, variables[:count], variables[count:], is_inline, modifies=modifies)
    return scope.module.procedures.setdefault(declared.name, declared)
