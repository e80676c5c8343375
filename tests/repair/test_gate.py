import pytest

from obligato.core.edits import Edit
from obligato.core.source import Location, Span
from obligato.core.tasks import Budget
from obligato.languages.csp.repair.functions import RelaxGuard
from obligato.languages.eventb.repair.functions import (
    AddAxiom,
    StrengthenGuard,
    StrengthenInvariant,
    UpdateAction,
    WeakenInvariant,
)
from obligato.repair.gate.admission import Gate
from obligato.repair.gate.check_runner import Rejected
from obligato.repair.protocol import Proposal
from tests.models import BROKEN_BRIDGE, PATH, machine
from tests.repairs import eventb, pat

BRIDGE = eventb(BROKEN_BRIDGE)
REFINEMENT = """machine r refines island sees limits variables n events event INITIALISATION extends INITIALISATION end
event ML_out refines ML_out then @act1 n ≔ n + 1 end event ML_in extends ML_in end end"""


def guard(predicate):
    return StrengthenGuard(machine="island", event="ML_out", predicate=predicate)


def action(assignment):
    return UpdateAction(machine="island", event="ML_out", label="act1", assignment=assignment)


def admit_edit(old, new, seconds=float("inf")):
    """One that no atomic function would make."""
    start = BROKEN_BRIDGE.index(old)
    proposal = Proposal("edit", (), (Edit(Location(PATH, Span(start, start + len(old))), new),))
    gate = Gate(BRIDGE.language, BRIDGE.project, {}, Budget(10, seconds))
    return gate.admit(proposal, gate.checks[BRIDGE.check().identity])


def test_a_good_fix_gets_a_receipt():
    proves, replayed, enabled, kept = BRIDGE.admit(guard("n < d")).receipt
    assert proves == "ML_out/inv2/INV is now proved"
    assert replayed == "every check that held before still holds, of 6 in all"
    assert enabled == "ML_out can still happen"
    assert kept.startswith("every valid step is still possible")


def test_the_receipt_says_what_behaviour_is_removed():
    fix = BRIDGE.admit(guard("n = 0"))
    assert 0 < fix.kept < 1
    assert fix.caveats[0].endswith("valid steps explored, such as ML_out when n = 1")
    assert fix.rank > BRIDGE.admit(guard("n + 1 ≤ d + 0")).rank > BRIDGE.admit(guard("n < d")).rank


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (guard("n < ghost"), "causes an error"),
        (guard("n < d end event x"), "is not one predicate"),
        (guard("n ≤ d"), "still does not hold"),
        (guard("n < d ∧ 1 ÷ (n − 1) < 9"), "the new ML_out/grd1/WD does not hold"),
        (guard("⊥"), "no state was found that enables ML_out"),
        (guard("n > d"), "no state was found that enables ML_out"),
        (guard("0 < n ∧ n < d"), "no run reaches ML_in and ML_out any more"),
        (action("n ≔ n"), "no state was found that enables a change of n by ML_out"),
        (action("n ≔ n + 0 ∗ d"), "no state was found that enables a change of n by ML_out"),
        (action("n ≔ n − 1"), "no run reaches|no longer holds"),
        (AddAxiom(context="limits", predicate="d < 0"), "contradict itself"),
        (WeakenInvariant(machine="island", label="inv2", predicate="n ≤ n"), "makes inv2 of island say nothing"),
    ],
)
def test_a_bad_fix_is_rejected(call, reason):
    with pytest.raises(Rejected, match=reason):
        BRIDGE.admit(call)


@pytest.mark.parametrize(
    ("old", "reason"),
    [
        ("  @inv2 n ≤ d\n", "it deletes inv2 of island"),
        ("  @axm2 d > 0\n", "it deletes axm2 of limits"),
        ("  then\n    @act1 n ≔ n + 1", "enables a change of n by ML_out"),
    ],
)
def test_nothing_may_be_deleted(old, reason):
    with pytest.raises(Rejected, match=reason):
        admit_edit(old, "")


def test_a_waiver_mends_nothing():
    with pytest.raises(Rejected, match="still does not hold"):
        admit_edit("  event ML_out", "// obligato: ML_out/* waive trust me\n  event ML_out")


def test_an_invariant_may_not_become_false_because_it_already_fails_at_first():
    model = eventb(machine("n", ["n ∈ ℕ"], "n ≔ −1", "event down then @a n ≔ n − 1 end"))
    assert model.failing == ["INITIALISATION/inv1/INV", "down/inv1/INV"]
    with pytest.raises(Rejected, match=r"contradict itself|rewritten INITIALISATION/inv1/INV"):
        model.admit(StrengthenInvariant(machine="m", label="inv1", predicate="⊥"), target="down/inv1/INV")


def test_a_weaker_invariant_is_labelled():
    model = eventb(machine("n", ["n ∈ ℕ", "n < 3"], "n ≔ 0", "event up where @g n < 3 then @a n ≔ n + 1 end"))
    fix = model.admit(WeakenInvariant(machine="m", label="inv2", predicate="n ≤ 3"))
    assert (fix.is_automatic, fix.receipt[-1]) == (False, "it changes the requirements: it weakens inv2 of m")


def test_a_fix_must_not_break_a_refinement_in_another_file():
    model = eventb({PATH: BROKEN_BRIDGE, "r.eventb": REFINEMENT})
    with pytest.raises(Rejected, match="ML_out/grd1/GRD"):
        model.admit(guard("n < d"))


def test_an_axiom_is_checked_against_the_other_machines_that_see_it():
    context, user = "context c constants d axioms @a d ∈ ℕ end", "machine {} sees c variables n invariants @i n ∈ 0‥d"
    first = user.format("m") + " events event INITIALISATION then @a n ≔ 1 end end"
    other = user.format("o") + " events event INITIALISATION then @a n ≔ 0 end event idle where @g d = 0 end end"
    model = eventb({PATH: first, "c.eventb": context, "o.eventb": other})
    gate = Gate(model.language, model.language.with_dependents(model.project, [PATH]), {}, Budget(10, float("inf")))
    with pytest.raises(Rejected, match="no run reaches idle"):
        gate.admit(gate.proposal((AddAxiom(context="c", predicate="d ≥ 1"),)), gate.checks[model.check().identity])


def test_nothing_passes_when_time_is_up():
    with pytest.raises(Rejected, match="time ran out"):
        admit_edit("  then\n    @act1 n ≔ n + 1", "where @g n < d then @act1 n ≔ n + 1", seconds=0)


def test_meeting_a_refinement_by_altering_its_specification_changes_the_requirements():
    concrete = "machine r refines m variables n events event INITIALISATION extends INITIALISATION end\n"
    concrete += "event e refines e then @a n ≔ n + 2 end end"
    model = eventb(machine("n", ["n ∈ ℤ"], "n ≔ 0", "event e then @a n ≔ n + 1 end") + concrete)
    above, below = (
        model.admit(UpdateAction(machine=name, event="e", label="a", assignment=f"n ≔ n + {step}"))
        for name, step in (("m", 2), ("r", 1))
    )
    assert "it changes the requirements: it alters the abstract e" in above.receipt
    assert not above.is_automatic
    assert below.is_automatic
    alone = "#assert Spec(0) divergencefree;"
    model = pat("Spec(i) = [i < 1] a -> Spec(i + 1);\nP = a -> a -> Stop;\n#assert P refines Spec(0);\n" + alone)
    assert "it changes the requirements: it alters Spec" in model.admit(RelaxGuard(line=1, condition="i < 2")).receipt
