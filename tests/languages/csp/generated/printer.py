"""Writes a tree as CSP#, with few brackets, so that the precedence of the operators is tested too."""

from tests.languages.csp.generated import tree
from tests.languages.csp.generated.tree import Operator

_EXPRESSION_LEVELS = ["||", "&&", "xor", "& | ^", "== !=", "< > <= >=", "+ -", "* / %"]
_LEVEL_OF_SIGN = {sign: level for level, signs in enumerate(_EXPRESSION_LEVELS) for sign in signs.split()}
_OPERAND = len(_EXPRESSION_LEVELS)
_PROCESS_LEVELS = [*list(Operator)[:-1], tree.Hide, Operator.SEQUENCE]
_GUARDED = len(_PROCESS_LEVELS)


def expression(value, level=0):
    """`level` is the loosest that may stand here without brackets."""
    match value:
        case int() | str():
            return str(value)
        case tuple():
            return f"[{_listed(value)}]"
        case tree.Element():
            return f"{value.array}[{expression(value.index)}]"
        case tree.Binary():
            own = _LEVEL_OF_SIGN[value.sign]
            text = f"{expression(value.left, own)} {value.sign} {expression(value.right, own + 1)}"
            return text if own >= level else f"({text})"
        case tree.Not():
            return f"!{expression(value.operand, _OPERAND)}"
        case tree.Fold():
            return f"({value.sign} {_index(value.index)} @ {expression(value.body)})"
        case tree.MacroCall():
            return f"call({value.name}, {_listed(value.arguments)})"
        case tree.Query():
            return f"call({value.function}, {value.channel})"
    raise TypeError(value)


def _listed(values):
    return ", ".join(map(expression, values))


def _index(index):
    return f"{index.name}:{{{expression(index.low)}..{expression(index.high)}}}"


def _block(statements):
    return "" if statements is None else f"{{{' '.join(map(_statement, statements))}}}"


def _statement(statement):
    match statement:
        case tree.Assign():
            return f"{expression(statement.target)} = {expression(statement.value)};"
        case tree.Increment():
            return f"{expression(statement.target)}++;"
        case tree.Local():
            return f"var {statement.name} = {expression(statement.value)};"
        case tree.Branch():
            otherwise = f" else {_block(statement.otherwise)}" if statement.otherwise else ""
            return f"if ({expression(statement.test)}) {_block(statement.then)}{otherwise}"
        case tree.While():
            return f"while ({expression(statement.test)}) {_block(statement.body)}"
    return f"{expression(statement)};"


def _parts(values):
    return [expression(value, _OPERAND) for value in values]


def _event(event):
    return ".".join([event.name, *_parts(event.parts)])


def _events(events):
    return f"{{{', '.join(map(_event, events))}}}"


def process(term, level=0):
    match term:
        case tree.Join():
            own = _PROCESS_LEVELS.index(term.operator)
            text = f" {term.operator.value} ".join(process(operand, own + 1) for operand in term.operands)
        case tree.Hide():
            own = _PROCESS_LEVELS.index(tree.Hide)
            text = f"{process(term.body, own)} \\ {_events(term.events)}"
        case _:
            own, text = _GUARDED, _guarded(term)
    return text if own >= level else f"({text})"


def _guarded(term):
    match term:
        case tree.Stop() | tree.Skip():
            return type(term).__name__
        case tree.Prefix():
            return _arrow(_event(term.event) if term.event else "tau", term)
        case tree.Output():
            return _arrow(f"{expression(term.channel)}!{'.'.join(_parts(term.parts))}", term)
        case tree.Input():
            test = "" if term.test is None else f"[{expression(term.test)}]"
            return _arrow(f"{expression(term.channel)}?{test}{'.'.join(_parts(term.patterns))}", term)
        case tree.Guard():
            return f"[{expression(term.test)}] {process(term.body, _GUARDED)}"
        case tree.Conditional(keyword="case"):
            arms = [f"{expression(arm.test)}: ({process(arm.body)})" for arm in term.arms]
            default = [f"default: {process(term.otherwise)}"] if term.otherwise else []
            return f"case {{{' '.join(arms + default)}}}"
        case tree.Conditional(arms=(arm,)):
            otherwise = f" else {{{process(term.otherwise)}}}" if term.otherwise else ""
            return f"{term.keyword} ({expression(arm.test)}) {{{process(arm.body)}}}{otherwise}"
        case tree.Assert():
            return f"assert({expression(term.test)})"
        case tree.Atomic():
            return f"atomic{{{process(term.body)}}}"
        case tree.Indexed():
            return f"({term.operator.value} {_index(term.index)} @ {process(term.body)})"
        case tree.Call():
            return f"{term.name}({_listed(term.arguments)})"
    raise TypeError(term)


def _arrow(head, term):
    return f"{head}{_block(term.block)} -> {process(term.then, _GUARDED)}"


def _range(bounds):
    return f" : {{{bounds.low}..{bounds.high}}}" if bounds else ""


def declarations(model):
    """Return one line for each."""
    lines = []
    for variable in model.variables:
        size = f"[{len(variable.start)}]" if isinstance(variable.start, tuple) else ""
        start = "*" if variable.start is None else expression(variable.start)
        lines.append(f"var {variable.name}{size}{_range(variable.range)} = {start};")
    for channel in model.channels:
        size = f"[{channel.count}]" if channel.count else ""
        lines.append(f"channel {channel.name}{size} {channel.capacity};")
    for define in model.defines:
        parameters = f"({', '.join(define.parameters)})" if define.parameters else ""
        body = _block(define.body) if isinstance(define.body, tuple) else expression(define.body)
        lines.append(f"#define {define.name}{parameters} {body};")
    for definition in model.definitions:
        parameters = ", ".join(parameter.name + _range(parameter.range) for parameter in definition.parameters)
        lines.append(f"{definition.name}({parameters}) = {process(definition.body)};")
        if definition.alphabet is not None:
            lines.append(f"#alphabet {definition.name} {_events(definition.alphabet)};")
    return lines


def formula(claim):
    match claim:
        case tree.Happens():
            return f'"{claim.label}"' if "-" in claim.label else claim.label
        case tree.Holds():
            return claim.condition
        case tree.Formula(operands=(operand,)):
            return f"{claim.sign} {formula(operand)}"
    left, right = claim.operands
    return f"({formula(left)} {claim.sign} {formula(right)})"


def assertion(claim):
    """Return what stands between `#assert` and the semicolon."""
    match claim:
        case tree.Sanity():
            return f"{claim.process} {claim.keyword}"
        case tree.Reaches(optimum=None):
            return f"{claim.process} reaches {claim.condition}"
        case tree.Reaches(optimum=optimum):
            return f"{claim.process} reaches {claim.condition} with {optimum.direction}({expression(optimum.measure)})"
        case tree.Refines():
            semantics = "" if claim.semantics == "T" else f"<{claim.semantics}>"
            return f"{claim.process} refines{semantics} {claim.specification}"
    return f"{claim.process} |= {formula(claim.formula)}"
