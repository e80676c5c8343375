"""Finds which variables a statement may change. A loop and a call that is not inlined make just those arbitrary."""

from collections.abc import Iterable

from obligato.languages.uclid.engine.state import Frame
from obligato.languages.uclid.semantics.effects import Macros, targets_of, within
from obligato.languages.uclid.semantics.ops import Op
from obligato.languages.uclid.semantics.payloads import Path
from obligato.languages.uclid.semantics.program import Call, Procedure, Statement
from obligato.languages.uclid.semantics.types import Type

Places = dict[Path, Type]


class Writes:
    """Finds what statements and procedures may write.

    The frame of a procedure is read from its body as well as from `modifies`, so no check has to establish it.
    """

    def __init__(self, macros: Macros) -> None:
        """Use `macros` as the macros of the main module."""
        self._macros = macros
        self._of_procedure: dict[tuple[Frame, Procedure], Places] = {}

    def macros_of(self, frame: Frame) -> Macros:
        return frame.module.macros if frame.parent else self._macros

    def of_statement(self, root: Statement, frame: Frame) -> Places:
        places: Places = {}
        for statement in within(root, self.macros_of(frame)):
            names = (target.path[0] for target in targets_of(statement) if target.op in (Op.STATE, Op.PRIMED))
            places |= _places_of(names, frame)
            if isinstance(statement, Call):
                inner = frame.at(statement.instances)
                places |= self.of_procedure(inner.module.procedures[statement.procedure], inner)
        return places

    def of_procedure(self, procedure: Procedure, frame: Frame) -> Places:
        if (frame, procedure) not in self._of_procedure:
            # Only a body can tell which part of an instance in `modifies` is changed.
            names = [name for name in procedure.modifies if name not in frame.children or not procedure.has_body]
            self._of_procedure[frame, procedure] = _places_of(names, frame) | self.of_statement(procedure.body, frame)
        return self._of_procedure[frame, procedure]


def _places_of(names: Iterable[str], frame: Frame) -> Places:
    places: Places = {}
    for name in names:
        if name in frame.children:
            places |= frame.children[name].places("var", "output", "sharedvar")
        else:
            places[frame.place(name)] = frame.module.variables[name].type
    return places
