"""Builds the text of an SMT-LIB script."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from obligato.smt.terms import TRUE, Term

NOT_PLAIN = re.compile(r"[^A-Za-z0-9_]")


def symbol(name: str) -> str:
    """Spell any name with the characters that every solver takes. No two names are spelt alike."""
    return NOT_PLAIN.sub(lambda match: f"%{ord(match.group()):x}%", name)


@dataclass
class Script:
    """Declarations and assertions. Each part is an ordered set, so scripts that share some can be merged."""

    sorts: dict[str, None] = field(default_factory=dict)
    functions: dict[str, None] = field(default_factory=dict)
    assertions: dict[str, str] = field(default_factory=dict)
    """Each is kept under a name for what it defines, or else under its own text."""

    def sort(self, name: str) -> str:
        self.sorts[f"(declare-sort {name} 0)"] = None
        return name

    def call(self, name: str, sort: str, args: Sequence[Term] = ()) -> Term:
        """Declare an uninterpreted function, and return its application."""
        self.functions[f"(declare-fun {name} ({' '.join([arg.sort for arg in args])}) {sort})"] = None
        return Term(name, sort, tuple(args))

    def require(self, fact: Term, name: str = "") -> None:
        assert not fact.free, fact
        if name or fact is not TRUE:
            self.assertions[name or fact.text] = f"(assert {fact.text})"

    def first_use(self, name: str) -> bool:
        """Return whether the axiom of this name has yet to be given, and reserve it so that it may refer to itself."""
        if name in self.assertions:
            return False
        self.assertions[name] = ""
        return True

    @property
    def text(self) -> str:
        return "\n".join([*self.sorts, *self.functions, *self.assertions.values()])


def merged(scripts: Iterable[Script]) -> Script:
    whole = Script()
    for script in scripts:
        whole.sorts |= script.sorts
        whole.functions |= script.functions
        whole.assertions |= script.assertions
    return whole
