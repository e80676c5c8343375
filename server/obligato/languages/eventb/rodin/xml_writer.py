"""Makes Rodin's XML for a component: a new file, or the fewest edits to an existing one."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from xml.sax.saxutils import escape

from obligato.core.edits import Edit, apply_edits, insertion
from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.rodin.alignment import align, is_regrouped
from obligato.languages.eventb.rodin.tree import CHILD_KINDS, EVENT, MAY_BE_THEOREMS, REFINES, Kind, Node
from obligato.languages.eventb.syntax.rodin import CONVERGENCE
from obligato.languages.eventb.syntax.rodin_format import CORE, NEWEST_VERSIONS
from obligato.languages.eventb.syntax.xml_tree import ATTRIBUTE, XmlElement, in_encoding_of, index_xml

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="no"?>'
_ESCAPES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_CONVERGENCE_CODES = {convergence: code for code, convergence in CONVERGENCE.items()}
_PROJECT_FILE = """<?xml version="1.0" encoding="UTF-8"?>
<projectDescription>
\t<name>{name}</name>
\t<comment></comment>
\t<projects>
\t</projects>
\t<buildSpec>
\t\t<buildCommand>
\t\t\t<name>org.rodinp.core.rodinbuilder</name>
\t\t\t<arguments>
\t\t\t</arguments>
\t\t</buildCommand>
\t</buildSpec>
\t<natures>
\t\t<nature>org.rodinp.core.rodinnature</nature>
\t</natures>
</projectDescription>
"""


def project_file(name: str) -> str:
    """Return the .project file by which Eclipse knows a folder as a Rodin project."""
    return _PROJECT_FILE.format(name=escape(name))


def _attributes_of(node: Node) -> dict[str, str]:
    attributes = {"comment": "\n".join((*node.comment, *node.hints))}
    if node.kind.name_attribute:
        attributes[node.kind.name_attribute] = node.name
    if node.kind.formula_attribute:
        attributes[node.kind.formula_attribute] = node.formula
    if node.kind in MAY_BE_THEOREMS:
        attributes["theorem"] = str(node.theorem).lower()
    if node.kind == EVENT:
        attributes |= {"convergence": _CONVERGENCE_CODES[node.convergence], "extended": str(node.extended).lower()}
    return attributes


def _attribute(name: str, value: str) -> str:
    return f' {CORE}{name}="{escape(value, _ESCAPES)}"'


def _fresh_id(kind: Kind, taken: set[str]) -> str:
    """Return an internal name that none of the element's siblings has, and add it to `taken`."""
    numbered = (f"{kind.tag}{number}" for number in count(len(taken) + 1))
    name = next(name for name in numbered if name not in taken)
    taken.add(name)
    return name


def _element_lines(node: Node, identity: str) -> Iterator[str]:
    """Yield the lines of a new element. `identity` is the text of its first attributes."""
    values = sorted(
        item for item in _attributes_of(node).items() if item not in (("comment", ""), ("theorem", "false"))
    )
    opening = f"<{CORE}{node.kind.tag} {identity}{''.join(_attribute(name, value) for name, value in values)}"
    yield opening + (">" if node.children else "/>")
    taken: set[str] = set()
    for child in node.children:
        yield from _element_lines(child, f'name="{_fresh_id(child.kind, taken)}"')
    if node.children:
        yield f"</{CORE}{node.kind.tag}>"


def new_xml(component: Node) -> str:
    identity = f'{CORE}configuration="{CORE}fwd" version="{NEWEST_VERSIONS[component.kind.tag]}"'
    return "\n".join([_DECLARATION, *_element_lines(component, identity), ""])


def patched_xml(source: Source, old: Node, new: Node) -> Source:
    edits = _XmlPatcher(source, bool(new.of_kind(REFINES))).edits(old, new, needs_label=False)
    return apply_edits(source, (Edit(location, in_encoding_of(source, text)) for location, text in edits))


class _XmlPatcher:
    def __init__(self, source: Source, has_abstraction: bool) -> None:
        self.source, self.index, self.has_abstraction = source, index_xml(source), has_abstraction

    def element(self, node: Node) -> XmlElement:
        return self.index.at(node.location.span.start)

    def edit(self, start: int, end: int, text: str) -> Edit:
        return Edit(Location(self.source.path, Span(start, end)), text)

    def edits(self, old: Node, new: Node, needs_label: bool) -> Iterator[Edit]:
        """Yield the edits for an element and its children. With `needs_label`, an unlabelled one gets its label."""
        element = self.element(old)
        yield from self.attribute_edits(element, old, new, needs_label)
        ids = (child.attributes("name").get("") for child in element.children)
        taken = {name.text for name in ids if name}
        appended: list[str] = []
        for kind in CHILD_KINDS.get(old.kind, ()):
            yield from self.group_edits(old.of_kind(kind), new.of_kind(kind), taken, appended)
        if appended:
            yield self.append(element, appended)

    def attribute_edits(self, element: XmlElement, old: Node, new: Node, needs_label: bool) -> Iterator[Edit]:
        before, after = _attributes_of(old), _attributes_of(new)
        if old.words == new.words and old.kind.formula_attribute:
            del after[old.kind.formula_attribute]
        if (old.fingerprint.comment, old.hints) == (new.fingerprint.comment, new.hints):
            del after["comment"]
        if needs_label and old.is_unlabelled:
            del before["label"]
        if self.has_abstraction and (extended := element.attributes(CORE).get("extended")):
            before["extended"] = extended.text  # Until now it may have had no effect.
        written = {match[1]: match for match in ATTRIBUTE.finditer(self.source.text, *element.start_tag)}
        end = element.start_tag.start + len(re.sub(r"\s*/?>\Z", "", self.source[element.start_tag]))
        for name, value in after.items():
            if value != before.get(name):
                match = written.get(CORE + name)
                start, stop = match.span() if match else (end, end)
                space = self.source.text[start] if match else " "
                yield self.edit(start, stop, space + _attribute(name, value)[1:])

    def group_edits(
        self, old: Sequence[Node], new: Sequence[Node], taken: set[str], appended: list[str]
    ) -> Iterator[Edit]:
        """Yield the edits for siblings of one kind. If none stays, the text of the new ones is added to `appended`."""
        steps, regrouped = align(old, new), is_regrouped(old, new)
        staying = [step.old for step in steps if step.stays and step.old]
        yield from (self.removal(self.element(node)) for node in old if node not in staying)
        previous = None
        for node, was, stays in steps:
            if was and stays:
                previous = self.element(was).extent.span
                yield from self.edits(was, node, regrouped)
                continue
            text = self.moved(was, node) if was else self.created(node, taken)
            if previous:
                yield insertion(self.source.path, previous.end, self.line_break(previous.start) + text)
            elif staying:
                start = self.element(staying[0]).start_tag.start
                yield insertion(self.source.path, start, text + self.line_break(start))
            else:
                appended.append(text)

    def created(self, node: Node, taken: set[str]) -> str:
        return self.source.newline.join(_element_lines(node, f'name="{_fresh_id(node.kind, taken)}"'))

    def moved(self, old: Node, new: Node) -> str:
        """Return the edited text of an element that moves, which keeps the attributes that are unknown here."""
        start, end = self.element(old).extent.span
        text = apply_edits(self.source, self.edits(old, new, needs_label=True)).text
        return text[start : end + len(text) - len(self.source.text)]

    def line_break(self, offset: int) -> str:
        """Return the white space that separates the element at the offset from the one before."""
        lead = self.source.lead(offset)
        return "" if lead.strip() else self.source.newline + lead

    def removal(self, element: XmlElement) -> Edit:
        start, end = element.extent.span
        while self.source.text[start - 1] in " \t\r\n":
            start -= 1
        return self.edit(start, end, "")

    def append(self, parent: XmlElement, texts: Sequence[str]) -> Edit:
        newline = self.source.newline
        if parent.children:
            last = parent.children[-1]
            return self.edit(last.end, last.end, "".join(self.line_break(last.start_tag.start) + t for t in texts))
        added, end = "".join(newline + text for text in texts), parent.start_tag.end
        if end == parent.end:
            return self.edit(end - 2, end, f">{added}{newline}</{parent.tag}>")
        return self.edit(end, end, added)
