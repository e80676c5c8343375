"""Reads proof hints from `// obligato:` comments, type-checks them, and matches them with obligations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from obligato.core.codes import Code
from obligato.core.directives import Directive, directives_on_lines
from obligato.core.messages import listing
from obligato.core.problems import Problem, Severity
from obligato.core.source import Location
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.engine.prover.goals import split
from obligato.languages.eventb.engine.prover.hints import Hint, HintKind, candidates
from obligato.languages.eventb.semantics.inference import infer
from obligato.languages.eventb.semantics.shapes import equations
from obligato.languages.eventb.semantics.typed import Context, with_dependencies
from obligato.languages.eventb.syntax.components import Snippet
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.make import identifier, predicate, type_of
from obligato.languages.eventb.syntax.formula.parser import parse
from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.formula.types import Type

_LONGEST_BUDGET = 86_400
PARTS = re.compile(r"\s*(?P<pattern>\S+)\s+(?P<verb>\S+)\s*(?P<arguments>.*)")
_VERBS = (*HintKind, "budget", "waive")


class Mismatch(Exception):
    """A hint is malformed, or does not fit its obligation. The message says why."""


@dataclass
class HintSet:
    """The proof hints, time budget and waiver that the comments give to one obligation."""

    hints: list[Hint] = field(default_factory=list)
    seconds: float = 0.0
    waiver: str = ""


def hint_comments_in(comments: Sequence[Snippet]) -> Iterator[tuple[Directive, Location]]:
    """Yield each hint in the comments with its location. Marks of bad states are not hints."""
    for comment in comments:
        for directive in directives_on_lines(comment.text):
            if not directive.marks_bad_states:
                yield directive, comment.locate(directive.span)


def read_hints(
    comments: Sequence[tuple[Directive, Location]], obligations: Sequence[Obligation]
) -> tuple[dict[Obligation, HintSet], list[Problem]]:
    """Return the hints for each obligation, and a warning for each comment that fits none."""
    hint_sets: dict[Obligation, HintSet] = defaultdict(HintSet)
    problems = []
    for directive, location in comments:
        try:
            _add_hint(directive, obligations, hint_sets)
        except (Mismatch, FormulaError) as error:
            reason = error.message if isinstance(error, FormulaError) else error
            problems.append(Problem(Code.HINT, location, f"this hint is not used: {reason}", Severity.WARNING))
    return dict(hint_sets), problems


def _add_hint(directive: Directive, obligations: Sequence[Obligation], hint_sets: dict[Obligation, HintSet]) -> None:
    """Add one hint to each obligation that its pattern matches. Raise if it fits none of them."""
    if directive.version_complaint:
        raise Mismatch(directive.version_complaint)
    parts = PARTS.fullmatch(directive.body)
    if not parts or parts["verb"] not in _VERBS:
        raise Mismatch(f"expected the name of an obligation, and then {listing(_VERBS, 'or')}")
    pattern, verb, arguments = parts["pattern"].removesuffix(":"), parts["verb"], parts["arguments"]
    wanted = re.compile(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."))
    matching = [obligation for obligation in obligations if wanted.fullmatch(obligation.name)]
    if not matching:
        similar = get_close_matches(pattern, [obligation.name for obligation in obligations], 1, 0.8)
        suggestion = f" (did you mean {similar[0]}?)" if similar else ""
        raise Mismatch(f"this component has no obligation {pattern}{suggestion}")
    if not arguments:
        missing = "a reason" if verb == "waive" else "more"
        raise Mismatch(f"expected {missing} after '{verb}'")
    failures: list[Exception] = []
    for obligation in matching:
        if verb == "waive":
            hint_sets[obligation].waiver = arguments
        elif verb == "budget":
            hint_sets[obligation].seconds = _seconds_in(arguments)
        else:
            try:
                hint = HintReader(obligation).read(HintKind(verb), arguments)
                hint_sets[obligation].hints.append(hint)
            except (Mismatch, FormulaError) as error:
                failures.append(error)
    if len(failures) == len(matching):
        raise failures[0]


def _seconds_in(text: str) -> float:
    match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?)\s*s?", text)
    if not match or not 0 < float(match[1]) <= _LONGEST_BUDGET:
        raise Mismatch(f"expected a number of seconds, up to {_LONGEST_BUDGET}, after 'budget'")
    return float(match[1])


class HintReader:
    """Parses the arguments of a hint, with the names and types that one obligation has."""

    def __init__(self, obligation: Obligation) -> None:
        self.name, self.hypotheses = obligation.name, obligation.sequent.hypotheses
        self.parts = split(obligation.sequent)
        declared: dict[str, Type | None] = {}
        for component in with_dependencies(obligation.component):
            declared |= component.types if isinstance(component, Context) else component.variables
        if obligation.event:
            declared |= obligation.event.parameters
        for formula in (*(hypothesis.formula for hypothesis in self.hypotheses), obligation.sequent.goal):
            declared |= {name: use.type for name, use in formula.free.items()}
        declared |= {constant.value: constant.type for part in self.parts for constant in part.introduced}
        self.types = {name: type_ for name, type_ in declared.items() if type_}

    def read(self, kind: HintKind, arguments: str) -> Hint:
        words = tuple(word.removeprefix("@") for word in arguments.replace(",", " ").split())
        match kind:
            case HintKind.CASES | HintKind.LEMMA:
                return Hint(kind, claim=self.typed(parse(arguments, "predicate"), {}))
            case HintKind.USING:
                for label in words:
                    self._conjuncts_of(label)
                return Hint(kind, words)
            case HintKind.UNFOLD:
                facts = [*(fact.formula for fact in self.hypotheses), *(p for part in self.parts for p in part.given)]
                if undefined := set(words) - {name.value for name, _ in equations(facts)}:
                    raise Mismatch(f"no hypothesis of {self.name} has the form {min(undefined)} = …")
                return Hint(kind, words)
            case HintKind.WITNESS:
                goals = [part.goal for part in self.parts if part.goal.op is Op.EXISTS]
                return Hint(kind, values=self.values(arguments, goals, f"no ∃ in the goal of {self.name}"))
        label, _, values = (piece.strip() for piece in arguments.removeprefix("@").partition(" with "))
        if not values:
            raise Mismatch("expected 'instantiate LABEL with x = …'")
        universals = [fact for fact in self._conjuncts_of(label) if fact.op is Op.FORALL]
        return Hint(kind, (label,), values=self.values(values, universals, f"no ∀ in {label}"))

    def _conjuncts_of(self, label: str) -> list[Formula]:
        """Return the conjuncts of the hypotheses with this label. Raise Mismatch if there are none."""
        if not any(hypothesis.is_called(label) for hypothesis in self.hypotheses):
            raise Mismatch(f"{label} is not a hypothesis of {self.name}")
        return candidates(self.hypotheses, label)

    def typed(self, formula: Formula, more: dict[str, Type]) -> Formula:
        if unknown := formula.free.keys() - self.types.keys() - more.keys():
            raise Mismatch(f"'{min(unknown)}' does not occur in {self.name}")
        return infer(formula, self.types | more)

    def values(self, text: str, quantifiers: list[Formula], complaint: str) -> tuple[tuple[str, Formula], ...]:
        """Read `x = E, y = F` as values for the first of the quantifiers that binds all those names."""
        pieces = re.split(r"(?:^|,)\s*([\w']+)\s*=(?![<>])", text)
        names, expressions = pieces[1::2], pieces[2::2]
        if pieces[0] or len(set(names)) != len(names):
            raise Mismatch("expected values for distinct variables, such as 'x = 0, y = n + 1'")
        for quantifier in quantifiers:
            types = {variable.value: type_of(variable) for variable in quantifier.bound}
            if types.keys() >= set(names):
                sides = [
                    (name, parse(expression, "expression")) for name, expression in zip(names, expressions, strict=True)
                ]
                claims = [(name, predicate(Op.EQUAL, identifier("?", None), value)) for name, value in sides]
                return tuple((name, self.typed(claim, {"?": types[name]}).args[1]) for name, claim in claims)
        raise Mismatch(f"{complaint} binds {listing(names)}")
