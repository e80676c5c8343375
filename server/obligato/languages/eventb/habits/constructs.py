"""Respells the operators, comparisons and assignments of other notations that need more than another sign."""

from collections.abc import Iterator

from obligato.core.source import Span
from obligato.languages.eventb.habits.draft import CLOSE, CONNECTIVES, OPEN, Change, Draft, Step
from obligato.languages.eventb.syntax.formula.make import fresh_name
from obligato.languages.eventb.syntax.formula.types import BOOL, Power, Product

_ORDERINGS = ("LESS", "AT_MOST", "GREATER", "AT_LEAST", "SUBSET", "PROPER_SUBSET")
_RELATIONS = (*_ORDERINGS, "EQUAL", "NOT_EQUAL", "IN", "NOT_IN", "NOT_SUBSET", "NOT_PROPER_SUBSET")
_ENDS_COMPARISON = (*CONNECTIVES, "_BAR", "_COMMA", "_DOT")
_POSTFIXES = ("LPAR", "LSQB", "INVERSE")
_NEED_PARENTHESES = {
    **{word: word for word in ("dom", "ran", "card", "min", "max", "finite")},
    **dict.fromkeys(("ℙ", "POW", "SUBSET"), "ℙ"),
    "DOMAIN": "dom",
    "UNION": "union",
    "#": "card",
}


def _calls(draft: Draft, *names: str) -> Iterator[tuple[int, int]]:
    """Yield the first and the last token of each call of a word that is not a declared name."""
    for index, token in enumerate(draft.tokens):
        is_call = token.text in names and token.text not in draft.names and draft.kind(index + 1) == "LPAR"
        if is_call and (closer := draft.closer_of(index + 1)):
            yield index, closer


def _commas_in(draft: Draft, opener: int) -> list[int]:
    return [index for index in draft.level(opener + 1) if draft.kind(index) == "_COMMA"]


def identities(draft: Draft) -> Iterator[Step]:
    for index, closer in _calls(draft, "id"):
        message = f"'id' takes no set: for the identity on S, write '{draft.spelt('S ◁ id')}'"
        ending = f"{CLOSE} {draft.spelt('◁')} id{CLOSE}"
        changes = Change(*draft.span(index, index + 1), OPEN + OPEN), Change(*draft.span(closer, closer), ending)
        yield Step(draft.span(index, closer), message, changes)


def closures(draft: Draft) -> Iterator[Step]:
    """Yield steps that write the transitive closure as the least transitive relation that includes its operand."""
    for index, closer in _calls(draft, "closure1"):
        name = fresh_name("t", {token.text for token in draft.tokens}.union(draft.names))
        opening = f"({draft.spelt('⋂')}{' ' if draft.is_ascii else ''}{name}{draft.spelt('·')}"
        ending = draft.spelt(f" ⊆ {name} ∧ {name};{name} ⊆ {name} ∣ {name})")
        message = f"'closure1' is not Event-B: for the transitive closure of r, write '{opening}r{ending}'"
        changes = (
            Change(*draft.span(index, index + 1), opening + OPEN),
            Change(*draft.span(closer, closer), CLOSE + ending),
        )
        yield Step(draft.span(index, index), message, changes)


def several_arguments(draft: Draft) -> Iterator[Step]:
    for opener in draft.indices("LPAR"):
        closer, commas, before = draft.closer_of(opener), _commas_in(draft, opener), draft.token(opener - 1)
        if not closer or not commas or before.kind in ("PARTITION", "FORALL", "EXISTS", "BIG_UNION", "BIG_INTER"):
            continue
        span = draft.span(opener + 1, closer - 1)
        if before.kind in ("MIN", "MAX"):
            message = f"'{before.text}' takes one set: write '{before.text}({{a, b}})'"
            yield Step(span, message, (draft.after(opener, "{"), draft.before(closer, "}")))
        elif before.kind in ("FIRST", "SECOND") and len(commas) == 1:
            message = f"'{before.text}' takes no sets: write '{draft.spelt(f'(S × T) ◁ {before.text}')}'"
            opening = Change(*draft.span(opener - 1, opener), "((" + OPEN)
            ending = Change(*draft.span(closer, closer), f"{CLOSE}) {draft.spelt('◁')} {before.text})")
            yield Step(span, message, (opening, *_joining(draft, commas, "×"), ending))
        else:
            what = "a function takes one argument" if draft.follows_operand(opener) else "this is not a pair"
            message = f"{what}: join these with '{draft.spelt('↦')}', not ','"
            yield Step(
                span, message, (draft.after(opener, OPEN), *_joining(draft, commas, "↦"), draft.before(closer, CLOSE))
            )


def _joining(draft: Draft, commas: list[int], operator: str) -> Iterator[Change]:
    for comma in commas:
        space = " " if draft.token(comma + 1).start == draft.token(comma).end else ""
        yield Change(*draft.span(comma, comma), f"{CLOSE} {draft.spelt(operator)}{space}")
        yield draft.before(comma + 1, OPEN)


def missing_parentheses(draft: Draft) -> Iterator[Step]:
    """Yield steps for the prefix operators of Z and TLA+, as in `dom f`, and for the bars of `|S|`."""
    for index, token in enumerate(draft.tokens):
        operand = draft.token(index + 1)
        if draft.follows_operand(index) or token.text in draft.names:
            continue
        is_simple = operand.kind in ("IDENTIFIER", "NATURALS", "INTEGERS", "BOOLEANS")
        if (
            token.text in _NEED_PARENTHESES
            and is_simple
            and draft.kind(index + 2) not in (*_POSTFIXES, "_DOT", "_COMMA")
        ):
            call = f"{draft.spelt(_NEED_PARENTHESES[token.text])}({operand.text})"
            span = draft.span(index, index + 1)
            yield Step(
                span, f"'{draft.between(index, index + 1)}' is not Event-B: write '{call}'", (Change(*span, call),)
            )
        elif token.kind == "_BAR" and draft.kind(closer := draft.last_before(index + 1, "_BAR") + 1) == "_BAR":
            changes = draft.replace(index, "card("), draft.replace(closer, ")")
            yield Step(draft.span(index, closer), "the size of a set S is written 'card(S)'", changes)


def images(draft: Draft) -> Iterator[Step]:
    """Yield both readings of `f[x]` where x is no set."""
    for opener in filter(draft.follows_operand, draft.indices("LSQB")):
        if not (closer := draft.closer_of(opener)):
            continue
        span, why = draft.span(opener, closer), "square brackets give the image of a set"
        changes = draft.replace(opener, "("), draft.replace(closer, ")")
        yield Step(span, f"{why}: to apply a function, write 'f(x)'", changes)
        if draft.kind(opener + 1) != "LBRACE":
            changes = draft.after(opener, "{"), draft.before(closer, "}")
            yield Step(span, f"{why}: for one member, write 'r[{{x}}]'", changes)


def square_brackets(draft: Draft) -> Iterator[Step]:
    """Yield steps for `f[x] ≔ E` and for `x ∈ [a, b]`."""
    for opener in draft.indices("LSQB"):
        if not (closer := draft.closer_of(opener)):
            continue
        span, commas = draft.span(opener, closer), _commas_in(draft, opener)
        if draft.category == "assignment" and opener == 1:
            changes = draft.replace(opener, "("), draft.replace(closer, ")")
            yield Step(span, "to change a function at one point, write 'f(x)'", changes)
        elif draft.kind(opener - 1) in ("IN", "NOT_IN", "BECOMES_IN") and len(commas) == 1:
            dots = Change(draft.token(commas[0]).start, draft.token(commas[0] + 1).start, draft.spelt("‥"))
            message = f"an interval is written '{draft.spelt('a‥b')}'"
            yield Step(span, message, (draft.replace(opener, OPEN), dots, draft.replace(closer, CLOSE)))


def bracketed_intervals(draft: Draft) -> Iterator[Step]:
    for opener in draft.indices("LBRACE", "LSQB"):
        closer, kinds = draft.closer_of(opener), [draft.kind(index) for index in draft.level(opener + 1)]
        if closer and "INTERVAL" in kinds and "_COMMA" not in kinds and not draft.follows_operand(opener):
            message = f"an interval is a set already: write '{draft.spelt('a‥b')}' with no brackets"
            yield Step(draft.span(opener, closer), message, (draft.replace(opener, OPEN), draft.replace(closer, CLOSE)))


def comparisons(draft: Draft) -> Iterator[Step]:
    """Yield steps for `a < b < c` and `x, y ∈ S`, which are each two predicates."""
    conjunction = draft.spelt("∧")
    for first in filter(draft.may_start_predicate, range(len(draft.tokens))):
        if draft.kind(first) in ("NOT", "FORALL", "EXISTS"):
            continue
        last = draft.last_before(first, *_ENDS_COMPARISON)
        signs = [index for index in draft.level(first) if index < last and draft.kind(index) in _RELATIONS]
        if len(signs) > 1 and all(draft.kind(sign) in _ORDERINGS for sign in signs):
            again = draft.before(signs[1], f"{conjunction} {draft.between(signs[0] + 1, signs[1] - 1)} ")
            message = f"comparisons do not chain: write 'a < b {conjunction} b < c'"
            yield Step(draft.span(first, last), message, (draft.before(first, OPEN), again, draft.after(last, CLOSE)))
        sign = first + 1
        while draft.kind(sign - 1) == "IDENTIFIER" and draft.kind(sign) == "_COMMA":
            sign += 2
        if sign > first + 1 and draft.kind(sign) in ("IN", "SUBSET"):
            last = draft.last_before(sign, *_ENDS_COMPARISON)
            each = [f"{draft.token(name).text} {draft.between(sign, last)}" for name in range(first, sign, 2)]
            change = Change(*draft.span(first, last), OPEN + f" {conjunction} ".join(each) + CLOSE)
            yield Step(draft.span(first, last), f"each name needs a '{draft.token(sign).text}' of its own", (change,))


def negations(draft: Draft) -> Iterator[Step]:
    for index, token in enumerate(draft.tokens):
        if token.text != "!" or draft.follows_operand(index):
            continue
        # In programs, `!a == b` negates only `a`.
        last = draft.last_before(index + 1, *_ENDS_COMPARISON)
        inside = [draft.kind(inner) for inner in draft.level(index + 1) if inner <= last]
        if draft.kind(last + 1) not in ("_DOT", "_COMMA") and set(inside).isdisjoint(_RELATIONS):
            message = f"'!' means 'for all' in Event-B: write '{draft.spelt('¬')}'"
            yield Step(draft.span(index, index), message, (draft.replace(index, "¬"),))


def values_as_predicates(draft: Draft) -> Iterator[Step]:
    for index in filter(draft.may_start_predicate, draft.indices("IDENTIFIER")):
        last, type_ = index, draft.names.get(draft.token(index).text.removesuffix("'"))
        if draft.kind(index + 1) == "LPAR" and isinstance(type_, Power) and isinstance(type_.element, Product):
            last, type_ = draft.closer_of(index + 1) or index, type_.element.right
        is_argument = draft.kind(index - 1) == "LPAR" and draft.follows_operand(index - 1)
        if type_ == BOOL and draft.may_end_predicate(last) and not is_argument:
            written = draft.between(index, last)
            message = f"'{written}' is a value, but a predicate is needed here: write '{written} = TRUE'"
            yield Step(draft.span(index, last), message, (draft.after(last, " = TRUE"),))


def predicates_as_values(draft: Draft) -> Iterator[Step]:
    message = "this is a predicate, but a value is needed here: write 'bool(…)' around it"
    for opener in draft.indices("LPAR"):
        closer = draft.closer_of(opener)
        if not closer or not _is_predicate(draft, opener + 1) or draft.follows_operand(opener):
            continue
        if {draft.kind(opener - 1), draft.kind(closer + 1)} & {"EQUAL", "NOT_EQUAL", "BECOMES", "MAPLET"}:
            yield Step(draft.span(opener, closer), message, (draft.before(opener, "bool"),))
    for sign in draft.indices("BECOMES")[:1]:
        if _is_predicate(draft, sign + 1):
            last = len(draft.tokens) - 1
            yield Step(draft.span(sign + 1, last), message, (draft.before(sign + 1, "bool("), draft.after(last, ")")))


def _is_predicate(draft: Draft, first: int) -> bool:
    kinds = {draft.kind(index) for index in draft.level(first)}
    return not kinds.isdisjoint({*_RELATIONS, *CONNECTIVES, "NOT", "FINITE"}) and "_BAR" not in kinds


def assignments(draft: Draft) -> Iterator[Step]:
    if draft.category != "assignment" or draft.kind(0) != "IDENTIFIER":
        return
    name, last = draft.token(0).text, len(draft.tokens) - 1
    sign = (draft.closer_of(1) or 0) + 1 if draft.kind(1) == "LPAR" else 1
    target, becomes = draft.between(0, sign - 1), draft.spelt("≔")
    if name.endswith("'") and draft.kind(sign) in ("EQUAL", "IN", "BECOMES"):
        operator = ":∈" if draft.kind(sign) == "IN" else "≔"
        message = f"an action names its variable with no prime: write '{name[:-1]} {draft.spelt(operator)} …'"
        changes = Change(*draft.span(0, 0), name[:-1]), draft.replace(sign, operator)
        yield Step(draft.span(0, sign), message, changes)
        return
    for match, first, end in draft.matches(r"([-−+*∗])=|\+\+|--|<-|←|=(?!=)"):
        if first != sign:
            continue
        span = Span(*match.span())
        if match[1]:
            text = f"{becomes} {target} {draft.spelt(match[1])}"
            rest: tuple[Change, ...] = (draft.before(end + 1, OPEN), draft.after(last, CLOSE)) if end < last else ()
        elif match.group() in ("++", "--"):
            text, rest = f"{becomes} {target} {draft.spelt(match.group()[0])} 1", ()
        else:
            text, rest = becomes, ()
        space = " " if draft.token(sign - 1).end == span.start else ""
        example = f"{target} {text}" if end == last else f"{target} {text} …"
        message = f"'{match.group()}' does not assign in Event-B: write '{example}'"
        yield Step(span, message, (Change(*span, space + text), *rest))


def separators(draft: Draft) -> Iterator[Step]:
    last = len(draft.tokens) - 1
    if draft.token(last).text in (";", ","):
        message = f"no '{draft.token(last).text}' ends a formula: remove it"
        if draft.category == "assignment":
            message += ", and mind that all the actions of an event read the old state"
        yield Step(draft.span(last, last), message, (draft.replace(last, ""),))
    if draft.category == "assignment":
        for sign in draft.indices("BECOMES", "BECOMES_IN")[1:]:
            message = "each assignment is an action of its own, and all happen at once: give this one a label"
            yield Step(draft.span(sign, sign), message)
