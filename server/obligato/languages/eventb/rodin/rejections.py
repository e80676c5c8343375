"""Finds what Rodin would reject in an export. Rodin leaves such an element out, and its obligations with it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os.path import basename

from obligato.core.codes import Code
from obligato.core.problems import Problem, Severity
from obligato.core.project import Project
from obligato.core.source import Location
from obligato.languages.eventb.rodin.side import Side, category_of
from obligato.languages.eventb.rodin.tree import EVENT, INVARIANT, VARIANT, Node, keyed
from obligato.languages.eventb.semantics.linker import Linker, Unit
from obligato.languages.eventb.semantics.typed import Machine
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.lexicon import lexicon
from obligato.languages.eventb.syntax.formula.parser import parse
from obligato.languages.eventb.syntax.formula.tree import IMPLICIT, LAMBDA, Op, preorder

_LOOSE_SIGN = re.compile(r"(?:[+−∗÷^]|\bmod)\s*(−\s+[0-9]+)")


def refusals(text: Node, rodin: Node | None) -> Iterator[Problem]:
    """Yield an error for each thing that Obligato reads and Rodin does not, unless Rodin's component has it already."""
    known = {reason for _, reason in _faults_in(rodin)} if rodin else set()
    for node, reason in _faults_in(text):
        if reason not in known:
            known.add(reason)
            yield Problem(Code.REJECTED_BY_RODIN, node.name_location, reason)


def _faults_in(component: Node) -> Iterator[tuple[Node, str]]:
    labels = {node.name: node for node in component.children if node.kind in (INVARIANT, EVENT)}
    for variant in component.of_kind(VARIANT):
        if variant.is_unlabelled and (other := labels.get(variant.name)):
            yield (
                variant,
                (
                    f"Rodin labels this variant '{variant.name}', which is the label of an {other.kind.noun} too: "
                    "give one of them another"
                ),
            )
    for node in component.walk():
        names = [node.name] if node.kind.name_attribute == "identifier" else re.findall(r"\w+", node.formula)
        for name in names:
            # Rodin's names are those of Java, which has no subscripts, superscripts or fractions.
            if sign := next((sign for sign in name if unicodedata.category(sign) == "No"), None):
                yield node, f"Rodin does not allow '{sign}' in a name: rename '{name}'"
        if node.kind.formula_attribute:
            yield from ((node, reason) for reason in _faults_in_formula(node))


def _faults_in_formula(node: Node) -> Iterator[str]:
    for match in _LOOSE_SIGN.finditer(node.formula):
        yield f"Rodin does not read '{match[1]}' after an operator: remove the space, or put it in parentheses"
    try:
        formula = parse(node.formula, category_of(node.kind), lexicon().ascii_words)
    except FormulaError:
        return
    for binder in preorder(formula):
        is_list_of_names = binder.op is not Op.IDENTIFIER and binder.value not in (IMPLICIT, LAMBDA)
        for variable in binder.bound:
            if is_list_of_names and node.formula[variable.span.start] == "(":
                yield f"Rodin does not allow parentheses around the bound name '{variable.value}': remove them"


def static_warnings(
    before: Side, after: Side, texts: Mapping[str, Node], other_files: Sequence[str]
) -> Iterator[Problem]:
    """Yield a warning for each static error that the export brings into the Rodin project.

    `texts` has the exported components by name. A warning is placed in the text, if the text has that element.
    """
    known = Counter((problem.location.path, problem.message) for _, problem in _errors_in(before, other_files))
    for unit, problem in _errors_in(after, other_files):
        known[unit.path, problem.message] -= 1
        if known[unit.path, problem.message] >= 0:
            continue
        name, location, message = unit.syntax.name.text, problem.location, problem.message
        if problem.code is Code.UNKNOWN_COMPONENT:
            missing = after.sources[unit.path][location.span]
            message = f"the project has no component '{missing}' of that kind: export it too"
        if name in texts and (rodin := after.node(unit.path, name)):
            location = _in_text(location, rodin, texts[name])
        message = f"Rodin will reject this in {basename(unit.path)}: {message}"
        yield replace(problem, location=location, message=message, severity=Severity.WARNING, related=())


def _errors_in(side: Side, other_files: Sequence[str]) -> Iterator[tuple[Unit, Problem]]:
    linker = Linker(Project(side.sources, tuple(side.sources), tuple(other_files)), side.cache)
    for unit in linker.checked:
        errors = [problem for problem in unit.problems if problem.is_error]
        # What Obligato cannot check, such as the operators of a theory, need be no error in Rodin.
        if not any(problem.code in (Code.UNSUPPORTED, Code.LIMIT) for problem in errors):
            errors += _variables_named_like_parameters(unit)
            yield from ((unit, problem) for problem in errors if problem.code is not Code.BROKEN_DEPENDENCY)


def _variables_named_like_parameters(unit: Unit) -> Iterator[Problem]:
    """Yield Rodin's errors for these. Obligato has its own only where an event refines that of the parameter."""
    abstract = unit.model.abstract if isinstance(unit.model, Machine) else None
    if not abstract:
        return
    refined = {target.text for event in unit.syntax.events for target in event.refines}
    owners = {name: event for event in abstract.events if event.name not in refined for name in event.parameters}
    for name in unit.syntax.identifiers:
        if name.text in owners:
            message = f"'{name.text}' is a parameter of '{owners[name.text].name}' in {abstract.name}: rename one"
            yield Problem(Code.REJECTED_BY_RODIN, name.location, message)


def _in_text(location: Location, rodin: Node, text: Node) -> Location:
    """Return the place of the text's element that matches the one around a place in the XML, or else that place."""
    for key, child in keyed(rodin.children).items():
        if child.location.encloses(location):
            twin = keyed(text.children).get(key)
            return _in_text(location, child, twin) if twin else location
    return text.name_location
