"""What an editor asks of a text: what it declares, what each name in it means, and what may be typed."""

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
    """The end of the text that asks for it."""
    summary: str
    lines: Callable[[], Sequence[str]]


@dataclass(eq=False)
class Declaration:
    name: str
    sort: SymbolKind
    location: Location
    extent: Location
    describe: Callable[[], str]
    """With its type, in the language's own notation."""
    owner: str = ""
    parameters: Sequence[str] = ()
    originals: list["Declaration"] = field(default_factory=list)
    """The earlier declarations of the same thing, such as those of a variable that a refinement keeps."""
    parents: list["Declaration"] = field(default_factory=list)
    """What it refines or builds on."""
    children: list["Declaration"] = field(default_factory=list)
    inheritance: Inheritance | None = None
    fixed: str = ""
    """Why it cannot be renamed."""


class Reference(NamedTuple):
    """A declaration's own name is one too."""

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
    """As the vocabulary spells it."""


class CompletionContext(NamedTuple):
    visible: Mapping[str, Declaration] = {}
    places: Collection[str] = ()
    """Which of the vocabulary's words fit."""
    labels: Sequence[str] = ()
    """New ones that would come next."""
    in_capitals: bool = False
    """The keywords around it are."""


class Names(Protocol):
    """It answers whatever errors the text has. Text that cannot be parsed is taken word by word."""

    @property
    def paths(self) -> Sequence[str]:
        """The given files, and those that they need."""

    @property
    def reserved(self) -> Collection[str]:
        """Names that give a meaning to what bears them."""

    def outline(self, path: str) -> Sequence[Declaration]: ...

    def uses(self, path: str, within: Span) -> Iterable[Reference]:
        """At least those that touch the span. In a file that several models share, a name has a use for each."""

    def lexemes(self, path: str, within: Span) -> Iterable[Lexeme]:
        """All but names and comments."""

    def comments(self, path: str) -> Sequence[Span]: ...

    def blocks(self, path: str) -> Iterable[Span]:
        """What can be folded, each without the word or bracket that closes it."""

    def completion_context(self, path: str, offset: int) -> CompletionContext:
        """Of a word that starts at the offset."""


class NoNames:
    """The answers for a language that does not resolve names for an editor."""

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
