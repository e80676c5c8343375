"""Lowers the declarations of one model to its program and its assertions, and reports their static errors."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import prod

from obligato.algorithms.graphs import on_cycles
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
from obligato.languages.csp.syntax import ast
from obligato.syntax.trees import Node


def lower(declarations: Sequence[Node], scope: Scope) -> list[tuple[ast.Assertion, Assertion]]:
    """Fill the scope with the program and its problems, and return each assertion with its parse tree."""
    most_fields = _most_fields(declarations)
    for node in declarations:
        _declare(scope, node, most_fields)
    # A declaration is lowered when its meaning is first asked for, so this lowers them all.
    for symbol in list(scope.symbols.values()):
        scope.meaning(symbol, symbol.name)
    _add_alphabets(scope, [node for node in declarations if isinstance(node, ast.Alphabet)])
    _report_unguarded_recursion(scope)
    return [(node, _assertion(scope, node)) for node in declarations if isinstance(node, ast.Assertion)]


def _most_fields(declarations: Sequence[Node]) -> Counter[str]:
    """Return for the name of each channel how many fields its longest message has."""
    most = Counter[str]()
    if any(isinstance(node, ast.Channel) for node in declarations):
        for use in (use for node in declarations for use in node.find_all(ast.Communication)):
            most[use.channel.text] = max(most[use.channel.text], len(use.fields))
    return most


def _declare(scope: Scope, node: Node, most_fields: Counter[str]) -> None:
    match node:
        case ast.Import():
            name = node.library.text.strip('"')
            if name in library.IMPORTS:
                scope.imports.add(name)
            else:
                scope.foreign.append(name)
                message = f"the C# library {name} is not supported: what needs it is skipped"
                scope.warn(Code.UNSUPPORTED, node.library, message)
        case ast.Define():
            resolve = None if isinstance(node.body, ast.Block) else partial(ValueLowering(scope).value, node.body)
            scope.declare(Symbol(SymbolKind.CONSTANT, node.name, node, resolve))
        case ast.Macro():
            scope.declare(Symbol(SymbolKind.MACRO, node.name, node))
            if len({parameter.text for parameter in node.parameters}) < len(node.parameters):
                scope.error(Code.DUPLICATE, node.parameter_list, "two parameters have one name")
        case ast.Enum():
            for number, member in enumerate(node.members):
                scope.declare(Symbol(SymbolKind.CONSTANT, member, node, meaning=Number(number)))
        case ast.Variable():
            scope.declare(Symbol(SymbolKind.VARIABLE, node.name, node, partial(_variable, scope, node)))
        case ast.Channel():
            fields = most_fields[node.name.text]
            scope.declare(Symbol(SymbolKind.CHANNEL, node.name, node, partial(_channel, scope, node, fields)))
        case ast.Definition():
            scope.declare(Symbol(SymbolKind.PROCESS, node.name, node, partial(_definition, scope, node)))


def _add_alphabets(scope: Scope, alphabets: Sequence[ast.Alphabet]) -> None:
    definitions = scope.program.definitions
    first_by_name: dict[str, ast.Alphabet] = {}
    for node in alphabets:
        name = node.process.text
        first = first_by_name.setdefault(name, node)
        if first is not node:
            message = f"{name} has an #alphabet already: join the two"
            scope.error(Code.DUPLICATE, node.process, message, Note(first.process.location, "declared here"))
        elif scope.find(node.process, SymbolKind.PROCESS):
            events = ProcessLowering(_with_parameters(scope, definitions[name].parameters)).events(node.events)
            definitions[name] = definitions[name]._replace(alphabet=events)


def _with_parameters(scope: Scope, names: Sequence[str]) -> ValueLowering:
    return ValueLowering(scope, {name: Parameter(name) for name in names})


def _bounds(values: ValueLowering, node: ast.Bounds | None) -> Bounds | None:
    if not node:
        return None
    low, high = (values.number(end) if end else None for end in (node.low, node.high))
    if low is not None and high is not None and low > high:
        values.fail(node, f"this range is empty: it is {low}..{high}", Code.RANGE)
    return Bounds(SMALLEST if low is None else low, LARGEST if high is None else high)


def _variable(scope: Scope, node: ast.Variable) -> Value | None:
    """Give a variable its cells and their initial values, and return it."""
    values = ValueLowering(scope)
    kind, name, start = node.type, node.name, node.initial
    sizes = [values.number(size, 1) or 1 for size in node.dimensions]
    bounds = _bounds(values, node.bounds)
    if kind and kind.text not in library.TYPES and not scope.foreign:
        scope.error(Code.UNKNOWN_IDENTIFIER, kind, f"there is no type '{kind.text}', only {listing(library.TYPES)}")
    value: InitialValue
    if start and isinstance(start, ast.Anything):
        if not bounds or not (node.bounds and node.bounds.low and node.bounds.high):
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
    if start and is_misfit:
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


def _check_initial_values(scope: Scope, node: ast.Variable, offset: int, given: int, bounds: Bounds) -> None:
    """Report a constant initial value that is out of bounds, and have the others checked at run time.

    The variable's cells are the last ones, and the text gives a value to the first `given` of them.
    """
    initial, name, start = scope.program.initial, node.name, node.initial
    site = scope.site(start or name)
    for index, value in enumerate(initial[offset:], offset):
        if not isinstance(value, Number | AnyValue | Foreign):
            initial[index] = Assignment(Cell(index, bounds), value, site)
        elif isinstance(value, Number) and not bounds.allow(value.value):
            message = f"{name.text} starts at {value.value}, which is outside its range"
            if start and index - offset < given:
                scope.error(Code.RANGE, start, message)
            else:
                scope.warn(Code.RANGE, name, f"{message}: give it a value")
            return


def _channel(scope: Scope, node: ast.Channel, fields: int) -> Channel | None:
    """Give a channel the cells of its buffers, with room for messages of so many fields, and return it."""
    values, name = ValueLowering(scope), node.name.text
    sizes = tuple(values.number(size, 1) or 1 for size in node.dimensions)
    capacity = values.number(node.capacity, 0) or 0
    channel = Channel(name, sizes, capacity, 0, fields)
    offset = scope.allocate(node.name, [], prod(sizes) * channel.stride)
    if offset is None:
        return None
    return scope.program.channels.setdefault(name, channel._replace(offset=offset))


def _definition(scope: Scope, node: ast.Definition) -> None:
    parameters = node.parameters
    names = tuple(parameter.name.text for parameter in parameters)
    if node.parameter_list and len(set(names)) < len(names):
        scope.error(Code.DUPLICATE, node.parameter_list, "two parameters have one name")
    values = _with_parameters(scope, names)
    ranges = tuple(_bounds(values, parameter.bounds) for parameter in parameters)
    body = ProcessLowering(values, node.name.text).process(node.body)
    scope.program.definitions[node.name.text] = Definition(names, body, ranges=ranges)


def _report_unguarded_recursion(scope: Scope) -> None:
    definitions = scope.program.definitions
    recursive = on_cycles({name: [call.name for call in first_calls(one.body)] for name, one in definitions.items()})
    for name in definitions:
        if name in recursive:
            message = f"{name} calls itself before any event, so it has no meaning: put an event first"
            scope.error(Code.UNGUARDED_RECURSION, scope.symbols[name].name, message)


def _assertion(scope: Scope, node: ast.Assertion) -> Assertion:
    values, claim = ValueLowering(scope), node.claim
    process = ProcessLowering(values).reference(node.process)
    match claim:
        case ast.Reaches():
            return _reaches(values, process, claim)
        case ast.Refines():
            model = _refinement_model(scope, claim.model)
            return Refines(process, ProcessLowering(values).reference(claim.specification), model)
        case ast.Satisfies():
            formula = FormulaLowering(values, scope.atoms[node]).formula(claim.formula)
            return Satisfies(process, formula, implications_in(formula, scope.folds))
    return KeywordAssertion(process, AssertionKind(claim.keyword.text))


def _reaches(values: ValueLowering, process: Process, claim: ast.Reaches) -> Reaches:
    scope, name, best = values.scope, claim.name, claim.optimum
    condition: Value = UNKNOWN
    if symbol := scope.find(name, SymbolKind.CONSTANT, SymbolKind.VARIABLE):
        condition = scope.value_of(symbol, name) or values.fail(name, "expected a condition")
    if is_array(condition):
        values.fail(name, "this is an array, but a condition is needed")
    values.as_test(condition, name)
    optimum = None
    if best:
        if best.direction.text not in ("min", "max"):
            message = "expected 'min' or 'max': PAT's probabilistic module is not supported"
            scope.error(Code.UNSUPPORTED, best.direction, message)
        optimum = Optimum(best.direction.text == "min", values.scalar(best.measure))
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
