"""Defines what an editor asks of a text: what it declares, what each name in it means, and what may be typed."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple, Protocol

from obligato.core.source import Location, Span


class SymbolKind(Enum):
    COMPONENT = auto()
    EVENT = auto()
    FUNCTION = auto()
    TYPE = auto()
    CONSTANT = auto()
    VARIABLE = auto()
    PARAMETER = auto()
    MEMBER = auto()
    FIELD = auto()
    LABEL = auto()


class Inheritance(NamedTuple):
    offset: int
    """This is the end of the text that asks for the inheritance."""
    summary: str
    lines: Callable[[], Sequence[str]]


@dataclass(eq=False)
class Declaration:
    name: str
    kind: SymbolKind
    location: Location
    extent: Location
    describe: Callable[[], str]
    """This gives the declaration with its type, in the language's own notation."""
    owner: str = ""
    parameters: Sequence[str] = ()
    originals: list["Declaration"] = field(default_factory=list)
    """These are the earlier declarations of the same thing, such as of a variable that a refinement keeps."""
    parents: list["Declaration"] = field(default_factory=list)
    """These are what it refines or builds on."""
    children: list["Declaration"] = field(default_factory=list)
    inheritance: Inheritance | None = None
    fixed: str = ""
    """This says why it cannot be renamed. It is empty if it can be."""


class Reference(NamedTuple):
    """A reference is one occurrence of a name. A declaration's own name is a reference too."""

    span: Span
    declaration: Declaration
    is_write: bool = False


class TokenKind(StrEnum):
    KEYWORD = "keyword"
    OPERATOR = "operator"
    NUMBER = "number"
    STRING = "string"
    COMMENT = "comment"


class Lexeme(NamedTuple):
    span: Span
    kind: TokenKind
    word: str = ""
    """The word is spelt as in the vocabulary."""


class CompletionContext(NamedTuple):
    """Says what may be typed at a place."""

    visible: Mapping[str, Declaration] = {}
    places: Collection[str] = ()
    """These say which of the vocabulary's words fit."""
    labels: Sequence[str] = ()
    """These are the new labels that would come next."""
    in_capitals: bool = False
    """The keywords around the place are in capitals."""


class Names(Protocol):
    """Resolves the names of some files, even if they have errors. Unparsed text is taken word by word."""

    @property
    def paths(self) -> Sequence[str]:
        """Return the given files, and those that they need."""

    @property
    def reserved(self) -> Collection[str]:
        """Return the names that give a meaning to what bears them."""

    def outline(self, path: str) -> Sequence[Declaration]: ...

    def uses(self, path: str, within: Span) -> Iterable[Reference]:
        """Yield at least the references that touch the span. In a shared file, a name has one for each model."""

    def lexemes(self, path: str, within: Span) -> Iterable[Lexeme]:
        """Yield the tokens in the span, but for names and comments."""

    def comments(self, path: str) -> Sequence[Span]: ...

    def blocks(self, path: str) -> Iterable[Span]:
        """Yield what can be folded, each without the word or bracket that closes it."""

    def completion_context(self, path: str, offset: int) -> CompletionContext:
        """Return the context of a word that starts at the offset."""


class NoNames:
    """Stands in for `Names` in a language that does not resolve names for an editor."""

    paths: Sequence[str] = ()
    reserved: Collection[str] = ()

    def outline(self, path: str) -> Sequence[Declaration]:
        return ()

    def uses(self, path: str, within: Span) -> Iterable[Reference]:
        return ()

    def lexemes(self, path: str, within: Span) -> Iterable[Lexeme]:
        return ()

    def comments(self, path: str) -> Sequence[Span]:
        return ()

    def blocks(self, path: str) -> Iterable[Span]:
        return ()

    def completion_context(self, path: str, offset: int) -> CompletionContext:
        return CompletionContext()


def descendants(declarations: Sequence[Declaration]) -> Iterable[Declaration]:
    pending = list(reversed(declarations))
    while pending:
        yield (declaration := pending.pop())
        pending += reversed(declaration.children)
