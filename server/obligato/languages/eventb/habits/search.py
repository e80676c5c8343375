"""Searches for the steps that turn a faulty formula into one that parses and has types.

A step alone may be wrong: `−` is respelt `∖` wherever it stands. What keeps the meaning is that the result has types,
and that no other step for the same text leads to one that has.
"""

import re
from collections.abc import Hashable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from obligato.core.codes import Code
from obligato.core.messages import shortened
from obligato.core.source import Span
from obligato.languages.eventb.habits import binders, constructs, spellings
from obligato.languages.eventb.habits.draft import CLOSE, OPEN, Change, Draft, Step, joined
from obligato.languages.eventb.semantics.inference import infer
from obligato.languages.eventb.syntax.formula.builder import FormulaError, GroupingError
from obligato.languages.eventb.syntax.formula.lexicon import ALPHABET, displayable, lexicon
from obligato.languages.eventb.syntax.formula.parser import Category, parse
from obligato.languages.eventb.syntax.formula.tree import Formula, Op, operands
from obligato.languages.eventb.syntax.formula.types import Type

_MOST_ATTEMPTS = 60
_LONGEST_FORMULA = 2_000
_FOR_SYNTAX_ERRORS = (
    spellings.foreign_signs,
    spellings.remainders,
    spellings.truth_values,
    spellings.without_counterpart,
    binders.bounded_quantifiers,
    binders.bounded_comprehensions,
    binders.bounded_functions,
    binders.classical_binders,
    constructs.several_arguments,
    constructs.missing_parentheses,
    constructs.square_brackets,
    constructs.bracketed_intervals,
    constructs.comparisons,
    constructs.negations,
    constructs.values_as_predicates,
    constructs.predicates_as_values,
    constructs.assignments,
    constructs.separators,
)
_FOR_UNKNOWN_NAMES = (
    spellings.foreign_names,
    spellings.without_counterpart,
    constructs.closures,
    constructs.assignments,
)
_FOR_OPERANDS_OF_WRONG_TYPE = (spellings.mistaken_operators, constructs.images)
_FOR_TYPE_ERRORS = (constructs.identities, constructs.bracketed_intervals)


class Habit(NamedTuple):
    """This is a better wording of an error, with its fix."""

    span: Span
    message: str
    respelt: str = ""
    """This is the whole formula after the changes."""
    changes: tuple[Change, ...] = ()


@lru_cache(maxsize=1_024)
def habit_in(text: str, category: Category, names: tuple[tuple[str, Type | None], ...], is_ascii: bool) -> Habit | None:
    """Return the habit that causes the formula's first error, if one does. `names` are the declared ones in it."""
    if len(text) > _LONGEST_FORMULA or OPEN in text or CLOSE in text or ALPHABET.culprit(text, 0, len(text)):
        return None
    draft = Draft(text, category, dict(names), is_ascii)
    error = _first_error(draft)
    if not error:
        return None
    search, steps = _Search(), _steps_for(draft, error)
    if solution := search.among(steps, draft):
        step, result = solution
        return _habit(step, draft, result)
    for step in steps:
        if not step.changes and (step.span.touches(error.span) or error.code is Code.SYNTAX):
            return Habit(step.span, step.message)
        if step.is_certain and step.span.touches(error.span):
            return _habit(step, draft, draft.after_step(step))
    if not isinstance(error, GroupingError):
        for step in steps[:_MOST_ATTEMPTS]:
            if isinstance(_first_error(draft.after_step(step)), GroupingError):
                return Habit(step.span, f"{step.message}, and put parentheses around what is to be done first")
    return None


class _Search:
    def __init__(self) -> None:
        self._attempts = 0

    def among(self, steps: list[Step], draft: Draft) -> tuple[Step, Draft] | None:
        """Return the first step that leads to a right formula, with that formula. Return None if two readings do."""
        for step in steps:
            result = self._result_of(step, draft)
            if result and _is_kept(step, draft, result):
                rivals = (other for other in steps if other.span == step.span and other is not step)
                is_ambiguous = any(self._result_of(rival, draft) for rival in rivals)
                return None if is_ambiguous or self._attempts > _MOST_ATTEMPTS else (step, result)
        return None

    def _result_of(self, step: Step, draft: Draft) -> Draft | None:
        self._attempts += 1
        if not step.changes or self._attempts > _MOST_ATTEMPTS:
            return None
        changed = draft.after_step(step)
        if not (error := _first_error(changed)):
            return changed
        steps = _steps_for(changed, error)
        # An operator that has just been respelt would be respelt back.
        solution = self.among([other for other in steps if changed.after_step(other).marked != draft.marked], changed)
        return solution[1] if solution else None


def _is_kept(step: Step, original: Draft, result: Draft) -> bool:
    """Return whether the step has left a trace. A wrong one can lead to a right formula, if a later one undoes it."""
    return any(step.span.touches(Span(start, end)) for start, end, _ in _changes_between(original.text, result.text))


def _first_error(draft: Draft) -> FormulaError | None:
    try:
        formula = parse(draft.text, draft.category, draft.plain_words)
        known = {}
        for name, use in formula.free.items():
            declared = name.removesuffix("'") if formula.op is Op.BECOMES_SUCH else name
            if declared not in draft.names:
                return FormulaError(Code.UNKNOWN_IDENTIFIER, use.span, "")
            if type_ := draft.names[declared]:
                known[name] = type_
        infer(formula, known)
    except FormulaError as error:
        return error
    return None


def _steps_for(draft: Draft, error: FormulaError) -> list[Step]:
    """Return the steps that may remove the error, the nearest first."""
    start, end = error.span
    steps: list[Step] = []
    if error.code is Code.SYNTAX:
        # The parser notices a foreign operator where it stands, or later.
        steps += (step for rule in _FOR_SYNTAX_ERRORS for step in rule(draft) if step.span.start <= end)
    elif error.code is Code.UNKNOWN_IDENTIFIER:
        steps += (step for rule in _FOR_UNKNOWN_NAMES for step in rule(draft) if step.span.start == start)
    elif error.code is Code.TYPE:
        reach = Span(len(draft.text[:start].rstrip()), len(draft.text) - len(draft.text[end:].lstrip()))
        steps += (step for rule in _FOR_OPERANDS_OF_WRONG_TYPE for step in rule(draft) if step.span.touches(reach))
        steps += (step for rule in _FOR_TYPE_ERRORS for step in rule(draft))
    return sorted(steps, key=lambda step: (max(step.span.start - end, start - step.span.end, 0), not step.is_certain))


def _habit(step: Step, original: Draft, result: Draft) -> Habit:
    respelt = _without_needless_parentheses(result)
    changes = tuple(_changes_between(original.text, respelt))
    # A comment is a run of spaces in a formula, and must not be overwritten.
    if any(re.search(r"\s{3}", original.text[change.start : change.end]) for change in changes):
        return Habit(step.span, step.message)
    return Habit(step.span, step.message, displayable(shortened(respelt, 80)), changes)


def _without_needless_parentheses(draft: Draft) -> str:
    wanted = _structure_of(draft)
    while pair := re.search(f"{OPEN}([^{OPEN}{CLOSE}]*){CLOSE}", draft.marked):
        before, after = draft.marked[: pair.start()], draft.marked[pair.end() :]
        bare = draft.with_text(joined(joined(before, pair[1]), after))
        is_needless = wanted is not None and _structure_of(bare) == wanted
        draft = bare if is_needless else draft.with_text(f"{before}({pair[1]}){after}")
    return draft.text


def _structure_of(draft: Draft) -> Hashable:
    """Return the formula's tree without the grouping of its conjunctions, or None if it has a syntax error."""

    def structure(formula: Formula) -> Hashable:
        parts = operands(Op.AND, formula) if formula.op is Op.AND else formula.args
        return formula.op, formula.value, formula.type, formula.bound, tuple(map(structure, parts))

    try:
        return structure(parse(draft.text, draft.category, draft.plain_words))
    except FormulaError:
        return None


def _changes_between(old: str, new: str) -> Iterator[Change]:
    pattern = re.compile(rf"\s+|{lexicon().token.pattern}")
    before, after = ([match.group() for match in pattern.finditer(text)] for text in (old, new))
    offsets = list(accumulate(map(len, before), initial=0))
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind != "equal":
            yield Change(offsets[start], offsets[end], "".join(after[new_start:new_end]))
