import pytest

from obligato.core.checks import CheckId
from obligato.core.edits import Edit
from obligato.core.source import Location, Span
from obligato.core.tasks import Budget
from obligato.eventb.language import EventB
from obligato.repair.gate import Gate, Rejected
from obligato.repair.protocol import Proposal
from tests.models import BROKEN_BRIDGE, PATH, project_of

TARGET = CheckId(PATH, "island", "ML_out/inv2/INV")
ACTION = "  then\n    @act1 n ≔ n + 1"
REFINEMENT = """machine r refines island sees limits variables n events event INITIALISATION extends INITIALISATION end
event ML_out refines ML_out then @act1 n ≔ n + 1 end event ML_in extends ML_in end end"""


def admit(old, new, others=None, seconds=float("inf")):
    start = BROKEN_BRIDGE.index(old)
    proposal = Proposal("edit", (), (Edit(Location(PATH, Span(start, start + len(old))), new),))
    project = project_of({PATH: BROKEN_BRIDGE, **(others or {})})
    return Gate(EventB().analyse, project, {}, Budget(10, seconds)).admit(proposal, TARGET)


def guarded(guard):
    return ACTION, f"where @g {guard}\n{ACTION}"


def test_a_good_fix_gets_a_receipt():
    assert admit(*guarded("n < d")).receipt[0] == "ML_out/inv2/INV is proved"


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (guarded("n < ghost"), "causes an error"),
        (guarded("n ≤ d"), "still not proved"),
        (guarded("n < d ∧ 1 ÷ n > 0"), "the new ML_out/g/WD is not proved"),
        (("n ≔ n + 1", "n ≔ n − 1"), "ML_out/inv1/INV of island is no longer proved"),
        (("  @inv2 n ≤ d\n", ""), "deletes or changes a property"),
        (("n ≤ d", "n ≤ n"), "deletes or changes a property"),
        ((ACTION, ""), "vanishes without becoming true"),
        (("@axm2 d > 0", "@axm2 d > 0 @axm3 d < 0"), "contradict itself"),
        (guarded("n > d"), "no state was found that enables ML_out"),
        (guarded("0 < n ∧ n < d"), "no run reaches ML_in and ML_out any more"),
    ],
)
def test_a_bad_fix_is_rejected(edit, reason):
    with pytest.raises(Rejected, match=reason):
        admit(*edit)


def test_a_fix_must_not_break_a_refinement_in_another_file():
    with pytest.raises(Rejected, match="ML_out/g/GRD"):
        admit(*guarded("n < d"), {"r.eventb": REFINEMENT})


def test_nothing_passes_when_time_is_up():
    with pytest.raises(Rejected, match="time ran out"):
        admit(*guarded("n < d"), seconds=0)
