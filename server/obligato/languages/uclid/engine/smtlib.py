"""Writes terms and types as SMT-LIB, and declares each to the solver once."""

from collections.abc import Callable, Collection
from itertools import count

from obligato.languages.uclid.engine.terms import Term, Terms
from obligato.languages.uclid.semantics.ops import FIRST_ORDER, Op
from obligato.languages.uclid.semantics.types import (
    BOOLEAN,
    INTEGER,
    REAL,
    Array,
    Bits,
    Datatype,
    Enum,
    Float,
    Record,
    Type,
)
from obligato.smt.script import symbol

_BUILT_IN: dict[Type, str] = {BOOLEAN: "Bool", INTEGER: "Int", REAL: "Real"}
_SPELT_AS_THEY_ARE = FIRST_ORDER | {Op.ITE}
_TRIGGERS = (Op.FUNCTION, Op.SELECT, Op.STORE, Op.FIELD)


class Writer:
    """Gives names to terms and sorts. It sends only declarations and definitions, never an assertion."""

    def __init__(self, terms: Terms, send: Callable[[str], None]) -> None:
        self.terms, self.send = terms, send
        self.sorts = dict(_BUILT_IN)
        self.shapes: dict[tuple[str, ...], str] = {}
        self.functions: set[str] = set()
        self.declared = 0
        self.serial = count()

    def sort(self, type_: Type) -> str:
        if type_ not in self.sorts:
            self.sorts[type_] = self._new_sort(type_)
        return self.sorts[type_]

    def _new_sort(self, type_: Type) -> str:
        name = f"T{next(self.serial)}"
        match type_:
            case Bits(width):
                return f"(_ BitVec {width})"
            case Float(exponent, significand):
                return f"(_ FloatingPoint {exponent} {significand})"
            case Array(indices, element):
                return f"(Array {' '.join(map(self.sort, (*indices, element)))})"
            case Enum(members):
                self.send(f"(declare-datatype {name} ({' '.join(f'({name}.{symbol(m)})' for m in members)}))")
            case Record():
                # One sort for all that have these types of field, so that a tuple can be given for a record.
                shape = tuple(map(self.sort, type_.types))
                if self.shapes.setdefault(shape, name) != name:
                    return self.shapes[shape]
                self._declare_datatype(name, {"": type_})
            case Datatype():
                self.sorts[type_] = name
                self._declare_datatype(name, type_.constructors)
            case _:
                self.send(f"(declare-sort {name} 0)")
        return name

    def _declare_datatype(self, name: str, constructors: dict[str, Record]) -> None:
        cases = []
        for constructor, record in constructors.items():
            fields = [f"({name}.{symbol(constructor)}.{i} {self.sort(type_)})" for i, type_ in enumerate(record.types)]
            cases.append(f"({name}.{symbol(constructor)} {' '.join(fields)})")
        self.send(f"(declare-datatype {name} ({' '.join(cases)}))")

    def constructor(self, type_: Type, name: str | None) -> str:
        return f"{self.sort(type_)}.{symbol(name or '')}"

    def _literal(self, term: Term) -> str:
        type_, value = term.type, term.value
        if isinstance(type_, Bits):
            return f"#b{value:0{type_.width}b}"
        if type_ == BOOLEAN:
            return "true" if value else "false"
        if isinstance(type_, Enum):
            return self.constructor(type_, term.constructor)
        size = abs(term.rational)
        number = str(size) if type_ == INTEGER else f"(/ {size.numerator}.0 {size.denominator}.0)"
        if term.rational < 0:
            number = f"(- {number})"
        return f"((_ to_fp {type_.exponent} {type_.significand}) RNE {number})" if isinstance(type_, Float) else number

    def _declare_symbols(self) -> None:
        """Declare all the new symbols, so that a model can be asked about any."""
        for term in self.terms.symbols[self.declared :]:
            term.name = f"s{term.value}"
            self.send(f"(declare-const {term.name} {self.sort(term.type)})")
        self.declared = len(self.terms.symbols)

    def name(self, root: Term) -> str:
        """Return the solver's name for the term, and define each part that is new.

        It must not be called between a push and its pop.
        """
        self._declare_symbols()
        pending, visited = [(root, False)], set()
        while pending:
            term, ready = pending.pop()
            if ready and not term.free_variables:
                text = self.spell(term)
                term.name = f"t{next(self.serial)}" if term.args else text
                if term.args:
                    self.send(f"(define-const {term.name} {self.sort(term.type)} {text})")
            elif not ready and not term.name and term not in visited:
                visited.add(term)
                pending.append((term, True))
                pending += [(arg, False) for arg in term.args if not arg.name]
        return root.name

    def spell(self, term: Term) -> str:
        return term.name or self._definition(term)

    def _definition(self, term: Term) -> str:
        """Spell the term from its parts, even if it has a name."""
        if term.op in _SPELT_AS_THEY_ARE and term.args:
            return f"({term.op.text} {' '.join([self.spell(arg) for arg in term.args])})"
        match term.op:
            case Op.LITERAL:
                return self._literal(term)
            case Op.BOUND_VARIABLE:
                return f"q{term.value}"
            case Op.FORALL | Op.EXISTS:
                return self._quantifier(term)
            case Op.PATTERN:
                return f"({' '.join([self.spell(arg) for arg in term.args])})"
        head = self._head(term)
        operands = " ".join([self.spell(arg) for arg in term.args])
        return f"({head} {operands})" if operands else head

    def _head(self, term: Term) -> str:
        """Spell what the term applies to its arguments, and declare that if it is a new function."""
        match term.op:
            case Op.FUNCTION:
                name = f"f.{symbol(term.function.name)}"
                if name not in self.functions:
                    self.functions.add(name)
                    signature = " ".join(self.sort(arg.type) for arg in term.args)
                    self.send(f"(declare-fun {name} ({signature}) {self.sort(term.type)})")
                return name
            case Op.CONSTRUCT:
                return self.constructor(term.type, term.constructor)
            case Op.FIELD:
                return f"{self.constructor(term.args[0].type, term.field.constructor)}.{term.field.position}"
            case Op.IS:
                return f"(_ is {self.constructor(term.args[0].type, term.constructor)})"
            case Op.CONSTANT_ARRAY:
                return f"(as const {self.sort(term.type)})"
        return term.op.text

    def for_all(self, symbols: Collection[Term], claim: Term) -> str:
        """Spell that the claim holds for all values of some symbols, by binding anew each name built on them."""
        self.name(claim)
        depends: dict[Term, bool] = dict.fromkeys(symbols, True)
        bindings, pending = [], [claim]
        while pending:
            term = pending[-1]
            if unseen := [arg for arg in term.args if arg not in depends]:
                pending += unseen
                continue
            pending.pop()
            if term not in depends:
                depends[term] = any(depends[arg] for arg in term.args)
                if depends[term] and term.name:
                    bindings.append(f"(let (({term.name} {self._definition(term)})) ")
        body = "".join(bindings) + claim.name + ")" * len(bindings)
        variables = " ".join(f"({symbol.name} {self.sort(symbol.type)})" for symbol in symbols)
        return f"(forall ({variables}) {body})" if symbols else body

    def _quantifier(self, term: Term) -> str:
        body, *patterns = term.args
        variables = " ".join(
            f"({self.spell(variable)} {self.sort(variable.type)})" for variable in term.bound_variables
        )
        usable = [pattern for pattern in patterns if _is_usable(pattern, term.bound_variables)]
        hints = "".join(f" :pattern {self.spell(pattern)}" for pattern in usable)
        text = f"(! {self.spell(body)}{hints})" if hints else self.spell(body)
        return f"({term.op.text} ({variables}) {text})"


def _is_usable(pattern: Term, variables: Collection[Term]) -> bool:
    """Return whether the solver accepts the pattern: it mentions every variable, and only in terms it can match."""
    if not pattern.free_variables.issuperset(variables):
        return False
    return all(arg.op in _TRIGGERS and arg.free_variables for arg in pattern.args)
