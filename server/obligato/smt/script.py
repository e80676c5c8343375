"""SMT-LIB text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from obligato.smt.terms import TRUE, Term

NOT_PLAIN = re.compile(r"[^A-Za-z0-9_]")


def symbol(name: str) -> str:
    """Spells any name with the characters that every solver takes, and no two names alike."""
    return NOT_PLAIN.sub(lambda match: f"%{ord(match.group()):x}%", name)


@dataclass
class Script:
    """Each part is an ordered set, so scripts that share symbols and axioms can be merged."""

    sorts: dict[str, None] = field(default_factory=dict)
    functions: dict[str, None] = field(default_factory=dict)
    assertions: dict[str, str] = field(default_factory=dict)
    """By a name for what it defines, or else by its own text."""

    def sort(self, name: str) -> str:
        self.sorts[f"(declare-sort {name} 0)"] = None
        return name

    def call(self, name: str, sort: str, args: Sequence[Term] = ()) -> Term:
        """Applies an uninterpreted function, and declares it."""
        self.functions[f"(declare-fun {name} ({' '.join([arg.sort for arg in args])}) {sort})"] = None
        return Term(name, sort, tuple(args))

    def require(self, fact: Term, name: str = "") -> None:
        assert not fact.free, fact
        if name or fact is not TRUE:
            self.assertions[name or fact.text] = f"(assert {fact.text})"

    def first_use(self, name: str) -> bool:
        """Whether the axiom of this name has yet to be given. It may then refer to itself."""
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
