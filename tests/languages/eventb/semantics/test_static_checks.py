from dataclasses import replace

import pytest

from obligato.core.verdicts import Status
from obligato.languages.eventb.language import EventB
from tests.models import analyse, errors, machine, project_of, run

COUNTER = machine("n", ["n ∈ ℕ"], "n ≔ 0", "event up any p where @g p ∈ ℕ then @a n ≔ n + p end")


def refinement(variables, invariant, events):
    start = "event INITIALISATION then @a k ≔ 0 end"
    return f"{COUNTER}machine r refines m variables {variables} invariants @j {invariant} events {start} {events} end"


@pytest.mark.parametrize(
    ("files", "marked", "message"),
    [
        ("machine m sees limit end context limits end", "limit", "did you mean 'limits'?"),
        ("machine m refines m end", "m", "depend on each other"),
        ("context a extends b end context b extends a end", "b", "a → b → a"),
        ("context c end context c end", "c", "defined twice"),
        (
            {"a.eventb": "context c end", "b.eventb": "context c end", "m.eventb": "machine m sees c end"},
            "c",
            "more than once",
        ),
        ("context c end machine m refines c end", "c", "a machine is needed"),
        ("context c constants k end", "k", "type"),
        ("context c constants k axioms @a k ∈ ℕ @a k > 0 end", "@a", "'a'"),
        ("context c constants k axioms @a k ∈ ℕ @b k = TRUE end", "TRUE", "integer"),
        (COUNTER.replace("n ≔ 0", "n ≔ n"), "n", "'n'"),
        (COUNTER.replace("n ≔ n + p", "p ≔ 1"), "p", "'p'"),
        (COUNTER.replace("n ≔ n + p", "n ≔ 1 @b n ≔ 2"), "n", "'n'"),
        (refinement("k", "k = n", "event e where @g n > 0 end"), "n", "'n'"),
        (refinement("k", "k = n", "event e refines ghost end"), "ghost", "ghost"),
    ],
)
def test_errors_are_located_and_explained(files, marked, message):
    assert any(text == marked and message in said for _, text, said in errors(files)), errors(files)


def test_a_theory_project_is_named_as_the_cause():
    project = replace(project_of("context c constants k axioms @a k = seqSize(∅) end"), companions=("Seq.tuf",))
    assert "Theory plug-in (Seq.tuf)" in EventB().analyse(project).problems[0].message


def statuses(text):
    return {check.name: run(check.task).status for check in analyse(text).checks}


def test_a_lost_guard_refutes_nothing():
    assert statuses(COUNTER.replace("p ∈ ℕ", "p ∈ ℤ @h p > ghost"))["up/inv1/INV"] is Status.UNKNOWN


def test_a_lost_action_proves_nothing():
    text = machine("a b", ["a ∈ ℕ ∧ b ≤ a"], "a, b ≔ 0, 0", "event e then @x a ≔ a + 1 @y b ≔ b + end")
    assert statuses(text)["e/inv1/INV"] is Status.SKIPPED
