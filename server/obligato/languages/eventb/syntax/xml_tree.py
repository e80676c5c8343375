"""XML elements that know where they and their attributes are in the text."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import lru_cache
from xml.parsers import expat

from obligato.core.source import Location, Source, Span
from obligato.languages.eventb.syntax.components import Snippet

MAX_DEPTH = 100
START_TAG = re.compile(r"""<[^\s/>]+(?:\s+[^\s=]+\s*=\s*(?:"[^"]*"|'[^']*'))*\s*/?>""")
ATTRIBUTE = re.compile(r"""\s([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
CHARACTER = re.compile(r"&(#x?)?(\w+);|.", re.DOTALL)
NARROW_ENCODING = re.compile(r"""<\?xml[^>]*\sencoding\s*=\s*["'](?!(?i:utf))""")
ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}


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
    """The first character of text directly inside it, other than white space."""

    @property
    def extent(self) -> Location:
        return Location(self.source.path, Span(self.start_tag.start, self.end))

    def attributes(self, prefix: str) -> dict[str, Snippet]:
        """Those whose name has the prefix, without it."""
        matches = ATTRIBUTE.finditer(self.source.text, *self.start_tag)
        return {
            match[1].removeprefix(prefix): self.decode(Span(*match.span(match.lastindex or 0)))
            for match in matches
            if match[1].startswith(prefix)
        }

    def decode(self, span: Span) -> Snippet:
        raw, location = self.source[span], Location(self.source.path, span)
        if "&" not in raw:
            return Snippet(raw, location)
        characters, offsets = [], []
        for match in CHARACTER.finditer(raw):
            radix, name = match.groups()
            characters.append(chr(int(name, 16 if radix == "#x" else 10)) if radix else ENTITIES.get(name, match[0]))
            offsets.append(span.start + match.start())
        return Snippet("".join(characters), location, (*offsets, span.end))


def parse_xml(source: Source) -> XmlElement:
    """Raises XmlError."""
    data = source.text.encode("utf-8", "replace")
    parser = expat.ParserCreate("utf-8")
    document = XmlElement("", source, Span(0, 0), 0)
    open_elements = [document]
    seen_bytes = seen_characters = 0

    def offset(index: int) -> int:
        nonlocal seen_bytes, seen_characters
        seen_characters += len(data[seen_bytes:index].decode("utf-8", "ignore"))
        seen_bytes = max(seen_bytes, index)
        return seen_characters

    def start(tag: str, _: object) -> None:
        match = START_TAG.match(source.text, offset(parser.CurrentByteIndex))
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


def fit_for(source: Source, text: str) -> str:
    """In a file that declares another encoding than UTF, Rodin would misread all but ASCII."""
    return text.encode("ascii", "xmlcharrefreplace").decode() if NARROW_ENCODING.match(source.text) else text


class XmlIndex:
    def __init__(self, root: XmlElement) -> None:
        self.root, self.elements, pending = root, list[XmlElement](), [root]
        while pending:
            self.elements.append(element := pending.pop())
            pending += reversed(element.children)

    def at(self, offset: int) -> XmlElement:
        """The element whose start tag is there."""
        return self.elements[bisect_right(self.elements, offset, key=lambda element: element.start_tag.start) - 1]


@lru_cache(maxsize=8)
def index_xml(source: Source) -> XmlIndex:
    """Raises XmlError."""
    return XmlIndex(parse_xml(source))
