"""Reads proof hints from comments, and matches them with obligations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from obligato.core.codes import Code
from obligato.core.messages import legible, listing
from obligato.core.problems import Problem, Severity
from obligato.core.source import Location, Span
from obligato.languages.eventb.checks.obligations.obligation import Obligation
from obligato.languages.eventb.engine.prover.goals import split
from obligato.languages.eventb.engine.prover.hints import Hint, Kind, candidates
from obligato.languages.eventb.semantics.inference import infer
from obligato.languages.eventb.semantics.shapes import equations
from obligato.languages.eventb.semantics.typed import Context, foundation
from obligato.languages.eventb.syntax.components import Snippet
from obligato.languages.eventb.syntax.formula.builder import FormulaError
from obligato.languages.eventb.syntax.formula.make import identifier, predicate, type_of
from obligato.languages.eventb.syntax.formula.parser import parse
from obligato.languages.eventb.syntax.formula.tree import Formula, Op
from obligato.languages.eventb.syntax.formula.types import Type
from obligato.repair.proposers.bad_states import BAD_STATE

FORMAT_VERSION = 1
LONGEST_BUDGET = 86_400
MARK = re.compile(
    r"^[ \t*]*(?P<all>obligato(?:/(?P<version>\d{1,9}))?:(?P<rest>[^\r\n]*?))[ \t]*(?=[\r\n]|\Z)", re.MULTILINE
)
PARTS = re.compile(r"\s*(?P<pattern>\S+)\s+(?P<verb>\S+)\s*(?P<arguments>.*)")
VERBS = (*Kind, "budget", "waive")


class Mismatch(Exception):
    """Why a hint does not fit."""


@dataclass
class Advice:
    """All that the comments say about one obligation."""

    hints: list[Hint] = field(default_factory=list)
    seconds: float = 0.0
    waiver: str = ""


def marks(comments: Sequence[Snippet]) -> Iterator[tuple[re.Match[str], Location]]:
    for comment in comments:
        for mark in MARK.finditer(comment.text):
            if not BAD_STATE.match(mark["all"]):
                yield mark, comment.locate(Span(*mark.span("all")))


def read_hints(
    found: Sequence[tuple[re.Match[str], Location]], obligations: Sequence[Obligation]
) -> tuple[dict[Obligation, Advice], list[Problem]]:
    advice: dict[Obligation, Advice] = defaultdict(Advice)
    problems = []
    for mark, location in found:
        try:
            give(mark, obligations, advice)
        except (Mismatch, FormulaError) as error:
            reason = error.message if isinstance(error, FormulaError) else error
            problems.append(Problem(Code.HINT, location, f"this hint is not used: {reason}", Severity.WARNING))
    return dict(advice), problems


def give(mark: re.Match[str], obligations: Sequence[Obligation], advice: dict[Obligation, Advice]) -> None:
    if int(mark["version"] or FORMAT_VERSION) != FORMAT_VERSION:
        raise Mismatch(f"it has format version {mark['version']}, and this Obligato reads {FORMAT_VERSION}")
    parts = PARTS.fullmatch(mark["rest"])
    if not parts or parts["verb"] not in VERBS:
        raise Mismatch(f"expected the name of an obligation, and then {listing(VERBS, 'or')}")
    pattern, verb, arguments = parts["pattern"].removesuffix(":"), parts["verb"], parts["arguments"]
    wanted = re.compile(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."))
    matching = [obligation for obligation in obligations if wanted.fullmatch(obligation.name)]
    if not matching:
        similar = get_close_matches(pattern, [obligation.name for obligation in obligations], 1, 0.8)
        suggestion = f" (did you mean {similar[0]}?)" if similar else ""
        raise Mismatch(f"this component has no obligation {pattern}{suggestion}")
    if not arguments:
        raise Mismatch(f"expected {'a reason' if verb == 'waive' else 'more'} after '{verb}'")
    failures: list[Exception] = []
    for obligation in matching:
        if verb == "waive":
            advice[obligation].waiver = legible(arguments)
        elif verb == "budget":
            advice[obligation].seconds = seconds_in(arguments)
        else:
            try:
                hint = HintReader(obligation).read(Kind(verb), arguments)
                advice[obligation].hints.append(hint)
            except (Mismatch, FormulaError) as error:
                failures.append(error)
    if len(failures) == len(matching):
        raise failures[0]


def seconds_in(text: str) -> float:
    match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?)\s*s?", text)
    if not match or not 0 < float(match[1]) <= LONGEST_BUDGET:
        raise Mismatch(f"expected a number of seconds, up to {LONGEST_BUDGET}, after 'budget'")
    return float(match[1])


class HintReader:
    def __init__(self, obligation: Obligation) -> None:
        self.name, self.hypotheses = obligation.name, obligation.sequent.hypotheses
        self.parts = split(obligation.sequent)
        declared: dict[str, Type | None] = {}
        for component in foundation(obligation.component):
            declared |= component.types if isinstance(component, Context) else component.variables
        declared |= obligation.event.parameters if obligation.event else {}
        for formula in (*(hypothesis.formula for hypothesis in self.hypotheses), obligation.sequent.goal):
            declared |= {name: use.type for name, use in formula.free.items()}
        declared |= {constant.value: constant.type for part in self.parts for constant in part.introduced}
        self.types = {name: type_ for name, type_ in declared.items() if type_}

    def read(self, kind: Kind, arguments: str) -> Hint:
        words = tuple(word.removeprefix("@") for word in arguments.replace(",", " ").split())
        match kind:
            case Kind.CASES | Kind.LEMMA:
                return Hint(kind, claim=self.typed(parse(arguments, "predicate"), {}))
            case Kind.USING:
                for label in words:
                    self.labelled(label)
                return Hint(kind, words)
            case Kind.UNFOLD:
                facts = [*(fact.formula for fact in self.hypotheses), *(p for part in self.parts for p in part.given)]
                if undefined := set(words) - {name.value for name, _ in equations(facts)}:
                    raise Mismatch(f"no hypothesis of {self.name} has the form {min(undefined)} = …")
                return Hint(kind, words)
            case Kind.WITNESS:
                goals = [part.goal for part in self.parts if part.goal.op is Op.EXISTS]
                return Hint(kind, values=self.values(arguments, goals, f"no ∃ in the goal of {self.name}"))
        label, _, values = (piece.strip() for piece in arguments.removeprefix("@").partition(" with "))
        if not values:
            raise Mismatch("expected 'instantiate LABEL with x = …'")
        universals = [fact for fact in self.labelled(label) if fact.op is Op.FORALL]
        return Hint(kind, (label,), values=self.values(values, universals, f"no ∀ in {label}"))

    def labelled(self, label: str) -> list[Formula]:
        if not any(hypothesis.is_called(label) for hypothesis in self.hypotheses):
            raise Mismatch(f"{label} is not a hypothesis of {self.name}")
        return candidates(self.hypotheses, label)

    def typed(self, formula: Formula, more: dict[str, Type]) -> Formula:
        if unknown := formula.free.keys() - self.types.keys() - more.keys():
            raise Mismatch(f"'{min(unknown)}' does not occur in {self.name}")
        return infer(formula, self.types | more)

    def values(self, text: str, quantifiers: list[Formula], lacking: str) -> tuple[tuple[str, Formula], ...]:
        """Reads `x = E, y = F`."""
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
        raise Mismatch(f"{lacking} binds {listing(names)}")
