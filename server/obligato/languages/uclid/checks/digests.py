"""Hashes what an expression means in one instance, apart from its layout and from how its variables are reached.

Baselines store these hashes, so the text that is hashed must not change. That includes the name and the field of
`State`.
"""

from collections.abc import Hashable
from typing import NamedTuple

from obligato.core.digests import digest
from obligato.languages.uclid.engine.state import Frame
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.payloads import Local, Path
from obligato.languages.uclid.semantics.program import Define, Expression


class Digest(NamedTuple):
    text: str
    reads: frozenset[Hashable]
    """These are the variables, constants and functions in it, each as a `State`, a `Local` or a `Symbol`."""


class State(NamedTuple):
    place: Path


class Symbol(NamedTuple):
    """A symbolic constant or a function."""

    op: str
    module: str
    path: Path


def hashed(*parts: object) -> str:
    return digest(repr(parts), size=10)


class Digests:
    def __init__(self) -> None:
        self._of_shared: dict[tuple[Frame, Define | str], Digest] = {}

    def of(self, expression: Expression, frame: Frame) -> Digest:
        """Return the digest of the expression as it reads in the instance."""
        op, args, type_ = expression.op, expression.args, str(expression.type)
        match op:
            case Op.INSIDE:
                return self.of(args[0], frame.at(expression.path))
            case Op.STATE | Op.PRIMED:
                owner, name = frame.at(expression.path[:-1]), expression.path[-1]
                if owner.parent and name in owner.ports and owner.module.variables[name].kind == "input":
                    return self._once((owner, name), owner.ports[name], owner.parent)
                return Digest(hashed(op.text, type_, owner.place(name)), frozenset({State(owner.place(name))}))
            case Op.CONSTANT:
                symbol = Symbol(op.text, *frame.constant_key(expression))
                return Digest(hashed(type_, *symbol), frozenset({symbol}))
            case Op.LOCAL:
                return Digest(hashed(op.text, type_, expression.local.name), frozenset({expression.local}))
        parts = [self.of(arg, frame) for arg in args]
        reads = frozenset[Hashable]().union(*(part.reads for part in parts))
        # The repr of this is hashed, so it must be a plain value and not a named tuple.
        detail: object = expression.value
        match op:
            case Op.DEFINE:
                define = expression.define
                body = self._once((frame, define), define.body, frame)
                reads |= {read for read in body.reads if not isinstance(read, Local)}
                detail = body.text, [parameter.local.name for parameter in define.parameters]
            case Op.FORALL | Op.EXISTS | Op.FINITE_FORALL | Op.FINITE_EXISTS:
                detail = [(variable.local.name, str(variable.type)) for variable in expression.bound_variables]
            case Op.FUNCTION:
                reads |= {Symbol(op.text, expression.function.name, ())}
                detail = tuple(expression.function)
            case Op.FIELD:
                detail = tuple(expression.field)
        return Digest(hashed(op.text, type_, detail, [part.text for part in parts]), reads)

    def _once(self, key: tuple[Frame, Define | str], expression: Expression, frame: Frame) -> Digest:
        """Return the digest of a define or a port, and remember it, since they may use each other many times over."""
        if key not in self._of_shared:
            self._of_shared[key] = self.of(expression, frame)
        return self._of_shared[key]
