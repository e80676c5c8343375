"""Describes what each step of a trace changes, in the same way for every output format."""

from collections.abc import Iterator, Mapping, Sequence

from obligato.core.verdicts import Step, bindings


def steps_with_changes(trace: Sequence[Step]) -> Iterator[tuple[Step, str]]:
    """Yield each step with a text such as "n = 1" for the values that it changes. The first step sets them all."""
    before: Mapping[str, str] = {}
    for step in trace:
        changed = {name: value for name, value in step.values.items() if before.get(name) != value}
        yield step, bindings(changed)
        before = step.values
