"""Reads Rodin's .buc and .bum files into the same components as a text gives."""

import unicodedata
from pathlib import PurePath

from obligato.core.codes import Code
from obligato.core.decoding import UNDECODED_BYTE, undecoded_byte_message
from obligato.core.problems import Problem
from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.syntax.components import (
    INITIALISATION,
    PROOF_EXTENSIONS,
    ComponentSyntax,
    Convergence,
    Element,
    EventSyntax,
    FileSyntax,
    Name,
    Snippet,
)
from obligato.languages.eventb.syntax.rodin_format import CORE, NEWEST_VERSIONS, name_of, unread_parts, version_refusal
from obligato.languages.eventb.syntax.xml_tree import XmlElement, XmlError, parse_xml

CONVERGENCE = {"0": Convergence.ORDINARY, "1": Convergence.CONVERGENT, "2": Convergence.ANTICIPATED}


def read_rodin(source: Source) -> FileSyntax:
    if source.path.lower().endswith(PROOF_EXTENSIONS):  # They are large, and hold no component.
        return FileSyntax(is_xml=True)
    try:
        return _RodinReader(parse_xml(source)).read()
    except XmlError as error:
        location = Location(source.path, Span(error.offset, min(error.offset + 1, len(source.text))))
        return FileSyntax(problems=(Problem(Code.SYNTAX, location, error.message),), is_xml=True)


class _RodinReader:
    def __init__(self, root: XmlElement) -> None:
        self.root, self.path = root, root.source.path
        self.problems: list[Problem] = []
        self.gaps: list[Span] = []
        self.comments: list[Snippet] = []

    def read(self) -> FileSyntax:
        root, kind = self.root, self.root.tag.removeprefix(CORE)
        tag = name_of(root)
        if refusal := self.refusal(kind):
            return FileSyntax(problems=(Problem(Code.UNSUPPORTED, tag, refusal),), is_xml=True)
        self.problems += unread_parts(root)
        self.gaps += (problem.location.span for problem in self.problems if problem.code is Code.SYNTAX)
        self.attributes(root)
        component = ComponentSyntax(
            Name(unicodedata.normalize("NFC", PurePath(self.path).stem), tag),
            root.extent,
            kind == "machineFile",
            self.names(root, "extendsContext", "target") + self.names(root, "seesContext", "target"),
            self.names(root, "refinesMachine", "target"),
            self.names(root, "carrierSet", "identifier"),
            self.names(root, "constant", "identifier") + self.names(root, "variable", "identifier"),
            self.elements(root, "axiom", "predicate") + self.elements(root, "invariant", "predicate"),
            self.elements(root, "variant", "expression"),
            tuple(self.event(child) for child in root.children if child.tag == CORE + "event"),
        )
        spans = tuple(comment.location.span for comment in self.comments)
        return FileSyntax(
            (component,), tuple(self.problems), tuple(self.comments), tuple(self.gaps), is_xml=True, comment_spans=spans
        )

    def refusal(self, kind: str) -> str:
        """Return why the file cannot be read at all, or an empty string if it can."""
        if "theory" in self.root.tag:
            return "this file belongs to Rodin's Theory plug-in, which is not supported"
        if kind not in NEWEST_VERSIONS or not self.root.tag.startswith(CORE):
            return f"expected a Rodin context or machine, but this XML file holds a '{self.root.tag}'"
        return version_refusal(self.root)

    def attributes(self, element: XmlElement) -> dict[str, Snippet]:
        """Return the element's attributes in Rodin's own namespace, and collect its comment."""
        attributes = element.attributes(CORE)
        if "comment" in attributes:
            self.comments.append(attributes["comment"])
        for value in (attributes[name] for name in ("label", "identifier", "target") if name in attributes):
            if byte := UNDECODED_BYTE.search(value.text):
                self.problems.append(Problem(Code.SYNTAX, value.location, undecoded_byte_message(byte[0])))
                self.gaps.append(value.location.span)
        return attributes

    def required(self, element: XmlElement, attributes: dict[str, Snippet], name: str) -> Snippet:
        """Return an attribute's value. If it is missing, report that and return an empty one."""
        if name in attributes:
            return attributes[name]
        location = Location(self.path, element.start_tag)
        self.problems.append(Problem(Code.SYNTAX, location, f"expected the attribute '{CORE}{name}' on this element"))
        self.gaps.append(element.start_tag)
        return Snippet("", location)

    def names(self, parent: XmlElement, tag: str, attribute: str) -> tuple[Name, ...]:
        children = [child for child in parent.children if child.tag == CORE + tag]
        return tuple(_as_name(self.required(child, self.attributes(child), attribute)) for child in children)

    def elements(self, parent: XmlElement, tag: str, attribute: str) -> tuple[Element, ...]:
        elements = []
        for child in parent.children:
            if child.tag == CORE + tag:
                attributes = self.attributes(child)
                label = _as_name(attributes["label"]) if "label" in attributes else None
                formula = self.required(child, attributes, attribute)
                elements.append(Element(label, formula, _is_true(attributes, "theorem"), child.extent))
        return tuple(elements)

    def event(self, element: XmlElement) -> EventSyntax:
        attributes = self.attributes(element)
        name = _as_name(self.required(element, attributes, "label"))
        extended, refines = _is_true(attributes, "extended"), self.names(element, "refinesEvent", "target")
        if (
            extended
            and name.text == INITIALISATION
            and not any(c.tag == CORE + "refinesMachine" for c in self.root.children)
        ):
            extended = False
        convergence = attributes.get("convergence")
        if convergence and convergence.text not in CONVERGENCE:
            self.problems.append(Problem(Code.SYNTAX, convergence.location, "expected the convergence 0, 1 or 2"))
        return EventSyntax(
            name,
            element.extent,
            CONVERGENCE.get(convergence.text if convergence else "", Convergence.ORDINARY),
            refines,
            extended,
            self.names(element, "parameter", "identifier"),
            self.elements(element, "guard", "predicate"),
            self.elements(element, "witness", "predicate"),
            self.elements(element, "action", "assignment"),
        )


def _as_name(value: Snippet) -> Name:
    return Name(unicodedata.normalize("NFC", value.text), value.location)


def _is_true(attributes: dict[str, Snippet], name: str) -> bool:
    return name in attributes and attributes[name].text == "true"
