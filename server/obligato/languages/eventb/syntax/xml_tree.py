"""Parses XML into elements that know where they and their attributes are in the text. It refuses any DOCTYPE."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import lru_cache
from xml.parsers import expat

from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.syntax.components import Snippet

MAX_DEPTH = 100
_START_TAG = re.compile(r"""<[^\s/>]+(?:\s+[^\s=]+\s*=\s*(?:"[^"]*"|'[^']*'))*\s*/?>""")
ATTRIBUTE = re.compile(r"""\s([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_CHARACTER = re.compile(r"&(#x?)?(\w+);|.", re.DOTALL)
_NARROW_ENCODING = re.compile(r"""<\?xml[^>]*\sencoding\s*=\s*["'](?!(?i:utf))""")
_ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}


class XmlError(Exception):
    def __init__(self, offset: int, message: str) -> None:
        super().__init__(message)
        self.offset, self.message = offset, message


@dataclass
class XmlElement:
    tag: str
    source: Source
    start_tag: Span
    end: int
    children: list["XmlElement"] = field(default_factory=list)
    stray_text: Span | None = None
    """This is the first character of text directly inside the element, other than white space."""

    @property
    def extent(self) -> Location:
        return Location(self.source.path, Span(self.start_tag.start, self.end))

    def attributes(self, prefix: str) -> dict[str, Snippet]:
        """Return the attributes whose name has the prefix, by their name without it."""
        matches = ATTRIBUTE.finditer(self.source.text, *self.start_tag)
        return {
            match[1].removeprefix(prefix): self.decode(Span(*match.span(match.lastindex or 0)))
            for match in matches
            if match[1].startswith(prefix)
        }

    def decode(self, span: Span) -> Snippet:
        """Return an attribute's value with its character and entity references decoded."""
        raw, location = self.source[span], Location(self.source.path, span)
        if "&" not in raw:
            return Snippet(raw, location)
        characters, offsets = [], []
        for match in _CHARACTER.finditer(raw):
            radix, name = match.groups()
            if radix:
                characters.append(chr(int(name, 16 if radix == "#x" else 10)))
            else:
                characters.append(_ENTITIES.get(name, match[0]))
            offsets.append(span.start + match.start())
        return Snippet("".join(characters), location, (*offsets, span.end))


def parse_xml(source: Source) -> XmlElement:
    """Return the root element, or raise XmlError."""
    data = source.text.encode("utf-8", "replace")
    parser = expat.ParserCreate("utf-8")
    document = XmlElement("", source, Span(0, 0), 0)
    open_elements = [document]
    seen_bytes = seen_characters = 0

    def offset(index: int) -> int:
        """Convert expat's index of a byte to the offset of a character. The indices must not go down."""
        nonlocal seen_bytes, seen_characters
        seen_characters += len(data[seen_bytes:index].decode("utf-8", "ignore"))
        seen_bytes = max(seen_bytes, index)
        return seen_characters

    def start(tag: str, _: object) -> None:
        match = _START_TAG.match(source.text, offset(parser.CurrentByteIndex))
        assert match
        if len(open_elements) > MAX_DEPTH:
            raise XmlError(match.start(), f"this XML nests more than {MAX_DEPTH} levels deep")
        element = XmlElement(tag, source, Span(*match.span()), match.end())
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def end(_: str) -> None:
        element = open_elements.pop()
        if not source[element.start_tag].endswith("/>"):
            element.end = source.text.index(">", offset(parser.CurrentByteIndex)) + 1

    def text(characters: str) -> None:
        if characters.strip() and not open_elements[-1].stray_text:
            first = offset(parser.CurrentByteIndex) + len(characters) - len(characters.lstrip())
            open_elements[-1].stray_text = Span(first, first + 1)

    def refuse_doctype(*_: object) -> None:
        raise XmlError(offset(parser.CurrentByteIndex), "a Rodin file has no DOCTYPE, and entities are not expanded")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = text, refuse_doctype
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        message = f"this is not well-formed XML: {expat.ErrorString(error.code)}"
        raise XmlError(offset(parser.ErrorByteIndex), message) from None
    return document.children[0]


def in_encoding_of(source: Source, text: str) -> str:
    """Return the text as it must be written in this XML file.

    In a file that declares an encoding other than UTF, Rodin would misread everything but ASCII.
    """
    return text.encode("ascii", "xmlcharrefreplace").decode() if _NARROW_ENCODING.match(source.text) else text


class XmlIndex:
    """An index lists the elements of a file in the order of the text."""

    def __init__(self, root: XmlElement) -> None:
        self.root = root
        self.elements: list[XmlElement] = []
        pending = [root]
        while pending:
            element = pending.pop()
            self.elements.append(element)
            pending += reversed(element.children)

    def at(self, offset: int) -> XmlElement:
        """Return the last element whose start tag begins at or before the offset."""
        return self.elements[bisect_right(self.elements, offset, key=lambda element: element.start_tag.start) - 1]


@lru_cache(maxsize=8)
def index_xml(source: Source) -> XmlIndex:
    """Parse and index a file, or raise XmlError."""
    return XmlIndex(parse_xml(source))
