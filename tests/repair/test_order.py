"""What is mended first, and which fix comes first."""

from dataclasses import replace

from obligato.core.edits import insertion
from obligato.executor.scheduler import Scheduler
from obligato.languages.eventb.language import EventB
from obligato.repair.protocol import Fix, Proposal
from obligato.verify.repairs import FixFinder
from obligato.verify.verification import Verification
from tests.models import machine, project_of, run
from tests.repairs import eventb

ABSTRACT = machine("n", ["n ∈ ℤ"], "n ≔ 0", "event e then @a n ≔ n + 1 end")


def refinement(invariants, event):
    start = "event INITIALISATION then @a k ≔ 0 end"
    return f"{ABSTRACT}machine r refines m variables k invariants @t k ∈ ℤ {invariants} events {start} {event} end"


def test_well_definedness_and_then_gluing_are_mended_first():
    text = refinement("@small k < 3 @glue n = k", "event e refines e then @a k ≔ k + 2 + 0 ÷ k end")
    verification = Verification(EventB(), project_of(text), Scheduler(1, 10))
    verification.verdicts = {check: run(check.task) for check in verification.analysis.checks}
    assert [check.name for check in FixFinder(verification).failing()] == ["e/a/WD", "e/glue/INV", "e/small/INV"]


def test_fixes_rank_by_the_behaviour_that_they_keep_and_then_by_size():
    short, long = (Fix(Proposal(text, (), (insertion("m", 0, text),)), ()) for text in ("a", "a longer one"))
    assert short.rank < long.rank < replace(short, kept=0.9).rank


def test_a_gluing_invariant_is_discovered():
    found = eventb(refinement("", "event e refines e then @a k ≔ k + 2 end")).proved_invariants()
    assert {"k = 2 ∗ n", "2 ∗ n = k"} & set(found), found
