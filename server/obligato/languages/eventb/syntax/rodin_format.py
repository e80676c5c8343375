"""Knows what Rodin's files may hold, and reports anything else, since it could have a meaning that would be missed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from obligato.core.codes import Code
from obligato.core.messages import listing, shortened
from obligato.core.problems import Problem, Severity
from obligato.core.source import Location, Span
from obligato.languages.eventb.syntax.components import Snippet
from obligato.languages.eventb.syntax.xml_tree import XmlElement

CORE = "org.eventb.core."
NEWEST_VERSIONS = {"contextFile": 3, "machineFile": 5}

_UPGRADE = "open the project in Rodin 3, which upgrades it"
# In earlier versions, id, prj1 and prj2 take a set as their operand.
_FIRST_WITH_GENERIC_OPERATORS = {"contextFile": 2, "machineFile": 4}
_GENERIC_OPERATOR = re.compile(r"\b(id|prj1|prj2)\b")
_FORMULAS = ("predicate", "expression", "assignment")
_FLAGS = ("theorem", "extended", "generated", "inherited")


class _Shape(NamedTuple):
    attributes: tuple[str, ...]
    children: tuple[str, ...] = ()


_ON_ANY_ELEMENT = ("comment", "generated")
_FACT = _Shape(("label", "predicate", "theorem"))
_SHAPES = {
    "contextFile": _Shape(("configuration",), ("extendsContext", "carrierSet", "constant", "axiom")),
    "machineFile": _Shape(
        ("configuration",), ("refinesMachine", "seesContext", "variable", "invariant", "variant", "event")
    ),
    "event": _Shape(("label", "convergence", "extended"), ("refinesEvent", "parameter", "guard", "witness", "action")),
    **dict.fromkeys(("extendsContext", "seesContext", "refinesMachine", "refinesEvent"), _Shape(("target",))),
    **dict.fromkeys(("carrierSet", "constant", "variable", "parameter"), _Shape(("identifier",))),
    **dict.fromkeys(("axiom", "invariant", "guard"), _FACT),
    "witness": _Shape(("label", "predicate")),
    "action": _Shape(("label", "assignment")),
    "variant": _Shape(("label", "expression")),
}

# These plug-ins edit, animate, draw or translate a model, and leave its obligations as they are.
_HARMLESS_PLUG_INS = (
    "ac.soton.xeventb.xcontext.",
    "ac.soton.xeventb.xmachine.",
    "ch.ethz.eventb.decomposition.",
    "ch.ethz.eventb.qualprob.qpConfig",
    "de.prob.",
    "org.animb.",
    "org.eventb.codegen.",
    "org.eventb.emf.",
    "org.eventb.texttools.",
)
_PROBABILISTIC = "ch.ethz.eventb.qualprob.probabilistic"
# UML-B and CamilleX state what their elements mean by generating Rodin's own.
_GENERATORS = "ac.soton."


def name_of(element: XmlElement) -> Location:
    """Return the place of the element's name in its start tag."""
    start = element.start_tag.start + 1
    return Location(element.source.path, Span(start, start + len(element.tag)))


def version_refusal(root: XmlElement) -> str:
    """Return why a context or machine of this format version cannot be read at all, if it cannot."""
    version, newest = root.attributes("").get("version"), NEWEST_VERSIONS[root.tag.removeprefix(CORE)]
    if version and not re.fullmatch("[0-9]+", version.text):
        return f"expected a number as the format version, but found '{shortened(version.text, 30)}'"
    if version and int(version.text[:9]) > newest:
        return f"this file has format version {version.text}; the newest known is {newest}"
    return ""


def unread_parts(root: XmlElement) -> list[Problem]:
    """Return a problem for each part of a context or machine that the reader takes no account of."""
    return list(_Inspection(root).problems_in(root))


class _Inspection:
    """An inspection compares one file with `_SHAPES`. It warns of each plug-in only once."""

    def __init__(self, root: XmlElement) -> None:
        kind, version = root.tag.removeprefix(CORE), root.attributes("").get("version")
        self._version = int(version.text[:9]) if version else 0
        self._is_old = self._version < NEWEST_VERSIONS[kind]
        self._has_old_operators = self._version < _FIRST_WITH_GENERIC_OPERATORS[kind]
        self._root = root
        self._named_plug_ins: set[str] = set()

    def problems_in(self, element: XmlElement) -> Iterator[Problem]:
        kind = element.tag.removeprefix(CORE)
        shape = _SHAPES[kind]
        if element.stray_text:
            place = Location(element.source.path, element.stray_text)
            yield Problem(Code.SYNTAX, place, "expected an element: Rodin keeps all text in attributes")
        for name, value in element.attributes("").items():
            if name.startswith(CORE) or "." not in name:
                yield from self._own_attribute(element, shape, name, value)
            else:
                yield from self._foreign_attribute(name, value)
        for child in element.children:
            if child.tag.startswith(CORE) and child.tag.removeprefix(CORE) in shape.children:
                yield from self.problems_in(child)
            elif child.tag.startswith(CORE) or child.tag in _SHAPES:
                yield self._misplaced(child, kind)
            else:
                yield from self._foreign_element(child)

    def _old_format(self, place: Location, what: str) -> Problem:
        return Problem(Code.UNSUPPORTED, place, f"{what} cannot be read in format version {self._version}: {_UPGRADE}")

    def _misplaced(self, element: XmlElement, parent: str) -> Problem:
        if self._is_old and element.tag in (CORE + "theorem", CORE + "variable"):
            return self._old_format(name_of(element), f"this {element.tag.removeprefix(CORE)}")
        allowed = _SHAPES[parent].children
        expected = f"it may hold {listing(allowed, 'or')}" if allowed else "it may hold no element"
        return Problem(Code.SYNTAX, name_of(element), f"'{element.tag}' cannot be inside this {parent}: {expected}")

    def _own_attribute(self, element: XmlElement, shape: _Shape, name: str, value: Snippet) -> Iterator[Problem]:
        if name == "name" or (name == "version" and element is self._root):
            return
        short = name.removeprefix(CORE) if name.startswith(CORE) else ""
        if short in _FLAGS and value.text not in ("true", "false"):
            yield Problem(Code.SYNTAX, value.location, f"expected 'true' or 'false' as the value of '{name}'")
        elif short == "inherited" and value.text == "true" and self._is_old:
            yield self._old_format(value.location, "an inherited event")
        elif short not in (*shape.attributes, *_ON_ANY_ELEMENT):
            # A flag that is not set says nothing, wherever it stands.
            if short not in _FLAGS or value.text == "true":
                yield Problem(Code.SYNTAX, value.location, f"'{name}' is not an attribute of '{element.tag}'")
        elif short in _FORMULAS and self._has_old_operators and (operator := _GENERIC_OPERATOR.search(value.text)):
            yield self._old_format(value.locate(Span(*operator.span())), f"'{operator.group()}'")
        elif short == "configuration":
            for plug_in in value.text.split(";"):
                if plug_in not in ("", CORE + "fwd"):
                    yield from self._unknown_plug_in("configuration", plug_in, value.location)

    def _foreign_attribute(self, name: str, value: Snippet) -> Iterator[Problem]:
        if name != _PROBABILISTIC:
            yield from self._unknown_plug_in("attribute", name, value.location)
        elif value.text != "false":
            yield Problem(Code.PLUG_IN, value.location, "probabilistic convergence is not supported")

    def _unknown_plug_in(self, role: str, name: str, place: Location) -> Iterator[Problem]:
        if not name.startswith(_HARMLESS_PLUG_INS) and name not in self._named_plug_ins:
            self._named_plug_ins.add(name)
            message = f"the {role} '{name}' belongs to an unknown plug-in: whatever it adds to the model is not checked"
            yield Problem(Code.PLUG_IN, place, message, Severity.WARNING)

    def _foreign_element(self, element: XmlElement) -> Iterator[Problem]:
        tag, place = element.tag, name_of(element)
        if tag.startswith(_GENERATORS) and _has_generated_parts(self._root):
            if tag not in self._named_plug_ins:
                self._named_plug_ins.add(tag)
                message = f"'{tag}' is not read: only the elements that its plug-in has generated are checked"
                yield Problem(Code.PLUG_IN, place, message, Severity.WARNING)
        elif "inclusion" in tag.lower() or "record" in tag.lower():
            yield Problem(Code.UNSUPPORTED, place, f"CamilleX's inclusion and records ('{tag}') are not supported")
        elif not tag.startswith(_HARMLESS_PLUG_INS):
            advice = "To check the model without it, make text of it with 'obligato import'"
            yield Problem(
                Code.PLUG_IN, place, f"'{tag}' belongs to a plug-in, and may change what the model means. {advice}"
            )


def _has_generated_parts(element: XmlElement) -> bool:
    flag = element.attributes(CORE).get("generated")
    own_children = (child for child in element.children if child.tag.startswith(CORE))
    return bool(flag and flag.text == "true") or any(map(_has_generated_parts, own_children))
