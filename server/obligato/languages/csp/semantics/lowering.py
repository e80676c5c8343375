"""One model, from its declarations to its program and assertions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import prod

from obligato.core.codes import Code
from obligato.core.messages import listing
from obligato.core.problems import Note
from obligato.languages.csp.checks.implications import implications_in
from obligato.languages.csp.semantics import library
from obligato.languages.csp.semantics.formulas import Formulas
from obligato.languages.csp.semantics.processes import Processes, first_calls
from obligato.languages.csp.semantics.program import (
    FALSE,
    LARGEST,
    SMALLEST,
    Assertion,
    Channel,
    Definition,
    Program,
    Tree,
    is_array,
    size_of,
    walk,
)
from obligato.languages.csp.semantics.scope import Scope, Symbol
from obligato.languages.csp.semantics.values import BROKEN, Values
from obligato.syntax.trees import Node


def lower(declarations: Sequence[Node], scope: Scope) -> list[tuple[Node, Assertion]]:
    for node in declarations:
        declare(scope, node, declarations)
    for symbol in list(scope.symbols.values()):
        scope.meaning(symbol, symbol.name)
    definitions = scope.program.definitions
    alphabets: dict[str, Node] = {}
    for node in (node for node in declarations if node.kind == "alphabet"):
        if (first := alphabets.setdefault(node[0].text, node)) is not node:
            message = f"{node[0].text} has an #alphabet already: join the two"
            scope.error(Code.DUPLICATE, node[0], message, Note(first[0].location, "declared here"))
        elif scope.find(node[0], "process"):
            names = {name: ("name", name) for name in definitions[node[0].text].parameters}
            definitions[node[0].text] = definitions[node[0].text]._replace(
                alphabet=Processes(Values(scope, names)).events(node[1])
            )
    report_unguarded(scope)
    return [(node, assertion(scope, node)) for node in declarations if node.kind == "assertion"]


def declare(scope: Scope, node: Node, declarations: Sequence[Node]) -> None:
    match node.kind:
        case "import" if (name := node[0].text.strip('"')) not in library.IMPORTS:
            scope.foreign.append(name)
            scope.warn(Code.UNSUPPORTED, node[0], f"the C# library {name} is not supported: what needs it is skipped")
        case "import":
            scope.imports.add(node[0].text.strip('"'))
        case "define":
            resolve = None if node[1].kind == "block" else partial(Values(scope).value, node[1])
            scope.declare(Symbol("constant", node[0], node, resolve))
        case "macro":
            scope.declare(Symbol("macro", node[0], node))
            if len({name.text for name in node[1].children}) < len(node[1].children):
                scope.error(Code.DUPLICATE, node[1], "two parameters have one name")
        case "enum":
            for number, member in enumerate(node[0].children):
                scope.declare(Symbol("constant", member, node, meaning=("n", number)))
        case "variable":
            scope.declare(Symbol("variable", node[1], node, partial(variable, scope, node)))
        case "channel":
            scope.declare(Symbol("channel", node[0], node, partial(channel, scope, node, declarations)))
        case "definition":
            scope.declare(Symbol("process", node[0], node, partial(definition, scope, node)))


def bounds_of(values: Values, node: Node | None) -> tuple[int, int] | None:
    if not node:
        return None
    low, high = (values.number(end) if end else None for end in node.children)
    if low is not None and high is not None and low > high:
        values.fail(node, f"this range is empty: it is {low}..{high}", Code.RANGE)
    return SMALLEST if low is None else low, LARGEST if high is None else high


def variable(scope: Scope, node: Node) -> Tree | None:
    values, (kind, name, dimensions, limits, start) = Values(scope), node.children
    sizes, bounds = [values.number(size, 1) or 1 for size in dimensions.children], bounds_of(values, limits)
    if kind and kind.text not in library.TYPES and not scope.foreign:
        scope.error(Code.UNKNOWN_IDENTIFIER, kind, f"there is no type '{kind.text}', only {listing(library.TYPES)}")
    if start and start.kind == "anything":
        if not bounds or not all(limits.children):
            return values.fail(start, "'*' needs a range with both ends, as in var x : {0..3} = *")
        value: Tree = ("span", *bounds)
    elif start or not kind:
        value = values.value(start) if start else FALSE
    else:
        value = (
            ("library", f"new {kind.text}", (), scope.site(kind))
            if scope.is_native(kind.text)
            else ("foreign", kind.text)
        )
    items = list(value[1]) if value[0] == "list" else [value] * min(prod(sizes), 10**6 + 1)
    if (is_array(value) and value[0] != "list") or (sizes and len(items) > prod(sizes)):
        return values.fail(start, f"expected a list of at most {prod(sizes)} values" if sizes else "expected a list")
    sizes = sizes or [len(items)] * (value[0] == "list")
    if not sizes:
        items = [value]
    if (offset := scope.allocate(name, items, prod(sizes))) is None:
        return None
    if bounds and bounds[0] <= bounds[1]:
        _check_initial_values(scope, node, offset, len(items) if start else 0, bounds)
    scope.program.variables[name.text] = ("row", offset, tuple(sizes), bounds) if sizes else ("cell", offset, bounds)
    return scope.program.variables[name.text]


def _check_initial_values(scope: Scope, node: Node, offset: int, given: int, bounds: tuple[int, int]) -> None:
    """The variable's cells are the last ones, and so many of them are given a value in the text."""
    initial, name, start = scope.program.initial, node[1], node[-1]
    site = scope.site(start or name)
    for index, value in enumerate(initial[offset:], offset):
        if value[0] not in ("n", "span", "foreign"):
            initial[index] = ("set", ("cell", index, bounds), value, site)
        elif value[0] == "n" and not bounds[0] <= value[1] <= bounds[1]:
            message = f"{name.text} starts at {value[1]}, which is outside its range"
            if index - offset < given:
                scope.error(Code.RANGE, start, message)
            else:
                scope.warn(Code.RANGE, name, f"{message}: give it a value")
            return


def channel(scope: Scope, node: Node, declarations: Sequence[Node]) -> Channel | None:
    values, name = Values(scope), node[0].text
    sizes, capacity = tuple(values.number(size, 1) or 1 for size in node[1].children), values.number(node[2], 0) or 0
    uses = (part for other in declarations for part in other.walk() if part.kind in ("send", "receive"))
    fields = max((len(use.of_kind("parts")[0].children) for use in uses if use[0].text == name), default=0)
    found = Channel(name, sizes, capacity, 0, fields)
    if (offset := scope.allocate(node[0], [], prod(sizes) * found.stride)) is None:
        return None
    return scope.program.channels.setdefault(name, found._replace(offset=offset))


def definition(scope: Scope, node: Node) -> None:
    parameters = node[1].children if node[1] else []
    names = tuple(parameter[0].text for parameter in parameters)
    if len(set(names)) < len(names):
        scope.error(Code.DUPLICATE, node[1], "two parameters have one name")
    values = Values(scope, {name: ("name", name) for name in names})
    ranges = tuple(bounds_of(values, parameter[1]) for parameter in parameters)
    body = Processes(values, node[0].text).process(node[2])
    scope.program.definitions[node[0].text] = Definition(names, body, ranges=ranges)


def report_unguarded(scope: Scope) -> None:
    definitions = scope.program.definitions
    for name in definitions:
        pending, seen = first_calls(definitions[name].body), set[str]()
        while pending and name not in seen:
            if (callee := pending.pop()[1]) not in seen:
                seen.add(callee)
                pending += first_calls(definitions[callee].body)
        if name in seen:
            message = f"{name} calls itself before any event, so it has no meaning: put an event first"
            scope.error(Code.UNGUARDED_RECURSION, scope.symbols[name].name, message)


def assertion(scope: Scope, node: Node) -> Assertion:
    values, claim = Values(scope), node[1]
    process = Processes(values).reference(node[0])
    match claim.kind:
        case "reaches":
            symbol = scope.find(claim[0], "constant", "variable")
            condition = (symbol and scope.meaning(symbol, claim[0])) or (
                values.fail(claim[0], "expected a condition") if symbol else BROKEN
            )
            if is_array(condition):
                values.fail(claim[0], "this is an array, but a condition is needed")
            values.as_test(condition, claim[0])
            if (best := claim[1]) and best[0].text not in ("min", "max"):
                scope.error(
                    Code.UNSUPPORTED, best[0], "expected 'min' or 'max': PAT's probabilistic module is not supported"
                )
            measure = best and (best[0].text, values.scalar(best[1]))
            implications = implications_in(condition, {}, scope) if scope.fits(condition, claim[0]) else ()
            return Assertion("reaches", process, condition, measure, implications)
        case "refines":
            if claim[0] and claim[0].text not in ("F", "FD"):
                scope.error(Code.UNSUPPORTED, claim[0], "expected <F> or <FD>: PAT's timed module is not supported")
            return Assertion(
                "refines", process, Processes(values).reference(claim[1]), claim[0].text if claim[0] else "T"
            )
        case "satisfies":
            formulas = Formulas(values, scope.atoms[node])
            formula = formulas.formula(claim[0])
            return Assertion("ltl", process, formula, "none", implications_in(formula, formulas.sites, scope))
    return Assertion(claim[0].text, process)


def reachable_definitions(scope: Scope, *trees: Tree) -> dict[str, Definition]:
    return scope.program.definitions_for(*trees)


def program_for(scope: Scope, *trees: Tree) -> tuple[Program, str]:
    """With only the definitions that the trees need, and the name of something foreign that they use, if any."""
    definitions = reachable_definitions(scope, *trees)
    foreign = foreign_in(scope, *trees, *(definition.body for definition in definitions.values()))
    return replace(scope.program, definitions=definitions), foreign


def foreign_in(scope: Scope, *trees: Tree) -> str:
    """A variable counts if its initial value does."""
    pending, seen = list(trees) if scope.foreign else [], set[Tree]()
    while pending:
        for part in walk(pending.pop()):
            if part[0] == "foreign" and len(part) == 2:
                return str(part[1])
            if part[0] in ("cell", "row") and isinstance(part[1], int) and part not in seen:
                seen.add(part)
                pending += scope.program.initial[part[1] : part[1] + (size_of(part) if part[0] == "row" else 1)]
    return ""
