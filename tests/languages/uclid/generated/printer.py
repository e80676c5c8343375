"""Writes a model as UCLID5 text, with each claim on a line of its own."""

from collections import defaultdict

from tests.languages.uclid.generated import tree
from tests.languages.uclid.generated.tree import Kind, Method, Type

TYPES = {Type.BOOLEAN: "boolean", Type.BITS: "bv2"}


def spelt(expression):
    match expression:
        case tree.Literal(Type.BOOLEAN, value):
            return "true" if value else "false"
        case tree.Literal(Type.BITS, value):
            return f"{value}bv2"
        case tree.Name():
            text = f"{expression.instance}.{expression.name}" if expression.instance else expression.name
            if expression.trace is not None:
                text += f".{expression.trace + 1}"
            if expression.is_primed:
                text += "'"
            return f"old({text})" if expression.is_old else text
        case tree.Use(define, argument):
            return f"{define.name}({spelt(argument)})"
        case tree.Operation("!", (operand,)):
            return f"(!{spelt(operand)})"
        case tree.Operation("if", (test, one, other)):
            return f"(if ({spelt(test)}) then {spelt(one)} else {spelt(other)})"
        case tree.Operation(sign, (left, right)):
            return f"({spelt(left)} {sign} {spelt(right)})"
    raise TypeError(expression)


def declared(name):
    return f"{name.name} : {TYPES[name.type]}" if name else ""


def in_written_order(block):
    """Put a reader of x' before the assignment just above it. The scheduler has to put them back."""
    written = list(block)
    for index in range(0, len(block) - 1, 2):
        first, second = block[index : index + 2]
        are_assignments = isinstance(first, tree.Assign) and isinstance(second, tree.Assign)
        if are_assignments and first.target.is_primed and first.target in tree.names_in(second.value):
            written[index : index + 2] = second, first
    return written


class Printer:
    def __init__(self, model):
        self.claim_at = {}
        """By file and line."""
        self._lines = defaultdict(list)
        for module in model.modules:
            self._file, self._depth = module.file, 0
            self._module(module)
        self.files = {name: "\n".join(lines) + "\n" for name, lines in self._lines.items()}

    def _line(self, text, claim=None):
        if text.startswith("}"):
            self._depth -= 1
        self._lines[self._file].append("  " * self._depth + text)
        if text.endswith("{"):
            self._depth += 1
        if claim:
            self.claim_at[self._file, len(self._lines[self._file])] = claim

    def _claims(self, word, claims):
        for claim in claims:
            self._line(f"{word} {spelt(claim.condition)};", claim)

    def _module(self, module):
        self._line(f"module {module.name} {{")
        for name, kind in module.variables.items():
            self._line(f"{kind.value} {declared(name)};")
        for define in module.defines:
            self._line(f"define {define.name}({declared(define.parameter)}) : boolean = {spelt(define.body)};")
        for name, instance in module.instances.items():
            ports = ", ".join(f"{port} : ({spelt(value)})" for port, value in instance.ports.items())
            self._line(f"instance {name} : {instance.module.name}({ports});")
        for axiom in module.axioms:
            self._claims("hyperaxiom[2]" if axiom.is_relational else "axiom", [axiom])
        for procedure in module.procedures:
            self._procedure(module, procedure)
        self._block("init {", module.init)
        self._block("next {", module.next)
        for stated in module.properties:
            self._property(stated)
        if module.commands:
            self._line("control {")
            for command in module.commands:
                self._line(f"{command.label} = {_call_of(command)};")
            self._line("check;")
            self._line("}")
        self._line("}")

    def _property(self, stated):
        word, text = "hyperinvariant[2]" if stated.is_relational else "invariant", spelt(stated.condition)
        if stated.temporal:
            word, text = "property[LTL]", stated.temporal.value.format(goal=text, first=spelt(stated.first))
        self._line(f"{word} {stated.name} : {text};", stated)

    def _procedure(self, module, procedure):
        tag = "" if procedure.is_inline else "[noinline] "
        returns = f" returns ({declared(procedure.result)})" if procedure.result else ""
        self._line(f"procedure {tag}{procedure.name}({declared(procedure.parameter)}){returns}")
        self._claims("  requires", procedure.requires)
        self._claims("  ensures", procedure.ensures)
        # UCLID5 does not ask for a shared variable to be listed.
        names = [one.name for one in procedure.modifies if module.variables[one] is not Kind.SHARED]
        for name in [*(names if procedure.body else [one.name for one in procedure.modifies]), *_instances(procedure)]:
            self._line(f"  modifies {name};")
        self._line("{")
        for local in procedure.locals:
            self._line(f"var {declared(local)};")
        self._statements(procedure.body)
        self._line("}")

    def _block(self, opening, block):
        self._line(opening)
        self._statements(block)
        self._line("}")

    def _statements(self, block):
        for statement in in_written_order(block):
            self._statement(statement)

    def _statement(self, statement):
        match statement:
            case tree.Assign(target, value):
                self._line(f"{spelt(target)} = {spelt(value)};")
            case tree.Havoc(target):
                self._line(f"havoc {target.name};")
            case tree.Asserts(claims):
                self._claims("assert", claims)
                if not claims:
                    self._line("skip;")
            case tree.Assume(claim):
                self._claims("assume", [claim])
            case tree.If(condition, then, otherwise, is_case=True) if condition:
                self._line("case")
                self._block(f"{spelt(condition)} : {{", then)
                self._block("default : {", otherwise)
                self._line("esac")
            case tree.If(condition, then, otherwise):
                self._block(f"if ({spelt(condition) if condition else '*'}) {{", then)
                if otherwise:
                    self._block("else {", otherwise)
            case tree.Twice(body):
                self._block("for round in range(0, 1) {", body)
            case tree.While(condition, invariants, body):
                self._line(f"while ({spelt(condition)})")
                self._claims("  invariant", invariants)
                self._block("{", body)
            case tree.Call(instance, procedure, argument, target):
                results = f"({spelt(target)}) = " if target else ""
                name = f"{instance}.{procedure.name}" if instance else procedure.name
                self._line(f"call {results}{name}({spelt(argument) if argument else ''});")
            case tree.Step(instance):
                self._line(f"next ({instance});")


def _instances(procedure):
    """Return the instances whose procedures it calls, even through others."""
    names = set()
    for statement in tree.statements_in(procedure.body):
        if isinstance(statement, tree.Call):
            names.update([statement.instance] if statement.instance else _instances(statement.procedure))
    return sorted(names)


def _call_of(command):
    if command.method is Method.VERIFY:
        return f"verify({command.procedure.name})"
    lists = {"properties": command.chosen, "pre": command.also_assumed}
    options = "; ".join(f"{key} = [{', '.join(one.name for one in some)}]" for key, some in lists.items() if some)
    return f"{command.method.name.lower()}{f'[{options}]' if options else ''}({command.depth})"
