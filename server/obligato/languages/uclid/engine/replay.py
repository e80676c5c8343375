"""Recomputes a run from the choices in the solver's model: initial values, inputs, havocs and functions."""

from collections import defaultdict
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from obligato.languages.uclid.engine.arithmetic import Unspecified, compute
from obligato.languages.uclid.engine.smtlib import Writer
from obligato.languages.uclid.engine.terms import Term, width_of
from obligato.languages.uclid.semantics.ops import NUMERIC, Op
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
from obligato.smt.session import Refused, Session, Sexpr

_MOST_CELLS = 12


class Undecided(Exception):
    """It needs a quantifier evaluated, or two arrays compared."""


class Built(NamedTuple):
    """The value of a record or a datatype."""

    constructor: str | None
    fields: tuple[Any, ...]


class Foreign(NamedTuple):
    """A value that only the solver computes with: a float, an irrational number, or one of an uninterpreted type."""

    text: str


class Table:
    """An array: some cells, over a default or over an array of the model."""

    def __init__(self, base: str = "", default: Any = None, cells: dict[Any, Any] | None = None) -> None:
        self.base, self.default, self.cells = base, default, cells or {}


def _is_comparable(value: Any) -> bool:
    return all(map(_is_comparable, value.fields)) if isinstance(value, Built) else not isinstance(value, Table)


def _rational(value: Sexpr) -> Fraction:
    """Return the number that the solver has spelt, or raise ValueError."""
    if isinstance(value, str):
        return Fraction(value)
    if value[0] not in ("-", "/"):
        raise ValueError(value)
    return -_rational(value[1]) if value[0] == "-" else _rational(value[1]) / _rational(value[2])


def _flat(value: Sexpr) -> str:
    return value if isinstance(value, str) else f"({' '.join(map(_flat, value))})"


def _bits(text: str) -> int:
    return int(text[2:], 16 if text[1] == "x" else 2)


def _float_text(value: Sexpr, type_: Float) -> str:
    if value[0] != "fp":
        return {"+zero": "0.0", "-zero": "-0.0", "+oo": "inf", "-oo": "-inf"}.get(value[1], "NaN")
    sign, exponent, fraction = map(_bits, value[1:])
    scale = max(exponent, 1) - (1 << type_.exponent - 1) + 1 - (type_.significand - 1)
    hidden_bit = 1 << (type_.significand - 1) if exponent else 0
    mantissa = fraction + hidden_bit
    fits = type_.exponent <= 11 and type_.significand <= 53
    magnitude = repr(float(mantissa * Fraction(2) ** scale)) if fits else f"{mantissa}*2^{scale}"
    return f"-{magnitude}" if sign else magnitude


class Replay:
    """Evaluates terms in Python, and asks the solver's model only for what the run was free to choose."""

    def __init__(self, session: Session, writer: Writer) -> None:
        self.session, self.writer = session, writer
        self.values: dict[Term, Any] = {}
        self.applied: dict[Any, Any] = {}
        self.indices: dict[Type, dict[Any, str]] = defaultdict(dict)
        """For each type of array, these are the indices that have been read or written, and their SMT-LIB text."""

    def _fetch(self, text: str, type_: Type) -> Any:
        """Return the value that the solver's model gives to some SMT-LIB text, or raise Undecided."""
        if isinstance(type_, Array):
            return Table(text)
        if isinstance(type_, Record | Datatype):
            cases: dict[Any, Record] = {None: type_} if isinstance(type_, Record) else type_.constructors
            for case, record in cases.items():
                name = self.writer.constructor(type_, case)
                if len(cases) == 1 or self._fetch(f"((_ is {name}) {text})", BOOLEAN):
                    return Built(
                        case, tuple(self._fetch(f"({name}.{i} {text})", t) for i, t in enumerate(record.types))
                    )
            raise Undecided
        try:
            value = self.session.value(text)
            if type_ == BOOLEAN:
                return bool(["false", "true"].index(value))
            if isinstance(type_, Enum):
                return type_.members[[self.writer.constructor(type_, m) for m in type_.members].index(value)]
            if type_ == INTEGER or isinstance(type_, Bits):
                return _bits(value) if isinstance(type_, Bits) else int(_rational(value))
            if type_ == REAL:
                with suppress(ValueError):
                    return _rational(value)
            return Foreign(_float_text(value, type_) if isinstance(type_, Float) else _flat(value))
        except (Refused, ValueError, IndexError, TypeError):
            raise Undecided from None

    def _ask(self, term: Term) -> Any:
        return self._fetch(self.writer.spell(term), term.type)

    def holds(self, claim: Term) -> bool | None:
        """Return whether the claim is true in the run, or None if replay cannot tell."""
        try:
            return bool(self.value(claim))
        except Undecided:
            return None

    def value(self, term: Term) -> Any:
        """Return the value of the term in the run, or raise Undecided."""
        if term not in self.values:
            try:
                self.values[term] = self._computed(term)
            except Undecided:
                self.values[term] = Undecided
        value = self.values[term]
        if value is Undecided:
            raise Undecided
        return value

    def _computed(self, term: Term) -> Any:
        op, args = term.op, term.args
        if op in NUMERIC:
            return self._result(term, [self.value(arg) for arg in args])
        match op:
            case Op.LITERAL if not isinstance(term.type, Float):
                return term.value
            case Op.FORALL | Op.EXISTS:
                raise Undecided
            case Op.ITE:
                decided = self.holds(args[0])
                if decided is None:
                    return self._ask(term)
                return self.value(args[1] if decided else args[2])
            case Op.AND | Op.OR:
                decisive = op is Op.OR
                truths = []
                for arg in args:
                    truths.append(self.holds(arg))
                    if truths[-1] == decisive:
                        return decisive
                if None in truths:
                    raise Undecided
                return not decisive
        values = [self.value(arg) for arg in args]
        match op:
            case Op.CONSTRUCT:
                return Built(term.constructor, tuple(values))
            case Op.FIELD if values[0].constructor == term.field.constructor:
                return values[0].fields[term.field.position]
            case Op.IS:
                return values[0].constructor == term.value
            case Op.CONSTANT_ARRAY:
                return Table(default=values[0])
            case Op.STORE if all(map(_is_comparable, values[1:-1])):
                return Table(
                    values[0].base, values[0].default, {**values[0].cells, self._index(term, values[1:-1]): values[-1]}
                )
            case Op.SELECT if all(map(_is_comparable, values[1:])):
                return self._cell(values[0], args[0].type, term.type, self._index(term, values[1:]))
            case Op.EQUAL if all(map(_is_comparable, values)):
                return values[0] == values[1]
            case Op.FUNCTION:
                return self.applied.setdefault((term.value, *values), self._ask(term))
        return self._result(term, values)

    def _result(self, term: Term, values: list[Any]) -> Any:
        """Compute the term from the values of its arguments, or ask the solver if Python cannot."""
        op, args = term.op, term.args
        if args and all(isinstance(value, int | Fraction) for value in values):
            with suppress(Unspecified):
                return compute(op, values, width_of(args[-1].type), width_of(term.type))
        return self._ask(term)

    def _index(self, access: Term, values: list[Any]) -> tuple[Any, ...]:
        text = " ".join(self.writer.spell(arg) for arg in access.args[1 : 1 + len(values)])
        self.indices[access.args[0].type].setdefault(tuple(values), text)
        return tuple(values)

    def _cell(self, table: Table, type_: Type, element: Type, index: tuple[Any, ...]) -> Any:
        if index in table.cells or not table.base:
            return table.cells.get(index, table.default)
        return self._fetch(f"(select {table.base} {self.indices[type_][index]})", element)

    def indices_in(self, claim: Term) -> dict[Type, list[Any]]:
        """Return the indices of the cells that the claim's own value was computed from."""
        cells: dict[Type, dict[Any, None]] = defaultdict(dict)
        pending, seen = [claim], {claim}
        while pending:
            term = pending.pop()
            if term.op is Op.SELECT and all(self.values.get(arg, Undecided) is not Undecided for arg in term.args):
                cells[term.args[0].type][tuple(self.values[arg] for arg in term.args[1:])] = None
            new = [arg for arg in term.args if arg in self.values and arg not in seen]
            pending += new
            seen.update(new)
        return {type_: [index for index in indices if index in self.indices[type_]] for type_, indices in cells.items()}

    def show(self, value: Any, type_: Type, wanted: dict[Type, list[Any]]) -> str:
        """Spell a value as UCLID5 does. An array shows its wanted cells, or else those that the run touched."""
        match type_:
            case Array():
                indices = sorted(
                    wanted.get(type_) or self.indices[type_], key=lambda index: [(len(str(i)), str(i)) for i in index]
                )
                cells = []
                for index in indices[:_MOST_CELLS]:
                    place = ", ".join(self.show(*pair, wanted) for pair in zip(index, type_.indices, strict=True))
                    cells.append(
                        f"{place} -> {self.show(self._cell(value, type_, type_.element, index), type_.element, wanted)}"
                    )
                return f"[{', '.join([*cells, '…'])}]"
            case Record():
                fields = [self.show(*pair, wanted) for pair in zip(value.fields, type_.types, strict=True)]
                named = fields if type_.is_tuple else map("{} := {}".format, type_.names, fields)
                return f"{{{', '.join(named)}}}"
            case Datatype():
                pairs = zip(value.fields, type_.constructors[value.constructor].types, strict=True)
                return f"{value.constructor}({', '.join(self.show(*pair, wanted) for pair in pairs)})"
        if isinstance(value, Foreign):
            return f"{type_}#{value.text.rpartition('!')[2]}" if "!val!" in value.text else value.text
        if type_ == BOOLEAN:
            return str(value).lower()
        return f"{value}{type_}" if isinstance(type_, Bits) else str(value)
