"""Checks an event's witnesses statically, and supplies the witness ⊤ for each one that is missing."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from obligato.core.codes import Code
from obligato.core.messages import listing
from obligato.core.problems import MissingWitness, Problem, Severity
from obligato.languages.eventb.semantics.scope import Role, Scope, Symbol
from obligato.languages.eventb.semantics.typed import Clause, Event
from obligato.languages.eventb.syntax.components import INITIALISATION, Element, EventSyntax
from obligato.languages.eventb.syntax.formula import make
from obligato.languages.eventb.syntax.formula.tree import Op, assigned
from obligato.languages.eventb.syntax.formula.types import Type


def check_witnesses(
    syntax: EventSyntax, abstract: tuple[Event, ...], parameters: Mapping[str, Type | None], outer: Scope
) -> tuple[Clause, ...] | None:
    """Return every witness that is needed, each after those that it mentions. Return None after an error."""
    needed = _needed_witnesses(abstract, parameters, outer)
    if not needed and not syntax.witnesses:
        return ()
    scope, location = outer.nested(), syntax.name.location
    for name, symbol in outer.symbols.items():
        if symbol.role in (Role.VARIABLE, Role.DISAPPEARING):
            scope.symbols[name + "'"] = symbol
    for name, type_ in needed.items():
        if name.endswith("'"):
            continue
        if name in scope.symbols:
            message = f"the abstract parameter '{name}' is a {scope.symbols[name].role} here: rename one of them"
            scope.error(Code.DUPLICATE_NAME, location, message)
            return None
        scope.inherit(name, Symbol(Role.PARAMETER, location, type_))
    witnesses: dict[str, Clause] = {}
    for element in syntax.witnesses:
        witness = _check_witness(element, needed, syntax.name.text == INITIALISATION, scope)
        if not witness:
            return None
        if witnesses.setdefault(witness.label, witness) is not witness:
            scope.error(Code.DUPLICATE_LABEL, element.location, f"'{witness.label}' already has a witness")
            return None
    for name in needed:
        if name not in witnesses:
            message = f"no witness for '{name}', so the proofs must hold for any value"
            problem = Problem(Code.MISSING_WITNESS, location, message, Severity.WARNING, details=MissingWitness(name))
            scope.problems.append(problem)
            witnesses[name] = Clause(name, make.TRUTH, location)
    mentions = {name: (witness.formula.free.keys() & witnesses.keys()) - {name} for name, witness in witnesses.items()}
    try:
        order = list(TopologicalSorter(mentions).static_order()) if any(mentions.values()) else list(witnesses)
    except CycleError as cycle:
        # Each may be feasible alone while no values satisfy them all, which would prove anything.
        scope.error(
            Code.WITNESS, location, f"the witnesses for {listing(sorted(set(cycle.args[1])))} depend on each other"
        )
        return None
    return tuple(witnesses[name] for name in order)


def _needed_witnesses(
    abstract: tuple[Event, ...], parameters: Mapping[str, Type | None], scope: Scope
) -> dict[str, Type | None]:
    """Return the type of each name that needs a witness.

    Those are the abstract parameters that are dropped, and x' for each dropped variable x that the abstract event
    assigns nondeterministically.
    """
    needed = {name: type_ for event in abstract for name, type_ in event.parameters.items() if name not in parameters}
    if not abstract:
        return needed
    for action in abstract[0].actions:
        if action.formula.op is Op.BECOMES:
            continue
        for variable in assigned(action.formula):
            if scope.symbols[variable.value].role is Role.DISAPPEARING:
                needed[variable.value + "'"] = variable.type
    return needed


def _check_witness(
    element: Element, needed: Mapping[str, Type | None], is_initialisation: bool, scope: Scope
) -> Clause | None:
    """Return the typed witness, or None after an error. One with no label is for the first needed name in it."""
    written = scope.parse(element, "predicate")
    if not written:
        return None
    label = element.label.text if element.label else next((name for name in written.free if name in needed), "")
    if label not in needed:
        wanted = f"only {listing(needed)} can have one" if needed else "nothing disappears that needs one"
        scope.error(Code.WITNESS, element.location, f"this witness is not needed: {wanted}")
        return None

    def restriction(name: str, symbol: Symbol) -> str:
        if name.endswith("'") and symbol.role is Role.DISAPPEARING and name != label:
            return f"the witness for {label} cannot mention {name}, the new value of another disappearing variable"
        if is_initialisation and symbol.role in (Role.VARIABLE, Role.DISAPPEARING) and not name.endswith("'"):
            return f"'{name}' has no value yet: write {name}' for its first value"
        return ""

    formula = scope.check(element, "predicate", restriction)
    return Clause(label, formula, element.location, element) if formula else None
