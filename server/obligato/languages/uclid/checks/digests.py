"""Hashes what an expression means in one instance, apart from its layout and from how its variables are reached."""

from collections.abc import Hashable
from hashlib import blake2b
from typing import NamedTuple

from obligato.languages.uclid.engine.state import Frame
from obligato.languages.uclid.semantics.program import Define, Expression, Path


class Digest(NamedTuple):
    text: str
    reads: frozenset[Hashable]
    """The variables, constants and functions in it, each as a `State`, a `Local` or a `Symbol`."""


class State(NamedTuple):
    place: Path


class Local(NamedTuple):
    number: int
    name: str


class Symbol(NamedTuple):
    """A symbolic constant or a function."""

    op: str
    module: str
    path: Path


def hashed(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=10).hexdigest()


class Digests:
    def __init__(self) -> None:
        self._of_shared: dict[tuple[Frame, Define | str], Digest] = {}

    def of(self, expression: Expression, frame: Frame) -> Digest:
        op, type_, args, value = expression
        match op:
            case "inside":
                return self.of(args[0], frame.at(value))
            case "state" | "primed":
                owner, name = frame.at(value[:-1]), value[-1]
                if owner.parent and name in owner.ports and owner.module.variables[name].kind == "input":
                    return self._once((owner, name), owner.ports[name], owner.parent)
                return Digest(hashed(op, str(type_), owner.place(name)), frozenset({State(owner.place(name))}))
            case "constant":
                symbol = Symbol(op, *frame.constant_key(expression))
                return Digest(hashed(str(type_), *symbol), frozenset({symbol}))
            case "local":
                return Digest(hashed(op, str(type_), value[1]), frozenset({Local(*value)}))
        parts = [self.of(arg, frame) for arg in args]
        reads = frozenset[Hashable]().union(*(part.reads for part in parts))
        if op == "define":
            body = self._once((frame, value), value.body, frame)
            reads |= {read for read in body.reads if not isinstance(read, Local)}
            value = body.text, [parameter.value[1] for parameter in value.parameters]
        elif op in ("forall", "exists", "finite_forall", "finite_exists"):
            value = [(variable.value[1], str(variable.type)) for variable in value]
        elif op == "function":
            reads |= {Symbol(op, value[0], ())}
        return Digest(hashed(op, str(type_), value, [part.text for part in parts]), reads)

    def _once(self, key: tuple[Frame, Define | str], expression: Expression, frame: Frame) -> Digest:
        """Defines and ports may use each other many times over."""
        if key not in self._of_shared:
            self._of_shared[key] = self.of(expression, frame)
        return self._of_shared[key]
