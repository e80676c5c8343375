"""Process terms with their parameters filled in. Equal terms are one object, and so one state."""

from collections import Counter
from contextlib import suppress
from typing import Any

from obligato.languages.csp.semantics.program import (
    FALSE,
    NOWHERE,
    TRUE,
    ModelError,
    Program,
    Tree,
    assignments,
    constant,
    substitute,
    walk,
)

MOST_INSTANCES = 3_000
JOINS = ("choice", "external", "internal", "interleave", "parallel")


class Term:
    """Its parts are as in the tuple that it was built from, with terms for the processes that may move next.

    Three kinds arise only at run time: ("done",), ("spawn", P), and ("synchronised", terms, sharing), where
    `sharing` gives the components that have each event.
    """

    __slots__ = ("edges", "moves", "parts")

    def __init__(self, parts: Tree) -> None:
        self.parts = parts
        self.moves: Any = None
        self.edges: Any = None


class Sharing(dict[str, tuple[int, ...]]):
    """One object for each content, so that it is cheap to compare."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__


def label_of(name: str, values: Any) -> str:
    return ".".join(
        [name, *(str(list(map(int, value)) if isinstance(value, tuple) else int(value)) for value in values)]
    )


def labels_in(events: Tree) -> frozenset[str]:
    labels = set()
    for indices, name, parts, site in events:
        if (choices := assignments(indices)) is None:
            raise ModelError(f"the event {name} in a list of events has a range that reads a variable", site)
        for values in choices:
            if None in (numbers := [constant(substitute(part, values)) for part in parts]):
                raise ModelError(f"the event {name} in a list of events reads a variable", site)
            labels.add(label_of(name, numbers))
    return frozenset(labels)


class Terms:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.known: dict[Tree, Term] = {}
        self.bodies: dict[Term, Term] = {}
        self.sharings: dict[Any, Sharing] = {}
        self.alphabets: dict[Term, frozenset[str]] = {}
        self.stop, self.skip, self.done = self.make("stop"), self.make("skip"), self.make("done")

    def make(self, *parts: Any) -> Term:
        if (term := self.known.get(parts)) is None:
            term = self.known[parts] = Term(parts)
        return term

    def build(self, tree: Tree) -> Term:
        match tree:
            case ("prefix" | "send", *_, then, site):
                return self.make(*tree[:-2], self.build(then), site)
            case ("guard", test, inner):
                return self.make("guard", test, self.build(inner))
            case ("case", arms, is_step, site):
                return self.make("case", tuple((test, self.build(inner)) for test, inner in arms), is_step, site)
            case ("atomic" | "sequence" | "interrupt" as kind, *inner):
                return self.make(kind, *map(self.build, inner))
            case ("hide", inner, events):
                return self.make("hide", self.build(inner), labels_in(events))
            case ("each", kind, indices, inner, site) if (choices := assignments(indices)) is not None:
                return self.joined(kind, [self.build(substitute(inner, values)) for values in choices], site)
            case ("copies", None, inner):
                return self.make("spawn", self.build(inner))
            case ("copies", ("n", number), inner):
                return self.joined("interleave", [self.build(inner)] * min(number, MOST_INSTANCES + 1), NOWHERE)
            case (kind, parts, site) if kind in JOINS:
                return self.joined(kind, list(map(self.build, parts)), site)
        return self.make(*tree)

    def joined(self, kind: str, parts: list[Term], site: int) -> Term:
        if kind in ("interleave", "parallel") and len(parts) > MOST_INSTANCES:
            raise ModelError(f"more than {MOST_INSTANCES:,} processes run side by side", site)
        if len(parts) < 2 and (kind != "internal" or not parts):
            return parts[0] if parts else self.skip if kind in ("interleave", "parallel") else self.stop
        return self.make(kind, tuple(parts), site)

    def body(self, call: Term) -> Term:
        """Of a call whose arguments are constant."""
        if call not in self.bodies:
            definition = self.program.definitions[call.parts[1]]
            self.bodies[call] = self.build(
                substitute(definition.body, dict(zip(definition.parameters, call.parts[2], strict=True)))
            )
        return self.bodies[call]

    def is_settled(self, term: Term) -> bool:
        return term.parts[0] == "call" and all(constant(argument) is not None for argument in term.parts[2])

    def range_error(self, call: Term) -> str | None:
        """Say which argument of a call with constant arguments is outside its parameter's range, if one is."""
        _, name, arguments, _ = call.parts
        definition = self.program.definitions[name]
        for parameter, bounds, argument in zip(definition.parameters, definition.ranges, arguments, strict=True):
            value = constant(argument)
            for number in value if isinstance(value, tuple) else (value,):
                if bounds and not bounds[0] <= number <= bounds[1]:
                    return f"the value {number} is outside the range of {name}'s parameter {parameter}"
        return None

    def active(self, term: Term) -> Term:
        """Fixes the alphabets of a `||`, which stay the same however its components move."""
        if term.parts[0] != "parallel":
            return term
        _, components, site = term.parts
        alphabets = tuple(map(self.alphabet, components))
        if alphabets not in self.sharings:
            names = [{label.partition(".")[0] for label in alphabet} for alphabet in alphabets]
            for index, alphabet in enumerate(alphabets):
                for name in (label.removesuffix(".?") for label in alphabet if label.endswith(".?")):
                    if any(name in others for others in names[:index] + names[index + 1 :]):
                        raise ModelError(
                            f"the events {name}.… of a component are not known in advance: declare its #alphabet", site
                        )
            sharing = self.sharings[alphabets] = Sharing()
            for index, alphabet in enumerate(alphabets):
                sharing.update({label: (*sharing.get(label, ()), index) for label in alphabet})
        return self.make("synchronised", components, self.sharings[alphabets])

    def unfolded(self, term: Term, depth: int = 0, inside: bool = False) -> Term:
        """The asserted process, with calls replaced as far as they only name a fixed structure of components."""
        body = term
        for _ in range(100):
            body = self.body(body) if self.is_settled(body) and not self.range_error(body) else body
            term = body if body.parts[0] == "call" and not inside else term
        match (body := self.active(body)).parts:
            case ("interleave" | "synchronised" as kind, components, extra) if depth < 20:
                return self.make(kind, tuple(self.unfolded(part, depth + 1, True) for part in components), extra)
            case ("hide", inner, events) if depth < 20:
                return self.make("hide", self.unfolded(inner, depth + 1, True), events)
            case ("interrupt", *_) if not inside:
                return body
        return term

    def alphabet(self, term: Term) -> frozenset[str]:
        """`name.?` stands for events of that name whose parts are not constant."""
        if term not in self.alphabets:
            events, instances = None, Counter[str]()
            with suppress(ModelError):
                events = self.events_of(term, frozenset(), set(), instances, every_branch=True)
            if events is None or max(instances.values(), default=0) >= MOST_INSTANCES:
                # The text unfolds without end, unless false tests stop a recursion on a parameter.
                events = self.events_of(term, frozenset(), set(), Counter(), every_branch=False)
            self.alphabets[term] = frozenset(events)
        return self.alphabets[term]

    def events_of(
        self, root: Term, hidden: frozenset[str], seen: set[Any], instances: Counter[str], every_branch: bool
    ) -> set[str]:
        found, pending = set[str](), [root]
        while pending:
            if ((term := pending.pop()), hidden) in seen:
                continue
            seen.add((term, hidden))
            match term.parts:
                case ("prefix", str(name), parts, None, then, _):
                    values = [constant(part) for part in parts]
                    found.add(f"{name}.?" if None in values else label_of(name, values))
                    pending.append(then)
                case ("hide", inner, events):
                    found |= self.events_of(inner, hidden | events, seen, instances, every_branch)
                case ("call", name, arguments, site):
                    definition = self.program.definitions[name]
                    instances[name] += 1
                    known = [
                        a if constant(a) is not None and instances[name] < MOST_INSTANCES else ("name", "?")
                        for a in arguments
                    ]
                    if definition.alphabet is None:
                        pending.append(self.body(self.make("call", name, tuple(known), site)))
                    else:
                        found |= labels_in(
                            substitute(definition.alphabet, dict(zip(definition.parameters, known, strict=True)))
                        )
                case ("receive", *_, then, _) | ("each", _, _, then, _) | ("copies", _, then):
                    pending.append(self.build(then))
                case ("guard", ("n", 0), _) if not every_branch:
                    pass
                case ("case", arms, _, _) if not every_branch:
                    last = next((index for index, (test, _) in enumerate(arms) if test == TRUE), len(arms))
                    pending += [inner for test, inner in arms[: last + 1] if test != FALSE]
                case _:
                    pending += [part for group in walk(term.parts) for part in group if isinstance(part, Term)]
        return found - hidden
