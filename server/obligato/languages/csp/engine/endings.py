"""What a trace does not show of how a run ends. It tells one failure from another that has the same steps."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from obligato.core.verdicts import Counterexample
from obligato.languages.csp.engine.terms import Term, Terms, label_of
from obligato.languages.csp.semantics.program import FALSE, constant


@dataclass(frozen=True)
class Stuck:
    """The run ends, or refuses too much."""

    waiting_for: tuple[str, ...]


@dataclass(frozen=True)
class RunTimeError:
    message: str
    site: int
    trace: Counterexample | None = None

    @property
    def counterexample(self) -> Counterexample | None:
        return self.trace and replace(self.trace, replay=replace(self, trace=None))


def as_stuck(trace: Counterexample, components: Iterable[Term], terms: Terms) -> Counterexample:
    """Add what the components wait for at the end of the trace. Their moves must have been worked out."""
    names, seen, pending = set[str](), set[Term](), list(components)
    while pending:
        if (term := pending.pop()) in seen:
            continue
        seen.add(term)
        match term.parts:
            case ("call", *_) if terms.is_settled(term) and term in terms.bodies:
                pending.append(terms.body(term))
            case ("prefix", name, parts, *_):
                values = [value for value in map(constant, parts) if value is not None]
                names.add(label_of(name or "τ", values))
            case ("call" | "send" | "receive" as kind, name, *_):
                names.add(f"{kind} {name}")
            case ("guard", test, inner):
                if test != FALSE:
                    pending.append(inner)
            case ("atomic" | "hide" | "sequence", inner, *_):
                pending.append(inner)
            case ("interrupt", first, second):
                pending += [first, second]
            case ("choice" | "external" | "interleave" | "parallel" | "synchronised", parts, _):
                pending += parts
            case (kind, *_):
                names.add(kind)
    return replace(trace, replay=Stuck(tuple(sorted(names))))
