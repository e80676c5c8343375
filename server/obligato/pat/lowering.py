"""One model, from its declarations to its program and assertions."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import prod

from obligato.core.prose import listing
from obligato.core.trees import Node
from obligato.pat import library
from obligato.pat.processes import Processes, first_calls
from obligato.pat.program import (
    FALSE,
    LARGEST,
    SMALLEST,
    TRUE,
    Assertion,
    Channel,
    Definition,
    Program,
    Tree,
    size_of,
    walk,
)
from obligato.pat.scope import Scope, Symbol
from obligato.pat.values import BROKEN, Values

QUOTED_EVENT = re.compile(r"([A-Za-z_]\w*)((?:\[\w+\])*(?:[.!?](?:-?\d+|[A-Za-z_]\w*)?)*)")
CONNECTIVES = {"/\\": "&&", "\\/": "||"}


def lower(declarations: Sequence[Node], scope: Scope) -> list[tuple[Node, Assertion]]:
    for node in declarations:
        declare(scope, node, declarations)
    for symbol in list(scope.symbols.values()):
        scope.meaning(symbol, symbol.name)
    definitions = scope.program.definitions
    for node in (node for node in declarations if node.kind == "alphabet"):
        if scope.find(node[0], "process"):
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
            scope.warn("unsupported", node[0], f"the C# library {name} is not supported: what needs it is skipped")
        case "import":
            scope.imports.add(node[0].text.strip('"'))
        case "define":
            resolve = None if node[1].kind == "block" else partial(Values(scope).value, node[1])
            scope.declare(Symbol("constant", node[0], node, resolve))
        case "macro":
            scope.declare(Symbol("macro", node[0], node))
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
    return SMALLEST if low is None else low, LARGEST if high is None else high


def variable(scope: Scope, node: Node) -> Tree | None:
    values, (kind, name, dimensions, limits, start) = Values(scope), node.children
    sizes, bounds = [values.number(size, 1) or 1 for size in dimensions.children], bounds_of(values, limits)
    if kind and kind.text not in library.TYPES and not scope.foreign:
        scope.error("unknown-identifier", kind, f"there is no type '{kind.text}', only {listing(library.TYPES)}")
    if start and start.kind == "anything":
        if not bounds or bounds[1] - bounds[0] >= LARGEST:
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
    if value[0] == "row" or (sizes and len(items) > prod(sizes)):
        return values.fail(start, f"expected a list of at most {prod(sizes)} values" if sizes else "expected a list")
    sizes = sizes or [len(items)] * (value[0] == "list")
    if bounds and (odd := [item[1] for item in items if item[0] == "n" and not bounds[0] <= item[1] <= bounds[1]]):
        scope.warn("range", start or name, f"{name.text} starts at {odd[0]}, which is outside its range")
    if (offset := scope.allocate(name, items, prod(sizes))) is None:
        return None
    scope.program.variables[name.text] = ("row", offset, tuple(sizes), bounds) if sizes else ("cell", offset, bounds)
    return scope.program.variables[name.text]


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
        scope.error("duplicate", node[1], "two parameters have one name")
    values = Values(scope, {name: ("name", name) for name in names})
    for parameter in parameters:
        bounds_of(values, parameter[1])
    scope.program.definitions[node[0].text] = Definition(names, Processes(values, node[0].text).process(node[2]))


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
            scope.error("unguarded-recursion", scope.symbols[name].name, message)


def assertion(scope: Scope, node: Node) -> Assertion:
    values, claim = Values(scope), node[1]
    process = Processes(values).reference(node[0])
    match claim.kind:
        case "reaches":
            symbol = scope.find(claim[0], "constant", "variable")
            condition = (symbol and scope.meaning(symbol, claim[0])) or (
                values.fail(claim[0], "expected a condition") if symbol else BROKEN
            )
            if condition[0] in ("row", "list"):
                values.fail(claim[0], "this is an array, but a condition is needed")
            if (best := claim[1]) and best[0].text not in ("min", "max"):
                scope.error(
                    "unsupported", best[0], "expected 'min' or 'max': PAT's probabilistic module is not supported"
                )
            return Assertion("reaches", process, condition, best and (best[0].text, values.scalar(best[1])))
        case "refines":
            if claim[0] and claim[0].text not in ("F", "FD"):
                scope.error("unsupported", claim[0], "expected <F> or <FD>: PAT's timed module is not supported")
            return Assertion(
                "refines", process, Processes(values).reference(claim[1]), claim[0].text if claim[0] else "T"
            )
        case "satisfies":
            return Assertion("ltl", process, formula(values, claim[0]), "none")
    return Assertion(claim[0].text, process)


def formula(values: Values, node: Node) -> Tree:
    """As (operator, formula…), ("state", value) or ("event", label)."""
    scope = values.scope
    match node.kind:
        case "bracketed":
            return formula(values, node[0])
        case "modality":
            return (node[0].text, formula(values, node[1]))
        case "connective":
            return (CONNECTIVES.get(node[1].text, node[1].text), formula(values, node[0]), formula(values, node[2]))
        case "literal" if node[0].kind != "STRING":
            return ("state", TRUE if node[0].text == "true" else FALSE)
        case "literal":
            return ("event", quoted_event(values, node[0]))
    symbol = scope.symbols.get(node[0].text)
    if symbol and symbol.kind in ("constant", "variable") and len(node.children) == 2:
        return ("state", values.scalar(Node("name", node.path, node.start, node.end, "", [node[0], *node[1].children])))
    expect_event(scope, node[0], node[0].text)
    label = node[0].text + "".join(f"[{values.number(index)}]" for index in node[1].children)
    parts = node.children[2:]
    return (
        "event",
        label
        + "".join(f"{sign.text}{values.number(part)}" for sign, part in zip(parts[::2], parts[1::2], strict=True)),
    )


def expect_event(scope: Scope, node: Node, name: str) -> None:
    if not any(name == known for events in scope.events.values() for known, _ in events) and not scope.excused:
        scope.warn("unknown-event", node, f"'{name}' is no condition and no event of the model, so it never holds")


def quoted_event(values: Values, node: Node) -> str:
    """Labels hold numbers only, so a name that was left in one would make it match nothing."""
    if not (event := QUOTED_EVENT.fullmatch(node.text.strip('"'))):
        values.fail(node, 'expected an event, such as "eat.0" or "c[1]!2"')
        return ""
    expect_event(values.scope, node, event[1])

    def number(word: re.Match[str]) -> str:
        if word[0] in ("true", "false"):
            return str(int(word[0] == "true"))
        start = node.start + 1 + word.start() + len(event[1])
        name = Node("NAME", node.path, start, start + len(word[0]), word[0])
        return str(values.number(Node("name", node.path, node.start, node.end, "", [name])))

    return event[1] + re.sub(r"[A-Za-z_]\w*", number, event[2])


def reachable_definitions(scope: Scope, *trees: Tree) -> dict[str, Definition]:
    found: dict[str, Definition] = {}
    pending = list(trees)
    while pending:
        for part in walk(pending.pop()):
            if part[0] == "call" and len(part) == 4 and part[1] not in found and part[1] in scope.program.definitions:
                found[part[1]] = scope.program.definitions[part[1]]
                pending.append(found[part[1]].body)
    return found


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
