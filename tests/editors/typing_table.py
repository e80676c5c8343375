"""Writes the table from which both editor plug-ins convert and indent Event-B as it is typed. `make docs` runs it."""

import json
from pathlib import Path

from obligato.core.vocabulary import vocabulary
from obligato.languages.eventb.format.clauses import WORD_PREFIXES
from obligato.languages.eventb.syntax.formula.lexicon import displayable, lexicon
from obligato.languages.eventb.syntax.keywords import NAME_LISTS, STATUS_WORDS

PATH = Path(__file__).parents[2] / "clients/nvim/typing/eventb.json"
KEYWORDS = {
    "component": ["context", "machine"],
    "names": NAME_LISTS,
    "formulas": ["axioms", "theorems", "invariants", "variant", "where", "when", "with", "then", "begin"],
    "theorem": ["theorem"],
    "events": ["events"],
    "event": ["event"],
    "end": ["end"],
}
# Models use these as names too, so they count only at the start of a line, and before a name or a label.
SOFT_KEYWORDS = {
    "names": ["status", "ext", "extend", "vars"],
    "formulas": ["witness", "invs"],
    "single": ["set", "constant", "variable", "axiom", "invariant", "cst", "var", "axm", "inv"],
    "theorem": ["thm"],
    "event": STATUS_WORDS,
}


def by_word(roles):
    return {word: role for role, words in roles.items() for word in words}


def table_text():
    spellings = lexicon().spellings
    symbols = {"{}": "∅"}
    for first, *others in spellings.values():
        if others or not first.isascii() or not first.isalnum():
            is_private = displayable(first) != first
            symbols |= {text: text if is_private else first for text in (first, *others)}
    table = {
        "symbols": symbols,
        "escapes": {word.name: word.text for word in vocabulary("eventb").values() if word.name},
        "prefixWords": [spellings[terminal][1] for terminal in WORD_PREFIXES],
        "infixWords": ["or", "mod", "circ", "oftype"],
        "keywords": by_word(KEYWORDS),
        "softKeywords": by_word(SOFT_KEYWORDS),
    }
    return json.dumps(table, ensure_ascii=False, indent=2) + "\n"


if __name__ == "__main__":
    PATH.write_text(table_text(), "utf-8")
