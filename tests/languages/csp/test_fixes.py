import pytest

from obligato.languages.csp.repair import functions
from obligato.languages.csp.repair.fault_localisation import FaultLocalisation
from obligato.languages.csp.repair.rewritings import Rewritings
from obligato.repair.gate.check_runner import Rejected
from tests.models import EXAMPLES
from tests.repairs import costs, pat, titles

LOCK = """var busy = false; var inside[2];
P(i) = enter.i{inside[i] = 1; busy = true} -> leave.i{inside[i] = 0; busy = false} -> P(i);
S = ||| i:{0..1} @ P(i);
#define clash (inside[0] + inside[1] > 1);
#assert S reaches clash; // obligato: expect invalid
#assert S deadlockfree;
"""
TANK = """var level = 0;
T = [level < 3] fill{level = level + 1} -> T [] [level > 0] drain{level = level - 1} -> T;
#define sane (level >= 0 && level <= 3);
#define full (level == 3);
#assert T |= [] sane;
#assert T reaches full; // obligato: expect valid
#assert T deadlockfree;
"""
FORKS = """var free[3] = [1, 1, 1]; var seated = 0;
P(i) = sit.i{seated++} -> [free[i] == 1] left.i{free[i] = 0} -> [free[(i + 1) % 3] == 1] right.i{free[(i + 1) % 3] = 0}
    -> done.i{free[i] = 1; free[(i + 1) % 3] = 1; seated--} -> P(i);
S = ||| i:{0..2} @ P(i);
#assert S deadlockfree;
"""


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (LOCK, "Guard enter with !busy"),
        (TANK.replace("[level > 0] ", ""), "Guard drain with level != 0"),
        (TANK.replace("level = level + 1", "level = level - 1"), "Change the update on line 2 to level = level + 1"),
        (TANK.replace("level = 0", "level = 4"), "Start level at 3"),
        (
            "var x = 0; P = a{x = 1} -> P [] b{x = 0} -> P [] [x == 1] c -> P; #assert P |= [] (a -> X !a);",
            "Guard a with x != 1",
        ),
    ],
)
def test_each_kind_of_fault_gets_its_kind_of_fix(text, title):
    model = pat(text)
    fix = model.fix()
    assert (fix.proposal.title, fix.is_automatic) == (title, True)
    assert model.after(fix).failing == []


@pytest.mark.parametrize(
    ("test", "relaxed"), [("level < 2", "level < 3"), ("level < 3 && level % 2 == 9", "level < 3 || level % 2 == 9")]
)
def test_a_test_is_relaxed_only_by_its_author(test, relaxed):
    model = pat(TANK.replace("level < 3", test))
    fixes = model.repairs(alternatives=True).fixes
    assert any(f"[{relaxed}] fill" in model.after(fix).text for fix in fixes)
    assert all(costs(fix) == ["guess"] and model.after(fix).failing == [] for fix in fixes)


def test_a_guard_keeps_away_from_states_that_are_doomed_and_not_yet_bad():
    text = """var armed = false; var safe = true; var boom = false;
    P = [safe] open{safe = false} -> P [] [!safe] close{safe = true} -> P
    [] arm{armed = true} -> fire{boom = !safe; armed = false} -> P;
    #define bad boom; #assert P reaches bad; // obligato: expect invalid
    #assert P deadlockfree;"""
    assert pat(text).fix().proposal.title == "Guard arm with safe"


def test_a_guard_can_use_the_parameters_of_its_process():
    model = pat(FORKS)
    (fix,) = [fix for fix in model.repairs().fixes if fix.proposal.title.startswith("Guard sit")]
    assert "free[i]" in fix.proposal.title
    assert model.after(fix).failing == []


def test_an_unmarked_state_is_not_made_reachable_unasked():
    fix = pat(TANK.replace("level < 3", "level < 2").replace("// obligato: expect valid", "")).fix()
    assert not fix.is_automatic
    assert "mark the assertion 'expect valid'" in str(fix.costs[0])


def test_a_new_deadlock_is_on_the_receipt():
    text = "var n = 0; P = up{n++} -> P; #define small n < 3; #assert P |= [] small;"
    assert "it adds a deadlock: P stops after init → up → up" in pat(text).fix().receipt


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (functions.StrengthenGuard(line=2, event="drain", condition="false"), "no state was found that enables drain"),
        (functions.StrengthenGuard(line=2, event="drain", condition="level > 3"), "enables drain"),
        (functions.CorrectUpdate(line=2, column=67, update="level = level"), "enables a change of level by drain"),
        (functions.StrengthenGuard(line=2, event="drain", condition="level == 1"), "T deadlockfree of m.csp no longer"),
        (functions.StrengthenGuard(line=2, event="drain", condition="1); #define z (1"), "is not one expression"),
    ],
)
def test_the_gate_rejects(call, reason):
    with pytest.raises(Rejected, match=reason):
        pat(TANK.replace("[level > 0] ", "[level > -2]")).admit(call)


def test_invariants_are_discovered():
    text = "var a = 3; var b = 0; var on = false;\n"
    text += "P = [a > 0] move{a--; b++; on = true} -> P "
    text += "[] [a == 0] back{a = 3; b = 0; on = false} -> P;\n#assert P deadlockfree;"
    found = (model := pat(text)).invariants()
    assert [c.text for c in found.conjectures][:3] == ["a + b == 3", "a >= 0", "a <= 3"]
    assert all(c.proved for c in found.conjectures)
    assert "#define inv1 (a + b == 3);\n#assert P |= [] inv1;\n" in model.after(found.fix).text
    first = pat(f"{text}\n// obligato: bad b > 2").invariants().conjectures[0]
    assert (first.text, first.proved) == ("b <= 2", False)


def test_what_an_assertion_states_is_not_discovered_again():
    assert pat(TANK).proved_invariants() == []
    assert (
        pat((EXAMPLES / "keyless-car/car.csp").read_text("utf-8"))
        .invariants("ghost")
        .remarks[0]
        .startswith("The bad states")
    )


def test_static_errors_are_cured():
    assert (
        titles(pat(TANK.replace("{level = level + 1}", "{level = levle + 1}")).static_fixes("unknown-identifier"))[0]
        == "Change the name to level"
    )
    model = pat("P = a{on = true} -> P; #assert P deadlockfree;")
    assert model.after(model.static_fixes("unknown-identifier")[0]).text.startswith("var on = false;\nP")


def test_a_guard_can_be_relaxed():
    model = pat("var n = 0; P = [n < 2 && n > 5] up{n++} -> P [] [n > 0] down{n--} -> P; #assert P deadlockfree;")
    rewritings = Rewritings(
        FaultLocalisation(model.analysis.outlines[0], model.check(), model.runner.verdict(model.check()), ())
    )
    (call,) = next(plan for plan in rewritings.relaxations() if plan[0].condition == "n < 2")
    assert model.admit(call).caveats == ("it allows 4 new steps",)
