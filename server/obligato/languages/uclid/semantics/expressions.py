"""Checks the types of expressions, and turns their parse trees into typed expressions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain

from obligato.core.codes import Code
from obligato.core.messages import counted, listing
from obligato.languages.uclid.semantics import builtins, lints, types
from obligato.languages.uclid.semantics.effects import is_stateless
from obligato.languages.uclid.semantics.operators import (
    LOGICAL,
    SHIFTS,
    linear,
    misuse,
    operator_for,
    result_of,
    whole_number,
)
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.payloads import Constant, Field, Local
from obligato.languages.uclid.semantics.program import BROKEN, TEMPORAL, TEMPORAL_BY_NAME, Expression
from obligato.languages.uclid.semantics.scope import Scope, Symbol, describe
from obligato.languages.uclid.semantics.types import (
    BOOLEAN,
    INTEGER,
    UNKNOWN,
    Array,
    Bits,
    Datatype,
    Group,
    Record,
    Type,
    fits,
)
from obligato.languages.uclid.syntax import ast
from obligato.syntax.trees import Node

_LONGEST_NUMBER = 4_000
_STATE = ("var", "input", "output", "sharedvar")


@dataclass(frozen=True)
class Typer:
    """Types expressions by the rules of one place in a module."""

    scope: Scope
    place: str
    """Messages name the place with these words, such as "in a define"."""
    locals: Mapping[str, Expression] = field(default_factory=dict)
    primes: bool = False
    """This says whether x' may be written."""
    past: bool = True
    """This says whether `old`, `past` and `history` may be used."""
    traces: int = 0
    """This is the highest trace that may be selected, as in x.2."""
    temporal: bool = False
    """This says whether the operators of LTL may be used."""

    def fail(self, node: Node, message: str, code: Code = Code.TYPE) -> Expression:
        self.scope.error(code, node, message)
        return BROKEN

    def _unrunnable(self, node: Node, type_: Type, reason: str) -> Expression:
        """Warn of what UCLID5's checker lets through and its verifier cannot run, and return a stand-in for it."""
        self.scope.warn(Code.UNSUPPORTED, node, f"{reason}, so nothing that uses this can be verified")
        return Expression(Op.UNSUPPORTED, type_, (), reason)

    def binding(self, names: Sequence[tuple[Node, Type]]) -> tuple["Typer", tuple[Expression, ...]]:
        """Return a typer that sees these new local variables too, and the variables."""
        findings = self.scope.findings
        variables = tuple(
            Expression(Op.LOCAL, type_, (), Local(findings.locals + i, n.text)) for i, (n, type_) in enumerate(names)
        )
        findings.locals += len(variables)
        return replace(self, locals={**self.locals, **{v.local.name: v for v in variables}}), variables

    def expect(self, node: Node, wanted: Type, role: str, tuples: bool = False) -> Expression:
        """Type the expression, and report it unless it has the wanted type. `role` is its name in the message.

        With `tuples`, a tuple may stand for a record.
        """
        expression = self.infer(node, wanted)
        if fits(expression.type, wanted, tuples):
            return expression
        return self.fail(
            node, f"{role} must be {wanted}, but this is {expression.type}{_conversion(expression, wanted)}"
        )

    def condition(self, node: Node) -> Expression:
        return self.expect(node, BOOLEAN, "a condition")

    def arguments(
        self, call: Node, nodes: list[Node], wanted: Sequence[Type], name: str, tuples: bool = False
    ) -> tuple[Expression, ...]:
        if len(nodes) != len(wanted):
            signature = f" ({', '.join(map(str, wanted))})" if wanted else ""
            self.fail(call, f"{name} takes {counted(len(wanted), 'argument')}{signature}, but is given {len(nodes)}")
            return tuple(self.infer(node) for node in nodes)
        return tuple(self.expect(n, t, f"this argument of {name}", tuples) for n, t in zip(nodes, wanted, strict=True))

    def infer(self, node: Node, hint: Type = UNKNOWN) -> Expression:
        """Type the expression. `hint` is not enforced: it tells what a hole needs, and whether a group may be named."""
        match node:
            case ast.Bracketed():
                return self.infer(node.inner, hint)
            case ast.Hole():
                needed = "an expression" if hint == UNKNOWN else f"an expression of type {hint}"
                return self.fail(node, f"fill this hole with {needed}", Code.HOLE)
            case ast.Literal() if node.token.kind == "STRING":
                return self.fail(node, "a string can only be printed, in the control block")
            case ast.Literal():
                return self.literal(node.token)
            case ast.Name():
                named = self.name(node.token)
                if isinstance(named.type, Group) and not isinstance(hint, Group):
                    return self.fail(node, "a group is no value: range over it with finite_forall or finite_exists")
                return named
            case ast.Primed():
                return self.primed(node)
            case ast.Binary():
                lints.grouping(self.scope, node)
                return self._operation(node.sign, node.sign.text, [node.left, node.right], hint)
            case ast.Prefix():
                return self._operation(
                    node.sign, "negate" if node.sign.text == "-" else node.sign.text, [node.operand], hint
                )
            case ast.Between():
                above = self._operation(node.low_sign, node.low_sign.text, [node.low, node.middle])
                below = self._operation(node.high_sign, node.high_sign.text, [node.middle, node.high])
                return Expression(Op.AND, BOOLEAN, (above, below))
            case ast.Conditional():
                branches = self.alike(
                    (node.then, node.otherwise), "the other branch", UNKNOWN if isinstance(hint, Group) else hint
                )
                return Expression(Op.ITE, branches[0].type, (self.condition(node.condition), *branches))
            case ast.Tuple():
                fields = tuple(self.infer(part) for part in node.items)
                return Expression(Op.CONSTRUCT, types.tuple_of(tuple(part.type for part in fields)), fields)
            case ast.ConstantRecord():
                self.scope.distinct([part.name for part in node.fields], "field")
                fields = tuple(self.infer(part.value) for part in node.fields)
                record = Record(tuple(part.name.text for part in node.fields), tuple(part.type for part in fields))
                return Expression(Op.CONSTRUCT, record, fields)
            case ast.ConstantArray():
                array = self.scope.type(node.type)
                if not isinstance(array, Array):
                    return BROKEN if array == UNKNOWN else self.fail(node.type, f"expected an array type, not {array}")
                return Expression(
                    Op.CONSTANT_ARRAY, array, (self.expect(node.value, array.element, "each cell", True),)
                )
            case ast.Quantified() | ast.FiniteQuantified() | ast.Lambda():
                return self._binder(node)
            case ast.Member():
                return self._member(node)
            case ast.Trace():
                return self._trace(node)
            case ast.Application():
                return self._application(node)
            case ast.Select() | ast.Store() | ast.Update() | ast.Slice():
                return self._part_of(node, self.infer(node.whole))
        raise ValueError(f"a {node.kind} is no expression")

    def literal(self, token: Node) -> Expression:
        text = token.text
        if len(text) > _LONGEST_NUMBER:
            return self.fail(token, f"a number has at most {_LONGEST_NUMBER} digits")
        match token.kind:
            case "INTEGER":
                return Expression(Op.LITERAL, INTEGER, (), whole_number(text))
            case "BITS":
                digits, _, width = text.rpartition("bv")
                type_, value = self.scope.sized(f"bv{width}", token), whole_number(digits)
                if isinstance(type_, Bits) and value >> type_.width:
                    return self._unrunnable(token, type_, f"{text} needs {value.bit_length()} bits")
                return Expression(Op.LITERAL, type_, (), value)
            case "REAL" | "FLOAT":
                digits, precision = re.findall(r"([0-9.]+)(.*)", text)[0]
                type_ = self.scope.sized(precision, token) if precision else types.REAL
                return Expression(Op.LITERAL, type_, (), Fraction(digits))
        return Expression(Op.LITERAL, BOOLEAN, (), text == "true")

    def name(self, token: Node, owner: Scope | None = None) -> Expression:
        """Return the value that a name has here, or in the module `owner`."""
        if not owner and token.text in self.locals:
            return self.locals[token.text]
        scope = owner or self.scope
        if not (symbol := scope.symbols.get(token.text)):
            known = chain(self.locals, scope.names_of(*_STATE, "const", "literal", "member"))
            home = self.scope.findings.enum_homes.get(token.text)
            advice = f"import its enum with 'type * = {home}.*;'" if home else "declare it with 'var', or in an enum"
            what = "variable or constant of that module called" if owner else "variable or constant"
            self.scope.unknown(token, what, known, advice)
            return BROKEN
        meaning = scope.meaning(symbol, token)
        if symbol.kind == "member":
            return Expression(Op.LITERAL, meaning, (), token.text)
        if symbol.kind == "group" and owner and meaning and not is_stateless(meaning):
            return self.fail(token, f"'{token.text}' reads the state of {owner.module.name}, so only that can use it")
        if symbol.kind in ("const", "literal", "group") or (symbol.kind in _STATE and not owner):
            expression: Expression = meaning or BROKEN
            return expression
        # The meaning of a function is the types of its parameters, and a template of a call.
        if symbol.kind == "function" and meaning[0]:
            return self._unrunnable(
                token, Array(tuple(meaning[0]), meaning[1].type, True), "a function is used as a value"
            )
        message = f"'{token.text}' is {describe(symbol.kind)}, and has no value here"
        if symbol.kind in ("define", "function", "constructor", "synthesis"):
            message += f": write {token.text}(…)"
        elif symbol.kind in _STATE:
            message += f": read it through an instance of {scope.module.name}"
        return self.fail(token, message)

    def primed(self, node: ast.Primed) -> Expression:
        variable = self.name(node.variable)
        if not self.primes:
            self.fail(node, f"a prime belongs in 'next', not {self.place}: remove it", Code.PRIME)
            return variable
        if variable.op is Op.LOCAL:
            return self.fail(node, "a local variable takes no prime: remove it", Code.PRIME)
        return variable._replace(op=Op.PRIMED) if variable.op is Op.STATE else variable

    def alike(self, nodes: Sequence[Node], role: str, hint: Type = UNKNOWN) -> tuple[Expression, ...]:
        """Type operands that must have one type, which the first that is not a hole sets."""
        first = next((node for node in nodes if not isinstance(node, ast.Hole)), nodes[0])
        leader = self.infer(first, hint)
        return tuple(leader if node is first else self.expect(node, leader.type, role) for node in nodes)

    def _operation(self, at: Node, sign: str, nodes: list[Node], hint: Type = UNKNOWN) -> Expression:
        if sign in LOGICAL:
            return Expression(
                LOGICAL[sign], BOOLEAN, tuple(self.expect(n, BOOLEAN, f"an operand of '{sign}'") for n in nodes)
            )
        if sign == "++":
            high, low = halves = tuple(self.infer(node) for node in nodes)
            if isinstance(high.type, Bits) and isinstance(low.type, Bits):
                return Expression(Op.CONCAT, Bits(high.type.width + low.type.width), halves)
            known = UNKNOWN not in (high.type, low.type)
            return self.fail(at, f"'++' joins bit-vectors, not {high.type} and {low.type}") if known else BROKEN
        if lints.compares_first(self.scope, at, nodes):
            return BROKEN
        operand_hint = hint if result_of(sign, hint) == hint and hint != BOOLEAN else UNKNOWN
        operands = self.alike(nodes, f"like the other operand of '{sign}', this", operand_hint)
        type_ = next((operand.type for operand in operands if operand.type != UNKNOWN), UNKNOWN)
        operator = operator_for(sign, type_)
        if not operator and type_ != UNKNOWN:
            return self.fail(at, misuse(sign, type_))
        if sign == "negate" and operands[0].op is Op.LITERAL and type_ == INTEGER:
            return operands[0]._replace(value=-operands[0].number)
        return Expression(operator or Op.INVALID, result_of(sign, type_), operands)

    def _binder(self, node: ast.Quantified | ast.FiniteQuantified | ast.Lambda) -> Expression:
        """Type a quantifier or a lambda."""
        if isinstance(node, ast.FiniteQuantified):
            type_ = self.scope.type(node.type)
            group = self.name(node.group)
            if not fits(group.type, Group(type_)):
                self.fail(node.group, f"the range must be a group of {type_}, but this is {group.type}")
            inner, variables = replace(self, temporal=False).binding([(node.name, type_)])
            return Expression(Op(node.quantifier.text), BOOLEAN, (inner.condition(node.body), group), variables)
        inner, variables = replace(self, temporal=False).binding(self.scope.typed_names(node.parameters))
        if isinstance(node, ast.Lambda):
            type_ = Array(tuple(variable.type for variable in variables), inner.infer(node.body).type, True)
            return self._unrunnable(node, type_, "lambdas are not supported")
        patterns = []
        if node.patterns:
            if node.patterns.keyword.text != "pattern":
                self.fail(node.patterns.keyword, "expected 'pattern' or '::'", Code.SYNTAX)
            for terms in node.patterns.alternatives:
                patterns.append(Expression(Op.PATTERN, BOOLEAN, tuple(inner.infer(term) for term in terms.items)))
        return Expression(Op(node.quantifier.text), BOOLEAN, (inner.condition(node.body), *patterns), variables)

    def _qualifier(self, node: Node) -> Node | None:
        """Return the name in the node, if it can only be that of a module."""
        if not isinstance(node, ast.Name) or node.token.text in self.locals or node.token.text in self.scope.symbols:
            return None
        return node.token

    def _instance_at(self, node: Node) -> tuple[tuple[str, ...], Scope | None] | None:
        """Return the path of the instance that the node names, with its module if that is known, or else None."""
        if isinstance(node, ast.Name) and node.token.text not in self.locals:
            path: tuple[str, ...] = ()
            owner: Scope | None = self.scope
            name = node.token.text
        elif isinstance(node, ast.Member) and (outer := self._instance_at(node.whole)):
            path, owner = outer
            name = node.name.text
        else:
            return None
        symbol = owner.symbols.get(name) if owner else None
        if not owner or not symbol or symbol.kind != "instance":
            return None if owner else (path, None)
        return (*path, name), owner.meaning(symbol, node)

    def _member(self, node: ast.Member) -> Expression:
        """Type `a.b`, where `a` is a module, an instance, a record or a datatype."""
        name = node.name
        if module := self._qualifier(node.whole):
            owner = self.scope.other_module(module)
            return self.name(name, owner) if owner else BROKEN
        if not (instance := self._instance_at(node.whole)):
            return self._part_of(node, self.infer(node.whole))
        path, owner = instance
        symbol = owner.symbols.get(name.text) if owner else None
        if owner and symbol and symbol.kind == "group" and _reads_own_constant(owner, owner.meaning(symbol, name)):
            return self._refuse_through_instance(name, owner)
        if not owner or not symbol or symbol.kind not in (*_STATE, "const"):
            return self.name(name, owner) if owner else BROKEN
        if symbol.kind == "sharedvar":
            return self.fail(name, "a shared variable is not read through an instance: use the variable bound to it")
        variable: Expression = owner.meaning(symbol, name)
        if variable.op is Op.STATE:
            return variable._replace(value=(*path, name.text))
        if variable.constant.module != owner.module.name:
            return variable
        return variable._replace(value=Constant(self.scope.module.name, (*path, name.text)))

    def _refuse_through_instance(self, name: Node, owner: Scope) -> Expression:
        message = f"'{name.text}' reads a constant of which each instance of {owner.module.name} has its own"
        return self.fail(name, f"{message}, so it cannot be used through an instance: read the constant itself")

    def _part_of(
        self, node: ast.Select | ast.Store | ast.Update | ast.Slice | ast.Member, whole: Expression
    ) -> Expression:
        """Type a cell, a field or a slice of the whole, or the whole with one of those changed."""
        type_ = whole.type
        if type_ == UNKNOWN:
            return BROKEN
        if isinstance(node, ast.Select | ast.Store):
            if not isinstance(type_, Array) or type_.is_map:
                advice = ": one bit is written x[3:3]" if isinstance(type_, Bits) else ""
                return self.fail(node.whole, f"only an array has cells, and this is {type_}{advice}")
            indices = self.arguments(node.index_list, node.indices, type_.indices, "this array", True)
            if isinstance(node, ast.Select):
                return Expression(Op.SELECT, type_.element, (whole, *indices))
            return Expression(
                Op.STORE, type_, (whole, *indices, self.expect(node.value, type_.element, "a cell", True))
            )
        if isinstance(node, ast.Slice):
            return self._slice(node, whole)
        if isinstance(node, ast.Member):
            name = node.name
        else:
            name = node.field.token if isinstance(node.field, ast.Name) else node.field
        shapes: Mapping[str | None, Record] = {None: type_} if isinstance(type_, Record) else {}
        if isinstance(type_, Datatype) and isinstance(node, ast.Member):
            shapes = dict(type_.constructors.items())
        for constructor, record in shapes.items():
            if name.text in record.names:
                index = record.names.index(name.text)
                if isinstance(node, ast.Member):
                    return Expression(Op.FIELD, record.types[index], (whole,), Field(constructor, index))
                return Expression(
                    Op.UPDATE, type_, (whole, self.expect(node.value, record.types[index], "this field", True)), index
                )
        if not shapes:
            return self.fail(node.whole, f"only a record has fields, and this is {type_}")
        fields = listing(field for record in shapes.values() for field in record.names)
        return self.fail(name, f"there is no such field: the fields are {fields}")

    def _slice(self, node: ast.Slice, whole: Expression) -> Expression:
        high, low = (self.expect(bound, INTEGER, "a bound of a slice") for bound in (node.high, node.low))
        if not isinstance(whole.type, Bits):
            return self.fail(node.whole, f"only a bit-vector has slices, and this is {whole.type}")
        if UNKNOWN in (high.type, low.type):
            return BROKEN
        difference, top, bottom = linear(Expression(Op.MINUS, INTEGER, (high, low))), linear(high), linear(low)
        if difference.keys() - {None}:
            return self.fail(node, "the bounds of a slice must differ by a constant")
        outside = top.keys() <= {None} and (top.get(None, 0) >= whole.type.width or bottom.get(None, 0) < 0)
        if outside or not 0 <= difference.get(None, 0) < whole.type.width:
            return self.fail(node, f"a slice of {whole.type} is [high:low], between {whole.type.width - 1} and 0")
        return Expression(Op.SLICE, Bits(difference.get(None, 0) + 1), (whole, high, low))

    def _trace(self, node: ast.Trace) -> Expression:
        subject, number = self.infer(node.whole), whole_number(node.number.text[:_LONGEST_NUMBER])
        if not self.traces:
            return self.fail(node, "x.1 belongs in a hyperinvariant, a hyperaxiom or a procedure's contract")
        if not 1 <= number <= self.traces:
            return self.fail(node.number, f"traces are numbered from 1 to {self.traces}")
        root = subject
        while root.op in (Op.SELECT, Op.FIELD, Op.SLICE, Op.OLD, Op.HISTORY):
            root = root.args[0]
        if root.op not in (Op.STATE, Op.LOCAL, Op.CONSTANT) and subject is not BROKEN:
            return self.fail(node.whole, "select the trace of each variable, as in x.1 + 1")
        return Expression(Op.TRACE, subject.type, (subject,), number - 1)

    def _application(self, node: ast.Application) -> Expression:
        """Type `f(…)`, where `f` is declared, built in, a temporal operator or a map."""
        head, nodes = node.function, node.arguments
        owner: Scope | None = self.scope
        if isinstance(head, ast.Member) and (module := self._qualifier(head.whole)):
            owner = self.scope.other_module(module)
        elif isinstance(head, ast.Member) and (instance := self._instance_at(head.whole)):
            owner = instance[1]
            define = owner.symbols.get(head.name.text) if owner else None
            signature = owner.meaning(define, head.name) if owner and define and define.kind == "define" else None
            if owner and signature and _reads_own_constant(owner, signature[1]):
                return self._refuse_through_instance(head.name, owner)
        elif not isinstance(head, ast.Name) or head.token.text in self.locals:
            return self._map_application(node)
        name = head.name if isinstance(head, ast.Member) else head.token
        symbol = owner.symbols.get(name.text) if owner else None
        temporal = TEMPORAL_BY_NAME.get(name.text)
        if owner is self.scope and self.temporal and temporal and (not symbol or symbol.kind == "member"):
            return Expression(temporal, BOOLEAN, self.arguments(node, nodes, [BOOLEAN] * TEMPORAL[temporal], name.text))
        if owner is self.scope and not symbol and name.text in builtins.NAMES:
            return self._builtin_call(node, name.text, nodes)
        if owner and not symbol:
            known = chain(owner.names_of("define", "function", "constructor"), builtins.NAMES)
            self.scope.unknown(name, "function", known, "declare it with 'define' or 'function'")
        return self._call(node, name, owner, symbol) if owner and symbol else BROKEN

    def _builtin_call(self, node: Node, name: str, nodes: list[Node]) -> Expression:
        if name in ("old", "past", "history") and not self.past:
            return self.fail(node, f"'{name}' cannot be used {self.place}: keep the earlier value in a variable")
        if nodes and name == "distinct":
            args = self.alike(nodes, "like the first argument, this")
        else:
            args = tuple(map(self.infer, nodes))
        if any(arg.type == UNKNOWN for arg in args):
            return BROKEN
        widths = {arg.type for arg in args if isinstance(arg.type, Bits)}
        if name in SHIFTS and len(args) == 2 and len(widths) == 2:
            return self._unrunnable(node, args[1].type, f"the amount of a shift must be {args[1].type} too")
        call = builtins.typed(name, args) if args else None
        if call is None:
            return self.fail(node, f"write {name}{builtins.USAGES[name]}")
        return call

    def _call(self, node: ast.Application, name: Node, owner: Scope, symbol: Symbol) -> Expression:
        if symbol.kind == "procedure":
            return self.fail(name, f"a procedure is no expression: write 'call (result) = {name.text}(…);'")
        if symbol.kind not in ("define", "function", "synthesis", "constructor", "tester"):
            return self._map_application(node)
        if not (meaning := owner.meaning(symbol, name)):
            return BROKEN
        wanted, template = meaning
        if owner is not self.scope and any(part.op is Op.STATE for part in template.walk()):
            return self.fail(name, f"'{name.text}' reads the state of {owner.module.name}, so only that can use it")
        applied: Expression = template._replace(args=self.arguments(node, node.arguments, wanted, name.text, True))
        return applied

    def _map_application(self, node: ast.Application) -> Expression:
        function = self.infer(node.function)
        type_ = function.type
        if type_ == UNKNOWN:
            return BROKEN
        if not isinstance(type_, Array) or not type_.is_map:
            advice = ": write a[i]" if isinstance(type_, Array) else ""
            return self.fail(node.function, f"this is {type_}, not a function{advice}")
        return Expression(
            Op.SELECT, type_.element, (function, *self.arguments(node, node.arguments, type_.indices, "it"))
        )


def _reads_own_constant(owner: Scope, expression: Expression | None) -> bool:
    """Return whether the expression reads a symbolic constant that each instance of the module has a copy of."""
    parts = expression.walk() if expression else ()
    return any(part.op is Op.CONSTANT and part.constant.module == owner.module.name for part in parts)


def _conversion(given: Expression, wanted: Type) -> str:
    """Return advice on how to give the expression the wanted type, to end a message with."""
    if given.type == INTEGER and given.op is Op.LITERAL and given.number >= 0:
        if isinstance(wanted, Bits) or wanted == types.REAL:
            return f": write {given.number}{wanted if isinstance(wanted, Bits) else '.0'}"
        if wanted == BOOLEAN:
            return ": write true or false"
    if wanted == BOOLEAN and types.is_numeric(given.type):
        return ": compare it with something"
    if isinstance(given.type, Bits) and isinstance(wanted, Bits):
        return ": use a slice or bv_zero_extend"
    if given.type == BOOLEAN and types.is_numeric(wanted):
        return ": write 'if (c) then … else …'"
    return ""
