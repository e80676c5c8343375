"""Lowers the declarations of one model to its program and its assertions, and reports their static errors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import prod

from obligato.core.codes import Code
from obligato.core.messages import listing
from obligato.core.problems import Note
from obligato.languages.csp.semantics import library
from obligato.languages.csp.semantics.formulas import FormulaLowering
from obligato.languages.csp.semantics.implications import implications_in
from obligato.languages.csp.semantics.process_trees import Process
from obligato.languages.csp.semantics.processes import ProcessLowering, first_calls
from obligato.languages.csp.semantics.program import (
    AnyValue,
    Assertion,
    AssertionKind,
    Channel,
    Definition,
    InitialValue,
    KeywordAssertion,
    Optimum,
    Program,
    Reaches,
    RefinementModel,
    Refines,
    Satisfies,
)
from obligato.languages.csp.semantics.scope import MOST_CELLS, Scope, Symbol, SymbolKind
from obligato.languages.csp.semantics.trees import Tree, walk
from obligato.languages.csp.semantics.value_trees import (
    FALSE,
    LARGEST,
    SMALLEST,
    UNKNOWN,
    ArrayLiteral,
    ArrayVariable,
    Assignment,
    Bounds,
    Cell,
    Foreign,
    LibraryCall,
    Number,
    Parameter,
    Value,
    Variable,
    is_array,
)
from obligato.languages.csp.semantics.values import ValueLowering
from obligato.languages.csp.syntax.accessors import fields_of
from obligato.syntax.trees import Node


def lower(declarations: Sequence[Node], scope: Scope) -> list[tuple[Node, Assertion]]:
    """Fill the scope with the program and its problems, and return each assertion with its parse tree."""
    for node in declarations:
        _declare(scope, node, declarations)
    # A declaration is lowered when its meaning is first asked for, so this lowers them all.
    for symbol in list(scope.symbols.values()):
        scope.meaning(symbol, symbol.name)
    _add_alphabets(scope, [node for node in declarations if node.kind == "alphabet"])
    _report_unguarded_recursion(scope)
    return [(node, _assertion(scope, node)) for node in declarations if node.kind == "assertion"]


def _declare(scope: Scope, node: Node, declarations: Sequence[Node]) -> None:
    match node.kind:
        case "import":
            name = node[0].text.strip('"')
            if name in library.IMPORTS:
                scope.imports.add(name)
            else:
                scope.foreign.append(name)
                message = f"the C# library {name} is not supported: what needs it is skipped"
                scope.warn(Code.UNSUPPORTED, node[0], message)
        case "define":
            resolve = None if node[1].kind == "block" else partial(ValueLowering(scope).value, node[1])
            scope.declare(Symbol(SymbolKind.CONSTANT, node[0], node, resolve))
        case "macro":
            scope.declare(Symbol(SymbolKind.MACRO, node[0], node))
            if len({parameter.text for parameter in node[1].children}) < len(node[1].children):
                scope.error(Code.DUPLICATE, node[1], "two parameters have one name")
        case "enum":
            for number, member in enumerate(node[0].children):
                scope.declare(Symbol(SymbolKind.CONSTANT, member, node, meaning=Number(number)))
        case "variable":
            scope.declare(Symbol(SymbolKind.VARIABLE, node[1], node, partial(_variable, scope, node)))
        case "channel":
            scope.declare(Symbol(SymbolKind.CHANNEL, node[0], node, partial(_channel, scope, node, declarations)))
        case "definition":
            scope.declare(Symbol(SymbolKind.PROCESS, node[0], node, partial(_definition, scope, node)))


def _add_alphabets(scope: Scope, alphabets: Sequence[Node]) -> None:
    definitions = scope.program.definitions
    first_by_name: dict[str, Node] = {}
    for node in alphabets:
        name = node[0].text
        first = first_by_name.setdefault(name, node)
        if first is not node:
            message = f"{name} has an #alphabet already: join the two"
            scope.error(Code.DUPLICATE, node[0], message, Note(first[0].location, "declared here"))
        elif scope.find(node[0], SymbolKind.PROCESS):
            events = ProcessLowering(_with_parameters(scope, definitions[name].parameters)).events(node[1])
            definitions[name] = definitions[name]._replace(alphabet=events)


def _with_parameters(scope: Scope, names: Sequence[str]) -> ValueLowering:
    return ValueLowering(scope, {name: Parameter(name) for name in names})


def _bounds(values: ValueLowering, node: Node | None) -> Bounds | None:
    if not node:
        return None
    low, high = (values.number(end) if end else None for end in node.children)
    if low is not None and high is not None and low > high:
        values.fail(node, f"this range is empty: it is {low}..{high}", Code.RANGE)
    return Bounds(SMALLEST if low is None else low, LARGEST if high is None else high)


def _variable(scope: Scope, node: Node) -> Value | None:
    """Give a variable its cells and their initial values, and return it."""
    values = ValueLowering(scope)
    kind, name, dimensions, limits, start = node.children
    sizes = [values.number(size, 1) or 1 for size in dimensions.children]
    bounds = _bounds(values, limits)
    if kind and kind.text not in library.TYPES and not scope.foreign:
        scope.error(Code.UNKNOWN_IDENTIFIER, kind, f"there is no type '{kind.text}', only {listing(library.TYPES)}")
    value: InitialValue
    if start and start.kind == "anything":
        if not bounds or not all(limits.children):
            return values.fail(start, "'*' needs a range with both ends, as in var x : {0..3} = *")
        value = AnyValue(bounds)
    else:
        value = values.value(start) if start else _default_value(scope, kind)
    items: Sequence[InitialValue]
    if isinstance(value, ArrayLiteral):
        items = value.items
        sizes = sizes or [len(items)]
        is_misfit = len(items) > prod(sizes)
    else:
        items = [value] * min(prod(sizes), MOST_CELLS + 1)
        is_misfit = not isinstance(value, AnyValue) and is_array(value)
    if is_misfit:
        return values.fail(start, f"expected a list of at most {prod(sizes)} values" if sizes else "expected a list")
    offset = scope.allocate(name, items, prod(sizes))
    if offset is None:
        return None
    if bounds and bounds.low <= bounds.high:
        _check_initial_values(scope, node, offset, len(items) if start else 0, bounds)
    variable = ArrayVariable(offset, tuple(sizes), bounds) if sizes else Cell(offset, bounds)
    scope.program.variables[name.text] = variable
    return variable


def _default_value(scope: Scope, declared_type: Node | None) -> Value:
    if not declared_type:
        return FALSE
    if scope.is_native(declared_type.text):
        return LibraryCall(f"new {declared_type.text}", (), scope.site(declared_type))
    return Foreign(declared_type.text)


def _check_initial_values(scope: Scope, node: Node, offset: int, given: int, bounds: Bounds) -> None:
    """Report a constant initial value that is out of bounds, and have the others checked at run time.

    The variable's cells are the last ones, and the text gives a value to the first `given` of them.
    """
    initial, name, start = scope.program.initial, node[1], node[-1]
    site = scope.site(start or name)
    for index, value in enumerate(initial[offset:], offset):
        if not isinstance(value, Number | AnyValue | Foreign):
            initial[index] = Assignment(Cell(index, bounds), value, site)
        elif isinstance(value, Number) and not bounds.allow(value.value):
            message = f"{name.text} starts at {value.value}, which is outside its range"
            if index - offset < given:
                scope.error(Code.RANGE, start, message)
            else:
                scope.warn(Code.RANGE, name, f"{message}: give it a value")
            return


def _channel(scope: Scope, node: Node, declarations: Sequence[Node]) -> Channel | None:
    """Give a channel the cells of its buffers, with room for its longest message, and return it."""
    values, name = ValueLowering(scope), node[0].text
    sizes = tuple(values.number(size, 1) or 1 for size in node[1].children)
    capacity = values.number(node[2], 0) or 0
    uses = (part for other in declarations for part in other.walk() if part.kind in ("send", "receive"))
    fields = max((len(fields_of(use)) for use in uses if use[0].text == name), default=0)
    channel = Channel(name, sizes, capacity, 0, fields)
    offset = scope.allocate(node[0], [], prod(sizes) * channel.stride)
    if offset is None:
        return None
    return scope.program.channels.setdefault(name, channel._replace(offset=offset))


def _definition(scope: Scope, node: Node) -> None:
    parameters = node[1].children if node[1] else []
    names = tuple(parameter[0].text for parameter in parameters)
    if len(set(names)) < len(names):
        scope.error(Code.DUPLICATE, node[1], "two parameters have one name")
    values = _with_parameters(scope, names)
    ranges = tuple(_bounds(values, parameter[1]) for parameter in parameters)
    body = ProcessLowering(values, node[0].text).process(node[2])
    scope.program.definitions[node[0].text] = Definition(names, body, ranges=ranges)


def _report_unguarded_recursion(scope: Scope) -> None:
    definitions = scope.program.definitions
    for name in definitions:
        pending = first_calls(definitions[name].body)
        seen = set[str]()
        while pending and name not in seen:
            callee = pending.pop().name
            if callee not in seen:
                seen.add(callee)
                pending += first_calls(definitions[callee].body)
        if name in seen:
            message = f"{name} calls itself before any event, so it has no meaning: put an event first"
            scope.error(Code.UNGUARDED_RECURSION, scope.symbols[name].name, message)


def _assertion(scope: Scope, node: Node) -> Assertion:
    values, claim = ValueLowering(scope), node[1]
    process = ProcessLowering(values).reference(node[0])
    match claim.kind:
        case "reaches":
            return _reaches(values, process, claim)
        case "refines":
            model = _refinement_model(scope, claim[0])
            return Refines(process, ProcessLowering(values).reference(claim[1]), model)
        case "satisfies":
            formula = FormulaLowering(values, scope.atoms[node]).formula(claim[0])
            return Satisfies(process, formula, implications_in(formula, scope.folds))
    return KeywordAssertion(process, AssertionKind(claim[0].text))


def _reaches(values: ValueLowering, process: Process, claim: Node) -> Reaches:
    scope, name, best = values.scope, claim[0], claim[1]
    condition: Value = UNKNOWN
    if symbol := scope.find(name, SymbolKind.CONSTANT, SymbolKind.VARIABLE):
        condition = scope.value_of(symbol, name) or values.fail(name, "expected a condition")
    if is_array(condition):
        values.fail(name, "this is an array, but a condition is needed")
    values.as_test(condition, name)
    optimum = None
    if best:
        if best[0].text not in ("min", "max"):
            message = "expected 'min' or 'max': PAT's probabilistic module is not supported"
            scope.error(Code.UNSUPPORTED, best[0], message)
        optimum = Optimum(best[0].text == "min", values.scalar(best[1]))
    implications = implications_in(condition, scope.folds) if scope.fits(condition, name) else ()
    return Reaches(process, condition, optimum, implications)


def _refinement_model(scope: Scope, name: Node | None) -> RefinementModel:
    if not name:
        return RefinementModel.TRACES
    if name.text in ("F", "FD"):
        return RefinementModel(name.text)
    scope.error(Code.UNSUPPORTED, name, "expected <F> or <FD>: PAT's timed module is not supported")
    return RefinementModel.TRACES


def program_for(scope: Scope, *trees: Tree) -> Program:
    """Return the program with only the definitions that the trees need."""
    return replace(scope.program, definitions=scope.program.definitions_for(*trees))


def foreign_name_in(scope: Scope, *trees: Tree) -> str:
    """Return the name of something from an unsupported library that the trees need, or an empty string.

    The definitions that they call count, and so do the initial values of the variables that they use.
    """
    if not scope.foreign:
        return ""
    bodies = [definition.body for definition in scope.program.definitions_for(*trees).values()]
    pending: list[Tree] = [*trees, *bodies]
    seen = set[Variable]()
    while pending:
        for part in walk(pending.pop()):
            if isinstance(part, Foreign):
                return part.name
            if isinstance(part, Variable) and part not in seen:
                seen.add(part)
                pending += scope.program.initial[part.cells.start : part.cells.stop]
    return ""
