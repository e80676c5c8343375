"""Knows the words and signs of other notations that stand for one word or sign of Event-B, or for none."""

import re
from collections.abc import Iterator
from functools import cache

from obligato.core.source import Span
from obligato.core.vocabulary import vocabulary
from obligato.languages.eventb.habits.draft import Change, Draft, Step
from obligato.languages.eventb.syntax.formula.lexicon import displayable

# Each table maps the foreign spellings, with spaces between them, to Event-B's.
_CERTAIN_INFIXES = {"==": "=", "!= <> ~=": "≠", "&& and AND": "∧", "OR": "∨", "==> implies": "⇒", "<==> iff": "⇔"}
_INFIXES = {
    "in": "∈",
    "notin": "∉",
    "#": "≠",
    "union": "∪",
    "inter intersect": "∩",
    "subseteq": "⊆",
    "|| \\/": "∨",
    "/\\": "∧",
    "-> →": "⇒",
    "<-> ↔": "⇔",
    "->": "→",
    "·": "∗",
}
_PREFIXES = {"NOT ~ ∼": "¬", "forall FORALL": "∀", "exists EXISTS": "∃", "lambda": "λ"}
_NAMES = {
    "True": "TRUE",
    "False": "FALSE",
    "NATURAL Nat nat": "ℕ",
    "NATURAL1 ℕ₁": "ℕ1",
    "INTEGER Int int Integer integer": "ℤ",
    "BOOLEAN Bool Boolean boolean 𝔹": "BOOL",
    "Ø ø emptyset": "∅",
    "ℙ₁": "ℙ1",
    "Cardinality size": "card",
    "DOMAIN domain": "dom",
    "range rng": "ran",
    "IsFiniteSet": "finite",
}
_LATEX = {
    "A": "∀",
    "E": "∃",
    "X": "×",
    "land wedge": "∧",
    "lor vee": "∨",
    "lnot neg": "¬",
    "le": "≤",
    "ge": "≥",
    "ne": "≠",
    "equiv": "⇔",
    "cup union": "∪",
    "cap intersect": "∩",
}
_BY_AXIOMS = "declare a constant for it, and define that by axioms"
_ADVICE = {
    "abs": "for the absolute value of x, write max({x, −x})",
    "seq seq1 iseq perm Seq Len Append Head Tail": "model a sequence as a function from 1‥n",
    "SIGMA PI closure iterate": _BY_AXIOMS,
    "FIN FIN1 𝔽": "for a finite subset, write s ⊆ S ∧ finite(s)",
    "MAXINT MININT": "integers have no bounds, so declare a constant for one",
    "div": "write '÷' if you mean to round towards zero, which not every 'div' does",
    "xor": "write ¬(P ⇔ Q)",
    "if IF": "write an event for each case, or (P ⇒ Q) ∧ (¬P ⇒ R) in a predicate",
    "CHOOSE": "use a parameter, or ':∈' in an action",
    "LET let": "use a parameter, with a guard that gives its value",
    "UNCHANGED": "leave it out, since a variable that no action assigns keeps its value",
    "EXCEPT": "write f(x) ≔ E in an action, and f <+ {x ↦ E} elsewhere",
    "⊇ ⊃": "swap the two sides, and write '⊆' or '⊂'",
}


def _by_spelling(table: dict[str, str]) -> Iterator[tuple[str, str]]:
    return ((spelling, meant) for spellings, meant in table.items() for spelling in spellings.split())


@cache
def _latex_commands() -> dict[str, str]:
    own = {word.name: word.text for word in vocabulary("eventb").values() if word.name}
    return own | dict(_by_spelling(_LATEX))


def respelling(draft: Draft, span: Span, meant: str, why: str = "", is_certain: bool = False) -> Step:
    """Return the step that writes `meant` in the place of the span. `why` says what is wrong with the old text."""
    spelt, written = draft.spelt(meant), draft.text[span.start : span.end]
    message = f"'{written}' {why or 'is not Event-B'}: write '{spelt}'"
    return Step(span, displayable(message), (Change(*span, spelt),), is_certain)


def _occurrences(draft: Draft, table: dict[str, str]) -> Iterator[tuple[Span, str, bool]]:
    """Yield the place and meaning of each spelling that is not a declared name, and whether an operand is before it."""
    for spelling, meant in _by_spelling(table):
        if spelling in draft.text and spelling not in draft.names:
            for match, first, _ in draft.matches(re.escape(spelling)):
                yield Span(*match.span()), meant, draft.follows_operand(first)


def foreign_signs(draft: Draft) -> Iterator[Step]:
    for span, meant, follows_operand in _occurrences(draft, _CERTAIN_INFIXES):
        if follows_operand and (draft.category != "assignment" or re.search("[≔:]", draft.text[: span.start])):
            yield respelling(draft, span, meant, is_certain=True)
    for span, meant, follows_operand in _occurrences(draft, _INFIXES):
        if follows_operand:
            yield respelling(draft, span, meant, "does not mean this in Event-B")
    for span, meant, follows_operand in _occurrences(draft, _PREFIXES):
        if not follows_operand:
            yield respelling(draft, span, meant)
    for match, _, _ in draft.matches(r"not\s+in"):
        yield respelling(draft, Span(*match.span()), "∉")
    for match, first, _ in draft.matches("->"):
        if draft.follows_operand(first):
            yield respelling(draft, Span(*match.span()), "↦")
    for match, _, _ in draft.matches(r"⁻¹"):
        yield respelling(draft, Span(*match.span()), "∼")
    for match, first, _ in draft.matches(r"\\([A-Za-z]+1?)"):
        is_difference = match[1] in draft.names and draft.follows_operand(first)
        if match[1] in _latex_commands() and not is_difference:
            yield respelling(draft, Span(*match.span()), _latex_commands()[match[1]])


def remainders(draft: Draft) -> Iterator[Step]:
    # In Event-B, −a mod b is −(a mod b). Elsewhere it may be (−a) mod b.
    if all(draft.follows_operand(index) for index in draft.indices("MINUS")):
        for match, first, _ in draft.matches("%"):
            if draft.follows_operand(first):
                yield respelling(draft, Span(*match.span()), "mod", "is λ in Event-B")


def foreign_names(draft: Draft) -> Iterator[Step]:
    for span, meant, _ in _occurrences(draft, _NAMES):
        yield respelling(draft, span, meant)
    for match, _, _ in draft.matches(r"(\w+)([²³])"):
        if match[1] in draft.names:
            yield respelling(draft, Span(*match.span()), f"{match[1]} ^ {2 if match[2] == '²' else 3}")


def truth_values(draft: Draft) -> Iterator[Step]:
    """Yield steps between the predicates ⊤ and ⊥ and the values TRUE and FALSE, which other notations do not part."""
    for index, token in enumerate(draft.tokens):
        span, is_alone = draft.span(index, index), draft.may_start_predicate(index) and draft.may_end_predicate(index)
        if token.kind in ("TRUTH", "FALSITY"):
            value = "TRUE" if token.kind == "TRUTH" else "FALSE"
            yield respelling(draft, span, value, "is a predicate, but a value is needed here")
        elif token.kind in ("TRUE", "FALSE") and is_alone:
            yield respelling(
                draft, span, "⊤" if token.kind == "TRUE" else "⊥", "is a value, but a predicate is needed here"
            )
        elif token.kind == "BOOL_OF" and draft.kind(index + 1) != "LPAR":
            yield respelling(draft, span, "BOOL", "is not a set")


def mistaken_operators(draft: Draft) -> Iterator[Step]:
    """Yield steps for the operators that other notations have for both numbers and sets."""
    for index, token in enumerate(draft.tokens):
        span = draft.span(index, index)
        if token.kind == "MINUS" and draft.follows_operand(index):
            yield respelling(draft, span, "∖", "subtracts only integers, and these are sets")
        elif token.kind == "PLUS":
            yield respelling(draft, span, "∪", "adds only integers, and these are sets")
        elif token.kind == "TIMES":
            yield respelling(draft, span, "×", "multiplies only integers, and these are sets")
        elif token.kind == "PRODUCT":
            meant = "^" if token.text == "**" else "∗"
            yield respelling(draft, span, meant, "is the product of sets, and these are integers")
    for match, _, _ in draft.matches(r"\^\s*(?:[-−]1|\([-−]1\))"):
        yield respelling(draft, Span(*match.span()), "∼", "is a power of an integer, and this is a relation")


def without_counterpart(draft: Draft) -> Iterator[Step]:
    for span, advice, _ in _occurrences(draft, _ADVICE):
        written = draft.text[span.start : span.end]
        yield Step(span, f"'{written}' is not Event-B: {advice}")
